// The minimiser works in unbounded coordinates y. A parameter x is
//
//   y                                    without bounds,
//   bound ± y²                           with one,
//   low + (high − low) (1 + sin y) / 2   with two.
//
// A minimum on a bound is then an ordinary minimum in y. But a barrier depends on the square of its radius, so at 0 the
// NLL would go as y⁴, and hold a descent even where it is a maximum. So a radius is |y|, rounded off at 0.
#pragma once

#include <algorithm>
#include <cmath>

#include <amp/core/parameter.hpp>

namespace amp::detail {

class bounded_coordinate {
 public:
  struct image {
    double x;
    double slope;      ///< dx/dy
    double curvature;  ///< d²x/dy²
  };

  explicit bounded_coordinate(const parameter& p)
      : low_(p.low), high_(p.high), is_radius_(p.name.ends_with(".radius") && p.low == 0 && p.high == unbounded) {}

  [[nodiscard]] bool is_radius() const { return is_radius_; }

  [[nodiscard]] image operator()(double y) const {
    if (two_sided()) {
      const double half = 0.5 * (high_ - low_);
      return {std::clamp(low_ + half * (1 + std::sin(y)), low_, high_), half * std::cos(y), -half * std::sin(y)};
    }
    if (is_radius_) {
      const double root = std::sqrt(y * y + rounding * rounding);
      return {y * y / (root + rounding), y / root, rounding * rounding / (root * root * root)};
    }
    if (low_ > -unbounded) return {low_ + y * y, 2 * y, 2};
    if (high_ < unbounded) return {high_ - y * y, -2 * y, -2};
    return {y, 1, 0};
  }

  /// A value beyond a bound goes onto it.
  [[nodiscard]] double inverse(double x) const {
    x = std::clamp(x, low_, high_);
    if (is_radius_) return std::sqrt(x * (x + 2 * rounding));
    if (two_sided()) return std::asin(std::clamp(2 * (x - low_) / (high_ - low_) - 1, -1.0, 1.0));
    return low_ > -unbounded || high_ < unbounded ? std::sqrt(distance_to_bound(x)) : x;
  }

  /// The step in y that moves x by about `step`.
  [[nodiscard]] double step_for(double y, double step) const {
    const auto [x, slope, curvature] = (*this)(y);
    const double size = std::min(step / std::abs(slope), std::sqrt(2 * step / std::abs(curvature)));
    return two_sided() ? std::min(size, 1.0) : size;
  }

  [[nodiscard]] double distance_to_bound(double x) const { return std::min(x - low_, high_ - x); }

 private:
  static constexpr double rounding = 1e-4;  // in 1/GeV

  [[nodiscard]] bool two_sided() const { return low_ > -unbounded && high_ < unbounded; }

  double low_;
  double high_;
  bool is_radius_;
};

}  // namespace amp::detail
