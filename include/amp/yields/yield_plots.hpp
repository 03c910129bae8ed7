// The plots of a yield fit.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/report/histogram_figure.hpp>
#include <amp/report/result_json.hpp>
#include <amp/yields/spectrum_data.hpp>
#include <amp/yields/yield_projections.hpp>

namespace amp::detail {

inline std::string axis_title(const observable& axis) {
  return (axis.label.empty() ? axis.name : axis.label) + (axis.unit.empty() ? "" : " [" + axis.unit + "]");
}

inline std::string count_title(const yield_projection& view) {
  if (!view.labels.empty()) return "Observed and expected";
  const double width = view.edges[1] - view.edges[0];
  const std::string& unit = view.axis.unit;
  if (unit == "GeV" || unit == "GeV/c" || unit == "GeV/c²")
    return fmt::format("Events / ({:.3g} M{})", 1000 * width, unit.substr(1));
  return unit.empty() ? fmt::format("Events / {:.3g}", width) : fmt::format("Events / ({:.3g} {})", width, unit);
}

inline figure yield_figure(const yield_projection& view, std::size_t number) {
  histogram_view plot{fmt::format("projection_{}", number),
                      view.labels.empty() ? view.part + ": " + axis_title(view.axis) : view.part,
                      view.labels.empty() ? axis_title(view.axis) : "Row of " + view.part,
                      count_title(view),
                      view.edges,
                      view.data,
                      view.data_variance,
                      view.pulls};
  if (view.curves.empty()) {
    if (view.labels.size() <= 40) plot.bin_labels = view.labels;
    plot.curves.push_back({"fit", fit_pen, outline_of(view.edges, view.fit)});
    return histogram_figure(plot);
  }
  const auto line_of = [&](const real_vector& values) {
    std::vector<xy> points;
    for (const double y : values)
      points.push_back({std::lerp(view.axis.low, view.axis.high,
                                  (static_cast<double>(points.size()) + 0.5) / static_cast<double>(values.size())),
                        y});
    return points;
  };
  real_vector total(view.curves[0].values.size());
  for (const data_column& each : view.curves) add_scaled(total, 1, each.values);
  plot.curves.push_back({"fit", fit_pen, line_of(total)});
  for (std::size_t c = 0; view.curves.size() > 1 && c < view.curves.size(); ++c)
    plot.curves.push_back({view.curves[c].name, component_pen(c), line_of(view.curves[c].values)});
  return histogram_figure(plot);
}

/// The first events of a spectrum, in its first two observables.
inline figure scatter_figure(const spectrum& part, const data_table& events, std::size_t number) {
  constexpr std::size_t most_points = 5000;
  const spectrum_rows rows(part, events);
  std::vector<xy> points;
  for (std::size_t r = 0; r < events.size() && points.size() < most_points; ++r) {
    if (rows.is_inside(r)) points.push_back({rows.x(0, r), rows.x(1, r)});
  }
  drawing sheet;
  const auto axis = [&](std::size_t a) {
    return plot_axis{part.axes()[a].low, part.axes()[a].high, axis_title(part.axes()[a]), 5};
  };
  const panel plane(sheet, {100, 16, 466, 466}, axis(0), axis(1));
  plane.dots(points, points.size() > 2000 ? 2.4 : 3.2);
  plane.frame();
  return sheet.finish(fmt::format("events_{}", number), fmt::format("{}: {} events", part.name(), points.size()), 596,
                      548);
}

inline json projection_json(const yield_projection& view) {
  json out;
  out["part"] = view.part;
  out["variable"] = view.axis.name;
  out["label"] = axis_title(view.axis);
  out["count_label"] = count_title(view);
  if (!view.labels.empty()) out["rows"] = view.labels;
  add_histogram(out, view.edges, view.data, view.data_variance, view.fit, view.pulls);
  for (const auto& [name, values] : view.curves) out["curves"][name] = values;
  return out;
}

}  // namespace amp::detail
