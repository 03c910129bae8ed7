// The parts of helicity amplitudes, as slots of one product_program. With R the rotation of a vertex and W that which
// aligns a final particle,
//
//   Y_X(m) = Σ √(2J + 1) D^J_{m, λa−λb}(R)* (−1)^(jb − λb) H(λa, λb) Y_a(λa) Y_b(λb),   Y_final(λ) = D^j_{μλ}(W).
//
// Chains share every D, sum and product that they have in common.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/model/product_program.hpp>
#include <amp/model/structure.hpp>
#include <amp/physics/helicity_frames.hpp>
#include <amp/physics/spin_density.hpp>

namespace amp::detail {

/// Of the parent at these values of a model's parameters.
inline spin_density<double> density_of(const model_structure& structure, std::span<const double> values) {
  const std::vector<double> own = mapped(structure.spin_state, [&](std::size_t p) { return values[p]; });
  return {structure.process().parent.spin, own};
}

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
  chain_algebra(const reaction& process, const std::optional<spin_density<double>>& density)
      : frames{mapped(process.final_state, &particle_properties::mass)},
        parent_spin_(process.parent.spin),
        root_(density ? density->cholesky().entries : std::vector<complex<double>>{}),
        finals_(process.size()) {
    for (std::size_t k = process.size(); k-- > 0;) {
      finals_[k] = {projections(process.final_state[k].spin, process.final_state[k].mass == 0), final_states_};
      final_states_ *= finals_[k].helicities.size();
    }
    limits::require(final_states_ * multiplicity(parent_spin_), limits::spin_states, "spin states");
  }

  frame_plan frames;
  product_program program;

  [[nodiscard]] std::size_t final_states() const { return final_states_; }

  /// Unless it `is_aligned`, the final particles keep their helicities.
  chain chain_of(const decay_node& tree, const ordering& indices, bool is_aligned) {
    walk at{indices, is_aligned, std::vector<std::size_t>(indices.size())};
    auto [by_difference, rotation] = vertex_of(tree, at, {});
    return {std::move(by_difference), rotation, std::move(at.alignments)};
  }

  /// What the parent's rotation gives a helicity, for each of its states. With a projection it has that state alone.
  std::vector<scaled_slot> parent_factors(std::size_t rotation, double difference,
                                          std::optional<std::size_t> projection) {
    const std::vector<double> m = projections(parent_spin_);
    std::vector<scaled_slot> all;
    for (std::size_t column = 0; column < m.size(); ++column) {
      const auto weight = [&](std::size_t row) -> complex<double> {
        if (!projection && !root_.empty()) return root_[row * m.size() + column];
        return row == projection.value_or(column) ? 1.0 : 0.0;
      };
      if (projection ? column > 0 : norm(weight(column)) == 0) continue;
      product_program::product_list products;
      for (std::size_t row = 0; row < m.size(); ++row)
        products.emplace_back(constant(weight(row)), turned(rotation, parent_spin_, m[row], difference));
      all.push_back(program.sum(products));
    }
    return all;
  }

  /// The states that aligning one final particle makes of a state, each with its factor.
  std::map<std::size_t, scaled_slot> aligned(std::size_t particle, std::size_t rotation, std::size_t state) {
    const auto& [helicities, stride] = finals_[particle];
    const std::size_t own = state / stride % helicities.size();
    std::map<std::size_t, scaled_slot> all;
    for (std::size_t k = 0; k < helicities.size(); ++k) {
      if (frames.masses[particle] > 0 || k == own)
        all[state - own * stride + k * stride] = wigner_d(rotation, helicities.front(), helicities[k], helicities[own]);
    }
    return all;
  }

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

  std::size_t rotation_of(const decay_node& state, const frame_plan::rotation& wanted) {
    return state.particle.spin > 0 ? find_or_add(frames.rotations, wanted) : no_rotation;
  }

