// The amplitudes of a helicity model on a pack of events or on symbols, and the way back to its functions. Lineshapes
// are summed first within each angular function, and spin_circuit.hpp does the rest:
//
//   G_u = Σ C_k R_k,   and back   Σ_s conj(M_s) f_c(s) = Σ B_u R_c.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/model/block_evaluator.hpp>

namespace amp::detail {

/// One for each thread. The basis outlives it.
template <real_number Real>
class spin_summer {
 public:
  explicit spin_summer(const amplitude_basis& basis)
      : basis_(basis.spin()),
        circuit_(&basis_->circuit()),
        turn_(circuit_->amplitudes.empty()
                  ? 0
                  : circuit_->algebra.program.steps_before(circuit_->amplitudes.front().given.slot)),
        slots_(circuit_->algebra.program.size()) {
    for (const auto& [function, radial, use, sign] : basis_->summands(derivative_order::hessian)) {
      const auto& [given, returned] = circuit_->terminals[use];
      backward_.push_back({function, radial, returned.slot, sign * returned.factor});
      if (forward_.size() < basis_->summands(derivative_order::value).size())
        forward_.push_back({function, radial, given.slot, sign});
    }
    std::ranges::sort(forward_, {}, [](const link& each) { return std::tuple(each.slot, each.function, each.radial); });
  }

  /// |M|². coefficient(k, factor) gives factor · C_k, and the others an event's radial functions and rotation columns.
  Real intensity(const std::invocable<std::size_t, double> auto& coefficient,
                 const std::invocable<std::size_t> auto& radial, const std::invocable<std::size_t> auto& rotation) {
    complex<Real>* const slots = slots_.data();
    circuit_->algebra.fill_inputs(rotation, slots);
    for (auto next = forward_.cbegin(), end = forward_.cend(); next != end;) {
      const std::uint32_t slot = next->slot;
      complex<Real> sum = 0.0;
      for (; next != end && next->slot == slot; ++next)
        sum = multiply_add(coefficient(next->function, next->factor), radial(next->radial), sum);
      slots[slot] = sum;
    }
    circuit_->algebra.program.run(slots, 0, turn_);
    Real total = 0.0;
    for (const auto& [given, returned] : circuit_->amplitudes)
      total += norm(slots[returned.slot]) * square(returned.factor);
    return total;
  }

  /// After that, calls add(c, z) with parts of scale · Σ_s conj(M_s) f_c(s), for the functions up to this order.
  void pass_back(const Real& scale, derivative_order order, const std::invocable<std::size_t> auto& radial,
                 const std::invocable<std::size_t, complex<Real>> auto& add) {
    complex<Real>* const slots = slots_.data();
    for (const auto& [given, returned] : circuit_->amplitudes)
      slots[given.slot] = conj(slots[returned.slot]) * (scale * returned.factor);
    circuit_->algebra.program.run(slots, turn_);
    for (const link& each : std::span(backward_).first(basis_->summands(order).size()))
      add(each.function, slots[each.slot] * each.factor * radial(each.radial));
  }

 private:
  /// Between a function and a terminal of the circuit.
  struct link {
    std::uint32_t function;
    std::uint32_t radial;
    std::uint32_t slot;
    double factor;
  };

  const spin_basis* basis_;
  const spin_circuit* circuit_;
  std::size_t turn_;  // the first step of the way back
  std::vector<complex<Real>> slots_;
  std::vector<link> forward_;  // by rising slot
  std::vector<link> backward_;
};

}  // namespace amp::detail
