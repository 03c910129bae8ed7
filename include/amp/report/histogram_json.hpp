// The numbers behind a report's plots. docs/report.md lists the keys, and examples/redraw.py reads them.
#pragma once

#include <string>

#include <amp/io/result_json.hpp>
#include <amp/report/projection_plots.hpp>
#include <amp/report/study_plots.hpp>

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
  out["count_label"] = count_title(mass);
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

/// Empty if there are no histograms.
inline std::string histograms_text(const amplitude_model& model, const fit_projections* projections,
                                   const toy_study* toys) {
  if (projections == nullptr && toys == nullptr) return {};
  json out;
  out["format"] = 1;
  out["channel"] = reaction_label(model.process());
  if (projections != nullptr) {
    for (const auto& mass : projections->masses) out["masses"].push_back(mass_json(mass, model));
    out["dalitz"] = dalitz_json(projections->plane, model.process());
  }
  for (const auto& each : toys != nullptr ? pull_histogram::all_of(*toys) : std::vector<pull_histogram>{}) {
    out["toy_pulls"][each.name]["edges"] = each.edges;
    out["toy_pulls"][each.name]["counts"] = each.counts;
  }
  return text_of(out, -1);
}

}  // namespace amp::detail
