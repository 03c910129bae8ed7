#pragma once

#include <algorithm>
#include <numeric>

#include <amp/yields/quantity.hpp>

namespace amp {

AMP_INLINE quantity::quantity(const measurement& input)
    : node_(std::make_shared<const detail::quantity_node>(
          detail::quantity_node{.constant = input.as_systematic("inputs")})) {}

AMP_INLINE quantity::quantity(const parameter& variable)
    : node_(std::make_shared<const detail::quantity_node>(variable.name.empty() && !variable.is_floating
                                                              ? detail::quantity_node{.constant = variable.value}
                                                              : detail::quantity_node{variable})) {}

AMP_INLINE quantity::quantity(detail::local_function function, std::vector<quantity> arguments,
                              std::shared_ptr<const detail::shape_window> window)
    : node_(std::make_shared<const detail::quantity_node>(
          detail::quantity_node{{}, std::move(function), std::move(arguments), {}, std::move(window)})) {}

AMP_INLINE quantity quantity::within(double low, double high) const {
  const auto& p = node_->variable;
  return p ? quantity(detail::narrowed(*p, low, high)) : *this;
}

AMP_INLINE quantity quantity::as_yield() const {
  auto p = node_->variable;
  if (!p) return *this;
  p->role = parameter_role::yield;
  return *p;
}

AMP_INLINE quantity operator+(const quantity& a, const quantity& b) { return sum_of({a, b}); }
AMP_INLINE quantity operator-(const quantity& a, const quantity& b) { return function_of(std::minus{}, a, b); }
AMP_INLINE quantity operator*(const quantity& a, const quantity& b) { return function_of(std::multiplies{}, a, b); }
AMP_INLINE quantity operator/(const quantity& a, const quantity& b) { return function_of(std::divides{}, a, b); }

AMP_INLINE quantity sum_of(std::vector<quantity> terms) {
  const auto local = [](const detail::jet_request& request) {
    real_vector jet(request.size());
    jet[0] = std::accumulate(request.values.begin(), request.values.end(), 0.0);
    std::fill_n(jet.begin() + 1, request.moving.size(), 1);
    return jet;
  };
  return {local, std::move(terms)};
}

}  // namespace amp
