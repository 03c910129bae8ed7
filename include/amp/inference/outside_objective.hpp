// A likelihood for a minimiser that is not amp's, and so never asks it to `confirm` or to `settle`.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/inference/problem.hpp>

namespace amp::detail {

class outside_objective final : public objective {
 public:
  /// Corrections of a bias that follow the minimum are set at that of amp's own fit.
  outside_objective(const problem& model, const fit_options& options) : function_(model.function(options)) {
    function_->require_device_of(options);
    if (!function_->settles()) return;
    const solution best = fit(model, options);
    if (!best.converged)
      throw input_error("this likelihood has a correction that is set at its minimum, and the fit found none: " +
                        best.verdict);
    function_->settle(mapped(parameters(), [&](const parameter& p) { return (*best.fitted)[p.name].value; }), true);
  }

  [[nodiscard]] std::vector<parameter> parameters() const { return function_->parameters(); }
  [[nodiscard]] double unit() const override { return function_->unit(); }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> all = function_->notes();
    if (function_->has_weighted_data())
      all.emplace_back(
          "the data are weighted, so this function's Hessian does not give the errors; those of `fit` hold");
    return all;
  }

  /// Approximations are checked wherever the descent levels out, below the last check by one standard deviation. So
  /// the last check is about that near to the minimum.
  evaluation evaluate(const real_vector& x, derivative_order order) override {
    evaluation found = function_->evaluate(x, order);
    const double step = unit() / 2;
    if (std::abs(found.value - lowest_) < step && found.value < confirmed_ - step) {
      while (!function_->confirm(x)) found = function_->evaluate(x, order);
      lowest_ = confirmed_ = found.value;
    }
    lowest_ = std::fmin(lowest_, found.value);
    return found;
  }

 private:
  std::unique_ptr<fit_function> function_;
  double lowest_ = HUGE_VAL;
  double confirmed_ = HUGE_VAL;
};

}  // namespace amp::detail
