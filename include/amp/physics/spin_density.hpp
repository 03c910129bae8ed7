// The parent's density matrix ρ, with its rows from m = +J down. It has trace 1, and is linear in its parameters.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/physics/angular_momentum.hpp>

namespace amp::detail {

/// What one parameter adds to ρ, on and below the diagonal.
struct density_element {
  struct entry {
    std::size_t row;
    std::size_t column;
    complex<double> slope;
  };

  std::string name;
  std::vector<entry> entries;
};

/// For spin ½, ρ = (1 + P·σ)/2. For higher spins each |m| < J has a share, and ±J have the rest. An excess is
/// ρ(m, m) − ρ(−m, −m). With all at 0, ρ is diag(½, 0, …, 0, ½).
inline std::vector<density_element> density_elements(double spin) {
  if (spin == 0.5) {
    return {{"polarisation.x", {{1, 0, 0.5}}},
            {"polarisation.y", {{1, 0, 0.5_i}}},
            {"polarisation.z", {{0, 0, 0.5}, {1, 1, -0.5}}}};
  }
  const std::vector<double> m = projections(spin);
  const std::size_t last = m.size() - 1;
  std::vector<density_element> all;
  for (std::size_t r = 0; r <= last; ++r) {
    if (r > 0 && m[r] >= 0)
      all.push_back({"density.share_" + spin_label(m[r]),
                     {{r, r, 0.5}, {last - r, last - r, 0.5}, {0, 0, -0.5}, {last, last, -0.5}}});
    if (m[r] > 0) all.push_back({"density.excess_" + spin_label(m[r]), {{r, r, 0.5}, {last - r, last - r, -0.5}}});
    for (std::size_t c = 0; c < r; ++c) {
      const std::string pair = projection_label(m[c]) + "_" + projection_label(m[r]);
      all.push_back({"density.re_" + pair, {{r, c, 1.0}}});
      all.push_back({"density.im_" + pair, {{r, c, -1_i}}});
    }
  }
  return all;
}

template <real_number T>
class spin_density {
 public:
  /// With a value for each of the density_elements, or with none for an unpolarised parent.
  spin_density(double spin, std::span<const T> values) : size_(multiplicity(spin)), entries_(size_ * size_, 0.0) {
    if (values.empty()) {
      for (std::size_t r = 0; r < size_; ++r) at(r, r) = 1 / static_cast<double>(size_);
      return;
    }
    at(0, 0) = at(size_ - 1, size_ - 1) = 0.5;
    for (std::size_t k = 0; const density_element& element : density_elements(spin)) {
      for (const auto& [row, column, slope] : element.entries) at(row, column) += slope * values[k];
      ++k;
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  complex<T> operator()(std::size_t r, std::size_t c) const {
    return r >= c ? entries_[r * size_ + c] : conj(entries_[c * size_ + r]);
  }

  /// Its least pivot, which is negative if it is not physical.
  [[nodiscard]] T margin() const { return std::ranges::min(cholesky().pivots); }

  [[nodiscard]] bool is_unpolarised() const {
    return std::ranges::equal(entries_, spin_density((static_cast<double>(size_) - 1) / 2, {}).entries_,
                              [](const complex<T>& a, const complex<T>& b) { return norm(a - b) < 1e-20; });
  }

  /// Σ ρ(m, m′) A(m) conj(A(m′)). Of each `states` amplitudes in turn, the parent's projection runs slowest.
  /// use(k, m, m′, conj(A(m′))) is called for each product of amplitude k.
  template <class Amplitude>
  auto intensity(const Amplitude* amplitudes, std::size_t count, std::size_t states, const auto& use) const {
    const std::size_t finals = states / size_;
    auto total = as_number(amplitudes[0]).re * 0.0;
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t m = k / finals % size_;
      for (std::size_t other = 0; other < size_; ++other) {
        const auto image = conj(as_number(amplitudes[k - m * finals + other * finals]));
        total += ((*this)(m, other) * image * as_number(amplitudes[k])).re;
        use(k, m, other, image);
      }
    }
    return total;
  }

  /// ρ = L L†, where L is 0 above its diagonal. ρ is physical if no pivot is negative.
  struct root {
    std::vector<complex<T>> entries;  ///< Row by row.
    std::vector<T> pivots;
  };

  /// A column whose pivot is not positive is left at 0. If ρ does not allow that, the pivot is made negative. With a
  /// `floor`, L takes a smaller pivot as that, so that its derivatives stay finite on the edge.
  [[nodiscard]] root cholesky(double floor = 0) const {
    constexpr double rounding = 1e-14;
    root L{std::vector<complex<T>>(entries_.size(), 0.0), {}};
    for (std::size_t c = 0; c < size_; ++c) {
      const auto remainder = [&](std::size_t r) {
        complex<T> left = (*this)(r, c);
        for (std::size_t k = 0; k < c; ++k) left -= L.entries[r * size_ + k] * conj(L.entries[c * size_ + k]);
        return left;
      };
      const T pivot = L.pivots.emplace_back(remainder(c).re);
      const T raised = pivot + (floor > 0 ? std::max(floor - value_of(pivot), 0.0) : 0.0);
      for (std::size_t r = c; r < size_; ++r) {
        if (value_of(raised) > rounding) {
          L.entries[r * size_ + c] = (r == c ? complex<T>(raised) : remainder(r)) / sqrt(raised);
        } else if (r > c) {
          L.pivots.back() = L.pivots.back() - norm(remainder(r));
        }
      }
    }
    return L;
  }

 private:
  complex<T>& at(std::size_t r, std::size_t c) { return entries_[r * size_ + c]; }

  std::size_t size_;
  std::vector<complex<T>> entries_;
};

}  // namespace amp::detail
