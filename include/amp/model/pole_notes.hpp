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

class pole_survey {
 public:
  std::vector<std::string> notes;

  explicit pole_survey(const amplitude_model& model) : model_(&model) {}

  void add(const decay_node& node, bool parent) {
    const auto own = parent ? model_->process().parent.mass : pole(node);
    if (node.is_final() || !own) return;
    const std::string state = fmt::format("{} ({:.5g} GeV)", node.name, *own);
    if (node.has_implied_width && *own < threshold(node)) {
      place_in(notes, fmt::format("the pole of {} lies below the threshold of its decay, {:.5g} GeV, so its width is "
                                  "that at the same distance above it",
                                  state, threshold(node)));
    }
    const bool has_barrier = node.wave > 0 && node.conventions.form == barrier::at_pole && pole(node.daughters[0]) &&
                             pole(node.daughters[1]);
    const bool has_width = !node.has_implied_width && node.shape && node.shape->uses_daughters;
    const double sum = least_mass(node, 0) + least_mass(node, 1);
    if (!(has_barrier || has_width) || *own >= sum) return;
    const std::string daughters =
        fmt::format("{} {} ({:.5g} GeV)", node.daughters[0].name, node.daughters[1].name, sum);
    place_in(notes,
             fmt::format("a pole is outside the range: {} is lighter than {}, so q0 in its {} follows pole_outside::{}",
                         state, daughters,
                         !has_width    ? "barrier"
                         : has_barrier ? "lineshape and barrier"
                                       : "lineshape",
                         convention_name(node.conventions.outside.value())));
  }

 private:
  [[nodiscard]] std::optional<double> pole(const decay_node& node) const {
    if (node.is_final()) return final_particle_in(model_->process(), node).mass;
    if (const parameter* mass = node.pole_parameter()) return (*model_)[mass->name].value;
    return node.particle.mass > 0 ? std::optional(node.particle.mass) : std::nullopt;
  }

  [[nodiscard]] double threshold(const decay_node& node) const {
    return node.is_final() ? pole(node).value() : threshold(node.daughters[0]) + threshold(node.daughters[1]);
  }

  /// That a daughter has in q0. Where that is its mass in the event, only its threshold is certain.
  [[nodiscard]] double least_mass(const decay_node& node, std::size_t daughter) const {
    const bool nominal =
        node.conventions.daughters == pole_daughters::nominal && pole(node.daughters[0]) && pole(node.daughters[1]);
    return nominal ? pole(node.daughters[daughter]).value() : threshold(node.daughters[daughter]);
  }

  const amplitude_model* model_;
};

}  // namespace detail

/// A sentence for each vertex of the terms that are on whose poles do not allow its decay, at the parameters' current
/// values, and whose barrier or lineshape has a q0.
inline std::vector<std::string> notes_on_poles(const amplitude_model& model) {
  detail::pole_survey survey(model);
  for (const detail::model_component& component : model.structure().components) {
    if (!model.is_on(model.structure().terms[component.term].name)) continue;
    component.tree.for_each([&](const detail::decay_node& node) { survey.add(node, &node == &component.tree); });
  }
  return survey.notes;
}

}  // namespace amp
