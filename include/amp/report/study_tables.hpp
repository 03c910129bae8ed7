// The tables of significances, toys and systematic errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <amp/report/fit_tables.hpp>

namespace amp::detail {

/// Of the terms that are on, or of the candidates, as in Table 7 of BESIII, JHEP 08 (2022) 196.
inline table significance_rows(const significance_table& found, const amplitude_model& model, bool in_model) {
  table result{in_model ? "significance" : "candidates",
               in_model ? "Significance, by removing each term" : "Candidates, by adding each",
               {"term", "decay", "ΔNLL", "degrees of freedom", "significance [σ]", "starts at the minimum"},
               2};
  for (const auto& entry : found.terms) {
    if (entry.in_model != in_model) continue;
    result.rows.push_back({entry.name, term_decay_label(model, entry.name), fixed_point(entry.delta_nll, 2),
                           std::to_string(entry.degrees_of_freedom), significance_text(entry),
                           fmt::format("{} of {}", entry.hits, entry.starts)});
  }
  return result;
}

inline table search_table(const std::vector<search_step>& steps) {
  table result{"search", "Stepwise search", {"step", "significance [σ]", "NLL after it"}};
  for (const auto& step : steps)
    result.rows.push_back(
        {(step.added ? "add " : "remove ") + step.term, fixed_point(step.significance, 1), fixed_point(step.nll, 2)});
  return result;
}

inline table toys_table(const pull_study& study) {
  const std::string size = study.events > 0 ? fmt::format(" of {} simulated events", study.events) : "";
  table result{"toys",
               fmt::format("Pulls in {} toys{}; {} failed", study.count, size, study.failed.size()),
               {"quantity", "truth", "bias", "spread", "mean of the pulls", "their width", "coverage [%]"}};
  const auto add = [&](const std::string& name, const pull_summary& p, double unit) {
    const int decimals = decimals_for(unit * p.spread);
    result.rows.push_back({name, fixed_point(unit * p.truth, decimals), fixed_point(unit * p.bias, decimals),
                           fixed_point(unit * p.spread, decimals), with_error(p.mean, p.mean_error, 2),
                           with_error(p.width, p.width_error, 2),
                           std::isnan(p.coverage) ? "" : fixed_point(100 * p.coverage, 1)});
  };
  for (const auto& p : study.parameters) add(p.name, p, 1);
  for (const auto& p : study.fractions) add("fraction of " + p.name + " [%]", p, 100);
  for (const auto& p : study.derived) add(p.name, p, 1);
  result.drop_empty_columns();
  return result;
}

/// Calls use(name, row, place among a refit's shifts). The magnitudes are left out: another lineshape or radius changes
/// their unit, and the fractions say what they mean.
inline void for_each_quoted_row(
    const systematics_table& found, const amplitude_model& model,
    const std::function<void(const std::string&, const systematic_row&, std::size_t)>& use) {
  std::vector<bool> done(found.parameters.size());
  const auto use_parameter = [&](std::size_t p) {
    if (!done[p] && model[found.parameters[p].name].role != parameter_role::magnitude)
      use(found.parameters[p].name, found.parameters[p], p);
    done[p] = true;
  };
  for (std::size_t f = 0; f < found.fractions.size(); ++f) {
    const std::size_t phase =
        std::ranges::find(found.parameters, found.fractions[f].name + ".phase", &systematic_row::name) -
        found.parameters.begin();
    if (phase < done.size()) use_parameter(phase);
    use("fraction of " + found.fractions[f].name, found.fractions[f], done.size() + f);
  }
  for (std::size_t p = 0; p < done.size(); ++p) use_parameter(p);
}

/// As Table 8.
inline table systematics_rows(const systematics_table& found, const amplitude_model& model) {
  table result{"systematics", "Systematic errors, in units of the statistical error", {"quantity"}};
  result.heading.insert(result.heading.end(), found.groups.begin(), found.groups.end());
  result.heading.emplace_back("total");
  for_each_quoted_row(found, model, [&](const std::string& name, const systematic_row& row, std::size_t /*place*/) {
    if (!(row.statistical > 0)) return;
    auto& cells = result.rows.emplace_back(1, name);
    for (const double error : row.groups) cells.push_back(fixed_point(error / row.statistical, 2));
    cells.push_back(fixed_point(row.total / row.statistical, 2));
  });
  return result;
}

inline table refits_table(const systematics_table& found, const amplitude_model& model, double nominal_nll) {
  table result{"variations",
               "The refits",
               {"group", "variation", "largest shift in", "shift / statistical error", "change of the NLL"},
               3};
  for (const auto& refit : found.refits) {
    auto& cells = result.rows.emplace_back(std::vector<std::string>{
        found.groups[refit.group], refit.name, refit.applies ? "did not converge" : "does not apply", "", ""});
    if (!refit.converged) continue;
    double largest = 0;
    cells[2].clear();
    for_each_quoted_row(found, model, [&](const std::string& name, const systematic_row& row, std::size_t place) {
      if (!(row.statistical > 0 && std::abs(refit.shifts[place]) > std::abs(largest) * row.statistical)) return;
      largest = refit.shifts[place] / row.statistical;
      cells[2] = name;
    });
    cells[3] = fixed_point(largest, 2);
    if (!std::isnan(refit.nll)) cells[4] = fixed_point(refit.nll - nominal_nll, 2);
  }
  return result;
}

}  // namespace amp::detail
