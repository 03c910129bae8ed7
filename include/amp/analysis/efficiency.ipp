#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <memory>

#include <fmt/format.h>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/function_values.hpp>
#include <amp/analysis/efficiency.hpp>
#include <amp/analysis/evaluate.hpp>
#include <amp/core/linear_algebra.hpp>

namespace amp {
namespace detail {

/// The accepted events, and then the generated ones.
using loaded_pair = std::array<std::shared_ptr<const loaded_events>, 2>;

inline loaded_pair hold(const efficiency_samples& samples, const reaction& process, std::size_t threads) {
  thread_team team(threads);
  loaded_pair both{loaded_events::of(as_monte_carlo(samples.accepted), process, {.weight = true}, team),
                   loaded_events::of(as_monte_carlo(samples.generated), process, {.weight = true}, team)};
  check_order(both[0]->name, both[0]->labels, both[1]->name, both[1]->labels);
  if (both[0]->size() > both[1]->size())
    throw input_error(fmt::format("{} has {} accepted events, and {} only {} generated ones", both[0]->name,
                                  both[0]->size(), both[1]->name, both[1]->size()));
  return both;
}

/// Σ w x and Σ (w x)².
inline std::array<double, 2> weighted_sums(const loaded_events& events, const real_vector& x) {
  std::array<double, 2> sums{};
  for (std::size_t e = 0; e < x.size(); ++e)
    sums = {sums[0] + events.weight(e) * x[e], sums[1] + square(events.weight(e) * x[e])};
  return sums;
}

inline amplitude_model signal_of(amplitude_model model, bool conjugate) {
  for (std::size_t t = 0; const auto& term : model.structure().declaration.terms) {
    if (term.coherence.is_background) model.switch_off(model.structure().terms[t].name);
    ++t;
  }
  return conjugate ? model.conjugate() : model;
}

/// Of events that are weighted by `intensities_of(events)`. Its error is statistical.
inline measurement accepted_share(const loaded_pair& both,
                                  const std::invocable<const loaded_pair::value_type&> auto& intensities_of) {
  const auto [accepted, accepted_squares] = weighted_sums(*both[0], intensities_of(both[0]));
  const auto [generated, generated_squares] = weighted_sums(*both[1], intensities_of(both[1]));
  const double ratio = accepted / generated;
  if (!(ratio > 0 && ratio <= 1 + 1e-9))
    throw input_error(fmt::format("the efficiency would be {:.4g}; the weights of {} and {} need one normalisation",
                                  ratio, both[0]->name, both[1]->name));
  // Binomial, since the accepted events are among the generated ones.
  const double variance = std::max(accepted_squares * (1 - 2 * ratio) + ratio * ratio * generated_squares, 0.0);
  return measured(ratio, std::sqrt(variance) / generated);
}

inline measurement efficiency_of(const amplitude_model& signal, const loaded_pair& both, std::size_t threads) {
  const auto intensities_of = [&](const auto& events) {
    real_vector intensity;
    const auto keep = [&](const amplitude_table& part) {
      intensity.insert(intensity.end(), part.intensity.begin(), part.intensity.end());
    };
    evaluate_in_parts(signal, source_of(events), keep, threads);
    return intensity;
  };
  return accepted_share(both, intensities_of).as_systematic("the simulation's size");
}

}  // namespace detail

AMP_INLINE measurement efficiency(const amplitude_model& model, const efficiency_samples& samples,
                                  std::size_t threads) {
  const amplitude_model signal = detail::signal_of(model, samples.conjugate);
  return detail::efficiency_of(signal, detail::hold(samples, signal.process(), threads), threads);
}

AMP_INLINE measurement flat_efficiency(const reaction& process, const efficiency_samples& samples,
                                       std::size_t threads) {
  return detail::accepted_share(detail::hold(samples, process, threads),
                                [](const auto& events) { return real_vector(events->size(), 1); });
}

AMP_INLINE measurement efficiency(const fit_result& result, const efficiency_samples& samples, std::size_t threads) {
  using namespace detail;
  const std::vector<measurement> fitted = result.floating_values();
  const amplitude_model signal = signal_of(result.model, samples.conjugate);
  const loaded_pair both = hold(samples, signal.process(), threads);
  measurement found = efficiency_of(signal, both, threads);
  for (const auto& events : both) {
    // Only its normalisation is used, but its data need a positive weight.
    std::size_t first = 0;
    while (first + 1 < events->size() && events->weight(first) <= 0) ++first;
    likelihood mean(signal, {{source_of(events->chosen({first})), source_of(events)}},
                    {.threads = threads, .compress = false});
    for (std::size_t i = 0; const parameter& p : mean.parameters()) {
      const measurement& own = fitted[std::ranges::find(result.floating, p.name) - result.floating.begin()];
      const double step = 0.01 * own.statistical();
      const auto log_mean_at = [&](double offset) {
        real_vector x = mean.start();
        x[i] += offset;
        return std::log(mean.mean_intensity(x));
      };
      const double sign = events == both[0] ? 1 : -1;
      if (step > 0 && both[0] != both[1])
        found.follow(own.as_systematic("amplitude model"),
                     sign * found.value * (log_mean_at(step) - log_mean_at(-step)) / (2 * step));
      ++i;
    }
  }
  return found;
}

AMP_INLINE event_function learnt_efficiency(const reaction& process, const efficiency_samples& samples,
                                            std::size_t threads) {
  using namespace detail;
  const auto [accepted, generated] = hold(samples, process, threads);
  const event_function ratio =
      background_function(kernel_estimate{source_of(accepted)}, process, source_of(generated), threads);
  thread_team team(threads);
  const double expected = weighted_sums(*generated, values_of(ratio, "efficiency", *generated, process, team))[0];
  return ratio * (weighted_sums(*accepted, real_vector(accepted->size(), 1))[0] / expected);
}

AMP_INLINE measurement mean_efficiency(const event_function& efficiency_at, const reaction& process,
                                       const event_source& data, std::size_t threads) {
  using namespace detail;
  thread_team team(threads);
  const auto events = loaded_events::of(data, process, {.weight = true}, team);
  real_vector inverse = values_of(efficiency_at, "efficiency", *events, process, team);
  for (std::size_t e = 0; e < inverse.size(); ++e) {
    if (inverse[e] == 0) throw error_at_row(events->name, events->row(e), "the efficiency is 0");
    inverse[e] = 1 / inverse[e];
  }
  const double produced = weighted_sums(*events, inverse)[0];
  const double mean = weighted_sums(*events, real_vector(inverse.size(), 1))[0] / produced;
  for (double& each : inverse) each = 1 - mean * each;
  return measured(mean, std::sqrt(weighted_sums(*events, inverse)[1]) / std::abs(produced));
}

}  // namespace amp
