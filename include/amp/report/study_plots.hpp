// The plots of scans, limits and toys.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string>
#include <vector>

#include <amp/inference/profile_scan.hpp>
#include <amp/inference/toys.hpp>
#include <amp/inference/upper_limit.hpp>
#include <amp/report/histogram_figure.hpp>

namespace amp::detail {

/// "Kst892.mass [GeV/c²]".
inline std::string parameter_label(const std::string& name) {
  if (name.ends_with(".mass")) return name + " [GeV/c²]";
  if (name.ends_with(".width")) return name + " [GeV]";
  return name.ends_with("phase") ? name + " [rad]" : name;
}

/// A fraction is told from a parameter by more than its name.
inline std::string quantity_label(const std::string& name, quantity_kind kind) {
  return kind == quantity_kind::fraction || kind == quantity_kind::group ? "fraction of " + name : name;
}

/// The total error of what an interval is of.
inline double error_of(const interval& found, const fit_summary& fit) {
  return found.kind == quantity_kind::parameter ? fit.total_error(found.parameter) : found.derived_error;
}

inline plot_axis scanned_axis(const profile_scan& scanned, std::size_t a) {
  const interval& found = scanned.intervals[a];
  return {scanned.values[a].front(), scanned.values[a].back(),
          parameter_label(quantity_label(found.parameter, found.kind)), 4.5};
}

/// Wide enough for a long name under its centre.
inline double width_for(const plot_axis& x, const box& area, double margin) {
  return std::max(area.right() + margin, area.left + (area.width + drawing::width_of(x.title, 20)) / 2);
}

inline figure profile_figure(const profile_scan& scanned, const fit_summary& fit) {
  drawing sheet;
  const interval& found = scanned.intervals[0];
  const double error = error_of(found, fit);
  std::vector<xy> points;
  std::vector<xy> parabola;
  double top = 1.5;
  for (std::size_t k = 0; k < scanned.delta_nll.size(); ++k) {
    const double x = scanned.values[0][k];
    points.push_back({x, std::isfinite(scanned.delta_nll[k]) ? 2 * scanned.delta_nll[k] : NAN});
    top = std::fmax(top, points.back()[1]);
  }
  const plot_axis x = scanned_axis(scanned, 0);
  for (int k = 0; k <= 200; ++k) {
    const double value = std::lerp(x.low, x.high, k / 200.0);
    const double height = square((value - found.value) / error);
    parabola.push_back({value, height < 1.05 * top ? height : NAN});
  }
  const box area{90, 16, 520, 400};
  const panel plane(sheet, area, x, {std::min(0.0, 2 * std::ranges::min(scanned.delta_nll)), 1.05 * top, "2 ΔNLL"});
  plane.cell({found.value - found.lower, found.value + found.upper}, {0, 1}, "#d5def5");
  for (const double level : {1, 4, 9}) {
    if (level < top) plane.level(level, guide_pen);
  }
  plane.curve(parabola, {"#d55e00", 1.5, "6 4"});
  plane.curve(points, fit_pen);
  for (const std::size_t k : scanned.failed) plane.dot(points[k], 9, "#c0392b");
  plane.frame();
  return sheet.finish("scan", "The profile, its interval, and the parabola of the fit's error (dashed)",
                      width_for(x, area, 36), 484);
}

/// Where the scan crosses a level, as segments between the edges of each cell.
inline std::vector<xy> contour_of(const profile_scan& scanned, double level) {
  const real_vector& x = scanned.values[0];
  const real_vector& y = scanned.values[1];
  std::vector<xy> segments;
  for (std::size_t cell = 0; cell < (x.size() - 1) * (y.size() - 1); ++cell) {
    const std::size_t i = cell / (y.size() - 1);
    const std::size_t j = cell % (y.size() - 1);
    const std::array<std::array<std::size_t, 2>, 5> corners{{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}, {i, j}}};
    const auto height = [&](std::size_t c) {
      return std::fmin(scanned.delta_nll[corners[c][0] * y.size() + corners[c][1]], 1e9) - level;
    };
    for (std::size_t c = 0; c < 4; ++c) {
      if ((height(c) < 0) == (height(c + 1) < 0)) continue;
      const double share = height(c) / (height(c) - height(c + 1));
      segments.push_back({std::lerp(x[corners[c][0]], x[corners[c + 1][0]], share),
                          std::lerp(y[corners[c][1]], y[corners[c + 1][1]], share)});
      if (segments.size() % 3 == 2) segments.push_back({NAN, NAN});
    }
  }
  return segments;
}

inline figure contour_figure(const profile_scan& scanned) {
  drawing sheet;
  const box area{110, 16, 440, 440};
  const panel plane(sheet, area, scanned_axis(scanned, 0), scanned_axis(scanned, 1));
  const colour_scale colour{{0, 20, "2 ΔNLL", 4}};
  const auto around = [](const real_vector& values, std::size_t k) {
    return xy{values[k] - (values[1] - values[0]) / 2, values[k] + (values[1] - values[0]) / 2};
  };
  for (std::size_t k = 0; k < scanned.delta_nll.size(); ++k) {
    const double shown = std::ranges::count(scanned.failed, k) == 0 ? 2 * scanned.delta_nll[k] : NAN;
    plane.cell(around(scanned.values[0], k / scanned.values[1].size()),
               around(scanned.values[1], k % scanned.values[1].size()), colour(shown));
  }
  for (const double content : {0.6827, 0.9545}) plane.curve(contour_of(scanned, -std::log(1 - content)), {.width = 2});
  plane.dot(xy{scanned.intervals[0].value, scanned.intervals[1].value}, 9);
  plane.frame();
  colour.draw_beside(sheet, area);
  return sheet.finish("scan", "The profile, with the regions of 68.3 % and 95.4 % confidence",
                      width_for(scanned_axis(scanned, 0), area, 124), 524);
}

