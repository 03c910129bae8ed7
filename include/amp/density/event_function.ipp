#pragma once

#include <fmt/format.h>

#include <amp/density/bin_finder.hpp>
#include <amp/density/event_function.hpp>
#include <amp/kinematics/invariant.hpp>

namespace amp {

AMP_INLINE event_function::event_function(double constant) : is_constant_(true) {
  detail::column values{};
  values.lanes.fill(constant);
  bind_ = [values](const reaction& /*process*/) -> bound {
    return [values](const detail::event_block& /*block*/) { return values; };
  };
}

AMP_INLINE event_function::event_function(const binned_map& map)
    : bind_([map](const reaction& process) -> bound {
        return [values = map.values, find = detail::bin_finder(map, process)](const detail::event_block& block) {
          detail::column found{};
          std::ranges::transform(find(block), found.lanes.begin(), [&](std::size_t bin) { return values[bin]; });
          return found;
        };
      }) {}

AMP_INLINE event_function event_function::combined(const event_function& a, const event_function& b, bool product) {
  if (!a || !b) return a ? a : b;
  return of_blocks([=](const reaction& process) -> bound {
    return [product, left = a.bind(process), right = b.bind(process)](const detail::event_block& block) {
      detail::column values = left(block);
      const detail::column others = right(block);
      for (std::size_t i = 0; i < detail::packs_per_block; ++i) {
        values.store(i, product ? values.load(i) * others.load(i) : values.load(i) + others.load(i));
      }
      return values;
    };
  });
}

AMP_INLINE event_function veto(const std::string& invariant, double low, double high) {
  return event_function::of_blocks([=](const reaction& process) -> event_function::bound {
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
  });
}

}  // namespace amp
