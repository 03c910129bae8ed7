// The section of projections, and the numbers behind its plots. docs/report.md lists the keys, and examples/redraw.py
// reads them.
#pragma once

#include <string>

#include <amp/analysis/projection_plots.hpp>
#include <amp/report/result_json.hpp>
#include <amp/report/section.hpp>

namespace amp::detail {

inline json axis_json(const std::string& variable, const real_vector& edges, const reaction& process) {
  json axis;
  axis["variable"] = variable;
  axis["label"] = variable_label(variable, process);
  axis["edges"] = edges;
  return axis;
}

inline json mass_json(const mass_projection& mass, const amplitude_model& model) {
  json out = axis_json(mass.variable, mass.edges, model.process());
  out["count_label"] = count_title(mass, model.process());
  if (mass.degree > 0) out.update(json{{"angle", mass.angle}, {"degree", mass.degree}});
  add_histogram(out, mass.edges, mass.data, mass.data_variance, mass.fit, mass.pulls);
  out["background"] = mass.background;
  for (const auto& [term, counts] : mass.components) {
    out["components"][term]["label"] = term_label(model, term);
    out["components"][term]["counts"] = counts;
  }
  return out;
}

inline json dalitz_json(const dalitz_plot& plot, const reaction& process) {
  json out;
  for (std::size_t a = 0; a < 2; ++a) out["axes"].push_back(axis_json(plot.variables[a], plot.edges[a], process));
  out["data"] = rows_json(plot.data, plot.edges[1].size() - 1);
  out["fit"] = rows_json(plot.fit, plot.edges[1].size() - 1);
  for (const auto& [x, y, pull] : plot.pulls)
    out["pulls"].push_back(
        numbers_json({{"x_low", x[0]}, {"x_high", x[1]}, {"y_low", y[0]}, {"y_high", y[1]}, {"pull", pull}}));
  out["boundary"] = json::array();
  for (const auto& [x, y] : plot.boundary) out["boundary"].push_back(real_vector{x, y});
  return out;
}

inline section projections_section(const fit_projections& found, const amplitude_model& model) {
  section result{"Projections"};
  result.figures = [&] {
    std::vector<figure> all =
        mapped(found.masses, [&](const mass_projection& mass) { return mass_figure(mass, model); });
    append(all, dalitz_figures(found.plane, model.process(), "dalitz"));
    if (found.square) append(all, dalitz_figures(*found.square, model.process(), "square_dalitz"));
    for (const mass_projection& moment : found.moments) all.push_back(mass_figure(moment, model));
    return all;
  };
  result.caption =
      "The terms interfere, so they need not sum to the fit. For the pulls, bins are merged until they hold ten "
      "events.";
  result.histograms = [&](json& out) {
    for (const auto& mass : found.masses) out["masses"].push_back(mass_json(mass, model));
    for (const auto& moment : found.moments) out["moments"].push_back(mass_json(moment, model));
    out["dalitz"] = dalitz_json(found.plane, model.process());
    if (found.square) out["square_dalitz"] = dalitz_json(*found.square, model.process());
  };
  return result;
}

}  // namespace amp::detail
