#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <amp/core/fingerprint.hpp>
#include <amp/density/event_function.hpp>
#include <amp/density/map_order.hpp>
#include <amp/kinematics/invariant.hpp>

namespace amp {

AMP_INLINE event_function::event_function(double constant)
    : key_(detail::fingerprint().real(constant).value()), is_constant_(true) {
  detail::column values{};
  values.lanes.fill(constant);
  bind_ = [values](const reaction& /*process*/, bool /*as_labels*/) -> bound {
    return [values](const detail::event_block& /*block*/) { return values; };
  };
}

AMP_INLINE event_function::event_function(const binned_map& map)
    : bind_([map](const reaction& process, bool as_labels) -> bound {
        using enum detail::map_content;
        bound mean = detail::finder_for(map, as_labels ? labels : values, process).mean_of(map.values);
        if (!std::ranges::all_of(map.values, [](double x) { return x == 0 || x == 1; })) return mean;
        // Such a map is a cut. Like a veto, it holds for every combination of identical particles.
        return [mean](const detail::event_block& block) {
          detail::column passed = mean(block);
          for (double& share : passed.lanes) share = share > 1 - 1e-9 ? 1 : 0;
          return passed;
        };
      }) {
  detail::fingerprint print;
  for (const auto& [variable, edges] : map.axes) {
    print.text(variable);
    for (const double edge : edges) print.real(edge);
  }
  for (const double value : map.values) print.real(value);
  key_ = print.value();
}

AMP_INLINE event_function event_function::combined(const event_function& a, const event_function& b, bool product) {
  if (!a || !b) return a ? a : b;
  event_function both;
  both.key_ = detail::fingerprint().integer(a.key_).text(product ? "*" : "+").integer(b.key_).value();
  both.bind_ = [=](const reaction& process, bool as_labels) -> bound {
    return [product, left = a.bind(process, as_labels),
            right = b.bind(process, as_labels)](const detail::event_block& block) {
      detail::column values = left(block);
      const detail::column others = right(block);
      for (std::size_t i = 0; i < detail::packs_per_block; ++i) {
        values.store(i, product ? values.load(i) * others.load(i) : values.load(i) + others.load(i));
      }
      return values;
    };
  };
  return both;
}

AMP_INLINE event_function veto(const std::string& invariant, double low, double high) {
  const auto bind = [=](const reaction& process) -> event_function::bound {
    const auto variable = detail::invariant::named(invariant, process);
    if (!(low < high && low < variable.high(process) && high > variable.low(process))) {
      throw input_error(fmt::format("the veto {}:{} removes nothing: {} runs from {:.4f} to {:.4f}, in GeV", low, high,
                                    invariant, variable.low(process), variable.high(process)));
    }
    return [low, high, all = variable.equivalents(process)](const detail::event_block& block) {
      detail::column passed{};
      passed.lanes.fill(1);
      for (const auto& each : all) {
        const detail::column x = each(block);
        for (std::size_t i = 0; i < detail::packs_per_block; ++i) {
          passed.store(i, select(x.load(i) >= low && x.load(i) <= high, 0.0, passed.load(i)));
        }
      }
      return passed;
    };
  };
  return event_function::of_blocks(bind, detail::fingerprint().text(invariant).real(low).real(high).value());
}

}  // namespace amp
