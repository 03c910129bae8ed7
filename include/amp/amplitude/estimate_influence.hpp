// How the events behind a background's estimate move the gradient of a sample's NLL. With the score s = ∂ ln p, an
// event in a mean of ln p (kernel_correction.hpp, weight_floor.hpp) gives −w (s − s̄).
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <amp/amplitude/influence.hpp>
#include <amp/amplitude/sample_term.hpp>

namespace amp::detail {

/// From a list of the events' scores, in its first `count` columns. Their weights are multiplied by `scale`.
inline influence_list influence_on_mean(influence_list scores, std::size_t count, const event_cache& events,
                                        double scale) {
  real_vector weights;
  for (const cached_block& block : events.blocks) {
    for (std::size_t lane = 0; lane < block_size; ++lane)
      weights.push_back(block.weight != nullptr ? block.weight->lanes[lane] : 1);
  }
  real_vector stands_for(weights.size());
  std::ranges::transform(weights, scores.chances, stands_for.begin(), std::divides{});
  real_vector sums;
  for (std::size_t p = 0; p < count; ++p) sums.push_back(inner(stands_for, scores.values.col(p)));
  sums.push_back(std::accumulate(stands_for.begin(), stands_for.end(), 0.0));
  sums = events.processes.added(sums);
  for (std::size_t p = 0; p < count; ++p) {
    for (std::size_t e = 0; e < weights.size(); ++e)
      scores.values(e, p) = scale * weights[e] * (sums[p] / sums.back() - scores.values(e, p));
  }
  return std::move(scores).gathered(events.processes);
}

/// A bin's n counts each have the influence of its mean score. It is known by its index and its histogram's counts.
inline influence_list influence_of_bins(const influence_list& representatives, const std::vector<double>& counts) {
  constexpr std::size_t each = histogram_noise::events_a_bin;
  influence_list bins{real_matrix(counts.size(), representatives.values.cols()), {}, real_vector(counts.size(), 1)};
  const double whole = inner(counts, counts);
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    bins.identities.push_back(-whole - static_cast<double>(bin) / static_cast<double>(counts.size()));
    for (std::size_t p = 0; p < bins.values.cols(); ++p) {
      const real_span own = representatives.values.col(p).subspan(each * bin, each);
      bins.values(bin, p) = std::accumulate(own.begin(), own.end(), 0.0) / std::sqrt(counts[bin]);
    }
  }
  return bins;
}

/// `of_mean(events, scale)` gives the influences of one of the term's lists of events.
inline void add_estimate_influences(std::vector<influence_list>& lists, const sample_term& term,
                                    const std::invocable<estimate_events, double> auto& of_mean) {
  using enum estimate_events;
  const double scale = term.correction_scale();
  if (term.histogram) {
    const double sides = term.has_estimate_on_both_sides() ? 2 : 1;
    lists.push_back(influence_of_bins(of_mean(of_bins, -sides * scale), term.histogram->counts));
  } else if (term.events(observed) != nullptr) {
    lists.push_back(of_mean(drawn, scale));
    lists.push_back(of_mean(observed, scale));
    // A toy's background sample repeats Monte Carlo events, but varies on its own.
    for (double& identity : lists.back().identities) identity = -identity;
  }
}

}  // namespace amp::detail
