// What the likelihood cannot tell about the couplings of a helicity model. They multiply along each chain, so a scale
// or a phase may pass from one vertex to the next. And parts of the amplitude that cannot interfere each have a free
// phase.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numbers>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/model/amplitude_model.hpp>
#include <amp/model/angular_functions.hpp>

namespace amp::detail {

class spin_gauge {
 public:
  /// Of the components that are on and not 0. The model outlives it.
  explicit spin_gauge(amplitude_model& model) : model_(model), structure_(model.structure()) {
    const auto is_zero = [values = model.values()](const coupling_slots& c) {
      return c.without_shift().at(values) == 0.0;
    };
    for (const model_component* component : components_of(structure_, model.active_terms())) {
      if (std::ranges::none_of(couplings_of(*component), is_zero)) components_.push_back(component);
    }
    is_unpolarised_ = density_of(structure_, model.values()).is_unpolarised();
    for (const std::size_t p : structure_.spin_state) is_unpolarised_ &= !model.parameters()[p].is_floating;
  }

  /// The parameters to fix, among these magnitudes or phases. Those in `preferred` are chosen where they will do.
  [[nodiscard]] std::vector<std::size_t> unmeasurable(std::size_t coupling_slots::* part,
                                                      const std::vector<std::size_t>& preferred) const {
    std::vector<real_vector> units;
    const auto is_new = [&](real_vector direction) {
      for (const real_vector& unit : units) add_scaled(direction, -inner(unit, direction), unit);
      const double size = length(direction);
      if (size > 1e-6) add_scaled(units.emplace_back(direction.size()), 1 / size, direction);
      return size > 1e-6;
    };
    const std::vector<std::size_t> sectors =
        part == &coupling_slots::phase ? interfering() : std::vector<std::size_t>(components_.size());
    for (const std::size_t sector : std::set(sectors.begin(), sectors.end()))
      is_new(mapped(sectors, [&](std::size_t own) { return own == sector ? 1.0 : 0.0; }));
    std::vector<std::size_t> chosen;
    for (const std::size_t p : candidates(part, preferred)) {
      const auto power_in = [&](const model_component* each) {
        return static_cast<double>(std::ranges::count(couplings_of(*each), p, part));
      };
      if (!is_new(mapped(components_, power_in))) chosen.insert(chosen.begin(), p);
    }
    return chosen;
  }

  /// In three bodies without polarisation, the parent's parity-conserving and parity-violating parts do not interfere.
  /// If its couplings are helicities, this turns the two parts until the fixed coupling and its mirror image have a
  /// real ratio, and the image is the smaller. It gives the phase of that image to fix, unless it `is_fixed` already.
  std::optional<std::size_t> align_parity_parts(bool is_fixed = false) {
    const std::vector<mirror_image> images = has_parity_parts() ? mirror_images() : std::vector<mirror_image>{};
    const auto pinned =
        std::ranges::find_if(images, [&](const mirror_image& each) { return !is_free(each.own.magnitude); });
    if (pinned == images.end() || pinned->own == pinned->image || is_free(pinned->own.phase)) return {};
    const auto can_turn = [&](const mirror_image& each) {
      const bool is_gauge = is_fixed && each.own == pinned->image;
      return &each == &*pinned ||
             (is_free(each.own.magnitude) &&
              (is_gauge ? model_.parameters()[each.own.phase].is_chosen_reference : is_free(each.own.phase)));
    };
    if (!std::ranges::all_of(images, can_turn)) return {};
    const auto value = [values = model_.values()](const coupling_slots& c) { return c.without_shift().at(values); };
    const std::complex<double> ratio = pinned->sign * value(pinned->image) / value(pinned->own);
    const double angle = -std::arg((1.0 + ratio) * std::conj(1.0 - ratio)) / 2;
    const auto turned = [&](const mirror_image& each) {
      return std::cos(angle) * value(each.own) + std::complex(0.0, each.sign * std::sin(angle)) * value(each.image);
    };
    for (const mirror_image& each : images) {
      if (&each == &*pinned || (is_fixed && std::abs(angle) < 1e-9)) continue;
      const std::complex<double> z = turned(each) * value(pinned->own) / turned(*pinned);
      set(each.own, z, each.own == pinned->image ? phase_of(pinned->own) : std::arg(z));
    }
    return pinned->image.phase;
  }

