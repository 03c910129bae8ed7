// The narrow peaks of a user's lineshape, which need not have a parameter called "mass". Random points would seldom
// meet one, so the lineshape is scanned: even a peak far narrower than the steps shows by its tails.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <amp/model/factor_set.hpp>
#include <amp/physics/phase_space_vertex.hpp>

namespace amp::detail {

class hidden_peaks {
 public:
  /// Of a factor that depends on one mass, from `low` to `high`. It gives at most four, the largest in area.
  static std::vector<mass_peak> of(const model_factor& factor, std::span<const double> values, double low,
                                   double high) {
    constexpr std::size_t points = 32768;
    constexpr std::size_t reach = 16;  // steps, within which a narrow peak has fallen off
    const hidden_peaks shape(factor, values);
    const double step = (high - low) / points;
    const std::vector<double> sizes = shape.sizes(low, step, points);
    std::vector<std::pair<double, mass_peak>> found;
    for (std::size_t k = 1; k + 1 < points; ++k) {
      if (!(sizes[k] > sizes[k - 1] && sizes[k] >= sizes[k + 1])) continue;
      const double around = std::max(sizes[k - std::min(k, 4 * reach)], sizes[std::min(k + 4 * reach, points - 1)]);
      if (sizes[k] > 1.2 * around)
        found.push_back(shape.zoomed(low + step * (static_cast<double>(k) + 0.5), 2 * reach * step));
    }
    std::ranges::sort(found, std::greater{});
    found.resize(std::min<std::size_t>(found.size(), 4));
    return mapped(found, [](const auto& each) { return each.second; });
  }

 private:
  hidden_peaks(const model_factor& factor, std::span<const double> values)
      : set_({factor}, {}), bound_(set_.bind(values, derivative_order::value)) {}

  /// |f|² in the middles of so many steps, which are a multiple of block_size.
  [[nodiscard]] std::vector<double> sizes(double low, double step, std::size_t count) const {
    std::vector<column> kinematics(set_.kinematic_columns());
    std::vector<complex_column> jets(set_.jet_columns());
    std::vector<double> all;
    while (all.size() < count) {
      column s{};
      for (std::size_t lane = 0; lane < block_size; ++lane)
        s.lanes[lane] = square(low + step * (static_cast<double>(all.size() + lane) + 0.5));
      set_.prepare(&s, kinematics.data());
      bound_.run(kinematics.data(), jets.data());
      for (std::size_t lane = 0; lane < block_size; ++lane)
        all.push_back(std::fmax(square(jets[0].re.lanes[lane]) + square(jets[0].im.lanes[lane]), 0.0));
    }
    return all;
  }

  /// The area and the peak within `reach` of this mass. The window shrinks until the upper half fills a fair part of
  /// it.
  [[nodiscard]] std::pair<double, mass_peak> zoomed(double mass, double reach) const {
    for (int level = 0;; ++level, reach /= 4) {
      const double step = 2 * reach / block_size;
      const std::vector<double> near = sizes(mass - reach, step, block_size);
      const auto top = std::ranges::max_element(near);
      mass += step * (static_cast<double>(top - near.begin()) + 0.5) - reach;
      const double half = (*top + std::ranges::min(near)) / 2;
      const double width =
          step * static_cast<double>(std::ranges::count_if(near, [&](double size) { return size >= half; }));
      if (width > 6 * step || level == 12) return {*top * width, {mass, width}};
    }
  }

  factor_set set_;
  bound_factors bound_;
};

}  // namespace amp::detail