  /// D^j_{mn}, from D^(j−½) and the rotation's own entries.
  scaled_slot wigner_d(std::size_t rotation, double j, double m, double n) {
    if (std::abs(m) > j) return {};
    if (j == 0) return one;
    if (const auto known = wigner_.find({rotation, j, m, n}); known != wigner_.end()) return known->second;
    const double step = n >= 0 ? 0.5 : -0.5;
    const std::size_t first = sources * rotation + (n >= 0 ? 0 : 2);
    const auto part = [&](std::size_t source, double half) {
      const double weight = std::sqrt((j + 2 * half * m) / (j + 2 * step * n));
      return std::pair(program.input_from(source).times(weight), wigner_d(rotation, j - 0.5, m - half, n - step));
    };
    return wigner_[{rotation, j, m, n}] = program.sum({part(first, 0.5), part(first + 1, -0.5)});
  }

  /// √(2j + 1) D*_{mn}, where D*_{mn} = (−1)^(m−n) D_{−m,−n}.
  scaled_slot turned(std::size_t rotation, double j, double m, double n) {
    return wigner_d(rotation, j, -m, -n).times(sign_of_power(m - n) * std::sqrt(2 * j + 1));
  }

  scaled_slot constant(const complex<double>& z) {
    if (z.im == 0) return one.times(z.re);
    const auto is_same = [&](const complex<double>& other) { return norm(other - z) == 0; };
    const auto k = static_cast<std::size_t>(std::ranges::find_if(constants_, is_same) - constants_.begin());
    if (k == constants_.size()) constants_.push_back(z);
    return program.input_from(sources * k + constant_source);
  }

  /// Its daughters' tensors, coupled to each λa − λb, and its rotation.
  std::pair<tensor, std::size_t> vertex_of(const decay_node& node, walk& at,
                                           const std::optional<frame_plan::daughter>& origin) {
    std::size_t leaf = at.next_leaf;
    const particle_set first = particles_of(node.daughters[0], at.indices, leaf);
    const std::size_t vertex =
        find_or_add(frames.vertices, {origin, {first, particles_of(node.daughters[1], at.indices, leaf)}});
    tensor a = tensor_of(node.daughters[0], at, {vertex, false});
    tensor b = tensor_of(node.daughters[1], at, {vertex, true});
    std::map<std::pair<double, std::size_t>, product_program::product_list> products;
    for (const auto& [helicities, value] : node.table) {
      const double factor = value * sign_of_power(node.daughters[1].particle.spin - helicities.second);
      for (const auto& [of_a, x] : a[helicities.first]) {
        for (const auto& [of_b, y] : b[helicities.second])
          products[{helicities.first - helicities.second, of_a + of_b}].emplace_back(x.times(factor), y);
      }
    }
    return {summed(products), rotation_of(node, {{vertex, false}, false})};
  }

  tensor tensor_of(const decay_node& node, walk& at, const frame_plan::daughter& origin) {
    tensor result;
    if (node.is_final()) {
      const std::size_t particle = at.indices[at.next_leaf++];
      const std::size_t rotation = at.alignments[particle] = rotation_of(node, {origin, true});
      for (std::size_t state = 0; const double helicity : finals_[particle].helicities) {
        result[helicity] = at.is_aligned ? aligned(particle, rotation, state) : tensor::mapped_type{{state, one}};
        state += finals_[particle].stride;
      }
      return result;
    }
    const auto [by_difference, rotation] = vertex_of(node, at, origin);
    std::map<std::pair<double, std::size_t>, product_program::product_list> products;
    for (const double m : projections(node.particle.spin)) {
      for (const auto& [difference, values] : by_difference) {
        for (const auto& [state, value] : values)
          products[{m, state}].emplace_back(turned(rotation, node.particle.spin, m, difference), value);
      }
    }
    return summed(products);
  }

  tensor summed(const std::map<std::pair<double, std::size_t>, product_program::product_list>& products) {
    tensor result;
    for (const auto& [place, parts] : products) {
      if (const scaled_slot sum = program.sum(parts); sum.factor != 0) result[place.first][place.second] = sum;
    }
    return result;
  }

  double parent_spin_;
  std::vector<complex<double>> root_;  // L
  std::vector<final_spin> finals_;
  std::size_t final_states_ = 1;
  std::vector<complex<double>> constants_;
  std::map<std::tuple<std::size_t, double, double, double>, scaled_slot> wigner_;
};

}  // namespace amp::detail
