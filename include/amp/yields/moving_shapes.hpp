// The components of a yield fit whose shapes have floating parameters.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include <amp/yields/model_checks.hpp>
#include <amp/yields/spectrum_density.hpp>
#include <amp/yields/yield_model.hpp>

namespace amp::detail {

/// A normalised shape, by the share that the middle of each fine cell gives that cell.
struct sampled_shape {
  real_vector shares;

  /// The range over the shape's width: 1 if it is flat, and the range over 3.5 σ for a Gaussian.
  [[nodiscard]] double sharpness() const { return inner(shares, shares) * static_cast<double>(shares.size()); }
  [[nodiscard]] bool is_peak() const { return sharpness() > 2 || !is_resolved(); }
  /// False if it is too narrow for the cells.
  [[nodiscard]] bool is_resolved() const { return std::abs(std::reduce(shares.begin(), shares.end()) - 1) < 0.3; }
  /// From 0 to 2. It is 0.77 for a Gaussian that has moved by σ.
  [[nodiscard]] double distance_to(const sampled_shape& other) const {
    double sum = 0;
    for (std::size_t k = 0; k < shares.size(); ++k) sum += std::abs(shares[k] - other.shares[k]);
    return sum;
  }
};

struct moving_shape {
  const component* of;               ///< In the model, which outlives it.
  std::vector<std::size_t> indices;  ///< Of its parameters among the floating ones.
  bool may_have_kinks;
  bool has_template = false;
  bool hides_its_steps = true;                 ///< Any kinks are those of templates that a resolution smooths.
  std::vector<coordinate_block> middles = {};  ///< Of the fine cells.
  double cell_volume = 0;

  [[nodiscard]] bool has(std::size_t index) const { return std::ranges::count(indices, index) != 0; }

  [[nodiscard]] double yield_at(const yield_model& model, const real_vector& x) const {
    return model.at(x, derivative_order::value)(of->yield).value;
  }

  [[nodiscard]] sampled_shape sampled_at(const yield_model& model, const real_vector& x) const {
    const spectrum alone("", *of);
    const spectrum_density density(alone, model.at(x, derivative_order::value));
    auto blocks = middles.begin();
    sampled_shape result{real_vector(middles.size() * block_size)};
    for (std::size_t first = 0; first < result.shares.size(); first += block_size)
      add_scaled(std::span(result.shares).subspan(first), cell_volume, density.densities(*blocks++)[0].lanes);
    return result;
  }
};

/// Without their fine cells.
inline std::vector<moving_shape> unsampled_moving_shapes(const yield_model& model) {
  std::vector<moving_shape> all;
  quantity_values values = model.at({}, derivative_order::gradient);
  for (const fitted_part& part : model.parts()) {
    if (!std::holds_alternative<spectrum>(part)) continue;
    for (const component& each : std::get<spectrum>(part).parts()) {
      moving_shape found{&each, {}, false};
      for (const shape_term& term : each.form.terms()) {
        if (values(term.weight).indices.empty()) continue;
        for (const std::size_t i : values(term.weight).indices) find_or_add(found.indices, i);
        const std::vector<placed_sample> samples = term.kernel->samples(values(term.arguments).request);
        found.has_template |= !samples.empty();
        if (!term.kernel->hazards().kinks) continue;
        found.may_have_kinks = true;
        found.hides_its_steps &=
            samples.size() == 1 && samples[0].axes->size() == term.kernel->axes().size() && samples[0].hides_steps();
      }
      if (!found.indices.empty()) all.push_back(found);
    }
  }
  return all;
}

inline std::vector<moving_shape> moving_shapes(const yield_model& model) {
  std::vector<moving_shape> all = unsampled_moving_shapes(model);
  for (moving_shape& each : all) {
    const regular_cells cells = fine_cells(each.of->form.axes());
    for (std::size_t first = 0; first < cells.size(); first += block_size)
      each.middles.push_back(cells.block(first, 0.5));
    each.cell_volume = cells.volume_of_one();
  }
  return all;
}

inline yield_model moved_to(yield_model model, const real_vector& x) {
  for (std::size_t i = 0; const std::size_t p : model.floating_parameters()) {
    if (std::isfinite(x[i])) model.set(model.parameters()[p].name, x[i]);
    ++i;
  }
  return model;
}

}  // namespace amp::detail
