#pragma once

#include <cmath>
#include <numbers>
#include <random>
#include <string>

#include <amp/yields.hpp>

#include "support/catch.hpp"

using namespace amp;  // NOLINT(google-global-names-in-headers)

namespace support {

inline const observable mass{"m", 1.9, 2.04};
inline const observable other_mass{"y", 0.45, 0.63};

inline parameter free(const std::string& name, double value) { return param(name, value).floating(); }

inline double normal_density(double x, double mean, double sigma) {
  return std::exp(-0.5 * square((x - mean) / sigma)) / (sigma * std::sqrt(2 * std::numbers::pi));
}

/// A Gaussian of 8 MeV on a flat background, of fixed shapes.
inline spectrum peak_on_flat(double signal, double background) {
  return {"peak", free("signal", signal) * shapes::gaussian(mass, 1.968, 0.008) +
                      free("background", background) * shapes::chebyshev(mass)};
}

/// Made without amp: Gaussians of 8 and 12 MeV in the two masses.
inline data_table gaussian_sample(std::size_t count) {
  std::mt19937_64 random(count);
  std::normal_distribution<> normal;
  data_table table{{{"m", {}}, {"y", {}}}};
  while (table.size() < count) {
    table.columns[0].values.push_back(1.968 + 0.008 * normal(random));
    table.columns[1].values.push_back(0.547 + 0.012 * normal(random));
  }
  return table;
}

inline std::vector<table_source> sources_of(const std::vector<data_table>& tables) {
  return {tables.begin(), tables.end()};
}

}  // namespace support
