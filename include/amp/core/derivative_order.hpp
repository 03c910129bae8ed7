#pragma once

namespace amp::detail {

/// How many derivatives an evaluation gives.
enum class derivative_order { value, gradient, hessian };

}  // namespace amp::detail
