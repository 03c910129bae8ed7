// The components of a spectrum at one point of the parameters, without derivatives.
#pragma once

#include <cstddef>
#include <vector>

#include <amp/yields/quantity_values.hpp>
#include <amp/yields/spectrum_data.hpp>

namespace amp::detail {

/// Several threads may use it. The spectrum outlives it, and `values` has no derivatives.
class spectrum_density {
 public:
  spectrum_density(const spectrum& part, quantity_values values) : boxes_(part.fitted_boxes()) {
    for (const component& each : part.parts()) {
      for (const auto& [weight, kernel, arguments] : each.form.terms())
        terms_.push_back({yields_.size(),
                          values(weight).value,
                          kernel->bind(values(arguments).request),
                          {kernel->axes(), part.axes()}});
      yields_.push_back(values(each.yield).value);
    }
  }

  [[nodiscard]] const real_vector& yields() const { return yields_; }

  /// Of each normalised shape.
  [[nodiscard]] std::vector<column> densities(const axis_values& x) const {
    return by_component([&](const term& each, column* out) { each.form.density(each.axes(x), out); });
  }

  /// Each shape's share in what the vetoes leave of each of these cells.
  [[nodiscard]] std::vector<real_vector> shares(const regular_cells& cells) const {
    std::vector<real_vector> all(yields_.size(), real_vector(cells.size()));
    for (std::size_t first = 0; first < cells.size(); first += block_size) {
      const std::size_t count = std::min(block_size, cells.size() - first);
      for (const observables& box : boxes_) {
        const coordinate_block low = clamped(cells.block(first, 0), box);
        const coordinate_block high = clamped(cells.block(first, 1), box);
        const auto found = by_component(
            [&](const term& each, column* out) { each.form.integral(each.axes(low), each.axes(high), count, out); });
        for (std::size_t c = 0; c < all.size(); ++c)
          add_scaled(std::span(all[c]).subspan(first), 1, std::span(found[c].lanes).first(count));
      }
    }
    return all;
  }

  /// The sum of the shapes, each times its yield.
  [[nodiscard]] column total(const std::vector<column>& shapes) const {
    column sum{};
    for (std::size_t c = 0; c < shapes.size(); ++c) add_scaled(sum.lanes, yields_[c], shapes[c].lanes);
    return sum;
  }

  [[nodiscard]] real_vector total(const std::vector<real_vector>& shapes) const {
    real_vector sum(shapes[0].size());
    for (std::size_t c = 0; c < shapes.size(); ++c) add_scaled(sum, yields_[c], shapes[c]);
    return sum;
  }

 private:
  struct term {
    std::size_t component;
    double weight;
    bound_shape form;
    axis_choice axes;
  };

  static coordinate_block clamped(coordinate_block x, const observables& box) {
    for (std::size_t a = 0; a < box.size(); ++a) {
      for (double& value : x.columns[a].lanes) value = std::clamp(value, box[a].low, box[a].high);
    }
    return x;
  }

  [[nodiscard]] std::vector<column> by_component(const std::invocable<const term&, column*> auto& evaluate) const {
    std::vector<column> all(yields_.size());
    for (const term& each : terms_) {
      column own{};
      evaluate(each, &own);
      add_scaled(all[each.component].lanes, each.weight, own.lanes);
    }
    return all;
  }

  std::vector<observables> boxes_;
  std::vector<term> terms_;
  real_vector yields_;
};

}  // namespace amp::detail
