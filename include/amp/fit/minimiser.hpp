// From one start to one local minimum.
//
// Each round takes the exact Hessian, and judges the point by it. If that is no minimum, Ceres descends in coordinates
// in which the Hessian is the identity, so that its first step is Newton's.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <amp/fit/bounds.hpp>
#include <amp/fit/descent.hpp>
#include <amp/fit/spectrum.hpp>
#include <amp/likelihood/objective.hpp>

namespace amp::detail {

/// The largest estimated distance to the minimum, ½ gᵀH⁻¹g, that counts as converged: 0.005 standard deviations.
inline constexpr double edm_goal = 1e-5;

enum class outcome { converged, not_finite, stalled, flat_direction };

struct local_result {
  outcome status = outcome::stalled;
  Eigen::VectorXd x = {};
  evaluation at = {};  ///< With its Hessian, by the parameters themselves.
  double edm = HUGE_VAL;
  std::size_t evaluations = 0;
  std::vector<Eigen::Index> on_bound = {};
  std::vector<Eigen::Index> flat = {};  ///< The parameters that take part in a flat direction.
};

class minimiser {
 public:
  minimiser(objective& function, std::vector<parameter> parameters)
      : function_(&function), parameters_(std::move(parameters)), bounds_(parameters_.begin(), parameters_.end()) {}

  local_result from(const Eigen::VectorXd& start) {
    result_ = {};
    Eigen::VectorXd y(start.size());
    for (Eigen::Index i = 0; i < y.size(); ++i) y[i] = bounds_[i].inverse(start[i]);
    double previous = HUGE_VAL;
    for (int round = 0;; ++round) {
      result_.x = parameters_at(y);
      result_.at = evaluate(result_.x, derivative_order::hessian);
      if (!std::isfinite(result_.at.value) || !result_.at.gradient.allFinite() || !result_.at.hessian.allFinite()) {
        result_.status = outcome::not_finite;
        return result_;
      }
      const local_shape shape = shape_at(y);
      result_.edm = shape.edm;
      const bool stationary = shape.edm < edm_goal * function_->unit();
      const bool stuck = round == most_rounds || result_.at.value > previous - 1e-3 * edm_goal * function_->unit();
      previous = result_.at.value;
      if (stationary || stuck) inspect();
      const bool arrived = stationary && (shape.spectrum.positive() || (!result_.flat.empty() && !shape.saddle));
      if (!arrived && !stuck) {
        y = stationary ? off_the_saddle(y, shape) : descend_from(y, shape);
      } else if (round < most_rounds && !function_->confirm(result_.x)) {
        previous = HUGE_VAL;
      } else {
        result_.status = !result_.flat.empty() ? outcome::flat_direction : arrived ? outcome::converged : outcome::stalled;
        return result_;
      }
    }
  }

 private:
  static constexpr int most_rounds = 40;

  /// The function around y, along the eigenvectors of its Hessian.
  struct local_shape {
    scaled_spectrum spectrum;
    Eigen::MatrixXd directions;
    Eigen::VectorXd gradient;    ///< By y.
    Eigen::VectorXd slopes;      ///< Along the directions.
    Eigen::VectorXd curvatures;  ///< Their absolute values, kept off zero.
    double edm = 0;
    bool saddle = false;  ///< A curvature is negative by more than the slope along a curved, flat valley can explain.
  };

  evaluation evaluate(const Eigen::VectorXd& x, derivative_order order) {
    ++result_.evaluations;
    return function_->evaluate(x, order);
  }

  [[nodiscard]] Eigen::VectorXd parameters_at(const Eigen::VectorXd& y) const {
    Eigen::VectorXd x(y.size());
    for (Eigen::Index i = 0; i < y.size(); ++i) x[i] = bounds_[i](y[i]).x;
    return x;
  }

  /// A step over which a quadratic model can be believed.
  [[nodiscard]] double natural_step(Eigen::Index i) const {
    const double size = std::abs(result_.x[i]);
    const double step = result_.at.scales[i];
    if (parameters_[i].role == parameter_role::phase) return std::min(step, 1.0);
    if (parameters_[i].role == parameter_role::shape && parameters_[i].low == 0 && size > 0) return std::min(step, size / 2);
    return std::isfinite(step) ? step : std::max(size, 1.0);
  }

