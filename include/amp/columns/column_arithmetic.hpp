// What a graph's derivatives need of a column of events, and the same for the symbol of one event.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>

#include <amp/columns/event_graph.hpp>
#include <amp/core/event_kernel.hpp>

namespace amp::detail {

template <class T>
concept column_or_symbol = std::same_as<T, column> || std::same_as<T, symbol>;

/// y += factor · a · b.
inline void add_product(column& y, double factor, const column& a, const column& b) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < packs_per_block; ++i) y.store(i, multiply_add(factor * a.load(i), b.load(i), y.load(i)));
}

/// Lane by lane, the sum of a · b over a block's packs.
inline pack pack_product(const column& a, const column& b) {
  std::array<pack, 2> sums{0.0, 0.0};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < packs_per_block; ++i) sums[i % 2] = multiply_add(a.load(i), b.load(i), sums[i % 2]);
  return sums[0] + sums[1];
}

inline column weighted_by(const column& weight, const column& values) {
  column product{};
  add_product(product, 1, weight, values);
  return product;
}

inline void add_up(std::span<const graph_term> terms, std::span<const column* const> values, column& total) {
  std::array<pack, packs_per_block> sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  sums.fill(0.0);
  for (const auto& [factor, first, second] : terms) {
    const column& a = *values[first];
    const column& b = *values[second];
#pragma GCC unroll 32
    for (std::size_t i = 0; i < packs_per_block; ++i) sums[i] = multiply_add(factor * a.load(i), b.load(i), sums[i]);
  }
#pragma GCC unroll 32
  for (std::size_t i = 0; i < packs_per_block; ++i) total.store(i, sums[i]);
}

inline void add_product(symbol& y, double factor, const symbol& a, const symbol& b) { y += factor * (a * b); }

/// It keeps its factors apart, for the tiles of event_kernel.hpp.
struct weighted_symbol {
  symbol weight;
  symbol value;

  operator symbol() const { return weight * value; }
};

inline weighted_symbol weighted_by(const symbol& weight, const symbol& value) { return {weight, value}; }
inline product_sums pack_product(const weighted_symbol& a, const symbol& b) { return {{{a.weight, a.value, b}}}; }
inline product_sums pack_product(const symbol& a, const symbol& b) { return {{{1.0, a, b}}}; }

inline void add_up(std::span<const graph_term> terms, std::span<const symbol* const> values, symbol& total) {
  total = {};
  for (const auto& [factor, first, second] : terms) add_product(total, factor, *values[first], *values[second]);
}

/// What pack_product gives.
template <column_or_symbol Column>
using sum_over_events = std::conditional_t<std::same_as<Column, column>, pack, product_sums>;

}  // namespace amp::detail
