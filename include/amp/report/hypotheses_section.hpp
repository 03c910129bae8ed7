// The table, the plots and the keys of a comparison of hypotheses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/inference/hypotheses.hpp>
#include <amp/report/histogram_figure.hpp>
#include <amp/report/result_json.hpp>
#include <amp/report/section.hpp>

namespace amp::detail {

inline table hypotheses_table(const hypothesis_comparison& found) {
  table result{"hypotheses",
               fmt::format("Hypotheses against {}, by {} toys of each", found.nominal, found.toys),
               {"hypothesis", "ΔNLL", "its own toys", "rejection [σ]", "p-value", "nominal toys", "from those [σ]"}};
  result.caption = "A rejection beyond the reach of the toys assumes that their tail is Gaussian.";
  for (const alternative_hypothesis& each : found.alternatives) {
    result.rows.push_back(
        {each.name, fixed_point(each.delta_nll, 2), with_error(each.if_true.mean, each.if_true.spread, 2),
         fixed_point(each.significance, 1), fmt::format("{}{:.2g}", each.exceeding == 0 ? "< " : "", each.p_value),
         with_error(each.if_nominal.mean, each.if_nominal.spread, 2), fixed_point(each.nominal_deviation, 1)});
  }
  return result;
}

inline figure hypothesis_figure(const alternative_hypothesis& entry, const std::string& nominal, std::size_t number) {
  constexpr std::size_t bins = 80;
  real_vector all = entry.if_nominal.values;
  append(all, entry.if_true.values);
  all.push_back(entry.delta_nll);
  const auto [least, most] = std::ranges::minmax(all);
  const double width = 1.1 * std::max(most - least, 1e-3) / bins;
  real_vector edges;
  for (std::size_t k = 0; k <= bins; ++k) edges.push_back(least + width * (static_cast<double>(k) - 3.5));
  double top = 1;
  const auto curve_of = [&](const std::string& name, const toy_distribution& toys, const pen& line) {
    real_vector counts(bins);
    for (const double value : toys.values)
      top = std::max(top, ++counts[static_cast<std::size_t>((value - edges[0]) / width)]);
    return labelled_curve{"toys of " + name, line, outline_of(edges, counts)};
  };
  const std::vector curves{curve_of(nominal, entry.if_nominal, fit_pen),
                           curve_of(entry.name, entry.if_true, component_pen(0))};
  drawing sheet;
  const panel plane(sheet, {90, 16, 520, 400}, {edges.front(), edges.back(), "ΔNLL", 6}, {0, 1.1 * top, "Toys"});
  for (const labelled_curve& each : curves) plane.curve(each.points, each.line);
  plane.line({entry.delta_nll, 0}, {entry.delta_nll, top / 2}, {.width = 2});
  plane.dot(xy{entry.delta_nll, top / 2}, 9);
  plane.frame();
  const double right = draw_legend(sheet, {628, 16, 0, 400}, curves);
  return sheet.finish(fmt::format("hypothesis_{}", number),
                      fmt::format("The NLL of {} less that of {}", entry.name, nominal), right, 484);
}

inline void write_hypotheses(json& out, const hypothesis_comparison& found) {
  json& all = out["hypotheses"];
  all["nominal"] = found.nominal;
  all["toys"] = found.toys;
  for (const alternative_hypothesis& each : found.alternatives) {
    json& entry = all["alternatives"][each.name] = numbers_json({{"delta_nll", each.delta_nll},
                                                                 {"significance", each.significance},
                                                                 {"p_value", each.p_value},
                                                                 {"nominal_deviation", each.nominal_deviation}});
    entry["exceeding"] = each.exceeding;
    entry["converged"] = each.converged;
    for (const auto& [key, toys] : {std::pair{"if_true", &each.if_true}, {"if_nominal", &each.if_nominal}}) {
      entry[key] = numbers_json({{"mean", toys->mean}, {"spread", toys->spread}});
      entry[key]["values"] = toys->values;
    }
  }
}

inline section hypotheses_section(const hypothesis_comparison& found) {
  section result{
      "Hypotheses", [&found](json& out) { write_hypotheses(out, found); }, {hypotheses_table(found)}, found.notes};
  result.figures = [&found] {
    std::vector<figure> all;
    for (const alternative_hypothesis& each : found.alternatives) {
      if (std::isfinite(each.delta_nll)) all.push_back(hypothesis_figure(each, found.nominal, all.size() + 1));
    }
    return all;
  };
  return result;
}

}  // namespace amp::detail