inline figure limit_figure(const upper_limit_result& limit, std::size_t number) {
  drawing sheet;
  const panel plane(sheet, {90, 16, 520, 400}, {0, limit.points.back(), quantity_label(limit.name, limit.kind), 5},
                    {0, 1.08, "Likelihood"});
  const auto line_of = [&](const real_vector& values) {
    std::vector<xy> points;
    for (const double y : values) points.push_back({limit.points[points.size()], y});
    return points;
  };
  plane.cell({0, limit.value}, {0, 1.08}, "#e6ebf9");
  if (limit.options.relative_error > 0) plane.curve(line_of(limit.likelihood), {"#d55e00", 1.5, "6 4"});
  plane.curve(line_of(limit.smeared), fit_pen);
  plane.frame();
  return sheet.finish(
      fmt::format("limit_{}", number),
      fmt::format("The limit on {}{}", quantity_label(limit.name, limit.kind),
                  limit.options.relative_error > 0 ? ", and the likelihood before its smearing (dashed)" : ""),
      650, 484);
}

/// Pulls from −5 to 5; those beyond go into the outer bins.
struct pull_histogram {
  std::string name;
  const pull_summary* summary;
  real_vector edges = {};
  real_vector counts = real_vector(25);

  static std::vector<pull_histogram> all_of(const pull_study& study) {
    std::vector<pull_histogram> all;
    for (const auto& p : study.parameters) all.push_back({p.name, &p});
    for (const auto& p : study.fractions) all.push_back({"fraction of " + p.name, &p});
    for (const auto& p : study.groups) all.push_back({"fraction of " + p.name, &p});
    for (const auto& p : study.derived) all.push_back({p.name, &p});
    for (auto& each : all) {
      const auto bins = static_cast<double>(each.counts.size());
      for (std::size_t k = 0; k <= each.counts.size(); ++k)
        each.edges.push_back(10 * static_cast<double>(k) / bins - 5);
      for (const double pull : each.summary->pulls())
        ++each.counts[static_cast<std::size_t>(std::clamp((pull + 5) / 10 * bins, 0.0, bins - 1))];
    }
    return all;
  }
};

inline figure pull_overview_figure(const std::vector<pull_histogram>& all) {
  drawing sheet;
  double margin = 0;
  double reach = 0.5;
  for (const auto& each : all) {
    margin = std::max(margin, drawing::width_of(each.name, 15) + 16);
    reach = std::fmax(reach, 1.1 * std::max(std::abs(each.summary->mean) + each.summary->mean_error,
                                            std::abs(each.summary->width - 1) + each.summary->width_error));
  }
  const auto count = static_cast<double>(all.size());
  const double height = 22 * count + 22;
  for (const bool of_width : {false, true}) {
    const double ideal = of_width ? 1 : 0;
    const panel plane(sheet, {margin + 290 * ideal, 16, 260, height},
                      {ideal - reach, ideal + reach, of_width ? "Width of the pulls" : "Mean of the pulls", 4},
                      {count, -1, "", 0});
    plane.line({ideal, -1}, {ideal, count}, guide_pen);
    for (double row = 0; const auto& each : all) {
      const double value = of_width ? each.summary->width : each.summary->mean;
      const double error = of_width ? each.summary->width_error : each.summary->mean_error;
      plane.line({value - error, row}, {value + error, row}, fit_pen);
      plane.dot(xy{value, row}, 8, fit_pen.colour);
      if (!of_width) sheet.text({margin - 8, plane.pixel({0, row})[1]}, each.name, {15, "end"});
      ++row;
    }
    plane.frame();
  }
  return sheet.finish("toys", "The means and widths of the pulls", margin + 574, height + 84);
}

inline figure pull_histograms_figure(const std::vector<pull_histogram>& all) {
  constexpr std::size_t across = 4;
  drawing sheet;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const pull_histogram& each = all[k];
    const std::size_t row = k / across;
    const box area{50 + 260 * static_cast<double>(k % across), 30 + 190 * static_cast<double>(row), 200, 126};
    const double peak = static_cast<double>(each.summary->pulls().size()) * (each.edges[1] - each.edges[0]) /
                        std::sqrt(2 * std::numbers::pi);
    const panel plane(sheet, area, {-5, 5, "", 5},
                      {0, 1.15 * std::max({peak, std::ranges::max(each.counts), 1.0}), "", 3}, 13);
    plane.curve(outline_of(each.edges, each.counts), {fit_pen.colour, 1.3, "none", "#d5def5"});
    std::vector<xy> gaussian;
    for (int step = -50; step <= 50; ++step) gaussian.push_back({step / 10.0, peak * std::exp(-step * step / 200.0)});
    plane.curve(gaussian, {"#d55e00", 1.8});
    plane.frame();
    sheet.text({area.left + 100, area.top - 13}, each.name,
               {std::min(14.0, 14 * 220 / drawing::width_of(each.name, 14))});
  }
  const std::size_t rows = (all.size() + across - 1) / across;
  return sheet.finish("toy_pulls", "The pulls, beside a unit Gaussian",
                      260 * static_cast<double>(std::min(all.size(), across)) + 10, 190 * static_cast<double>(rows));
}

}  // namespace amp::detail