  [[nodiscard]] local_shape shape_at(const Eigen::VectorXd& y) const {
    const evaluation& at = result_.at;
    Eigen::VectorXd gradient(y.size());
    Eigen::VectorXd steps(y.size());
    Eigen::MatrixXd hessian = at.hessian;
    for (Eigen::Index i = 0; i < y.size(); ++i) {
      const auto [x, slope, curvature] = bounds_[i](y[i]);
      gradient[i] = slope * at.gradient[i];
      hessian.row(i) *= slope;
      hessian.col(i) *= slope;
      hessian(i, i) += curvature * at.gradient[i];
      steps[i] = bounds_[i].step_for(y[i], natural_step(i));
    }
    local_shape shape{scaled_spectrum(hessian, steps), {}, gradient, {}, {}};
    if (y.size() == 0) return shape;
    shape.directions = shape.spectrum.directions();
    shape.slopes = shape.directions.transpose().lazyProduct(gradient);
    const double floor = 1e-12 * std::max(shape.spectrum.values.cwiseAbs().maxCoeff(), function_->unit());
    shape.curvatures = shape.spectrum.values.cwiseAbs().cwiseMax(floor);
    shape.edm = 0.5 * shape.slopes.cwiseAbs2().cwiseQuotient(shape.curvatures).sum();
    shape.saddle = shape.spectrum.values[0] < -10 * (shape.slopes.norm() + floor);
    return shape;
  }

  Eigen::VectorXd descend_from(const Eigen::VectorXd& y, const local_shape& shape) {
    // Raising a curvature to the slope keeps the first step within one natural step along each direction.
    const Eigen::VectorXd widths = shape.curvatures.cwiseMax(shape.slopes.cwiseAbs()).cwiseSqrt().cwiseInverse();
    // Ceres shortens its first step where the gradient exceeds 1. Lengths in units of `reach` make the gradient 1.
    const double reach = shape.slopes.cwiseProduct(widths).norm();
    const Eigen::MatrixXd axes = shape.directions * (reach * widths).asDiagonal();
    const auto whitened = [&](const Eigen::VectorXd& z, Eigen::VectorXd& gradient) {
      double value = result_.at.value;
      Eigen::VectorXd slope = shape.gradient;
      if (!z.isZero(0)) {
        const Eigen::VectorXd moved = y + axes.lazyProduct(z);
        const evaluation at = evaluate(parameters_at(moved), derivative_order::gradient);
        value = at.value;
        for (Eigen::Index i = 0; i < y.size(); ++i) slope[i] = bounds_[i](moved[i]).slope * at.gradient[i];
      }
      gradient = axes.transpose().lazyProduct(slope) / (reach * reach);
      return (value - result_.at.value) / (reach * reach);
    };
    const int size = static_cast<int>(y.size());
    const double goal = std::min(std::sqrt(0.2 * edm_goal * function_->unit()) / reach, 0.5);
    return y + axes.lazyProduct(descend({size, whitened, goal, 20 + size}));
  }

  /// Where the gradient vanishes and a curvature is negative, a step along it leads downhill.
  Eigen::VectorXd off_the_saddle(const Eigen::VectorXd& y, const local_shape& shape) {
    for (const double step : {0.3, -0.3, 0.03, -0.03, 0.003, -0.003}) {
      Eigen::VectorXd moved = y + step * shape.directions.col(0);
      if (evaluate(parameters_at(moved), derivative_order::value).value < result_.at.value) return moved;
    }
    return y;
  }

  /// Finds the parameters that a bound holds, and any flat direction among the others.
  void inspect() {
    const evaluation& at = result_.at;
    result_.on_bound.clear();
    result_.flat.clear();
    Eigen::MatrixXd information = at.information;
    for (Eigen::Index i = 0; i < result_.x.size(); ++i) {
      const double distance = bounds_[i].distance_to_bound(result_.x[i]);
      // On a bound the slope balances it. At a free minimum nearby, the distance is many times the step that remains.
      if (distance * std::abs(at.hessian(i, i)) < std::abs(at.gradient[i]) && distance < 1e-2 * natural_step(i)) {
        result_.on_bound.push_back(i);
        information.row(i).setZero();
        information.col(i).setZero();
        information(i, i) = 1;
      }
    }
    const scaled_spectrum spectrum(information);
    for (Eigen::Index i = 0; i < result_.x.size(); ++i) {
      bool flat = std::abs(information(i, i)) * square(natural_step(i)) < 1e-10 * function_->unit() &&
                  std::ranges::count(result_.on_bound, i) == 0;
      for (Eigen::Index e = 0; e < result_.x.size(); ++e) {
        flat = flat || (std::abs(spectrum.values[e]) < 1e-10 && std::abs(spectrum.vectors(i, e)) > 0.02);
      }
      if (flat) result_.flat.push_back(i);
    }
  }

  objective* function_;
  std::vector<parameter> parameters_;
  std::vector<bounded_coordinate> bounds_;
  local_result result_;
};

}  // namespace amp::detail