  /// Whether that phase is free. It turns the helicities of the parent's daughters into each other.
  [[nodiscard]] bool hides_decay_asymmetries() const {
    const auto has_one_parity = [](const model_component* each) {
      return parity_of(each->tree.daughters[0]) * parity_of(each->tree.daughters[1]) != 0;
    };
    return has_parity_parts() && std::ranges::all_of(components_, has_one_parity);
  }

 private:
  /// Of one of the parent's couplings. A reflection takes `own` to `sign` times `image`.
  struct mirror_image {
    coupling_slots own;
    coupling_slots image;
    double sign;

    bool operator==(const mirror_image&) const = default;
  };

  [[nodiscard]] double phase_of(const coupling_slots& c) const {
    return c.is_cartesian ? std::arg(c.without_shift().at(model_.values())) : model_.parameters()[c.phase].value;
  }

  /// To the part of z along this phase.
  void set(const coupling_slots& c, std::complex<double> z, double phase) {
    const double size = (z * std::polar(1.0, -phase)).real();
    model_.set(model_.parameters()[c.magnitude].name, c.is_cartesian ? size * std::cos(phase) : size)
        .set(model_.parameters()[c.phase].name, c.is_cartesian ? size * std::sin(phase) : phase);
  }

  /// Those of the term first, then of its vertices from the parent down.
  [[nodiscard]] std::vector<coupling_slots> couplings_of(const model_component& component) const {
    std::vector<coupling_slots> all = structure_.terms[component.term].weight.couplings;
    append(all, component.weight.couplings);
    return all;
  }

  [[nodiscard]] bool is_free(std::size_t p) const {
    return model_.parameters()[p].is_floating && !model_.parameters()[p].constraint;
  }

  [[nodiscard]] bool has_parity_parts() const { return is_unpolarised_ && structure_.process().size() == 3; }

  /// Those to keep come first: the outer before the inner, and the later before the earlier. A phase is fixed where the
  /// magnitude is, since align_parity_parts needs one coupling that has both fixed.
  [[nodiscard]] std::vector<std::size_t> candidates(std::size_t coupling_slots::* part,
                                                    const std::vector<std::size_t>& preferred) const {
    std::vector<std::size_t> all;
    std::map<std::size_t, std::tuple<bool, std::size_t, bool, std::ptrdiff_t>> ranks;
    for (const model_component* component : components_) {
      for (std::size_t depth = 0; const coupling_slots& c : couplings_of(*component)) {
        if (is_free(c.*part) &&
            ranks.try_emplace(c.*part, contains(preferred, c.*part), depth, !is_free(c.magnitude), -std::ssize(all))
                .second)
          all.push_back(c.*part);
        ++depth;
      }
    }
    std::ranges::sort(all, {}, [&](std::size_t p) { return ranks.at(p); });
    return all;
  }

  /// The product of the mirror_eigenvalues of a tree's vertices.
  static int parity_of(const decay_node& tree) {
    int parity = 1;
    tree.for_each(
        [&](const decay_node& node) { parity *= node.is_final() ? 1 : mirror_eigenvalue(node.rules, node.table); });
    return parity;
  }

  /// A quantity that the intensity sums over, with the values that a component has.
  struct label {
    std::set<particle_set> frames;  ///< It means the same in all components only if they have one.
    std::vector<std::set<double>> values;
  };

  /// The helicity of each final particle in its mother's frame, and last λa − λb of the parent's decay.
  [[nodiscard]] std::vector<label> helicity_labels() const {
    const reaction& process = structure_.process();
    std::vector<label> labels(process.size() + 1, {{}, std::vector<std::set<double>>(components_.size())});
    for (std::size_t k = 0; k < components_.size(); ++k) {
      for (const ordering& indices : components_[k]->orderings) {
        for_each_vertex(components_[k]->tree, indices, [&](const decay_node& node, particle_set a, particle_set b) {
          add_helicities(labels, k, node, a, b);
        });
      }
    }
    std::erase_if(labels, [](const label& each) { return each.frames.size() != 1; });
    return labels;
  }

