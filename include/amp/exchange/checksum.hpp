#pragma once

#include <complex>
#include <string>

namespace amp {

/// A value by which a serialised model shows that it is read rightly.
struct checksum {
  std::string of;  ///< A distribution or a lineshape.
  std::string point;
  std::complex<double> expected;
  std::complex<double> found;

  /// The relative one, unless 0 is expected.
  [[nodiscard]] double error() const { return std::abs(found - expected) / (expected == 0.0 ? 1 : std::abs(expected)); }
  [[nodiscard]] bool holds() const { return error() <= 1e-9; }
};

}  // namespace amp
