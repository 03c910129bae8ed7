// From a profile likelihood to a Bayesian upper limit with a flat prior.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <boost/math/interpolators/cardinal_cubic_b_spline.hpp>
#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/tools/toms748_solve.hpp>

#include <amp/core/complex.hpp>
#include <amp/core/matrix.hpp>

namespace amp::detail {

class limit_integral {
 public:
  /// The likelihood at equal steps of u from `low` ≥ 0 to `high`. It is 0 outside. The prior is flat in x = u^power.
  limit_integral(const real_vector& likelihood, double low, double high, double power)
      : power_(power),
        low_(low),
        high_(high),
        step_((high - low) / static_cast<double>(likelihood.size() - 1)),
        curve_(likelihood.data(), likelihood.size(), low, step_),
        areas_{0} {
    for (std::size_t k = 1; k < likelihood.size(); ++k) areas_.push_back(areas_.back() + area(edge(k - 1), edge(k)));
  }

  /// ∫ L(x ε) G(ε) dε.
  [[nodiscard]] double smeared(double x, double relative_error) const {
    return mean_over_efficiency(relative_error, [&](double e) {
      const double u = root_of(x * e);
      return u >= low_ && u <= high_ ? std::max(curve_(u), 0.0) : 0;
    });
  }

  [[nodiscard]] double limit(double confidence, double relative_error) const {
    const auto below = [&](double x) {
      return mean_over_efficiency(relative_error, [&](double e) { return up_to(root_of(x * e)) / e; });
    };
    const double far = std::pow(high_, power_) / least_efficiency;
    const double wanted = confidence * below(far);
    std::uintmax_t most_steps = 200;
    const auto [a, b] = boost::math::tools::toms748_solve([&](double x) { return below(x) - wanted; }, 0.0, far,
                                                          boost::math::tools::eps_tolerance<double>(30), most_steps);
    return (a + b) / 2;
  }

 private:
  static constexpr double least_efficiency = 0.02;

  [[nodiscard]] double root_of(double x) const { return power_ == 1 ? x : std::pow(x, 1 / power_); }
  [[nodiscard]] double edge(std::size_t k) const { return low_ + step_ * static_cast<double>(k); }
  [[nodiscard]] double area(double from, double to) const {
    const auto density = [&](double u) { return power_ == 1 ? curve_(u) : curve_(u) * std::pow(u, power_ - 1); };
    return boost::math::quadrature::gauss<double, 7>::integrate(density, from, to);
  }

  [[nodiscard]] double up_to(double u) const {
    if (u <= low_ || u >= high_) return u <= low_ ? 0 : areas_.back();
    const auto k = static_cast<std::size_t>((u - low_) / step_);
    return areas_[k] + area(edge(k), u);
  }

  /// Fine enough for a likelihood that is much narrower than the Gaussian.
  static double mean_over_efficiency(double relative_error, const std::invocable<double> auto& f) {
    constexpr int steps = 1500;
    double sum = 0;
    double weights = 0;
    for (int k = -steps; k <= steps; ++k) {
      const double z = 6.0 * k / steps;
      if (1 + z * relative_error < least_efficiency || (relative_error == 0 && k != 0)) continue;
      sum += std::exp(-z * z / 2) * f(1 + z * relative_error);
      weights += std::exp(-z * z / 2);
    }
    return sum / weights;
  }

  double power_;
  double low_;
  double high_;
  double step_;
  boost::math::interpolators::cardinal_cubic_b_spline<double> curve_;
  real_vector areas_;
};

}  // namespace amp::detail