  /// Those of one vertex of component k, whose daughters have the particles a and b.
  void add_helicities(std::vector<label>& labels, std::size_t k, const decay_node& node, particle_set a,
                      particle_set b) const {
    const reaction& process = structure_.process();
    const auto add = [&](std::size_t which, particle_set frame, double value) {
      labels[which].frames.insert(frame);
      labels[which].values[k].insert(value);
    };
    for (const auto& [pair, value] : node.table) {
      for (const auto& [own, helicity] : {std::pair(a, pair.first), std::pair(b, pair.second)}) {
        const auto particle = static_cast<std::size_t>(std::countr_zero(own));
        if (std::has_single_bit(own)) add(particle, process.final_state[particle].mass == 0 ? 0 : a | b, helicity);
      }
      if ((a | b) == process.all() && is_unpolarised_)
        add(process.size(), std::min(a, b), (a < b ? 1 : -1) * (pair.first - pair.second));
    }
  }

  /// For each component, the first that it interferes with, directly or through others.
  [[nodiscard]] std::vector<std::size_t> interfering() const {
    const std::vector<label> labels = helicity_labels();
    const std::vector<int> parities = mapped(
        components_, [&](const model_component* each) { return has_parity_parts() ? parity_of(each->tree) : 0; });
    std::vector<std::size_t> sectors;
    for (std::size_t k = 0; k < components_.size(); ++k) {
      sectors.push_back(k);
      for (std::size_t j = 0; j < k; ++j) {
        const auto is_shared = [&](const label& each) {
          return std::ranges::find_first_of(each.values[j], each.values[k]) != each.values[j].end();
        };
        if (sectors[j] == sectors[k] ||
            structure_.terms[components_[j]->term].sum != structure_.terms[components_[k]->term].sum ||
            parities[j] * parities[k] < 0 || !std::ranges::all_of(labels, is_shared))
          continue;
        const auto [kept, joined] = std::minmax({sectors[j], sectors[k]});
        std::ranges::replace(sectors, joined, kept);
      }
    }
    return sectors;
  }

  /// Whether they differ only in the parent's coupling.
  static bool have_one_decay(const model_component& a, const model_component& b) {
    return a.event_factors == b.event_factors && a.orderings == b.orderings &&
           std::ranges::equal(a.tree.daughters, b.tree.daughters, [](const decay_node& x, const decay_node& y) {
             return x.particle.spin == y.particle.spin && x.table == y.table;
           });
  }

  /// None unless each of the parent's vertices has one coupling of its own, with a mirror image, and no other vertex
  /// mixes parities.
  [[nodiscard]] std::vector<mirror_image> mirror_images() const {
    std::vector<mirror_image> all;
    for (const model_component* component : components_) {
      const decay_node& root = component->tree;
      const int inner = parity_of(root.daughters[0]) * parity_of(root.daughters[1]);
      const int own = mirror_eigenvalue(root.rules, root.table);
      const auto is_image = [&](const model_component* other) {
        const auto& [a, b] = root.table.begin()->first;
        return own != 0 ? other == component
                        : other->term == component->term && other->tree.table.contains({-a, -b}) &&
                              have_one_decay(*other, *component) && !other->tree.weight.couplings.empty() &&
                              other->tree.weight.constant.re == root.weight.constant.re;
      };
      const auto image = std::ranges::find_if(components_, is_image);
      if (inner == 0 || root.weight.couplings.size() != 1 || image == components_.end()) return {};
      find_or_add(all, {component->weight.couplings[0], (*image)->weight.couplings[0],
                        1.0 * inner * (own != 0 ? own : mirror_sign(root.rules))});
    }
    return all;
  }

  amplitude_model& model_;
  const model_structure& structure_;
  std::vector<const model_component*> components_;
  bool is_unpolarised_ = true;
};

/// Whether a fit of this model can tell them.
inline bool measures_decay_asymmetries(amplitude_model model) {
  return model.structure().by_helicities() && !spin_gauge(model).hides_decay_asymmetries();
}

}  // namespace amp::detail
