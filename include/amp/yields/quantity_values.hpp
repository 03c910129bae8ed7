// Quantities at one point of the parameters. Each has derivatives by just the floating parameters that it depends on,
// so that a fit of hundreds of them stays cheap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/yields/quantity.hpp>

namespace amp::detail {

struct jet {
  double value = 0;
  std::vector<std::size_t> indices = {};  ///< Among the floating parameters, rising.
  real_vector gradient = {};
  real_vector hessian = {};  ///< indices × indices, or empty where it is 0.

  /// Adds `scale` times its derivatives to those of a jet that has all its indices, or of a whole likelihood.
  void add_to(double scale, const std::vector<std::size_t>& at, real_vector& slopes, double* curvatures) const {
    for (std::size_t i = 0; i < at.size(); ++i) slopes[at[i]] += scale * gradient[i];
    for (std::size_t k = 0; k < hessian.size(); ++k)
      curvatures[at[k / at.size()] * slopes.size() + at[k % at.size()]] += scale * hessian[k];
  }
};

/// matrix += scale a bᵀ, for the gradients of two jets at these indices of a square matrix of `size` rows.
inline void add_outer(double* matrix, std::size_t size, double scale, const jet& a,
                      const std::vector<std::size_t>& at_a, const jet& b, const std::vector<std::size_t>& at_b) {
  for (std::size_t i = 0; scale != 0 && i < at_a.size(); ++i) {
    for (std::size_t j = 0; j < at_b.size(); ++j)
      matrix[at_a[i] * size + at_b[j]] += scale * a.gradient[i] * b.gradient[j];
  }
}

/// The arguments of a function, and what to ask it for.
struct argument_jets {
  jet_request request;
  std::vector<const jet*> moving;

  /// The chain rule.
  [[nodiscard]] jet chained(std::span<const double> local) const {
    jet result{local[0]};
    for (const jet* each : moving)
      result.indices.insert(result.indices.end(), each->indices.begin(), each->indices.end());
    std::ranges::sort(result.indices);
    result.indices.erase(std::ranges::unique(result.indices).begin(), result.indices.end());
    const std::size_t size = result.indices.size();
    result.gradient.resize(size);
    result.hessian.resize(request.with_second ? size * size : 0);
    std::vector<std::vector<std::size_t>> at(moving.size());
    for (std::size_t i = 0; i < moving.size(); ++i) {
      for (const std::size_t p : moving[i]->indices)
        at[i].push_back(std::ranges::lower_bound(result.indices, p) - result.indices.begin());
      moving[i]->add_to(local[jet_request::first(i)], at[i], result.gradient, result.hessian.data());
    }
    for (std::size_t i = 0; request.with_second && i < moving.size(); ++i) {
      for (std::size_t j = 0; j < moving.size(); ++j)
        add_outer(result.hessian.data(), size, local[request.second(i, j)], *moving[i], at[i], *moving[j], at[j]);
    }
    return result;
  }
};

struct parameter_value {
  double value;
  std::optional<std::size_t> index = {};  ///< If it floats.
};

class quantity_values {
 public:
  /// A parameter that is not among `parameters` has its declared value.
  quantity_values(std::unordered_map<std::string, parameter_value> parameters, derivative_order order,
                  source_offset offset = {}, const redrawn_samples* redrawn = nullptr)
      : parameters_(std::move(parameters)), order_(order), offset_(std::move(offset)), redrawn_(redrawn) {}

  /// Valid while this object and `q` live.
  const jet& operator()(const quantity& q) {
    const quantity_node& node = q.node();
    if (const auto known = known_.find(&node); known != known_.end()) return known->second;
    jet found = evaluate(node);
    if (&node == offset_.scaled) found.value *= 1 + offset_.deviations;
    return known_[&node] = std::move(found);
  }

  argument_jets operator()(const std::vector<quantity>& arguments) {
    argument_jets result;
    for (const quantity& each : arguments) {
      const jet& found = (*this)(each);
      if (!found.indices.empty()) {
        result.request.moving.push_back(result.request.values.size());
        result.moving.push_back(&found);
      }
      result.request.values.push_back(found.value);
    }
    result.request.with_second = order_ == derivative_order::hessian && !result.moving.empty();
    result.request.redrawn = redrawn_;
    return result;
  }

  /// For one that is known from elsewhere, before anything that depends on it is asked for.
  void define(const quantity& q, jet value) { known_[&q.node()] = std::move(value); }

  [[nodiscard]] derivative_order order() const { return order_; }
  [[nodiscard]] const redrawn_samples* redrawn() const { return redrawn_; }

 private:
  jet evaluate(const quantity_node& node) {
    if (node.function) {
      const argument_jets arguments = (*this)(node.arguments);
      return arguments.chained(node.function(arguments.request));
    }
    if (!node.variable) {
      const auto shift =
          offset_.deviations == 0 ? node.constant.shifts.end() : node.constant.shifts.find(offset_.source);
      return {node.constant.value + (shift == node.constant.shifts.end() ? 0 : offset_.deviations * shift->second)};
    }
    const auto found = parameters_.find(node.variable->name);
    if (found == parameters_.end()) return {node.variable->value};
    const auto& [value, index] = found->second;
    return index && order_ != derivative_order::value ? jet{value, {*index}, {1}} : jet{value};
  }

  std::unordered_map<std::string, parameter_value> parameters_;
  derivative_order order_;
  source_offset offset_;
  const redrawn_samples* redrawn_;
  std::unordered_map<const quantity_node*, jet> known_;
};

}  // namespace amp::detail
