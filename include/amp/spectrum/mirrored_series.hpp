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
#include <amp/spectrum/spline_table.hpp>

namespace amp::detail {

class mirrored_series {
 public:
  /// A factor for each mode along each axis.
  using filter = std::array<complex_vector, 2>;

  /// `values` are by cell, and the first axis runs fastest.
  mirrored_series(const grid_axes& axes, const real_vector& values) : axes_(axes), modes_(period(0) * period(1)) {
    for (std::size_t k = 0; k < modes_.size(); ++k)
      modes_[k] = values[cell_of(1, k / period(0)) * axes[0].cells + cell_of(0, k % period(0))];
    transform(true);
  }

  [[nodiscard]] const grid_axes& axes() const { return axes_; }
  [[nodiscard]] std::size_t dimensions() const { return axes_[1].cells > 1 ? 2 : 1; }

  /// From a function of the axis and the wave number.
  [[nodiscard]] filter filter_of(const std::function<std::complex<double>(std::size_t a, double k)>& factor) const {
    filter result{complex_vector(period(0), 1), complex_vector(period(1), 1)};
    for (std::size_t a = 0; a < dimensions(); ++a) {
      for (std::size_t m = 0; m < period(a); ++m) result[a][m] = factor(a, wave_number(a, m));
    }
    return result;
  }

  [[nodiscard]] double wave_number(std::size_t a, std::size_t mode) const {
    const double turns = static_cast<double>(mode) - (mode > axes_[a].cells ? static_cast<double>(period(a)) : 0);
    return std::numbers::pi * turns / (axes_[a].high() - axes_[a].low);
  }

  [[nodiscard]] mirrored_series filtered(const filter& by) const {
    mirrored_series result = *this;
    for (std::size_t j = 0, k = 0; j < period(1); ++j) {
      for (std::size_t i = 0; i < period(0); ++i) result.modes_[k++] *= by[0][i] * by[1][j];
    }
    return result;
  }

  mirrored_series& operator+=(const mirrored_series& other) {
    add_scaled(modes_, 1, other.modes_);
    return *this;
  }

  /// At `counts` nodes along each axis, from `margin` nodes before the first.
  [[nodiscard]] real_vector values(const std::array<std::size_t, 2>& counts, std::size_t margin) && {
    transform(false);
    const auto node = [&](std::size_t a, std::size_t k) {
      return period(a) == 1 ? 0 : (k + period(a) - margin) % period(a);
    };
    real_vector found(counts[0] * counts[1]);
    for (std::size_t j = 0, k = 0; j < counts[1]; ++j) {
      for (std::size_t i = 0; i < counts[0]; ++i) found[k++] = modes_[node(1, j) * period(0) + node(0, i)].real();
    }
    return found;
  }

 private:
  [[nodiscard]] std::size_t period(std::size_t a) const { return axes_[a].cells > 1 ? 2 * axes_[a].cells : 1; }
  [[nodiscard]] std::size_t cell_of(std::size_t a, std::size_t node) const {
    return node < axes_[a].cells ? node : period(a) - 1 - node;
  }

  void transform(bool forwards) {
    thread_local Eigen::FFT<double> fft;  // it keeps its plans
    for (std::size_t a = 0; a < dimensions(); ++a) {
      const std::size_t stride = a == 0 ? 1 : period(0);
      complex_vector line(period(a));
      complex_vector image(period(a));
      for (std::size_t other = 0; other < period(1 - a); ++other) {
        std::complex<double>* const first = &modes_[other * (a == 0 ? period(0) : 1)];
        for (std::size_t k = 0; k < line.size(); ++k) line[k] = first[k * stride];
        forwards ? fft.fwd(image.data(), line.data(), std::ssize(line))
                 : fft.inv(image.data(), line.data(), std::ssize(line));
        for (std::size_t k = 0; k < line.size(); ++k) first[k * stride] = image[k];
      }
    }
  }

  grid_axes axes_;
  complex_vector modes_;
};

}  // namespace amp::detail
