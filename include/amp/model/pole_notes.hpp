// Which poles lie outside their kinematic range, where a convention decides what q0 is.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/model/amplitude_model.hpp>

namespace amp {
namespace detail {

inline const char* convention_name(pole_outside rule) {
  return std::array{"clamp", "absolute", "effective_mass"}[static_cast<std::size_t>(rule)];
}

/// A sentence for each vertex of the terms that are on whose poles do not allow its decay, at the current parameters.
class pole_survey {
 public:
  std::vector<std::string> by_convention;  ///< Where a convention decides the amplitude.
  std::vector<std::string> harmless;

  explicit pole_survey(const amplitude_model& model) : model_(&model) {
    for (const model_component& component : model.structure().components) {
      if (!model.is_on(model.structure().terms[component.term].name)) continue;
      component.tree.for_each([&](const decay_node& node) {
        const auto mass = &node == &component.tree ? model.process().parent.mass : pole(node);
        if (!node.is_final() && mass) add(node, *mass);
      });
    }
  }

 private:
  void add(const decay_node& node, double mass) {
    const double sum = least_mass(node, 0) + least_mass(node, 1);
    if (mass >= sum) return;
    std::string text = fmt::format("a pole is outside the range: {} ({:.5g} GeV) is lighter than {} {} ({:.5g} GeV)",
                                   node.name, mass, node.daughters[0].name, node.daughters[1].name, sum);
    const bool is_below_threshold = node.has_implied_width && mass < threshold(node);
    const bool in_barrier = node.wave > 0 && node.conventions.form == barrier::at_pole && has_poles(node);
    const bool in_lineshape = !node.has_implied_width && node.shape && node.shape->uses_daughters;
    const char* rule = convention_name(node.conventions.outside.value());
    if (is_below_threshold) {
      text += fmt::format("; its width is normalised as far above the threshold, {:.5g} GeV, as it lies below",
                          threshold(node));
    } else if (node.has_implied_width) {
      text += "; its width is the one that its decays imply";
    }
    if (in_lineshape) text += fmt::format("; q0 in its lineshape follows pole_outside::{}", rule);
    if (in_barrier) {
      const bool is_constant = node.conventions.daughters == pole_daughters::nominal;
      text += fmt::format("; q0 in its barrier follows pole_outside::{}{}", rule,
                          is_constant ? ", which only scales a coupling" : "");
    }
    const bool matters = is_below_threshold || in_lineshape || in_barrier;
    find_or_add(matters ? by_convention : harmless, matters ? text : text + "; no convention is needed");
  }

  [[nodiscard]] bool has_poles(const decay_node& node) const {
    return pole(node.daughters[0]) && pole(node.daughters[1]);
  }

  [[nodiscard]] std::optional<double> pole(const decay_node& node) const {
    if (node.is_final()) return final_particle_in(model_->process(), node).mass;
    if (const parameter* mass = node.pole_parameter()) return (*model_)[mass->name].value;
    return node.particle.mass > 0 ? std::optional(node.particle.mass) : std::nullopt;
  }

  [[nodiscard]] double threshold(const decay_node& node) const {
    return node.is_final() || node.is_long_lived ? pole(node).value()
                                                 : threshold(node.daughters[0]) + threshold(node.daughters[1]);
  }

  /// That a daughter has in q0. Where that is its mass in the event, only its threshold is certain.
  [[nodiscard]] double least_mass(const decay_node& node, std::size_t daughter) const {
    const bool nominal = node.conventions.daughters == pole_daughters::nominal && has_poles(node);
    return nominal ? pole(node.daughters[daughter]).value() : threshold(node.daughters[daughter]);
  }

  const amplitude_model* model_;
};

}  // namespace detail

/// Each pole outside its range for which a convention applies, and that convention.
inline std::vector<std::string> notes_on_poles(const amplitude_model& model) {
  return detail::pole_survey(model).by_convention;
}

}  // namespace amp
