#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/model/decay_width.hpp>
#include <amp/model/lowering.hpp>
#include <amp/model/productions.hpp>
#include <amp/model/width_setup.hpp>

namespace amp::detail {

class width_setup {
 public:
  static void apply(model_structure& structure, const std::vector<bool>& on) {
    structure.widths.clear();
    width_setup(structure, on).fill(structure.factors);
  }

 private:
  width_setup(model_structure& structure, const std::vector<bool>& on) : structure_(&structure), on_(&on) {}

  void fill(std::vector<model_factor>& factors) {
    for (model_factor& factor : factors) {
      if (!factor.resonance.empty()) factor.width = width_of(factor.resonance);
    }
  }

  width_pointer width_of(const std::string& resonance) {
    const auto known = std::ranges::find(structure_->widths, resonance, &resolved_width::resonance);
    if (known != structure_->widths.end()) return known->width;
    if (std::ranges::count(begun_, resonance) != 0)
      throw input_error(resonance + " is among its own daughters; tell the two apart with .named(\"...\")");
    begun_.push_back(resonance);

    auto productions = productions_of(resonance, *structure_, *on_);
    if (productions.empty()) productions = productions_of(resonance, *structure_, std::vector(on_->size(), true));
    resolved_width made{resonance};
    std::vector<model_structure> lowered;
    double heaviest = 0;
    for (const production& decays : productions) {
      fill(lowered.emplace_back(lowering::of_decays(*structure_, decays)).factors);
      for (const weighted_decay& decay : decays) {
        made.decays.emplace_back(decay.term, *decay.tree);
        for (const mass_peak& peak : peaks_in_lineshape(*decay.tree, [](const parameter& p) { return p.value; }))
          heaviest = std::max(heaviest, std::min(peak.mass, 5 * structure_->process().parent.mass));
      }
      heaviest = std::max(heaviest, lowered.back().process().parent.mass);
    }
    // Far enough beyond the events and the declared pole for any mass that a fit may find.
    made.width = std::make_shared<const decay_width>(std::move(lowered), 1.5 * heaviest);
    return structure_->widths.emplace_back(std::move(made)).width;
  }

  model_structure* structure_;
  const std::vector<bool>* on_;
  std::vector<std::string> begun_;
};

AMP_INLINE void apply_widths(model_structure& structure, const std::vector<bool>& on) {
  width_setup::apply(structure, on);
}

}  // namespace amp::detail
