// What the studies that fit many times have in common.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include <boost/random/normal_distribution.hpp>

#include <amp/core/parameter_table.hpp>
#include <amp/core/random.hpp>
#include <amp/core/tasks.hpp>
#include <amp/fit/fit_summary.hpp>

namespace amp::detail {

/// Throws unless a study can start from this fit.
inline void require_converged(const fit_summary& nominal) {
  if (!nominal.converged) throw input_error("the nominal fit did not converge: " + nominal.verdict);
}

inline task_list refit_list(std::string stage, std::size_t count, const fit_summary& nominal,
                            const fit_options& options) {
  task_list list{std::move(stage), count, {}};
  for (const parameter& p : nominal.parameters) list.identity.push_back(p.value);
  list.identity.insert(list.identity.end(), {nominal.nll, static_cast<double>(options.seed),
                                             static_cast<double>(options.starts), static_cast<double>(count)});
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

/// Each constraint gets a mean that a measurement of the model's value could have.
template <std::derived_from<parameter_table> Model>
Model with_constraints_drawn(Model model, random_stream& random) {
  for (const std::size_t index : model.floating_parameters()) {
    const parameter p = model.parameters()[index];
    if (p.constraint)
      model.constrain(p.name, boost::random::normal_distribution<>(p.value, p.constraint->sigma)(random),
                      p.constraint->sigma);
  }
  return model;
}

}  // namespace amp::detail
