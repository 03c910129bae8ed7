// What the studies that fit many times have in common.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include <amp/core/tasks.hpp>
#include <amp/fit/fit.hpp>

namespace amp::detail {

/// Throws unless a study can start from this fit.
inline void require_converged(const fit_result& nominal) {
  if (!nominal.converged) throw input_error("the nominal fit did not converge: " + nominal.verdict);
}

inline task_list refit_list(std::string stage, std::size_t count, const fit_result& nominal,
                            const fit_options& options) {
  task_list list{std::move(stage), count, nominal.model.values()};
  list.identity.insert(list.identity.end(), {nominal.nll, static_cast<double>(options.seed),
                                             static_cast<double>(options.starts), static_cast<double>(count)});
  return list;
}

/// For one of `count` fits that share a team.
inline fit_options one_of_many(fit_options options, const thread_team& team, std::size_t count) {
  options.threads = std::max<std::size_t>(team.size() / std::max<std::size_t>(count, 1), 1);
  options.monte_carlo_errors = false;
  options.monitor = {};
  return options;
}

}  // namespace amp::detail
