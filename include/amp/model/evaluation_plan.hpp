// The steps from one event to a model's amplitude, as lists of indices:
//
//   squared masses → vertices → factors → their products, two at a time → M = Σ_pieces coefficient · real · complex.
//
// Each is done once, however many terms have it. Real and complex numbers have their own slots, and slot 0 of either
// holds 1. With spin, the angular functions take the first complex slots, and each spin state is a coherent sum.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/limits.hpp>
#include <amp/model/angular_functions.hpp>

namespace amp::detail {

/// Small, so that a plan takes few cache lines.
using slot_index = std::uint32_t;

/// Where a factor gets its input, and where its value goes.
struct factor_place {
  slot_index result = 0;
  slot_index vertex = 0;
  int wave = 0;
  std::uint8_t leaves = 0;
  std::array<std::uint8_t, limits::final_particles> order = {};  ///< Of its leaves in the event.
  bool is_real = false;
};

/// How a kernel is evaluated.
struct kernel_form {
  std::size_t kind;  ///< Its index among the model's kinds, or their number if it is of none.
  bool is_real;
  bool is_one;      ///< It can be left out.
  bool uses_roots;  ///< x.m or x.q.
  bool is_damping;  ///< It gives 1 over the factor's square.
};

struct evaluation_plan {
  struct vertex {
    std::array<slot_index, 3> masses;
    bool has_roots;
    particle_set particles;   ///< Of its own mass,
    double constant_inverse;  ///< or 1/s if that is a constant.
  };

  struct factor {
    std::size_t index;  ///< In the structure.
    std::size_t kind;
    factor_place place;
    bool is_damping;
  };

  /// Its result has the next slot after the factors' and the earlier products'.
  struct product {
    slot_index first;
    slot_index second;
    bool takes_root = false;  ///< It is 1/√(first · second), of two real dampings.

    bool operator==(const product&) const = default;
  };

  /// One ordering of one component.
  struct piece {
    slot_index real;
    slot_index complex;
    slot_index component;  ///< In the structure.
    slot_index sum;        ///< Its coherent sum.
    slot_index name;       ///< Among `names`.
    double scale = 1;      ///< Of its angular function.
  };

  std::shared_ptr<const angular_functions> angular;  ///< Of the components that are on; null without spin.
  std::vector<mass_input> masses;
  std::vector<vertex> vertices;
  std::vector<factor> factors;
  std::array<slot_index, 2> factor_slots{1, 1};  ///< The number of the real ones, and of the complex ones.
  std::array<std::vector<product>, 2> products;
  std::vector<piece> pieces;  ///< In the order of their sums.
  std::size_t sums = 0;
  std::vector<std::string> names;

  [[nodiscard]] std::size_t real_slots() const { return factor_slots[0] + products[0].size(); }
  [[nodiscard]] std::size_t complex_slots() const { return factor_slots[1] + products[1].size(); }

  [[gnu::cold]] evaluation_plan(const model_structure& structure, const std::vector<bool>& on,
                                kernel_form (*form_of)(const model_factor&),
                                std::shared_ptr<const angular_functions> with_spin)
      : angular(std::move(with_spin)) {
    if (angular) factor_slots[1] = static_cast<slot_index>(angular->slots());
    const std::vector<std::string> labels = spin_state_labels(structure);
    std::vector<std::size_t> sum_keys;
    std::vector<std::size_t> active;
    for (const model_component& component : structure.components) {
      if (!on[component.term]) continue;
      active.push_back(&component - structure.components.data());
      find_or_add(sum_keys, sum_key(structure, component));
      for (const std::vector<std::size_t>& ordered : component.event_factors) {
        for (const std::size_t f : ordered) add_factor(f, structure.factors[f], form_of(structure.factors[f]));
      }
      for (const std::string& label : labels) find_or_add(names, amplitude_name(structure, component) + label);
    }
    for (; sums < sum_keys.size() * labels.size(); ++sums) {
      const std::size_t state = sums % labels.size();
      const std::size_t before = pieces.size();
      for (std::size_t k = 0; k < active.size(); ++k) {
        const model_component& component = structure.components[active[k]];
        if (sum_key(structure, component) != sum_keys[sums / labels.size()]) continue;
        const auto name =
            static_cast<slot_index>(index_in(names, amplitude_name(structure, component) + labels[state]));
        for (std::size_t nth = 0; const std::vector<std::size_t>& ordered : component.event_factors) {
          piece own{product_of(ordered, true), product_of(ordered, false), static_cast<slot_index>(active[k]),
                    static_cast<slot_index>(sums), name};
          if (angular) multiply_by_angular(own, angular->of_component(k)[nth++], state);
          if (own.scale != 0 || pieces.size() == before) pieces.push_back(own);
        }
      }
    }
  }

