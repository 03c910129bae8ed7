// Events are processed in blocks. A column holds one quantity for each event of a block.
#pragma once

#include <array>
#include <cstddef>

#include <amp/core/complex.hpp>

namespace amp::detail {

/// Small enough that the columns of a whole model stay in the first-level cache.
inline constexpr std::size_t block_size = 64;
inline constexpr std::size_t packs_per_block = block_size / pack::size;

/// `load` and `store` count packs; `lanes` counts events.
struct alignas(64) column {
  std::array<double, block_size> lanes;

  [[nodiscard]] pack load(std::size_t i) const { return pack(pack::batch::load_aligned(&lanes[i * pack::size])); }
  /// For a value that is used several times: GCC would otherwise read it from memory at each use.
  [[nodiscard]] pack load_once(std::size_t i) const {
    pack x = load(i);
#ifdef __AVX__
    asm("" : "+v"(x.lanes.data));
#endif
    return x;
  }
  void store(std::size_t i, pack x) { x.lanes.store_aligned(&lanes[i * pack::size]); }

  /// Asks for pack i ahead of its use, once for each cache line.
  void prefetch(std::size_t i) const {
    if (i * pack::size % 8 == 0) __builtin_prefetch(&lanes[i * pack::size]);
  }
};

struct complex_column {
  column re;
  column im;

  [[nodiscard]] complex<pack> load(std::size_t i) const { return {re.load(i), im.load(i)}; }
  [[nodiscard]] complex<pack> load_once(std::size_t i) const { return {re.load_once(i), im.load_once(i)}; }
  void store(std::size_t i, const complex<pack>& z) {
    re.store(i, z.re);
    im.store(i, z.im);
  }
};

/// a b + c in four instructions.
inline complex<pack> multiply_add(const complex<pack>& a, const complex<pack>& b, const complex<pack>& c) {
  return {multiply_subtract(a.im, b.im, multiply_add(a.re, b.re, c.re)),
          multiply_add(a.im, b.re, multiply_add(a.re, b.im, c.im))};
}

}  // namespace amp::detail
