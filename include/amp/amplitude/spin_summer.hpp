// The amplitudes of a helicity model on a pack of events, and the way back to its functions. Lineshapes are summed first
// within each angular function, so no product of a coupling with a spin state is ever formed:
//
//   G_j = Σ C_k R_k,   M_s = Σ_j G_j Y_j(s);   and back   B_j = Σ_s conj(M_s) Y_j(s),   Σ_s conj(M_s) f_c(s) = Σ B_j R_c.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/model/block_evaluator.hpp>

namespace amp::detail {

/// One for each thread. The basis outlives it.
class spin_summer {
 public:
  explicit spin_summer(const amplitude_basis& basis)
      : basis_(basis.spin()),
        slots_(basis_->angular().slots()),
        by_use_(basis_->uses().size()),
        amplitudes_(basis.coherent_sums() * basis.states()),
        entries_(basis_->uses().size()) {
    for (std::size_t u = 0; const auto& [angular, sum] : basis_->uses()) {
      for (auto target = static_cast<std::uint32_t>(sum * basis.states()); const auto& [slot, factor] : basis_->angular().values(angular)) {
        if (factor != 0) entries_[u].push_back({slot, target, factor});
        ++target;
      }
      ++u;
    }
  }

  /// |M|² for pack i.
  pack intensity(complex_span coefficients, function_columns radial, const stored_block& block, std::size_t i) {
    basis_->fill_slots(block, i, slots_.data());
    std::ranges::fill(by_use_, complex<pack>(0.0));
    std::ranges::fill(amplitudes_, complex<pack>(0.0));
    for (const auto& [function, of_radial, use, sign] : basis_->summands(derivative_order::value))
      by_use_[use] = multiply_add(broadcast(coefficients[function] * double{sign}), radial[of_radial]->load(i), by_use_[use]);
    for (std::size_t u = 0; u < by_use_.size(); ++u) {
      const complex<pack> sum = by_use_[u];
      for (const auto& [slot, target, factor] : entries_[u]) amplitudes_[target] = multiply_add(sum * factor, slots_[slot], amplitudes_[target]);
    }
    pack total = 0.0;
    for (const complex<pack>& amplitude : amplitudes_) total += norm(amplitude);
    return total;
  }

  /// After that, calls add(c, z) with parts of scale · Σ_s conj(M_s) f_c(s), for the functions up to this order.
  void pass_back(const pack& scale, derivative_order order, function_columns radial, std::size_t i,
                 const std::invocable<std::size_t, complex<pack>> auto& add) {
    for (std::size_t u = 0; u < by_use_.size(); ++u) {
      complex<pack> sum = 0.0;
      for (const auto& [slot, target, factor] : entries_[u]) sum = multiply_add(conj(amplitudes_[target]) * factor, slots_[slot], sum);
      by_use_[u] = sum * scale;
    }
    for (const auto& [function, of_radial, use, sign] : basis_->summands(order)) {
      const complex<pack> product = by_use_[use] * radial[of_radial]->load(i);
      add(function, sign < 0 ? -product : product);
    }
  }

 private:
  /// A value of an angular function that is not 0.
  struct entry {
    std::uint32_t slot;
    std::uint32_t target;
    double factor;
  };

  const spin_basis* basis_;
  std::vector<complex<pack>> slots_;
  std::vector<complex<pack>> by_use_;      // G, and then B
  std::vector<complex<pack>> amplitudes_;  // by coherent sum and state
  std::vector<std::vector<entry>> entries_;
};

}  // namespace amp::detail
