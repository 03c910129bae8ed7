// Keeps a polynomial or a formula from going negative where no event holds it up, which would gain without end.
//
// With p the normalised shape over its mean, on a grid that includes the ends of the ranges, the NLL gets
// ½ K Σ min(p, 0)². That is 0 for every proper shape, and K is a thousand times the curvature that the events give.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/yields/model_checks.hpp>
#include <amp/yields/quantity_values.hpp>
#include <amp/yields/spectrum_data.hpp>
#include <amp/yields/yield_model.hpp>

namespace amp::detail {

struct shape_wall {
  std::string component;
  quantity penalty;
  std::vector<std::string> parameters;

  [[nodiscard]] bool applies_to(const yield_model& model) const {
    return std::ranges::any_of(parameters, [&](const std::string& name) { return model[name].is_floating; });
  }
};

inline std::vector<coordinate_block> wall_points(const observables& axes) {
  const std::size_t along = std::array<std::size_t, 3>{64, 16, 8}[axes.size() - 1];
  regular_cells cells{axes, std::vector<std::size_t>(axes.size(), along)};
  for (observable& axis : cells.axes) axis.high += axis.width() / static_cast<double>(along - 1);
  std::vector<coordinate_block> points;
  for (std::size_t first = 0; first < cells.size(); first += block_size) points.push_back(cells.block(first, 0));
  return points;
}

/// Σ min(g, 0)² of a term's kernel g.
inline quantity squared_deficit(const shape_term& term) {
  const auto local = [kernel = term.kernel, points = wall_points(term.kernel->axes())](const jet_request& request) {
    const bound_shape form = kernel->bind(request);
    std::vector<column> g(request.size());
    real_vector sum(request.size());
    for (const coordinate_block& x : points) {
      form.density(x, g.data());
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        const auto at = [&](std::size_t position) { return g[position].lanes[lane]; };
        if (!(at(0) < 0)) continue;
        for (std::size_t position = 0; position < sum.size(); ++position)
          sum[position] += (position == 0 ? 1 : 2) * at(0) * at(position);
        for (std::size_t i = 0; request.with_second && i < request.moving.size(); ++i) {
          for (std::size_t j = 0; j <= i; ++j)
            sum[request.second(i, j)] += 2 * at(jet_request::first(i)) * at(jet_request::first(j));
        }
      }
    }
    return sum;
  };
  return {local, term.arguments};
}

/// For the shapes of a spectrum with this sum of weights. One that is declared negative somewhere is meant to be.
inline void add_walls(std::vector<shape_wall>& walls, const spectrum& part, double events) {
  const double volume = regular_cells{part.axes(), {}}.volume_of_one();
  for (const component& each : part.parts()) {
    for (const shape_term& term : each.form.terms()) {
      if (!term.kernel->hazards().negative || term.arguments.empty()) continue;
      const quantity deficit = squared_deficit(term);
      if (quantity_values({}, derivative_order::value)(deficit).value > 0) continue;
      quantity_leaves leaves;
      leaves.add(deficit);
      const auto penalty = [stiffness = 1e3 * events * square(volume)](auto weight, auto squares) {
        return 0.5 * stiffness * weight * weight * squares;
      };
      walls.push_back({each.name, function_of(penalty, term.weight, deficit), names_in(leaves.parameters)});
    }
  }
}

}  // namespace amp::detail
