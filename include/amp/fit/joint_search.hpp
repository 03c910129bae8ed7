// Runs the starts of a joint fit.
//
// A random start has to find the lowest minimum of every mode at once, which grows unlikely with their number. So start
// 1 takes each mode's own parameters from a fit of that mode alone.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <amp/core/tasks.hpp>
#include <amp/fit/fit.hpp>
#include <amp/fit/joint_likelihood.hpp>
#include <amp/fit/minimiser.hpp>
#include <amp/fit/search.hpp>
#include <amp/fit/starts.hpp>

namespace amp::detail {

class joint_search {
 public:
  joint_search(joint_likelihood& function, fit_options options)
      : function_(&function),
        options_(std::move(options)),
        team_(options_.threads),
        users_(function.start().size()),
        points_(function.parts().size()),
        results_{function.unit()} {
    for (const auto& part : function.parts()) {
      for (const std::size_t i : part.places) ++users_[i];
    }
  }

  [[nodiscard]] const start_results& results() const { return results_; }
  [[nodiscard]] bool is_shared(std::size_t i) const { return users_[i] > 1; }

  void run_more(std::size_t count) {
    task_list list{"joint starts", count, {options_.monitor.needs_identities() ? (*function_)(function_->start()) : 0}};
    std::vector<real_vector> starts;
    for (std::size_t t = 0; t < count; ++t) {
      starts.push_back(start(results_.ends.size() + t));
      list.identity.insert(list.identity.end(), starts.back().begin(), starts.back().end());
    }
    const auto records = run_tasks(team_, list, options_.monitor, [&](std::size_t t) {
      joint_likelihood own = function_->copy(count == 1 ? team_.size() : 1);
      return minimiser(own, own.parameters()).from(starts[t]).record();
    });
    for (const auto& record : records)
      results_.evaluations += results_.ends.emplace_back(local_result::of(record)).evaluations;
  }

 private:
  real_vector start(std::size_t k) {
    real_vector x = function_->start();
    for (std::size_t m = 0; k > 0 && m < points_.size(); ++m) {
      auto& [function, places] = function_->parts()[m];
      if (places.empty()) continue;
      if (!points_[m]) points_[m].emplace(function, options_.seed + m);
      const real_vector own = k == 1 ? fitted_alone(function, places) : (*points_[m])(k);
      for (std::size_t i = 0; i < own.size(); ++i) x[places[i]] = own[i];
    }
    return x;
  }

  /// With the shared parameters at their starting values, unless they are couplings, which must suit the others.
  real_vector fitted_alone(likelihood& function, const std::vector<std::size_t>& places) {
    real_vector x = function.start();
    if (std::ranges::all_of(places, [&](std::size_t i) { return is_shared(i); })) return x;
    fit_options alone = options_;
    alone.monte_carlo_errors = alone.check_errors = false;
    const fit_result found = fit(function, alone);
    results_.evaluations += found.evaluations;
    for (std::size_t i = 0; const parameter& p : function.parameters()) {
      if (!is_shared(places[i]) || p.role != parameter_role::shape)
        x[i] = found.converged ? found.minima.front().values[i] : std::clamp(found.value(p.name), p.low, p.high);
      ++i;
    }
    return x;
  }

  joint_likelihood* function_;
  fit_options options_;
  thread_team team_;
  std::vector<std::size_t> users_;  // how many modes have each floating parameter
  std::vector<std::optional<start_points>> points_;
  start_results results_;
};

}  // namespace amp::detail
