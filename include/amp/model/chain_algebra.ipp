#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include <amp/core/limits.hpp>
#include <amp/model/chain_algebra.hpp>

namespace amp::detail {

AMP_INLINE spin_density<double> density_of(const model_structure& structure, std::span<const double> values) {
  const std::vector<double> own = mapped(structure.spin_state, [&](std::size_t p) { return values[p]; });
  return {structure.process().parent.spin, own};
}

AMP_INLINE chain_algebra::chain_algebra(const reaction& process, const std::optional<spin_density<double>>& density)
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

AMP_INLINE chain_algebra::chain chain_algebra::chain_of(const decay_node& tree, const ordering& indices,
                                                        bool is_aligned) {
  walk at{indices, is_aligned, std::vector<std::size_t>(indices.size())};
  auto [by_difference, rotation] = vertex_of(tree, at, {});
  return {std::move(by_difference), rotation, std::move(at.alignments)};
}

AMP_INLINE std::vector<scaled_slot> chain_algebra::parent_factors(std::size_t rotation, double difference,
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

AMP_INLINE std::map<std::size_t, scaled_slot> chain_algebra::aligned(std::size_t particle, std::size_t rotation,
                                                                     std::size_t state) {
  const auto& [helicities, stride] = finals_[particle];
  const std::size_t own = state / stride % helicities.size();
  std::map<std::size_t, scaled_slot> all;
  for (std::size_t k = 0; k < helicities.size(); ++k) {
    if (frames.masses[particle] > 0 || k == own)
      all[state - own * stride + k * stride] = wigner_d(rotation, helicities.front(), helicities[k], helicities[own]);
  }
  return all;
}

AMP_INLINE std::size_t chain_algebra::rotation_of(const decay_node& state, const frame_plan::rotation& wanted) {
  return state.particle.spin > 0 ? find_or_add(frames.rotations, wanted) : no_rotation;
}

AMP_INLINE scaled_slot chain_algebra::wigner_d(std::size_t rotation, double j, double m, double n) {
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

AMP_INLINE scaled_slot chain_algebra::turned(std::size_t rotation, double j, double m, double n) {
  return wigner_d(rotation, j, -m, -n).times(sign_of_power(m - n) * std::sqrt(2 * j + 1));
}

AMP_INLINE scaled_slot chain_algebra::constant(const complex<double>& z) {
  if (z.im == 0) return one.times(z.re);
  const auto is_same = [&](const complex<double>& other) { return norm(other - z) == 0; };
  const auto k = static_cast<std::size_t>(std::ranges::find_if(constants_, is_same) - constants_.begin());
  if (k == constants_.size()) constants_.push_back(z);
  return program.input_from(sources * k + constant_source);
}

AMP_INLINE std::pair<chain_algebra::tensor, std::size_t> chain_algebra::vertex_of(
    const decay_node& node, walk& at, const std::optional<frame_plan::daughter>& origin) {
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

AMP_INLINE chain_algebra::tensor chain_algebra::tensor_of(const decay_node& node, walk& at,
                                                          const frame_plan::daughter& origin) {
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

AMP_INLINE chain_algebra::tensor chain_algebra::summed(
    const std::map<std::pair<double, std::size_t>, product_program::product_list>& products) {
  tensor result;
  for (const auto& [place, parts] : products) {
    if (const scaled_slot sum = program.sum(parts); sum.factor != 0) result[place.first][place.second] = sum;
  }
  return result;
}

}  // namespace amp::detail
