#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <amp/amplitude/event_function.hpp>
#include <amp/amplitude/map_order.hpp>
#include <amp/core/fingerprint.hpp>
#include <amp/events/invariant.hpp>

namespace amp {
namespace detail {

/// The mean over an event's images. A folded map's empty bins have no part in it, since the map may have more order
/// than it shows. An unordered map of 0 and 1 is a cut, which like a veto each image must pass.
inline event_function::bound map_function(const binned_map& map, const bin_finder& find) {
  std::vector<double> is_set(map.values.size());
  std::ranges::transform(map.values, is_set.begin(), [](double value) { return value > 0 ? 1.0 : 0.0; });
  if (!find.is_folded() && is_set != map.values) return find.mean_of(map.values);
  return [mean = find.mean_of(map.values), share_set = find.mean_of(is_set),
          least_share = find.is_folded() ? 0 : 1 - 1e-9](const event_block& block) {
    column values = mean(block);
    const column shares = share_set(block);
    for (std::size_t i = 0; i < packs_per_block; ++i)
      values.store(i, select(shares.load(i) > least_share, values.load(i) / shares.load(i), 0.0));
    return values;
  };
}

}  // namespace detail

AMP_INLINE event_function::event_function(double constant)
    : key_(detail::fingerprint().real(constant).value()), is_constant_(true) {
  detail::column values{};
  values.lanes.fill(constant);
  bind_ = [values](const reaction& /*process*/, bool /*as_labels*/) -> bound {
    return [values](const detail::event_block& /*block*/) { return values; };
  };
}

AMP_INLINE event_function::event_function(const binned_map& map) : maps_{std::make_shared<const binned_map>(map)} {
  bind_ = [kept = maps_.front()](const reaction& process, bool as_labels) -> bound {
    using enum detail::map_content;
    return detail::map_function(*kept, detail::finder_for(*kept, as_labels ? labels : values, process));
  };
  detail::fingerprint print;
  for (const auto& [variable, edges] : map.axes) {
    print.text(variable);
    for (const double edge : edges) print.real(edge);
  }
  for (const double value : map.values) print.real(value);
  if (!map.order.empty()) print.text(map.order);
  key_ = print.value();
}

AMP_INLINE event_function event_function::combined(const event_function& a, const event_function& b, bool product) {
  if (!a || !b) return a ? a : b;
  event_function both;
  both.maps_ = a.maps_;
  both.maps_.insert(both.maps_.end(), b.maps_.begin(), b.maps_.end());
  both.columns_ = a.columns_;
  for (const std::string& name : b.columns_) detail::find_or_add(both.columns_, name);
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
