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

/// A list for each group, with a row for each cell: what its representatives and its spills give, less its share of
/// what the whole group's do, times its error.
inline void add_cell_influences(std::vector<influence_list>& lists, const influence_list& representatives,
                                const histogram_noise& histogram) {
  std::size_t first = 0;
  double identity = -histogram.identity;
  for (const auto& [each, shares, relative_errors, place] : histogram.groups) {
    influence_list cells{
        real_matrix(shares.size(), representatives.values.cols()), {}, real_vector(shares.size(), 1), place};
    for (std::size_t k = 0; k < shares.size(); ++k) cells.identities.push_back(identity--);
    for (std::size_t p = 0; p < cells.values.cols(); ++p) {
      const auto in_cell = [&](std::size_t k) { return representatives.values.col(p).subspan(first + each * k, each); };
      real_vector sums;
      for (std::size_t k = 0; k < shares.size(); ++k) {
        const real_span own = in_cell(k);
        sums.push_back(std::accumulate(own.begin(), own.end(), 0.0));
      }
      for (const auto& [from, into, factors] : histogram.spills) {
        if (place.empty()) sums[from] += inner(factors, in_cell(into));
      }
      const double of_group = std::accumulate(sums.begin(), sums.end(), 0.0);
      for (std::size_t k = 0; k < shares.size(); ++k)
        cells.values(k, p) = relative_errors[k] * (sums[k] - shares[k] * of_group);
    }
    first += each * shares.size();
    lists.push_back(std::move(cells));
  }
}

/// `of_mean(events, scale)` gives the influences of one of the term's lists of events.
inline void add_estimate_influences(std::vector<influence_list>& lists, const sample_term& term,
                                    const std::invocable<estimate_events, double> auto& of_mean) {
  using enum estimate_events;
  const double scale = term.correction_scale();
  if (const auto& histogram = term.backgrounds[0].histogram) {
    const double sides = term.has_estimate_on_both_sides() ? 2 : 1;
    add_cell_influences(lists, of_mean(of_bins, -sides * scale), *histogram);
  } else if (term.events(observed) != nullptr) {
    lists.push_back(of_mean(drawn, scale));
    // A toy may thin this mean, which keeps its variance but not what it shares with the Monte Carlo.
    lists.back().shared = 1 / term.events(drawn)->totals.weight;
    lists.push_back(of_mean(observed, scale));
    // A toy's background sample repeats Monte Carlo events, but varies on its own.
    for (double& identity : lists.back().identities) identity = -identity;
  }
}

}  // namespace amp::detail
