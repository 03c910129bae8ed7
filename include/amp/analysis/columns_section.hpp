// The plots of decay times and other columns, and the numbers behind them.
#pragma once

#include <string>
#include <vector>

#include <amp/analysis/column_projection.hpp>
#include <amp/report/histogram_figure.hpp>
#include <amp/report/result_json.hpp>
#include <amp/report/section.hpp>

namespace amp::detail {

inline figure column_figure(const column_projection& found, std::size_t number) {
  histogram_view view{fmt::format("column{}", number + 1),
                      found.is_asymmetry ? found.count_label : found.label.substr(0, found.label.rfind(" [")),
                      found.label,
                      found.count_label,
                      found.edges,
                      found.data,
                      found.data_variance,
                      found.pulls};
  view.curves.push_back({"fit", fit_pen, outline_of(found.edges, found.fit)});
  for (std::size_t c = 0; found.components.size() > 1 && c < found.components.size(); ++c)
    view.curves.push_back(
        {found.components[c].term, component_pen(c), outline_of(found.edges, found.components[c].counts)});
  return histogram_figure(view);
}

inline section columns_section(const std::vector<column_projection>& all) {
  section result{"Columns"};
  result.figures = [&all] {
    return mapped(all, [&](const column_projection& each) { return column_figure(each, &each - all.data()); });
  };
  result.caption = "The curves are from events that were simulated with the fitted model.";
  result.histograms = [&all](json& out) {
    for (const column_projection& each : all) {
      json entry{{"variable", each.variable}, {"label", each.label}, {"count_label", each.count_label}};
      add_histogram(entry, each.edges, each.data, each.data_variance, each.fit, each.pulls);
      for (const auto& [name, counts] : each.components) entry["components"][name]["counts"] = counts;
      out["columns"].push_back(entry);
    }
  };
  return result;
}

}  // namespace amp::detail
