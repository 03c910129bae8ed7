#pragma once

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <amp/inference/background_toys.hpp>
#include <amp/inference/likelihood_ratio.hpp>
#include <amp/inference/significance.hpp>

namespace amp {
namespace detail {

/// Every term and group that the model can do without, and every yield that can be 0.
inline std::vector<std::string> signals_of(const problem& model) {
  std::vector<std::string> names;
  for (const term_state& term : model.terms()) {
    if (!term.is_essential) names.push_back(term.name);
  }
  for (const std::string& name : model.yields()) {
    if (model[name].low <= 0) names.push_back(name);
  }
  return names;
}

/// Adds an entry to the table for each name.
inline void test_signals(significance_table& table, const solution& nominal, const std::vector<std::string>& names,
                         const char* stage, const fit_options& options) {
  const std::vector<term_state> terms = nominal.fitted->terms();
  const auto term_named = [&](const std::string& name) {
    return contains(terms, name, &term_state::name) ? &entry_named(name, "term", {&terms}) : nullptr;
  };
  thread_team team(names.size() > 1 || !terms.empty() ? options.threads : 1);
  const auto records =
      run_tasks(team, refit_list(stage, names.size(), nominal, options), options.monitor, [&](std::size_t k) {
        fit_options own = thorough(one_of_many(options, team, names.size()));
        const term_state* term = term_named(names[k]);
        if (term == nullptr) return ratio_by_profile(nominal, names[k], own).record();
        own.monte_carlo_errors = options.monte_carlo_errors && !term->is_on;
        return ratio_by_refit(nominal, *term, own).record();
      });
  for (std::size_t k = 0; k < names.size(); ++k) {
    const likelihood_ratio found = likelihood_ratio::of(records[k]);
    const term_state* term = term_named(names[k]);
    table.terms.push_back({names[k],
                           term == nullptr || term->is_on,
                           found.of_data,
                           found.nll,
                           found.delta_nll,
                           found.degrees,
                           found.converged,
                           found.starts,
                           found.hits,
                           found.total,
                           found.local,
                           mapped(entries_at(nominal.parameters, found.searched), &parameter::name),
                           {},
                           term != nullptr ? term->description : ""});
  }
}

/// Toys replace the estimate of `total` where enough of them exceed the data to tell it, and bound it otherwise.
inline void add_global(term_significance& entry, const solution& nominal, std::size_t toys,
                       const fit_options& options) {
  constexpr std::size_t least_exceeding = 10;
  thread_team team(options.threads);
  entry.global = background_toys(nominal, entry, thorough(one_of_many(options, team, 1))).run(toys, team, options);
  entry.converged = entry.converged && 2 * entry.global->toys > toys;
  const auto exceeding = static_cast<double>(entry.global->exceeding);
  const double least_chance = (exceeding - 2 * std::sqrt(exceeding)) / static_cast<double>(entry.global->toys);
  const bool contradicts = std::erfc(entry.total / std::numbers::sqrt2) < least_chance;
  if (entry.global->exceeding >= least_exceeding || contradicts) entry.total = entry.global->value;
}

inline std::string note_on_looking_elsewhere(const term_significance& entry) {
  const std::string start =
      fmt::format("the significance of {} is local at {:.1f}σ, since {} only with it; ", entry.name, entry.local,
                  joined(entry.searched, " and ") + (entry.searched.size() > 1 ? " float" : " floats"));
  if (!entry.global)
    return start + fmt::format("the global one is about {:.1f}σ, and --toys N measures it", entry.total);
  return start + fmt::format("{} of {} toys without it gain as much, so the global one is {}{:.1f}σ",
                             entry.global->exceeding, entry.global->toys, entry.global->exceeding == 0 ? "above " : "",
                             entry.global->value);
}

inline void add_notes(significance_table& table) {
  if (table.terms.empty())
    table.notes.emplace_back("the model has no term or yield to test; name a parameter for its significance");
  for (const auto& entry : table.terms) {
    const std::string refit = fmt::format("the fit {} {}", entry.in_model ? "without" : "with", entry.name);
    if (!entry.converged) table.notes.push_back(refit + " did not converge, so its significance is not to be trusted");
    if (!entry.searched.empty()) table.notes.push_back(note_on_looking_elsewhere(entry));
    if (entry.hits == 1 && entry.starts > 1)
      table.notes.push_back("only one start found the minimum of " + refit + "; try more --starts");
    if (!entry.in_model && entry.delta_nll < -0.01)
      table.notes.push_back(refit +
                            " is worse than the nominal fit: its coupling is not free, or more --starts are needed");
    if (entry.in_model && entry.starts > 0 && entry.delta_nll < -0.01)
      table.notes.push_back(refit + " is better than the nominal fit, which is not at the lowest minimum");
  }
}

/// The candidate to add or the term to remove; none at the end.
inline const term_significance* next_step(const significance_table& table, const problem& model, double threshold) {
  const term_significance* strongest = nullptr;
  const term_significance* weakest = nullptr;
  for (const term_state& term : model.terms()) {
    if (term.is_group || term.is_essential) continue;
    const term_significance& entry = table[term.name];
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

AMP_INLINE significance_table significance(const solution& nominal, const significance_options& wanted,
                                           const fit_options& options) {
  using namespace detail;
  require_names(*nominal.fitted, wanted.names, true);
  const solution best = for_refits(nominal, options);
  const std::vector<term_state> terms = best.fitted->terms();
  std::vector<std::string> single_terms;
  std::vector<std::string> others;
  for (const std::string& name : wanted.names.empty() ? signals_of(*best.fitted) : wanted.names) {
    const std::size_t t = index_in(terms, name, &term_state::name);
    if (t < terms.size() && terms[t].is_essential)
      throw input_error("'" + name + "' has no significance, since the model is nothing without it");
    find_or_add(t < terms.size() && !terms[t].is_group ? single_terms : others, name);
  }
  significance_table table;
  run_independent({[&] { test_signals(table, best, single_terms, "significance", options); },
                   [&] { test_signals(table, best, others, "further significances", options); }});
  std::vector<std::function<void()>> ensembles;
  for (term_significance& entry : table.terms) {
    if (wanted.toys > 0 && !entry.searched.empty())
      ensembles.emplace_back([&, own = &entry] { add_global(*own, best, wanted.toys, options); });
  }
  run_independent(ensembles);
  add_notes(table);
  if (wanted.toys > 0 && ensembles.empty())
    table.notes.emplace_back("no mass or width floats only with a signal, so no significance needs toys");
  return table;
}

AMP_INLINE stepwise_result<solution> stepwise_search(const solution& nominal, double threshold,
                                                     const fit_options& options) {
  using namespace detail;
  if (!(threshold > 0)) throw input_error("the threshold of a search must be positive");
  stepwise_result<solution> result{{}, for_refits(nominal, options), {}};
  result.significance = significance(result.fit, {}, options);
  std::set<std::vector<bool>> seen{mapped(nominal.fitted->terms(), &term_state::is_on)};
  while (const auto* step = next_step(result.significance, *result.fit.fitted, threshold)) {
    const auto changed = switched(*result.fit.fitted, step->name, !step->in_model);
    const bool is_new = seen.insert(mapped(changed->terms(), &term_state::is_on)).second;
    const solution refit = is_new ? fit(*changed, thorough(options)) : solution{};
    if (!refit.converged) {
      result.significance.notes.push_back(
          "the search stopped, since switching " + step->name +
          (is_new ? " gave a fit that did not converge" : " would lead back to an earlier model"));
      break;
    }
    result.steps.push_back({step->name, !step->in_model, step->total, refit.nll});
    result.fit = refit;
    result.significance = significance(result.fit, {}, options);
  }
  return result;
}

}  // namespace amp
