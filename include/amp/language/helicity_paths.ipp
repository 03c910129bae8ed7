#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/limits.hpp>
#include <amp/language/helicity_paths.hpp>
#include <amp/language/vertex_couplings.hpp>

namespace amp::detail {

/// A state of under 1 MeV in width that was given no lineshape has a fixed mass.
inline void mark_long_lived(decay_node& node) {
  node.is_long_lived = node.has_default_shape && node.particle.width < 1e-3;
  if (node.is_long_lived) node.shape.reset();
  for (decay_node& daughter : node.daughters) mark_long_lived(daughter);
}

/// The parent's couplings are named after the term, and any other's after the state and its daughters.
inline std::vector<decay_node> with_each_coupling(decay_node node, bool is_parent, bool has_own_scale) {
  if (node.is_final()) return {node};
  node.lowest_wave = choose_wave(node.rules).wave;
  std::vector<decay_node> all = vertex_couplings::of(node, is_parent ? "" : node.decay_name, has_own_scale);
  for (std::size_t d = 0; d < 2; ++d) {
    const std::vector<decay_node> choices = with_each_coupling(node.daughters[d], false, false);
    limits::require(all.size() * choices.size(), limits::coupling_products, "products of couplings in a term");
    for (const decay_node& known : std::exchange(all, {})) {
      for (const decay_node& choice : choices) all.emplace_back(known).daughters[d] = choice;
    }
  }
  return all;
}

/// The chain that charge conjugation makes of another. Long-lived states decay by their own rules, so each gives its
/// place to its antiparticle of the same chain.
class conjugate_chain {
 public:
  static decay_node of(const decay_node& root) {
    conjugate_chain image(root);
    decay_node tree = image.of_strong(root, true);
    if (root.particle.C == 0) image.refuse(std::string(root.particle.name) + " has no .C");
    tree.weight *= root.particle.C * image.sign_;
    return tree;
  }

 private:
  explicit conjugate_chain(const decay_node& root) { collect(root); }

  [[noreturn]] static void refuse(const std::string& cause) {
    throw error_saying(
        {"with_conjugate() needs strong decays of a state of definite C into a final state that is its own conjugate, "
         "but ",
         cause});
  }

  void collect(const decay_node& node) {
    if (node.is_final() || node.is_long_lived) return ends_.push_back(&node);
    for (const decay_node& daughter : node.daughters) collect(daughter);
  }

  decay_node of_strong(decay_node node, bool is_parent) {
    if (node.is_final() || node.is_long_lived) return partner_of(node.particle);
    if (node.particle.weak) refuse(node.name + " decays weakly");
    if (!is_parent) node.particle = antiparticle_of(node.particle);
    for (decay_node& daughter : node.daughters) daughter = of_strong(daughter, false);
    return node;
  }

  /// A pair of a fermion and its antiparticle brings −1, and a particle that is its own brings its C.
  decay_node partner_of(const particle_properties& p) {
    const int own = p.mixed_strangeness ? -p.cp : p.C;
    if (p.antiparticle.empty() && own == 0) refuse(std::string(p.name) + " has no .C");
    if (p.antiparticle.empty()) sign_ *= own;
    if (!is_whole(p.spin) && p.name < p.antiparticle) sign_ = -sign_;
    const auto found =
        std::ranges::find(ends_, antiparticle_of(p).name, [](const decay_node* end) { return end->particle.name; });
    if (found == ends_.end()) refuse(std::string(p.name) + " lacks its antiparticle");
    const decay_node* partner = *found;
    ends_.erase(found);
    return *partner;
  }

  std::vector<const decay_node*> ends_;  // that are not yet in the image
  int sign_ = 1;
};

AMP_INLINE std::vector<decay_path> helicity_paths(const declared_term& term) {
  std::vector<decay_path> all;
  for (decay_path path : term.paths) {
    mark_long_lived(path.root);
    for (decay_node& tree : with_each_coupling(path.root, true, term.weight.couplings.empty())) {
      all.push_back({std::move(tree)});
      if (term.adds_conjugate) all.push_back({conjugate_chain::of(all.back().root)});
    }
  }
  return all;
}

}  // namespace amp::detail
