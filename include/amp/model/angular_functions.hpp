// What the directions in an event give the components of a helicity model, for each spin state of the parent and the
// final particles. With R the rotation of a vertex and W that which aligns a final particle,
//
//   Y_X(m) = Σ √(2J + 1) D^J_{m, λa−λb}(R)* (−1)^(jb − λb) H(λa, λb) Y_a(λa) Y_b(λb),   Y_final(λ) = D^j_{μλ}(W).
//
// Components share every D, sum and product that they have in common.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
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

class angular_functions {
 public:
  /// One ordering of a component has this function, with this sign.
  struct signed_function {
    std::size_t index;
    double sign;
  };

  /// With a density ρ = L L†, the parent's states are the columns of L, so that the squares of the amplitudes add to the
  /// intensity. Without one they are its projections. A component that has a projection of its own has that alone.
  angular_functions(const reaction& process, const std::vector<const model_component*>& components,
                    const std::optional<spin_density<double>>& density)
      : frames_{mapped(process.final_state, &particle_properties::mass)}, strides_(process.size()) {
    for (std::size_t k = process.size(); k-- > 0;) {
      strides_[k] = final_states_;
      final_states_ *= projections(process.final_state[k].spin, process.final_state[k].mass == 0).size();
    }
    limits::require(final_states_ * multiplicity(process.parent.spin), limits::spin_states, "spin states");
    std::vector<std::vector<scaled_slot>> distinct;
    for (const model_component* component : components) {
      std::vector<signed_function>& own = of_components_.emplace_back();
      for (const ordering& indices : component->orderings) {
        std::size_t next_leaf = 0;
        const tensor chain = tensor_of(component->tree, indices, next_leaf, {});
        own.push_back({find_or_add(distinct, by_state(chain, *component, density)),
                       exchange_sign(process, component->orderings.front(), indices)});
      }
    }
    states_ = distinct.front().size();
    for (const auto& each : distinct) append(values_, each);
    program_.keep_only(values_);
    keep_used_rotations();
  }

  [[nodiscard]] std::size_t states() const { return states_; }
  [[nodiscard]] std::size_t rotations() const { return frames_.rotations.size(); }
  [[nodiscard]] std::size_t slots() const { return program_.size(); }
  /// For each of its orderings.
  [[nodiscard]] const std::vector<signed_function>& of_component(std::size_t k) const { return of_components_[k]; }
  /// For each state.
  [[nodiscard]] std::span<const scaled_slot> values(std::size_t function) const {
    return std::span(values_).subspan(function * states_, states_);
  }

  template <real_number T>
  void find_rotations(const four_vector<T>* momenta, spinor<T>* results) const {
    frames_.fill(momenta, results);
  }

  /// Both steps.
  template <real_number T>
  [[gnu::noinline]] void fill_slots_at(const four_vector<T>* momenta, complex<T>* slots) const {
    auto* const found = AMP_ON_THE_STACK(spinor<T>, rotations());
    find_rotations(momenta, found);
    fill_slots([&](std::size_t r) { return found[r]; }, slots);
  }

  /// rotation(k) gives one of those.
  template <real_number T>
  void fill_slots(const std::invocable<std::size_t> auto& rotation, complex<T>* slots) const {
    for (const auto& [slot, source] : program_.inputs) {
      if (source % sources == constant_source) {
        slots[slot] = constants_[source / sources];
        continue;
      }
      const spinor<T> first = rotation(source / sources);
      const spinor<T> column = source % sources < 2 ? first : first.turned_over();
      slots[slot] = source % sources % 2 == 0 ? column.up : column.down;
    }
    program_.run(slots);
  }

 private:
  // An input's source is 5 k plus one of these: the entries a, c, b and d of rotation k, and then constant k.
  static constexpr std::size_t sources = 5;
  static constexpr std::size_t constant_source = 4;
  static constexpr scaled_slot one{0, 1};

  /// By the state's helicity, and then by the spin state of its final particles. It lists no zeros.
  using tensor = std::map<double, std::map<std::size_t, scaled_slot>>;

