// The error from a finite Monte Carlo sample is itself estimated from that sample. Where a term rests on a handful of
// its events, as a narrow peak does on flat ones, the estimate is worthless, and so is the fit.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/sample_term.hpp>
#include <amp/model/fixed_model.hpp>
#include <amp/model/quasi_random_events.hpp>

namespace amp::detail {

/// ⟨|f|²⟩²/⟨|f|⁴⟩ of each component over flat phase space: the effective events that one flat event gives it.
inline real_vector effective_shares(const amplitude_model& model) {
  constexpr std::size_t points = 2048;
  const fixed_model fixed(model);
  block_evaluator evaluate = fixed.evaluator();
  pack volume = 0.0;
  std::vector<pack> sums(fixed.expansion.components(), 0.0);
  std::vector<pack> squares = sums;
  const quasi_random_events flat(phase_space_mixture(model), random_stream(0, random_purpose::integration, 0));
  flat.for_each_block(0, points, [&](const event_block& block) {
    const auto functions = evaluate(block);
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const pack weight = block.weight.load(i);
      volume += weight;
      for (std::size_t k = 0; k < sums.size(); ++k) {
        const pack size = select(weight > 0.0, squared_size(functions[k], fixed.expansion.basis.states(), i), 0.0);
        sums[k] += weight * size;
        squares[k] += weight * square(size);
      }
    }
  });
  real_vector shares;
  for (std::size_t k = 0; k < sums.size(); ++k)
    shares.push_back(square(lane_sum(sums[k])) / (lane_sum(volume) * lane_sum(squares[k])));
  return shares;
}

/// The effective Monte Carlo events that a component with this many data events must have. Below 40, its noise makes
/// false minima that the errors know nothing of. Fewer will do where that noise is not far above the data's own.
inline double least_effective_events(double data_events) {
  return std::clamp(data_events / 10, std::clamp(data_events, 0.0, 5.0), 40.0);
}

/// Below this, a floating lineshape's normalisation is bumpy enough to give the likelihood false minima.
inline constexpr double smooth_effective_events = 100;

/// Why a background's histogram is too sparse, or nothing. At the limit the errors are about 10 % too small.
inline std::string sparseness_of(const histogram_noise& histogram) {
  constexpr double limit = 0.03;
  if (histogram.second_order <= limit) return {};
  const double events = std::accumulate(histogram.counts.begin(), histogram.counts.end(), 0.0);
  const double factor = 1.5 * histogram.second_order / limit;
  return fmt::format(
      "the background's histogram is too sparse, with {:.0f} events in {} bins. It would take up to {:.0f} events, or "
      "{:.0f} bins, or the events themselves for a kernel estimate",
      events, histogram.counts.size(), factor * events,
      std::max(static_cast<double>(histogram.counts.size()) / factor, 1.0));
}

/// Why the sample's Monte Carlo is too sparse at this point, or nothing. `rough` are the indices, among the model's
/// parameters, of any in which the likelihood was found to be rough.
inline std::string sparseness_of(sample_term& term, const model_point& point, amplitude_model model,
                                 const std::string& mc_name, const std::vector<std::size_t>& rough,
                                 parallel_summer& summer) {
  const auto spread = term.norm.spread(point);
  const auto norm = static_cast<double>(term.norm.sums(request_at(point), point.values, summer).value);
  const double signal = term.purity.value(point.values) * term.data->totals.effective_events();
  const double flat_events = term.norm.totals().effective_events();
  real_vector shares;
  std::string worst;
  double most_needed = 0;
  for (std::size_t k = 0; k < point.expansion->components(); ++k) {
    const model_term& owner = model.structure().terms[point.expansion->terms[point.expansion->term_of_component[k]]];
    const double data_events = signal * std::min(std::norm(point.coefficients[k]) * spread->sums[k] / norm, 1.0);
    const bool is_rough = std::ranges::find_first_of(owner.parameters, rough) != owner.parameters.end();
    const double least = is_rough ? smooth_effective_events : least_effective_events(data_events);
    const double found = spread->effective_events[k];
    if (!(found < (is_rough ? least : 2 * least + 3))) continue;

    // Near the limit the expected number decides. By the number that was found, just those samples would pass which
    // have too many events in the peak by chance, and their fits would be biased.
    if (shares.empty()) {
      for (const std::size_t p : point.expansion->floating.parameters())
        model.set(model.parameters()[p].name, point.values[p]);
      shares = effective_shares(with_density_in_coefficients(model, point.expansion->floating));
    }
    const double expected = shares[k] * flat_events;
    if (!is_rough && expected >= least && found >= least / 4) continue;
    const double needed = 3 * least * std::max(1 / shares[k], flat_events / std::max(found, least));
    if (needed <= most_needed) continue;
    most_needed = needed;
    const double unit = std::pow(10.0, std::floor(std::log10(needed)) - 1);  // two digits
    worst = fmt::format(
        "the Monte Carlo ({}) is too sparse for the term '{}', which rests on {:.1f} effective events of it. It would "
        "take about {:.0f} flat events in place of {}, or fewer weighted ones that are dense at the term's peak",
        mc_name, owner.name, std::min(found, expected), unit * std::ceil(needed / unit), term.norm.totals().events);
  }
  return worst;
}

}  // namespace amp::detail
