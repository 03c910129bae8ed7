// The parts of helicity amplitudes, as slots of one product_program. With R the rotation of a vertex and W that which
// aligns a final particle,
//
//   Y_X(m) = Σ √(2J + 1) D^J_{m, λa−λb}(R)* (−1)^(jb − λb) H(λa, λb) Y_a(λa) Y_b(λb),   Y_final(λ) = D^j_{μλ}(W).
//
// Chains share every D, sum and product that they have in common.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/model/product_program.hpp>
#include <amp/model/structure.hpp>
#include <amp/physics/helicity_frames.hpp>
#include <amp/physics/spin_density.hpp>

namespace amp::detail {

/// Of the parent at these values of a model's parameters.
AMP_INLINE spin_density<double> density_of(const model_structure& structure, std::span<const double> values);

class chain_algebra {
 public:
  /// By a helicity, and then by the spin state of the final particles. It lists no zeros.
  using tensor = std::map<double, std::map<std::size_t, scaled_slot>>;

  /// One ordering of a tree, without its parent's rotation.
  struct chain {
    tensor by_difference;                 ///< The helicity is λa − λb of the parent's daughters.
    std::size_t rotation;                 ///< That of the parent.
    std::vector<std::size_t> alignments;  ///< The rotation W of each final particle.
  };

  static constexpr std::size_t no_rotation = SIZE_MAX;  ///< That of a state without spin.

  /// With a density ρ = L L†, the parent's states are the columns of L, so that the squares of the amplitudes add to
  /// the intensity. Without one they are its projections.
  AMP_INLINE chain_algebra(const reaction& process, const std::optional<spin_density<double>>& density);

  frame_plan frames;
  product_program program;

  [[nodiscard]] std::size_t final_states() const { return final_states_; }

  /// Unless it `is_aligned`, the final particles keep their helicities.
  AMP_INLINE chain chain_of(const decay_node& tree, const ordering& indices, bool is_aligned);

  /// What the parent's rotation gives a helicity, for each of its states. With a projection it has that state alone.
  AMP_INLINE std::vector<scaled_slot> parent_factors(std::size_t rotation, double difference,
                                                     std::optional<std::size_t> projection);

  /// The states that aligning one final particle makes of a state, each with its factor.
  AMP_INLINE std::map<std::size_t, scaled_slot> aligned(std::size_t particle, std::size_t rotation, std::size_t state);

  /// Fills the program's inputs. entry(2k) and entry(2k + 1) give the spinor of rotation k.
  template <real_number T>
  void fill_inputs(const std::invocable<std::size_t> auto& entry, complex<T>* slots) const {
    for (const auto [slot, source] : program.inputs) {
      const std::size_t k = source / sources;
      switch (source % sources) {
        case 0:
        case 1:
          slots[slot] = entry(2 * k + source % 2);
          break;
        case 2:
          slots[slot] = -conj(entry(2 * k + 1));
          break;
        case 3:
          slots[slot] = conj(entry(2 * k));
          break;
        default:
          slots[slot] = constants_[k];
      }
    }
  }

 private:
  // An input's source is 8 k plus one of these: the entries a, c, b and d of rotation k, and then constant k.
  static constexpr std::size_t sources = 8;
  static constexpr std::size_t constant_source = 4;
  static constexpr scaled_slot one{0, 1};

  struct final_spin {
    std::vector<double> helicities;
    std::size_t stride;  ///< Among the states.
  };

  struct walk {
    const ordering& indices;
    bool is_aligned;
    std::vector<std::size_t> alignments;
    std::size_t next_leaf = 0;
  };

  AMP_INLINE std::size_t rotation_of(const decay_node& state, const frame_plan::rotation& wanted);

  /// D^j_{mn}, from D^(j−½) and the rotation's own entries.
  AMP_INLINE scaled_slot wigner_d(std::size_t rotation, double j, double m, double n);

  /// √(2j + 1) D*_{mn}, where D*_{mn} = (−1)^(m−n) D_{−m,−n}.
  AMP_INLINE scaled_slot turned(std::size_t rotation, double j, double m, double n);

  AMP_INLINE scaled_slot constant(const complex<double>& z);

  /// Its daughters' tensors, coupled to each λa − λb, and its rotation.
  AMP_INLINE std::pair<tensor, std::size_t> vertex_of(const decay_node& node, walk& at,
                                                      const std::optional<frame_plan::daughter>& origin);

  AMP_INLINE tensor tensor_of(const decay_node& node, walk& at, const frame_plan::daughter& origin);

  AMP_INLINE tensor summed(const std::map<std::pair<double, std::size_t>, product_program::product_list>& products);

  double parent_spin_;
  std::vector<complex<double>> root_;  // L
  std::vector<final_spin> finals_;
  std::size_t final_states_ = 1;
  std::vector<complex<double>> constants_;
  std::map<std::tuple<std::size_t, double, double, double>, scaled_slot> wigner_;
};

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/model/chain_algebra.ipp>
#endif
