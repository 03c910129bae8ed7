// What the directions in an event give the components of a helicity model, for each spin state of the parent and the
// final particles.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/model/chain_algebra.hpp>

namespace amp::detail {

/// −1 for an odd exchange of fermions.
AMP_INLINE double exchange_sign(const reaction& process, const ordering& first, const ordering& other);

class angular_functions {
 public:
  /// One ordering of a component has this function, with this sign.
  struct signed_function {
    std::size_t index;
    double sign;
  };

  /// The density is that of a chain_algebra.
  AMP_INLINE angular_functions(const reaction& process, const std::vector<const model_component*>& components,
                               const std::optional<spin_density<double>>& density);

  [[nodiscard]] std::size_t states() const { return states_; }
  [[nodiscard]] const frame_plan& frames() const { return algebra_.frames; }
  [[nodiscard]] std::size_t rotations() const { return frames().rotations.size(); }
  [[nodiscard]] std::size_t slots() const { return algebra_.program.size(); }
  /// For each of its orderings.
  [[nodiscard]] const std::vector<signed_function>& of_component(std::size_t k) const { return of_components_[k]; }
  /// For each state.
  [[nodiscard]] std::span<const scaled_slot> values(std::size_t function) const {
    return std::span(values_).subspan(function * states_, states_);
  }

  template <real_number T>
  [[gnu::noinline]] void fill_slots_at(const four_vector<T>* momenta, complex<T>* slots) const {
    auto* const found = AMP_ON_THE_STACK(spinor<T>, rotations());
    frames().fill(momenta, found);
    fill_slots([&](std::size_t c) { return c % 2 == 0 ? found[c / 2].up : found[c / 2].down; }, slots);
  }

  /// entry(2k) and entry(2k + 1) give the spinor of rotation k.
  template <real_number T>
  void fill_slots(const std::invocable<std::size_t> auto& entry, complex<T>* slots) const {
    algebra_.fill_inputs(entry, slots);
    algebra_.program.run(slots);
  }

 private:
  AMP_INLINE std::vector<scaled_slot> by_state(const model_component& component, const ordering& indices);

  chain_algebra algebra_;
  std::size_t states_ = 0;
  std::vector<scaled_slot> values_;
  std::vector<std::vector<signed_function>> of_components_;
};

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/model/angular_functions.ipp>
#endif
