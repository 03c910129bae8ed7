// What the studies that fit many times have in common.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <string>
#include <utility>

#include <amp/inference/problem.hpp>
#include <amp/inference/tasks.hpp>

namespace amp::detail {

/// Throws unless a study can start from this fit.
inline void require_converged(const fit_summary& nominal) {
  if (!nominal.converged) throw input_error("the nominal fit did not converge: " + nominal.verdict);
  if (nominal.is_part)
    throw input_error("a study that refits cannot start from one mode of a joint fit; give it the whole fit");
}

/// The same fit, with its data in memory. Throws unless a study can start from it.
inline solution for_refits(solution nominal, const fit_options& options) {
  require_converged(nominal);
  const std::shared_ptr<problem> loaded = nominal.fitted->clone();
  loaded->load(options.threads);
  nominal.fitted = loaded;
  return nominal;
}

inline task_list refit_list(std::string stage, std::size_t count, const fit_summary& nominal,
                            const fit_options& options) {
  task_list list{std::move(stage), count, mapped(nominal.parameters, &parameter::value)};
  append(list.identity, {nominal.nll, static_cast<double>(options.seed), static_cast<double>(options.starts),
                         static_cast<double>(count)});
  return list;
}

/// For one of `count` fits that share a team, and of which only the minimum is wanted.
inline fit_options one_of_many(fit_options options, const thread_team& team, std::size_t count) {
  options.threads = std::max<std::size_t>(team.size() / std::max<std::size_t>(count, 1), 1);
  options.monte_carlo_errors = options.check_errors = false;
  options.monitor = {};
  options.processes = {};
  return options;
}

/// Without a strong term, as few as one start in seven may find the minimum.
inline fit_options thorough(fit_options options) {
  options.least_starts = std::max<std::size_t>(options.least_starts, 40);
  return options;
}

inline std::pair<double, double> mean_and_spread(const real_vector& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += square(value - mean);
  return {mean, values.size() > 1 ? std::sqrt(squares / (count - 1)) : NAN};
}

}  // namespace amp::detail
