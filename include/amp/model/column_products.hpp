#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <vector>

#include <amp/core/column.hpp>

namespace amp::detail {

/// target = (add ? target : 0) + first · second.
template <class Column>
  requires std::same_as<Column, column> || std::same_as<Column, complex_column>
void multiply_columns(const Column& first, const complex_column& second, bool add, complex_column& target) {
  if (add) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < packs_per_block; ++i) target.store(i, target.load(i) + first.load(i) * second.load(i));
    return;
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < packs_per_block; ++i) target.store(i, first.load(i) * second.load(i));
}

/// Indices among some columns, of which the real ones are cheaper to multiply.
struct column_product {
  std::vector<std::size_t> real_factors;
  std::vector<std::size_t> complex_factors;

  bool operator==(const column_product&) const = default;

  /// target = (add ? target : 0) + the product.
  void evaluate(const complex_column* columns, bool add, complex_column& target) const {
    constexpr std::size_t tile = 4;  // independent chains of multiplications, in registers
    for (std::size_t i = 0; i < packs_per_block; i += tile) {
      std::array<complex<pack>, tile> product{1.0, 1.0, 1.0, 1.0};
      for (const std::size_t f : real_factors) {
#pragma GCC unroll 4
        for (std::size_t t = 0; t < tile; ++t) product[t].re *= columns[f].re.load(i + t);
      }
      for (const std::size_t f : complex_factors) {
#pragma GCC unroll 4
        for (std::size_t t = 0; t < tile; ++t) product[t] = product[t] * columns[f].load(i + t);
      }
#pragma GCC unroll 4
      for (std::size_t t = 0; t < tile; ++t) target.store(i + t, add ? target.load(i + t) + product[t] : product[t]);
    }
  }
};

}  // namespace amp::detail
