// Sobol's sequence in Gray-code order, with the direction numbers of Joe and Kuo (SIAM J. Sci. Comput. 30, 2635).
//
// The table is Boost.Random's. Its engine is not used: it brings in Boost.Multiprecision, and leaves out the origin.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <boost/random/detail/sobol_table.hpp>

namespace amp::detail {

/// One coordinate of the points, as fractions of 2⁶⁴.
class sobol_coordinate {
 public:
  explicit sobol_coordinate(std::size_t dimension) {
    using numbers = boost::random::detail::qrng_tables::sobol;
    const unsigned polynomial = dimension == 0 ? 0 : numbers::polynomial(dimension - 1);
    const unsigned degree = dimension == 0 ? directions_.size() : std::bit_width(polynomial) - 1;
    for (unsigned bit = 0; bit < directions_.size(); ++bit) {
      if (bit < degree) {
        directions_[bit] = std::uint64_t{dimension == 0 ? 1U : numbers::minit(dimension - 1, bit)} << (63 - bit);
        continue;
      }
      directions_[bit] = directions_[bit - degree] >> degree;
      for (unsigned back = 1; back <= degree; ++back) {
        if (((polynomial >> (degree - back)) & 1U) != 0) directions_[bit] ^= directions_[bit - back];
      }
    }
  }

  /// The points from number `first` on.
  void fill(std::uint64_t first, std::span<std::uint64_t> points) const {
    std::uint64_t x = 0;
    for (std::uint64_t gray = first ^ (first >> 1U); gray != 0; gray &= gray - 1)
      x ^= directions_[std::countr_zero(gray)];
    for (auto& point : points) {
      point = x;
      x ^= directions_[std::countr_zero(++first)];
    }
  }

 private:
  std::array<std::uint64_t, 48> directions_{};
};

}  // namespace amp::detail
