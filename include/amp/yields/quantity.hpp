// A formula of parameters, with exact derivatives: a yield `pairs * B * 0.07`, or a width `scale * 0.005`.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/core/local_jet.hpp>
#include <amp/core/measurement.hpp>
#include <amp/core/parameter.hpp>

namespace amp {
namespace detail {
struct quantity_node;
struct shape_window;
using local_function = std::function<real_vector(const jet_request&)>;
}  // namespace detail

/// A number, a parameter or a measurement converts to it. A measurement stays fixed in a fit, and its errors become
/// systematic errors of the result.
class quantity {
 public:
  quantity(double constant) : quantity(measurement(constant)) {}
  AMP_INLINE quantity(const measurement& input);
  AMP_INLINE quantity(const parameter& variable);
  AMP_INLINE quantity(detail::local_function function, std::vector<quantity> arguments,
                      std::shared_ptr<const detail::shape_window> window = {});

  [[nodiscard]] const detail::quantity_node& node() const { return *node_; }

  /// A parameter gets these bounds, or this role, wherever it is used. Anything else stays as it is.
  [[nodiscard]] AMP_INLINE quantity within(double low, double high) const;
  [[nodiscard]] AMP_INLINE quantity as_yield() const;

 private:
  std::shared_ptr<const detail::quantity_node> node_;
};

/// A row of counts or values, with what the model expects of it.
struct named_quantity {
  std::string name;
  quantity value;
};

namespace detail {

/// A parameter, a function of other quantities, or else a constant.
struct quantity_node {
  std::optional<parameter> variable = {};
  local_function function = {};
  std::vector<quantity> arguments = {};
  measurement constant = {};
  std::shared_ptr<const shape_window> window = {};  ///< If the function is the integral of a kernel.
};

/// Moves every input by some standard deviations of one source.
struct source_offset {
  error_source source;
  double deviations = 0;
  const quantity_node* scaled = nullptr;  ///< If there is one, its value is multiplied by 1 + deviations too.
};

/// Calls a function with the first `Count` entries of a span, after `before`.
template <std::size_t Count>
auto call_with(const auto& function, const auto& arguments, const auto&... before) {
  return [&]<std::size_t... K>(std::index_sequence<K...>) {
    return function(before..., arguments[K]...);
  }(std::make_index_sequence<Count>{});
}

/// `function` takes a span of doubles, or of duals.
quantity function_of_all(const auto& function, std::vector<quantity> arguments) {
  return {[function](const jet_request& request) { return jet_of(function, request); }, std::move(arguments)};
}

}  // namespace detail

/// Any other formula: `function_of([](auto r, auto phase) { return r * cos(phase); }, r, phase)`.
template <std::convertible_to<quantity>... Arguments>
quantity function_of(auto function, const Arguments&... arguments) {
  return detail::function_of_all(
      [function](auto values) { return detail::call_with<sizeof...(Arguments)>(function, values); }, {arguments...});
}

/// @{
/// A formula of quantities, with exact derivatives.
AMP_INLINE quantity operator+(const quantity& a, const quantity& b);
AMP_INLINE quantity operator-(const quantity& a, const quantity& b);
AMP_INLINE quantity operator*(const quantity& a, const quantity& b);
AMP_INLINE quantity operator/(const quantity& a, const quantity& b);
AMP_INLINE quantity sum_of(std::vector<quantity> terms);
/// @}

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/quantity.ipp>
#endif
