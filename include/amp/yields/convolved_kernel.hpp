// Any shape, convolved with a Gaussian along each axis. Its arguments are the shape's, and then a shift and a width for
// each axis.
//
// The shape is averaged over fine cells that reach half a range beyond each end, since the convolution moves events
// inside from there. A mean comes from the values at the cell's middle and its neighbours', to fourth order, or where
// those show an edge or a narrow peak, from the shape's own integral.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include <boost/math/special_functions/sinc.hpp>

#include <amp/core/error.hpp>
#include <amp/core/indexing.hpp>
#include <amp/yields/smeared_table.hpp>

namespace amp::detail {

class convolved_kernel final : public shape_kernel {
 public:
  convolved_kernel(shape_pointer inner, std::size_t inner_arguments)
      : shape_kernel(inner->axes()), inner_(std::move(inner)), inner_arguments_(inner_arguments) {
    if (axes().size() > 2)
      throw input_error("a shape in three observables can be convolved only as a product of others");
    const std::size_t cells = axes().size() == 1 ? 4096 : 256;
    for (std::size_t a = 0; a < axes().size(); ++a)
      grid_[a] = {axes()[a].low - axes()[a].width() / 2, 2 * axes()[a].width() / static_cast<double>(cells), cells};
    // From a cell's mean to the value at its middle, and from that to the spline's coefficient.
    to_coefficients_ = mirrored_series(grid_, real_vector(size())).filter_of([&](std::size_t a, double k) {
      return 3 / (boost::math::sinc_pi(k * grid_[a].step / 2) * (2 + std::cos(k * grid_[a].step)));
    });
  }

  [[nodiscard]] bound_shape bind(const jet_request& request) const override {
    // Another toy may later have the same address for its samples, so their tables are not kept.
    recent_tables once;
    jet_request key = request;
    if (key.redrawn != nullptr && inner_->samples(request.part(0, inner_arguments_)).empty()) key.redrawn = nullptr;
    return (key.redrawn != nullptr ? once : tables_).bind(key, [&] { return tabulated(key); });
  }

  [[nodiscard]] shape_hazards hazards() const override { return {.negative = inner_->hazards().negative}; }

  [[nodiscard]] std::vector<placed_sample> samples(const jet_request& request) const override {
    std::vector<placed_sample> all = inner_->samples(request.part(0, inner_arguments_));
    for (placed_sample& each : all) {
      for (std::size_t a = 0; a < each.axes->size(); ++a) {
        const double* own =
            &request.values[inner_arguments_ + 2 * index_in(axes(), (*each.axes)[a].name, &observable::name)];
        each.resolution[2 * a] += own[0];
        each.resolution[2 * a + 1] = std::hypot(each.resolution[2 * a + 1], own[1]);
      }
    }
    return all;
  }

 private:
  [[nodiscard]] std::shared_ptr<const spline_table> tabulated(const jet_request& request) const {
    std::vector<mirrored_series> series;
    for (const real_vector& means : cell_means(request.part(0, inner_arguments_)))
      series.push_back(mirrored_series(grid_, means).filtered(to_coefficients_));
    return smeared_table([&](std::size_t entry) -> const mirrored_series& { return series[entry]; }, axes().size(),
                         request, inner_arguments_);
  }

  [[nodiscard]] std::size_t size() const { return grid_[0].cells * grid_[1].cells; }
  [[nodiscard]] std::size_t along(std::size_t a, std::size_t cell) const {
    return a == 0 ? cell % grid_[0].cells : cell / grid_[0].cells;
  }

  /// Puts the point at this share of a cell's sides into a lane.
  void locate(coordinate_block& x, std::size_t lane, std::size_t cell, double share) const {
    for (std::size_t a = 0; a < axes().size(); ++a)
      x.columns[a].lanes[lane] = grid_[a].low + grid_[a].step * (static_cast<double>(along(a, cell)) + share);
  }

  /// For each entry of the shape's jet. Where the shape is undefined beyond its range, it is 0.
  [[nodiscard]] std::vector<real_vector> cell_means(const jet_request& request) const {
    const bound_shape form = inner_->bind(request);
    std::vector<column> out(request.size());
    std::vector<real_vector> middles(request.size(), real_vector(size()));
    for (std::size_t first = 0; first < size(); first += block_size) {
      coordinate_block x;
      for (std::size_t lane = 0; lane < block_size; ++lane) locate(x, lane, first + lane, 0.5);
      form.density(x, out.data());
      for (std::size_t e = 0; e < out.size(); ++e)
        std::ranges::transform(out[e].lanes, &middles[e][first], finite_or_0);
    }
    std::vector<real_vector> means = middles;
    const double largest = std::abs(std::ranges::max(middles[0], {}, [](double value) { return std::abs(value); }));
    for (std::size_t cell = 0; cell < size(); ++cell) {
      if (!add_curvature(means, middles, cell, largest)) continue;
      coordinate_block low;
      coordinate_block high;
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        locate(low, lane, cell, 0);
        locate(high, lane, cell, 1);
      }
      form.integral(low, high, 1, out.data());
      for (std::size_t e = 0; e < out.size() && std::isfinite(out[0].lanes[0]); ++e)
        means[e][cell] = finite_or_0(out[e].lanes[0]) / (grid_[0].step * grid_[1].step);
    }
    return means;
  }

  /// Adds a 24th of the second differences to a cell's mean. True if the fourth ones say that this will not do.
  bool add_curvature(std::vector<real_vector>& means, const std::vector<real_vector>& middles, std::size_t cell,
                     double largest) const {
    bool is_rough = false;
    for (std::size_t a = 0; a < axes().size(); ++a) {
      if (along(a, cell) < 2 || along(a, cell) + 2 >= grid_[a].cells) continue;
      const std::size_t stride = a == 0 ? 1 : grid_[0].cells;
      const auto bend = [&](const real_vector& f, std::size_t k) { return f[k - stride] - 2 * f[k] + f[k + stride]; };
      for (std::size_t e = 0; e < means.size(); ++e) means[e][cell] += bend(middles[e], cell) / 24;
      const double fourth =
          bend(middles[0], cell - stride) - 2 * bend(middles[0], cell) + bend(middles[0], cell + stride);
      is_rough = is_rough || std::abs(fourth) > (axes().size() == 1 ? 1e-7 : 1e-2) * largest;
    }
    return is_rough;
  }

  static double finite_or_0(double value) { return std::isfinite(value) ? value : 0; }

  shape_pointer inner_;
  std::size_t inner_arguments_;
  grid_axes grid_;
  mirrored_series::filter to_coefficients_;
  mutable recent_tables tables_;
};

}  // namespace amp::detail
