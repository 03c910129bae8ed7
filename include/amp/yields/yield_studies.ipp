#pragma once

#include <fmt/format.h>

#include <amp/inference/refits.hpp>
#include <amp/yields/sweights.hpp>
#include <amp/yields/yield_studies.hpp>

namespace amp {

AMP_INLINE yield_variation::operator systematic_group() const {
  if (name.empty() || models.empty()) throw input_error("a group of variations needs a name and a model");
  systematic_source source;
  for (const yield_terms& terms : models) {
    const auto in_mode = [other = yield_model(terms)](problem& mode, const std::string& mode_name) {
      auto* fitted = dynamic_cast<yield_problem*>(&mode);
      if (fitted == nullptr || (!mode_name.empty() && detail::part_names(fitted->model()) != detail::part_names(other)))
        return false;
      fitted->set_model(yield_model(other).continue_from(fitted->model()));
      return true;
    };
    source.changes.push_back({fmt::format("{} {}", name, source.changes.size() + 1),
                              [in_mode](problem& whole) { return whole.change_modes(in_mode); }});
  }
  return {name, {source}};
}

AMP_INLINE yield_fit systematics(yield_fit nominal, const std::vector<yield_variation>& groups,
                                 const fit_options& options) {
  const systematics_table table = systematics(solution_of(nominal), {groups.begin(), groups.end()}, options);
  table.add_to(nominal.values);
  detail::append(nominal.notes, table.notes);
  nominal.converged = table.converged();
  if (!nominal.converged) nominal.verdict = "a refit for the systematic errors did not converge";
  return nominal;
}

AMP_INLINE pull_study toys(const yield_fit& truth, std::size_t count, const fit_options& options) {
  detail::require_converged(truth);
  return toys(yield_problem(truth), count, {.fit = options});
}

AMP_INLINE data_table sweights(const yield_fit& best, const std::string& spectrum_name) {
  detail::require_converged(best);
  std::vector<std::string> known;
  for (std::size_t k = 0; k < best.model().parts().size(); ++k) {
    const auto* part = std::get_if<spectrum>(&best.model().parts()[k]);
    if (part == nullptr) continue;
    if (spectrum_name.empty() || spectrum_name == part->name())
      return detail::sweights_of(*part, best.likelihood.tables()[k], best.model());
    known.push_back(part->name());
  }
  if (known.empty()) throw input_error("only a spectrum has sWeights, and the model has none");
  throw detail::unknown_name("spectrum", spectrum_name, known);
}

}  // namespace amp
