#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace amp {

/// A column of the data, and the range that is fitted.
struct observable {
  std::string name;
  double low;
  double high;
  std::string label = {};  ///< For plots; by default its name.
  std::string unit = "GeV/c²";

  /// As a window within the range.
  [[nodiscard]] observable between(double from, double to) const { return {name, from, to, label, unit}; }
  [[nodiscard]] double width() const { return high - low; }
};

/// One observable, or several in braces.
struct observables : std::vector<observable> {
  observables() = default;
  observables(const observable& one) : std::vector<observable>{one} {}
  observables(std::initializer_list<observable> several) : std::vector<observable>(several) {}
};

}  // namespace amp
