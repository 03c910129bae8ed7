// Sums of products of columns over events: the normalisation matrix, and the Hessian.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <amp/core/column.hpp>
#include <amp/core/matrix.hpp>

namespace amp::detail {

/// Accumulates Σ w x_r x_s, where x_{2c} and x_{2c+1} are the real and imaginary parts of column c.
class gram_sum {
 public:
  /// Starts anew, for this many complex columns.
  void reset(std::size_t columns) {
    places_.assign(columns, 0);
    distinct_.clear();
  }

  /// Uses as many of `columns` as `reset` was told. Without `weight`, every lane has weight 1.
  /// Each is followed by those of its other spin states. One column may stand for several functions.
  void add(std::span<const complex_column* const> columns, const column* weight, std::size_t states = 1) {
    if (distinct_.empty()) start(columns);
    for (std::size_t state = 0; state < states; ++state) add_state(columns, weight, state);
  }

  [[nodiscard]] real_matrix total() const {
    real_matrix result(2 * places_.size(), 2 * places_.size());
    for (std::size_t a = 0; !distinct_.empty() && a < result.rows(); ++a) {
      for (std::size_t b = 0; b <= a; ++b) {
        const auto [s, r] = std::minmax({2 * places_[a / 2] + a % 2, 2 * places_[b / 2] + b % 2});
        result(a, b) = result(b, a) = lane_sum(sums_[(r - r % rows) * padded_ + s * rows + r % rows]);
      }
    }
    return result;
  }

 private:
  void start(std::span<const complex_column* const> columns) {
    for (std::size_t c = 0; c < places_.size(); ++c) {
      const std::size_t first = std::ranges::find(columns, columns[c]) - columns.begin();
      places_[c] = first < c ? places_[first] : distinct_.size();
      if (first == c) distinct_.push_back(c);
    }
    size_ = 2 * distinct_.size();
    padded_ = (size_ + rows - 1) / rows * rows;
    sums_.assign(padded_ * padded_, 0.0);
    parts_.resize(padded_);
    weighted_.resize(rows);
  }

  void add_state(std::span<const complex_column* const> columns, const column* weight, std::size_t state) {
    for (std::size_t r = 0; r < padded_; ++r) {
      const complex_column& source = columns[distinct_[r < size_ ? r / 2 : 0]][state];
      parts_[r] = r % 2 == 0 ? &source.re : &source.im;
    }
    for (std::size_t r = 0; r < padded_; r += rows) {
      std::array<const column*, rows> left{};
      for (std::size_t a = 0; a < rows; ++a) {
        left[a] = weight == nullptr ? parts_[r + a] : &weighted_[a];
        for (std::size_t i = 0; weight != nullptr && i < packs_per_block; ++i) {
          weighted_[a].store(i, weight->load(i) * parts_[r + a]->load(i));
        }
      }
      for (std::size_t s = 0; s < r + rows; s += across) add_tile(left, &parts_[s], &sums_[r * padded_ + s * rows]);
    }
  }

  // A tile's sums fill half of the vector registers.
  static constexpr std::size_t rows = 4;
  static constexpr std::size_t across = pack::size == 8 ? 4 : 2;

  static void add_tile(const std::array<const column*, rows>& left, const column* const* right, pack* sums) {
    std::array<pack, rows * across> tile;  // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 16
    for (std::size_t t = 0; t < tile.size(); ++t) tile[t] = sums[t];
    for (std::size_t i = 0; i < packs_per_block; ++i) {
#pragma GCC unroll 16
      for (std::size_t t = 0; t < tile.size(); ++t) {
        tile[t] = multiply_add(left[t % rows]->load_once(i), right[t / rows]->load_once(i), tile[t]);
      }
    }
#pragma GCC unroll 16
    for (std::size_t t = 0; t < tile.size(); ++t) sums[t] = tile[t];
  }

  std::vector<std::size_t> distinct_;  // the first of each set of equal columns
  std::vector<std::size_t> places_;    // of each column among those
  std::size_t size_ = 0;
  std::size_t padded_ = 0;
  std::vector<pack> sums_;
  std::vector<const column*> parts_;
  std::vector<column> weighted_;
};

/// Σ w conj(f_c) f_d, from the total of a gram_sum.
inline complex_matrix hermitian_part(const real_matrix& gram) {
  complex_matrix result(gram.rows() / 2, gram.cols() / 2);
  for (std::size_t d = 0; d < result.cols(); ++d) {
    for (std::size_t c = 0; c < result.rows(); ++c) {
      result(c, d) = {gram(2 * c, 2 * d) + gram(2 * c + 1, 2 * d + 1), gram(2 * c, 2 * d + 1) - gram(2 * c + 1, 2 * d)};
    }
  }
  return result;
}

}  // namespace amp::detail
