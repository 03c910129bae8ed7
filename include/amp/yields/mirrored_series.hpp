// The Fourier series of a function on a grid, continued by its mirror images at both ends. A convolution is then a
// product, and loses nothing at the ends however wide it is.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <functional>
#include <numbers>

#include <unsupported/Eigen/FFT>

#include <amp/core/linear_algebra.hpp>
#include <amp/yields/spline_table.hpp>

namespace amp::detail {

class mirrored_series {
 public:
  /// A factor for each mode along each axis.
  using filter = std::array<complex_vector, 2>;

  /// `values` are by cell, and the first axis runs fastest.
  mirrored_series(const grid_axes& axes, const real_vector& values) : axes_(axes), modes_(period(0) * period(1)) {
    real_vector line(period(0));
    for (std::size_t j = 0; j < period(1); ++j) {
      for (std::size_t i = 0; i < line.size(); ++i) line[i] = values[cell_of(1, j) * axes[0].cells + cell_of(0, i)];
      fft().fwd(&modes_[j * period(0)], line.data(), std::ssize(line));
    }
    transform_second_axis(true);
  }

  [[nodiscard]] const grid_axes& axes() const { return axes_; }
  [[nodiscard]] std::size_t dimensions() const { return axes_[1].cells > 1 ? 2 : 1; }

  /// From a function of the axis and the wave number k ≥ 0. A real convolution has its conjugate at −k.
  [[nodiscard]] filter filter_of(const std::function<std::complex<double>(std::size_t a, double k)>& factor) const {
    filter result{complex_vector(period(0), 1), complex_vector(period(1), 1)};
    for (std::size_t a = 0; a < dimensions(); ++a) {
      for (std::size_t m = 0; m <= axes_[a].cells; ++m) result[a][m] = factor(a, wave_number(a, m));
      for (std::size_t m = 1; m < axes_[a].cells; ++m) result[a][period(a) - m] = std::conj(result[a][m]);
    }
    return result;
  }

  [[nodiscard]] double wave_number(std::size_t a, std::size_t mode) const {
    const double turns = static_cast<double>(mode) - (mode > axes_[a].cells ? static_cast<double>(period(a)) : 0);
    return std::numbers::pi * turns / (axes_[a].high() - axes_[a].low);
  }

  [[nodiscard]] mirrored_series filtered(const filter& by) const {
    mirrored_series result = *this;
    for (std::size_t j = 0; j < period(1); ++j) {
      Eigen::Map<Eigen::ArrayXcd>(&result.modes_[j * period(0)], std::ssize(by[0])) *=
          Eigen::Map<const Eigen::ArrayXcd>(by[0].data(), std::ssize(by[0])) * by[1][j];
    }
    return result;
  }

  mirrored_series& operator+=(const mirrored_series& other) {
    add_scaled(modes_, 1, other.modes_);
    return *this;
  }

  /// At `counts` nodes along each axis, from `margin` nodes before the first.
  [[nodiscard]] real_vector values(const std::array<std::size_t, 2>& counts, std::size_t margin) && {
    transform_second_axis(false);
    real_vector line(period(0));
    const auto node = [&](std::size_t a, std::size_t k) {
      return period(a) == 1 ? 0 : k + (k < margin ? period(a) : 0) - margin;
    };
    real_vector found(counts[0] * counts[1]);
    for (std::size_t j = 0, k = 0; j < counts[1]; ++j) {
      fft().inv(line.data(), &modes_[node(1, j) * period(0)], std::ssize(line));
      for (std::size_t i = 0; i < counts[0]; ++i) found[k++] = line[node(0, i)];
    }
    return found;
  }

 private:
  [[nodiscard]] std::size_t period(std::size_t a) const { return axes_[a].cells > 1 ? 2 * axes_[a].cells : 1; }
  [[nodiscard]] std::size_t cell_of(std::size_t a, std::size_t node) const {
    return node < axes_[a].cells ? node : period(a) - 1 - node;
  }

  static Eigen::FFT<double>& fft() {
    thread_local Eigen::FFT<double> with_plans;
    return with_plans;
  }

  /// Along the first axis the values are real, which halves the work.
  void transform_second_axis(bool forwards) {
    complex_vector line(period(1));
    complex_vector image(period(1));
    for (std::size_t i = 0; dimensions() == 2 && i < period(0); ++i) {
      for (std::size_t j = 0; j < line.size(); ++j) line[j] = modes_[j * period(0) + i];
      forwards ? fft().fwd(image.data(), line.data(), std::ssize(line))
               : fft().inv(image.data(), line.data(), std::ssize(line));
      for (std::size_t j = 0; j < line.size(); ++j) modes_[j * period(0) + i] = image[j];
    }
  }

  grid_axes axes_;
  complex_vector modes_;
};

}  // namespace amp::detail
