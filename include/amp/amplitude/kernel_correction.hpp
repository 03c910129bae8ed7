// A kernel estimate b̂ is smoother than the background b, and that would bias a fit. So the likelihood gets the term
//
//   N_b (mean of ln p over the background sample − mean of ln p under b̂),
//
// where N_b is the number of background events in the data. It takes away what the data's background adds to the NLL,
// and puts what b̂ would add in its place. The gradient's expectation at the truth is then 0 whatever b̂ is, and the
// estimate's error is that of two plain means. The second mean is over Monte Carlo events that are drawn from b̂.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include <amp/amplitude/event_identity.hpp>
#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/histogram_noise.hpp>
#include <amp/amplitude/sample.hpp>

namespace amp::detail {

/// N_b, to choose the sizes by. A free purity may end anywhere.
inline double background_events_in(double data_events, const parameter& purity) {
  const bool is_free = purity.is_floating && !purity.constraint;
  return data_events * std::max(1 - purity.value, is_free ? 0.4 : 0.0);
}

/// The number of events in either mean. With m of them it adds about N_b²/(m N) to the variance from N data events. It
/// follows the background sample's size between these limits, at the upper of which that is below 1 %.
struct correction_sizes {
  double least = 0;
  double most = 0;

  /// That of the second mean, beside a background sample of this size.
  [[nodiscard]] double beside(double observed) const { return std::clamp(observed, least, most); }

  static correction_sizes of(double data_events, const parameter& purity) {
    const double background = std::max(background_events_in(data_events, purity), 16.0);
    return {8 * background, background * std::max(16.0, 160 * background / data_events)};
  }
};

/// About `count` events, with chances in proportion to `sizes`, and weights that stand for those and sum to `total`.
inline event_source drawn_from(const loaded_events& events, const std::vector<double>& sizes, double count,
                               double total, std::uint64_t draw) {
  const double unit =
      std::accumulate(sizes.begin(), sizes.end(), 0.0, [](double sum, double size) { return sum + std::abs(size); }) /
      count;
  const std::vector<double> identities = identities_of(events);
  std::vector<std::size_t> kept;
  std::vector<double> weights;
  for (std::size_t e = 0; e < sizes.size(); ++e) {
    if (lot_of(identities[e], draw) * unit >= std::abs(sizes[e])) continue;
    kept.push_back(e);
    weights.push_back(std::copysign(std::max(std::abs(sizes[e]), unit), sizes[e]));
  }
  const double scale = total / std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight *= scale;
  loaded_events some = events.chosen(kept);
  some.table.weights = std::move(weights);
  some.notes.clear();
  return source_of(std::move(some));
}

inline event_source drawn_from_estimate(const loaded_events& mc, double count, std::uint64_t draw, double total = 1) {
  std::vector<double> expected(mc.size());
  for (std::size_t e = 0; e < expected.size(); ++e) expected[e] = mc.weight(e) * mc.background(e);
  return drawn_from(mc, expected, count, total, draw);
}

/// Both samples have b̂ as their background. `draw` is not 0.
inline correction_events correction_from(const loaded_events& observed, const loaded_events& mc,
                                         const correction_sizes& sizes, std::uint64_t draw) {
  std::vector<double> weights(observed.size());
  for (std::size_t e = 0; e < weights.size(); ++e) weights[e] = observed.weight(e);
  return {drawn_from(observed, weights, sizes.most, -1, draw),
          drawn_from_estimate(mc, sizes.beside(static_cast<double>(observed.size())), draw)};
}

/// The same for a histogram, whose events are known only by their bins. Both means are over the same Monte Carlo
/// events.
inline correction_events correction_from(const histogram_noise& histogram, const loaded_events& mc,
                                         const correction_sizes& sizes, std::uint64_t draw, const reaction& process) {
  if (!histogram.left_out) return {};
  const event_source drawn = drawn_from_estimate(mc, sizes.least, draw);
  loaded_events observed = *drawn.loaded;
  thread_team alone(1);
  std::vector<double> weights = unchecked_values_of(histogram.of_counts, observed, process, alone);
  for (std::size_t e = 0; e < weights.size(); ++e) weights[e] *= observed.weight(e) / observed.background(e);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= -total;
  observed.table.weights = std::move(weights);
  observed.table.background = values_of(histogram.left_out, "background", observed, process, alone);
  return {source_of(std::move(observed)), drawn};
}

}  // namespace amp::detail
