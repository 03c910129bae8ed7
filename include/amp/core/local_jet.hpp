// A function's local jet is its value, and its first and second derivatives by those of its own arguments that move.
// Duals have two directions, so more arguments than that take several passes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <amp/core/derivative_order.hpp>
#include <amp/core/dual.hpp>
#include <amp/core/matrix.hpp>

namespace amp::detail {

class redrawn_samples;

struct jet_request {
  real_vector values;
  std::vector<std::size_t> moving = {};  ///< Indices in `values`, rising.
  bool with_second = false;
  const redrawn_samples* redrawn = nullptr;  ///< In a toy, they take the place of the simulated samples.

  bool operator==(const jet_request&) const = default;

  /// The value comes first. These are the indices of the derivatives by the moving arguments i and j.
  static std::size_t first(std::size_t i) { return 1 + i; }
  [[nodiscard]] std::size_t second(std::size_t i, std::size_t j) const {
    return first(moving.size()) + std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j);
  }
  [[nodiscard]] std::size_t size() const { return with_second ? second(0, moving.size()) : first(moving.size()); }

  /// The same for some of the arguments.
  [[nodiscard]] jet_request part(std::size_t begin, std::size_t end) const {
    jet_request own{{values.data() + begin, values.data() + end}};
    for (const std::size_t k : moving) {
      if (k >= begin && k < end) own.moving.push_back(k - begin);
    }
    own.with_second = with_second && !own.moving.empty();
    own.redrawn = redrawn;
    return own;
  }
};

/// Where the entries of dual::d go in a local jet.
using pass_indices = std::array<std::size_t, 5>;
inline constexpr std::size_t no_index = SIZE_MAX;

template <int Order>
std::vector<dual<double, Order>> seeded(const jet_request& request, std::size_t a, std::size_t b) {
  std::vector<dual<double, Order>> arguments(request.values.begin(), request.values.end());
  arguments[request.moving[a]].d[0] = 1;
  if (b < request.moving.size()) arguments[request.moving[b]].d[1] = 1;
  return arguments;
}

/// Calls visit(arguments, indices) until the jet is complete. The arguments are a vector of doubles or of duals.
void for_each_pass(const jet_request& request, const auto& visit) {
  const std::size_t count = request.moving.size();
  if (count == 0) return visit(request.values, pass_indices{});
  for (std::size_t a = 0; !request.with_second && a < count; a += 2)
    visit(seeded<1>(request, a, a + 1),
          pass_indices{request.first(a), a + 1 < count ? request.first(a + 1) : no_index});
  if (request.with_second && count == 1)
    visit(seeded<2>(request, 0, 1), pass_indices{request.first(0), no_index, request.second(0, 0), no_index, no_index});
  for (std::size_t b = 1; request.with_second && b < count; ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      visit(seeded<2>(request, a, b), pass_indices{request.first(a), request.first(b), request.second(a, a),
                                                   request.second(a, b), request.second(b, b)});
    }
  }
}

/// Calls store(index, entry) for each entry that a pass gives.
template <real_number Number>
void scatter(const Number& result, const pass_indices& indices, const auto& store) {
  store(0, value_of(result));
  if constexpr (is_dual<Number>) {
#pragma GCC unroll 5
    for (std::size_t k = 0; k < Number::size; ++k) {
      if (indices[k] != no_index) store(indices[k], result.d[k]);
    }
  }
}

/// The whole jet of a function that takes a span of doubles, or of duals.
real_vector jet_of(const auto& function, const jet_request& request) {
  real_vector jet(request.size());
  for_each_pass(request, [&]<class Number>(const std::vector<Number>& values, const pass_indices& indices) {
    scatter(Number(function(std::span(values))), indices, [&](std::size_t index, double x) { jet[index] = x; });
  });
  return jet;
}

}  // namespace amp::detail
