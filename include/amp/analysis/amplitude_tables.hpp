// The tables of an amplitude fit: those of a paper for the page, and narrower ones for a terminal.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/analysis/amplitude_results.hpp>
#include <amp/model/labels.hpp>
#include <amp/report/measurement_tables.hpp>
#include <amp/report/study_plots.hpp>

namespace amp::detail {

inline std::string per_cent(const fraction& f, int most_decimals) {
  return f.upper_error + f.lower_error > 0
             ? with_interval(100 * f.value, 100 * f.lower_error, 100 * f.upper_error, most_decimals + 1)
             : with_error(100 * f.value, 100 * f.total_error, most_decimals);
}

/// " ± error", in the decimals of the statistical one; nothing for a quantity without a systematic error.
inline std::string systematic_part(const study_results& studies, const std::string& name, double unit,
                                   int most_decimals) {
  const std::vector<systematic_row> rows =
      studies.systematics ? studies.systematics->rows() : std::vector<systematic_row>{};
  const auto row = std::ranges::find(rows, name, &systematic_row::name);
  return row == rows.end()
             ? ""
             : " ± " + fixed_point(unit * row->total, decimals_for(unit * row->statistical, most_decimals));
}

/// As Table 5 of BESIII, JHEP 08 (2022) 196.
inline table terms_table(const amplitude_model& model, const fit_summary& fit, const fraction_table& fractions,
                         const study_results& studies) {
  table result{"terms",
               "Terms",
               {"term", "decay", "magnitude", "phase [rad]", "x", "y", "Δx", "Δy", "fraction [%]", "significance [σ]",
                "decay asymmetry [%]"},
               2};
  result.caption = studies.systematics ? "The first error is statistical, and the second systematic."
                                       : "The errors are statistical.";
  result.caption += " The statistical error includes that of the Monte Carlo and background samples.";
  result.where = shown::on_the_page;
  const auto parameter_cell = [&](std::size_t index) -> std::string {
    const parameter& p = model.parameters()[index];
    if (!p.is_floating) return fmt::format("{:.4g} (fixed)", p.value);
    return quoted(fit, p.name) + (p.role == parameter_role::phase ? systematic_part(studies, p.name, 1, 10) : "");
  };
  const auto add = [&](const fraction& f, const std::string& decay, bool is_studied) -> std::vector<std::string>& {
    const bool is_tested =
        is_studied && studies.significance && contains(studies.significance->terms, f.name, &term_significance::name);
    return result.rows.emplace_back(
        std::vector<std::string>{f.name, decay, "", "", "", "", "", "",
                                 per_cent(f, 2) + (is_studied ? systematic_part(studies, f.name, 100, 2) : ""),
                                 is_tested ? significance_text((*studies.significance)[f.name]) : "", ""});
  };
  for (const fraction& f : fractions.terms) {
    auto& row = add(f, term_decay_label(model, f.name), true);
    if (const auto alpha = std::ranges::find(fractions.decay_asymmetries, f.name, &fraction::name);
        alpha != fractions.decay_asymmetries.end())
      row.back() = per_cent(*alpha, 2) + systematic_part(studies, f.name + ".decay_asymmetry", 100, 2);
    const auto& couplings = model.structure().terms[model.term_index(f.name)].weight.couplings;
    if (couplings.size() == 1)
      std::ranges::transform(couplings[0].parameters(), row.begin() + (couplings[0].is_cartesian ? 4 : 2),
                             parameter_cell);
  }
  add(fractions.total, "", false);
  for (const fraction& f : fractions.groups) add(f, "group", true);
  for (const fraction& f : fractions.longitudinal) add(f, "longitudinal share of the group", false);
  for (const fraction& f : fractions.backgrounds)
    add(f, term_decay_label(model, f.name) + ", as a background's share of all", false);
  result.drop_empty_columns();
  return result;
}

/// Each floating parameter and each fraction, with its errors of every kind.
inline table errors_table(const fit_result& fit, const fraction_table& fractions) {
  table result{"errors",
               "Errors",
               {"quantity", "value", "total statistical", "from the data",
                "from the Monte Carlo and background samples", "by sampling the covariance"}};
  const auto add = [&](const std::string& name, double value, double error, double sampled, double of_mc) {
    const int decimals = decimals_for(std::hypot(error, of_mc));
    const auto cell = [&](double x) { return x > 0 ? fixed_point(x, decimals) : ""; };
    result.rows.push_back(
        {name, fixed_point(value, decimals), cell(std::hypot(error, of_mc)), cell(error), cell(of_mc), cell(sampled)});
  };
  for (const auto& name : fit.floating)
    add(parameter_label(name), fit.value(name), fit.error(name), 0, fit.monte_carlo_error(name));
  for (const fraction& f : fractions.terms)
    add("fraction of " + f.name + " [%]", 100 * f.value, 100 * f.error, 100 * f.sampled_error,
        100 * f.monte_carlo_error);
  result.where = shown::on_the_page;
  result.drop_empty_columns();
  return result;
}

/// With more terms a terminal gets only the largest entries.
inline constexpr std::size_t widest_interference = 10;

/// As Table 6: the fractions on the diagonal.
inline table interference_table(const fraction_table& fractions) {
  table result{
      "interference", "Interference [%]", {""}, 1, "The diagonal holds the fit fractions. All entries sum to 100."};
  auto entry = fractions.interference.begin();
  for (std::size_t t = 0; t < fractions.terms.size() && !fractions.interference.empty(); ++t) {
    result.heading.push_back(std::to_string(t + 1));
    auto& row = result.rows.emplace_back(t + 1);
    row[0] = result.heading.back() + "  " + fractions.terms[t].name;
    row.push_back(per_cent(fractions.terms[t], 1));
    while (row.size() <= fractions.terms.size()) row.push_back(per_cent(*entry++, 1));
  }
  if (fractions.terms.size() > widest_interference) result.where = shown::on_the_page;
  return result;
}

inline table samples_table(const fit_result& fit) {
  table result{
      "samples", "Samples", {"data", "events", "sum of weights", "Monte Carlo events", "purity", "background"}};
  for (const sample_summary& each : fit.samples) {
    const parameter& purity = each.purity.is_floating ? fit.model[each.purity.name] : each.purity;
    const std::string shape = each.has_background_shape ? "with a shape" : "flat";
    const std::string fixed = fit.model.columns() != nullptr ? "" : fmt::format("{:.6g}", purity.value);
    const std::string tagged =
        each.tag.empty() ? "" : ", tag " + each.tag + (each.pair_state == c_parity::even ? ", C even" : "");
    result.rows.push_back({each.data + (each.conjugate ? " (conjugate)" : "") + tagged, std::to_string(each.events),
                           each.weight != static_cast<double>(each.events) ? fmt::format("{:.6g}", each.weight) : "",
                           std::to_string(each.mc_events), purity.is_floating ? quoted(fit, purity.name) : fixed,
                           each.purity.is_floating || purity.value < 1 ? shape : ""});
  }
  result.drop_empty_columns();
  return result;
}

inline table goodness_table(const goodness& found) {
  table result{"goodness", "Goodness of fit", {"test", "statistic", "p-value"}};
  const auto p_value = [](double p) { return std::isnan(p) ? "too few events" : fmt::format("{:.2g}", p); };
  result.rows = {{fmt::format("χ² in {} adaptive bins", found.bins),
                  fmt::format("{:.1f} / {:.1f}", found.chi2, found.degrees_of_freedom), p_value(found.chi2_p_value)},
                 {"unbinned energy test", fmt::format("{:.2e}", found.energy), p_value(found.energy_p_value)}};
  for (std::size_t k = 0; k < 2 && !found.columns.empty(); ++k) result.rows[k][0].insert(0, "momenta: ");
  for (const column_goodness& each : found.columns)
    result.rows.push_back({fmt::format("{}: χ² in {} bins", each.variable, each.bins), fmt::format("{:.1f}", each.chi2),
                           p_value(each.p_value)});
  return result;
}

/// " (0.02)", in the decimals of the statistical error. Nothing for an error that does not exist.
inline std::string beside(double other_error, double error, int most_decimals = 10) {
  return other_error > 0 ? " (" + fixed_point(other_error, decimals_for(error, most_decimals)) + ")" : "";
}

/// For a terminal: a row for each coupling, and one for each other parameter.
inline std::vector<table> floating_tables(const fit_result& result) {
  const auto cell = [&](const std::string& name) {
    return quoted(result, name) + beside(result.monte_carlo_error(name), result.total_error(name)) +
           (result.model[name].constraint ? ", constrained" : "");
  };
  table couplings{.title = "Couplings", .heading = {"", "magnitude", "phase"}, .where = shown::on_the_terminal};
  table cartesians{
      .title = "Cartesian couplings", .heading = {"", "x", "y", "dx", "dy"}, .where = shown::on_the_terminal};
  table others{.title = "Other parameters", .heading = {"", ""}, .where = shown::on_the_terminal};
  for (const auto& name : result.floating) {
    const std::string owner = name.substr(0, name.rfind('.'));
    const auto has = [&](const char* part) { return result.model.has_parameter(owner + part); };
    if (result.model[name].role != parameter_role::shape && has(".magnitude") && has(".phase")) {
      find_or_add(couplings.rows, {owner, cell(owner + ".magnitude"), cell(owner + ".phase")});
    } else if (scales_a_term(result.model[name].role) && has(".x") && has(".y")) {
      std::vector row{owner};
      for (const char* part : cartesian(0, 0).suffixes()) row.push_back(has(part) ? cell(owner + part) : "");
      find_or_add(cartesians.rows, row);
    } else if (name.find(".tilt.") == std::string::npos) {  // those are in the report and the JSON
      others.rows.push_back({name, cell(name)});
    }
  }
  std::vector all{couplings, others};
  if (!cartesians.rows.empty()) {
    cartesians.drop_empty_columns();
    all.insert(all.begin() + 1, cartesians);
  }
  if (result.converged && result.monte_carlo_covariance.rows() > 0)
    all[all.size() - (others.rows.empty() ? 2 : 1)].caption =
        "The errors include that from the size of the Monte Carlo and background samples, which is in brackets.";
  return all;
}

/// For a terminal: a table for each list of fractions.
inline std::vector<table> fraction_tables(const fraction_table& found) {
  const auto rows_of = [](const std::string& title, const std::vector<fraction>& list) {
    table rows{.title = title + " (%)", .heading = {"", "", ""}, .where = shown::on_the_terminal};
    for (const auto& f : list) {
      rows.rows.push_back({f.name, per_cent(f, 2) + beside(100 * f.monte_carlo_error, 100 * f.total_error, 2),
                           f.sampled_error > 0 ? "by sampling ± " + fixed_point(100 * f.sampled_error,
                                                                                decimals_for(100 * f.total_error, 2))
                                               : ""});
    }
    return rows;
  };
  std::vector<fraction> with_total = found.terms;
  with_total.push_back(found.total);
  std::vector<fraction> largest = found.interference;
  std::ranges::sort(largest, std::greater{}, [](const fraction& f) { return std::abs(f.value); });
  largest.resize(found.terms.size() > widest_interference ? 20 : 0);
  std::vector all{rows_of("Fit fractions", with_total),
                  rows_of("Groups", found.groups),
                  rows_of("Background terms, of all", found.backgrounds),
                  rows_of("Longitudinal polarisation", found.longitudinal),
                  rows_of("The parent's decay asymmetry in each term", found.decay_asymmetries),
                  rows_of("The largest interference", largest)};
  const double worst = std::ranges::max(with_total, {}, &fraction::integration_error).integration_error;
  if (worst > 5e-5) all[0].caption = fmt::format("The integration's own error is up to {:.2g} points.", 100 * worst);
  return all;
}

/// Of one of the table's lists.
inline json fractions_json(const std::vector<fraction>& list, const fraction_table& table) {
  json all = json::object();
  for (const auto& f : list) {
    json& entry = all[f.name] = numbers_json({{"value", f.value},
                                              {"error", f.error},
                                              {"total_error", f.total_error},
                                              {"integration_error", f.integration_error}});
    if (table.total.monte_carlo_error > 0) entry["mc_error"] = f.monte_carlo_error;
    if (table.total.sampled_error > 0) entry["sampled_error"] = f.sampled_error;
    if (f.upper_error + f.lower_error > 0) add_interval(entry, {f.name, f.value, f.lower_error, f.upper_error});
  }
  return all;
}

}  // namespace amp::detail
