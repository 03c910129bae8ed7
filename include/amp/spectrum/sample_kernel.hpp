// A simulated sample's density, convolved with a Gaussian along each axis if it has arguments: a shift δ and a width σ
// for each. The convolution multiplies the mode k by exp(−i k δ − k² σ²/2), so each derivative is a series too.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <amp/spectrum/redrawn_samples.hpp>
#include <amp/spectrum/sample_density.hpp>

namespace amp::detail {

/// It reads its sample when it is first asked.
class lazy_density {
 public:
  using reader = std::function<std::unique_ptr<const density_estimator>()>;
  using method = std::function<sample_density(const density_estimator&)>;

  lazy_density(reader read, method estimate) : read_(std::move(read)), estimate_(std::move(estimate)) {}

  const sample_density& get() const {
    const std::scoped_lock lock(mutex_);
    if (!events_) events_ = read_();
    if (!made_) made_ = estimate_(*events_);
    return *made_;
  }

  /// What another simulation of the same size might have given. This one outlives it.
  [[nodiscard]] std::shared_ptr<const lazy_density> redrawn(std::uint64_t seed) const {
    get();
    return std::make_shared<const lazy_density>(
        [this, seed] { return std::make_unique<const density_estimator>(*events_, seed); }, estimate_);
  }

 private:
  reader read_;
  method estimate_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const density_estimator> events_;
  mutable std::optional<sample_density> made_;
};

class sample_kernel final : public shape_kernel {
 public:
  sample_kernel(observables of, std::shared_ptr<const lazy_density> density)
      : shape_kernel(std::move(of)), density_(std::move(density)) {}

  [[nodiscard]] bound_shape bind(const jet_request& request) const override {
    if (request.redrawn != nullptr)
      return stand_in(request).bind({request.values, request.moving, request.with_second});
    const std::shared_ptr<const spline_table> table = remembered(request);
    return {std::bind_front(&spline_table::density, table), std::bind_front(&spline_table::integral, table)};
  }

  [[nodiscard]] shape_hazards hazards() const override { return {.kinks = true}; }

  [[nodiscard]] std::vector<placed_sample> samples(const jet_request& request) const override {
    if (request.redrawn != nullptr) {
      std::vector<placed_sample> drawn = stand_in(request).samples({request.values});
      drawn.front().original = this;
      return drawn;
    }
    return {{&density_->get().cells, &axes(), request.values.empty() ? real_vector(4) : request.values, this}};
  }

 private:
  [[nodiscard]] const shape_kernel& stand_in(const jet_request& request) const {
    return request.redrawn->stand_in(*this, [&](std::uint64_t seed) {
      return std::make_shared<const sample_kernel>(axes(), density_->redrawn(seed));
    });
  }

  /// An evaluation asks once for the normalisation and once for the events, and a fixed shape always asks the same.
  [[nodiscard]] std::shared_ptr<const spline_table> remembered(const jet_request& request) const {
    constexpr std::size_t most_tables = 16;
    std::unique_lock lock(mutex_);
    const auto known = std::ranges::find(recent_, request, &entry::first);
    if (known != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, known);
      return known->second;
    }
    lock.unlock();
    auto table = tabulated(request);
    lock.lock();
    recent_.emplace_front(request, table);
    if (recent_.size() > most_tables) recent_.pop_back();
    return table;
  }

  [[nodiscard]] std::shared_ptr<const spline_table> tabulated(const jet_request& request) const {
    const auto& [series, steps, cells] = density_->get();
    if (steps && request.values.empty()) return steps;
    const real_vector resolution = request.values.empty() ? real_vector(4) : request.values;
    const auto gaussian = series.filter_of([&](std::size_t a, double k) {
      const double exponent = 0.5 * square(k * resolution[2 * a + 1]);
      return exponent > 50 ? 0 : std::polar(std::exp(-exponent), -k * resolution[2 * a]);
    });
    const auto table = std::make_shared<spline_table>(series.axes(), axes().size(), true, request.size());
    const auto fill = [&](std::size_t place, const std::vector<std::size_t>& by) {
      const real_vector values = density_->get()
                                     .series.filtered(derivative_of(gaussian, resolution, by))
                                     .values({table->nodes(0), table->nodes(1)}, spline_table::margin);
      for (std::size_t j = 0, k = 0; j < table->nodes(1); ++j) {
        for (std::size_t i = 0; i < table->nodes(0); ++i) table->at(i, j, place) = values[k++];
      }
    };
    fill(0, {});
    for (std::size_t j = 0; j < request.moving.size(); ++j) {
      fill(jet_request::first(j), {request.moving[j]});
      for (std::size_t i = 0; request.with_second && i <= j; ++i)
        fill(request.second(i, j), {request.moving[i], request.moving[j]});
    }
    return table;
  }

  /// By none, one or two of the arguments.
  [[nodiscard]] mirrored_series::filter derivative_of(mirrored_series::filter gaussian, const real_vector& resolution,
                                                      const std::vector<std::size_t>& by) const {
    const mirrored_series& series = density_->get().series;
    for (std::size_t a = 0; a < axes().size(); ++a) {
      const auto by_shift = std::ranges::count(by, 2 * a);
      const auto by_width = std::ranges::count(by, 2 * a + 1);
      for (std::size_t mode = 0; mode < gaussian[a].size(); ++mode) {
        const double k = series.wave_number(a, mode);
        const double slope = -k * k * resolution[2 * a + 1];
        const std::array<std::complex<double>, 3> of_shift{{1, {0, -k}, -k * k}};
        gaussian[a][mode] *= of_shift[by_shift] * std::array{1.0, slope, slope * slope - k * k}[by_width];
      }
    }
    return gaussian;
  }

  using entry = std::pair<jet_request, std::shared_ptr<const spline_table>>;

  std::shared_ptr<const lazy_density> density_;
  mutable std::mutex mutex_;
  mutable std::list<entry> recent_;
};

}  // namespace amp::detail
