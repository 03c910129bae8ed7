#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <amp/core/column.hpp>

namespace amp::detail {

/// target = (add ? target : 0) + first · Π columns[factors].
inline void multiply_columns(const complex_column& first, const complex_column* columns,
                             std::span<const std::size_t> factors, bool add, complex_column& target) {
  if (factors.size() == 1 && !add) {  // the usual case: one floating lineshape
    const complex_column& second = columns[factors[0]];
    for (std::size_t i = 0; i < packs_per_block; ++i) target.store(i, first.load(i) * second.load(i));
    return;
  }
  for (std::size_t i = 0; i < packs_per_block; ++i) {
    complex<pack> product = first.load(i);
    for (const std::size_t f : factors) product = product * columns[f].load(i);
    target.store(i, add ? target.load(i) + product : product);
  }
}

/// The same for a real first column.
inline void multiply_columns(const column& first, const complex_column* columns, std::span<const std::size_t> factors,
                             bool add, complex_column& target) {
  const complex_column& second = columns[factors[0]];
  if (factors.size() == 1 && !add) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < packs_per_block; ++i) target.store(i, first.load(i) * second.load(i));
    return;
  }
  complex_column product;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  multiply_columns(first, columns, factors.first(1), false, product);
  multiply_columns(product, columns, factors.subspan(1), add, target);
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
