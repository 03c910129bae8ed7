#pragma once

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <amp/analysis/refits.hpp>
#include <amp/analysis/significance.hpp>
#include <amp/core/statistics.hpp>
#include <amp/fit/look_elsewhere.hpp>

namespace amp {
namespace detail {

/// Without a strong term, as few as one start in seven may find the minimum.
inline constexpr std::size_t significance_starts = 40;

inline amplitude_model toggled(amplitude_model model, const std::string& term) {
  return model.is_on(term) ? model.switch_off(term) : model.switch_on(term);
}

/// A constraint brings a measurement with its parameter, and so no freedom.
inline std::ptrdiff_t free_parameters(const fit_result& result) {
  return std::ranges::count_if(result.floating,
                               [&](const std::string& name) { return !result.model[name].constraint; });
}

/// The parameters of a term's lineshape among its `own`. Without bounds, a mass has the whole kinematic range.
inline std::vector<searched_parameter> searched_among(const fit_result& larger, const std::vector<std::string>& own) {
  const reaction& process = larger.model.process();
  std::vector<searched_parameter> searched;
  for (const std::string& name : own) {
    const parameter& p = larger.model[name];
    if (p.role != parameter_role::shape || p.constraint || name.find(".cp_") != std::string::npos) continue;
    searched.push_back({name});
    if (name.ends_with(".mass")) searched.back().open_range = process.parent.mass - process.threshold(process.all());
  }
  return searched;
}

inline task_record compare_fits(const fit_result& nominal, const fit_result& refit, bool in_model) {
  const fit_result& larger = in_model ? nominal : refit;
  const fit_result& smaller = in_model ? refit : nominal;
  std::vector<std::string> own = larger.floating;
  std::erase_if(own, [&](const std::string& name) { return std::ranges::count(smaller.floating, name) != 0; });
  // A term whose coupling is fixed or shared brings no parameter, but its strength is still what is tested.
  const auto degrees = std::max<std::ptrdiff_t>(free_parameters(larger) - free_parameters(smaller), 1);
  const fit_result& with_errors = larger.converged ? larger : nominal;
  return {refit.nll,
          (smaller.nll - larger.nll) / with_errors.nll_scale(own),
          static_cast<double>(degrees),
          refit.converged ? 1.0 : 0.0,
          static_cast<double>(refit.starts),
          refit.converged ? static_cast<double>(refit.minima.front().count) : 0,
          global_significance(larger, searched_among(larger, own),
                              2 * (smaller.nll - larger.nll) / with_errors.total_nll_scale(own),
                              static_cast<double>(degrees))};
}

inline void add_notes(significance_table& table) {
  for (const auto& entry : table.terms) {
    const std::string refit = fmt::format("the fit {} {}", entry.in_model ? "without" : "with", entry.name);
    if (!entry.converged) table.notes.push_back(refit + " did not converge, so its significance is not to be trusted");
    if (entry.hits == 1 && entry.starts > 1)
      table.notes.push_back("only one start found the minimum of " + refit + "; try more --starts");
    if (!entry.in_model && entry.delta_nll < -0.01)
      table.notes.push_back(refit +
                            " is worse than the nominal fit: its coupling is not free, or more --starts are needed");
    if (entry.in_model && entry.delta_nll < -0.01)
      table.notes.push_back(refit + " is better than the nominal fit, which is not at the lowest minimum");
  }
}

/// The candidate to add or the term to remove; none at the end.
inline const term_significance* next_step(const significance_table& table, double threshold) {
  const term_significance* strongest = nullptr;
  const term_significance* weakest = nullptr;
  for (const auto& entry : table.terms) {
    if (!entry.converged || entry.in_model == (entry.total >= threshold)) continue;
    if (!entry.in_model && (strongest == nullptr || entry.total > strongest->total)) strongest = &entry;
    if (entry.in_model && (weakest == nullptr || entry.total < weakest->total)) weakest = &entry;
  }
  return strongest != nullptr ? strongest : weakest;
}

}  // namespace detail

AMP_INLINE const term_significance& significance_table::operator[](const std::string& term) const {
  return detail::entry_named(term, "significance of a term", {&terms});
}

AMP_INLINE bool significance_table::converged() const {
  return std::ranges::all_of(terms, &term_significance::converged);
}

AMP_INLINE significance_table significance(const fit_result& nominal, const std::vector<sample>& samples,
                                           const fit_options& options) {
  using namespace detail;
  require_converged(nominal);
  const amplitude_model& model = nominal.model;
  significance_table table;
  for (const auto& term : model.term_names()) {
    if (!model.is_on(term) || model.active_terms().size() > 1) table.terms.push_back({term, model.is_on(term)});
  }
  const auto loaded = load_with_columns(model, samples, options.threads);
  thread_team team(options.threads);
  fit_options each = one_of_many(options, team, table.terms.size());
  each.least_starts = std::max(each.least_starts, significance_starts);
  const auto records = run_tasks(
      team, refit_list("significance", table.terms.size(), nominal, options), options.monitor, [&](std::size_t t) {
        fit_options own = each;
        own.monte_carlo_errors = options.monte_carlo_errors && !table.terms[t].in_model;
        return compare_fits(nominal, fit(toggled(model, table.terms[t].name), loaded, own), table.terms[t].in_model);
      });
  for (auto record = records.begin(); auto& entry : table.terms) {
    const auto count = [&](std::size_t k) { return static_cast<std::size_t>(record->at(k)); };
    const double gain = record->at(1);
    const double of_data = standard_deviations(2 * gain, record->at(2));
    const double total = record->size() > 6 ? record->at(6) : of_data;  // format 1 allows a record without it
    entry = {entry.name, entry.in_model, of_data,  record->at(0), gain,
             count(2),   count(3) != 0,  count(4), count(5),      total};
    ++record;
  }
  add_notes(table);
  return table;
}

AMP_INLINE search_result stepwise_search(const fit_result& nominal, const std::vector<sample>& samples,
                                         double threshold, const fit_options& options) {
  using namespace detail;
  if (!(threshold > 0)) throw input_error("the threshold of a search must be positive");
  const auto loaded = load_with_columns(nominal.model, samples, options.threads);
  fit_options thorough = options;
  thorough.least_starts = std::max(options.least_starts, significance_starts);
  search_result result{{}, nominal, significance(nominal, loaded, options)};
  std::set<std::vector<std::size_t>> seen{nominal.model.active_terms()};
  while (const auto* step = next_step(result.significance, threshold)) {
    const amplitude_model changed = toggled(result.fit.model, step->name);
    if (!seen.insert(changed.active_terms()).second) {
      result.significance.notes.push_back("the search stopped, since switching " + step->name +
                                          " would lead back to an earlier model");
      break;
    }
    fit_result refit = fit(changed, loaded, thorough);
    if (!refit.converged) {
      result.significance.notes.push_back("the search stopped, since the fit after switching " + step->name +
                                          " did not converge");
      break;
    }
    result.steps.push_back({step->name, !step->in_model, step->total, refit.nll});
    result.fit = std::move(refit);
    result.significance = significance(result.fit, loaded, options);
  }
  return result;
}

}  // namespace amp