  /// −1 for an odd exchange of fermions.
  static double exchange_sign(const reaction& process, const ordering& first, const ordering& other) {
    double sign = 1;
    for (std::size_t j = 0; j < first.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const particle_properties& particle = process.final_state[first[i]];
        const bool are_alike = !is_whole(particle.spin) && particle.name == process.final_state[first[j]].name;
        if (are_alike && (first[i] < first[j]) != (other[i] < other[j])) sign = -sign;
      }
    }
    return sign;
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
      return std::pair(program_.input_from(source).times(weight), wigner_d(rotation, j - 0.5, m - half, n - step));
    };
    return wigner_[{rotation, j, m, n}] = program_.sum({part(first, 0.5), part(first + 1, -0.5)});
  }

  tensor of_final_particle(const particle_properties& particle, std::size_t index, const frame_plan::daughter& origin) {
    const bool is_massless = frames_.masses[index] == 0;
    const std::vector<double> all = projections(particle.spin, is_massless);
    const std::size_t rotation = find_or_add(frames_.rotations, {origin, true});
    tensor result;
    for (const double helicity : all) {
      for (std::size_t k = 0; k < all.size(); ++k) {
        if (!is_massless || all[k] == helicity) result[helicity][k * strides_[index]] = wigner_d(rotation, particle.spin, all[k], helicity);
      }
    }
    return result;
  }

  tensor tensor_of(const decay_node& node, const ordering& indices, std::size_t& next_leaf,
                   const std::optional<frame_plan::daughter>& origin) {
    if (node.is_final()) return of_final_particle(node.particle, indices[next_leaf++], origin.value());
    std::size_t leaf = next_leaf;
    const particle_set first = particles_of(node.daughters[0], indices, leaf);
    const std::size_t vertex = find_or_add(frames_.vertices, {origin, {first, particles_of(node.daughters[1], indices, leaf)}});
    tensor a = tensor_of(node.daughters[0], indices, next_leaf, {{vertex, false}});
    tensor b = tensor_of(node.daughters[1], indices, next_leaf, {{vertex, true}});

    std::map<std::size_t, std::map<double, product_program::product_list>> coupled;  // by state and by λa − λb
    for (const auto& [helicities, value] : node.table) {
      const double factor = value * sign_of_power(node.daughters[1].particle.spin - helicities.second);
      for (const auto& [of_a, x] : a[helicities.first]) {
        for (const auto& [of_b, y] : b[helicities.second])
          coupled[of_a + of_b][helicities.first - helicities.second].emplace_back(x.times(factor), y);
      }
    }
    const double spin = node.particle.spin;
    const std::size_t rotation = find_or_add(frames_.rotations, {{vertex, false}, false});
    tensor result;
    for (const double m : projections(spin)) {
      for (const auto& [state, by_difference] : coupled) {
        product_program::product_list products;
        for (const auto& [difference, parts] : by_difference)  // D*_{mn} = (−1)^(m−n) D_{−m,−n}
          products.emplace_back(wigner_d(rotation, spin, -m, -difference).times(sign_of_power(m - difference)), program_.sum(parts));
        const scaled_slot sum = program_.sum(products).times(std::sqrt(2 * spin + 1));
        if (sum.factor != 0) result[m][state] = sum;
      }
    }
    return result;
  }

  scaled_slot constant(const complex<double>& z) {
    if (z.im == 0) return one.times(z.re);
    const auto is_same = [&](const complex<double>& other) { return norm(other - z) == 0; };
    const auto k = static_cast<std::size_t>(std::ranges::find_if(constants_, is_same) - constants_.begin());
    if (k == constants_.size()) constants_.push_back(z);
    return program_.input_from(sources * k + constant_source);
  }

  std::vector<scaled_slot> by_state(tensor chain, const model_component& component, const std::optional<spin_density<double>>& density) {
    const std::vector<double> m = projections(component.tree.particle.spin);
    const auto root = density ? density->cholesky().entries : std::vector<complex<double>>{};
    std::vector<scaled_slot> all;
    for (std::size_t column = 0; column < (component.projection ? 1 : m.size()); ++column) {
      const auto weight = [&](std::size_t row) -> complex<double> {
        if (density && !component.projection) return root[row * m.size() + column];
        return row == component.projection.value_or(column) ? 1.0 : 0.0;
      };
      if (!component.projection && norm(weight(column)) == 0) continue;
      for (std::size_t state = 0; state < final_states_; ++state) {
        product_program::product_list products;
        for (std::size_t row = 0; row < m.size(); ++row) products.emplace_back(constant(weight(row)), chain[m[row]][state]);
        all.push_back(program_.sum(products));
      }
    }
    return all;
  }

  void keep_used_rotations() {
    std::vector<frame_plan::rotation> used;
    for (auto& [slot, source] : program_.inputs) {
      if (source % sources != constant_source)
        source = sources * find_or_add(used, frames_.rotations[source / sources]) + source % sources;
    }
    frames_.rotations = std::move(used);
    wigner_.clear();
  }

  frame_plan frames_;
  std::vector<std::size_t> strides_;  // of each final particle's spin among the states
  std::size_t final_states_ = 1;
  std::size_t states_ = 0;
  product_program program_;
  std::vector<complex<double>> constants_;
  std::map<std::tuple<std::size_t, double, double, double>, scaled_slot> wigner_;
  std::vector<scaled_slot> values_;
  std::vector<std::vector<signed_function>> of_components_;
};

}  // namespace amp::detail
