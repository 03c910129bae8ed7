// A Fourier series convolved with a Gaussian along each axis, as a spline. With a shift δ and a width σ the convolution
// multiplies the mode k by exp(−i k δ − k² σ²/2), so each derivative by them is a series too.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <amp/yields/mirrored_series.hpp>

namespace amp::detail {

/// `resolution` has δ and σ of each axis.
inline mirrored_series::filter gaussian_filter(const mirrored_series& series, const real_vector& resolution) {
  return series.filter_of([&](std::size_t a, double k) -> std::complex<double> {
    const double exponent = 0.5 * square(k * resolution[2 * a + 1]);
    return exponent > 50 ? 0 : std::polar(std::exp(-exponent), -k * resolution[2 * a]);
  });
}

/// That filter's derivative by none, one or two entries of `resolution`.
inline mirrored_series::filter differentiated(mirrored_series::filter gaussian, const mirrored_series& series,
                                              const real_vector& resolution, const std::vector<std::size_t>& by) {
  for (std::size_t a = 0; a < series.dimensions() && !by.empty(); ++a) {
    const auto by_shift = std::ranges::count(by, 2 * a);
    const auto by_width = std::ranges::count(by, 2 * a + 1);
    for (std::size_t mode = 0; mode < gaussian[a].size(); ++mode) {
      if (gaussian[a][mode] == 0.0) continue;
      const double k = series.wave_number(a, mode);
      const double slope = -k * k * resolution[2 * a + 1];
      const std::array<std::complex<double>, 3> of_shift{{1, {0, -k}, -k * k}};
      const std::array of_width{1.0, slope, slope * slope - k * k};
      gaussian[a][mode] *= of_shift[by_shift] * of_width[by_width];
    }
  }
  return gaussian;
}

/// The request's first `own` arguments are those of the shape, and any others its resolution. `series_of` gives the
/// series of the spline's coefficients for each entry of the shape's own jet.
inline std::shared_ptr<const spline_table> smeared_table(
    const std::function<const mirrored_series&(std::size_t)>& series_of, std::size_t dimensions,
    const jet_request& request, std::size_t own) {
  const jet_request of_shape = request.part(0, own);
  real_vector resolution = request.part(own, request.values.size()).values;
  resolution.resize(4);
  const auto table = std::make_shared<spline_table>(series_of(0).axes(), dimensions, true, request.size());
  const mirrored_series::filter gaussian = gaussian_filter(series_of(0), resolution);
  const auto fill = [&](std::size_t entry, const std::vector<std::size_t>& moving) {
    std::vector<std::size_t> by_shape;
    std::vector<std::size_t> by_resolution;
    for (const std::size_t i : moving)
      request.moving[i] < own ? by_shape.push_back(i) : by_resolution.push_back(request.moving[i] - own);
    const std::size_t first = by_shape.empty() ? 0 : jet_request::first(by_shape[0]);
    const mirrored_series& series = series_of(by_shape.size() == 2 ? of_shape.second(by_shape[0], by_shape[1]) : first);
    const real_vector values = series.filtered(differentiated(gaussian, series, resolution, by_resolution))
                                   .values({table->nodes(0), table->nodes(1)}, spline_table::margin);
    for (std::size_t j = 0, k = 0; j < table->nodes(1); ++j) {
      for (std::size_t i = 0; i < table->nodes(0); ++i) table->at(i, j, entry) = values[k++];
    }
  };
  fill(0, {});
  for (std::size_t j = 0; j < request.moving.size(); ++j) {
    fill(jet_request::first(j), {j});
    for (std::size_t i = 0; request.with_second && i <= j; ++i) fill(request.second(i, j), {i, j});
  }
  return table;
}

/// The latest tables of one kernel. An evaluation asks once for the normalisation and once for the events, and a fixed
/// shape always asks the same. Several threads may use it.
class recent_tables {
 public:
  bound_shape bind(const jet_request& request, const std::function<std::shared_ptr<const spline_table>()>& make) {
    constexpr std::size_t most_tables = 16;
    std::unique_lock lock(mutex_);
    if (const auto known = std::ranges::find(recent_, request, &entry::first); known != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, known);
    } else {
      lock.unlock();
      auto table = make();
      lock.lock();
      recent_.emplace_front(request, std::move(table));
      if (recent_.size() > most_tables) recent_.pop_back();
    }
    const std::shared_ptr<const spline_table>& table = recent_.front().second;
    return {std::bind_front(&spline_table::density, table), std::bind_front(&spline_table::integral, table)};
  }

 private:
  using entry = std::pair<jet_request, std::shared_ptr<const spline_table>>;

  std::mutex mutex_;
  std::list<entry> recent_;
};

}  // namespace amp::detail
