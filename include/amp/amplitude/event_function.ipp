#pragma once

#include <algorithm>

#include <boost/random/normal_distribution.hpp>
#include <fmt/format.h>

#include <amp/amplitude/event_function.hpp>
#include <amp/amplitude/histogram_counts.hpp>
#include <amp/amplitude/map_interpolation.hpp>
#include <amp/amplitude/map_order.hpp>
#include <amp/core/fingerprint.hpp>
#include <amp/core/random.hpp>
#include <amp/events/invariant.hpp>

namespace amp {
namespace detail {

/// The mean over an event's images. A folded map's empty bins have no part in it, since the map may have more order
/// than it shows. An unordered map of 0 and 1 is a cut, which like a veto each image must pass.
inline event_function::bound map_function(const binned_map& map, const bin_finder& find, bool as_labels) {
  std::vector<double> is_set(map.values.size());
  std::ranges::transform(map.values, is_set.begin(), [](double value) { return value > 0 ? 1.0 : 0.0; });
  const bool is_cut = is_set == map.values;
  event_function::bound mean = find.mean_of(map.values);
  if (map.interpolate && !as_labels && !is_cut)
    mean = [smooth = std::make_shared<const map_interpolation>(map, find)](const event_block& block) {
      return (*smooth)(block);
    };
  if (!find.is_folded() && !is_cut) return mean;
  return [mean, share_set = find.mean_of(is_set),
          least_share = find.is_folded() ? 0 : 1 - 1e-9](const event_block& block) {
    column values = mean(block);
    const column shares = share_set(block);
    for (std::size_t i = 0; i < packs_per_block; ++i)
      values.store(i, select(shares.load(i) > least_share, values.load(i) / shares.load(i), 0.0));
    return values;
  };
}

/// Each bin from a log-normal distribution of its value and variance, so that it stays positive. Bins that are copies
/// by an exchange of identical particles count as one.
inline binned_map redrawn_map(binned_map map, const reaction& process, random_stream random) {
  const auto copies = static_cast<double>(entries_an_event(map, process));
  for (std::size_t bin = 0; bin < map.variances.size(); ++bin) {
    double& value = map.values[bin];
    if (!(value > 0)) continue;
    const double spread = std::sqrt(std::log1p(copies * map.variances[bin] / square(value)));
    value *= std::exp(spread * (boost::random::normal_distribution<double>()(random) - spread / 2));
  }
  return map;
}

}  // namespace detail

AMP_INLINE event_function::event_function(double constant)
    : key_(detail::fingerprint().real(constant).value()), is_constant_(true) {
  detail::column values{};
  values.lanes.fill(constant);
  bind_ = [values](const reaction& /*process*/, detail::map_use /*use*/) -> bound {
    return [values](const detail::event_block& /*block*/) { return values; };
  };
}

AMP_INLINE event_function::event_function(const binned_map& map) : maps_{std::make_shared<const binned_map>(map)} {
  detail::fingerprint print;
  for (const auto& [variable, edges] : map.axes) {
    print.text(variable);
    if (const std::string pair = detail::square_pair_in(variable); !pair.empty()) square_pair_ = pair;
    for (const double edge : edges) print.real(edge);
  }
  for (const double value : map.values) print.real(value);
  if (!map.order.empty()) print.text(map.order);
  if (!map.interpolate) print.text("steps");
  key_ = print.value();
  bind_ = [kept = maps_.front(), key = key_](const reaction& process, detail::map_use use) -> bound {
    using namespace detail;
    const bin_finder find = finder_for(*kept, use.as_labels ? map_content::labels : map_content::values, process);
    if (use.draw == 0) return map_function(*kept, find, use.as_labels);
    const random_stream random(key, random_purpose::normalisation, use.draw);
    return map_function(redrawn_map(*kept, process, random), find, use.as_labels);
  };
}

AMP_INLINE event_function event_function::redrawn(std::uint64_t draw) const {
  event_function other = *this;
  if (!bind_) return other;
  other.key_ = detail::fingerprint().integer(key_).integer(draw).value();
  other.bind_ = [own = bind_, draw](const reaction& process, detail::map_use use) {
    return own(process, {use.as_labels, draw});
  };
  return other;
}

AMP_INLINE event_function
event_function::after(std::function<detail::event_block(const detail::event_block&)> change) const {
  event_function other = *this;
  if (!bind_) return other;
  other.bind_ = [own = bind_, change = std::move(change)](const reaction& process, detail::map_use use) -> bound {
    return [change, function = own(process, use)](const detail::event_block& block) { return function(change(block)); };
  };
  return other;
}

AMP_INLINE event_function event_function::combined(const event_function& a, const event_function& b, bool product) {
  if (!a || !b) return a ? a : b;
  event_function both;
  both.maps_ = a.maps_;
  both.maps_.insert(both.maps_.end(), b.maps_.begin(), b.maps_.end());
  both.square_pair_ = a.square_pair_.empty() ? b.square_pair_ : a.square_pair_;
  both.columns_ = a.columns_;
  for (const std::string& name : b.columns_) detail::find_or_add(both.columns_, name);
  both.key_ = detail::fingerprint().integer(a.key_).text(product ? "*" : "+").integer(b.key_).value();
  both.bind_ = [=](const reaction& process, detail::map_use use) -> bound {
    return [product, left = a.bind_(process, use), right = b.bind_(process, use)](const detail::event_block& block) {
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
      throw input_error(fmt::format("the veto {}:{} removes nothing: {} runs from {:.4f} to {:.4f}{}", low, high,
                                    invariant, variable.low(process), variable.high(process), variable.unit_text()));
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
  return event_function::of_blocks(bind, detail::fingerprint().text(invariant).real(low).real(high).value(),
                                   detail::square_pair_in(invariant));
}

}  // namespace amp
