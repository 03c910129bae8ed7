// The natural cubic spline through some points, continued as a straight line beyond them. It is linear in the values,
// and works on packs and duals, as Boost.Math's interpolators do not.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include <amp/core/dual.hpp>
#include <amp/core/error.hpp>

namespace amp::detail {

class cubic_spline {
 public:
  cubic_spline(const std::vector<double>& x, const std::vector<double>& y) {
    if (x.size() < 2 || std::ranges::adjacent_find(x, std::not_fn(std::less{})) != x.end()) {
      throw input_error("a spline needs at least two knots, in ascending order");
    }
    const std::size_t last = x.size() - 1;
    const auto width = [&](std::size_t k) { return x[k + 1] - x[k]; };
    const auto slope = [&](std::size_t k) { return (y[k + 1] - y[k]) / width(k); };
    // Half the second derivatives, by elimination in their tridiagonal system.
    std::vector<double> c(x.size());
    std::vector<double> upper(x.size());
    for (std::size_t k = 1; k < last; ++k) {
      const double pivot = 2 * (width(k - 1) + width(k)) - width(k - 1) * upper[k - 1];
      upper[k] = width(k) / pivot;
      c[k] = (3 * (slope(k) - slope(k - 1)) - width(k - 1) * c[k - 1]) / pivot;
    }
    for (std::size_t k = last - 1; k > 0; --k) c[k] -= upper[k] * c[k + 1];

    before_ = {x[0], y[0], slope(0) - width(0) * c[1] / 3, 0, 0};
    for (std::size_t k = 0; k < last; ++k) {
      pieces_.push_back(
          {x[k], y[k], slope(k) - width(k) * (2 * c[k] + c[k + 1]) / 3, c[k], (c[k + 1] - c[k]) / (3 * width(k))});
    }
    pieces_.push_back({x[last], y[last], slope(last - 1) + width(last - 1) * c[last - 1] / 3, 0, 0});
  }

  template <real_number T>
  T operator()(const T& x) const {
    const auto chosen = piece_at(value_of(x));
    const T t = x - chosen[0];
    return chosen[1] + t * (chosen[2] + t * (chosen[3] + t * chosen[4]));
  }

  template <plain_number T>
  using piece_numbers = std::array<std::size_t, lane_count<T>>;

  /// For several splines with the same knots: where each lane lies, and then each spline's value there.
  template <plain_number T>
  [[nodiscard]] piece_numbers<T> locate(T x) const {
    const auto lanes = lanes_of(x);
    piece_numbers<T> numbers{};
    // A bisection without branches, of all lanes side by side.
    for (std::size_t left = pieces_.size(); left > 1; left -= left / 2) {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        const std::size_t middle = numbers[lane] + left / 2;
        numbers[lane] = lanes[lane] >= pieces_[middle][0] ? middle : numbers[lane];
      }
    }
    return numbers;
  }

  template <plain_number T>
  [[nodiscard]] T in_pieces(const piece_numbers<T>& numbers, T x) const {
    auto lanes = lanes_of(x);
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const piece& p = lanes[lane] < before_[0] ? before_ : pieces_[numbers[lane]];
      const double t = lanes[lane] - p[0];
      lanes[lane] = p[1] + t * (p[2] + t * (p[3] + t * p[4]));
    }
    return from_lanes<T>(lanes);
  }

  /// The other has the same knots.
  void add_scaled(double scale, const cubic_spline& other) {
    for (std::size_t k = 1; k < before_.size(); ++k) {
      before_[k] += scale * other.before_[k];
      for (std::size_t p = 0; p < pieces_.size(); ++p) pieces_[p][k] += scale * other.pieces_[p][k];
    }
  }

  using piece = std::array<double, 5>;  ///< Where it starts, then its coefficients.

  /// One from each knot on.
  [[nodiscard]] const std::vector<piece>& pieces() const { return pieces_; }

 private:
  [[nodiscard]] const piece& piece_at(double x) const { return x < before_[0] ? before_ : pieces_[locate(x)[0]]; }

  template <any_pack Pack>
  [[nodiscard]] std::array<Pack, 5> piece_at(Pack x) const {
    const auto lanes = lanes_of(x);
    const auto numbers = locate(x);
    std::array<Pack, 5> chosen;  // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 5
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      chosen[k] = pack_of<typename Pack::batch::value_type>(
          [&](std::size_t lane) { return (lanes[lane] < before_[0] ? before_ : pieces_[numbers[lane]])[k]; });
    }
    return chosen;
  }

  piece before_{};
  std::vector<piece> pieces_;
};

}  // namespace amp::detail
