// Dense vectors and matrices that own their memory through the standard library.
//
// Eigen works on them through maps (linear_algebra.hpp), and never allocates. Its allocator depends on the vector
// width, and a linker merges its inline functions with those of Ceres, which distributions build for another width: a
// matrix would be allocated one way and freed the other.
#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include <amp/core/pack.hpp>

namespace amp {

/// @{
/// A list of numbers.
using real_vector = std::vector<double>;
using complex_vector = std::vector<std::complex<double>>;
/// @}

/// Column by column, so that `Eigen::Map<const Eigen::MatrixXd>(m.data(), m.rows(), m.cols())` views it.
template <class T>
class matrix {
 public:
  matrix() = default;
  matrix(std::size_t rows, std::size_t cols, T value = {}) : rows_(rows), cols_(cols), entries_(rows * cols, value) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  T* data() { return entries_.data(); }
  [[nodiscard]] const T* data() const { return entries_.data(); }
  [[nodiscard]] std::span<const T> entries() const { return entries_; }

  T& operator()(std::size_t r, std::size_t c) { return entries_[c * rows_ + r]; }
  const T& operator()(std::size_t r, std::size_t c) const { return entries_[c * rows_ + r]; }
  std::span<T> col(std::size_t c) { return {data() + c * rows_, rows_}; }
  [[nodiscard]] std::span<const T> col(std::size_t c) const { return {data() + c * rows_, rows_}; }

  /// An empty matrix counts as zero.
  matrix& operator+=(const matrix& other) {
    if (entries_.empty()) return *this = other;
    for (std::size_t k = 0; k < other.entries_.size(); ++k) entries_[k] += other.entries_[k];
    return *this;
  }

  bool operator==(const matrix&) const = default;

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  // A vector loop rounds by where it starts, so a fixed alignment keeps results the same from run to run.
  std::vector<T, xsimd::aligned_allocator<T, 64>> entries_;
};

/// @{
/// A dense matrix of numbers.
using real_matrix = matrix<double>;
using complex_matrix = matrix<std::complex<double>>;
/// @}

}  // namespace amp
