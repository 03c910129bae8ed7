// What the minimiser asks of a function.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numbers>
#include <string>
#include <vector>

#include <amp/core/derivative_order.hpp>
#include <amp/core/matrix.hpp>
#include <amp/core/parameter.hpp>

namespace amp {

using detail::derivative_order;

/// A negative log-likelihood at one point, as far as the order asked for.
struct evaluation {
  double value = 0;
  real_vector gradient = {};
  real_matrix hessian = {};
  /// With the Hessian: Σ w (∂ ln p)(∂ ln p)ᵀ, plus the constraints. Unlike the Hessian, it is exactly singular along a
  /// flat direction even away from the minimum.
  real_matrix information = {};
  /// With the Hessian: the change in each parameter that would change the model by about its own size.
  real_vector scales = {};

  static evaluation zero(std::size_t size, derivative_order order) {
    evaluation total;
    if (order != derivative_order::value) total.gradient.resize(size);
    if (order == derivative_order::hessian) {
      total.information = total.hessian = real_matrix(size, size);
      total.scales.assign(size, HUGE_VAL);
    }
    return total;
  }

  /// Those of the floating parameters, at x. `weight` makes them count as much beside weighted data, in any scale, as
  /// they would beside unweighted ones.
  void add_constraints(const std::vector<parameter>& floating, const real_vector& x, double weight) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      const parameter& p = floating[i];
      if (!p.constraint) continue;
      double offset = x[i] - p.constraint->mean;
      if (p.role == parameter_role::phase) offset = std::remainder(offset, 2 * std::numbers::pi);
      const double curvature = weight / (p.constraint->sigma * p.constraint->sigma);
      value += 0.5 * curvature * offset * offset;
      if (!gradient.empty()) gradient[i] += curvature * offset;
      if (hessian.rows() == 0) continue;
      hessian(i, i) += curvature;
      information(i, i) += curvature;
    }
  }
};

class objective {
 public:
  virtual ~objective() = default;

  virtual evaluation evaluate(const real_vector& x, derivative_order order) = 0;

  /// Whether any approximation in use holds at x. If one does not, it is mended, and later values differ.
  virtual bool confirm(const real_vector& /*x*/) { return true; }

  /// The change in the value that one standard deviation makes, over ½. It is not 1 for weighted events.
  [[nodiscard]] virtual double unit() const { return 1; }

 protected:
  objective() = default;
  objective(const objective&) = default;
  objective& operator=(const objective&) = default;
};

/// The negative log-likelihood of a model of any kind. One object serves one thread at a time.
class fit_function : public objective {
 public:
  /// The floating parameters, in the order of x.
  [[nodiscard]] virtual std::vector<parameter> parameters() const = 0;
  /// Another that shares the data, on one thread.
  [[nodiscard]] virtual std::unique_ptr<fit_function> clone() const = 0;
  [[nodiscard]] virtual bool has_weighted_data() const = 0;
  /// The covariance of the gradient: Σ w² (∂ ln p)(∂ ln p)ᵀ, plus the constraints.
  virtual real_matrix gradient_covariance(const real_vector& x) = 0;

  /// The covariance that the gradient has from the finite size of the other samples: Monte Carlo, background events and
  /// templates. Empty if there are none.
  virtual real_matrix monte_carlo_covariance(const real_vector& /*x*/) { return {}; }

  /// Why those samples are too small for a fit that ends at x to be trusted, or nothing. `rough` names the parameters
  /// in which the likelihood was found to be rough.
  virtual std::string sparseness(const real_vector& /*x*/, const std::vector<std::string>& /*rough*/) { return {}; }

  /// Moves to x any constant that should follow the fitted values. True if one has moved, so that later values differ.
  virtual bool settle(const real_vector& /*x*/) { return false; }

  /// Their values in the model.
  [[nodiscard]] real_vector start() const {
    const std::vector<parameter> floating = parameters();
    real_vector x(floating.size());
    std::ranges::transform(floating, x.begin(), &parameter::value);
    return x;
  }

  double operator()(const real_vector& x) { return evaluate(x, derivative_order::value).value; }
};

}  // namespace amp
