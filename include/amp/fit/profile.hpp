// The profile likelihood: the least NLL over all other parameters, with some of them pinned.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <amp/fit/fit_summary.hpp>
#include <amp/fit/minimiser.hpp>
#include <amp/fit/places.hpp>

namespace amp::detail {

/// A function of those of an objective's parameters that are at the places `free`. The others keep their values in x.
class pinned_objective final : public objective {
 public:
  pinned_objective(objective& whole, real_vector x, std::vector<std::size_t> free)
      : whole_(&whole), x_(std::move(x)), free_(std::move(free)) {}

  evaluation evaluate(const real_vector& y, derivative_order order) override {
    const evaluation all = whole_->evaluate(expanded(y), order);
    return {all.value, reduced(all.gradient), reduced(all.hessian), reduced(all.information), reduced(all.scales)};
  }
  bool confirm(const real_vector& y) override { return whole_->confirm(expanded(y)); }
  [[nodiscard]] double unit() const override { return whole_->unit(); }

  [[nodiscard]] real_vector expanded(const real_vector& y) const {
    real_vector x = x_;
    for (std::size_t k = 0; k < free_.size(); ++k) x[free_[k]] = y[k];
    return x;
  }

  template <class T>
  [[nodiscard]] std::vector<T> reduced(const std::vector<T>& all) const {
    return all.empty() ? all : entries_at(all, free_);
  }

 private:
  [[nodiscard]] real_matrix reduced(const real_matrix& all) const {
    return all.rows() == 0 ? all : submatrix(all, free_);
  }

  objective* whole_;
  real_vector x_;
  std::vector<std::size_t> free_;
};

struct profile_point {
  double nll = HUGE_VAL;
  bool converged = false;
  real_vector x = {};  ///< All floating parameters.
};

class profile {
 public:
  /// `function` outlives this object. The minimum of `best` is at `centre`, or else where `function` starts.
  profile(const fit_function& function, const fit_summary& best, const std::vector<std::string>& pinned,
          const real_vector& centre = {})
      : function_(&function),
        best_(&best),
        parameters_(function.parameters()),
        centre_(centre.empty() ? function.start() : centre) {
    for (const auto& name : pinned) {
      pinned_.push_back(std::ranges::find(best.floating, name) - best.floating.begin());
      // A magnitude that changed its sign would turn a pinned phase by π.
      const auto magnitude =
          std::ranges::find(parameters_, name.substr(0, name.rfind('.')) + ".magnitude", &parameter::name);
      if (!name.ends_with(".phase") || magnitude == parameters_.end()) continue;
      *magnitude = centre_[magnitude - parameters_.begin()] >= 0 ? narrowed(*magnitude, 0, unbounded)
                                                                 : narrowed(*magnitude, -unbounded, 0);
    }
    for (std::size_t i = 0; i < centre_.size(); ++i) {
      if (std::ranges::count(pinned_, i) == 0) free_.push_back(i);
    }
  }

  [[nodiscard]] bool is_within_bounds(const real_vector& x) const {
    return std::ranges::all_of(
        free_, [&](std::size_t i) { return x[i] >= parameters_[i].low && x[i] <= parameters_[i].high; });
  }

  /// Where the covariance expects the others to be, the minimum itself, and other minima that are not far above it.
  [[nodiscard]] std::vector<real_vector> first_starts(const real_vector& values) const {
    constexpr double near_enough = 12;
    constexpr std::size_t most_minima = 4;
    std::vector<real_vector> starts{centre_, centre_};
    const real_matrix& covariance = best_->inverse_hessian;
    real_vector offsets(values.size());
    for (std::size_t k = 0; k < values.size(); ++k) offsets[k] = values[k] - centre_[pinned_[k]];
    const real_vector pulls = times(scaled_spectrum(submatrix(covariance, pinned_)).inverse(), offsets);
    for (std::size_t k = 0; all_finite(pulls) && k < values.size(); ++k)
      add_scaled(starts[0], pulls[k], covariance.col(pinned_[k]));
    for (std::size_t m = 1; m < std::min(best_->minima.size(), most_minima); ++m) {
      if (best_->minima[m].nll < best_->nll + near_enough * function_->unit())
        starts.push_back(best_->minima[m].values);
    }
    return starts;
  }

  /// The lowest of `known` and what these starts reach. Several threads may call it.
  [[nodiscard]] profile_point at(const real_vector& values, const std::vector<real_vector>& starts,
                                 profile_point known = {}) const {
    for (real_vector x : starts) {
      for (std::size_t k = 0; k < values.size(); ++k) x[pinned_[k]] = values[k];
      const auto own = function_->clone();
      pinned_objective function(*own, x, free_);
      const local_result end = minimiser(function, function.reduced(parameters_)).from(function.reduced(x));
      // A flat direction, as in the phase of a magnitude of 0, leaves the value as good as any.
      const bool converged =
          end.status == outcome::converged || (end.status == outcome::flat_direction && end.edm < 1e-3);
      const double margin = 1e-4 * own->unit();
      if (end.at.value < known.nll - margin || (converged && !known.converged && end.at.value < known.nll + margin)) {
        known = {end.at.value, converged, function.expanded(end.x)};
      }
    }
    return known;
  }

 private:
  const fit_function* function_;
  const fit_summary* best_;
  std::vector<parameter> parameters_;
  real_vector centre_;
  std::vector<std::size_t> pinned_;
  std::vector<std::size_t> free_;
};

}  // namespace amp::detail
