#pragma once

#include <algorithm>
#include <cmath>

#include <amp/report/measurement_tables.hpp>
#include <amp/report/veil.hpp>
#include <amp/yields/yield_json.hpp>
#include <amp/yields/yield_plots.hpp>
#include <amp/yields/yield_results.hpp>

namespace amp {
namespace detail {

/// The numbers of events are sums of the true yields.
inline bool hides_counts(const yield_fit& fit) { return !hidden_names(fit.parameters).empty(); }

inline table parts_table(const yield_fit& fit) {
  table result{"data", "Data", {"part", "source", "events or rows", "sum of weights", "outside the range"}, 2};
  for (const auto& [name, source, events, weight, left_out] : fit.likelihood.summaries()) {
    result.rows.push_back({name, source, fixed_point(events, 0), weight != events ? fmt::format("{:.6g}", weight) : "",
                           left_out > 0 ? fixed_point(left_out, 0) : ""});
    if (hides_counts(fit)) result.rows.back() = {name, source, "withheld", "", ""};
  }
  result.drop_empty_columns();
  if (fit.degrees_of_freedom > 0)
    result.caption = fmt::format("The projections have χ² = {:.1f} for about {:.0f} degrees of freedom (p = {:.2g}).",
                                 fit.chi2, fit.degrees_of_freedom, fit.p_value);
  return result;
}

inline section data_section(const yield_fit& fit) {
  const auto write = [&fit](json& out) {
    for (const auto& [name, source, events, weight, left_out] : fit.likelihood.summaries()) {
      json& entry =
          out["parts"][name] = {{"data", source}, {"events", events}, {"weight", weight}, {"left_out", left_out}};
      if (hides_counts(fit)) entry["events"] = entry["weight"] = nullptr;
    }
    out["goodness"] = {
        {"chi2", fit.chi2}, {"degrees_of_freedom", fit.degrees_of_freedom}, {"chi2_p_value", fit.p_value}};
  };
  return {"", write, {parts_table(fit)}};
}

inline section projections_section(const yield_fit& fit) {
  section result{"Projections"};
  const auto views = std::make_shared<std::vector<yield_projection>>();
  result.figures = [&fit, views] {
    std::vector<figure> figures;
    for (const yield_projection& view : * views = project(fit.likelihood))
      figures.push_back(yield_figure(view, figures.size() + 1));
    for (std::size_t k = 0; k < fit.model().parts().size(); ++k) {
      const auto* events = std::get_if<spectrum>(&fit.model().parts()[k]);
      const data_table& data = fit.likelihood.tables()[k];
      if (events != nullptr && events->axes().size() > 1 && !data.has("count") && !data.has("weight"))
        figures.push_back(scatter_figure(*events, data, k + 1));
    }
    return figures;
  };
  const auto has_events = [](const fitted_part& part) { return !std::holds_alternative<gaussian_values>(part); };
  if (std::ranges::any_of(fit.model().parts(), has_events))
    result.caption = "For the pulls, bins are merged until they expect five events.";
  result.histograms = [views](json& out) {
    out["projections"] = mapped(*views, projection_json);
  };  // after the figures
  return result;
}

AMP_INLINE document yield_document(const yield_model& model, const yield_fit* fit, const study_results& studies) {
  section of_model{.title = "Model", .listing = [&model] { return describe(model); }};
  of_model.write = [&model](json& out) {
    for (const auto& [name, value] : model.results()) out["derived"][name]["value"] = model.value_of(value);
    out["model"] = {{"parts", structure_json(model)}, {"parameters", states_json(model, model.declared())}};
  };
  const std::vector<std::string> names = part_names(model);
  document all{"Fit of " + (names.size() > 4 ? std::to_string(names.size()) + " parts" : joined(names, ", ")),
               {of_model}};
  if (fit == nullptr) return all;
  std::vector<named_measurement> values = fit->values;
  if (studies.systematics) studies.systematics->add_to(values);
  const yield_problem at(model);
  append(all.sections,
         {data_section(*fit), values_section(*fit, values, with_close_points(at.quantities({}), at, *fit))});
  if (std::isfinite(fit->nll) && !hides_counts(*fit)) all.sections.push_back(projections_section(*fit));
  return all;
}

/// Gives the whole document to `render`.
auto rendered(const yield_results& results, const auto& render) {
  study_results studies{results.fit,  results.intervals, {}, {}, results.limits, results.scan, {},
                        results.toys, results.origin};
  if (!results.significances.empty()) studies.significance = {results.significances, {}};
  studies = veil(results.fit ? yield_problem(*results.fit) : yield_problem(results.model))(studies);
  const yield_model model = shown_model(results.final_model());
  const std::optional<yield_fit> fit = results.fit ? std::optional(shown_fit(*results.fit)) : std::nullopt;
  return render(with_studies(yield_document(model, fit ? &*fit : nullptr, studies), model.parameters(), studies));
}

}  // namespace detail

AMP_INLINE std::string to_json(const yield_results& results) { return detail::rendered(results, detail::json_text); }

AMP_INLINE report_files make_report(const yield_results& results) { return detail::rendered(results, detail::page_of); }

AMP_INLINE std::string summary(const yield_results& results) {
  return detail::rendered(results, [](const detail::document& all) { return detail::terminal_text(all.sections); });
}

AMP_INLINE std::vector<std::string> restore(yield_model& model, const std::filesystem::path& result) {
  yield_model restored = model;
  std::vector<std::string> notes;
  detail::read_result(result, [&](const detail::json& saved) { notes = detail::restore_yields(restored, saved); });
  model = restored;
  return notes;
}

}  // namespace amp
