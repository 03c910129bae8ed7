// The amplitudes of a helicity model from the sums G_u of its lineshapes, and the way back:
//
//   M_s = Σ_u G_u Y_u(s),   B_u = Σ_s conj(M_s) Y_u(s).
//
// No Y_u is formed. Chains are added as soon as they have the same rotations left: first come their inner vertices,
// then the parent's rotation, and then the alignment of one final particle after another.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/model/chain_algebra.hpp>

namespace amp::detail {

class spin_circuit {
 public:
  /// One ordering of a component, which stands for all with its angular function in its coherent sum.
  struct use {
    const model_component* component;
    const ordering* indices;
    std::size_t sum;
  };

  /// The slots of a G_u and its B_u.
  struct terminal {
    scaled_slot given;
    scaled_slot returned;
  };

  /// `frames` are those of the angular functions.
  spin_circuit(const reaction& process, const frame_plan& frames, const std::vector<use>& uses,
               const std::optional<spin_density<double>>& density)
      : algebra(process, density), nodes_(uses.size()) {
    algebra.frames = frames;
    layer open = inner_vertices(uses);
    open = after(open, [&](node_key key, const auto& connect) {
      const std::size_t rotation = std::exchange(key.rotation, 0);
      for (const scaled_slot& factor :
           algebra.parent_factors(rotation, std::exchange(key.helicity, 0), std::exchange(key.projection, {}))) {
        connect(key, factor);
        ++key.helicity;
      }
    });
    for (std::size_t k = 0; k < process.size(); ++k) {
      // A rotation that all chains share changes no intensity.
      const auto is_shared = [&](const auto& entry) {
        return entry.first.alignments[k] == open.begin()->first.alignments[k];
      };
      if (std::ranges::all_of(open, is_shared)) continue;
      open = after(open, [&](node_key key, const auto& connect) {
        for (const auto& [state, factor] : algebra.aligned(k, std::exchange(key.alignments[k], 0), key.state)) {
          key.state = state;
          connect(key, factor);
        }
      });
    }
    std::vector<std::size_t> last;
    for (const auto& [key, node] : open) last.push_back(node);
    write_program(uses.size(), last);
  }

  chain_algebra algebra;
  std::vector<terminal> terminals;  ///< By use.
  /// Here `returned` is an M_s, and the way back starts from `given`, which is the later slot.
  std::vector<terminal> amplitudes;

 private:
  /// A sum of chains, by what is left to do to it.
  struct node_key {
    std::size_t sum;
    std::vector<std::size_t> alignments;
    std::size_t rotation;
    std::optional<std::size_t> projection;
    double helicity;  ///< λa − λb, and after the parent's rotation the number of its state.
    std::size_t state;

    [[nodiscard]] auto tied() const { return std::tie(sum, alignments, rotation, projection, helicity, state); }
    bool operator<(const node_key& other) const { return tied() < other.tied(); }
  };
  using layer = std::map<node_key, std::size_t>;

  struct edge {
    std::size_t from;
    std::size_t to;
    scaled_slot factor;
  };

  void add_edge(std::size_t from, layer& next, const node_key& key, const scaled_slot& factor) {
    if (factor.factor == 0) return;
    const auto [entry, is_new] = next.try_emplace(key, nodes_);
    nodes_ += is_new ? 1 : 0;
    edges_.push_back({from, entry->second, factor});
  }

  layer inner_vertices(const std::vector<use>& uses) {
    layer first;
    for (std::size_t u = 0; const auto& [component, indices, sum] : uses) {
      const chain_algebra::chain own = algebra.chain_of(component->tree, *indices, false);
      for (const auto& [difference, values] : own.by_difference) {
        for (const auto& [state, value] : values)
          add_edge(u, first, {sum, own.alignments, own.rotation, component->projection, difference, state}, value);
      }
      ++u;
    }
    return first;
  }

  /// step(key, connect) calls connect(key of the next layer, factor) for each edge from a node.
  layer after(const layer& open, const auto& step) {
    layer next;
    for (const auto& entry : open)
      step(entry.first,
           [&](const node_key& key, const scaled_slot& factor) { add_edge(entry.second, next, key, factor); });
    return next;
  }

  /// The value of every node, from those of the first ones. With `is_back` the edges are reversed.
  std::vector<scaled_slot> propagated(const std::vector<std::size_t>& first, bool is_back) {
    std::vector<scaled_slot> values(nodes_);
    for (const std::size_t node : first) values[node] = algebra.program.new_slot();
    std::vector<std::vector<edge>> arriving(nodes_);
    for (const edge& each : edges_) arriving[is_back ? each.from : each.to].push_back(each);
    for (std::size_t k = 0; k < nodes_; ++k) {
      const std::size_t node = is_back ? nodes_ - 1 - k : k;
      const auto product = [&](const edge& each) {
        return std::pair(values[is_back ? each.to : each.from], each.factor);
      };
      if (!arriving[node].empty()) values[node] = algebra.program.sum(mapped(arriving[node], product));
    }
    return values;
  }

  void write_program(std::size_t uses, const std::vector<std::size_t>& last) {
    std::vector<std::size_t> first(uses);
    std::iota(first.begin(), first.end(), 0);
    const std::vector<scaled_slot> forth = propagated(first, false);
    const std::vector<scaled_slot> back = propagated(last, true);
    std::vector<scaled_slot> kept;
    for (const std::size_t node : first) append(kept, {forth[node], back[node]});
    for (const std::size_t node : last) append(kept, {back[node], forth[node]});
    algebra.program.keep_only(kept);
    for (std::size_t k = 0; k < kept.size(); k += 2)
      (k < 2 * uses ? terminals : amplitudes).push_back({kept[k], kept[k + 1]});
    edges_.clear();
  }

  std::size_t nodes_;
  std::vector<edge> edges_;
};

}  // namespace amp::detail
