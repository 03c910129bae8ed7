// The tables of a fit, laid out as in a paper.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/io/result_parts.hpp>
#include <amp/report/labels.hpp>
#include <amp/report/table.hpp>

namespace amp::detail {

inline std::string per_cent(const fraction& f, int most_decimals) {
  return f.upper_error > 0 ? with_interval(100 * f.value, 100 * f.lower_error, 100 * f.upper_error, most_decimals + 1)
                           : with_error(100 * f.value, 100 * f.total_error, most_decimals);
}

/// A parameter's value with the error to quote: the total one, or the profile's interval.
inline std::string quoted(const fit_summary& fit, const std::string& name) {
  const interval* found = fit.interval_of(name);
  if (found == nullptr) return with_error(fit.value(name), fit.total_error(name));
  return with_interval(found->value, found->lower, found->upper) +
         (found->lower_is_limit || found->upper_is_limit ? " (limit)" : "") +
         (found->converged ? "" : " (not converged)");
}

/// " ± error", in the decimals of the statistical one; nothing for a quantity without a systematic error.
inline std::string systematic_part(const result_parts& parts, std::vector<systematic_row> systematics_table::* list,
                                   const std::string& name, double unit, int most_decimals) {
  if (!parts.systematics) return {};
  const auto& rows = *parts.systematics.*list;
  const auto row = std::ranges::find(rows, name, &systematic_row::name);
  return row == rows.end()
             ? ""
             : " ± " + fixed_point(unit * row->total, decimals_for(unit * row->statistical, most_decimals));
}

inline std::string significance_text(const term_significance& entry) {
  return fixed_point(entry.total, 1) + (entry.converged ? "" : " (not converged)");
}

/// As Table 5 of BESIII, JHEP 08 (2022) 196.
inline table terms_table(const amplitude_model& model, const result_parts& parts) {
  table result{"terms", "Terms", {"term", "decay", "magnitude", "phase [rad]", "fraction [%]", "significance [σ]"}, 2};
  result.caption =
      parts.systematics ? "The first error is statistical, and the second systematic." : "The errors are statistical.";
  result.caption += " The statistical error includes that of the Monte Carlo and background samples.";
  const auto parameter_cell = [&](const std::string& name, bool with_systematic) -> std::string {
    const parameter& p = model[name];
    if (!p.is_floating) return fmt::format("{:.4g} (fixed)", p.value);
    return quoted(*parts.fit, name) +
           (with_systematic ? systematic_part(parts, &systematics_table::parameters, name, 1, 10) : "");
  };
  const auto add = [&](const fraction& f, const std::string& decay) -> std::vector<std::string>& {
    return result.rows.emplace_back(std::vector<std::string>{f.name, decay, "", "", per_cent(f, 2), ""});
  };
  for (const fraction& f : parts.fractions->terms) {
    auto& row = add(f, term_decay_label(model, f.name));
    row[4] += systematic_part(parts, &systematics_table::fractions, f.name, 100, 2);
    const auto& couplings = model.structure().terms[model.term_index(f.name)].weight.couplings;
    if (couplings.size() == 1) row[2] = parameter_cell(model.parameters()[couplings[0].magnitude].name, false);
    if (couplings.size() == 1) row[3] = parameter_cell(model.parameters()[couplings[0].phase].name, true);
    if (parts.significance && model.active_terms().size() > 1)
      row[5] = significance_text((*parts.significance)[f.name]);
  }
  add(parts.fractions->total, "");
  for (const fraction& f : parts.fractions->groups) add(f, "group");
  for (const fraction& f : parts.fractions->longitudinal) add(f, "longitudinal share of the group");
  for (const fraction& f : parts.fractions->backgrounds)
    add(f, term_decay_label(model, f.name) + ", as a background's share of all");
  result.drop_empty_columns();
  return result;
}

inline std::string interval_text(const interval& found) {
  const int decimals =
      decimals_for(std::max(std::min(found.lower, found.upper), 0.1 * std::max(found.lower, found.upper)));
  return fmt::format("-{}{} +{}{}{}", fixed_point(found.lower, decimals), found.lower_is_limit ? " (limit)" : "",
                     fixed_point(found.upper, decimals), found.upper_is_limit ? " (limit)" : "",
                     found.converged ? "" : " (not converged)");
}

inline table intervals_table(const std::vector<interval>& intervals, const fit_summary& fit) {
  table result{"intervals", "Profile intervals", {"parameter", "value", "ΔNLL = 1/2"}};
  for (const interval& found : intervals)
    result.rows.push_back(
        {found.parameter, with_error(found.value, fit.total_error(found.parameter)), interval_text(found)});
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
  result.drop_empty_columns();
  return result;
}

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
  return result;
}

inline table samples_table(const fit_result& fit) {
  table result{
      "samples", "Samples", {"data", "events", "sum of weights", "Monte Carlo events", "purity", "background"}};
  for (const sample_summary& each : fit.samples) {
    const parameter& purity = each.purity.is_floating ? fit.model[each.purity.name] : each.purity;
    const std::string shape = each.has_background_shape ? "with a shape" : "flat";
    const std::string tagged =
        each.tag.empty() ? "" : ", tag " + each.tag + (each.pair_state == c_parity::even ? ", C even" : "");
    result.rows.push_back({each.data + (each.conjugate ? " (conjugate)" : "") + tagged, std::to_string(each.events),
                           each.weight != static_cast<double>(each.events) ? fmt::format("{:.6g}", each.weight) : "",
                           std::to_string(each.mc_events),
                           purity.is_floating ? quoted(fit, purity.name) : fmt::format("{:.6g}", purity.value),
                           each.purity.is_floating || purity.value < 1 ? shape : ""});
  }
  result.drop_empty_columns();
  return result;
}

inline table minima_table(const fit_result& fit) {
  constexpr std::size_t most_minima = 8;
  table result{"minima", "Minima", {"NLL", "above the lowest", "starts"}, 0};
  std::size_t failed = fit.starts;
  for (const auto& minimum : fit.minima) {
    if (result.rows.size() < most_minima)
      result.rows.push_back({fixed_point(minimum.nll, 3), fixed_point(minimum.nll - fit.minima[0].nll, 3),
                             std::to_string(minimum.count)});
    failed -= minimum.count;
  }
  result.caption =
      fmt::format("{} starts found {} minima, and {} did not converge.", fit.starts, fit.minima.size(), failed);
  return result;
}

inline table goodness_table(const goodness& found) {
  table result{"goodness", "Goodness of fit", {"test", "statistic", "p-value"}};
  const auto p_value = [](double p) { return std::isnan(p) ? "too few events" : fmt::format("{:.2g}", p); };
  result.rows = {{fmt::format("χ² in {} adaptive bins", found.bins),
                  fmt::format("{:.1f} / {:.1f}", found.chi2, found.degrees_of_freedom), p_value(found.chi2_p_value)},
                 {"unbinned energy test", fmt::format("{:.2e}", found.energy), p_value(found.energy_p_value)}};
  return result;
}

}  // namespace amp::detail
