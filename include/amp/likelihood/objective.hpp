// What the minimiser asks of a function.
#pragma once

#include <amp/core/matrix.hpp>
#include <amp/kernel/factor_kernel.hpp>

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

}  // namespace amp
