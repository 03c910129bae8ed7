// The steps from one event to a model's amplitude, as lists of indices:
//
//   squared masses → vertices → factors → their products, two at a time → M = Σ_pieces coefficient · real · complex.
//
// Each is done once, however many terms have it. Real and complex numbers have their own slots, and slot 0 of either
// holds 1. With spin, the angular functions take the first complex slots, and each spin state is a coherent sum.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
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

  [[gnu::cold]] AMP_INLINE evaluation_plan(const model_structure& structure, const std::vector<bool>& on,
                                           kernel_form (*form_of)(const model_factor&),
                                           std::shared_ptr<const angular_functions> with_spin);

 private:
  AMP_INLINE void multiply_by_angular(piece& own, const angular_functions::signed_function& function,
                                      std::size_t state);

  AMP_INLINE static std::size_t sum_key(const model_structure& structure, const model_component& component);

  AMP_INLINE void add_factor(std::size_t index, const model_factor& declared, const kernel_form& form);

  AMP_INLINE slot_index slot_of(const mass_input& mass);

  /// Of the real ones among these factors of the structure, or of the complex ones.
  AMP_INLINE slot_index product_of(const std::vector<std::size_t>& indices, bool of_reals);
};

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/model/evaluation_plan.ipp>
#endif
