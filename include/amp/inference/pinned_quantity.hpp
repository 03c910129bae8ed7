// Pins a derived quantity g(x) at a value t, for its profile, by an augmented Lagrangian:
//
//   NLL + λ r + r²/(2 ε²),   where r = g − t, or √g − √t for a square such as a fit fraction.
//
// ε starts at a tenth of the error, so the valley is wide enough to follow, and a minimum misses t by about 1 % of its
// distance from the fit. What remains is made up to first order, since λ + r/ε² is the slope of the profile.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/inference/problem.hpp>

namespace amp::detail {

/// A quantity of the parameters at these indices, as one of all.
inline quantity_source of_some_parameters(quantity_source source, std::vector<std::size_t> indices) {
  return [source = std::move(source), indices = std::move(indices)](const real_vector& near) -> quantity_function {
    return [indices, local = source(entries_at(near, indices))](const real_vector& x) {
      const evaluation own = local(entries_at(x, indices));
      evaluation whole{own.value, real_vector(x.size())};
      for (std::size_t k = 0; k < indices.size(); ++k) whole.gradient[indices[k]] = own.gradient[k];
      return whole;
    };
  };
}

/// A derived quantity whose profile is wanted.
struct profiled_quantity {
  quantity_source source;
  bool is_square;
  double error;  ///< By the inverse Hessian; that of the root for a square.

  [[nodiscard]] double linearised(double g) const { return is_square ? std::sqrt(std::max(g, 0.0)) : g; }
};

class quantity_pin {
 public:
  /// `steps` are those of the finite differences for the quantity's Hessian.
  quantity_pin(const profiled_quantity& quantity, double value, const real_vector& x, real_vector steps)
      : quantity_(&quantity),
        local_(quantity.source(x)),
        steps_(std::move(steps)),
        target_(quantity.linearised(value)),
        width_((pins_a_cone() ? 0.01 : 0.1) * quantity.error) {}

  void add_to(evaluation& total, const real_vector& x) const {
    const evaluation g = local_(x);
    const double root = std::max(quantity_->linearised(g.value), 1e-150);
    const double residual = quantity_->linearised(g.value) - target_;
    const double force = multiplier_ + residual / square(width_);
    total.value += multiplier_ * residual + 0.5 * square(residual / width_);
    if (total.gradient.empty()) return;
    // The derivatives of the penalty by g.
    const double chain = quantity_->is_square ? 0.5 / root : 1;
    const double slope = pins_a_cone() ? 0.5 / square(width_) : force * chain;
    const double stiffness = pins_a_cone() ? 0 : square(chain / width_);
    const double bend = quantity_->is_square && !pins_a_cone() ? stiffness - 2 * square(chain) * slope : stiffness;
    add_scaled(total.gradient, slope, g.gradient);
    for (std::size_t i = 0; i < total.hessian.cols(); ++i) {
      real_vector moved = x;
      moved[i] += steps_[i];
      const real_vector beside = local_(moved).gradient;
      for (std::size_t j = 0; j < x.size(); ++j) {
        const double half =
            0.5 * (slope * (beside[j] - g.gradient[j]) / steps_[i] + bend * g.gradient[i] * g.gradient[j]);
        total.hessian(i, j) += half;
        total.hessian(j, i) += half;
        total.information(i, j) += stiffness * g.gradient[i] * g.gradient[j];
      }
    }
  }

  struct progress {
    bool has_arrived;
    double correction;  ///< To add to the NLL, for the profile at the target itself.
  };

  /// After a minimum at x. It prepares the next round.
  progress update(const real_vector& x) {
    const double force = multiplier_ + (quantity_->linearised(local_(x).value) - target_) / square(width_);
    local_ = quantity_->source(x);
    const double residual = quantity_->linearised(local_(x).value) - target_;
    const bool is_near = std::abs(residual) < 0.03 * quantity_->error && std::abs(force * residual) < 0.1;
    multiplier_ = pins_a_cone() ? 0 : force;
    width_ /= 2;
    return {is_near, force * residual};
  }

 private:
  /// The root has the tip of a cone at 0. Only the square in the penalty is smooth there.
  [[nodiscard]] bool pins_a_cone() const { return quantity_->is_square && target_ == 0; }

  const profiled_quantity* quantity_;
  quantity_function local_;
  real_vector steps_;
  double target_;
  double width_;
  double multiplier_ = 0;
};

}  // namespace amp::detail
