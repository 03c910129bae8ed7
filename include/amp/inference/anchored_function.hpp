#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include <amp/core/linear_algebra.hpp>
#include <amp/inference/objective.hpp>

namespace amp::detail {

/// A cheap estimate of a function, plus the parabola that makes it exact to second order at one point.
class anchored_function final : public objective {
 public:
  /// `exact` has its Hessian.
  anchored_function(std::unique_ptr<objective> estimate, real_vector anchor, evaluation exact)
      : estimate_(std::move(estimate)), anchor_(std::move(anchor)), lack_(std::move(exact)) {
    const evaluation own = estimate_->evaluate(anchor_, derivative_order::hessian);
    lack_.value -= own.value;
    add_scaled(lack_.gradient, -1, own.gradient);
    as_eigen(lack_.hessian) -= as_eigen(own.hessian);
  }

  evaluation evaluate(const real_vector& x, derivative_order order) override {
    real_vector step = x;
    add_scaled(step, -1, anchor_);
    const real_vector bend = times(lack_.hessian, step);
    evaluation total = estimate_->evaluate(x, order);
    total.value += lack_.value + inner(lack_.gradient, step) + 0.5 * inner(bend, step);
    for (std::size_t i = 0; i < total.gradient.size(); ++i) total.gradient[i] += lack_.gradient[i] + bend[i];
    if (order == derivative_order::hessian) total.hessian += lack_.hessian;
    return total;
  }

 private:
  std::unique_ptr<objective> estimate_;
  real_vector anchor_;
  evaluation lack_;
};

}  // namespace amp::detail
