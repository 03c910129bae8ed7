#pragma once

#include <array>

namespace amp {

/// The pull in a range of a mass, or in a box of a plane.
struct pull_cell {
  std::array<double, 2> x;
  std::array<double, 2> y;
  double pull;
};

}  // namespace amp
