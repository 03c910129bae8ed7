// The integrals of a shape that has no closed form: Gauss–Legendre rules of one block each, halved where they disagree.
// The derivatives are integrated on the same points as the value.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <boost/math/quadrature/gauss.hpp>

#include <amp/core/linear_algebra.hpp>
#include <amp/yields/shape_kernel.hpp>

namespace amp::detail {

class box_quadrature {
 public:
  box_quadrature(std::function<void(const axis_values&, column*)> density, observables axes, std::size_t entries)
      : density_(std::move(density)), axes_(std::move(axes)), entries_(entries) {}

  void operator()(const axis_values& low, const axis_values& high, std::size_t count, column* out) const {
    std::fill_n(out, entries_, column{});
    for (std::size_t lane = 0; lane < count; ++lane) {
      box whole{};
      for (std::size_t a = 0; a < axes_.size(); ++a) whole[a] = {low[a]->lanes[lane], high[a]->lanes[lane]};
      const real_vector found = over(whole);
      for (std::size_t k = 0; k < entries_; ++k) out[k].lanes[lane] = found[k];
    }
  }

 private:
  using box = std::array<std::array<double, 2>, most_observables>;

  struct cell {
    box position;
    real_vector integral;
  };

  /// On the unit box.
  struct rule {
    coordinate_block points;
    column weights;
  };

  struct effort {
    double first_parts;  ///< Along an observable's range, so that a narrow peak is seen.
    double tolerance;
    int most_halvings;
  };
  static constexpr std::array<effort, most_observables> efforts{{{16, 1e-13, 40}, {8, 1e-9, 10}, {4, 1e-6, 6}}};

  /// In one dimension eight panels of eight points; in two, 8 × 8 points; in three, 4 × 4 × 4.
  template <unsigned Points>
  static rule rule_of(std::size_t dimensions) {
    using gauss = boost::math::quadrature::gauss<double, Points>;
    rule result{};
    for (std::size_t lane = 0; lane < block_size; ++lane) {
      std::size_t rest = lane;
      result.weights.lanes[lane] = 1;
      for (std::size_t a = 0; a < dimensions; ++a, rest /= Points) {
        const std::size_t k = rest % Points / 2;
        result.points.columns[a].lanes[lane] = 0.5 + (rest % 2 == 0 ? 0.5 : -0.5) * gauss::abscissa()[k];
        result.weights.lanes[lane] *= gauss::weights()[k] / 2;
      }
      if (dimensions > 1) continue;
      double& x = result.points.columns[0].lanes[lane];
      x = (x + static_cast<double>(rest)) * Points / block_size;
      result.weights.lanes[lane] *= double{Points} / block_size;
    }
    return result;
  }

  [[nodiscard]] cell estimate(const box& position) const {
    static const std::array rules{rule_of<8>(1), rule_of<8>(2), rule_of<4>(3)};
    const rule& unit = rules[axes_.size() - 1];
    coordinate_block x;
    double volume = 1;
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      const double width = position[a][1] - position[a][0];
      volume *= width;
      for (std::size_t i = 0; i < packs_per_block; ++i)
        x.columns[a].store(i, position[a][0] + width * unit.points.columns[a].load(i));
    }
    std::vector<column> values(entries_);
    density_(x, values.data());
    cell result{position, real_vector(entries_)};
    for (std::size_t k = 0; k < entries_; ++k) result.integral[k] = volume * inner(values[k].lanes, unit.weights.lanes);
    return result;
  }

  [[nodiscard]] real_vector over(const box& whole) const {
    const effort& wanted = efforts[axes_.size() - 1];
    std::vector<box> parts{whole};
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      const double count =
          std::max(std::ceil(wanted.first_parts * (whole[a][1] - whole[a][0]) / axes_[a].width() - 1e-9), 1.0);
      for (box part : std::exchange(parts, {})) {
        for (int k = 0; k < count; ++k) {
          part[a] = {std::lerp(whole[a][0], whole[a][1], k / count),
                     std::lerp(whole[a][0], whole[a][1], (k + 1) / count)};
          parts.push_back(part);
        }
      }
    }
    std::vector<cell> cells;
    double size = 0;
    for (const box& part : parts) size += std::abs(cells.emplace_back(estimate(part)).integral[0]);
    real_vector total(entries_);
    for (const cell& each : cells) refine(each, wanted.tolerance * size, wanted.most_halvings, total);
    return total;
  }

  /// Halves a cell along the axis on which that changes its integral most.
  void refine(const cell& whole, double tolerance, int halvings_left, real_vector& total) const {
    std::array<cell, 2> halves;
    double change = -1;
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      std::array<box, 2> indices{whole.position, whole.position};
      indices[0][a][1] = indices[1][a][0] = (whole.position[a][0] + whole.position[a][1]) / 2;
      std::array<cell, 2> tried{estimate(indices[0]), estimate(indices[1])};
      const double difference = std::abs(tried[0].integral[0] + tried[1].integral[0] - whole.integral[0]);
      if (difference <= change) continue;
      change = difference;
      halves = std::move(tried);
    }
    for (const cell& half : halves) {
      if (change > tolerance && halvings_left > 1) {
        refine(half, tolerance, halvings_left - 1, total);
      } else {
        add_scaled(total, 1, half.integral);
      }
    }
  }

  std::function<void(const axis_values&, column*)> density_;
  observables axes_;
  std::size_t entries_;
};

}  // namespace amp::detail
