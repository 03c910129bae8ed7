// The angular functions of a helicity model, written out for each event of a small sample. No parameter changes them.
// The amplitudes are then plain sums, which is several times less work than the circuit of spin_summer.hpp:
//
//   M_s = Σ_u G_u A_us,   and back   B_u = Σ_s conj(M_s) A_us.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <amp/amplitude/event_cache.hpp>
#include <amp/model/block_evaluator.hpp>

namespace amp::detail {

/// Which A_us are not 0, and where each is among a pack's entries.
struct angular_layout {
  struct link {
    std::uint32_t use;
    std::uint32_t amplitude;  ///< A state of a coherent sum.
    std::uint32_t entry;
  };

  std::vector<scaled_slot> entries;  ///< The distinct ones.
  std::vector<link> links;           ///< By rising use.

  explicit angular_layout(const spin_basis& basis) {
    const std::size_t states = basis.angular().states();
    for (std::uint32_t use = 0; const auto& [function, sum] : basis.uses()) {
      for (std::size_t state = 0; const scaled_slot& value : basis.angular().values(function)) {
        const auto amplitude = static_cast<std::uint32_t>(sum * states + state++);
        if (value.factor != 0)
          links.push_back({use, amplitude, static_cast<std::uint32_t>(find_or_add(entries, value))});
      }
      ++use;
    }
  }
};

class angular_table {
 public:
  angular_table(const spin_basis& basis, const angular_layout& layout, std::span<const cached_block> blocks)
      : per_block_(packs_per_block * layout.entries.size()) {
    entries_.reserve(blocks.size() * per_block_ + layout.entries.size());  // the last pack looks ahead too
    std::vector<complex<pack>> slots(basis.angular().slots());
    for (const cached_block& block : blocks) {
      for (std::size_t i = 0; i < packs_per_block; ++i) {
        basis.angular().fill_slots([&](std::size_t c) { return basis.rotation_columns(block)[c].load(i); },
                                   slots.data());
        for (const auto& [slot, factor] : layout.entries) entries_.push_back(slots[slot] * factor);
      }
    }
  }

  /// The entries of each pack in turn.
  [[nodiscard]] const complex<pack>* from_block(std::size_t b) const { return entries_.data() + b * per_block_; }

 private:
  std::size_t per_block_;
  std::vector<complex<pack>> entries_;
};

/// As spin_summer, from a pack's entries. One for each thread. The basis outlives it.
class tabulated_spin_summer {
 public:
  explicit tabulated_spin_summer(const amplitude_basis& basis)
      : basis_(basis.spin()),
        layout_(*basis_),
        by_amplitude_(layout_.links),
        forward_(basis_->summands(derivative_order::value)),
        of_uses_(basis_->uses().size()),
        amplitudes_(basis.coherent_sums() * basis.states()) {
    const auto amplitude_first = [](const angular_layout::link& each) { return std::pair(each.amplitude, each.use); };
    std::ranges::sort(by_amplitude_, {}, amplitude_first);
  }

  [[nodiscard]] const angular_layout& layout() const { return layout_; }

  /// Whether a table of so many blocks saves work, and fits the processor's cache.
  [[nodiscard]] bool suits(std::size_t blocks) const {
    constexpr std::size_t most_bytes = std::size_t{24} << 20U;
    return 3 * layout_.links.size() < 2 * basis_->circuit().algebra.program.products() &&
           blocks * layout_.entries.size() * sizeof(complex_column) <= most_bytes;
  }

  pack intensity(complex_span coefficients, const std::invocable<std::size_t> auto& radial,
                 const complex<pack>* entries) {
    complex<pack>* const weights = of_uses_.data();
    std::fill_n(weights, of_uses_.size(), complex<pack>(0.0));
    for (const auto& [function, own, use, sign] : forward_)
      weights[use] =
          multiply_add(broadcast(coefficients[function] * static_cast<double>(sign)), radial(own), weights[use]);
    pack total = 0.0;
    for (auto next = by_amplitude_.cbegin(), end = by_amplitude_.cend(); next != end;) {
      const std::uint32_t amplitude = next->amplitude;
      complex<pack> sum = 0.0;
      for (; next != end && next->amplitude == amplitude; ++next) sum += weights[next->use] * entries[next->entry];
      total += norm(amplitudes_[amplitude] = sum);
    }
    return total;
  }

  void pass_back(const pack& scale, derivative_order order, const std::invocable<std::size_t> auto& radial,
                 const complex<pack>* entries, const std::invocable<std::size_t, complex<pack>> auto& add) {
    for (complex<pack>& amplitude : amplitudes_) amplitude = conj(amplitude) * scale;
    complex<pack>* const returned = of_uses_.data();
    const complex<pack>* const amplitudes = amplitudes_.data();
    const complex<pack>* const ahead = entries + layout_.entries.size();
    auto next = layout_.links.cbegin();
    for (std::uint32_t use = 0, uses = of_uses_.size(); use < uses; ++use) {
      complex<pack> sum = 0.0;
      for (const auto end = layout_.links.cend(); next != end && next->use == use; ++next) {
        __builtin_prefetch(&ahead[next->entry].re);
        __builtin_prefetch(&ahead[next->entry].im);
        sum = multiply_add(amplitudes[next->amplitude], entries[next->entry], sum);
      }
      returned[use] = sum;
    }
    for (const auto& [function, own, use, sign] : basis_->summands(order))
      add(function, returned[use] * sign * radial(own));
  }

 private:
  const spin_basis* basis_;
  angular_layout layout_;
  std::vector<angular_layout::link> by_amplitude_;
  std::span<const spin_basis::summand> forward_;
  std::vector<complex<pack>> of_uses_;  // G, and then B
  std::vector<complex<pack>> amplitudes_;
};

}  // namespace amp::detail
