// The inner loops of the sums over events. A tile is some packs that stay in registers while a loop runs over
// functions.
#pragma once

#include <array>
#include <complex>
#include <cstddef>

#include <amp/model/block_evaluator.hpp>

namespace amp::detail {

inline constexpr std::size_t tile_size = pack::size == 8 ? 8 : 4;
using complex_tile = std::array<complex<pack>, tile_size>;
using real_tile = std::array<pack, tile_size>;

/// For the packs from i on.
inline void add_to_tile(complex_tile& m, const std::complex<double>& coefficient, const complex_column& f,
                        std::size_t i) {
  const complex<pack> c = broadcast(coefficient);
#pragma GCC unroll 8
  for (std::size_t t = 0; t < tile_size; ++t) m[t] = multiply_add(c, f.load_once(i + t), m[t]);
}

inline void add_overlap(complex<pack>& overlap, const complex_tile& m, const complex_column& f, std::size_t i) {
  std::array<complex<pack>, 2> sums{overlap, 0.0};  // two chains of additions
#pragma GCC unroll 8
  for (std::size_t t = 0; t < tile_size; ++t) sums[t % 2] = multiply_add(m[t], f.load_once(i + t), sums[t % 2]);
  overlap = sums[0] + sums[1];
}

inline void prefetch_tile(const column& values, std::size_t i) {
#pragma GCC unroll 8
  for (std::size_t t = 0; t < tile_size; ++t) values.prefetch(i + t);
}

}  // namespace amp::detail
