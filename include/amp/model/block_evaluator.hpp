// Evaluates a basis on events that are not kept.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <amp/model/basis.hpp>

namespace amp::detail {

/// One for each thread.
class block_evaluator {
 public:
  block_evaluator(const amplitude_basis& basis, const bound_factors& shapes)
      : basis_(&basis),
        shapes_(&shapes),
        stored_(basis.stored_columns()),
        kinematics_(basis.kinematic_columns()),
        scratch_(basis) {}

  /// The columns last until the next call.
  function_columns operator()(const event_block& block) {
    basis_->store(block, kept(), scratch_);
    return basis_->functions(*shapes_, kept(), scratch_);
  }

  /// What the basis has stored of that block.
  stored_block kept() { return {stored_.data(), kinematics_.data()}; }

 private:
  const amplitude_basis* basis_;
  const bound_factors* shapes_;
  std::vector<complex_column> stored_;
  std::vector<column> kinematics_;
  amplitude_basis::workspace scratch_;
};

/// `count` objects, each made from the same arguments.
template <class T>
std::vector<T> one_for_each(std::size_t count, const auto&... arguments) {
  std::vector<T> all;
  all.reserve(count);
  while (all.size() < count) all.emplace_back(arguments...);
  return all;
}

inline complex<pack> broadcast(const std::complex<double>& z) { return {pack(z.real()), pack(z.imag())}; }

/// Σ_k coefficients[k] functions[k], for pack i.
inline complex<pack> coherent_sum(std::span<const std::complex<double>> coefficients, function_columns functions,
                                  std::size_t i) {
  complex<pack> sum = 0.0;
  for (std::size_t k = 0; k < coefficients.size(); ++k) {
    sum = multiply_add(broadcast(coefficients[k]), functions[k]->load(i), sum);
  }
  return sum;
}

inline complex_column coherent_sums(std::span<const std::complex<double>> coefficients, function_columns functions) {
  complex_column sums{};
  for (std::size_t i = 0; i < packs_per_block; ++i) sums.store(i, coherent_sum(coefficients, functions, i));
  return sums;
}

/// |M|² for pack i: the sum of the squares of the basis's coherent sums. Components before `first` are left out.
inline pack intensity_of(const amplitude_basis& basis, std::span<const std::complex<double>> coefficients,
                         function_columns functions, std::size_t i, std::size_t first = 0) {
  if (basis.coherent_sums() * basis.states() == 1)
    return norm(coherent_sum(coefficients.subspan(first), functions.subspan(first), i));
  pack total = 0.0;
  for (const std::vector<std::size_t>& members : basis.members()) {
    for (std::size_t state = 0; state < basis.states(); ++state) {
      complex<pack> sum = 0.0;
      for (const std::size_t k : members) {
        if (k >= first && k < coefficients.size())
          sum = multiply_add(broadcast(coefficients[k]), functions[k][state].load(i), sum);
      }
      total += norm(sum);
    }
  }
  return total;
}

/// The first lane in which a column is not finite.
inline std::optional<std::size_t> first_not_finite(const complex_column& values) {
  pack sum = 0.0;
  for (std::size_t i = 0; i < packs_per_block; ++i) sum += values.re.load(i) + values.im.load(i);
  if (all(abs(sum) < HUGE_VAL)) return {};
  for (std::size_t lane = 0; lane < block_size; ++lane) {
    if (!std::isfinite(values.re.lanes[lane] + values.im.lanes[lane])) return lane;
  }
  return {};
}

}  // namespace amp::detail
