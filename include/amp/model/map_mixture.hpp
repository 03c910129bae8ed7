// Multi-channel importance sampling: an event from any of several phase-space maps has the weight
// 1 / Σ_c share_c density_c.
#pragma once

#include <cstddef>
#include <vector>

#include <amp/model/structure.hpp>
#include <amp/physics/phase_space_map.hpp>

namespace amp::detail {

class map_mixture {
 public:
  std::vector<double> shares;  ///< They sum to 1.

  [[nodiscard]] const std::vector<phase_space_map>& maps() const { return maps_; }

  /// It makes the shares equal.
  void add_map(const phase_space_map& map) {
    maps_.push_back(map);
    vertices_of_map_.emplace_back();
    for (const auto& vertex : map.vertices()) vertices_of_map_.back().push_back(find_or_add(vertices_, vertex));
    shares.assign(maps_.size(), 1.0 / static_cast<double>(maps_.size()));
  }

  /// Sets the events' weights, by which they represent flat phase space. `densities` is left with that of each map
  /// first.
  void weigh(event_block& block, std::vector<column>& densities) const {
    densities.resize(maps_.size() + vertices_.size());
    column* factors = &densities[maps_.size()];
    for (std::size_t v = 0; v < vertices_.size(); ++v) vertices_[v].density(block, factors[v]);
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      pack sum = 0.0;
      for (std::size_t c = 0; c < maps_.size(); ++c) {
        pack product = 1.0;
        for (const std::size_t v : vertices_of_map_[c]) product *= factors[v].load(i);
        densities[c].store(i, product);
        sum += shares[c] * product;
      }
      block.weight.store(i, select(sum > 0.0, 1.0 / sum, 0.0));  // NaN only on the very edge, where the weight is 0
    }
  }

 private:
  std::vector<phase_space_map> maps_;
  std::vector<phase_space_vertex> vertices_;  // maps share many
  std::vector<std::vector<std::size_t>> vertices_of_map_;
};

}  // namespace amp::detail