 private:
  void multiply_by_angular(piece& own, const angular_functions::signed_function& function, std::size_t state) {
    const scaled_slot value = angular->values(function.index)[state];
    own.scale = function.sign * value.factor;
    if (value.slot != 0)
      own.complex = own.complex == 0 ? value.slot
                                     : factor_slots[1] +
                                           static_cast<slot_index>(find_or_add(products[1], {own.complex, value.slot}));
  }

  static std::size_t sum_key(const model_structure& structure, const model_component& component) {
    return structure.terms[component.term].sum + structure.terms.size() * component.helicity;
  }

  void add_factor(std::size_t index, const model_factor& declared, const kernel_form& form) {
    if (form.is_one || contains(factors, index, &factor::index)) return;
    factor_place place{
        .result = factor_slots[form.is_real ? 0 : 1]++, .wave = declared.setting.wave, .is_real = form.is_real};
    for (const std::size_t particle : declared.momenta)
      place.order.at(place.leaves++) = static_cast<std::uint8_t>(particle);
    if (!declared.masses.empty()) {
      const bool has_daughters = declared.masses.size() == 3;
      const std::array<slot_index, 3> own{
          slot_of(declared.masses[0]),
          slot_of(has_daughters ? declared.masses[1] : mass_input{.constant = square(declared.setting.first.low)}),
          slot_of(has_daughters ? declared.masses[2] : mass_input{.constant = square(declared.setting.second.low)})};
      place.vertex = static_cast<slot_index>(index_in(vertices, own, &vertex::masses));
      if (place.vertex == vertices.size())
        vertices.push_back({own, false, declared.masses[0].particles, 1 / declared.masses[0].constant});
      vertices[place.vertex].has_roots |= form.uses_roots;
    }
    factors.push_back({index, form.kind, place, form.is_damping});
  }

  slot_index slot_of(const mass_input& mass) { return static_cast<slot_index>(find_or_add(masses, mass)); }

  /// Of the real ones among these factors of the structure, or of the complex ones.
  slot_index product_of(const std::vector<std::size_t>& indices, bool of_reals) {
    const std::size_t type = of_reals ? 0 : 1;
    const auto times = [&](slot_index a, slot_index b, bool takes_root) {
      if (a == 0 && !takes_root) return b;
      return factor_slots[type] + static_cast<slot_index>(find_or_add(products[type], {a, b, takes_root}));
    };
    slot_index result = 0;
    std::array<slot_index, 2> dampings{};  // the product of all but the last, and the last
    for (const std::size_t index : indices) {
      const std::size_t f = index_in(factors, index, &factor::index);
      if (f == factors.size() || factors[f].place.is_real != of_reals) continue;
      if (factors[f].is_damping) {
        dampings = {times(dampings[0], dampings[1], false), factors[f].place.result};
      } else {
        result = times(result, factors[f].place.result, false);
      }
    }
    if (dampings[1] != 0) result = times(result, times(dampings[0], dampings[1], true), false);
    return result;
  }
};

}  // namespace amp::detail
