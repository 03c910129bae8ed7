// The functions of a helicity model. Each is a sum over orderings of a radial function, which holds the lineshapes and
// barriers, times an angular one, which has a value for each spin state. An event keeps only its distinct radial
// functions and its rotations.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/model/angular_functions.hpp>
#include <amp/model/product_basis.hpp>
#include <amp/model/spin_circuit.hpp>

namespace amp::detail {

/// The products of factors that these components have, each once.
inline std::vector<product_sum> radial_products(const std::vector<const model_component*>& components) {
  std::vector<product_sum> distinct;
  for (const model_component* component : components) {
    for (const auto& product : component->event_factors) find_or_add(distinct, {product});
  }
  return distinct;
}

class spin_basis {
 public:
  /// One ordering's part of a function.
  struct summand {
    std::uint32_t function;
    std::uint32_t radial;
    std::uint32_t use;  ///< Its angular function within its coherent sum.
    float sign;
  };

  /// `radial` is the basis of the components' radial_products, and `sums` has the coherent sum of each component.
  spin_basis(const reaction& process, const std::vector<const model_component*>& components,
             const product_basis& radial, const std::vector<std::size_t>& sums,
             const std::optional<spin_density<double>>& density)
      : angular_(process, components, density),
        circuit_(process, angular_.frames(), distinct_uses(components, sums), density),
        first_rotation_(radial.stored_columns()) {
    const std::vector<product_sum> products = radial_products(components);
    const auto jet_of = [&](std::size_t k, std::size_t nth) -> const jet_indices& {
      return radial.layout().jets[index_in(products, product_sum{components[k]->event_factors[nth]})];
    };
    std::vector<dependencies> of_components;
    for (std::size_t k = 0; k < components.size(); ++k) of_components.push_back(jet_of(k, 0).parameters);
    layout_ = jet_layout(of_components);
    for (std::uint32_t c = 0; const auto& [k, by] : layout_.entries) {
      for (std::size_t nth = 0; const auto& [index, sign] : angular_.of_component(k)) {
        summands_.push_back({c, static_cast<std::uint32_t>(jet_of(k, nth++).indices.at(by)),
                             static_cast<std::uint32_t>(index_in(uses_, std::pair(index, sums[k]))),
                             static_cast<float>(sign)});
      }
      ++c;
    }
    find_repeats();
  }

  [[nodiscard]] const jet_layout& layout() const { return layout_; }
  [[nodiscard]] const angular_functions& angular() const { return angular_; }
  [[nodiscard]] const spin_circuit& circuit() const { return circuit_; }
  [[nodiscard]] std::span<const summand> summands(derivative_order order) const {
    return {summands_.begin(), std::ranges::lower_bound(summands_, layout_.size(order), {}, &summand::function)};
  }

  /// Each an angular function and a coherent sum.
  [[nodiscard]] const std::vector<std::pair<std::size_t, std::size_t>>& uses() const { return uses_; }

  /// Its angular function, for each state.
  [[nodiscard]] std::span<const scaled_slot> angular_values(const summand& part) const {
    return angular_.values(uses_[part.use].first);
  }

  /// The first function that is equal to this one. Those of a floating density repeat.
  [[nodiscard]] std::size_t first_equal(std::size_t function) const { return first_equal_[function]; }

  /// They follow those of the radial functions.
  [[nodiscard]] std::span<complex_column> rotation_columns(const stored_block& block) const {
    return {block.stored + first_rotation_, 2 * angular_.rotations()};
  }

  /// A conjugate model has the amplitudes of the mirrored momenta.
  void store(const event_block& events, bool is_mirrored, const stored_block& block) const {
    std::array<four_vector<pack>, limits::final_particles> p;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    auto* const rotations = AMP_ON_THE_STACK(spinor<pack>, angular_.rotations());
    const double sign = is_mirrored ? -1 : 1;
    const std::span<complex_column> columns = rotation_columns(block);
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      for (std::size_t k = 0; k < events.momenta.size(); ++k) {
        const four_vector<pack> own = load(events.momenta[k], i);
        p[k] = {own.E, sign * own.px, sign * own.py, sign * own.pz};
      }
      angular_.frames().fill(p.data(), rotations);
      for (std::size_t r = 0; r < angular_.rotations(); ++r) {
        columns[2 * r].store(i, rotations[r].up);
        columns[2 * r + 1].store(i, rotations[r].down);
      }
    }
  }

  /// Writes out the distinct functions up to this order, each with a column for every state.
  [[gnu::flatten]] void expand(derivative_order order, function_columns radial, const stored_block& block,
                               std::span<complex_column> results) const {
    auto* const slots = AMP_ON_THE_STACK(complex<pack>, angular_.slots());
    const std::span<const summand> all = summands(order);
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      angular_.fill_slots([&](std::size_t c) { return rotation_columns(block)[c].load(i); }, slots);
      for (const summand& part : all) {
        if (first_equal_[part.function] != part.function) continue;
        const bool adds = &part != all.data() && (&part - 1)->function == part.function;
        const complex<pack> value = radial[part.radial]->load(i);
        complex_column* target = &results[part.function * angular_.states()];
        for (const auto& [slot, factor] : angular_values(part)) {
          const complex<pack> product = value * slots[slot] * (part.sign * factor);
          target->store(i, adds ? target->load(i) + product : product);
          ++target;
        }
      }
    }
  }

 private:
  void find_repeats() {
    std::vector<std::vector<std::tuple<std::size_t, std::size_t, float>>> parts(layout_.entries.size());
    for (const summand& part : summands_)
      parts[part.function].emplace_back(part.radial, uses_[part.use].first, part.sign);
    first_equal_ = mapped(parts, [&](const auto& own) { return index_in(parts, own); });
  }

  /// It fills uses_.
  std::vector<spin_circuit::use> distinct_uses(const std::vector<const model_component*>& components,
                                               const std::vector<std::size_t>& sums) {
    std::vector<spin_circuit::use> all;
    for (std::size_t k = 0; k < components.size(); ++k) {
      for (std::size_t nth = 0; nth < components[k]->orderings.size(); ++nth) {
        if (find_or_add(uses_, {angular_.of_component(k)[nth].index, sums[k]}) == all.size())
          all.push_back({components[k], &components[k]->orderings[nth], sums[k]});
      }
    }
    return all;
  }

  angular_functions angular_;
  std::vector<std::pair<std::size_t, std::size_t>> uses_;
  spin_circuit circuit_;
  std::size_t first_rotation_;
  jet_layout layout_;
  std::vector<std::size_t> first_equal_;
  std::vector<summand> summands_;  // by rising function
};

}  // namespace amp::detail
