// Data with error bars, the curves of a fit, and the pulls below them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/matrix.hpp>
#include <amp/report/panel.hpp>
#include <amp/report/pull_cell.hpp>

namespace amp::detail {

inline constexpr pen fit_pen{"#1f3fb0", 2.6};
inline constexpr pen background_pen{"#555", 1.5, "6 4", "#ddd"};
inline constexpr pen guide_pen{"#999", 1, "4 4"};

inline pen component_pen(std::size_t k) {
  constexpr std::array colours{"#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b3294", "#8c6d31", "#99b300"};
  constexpr std::array dashes{"none", "7 3", "2 3", "9 3 2 3"};
  return {colours[k % colours.size()], 1.7, dashes[k / colours.size() % dashes.size()]};
}

struct labelled_curve {
  std::string label;
  pen line;
  std::vector<xy> points;
};

struct histogram_view {
  std::string file_name;
  std::string title;
  std::string x_title;
  std::string y_title;
  real_vector edges;
  real_vector data;
  real_vector data_variance;
  std::vector<pull_cell> pulls;
  std::vector<labelled_curve> curves = {};   ///< The first lies on top.
  std::vector<std::string> bin_labels = {};  ///< In place of the axis.
};

/// Returns its right edge.
inline double draw_legend(drawing& sheet, const box& area, const std::vector<labelled_curve>& entries) {
  const double pitch = std::min(27.0, area.height / static_cast<double>(entries.size() + 1));
  const lettering style{std::min(16.0, 0.8 * pitch), "start"};
  double y = area.top + pitch / 2;
  sheet.line({area.left + 14, y - 8}, {area.left + 14, y + 8});
  sheet.dot(xy{area.left + 14, y}, 7);
  sheet.text({area.left + 36, y}, "data", style);
  double widest = 0;
  for (const auto& [label, line, points] : entries) {
    y += pitch;
    sheet.line({area.left, y}, {area.left + 28, y}, line);
    sheet.text({area.left + 36, y}, label, style);
    widest = std::max(widest, drawing::width_of(label, style.size));
  }
  return area.left + 44 + std::max(widest, 50.0);
}

inline figure histogram_figure(const histogram_view& view) {
  drawing sheet;
  double top = 1e-300;
  double bottom = 0;
  for (std::size_t k = 0; k < view.data.size(); ++k) {
    top = std::max(top, view.data[k] + std::sqrt(view.data_variance[k]));
    bottom = std::min(bottom, view.data[k] - std::sqrt(view.data_variance[k]) + 1e-9);
  }
  for (const labelled_curve& each : view.curves) {
    for (const xy& point : each.points)
      std::tie(bottom, top) = std::pair{std::fmin(bottom, point[1]), std::fmax(top, point[1])};
  }
  const panel main(sheet, {100, 16, 540, 360}, {view.edges.front(), view.edges.back(), "", 7, false},
                   {1.1 * bottom, 1.08 * top, view.y_title});
  for (std::size_t c = 1; c <= view.curves.size(); ++c) {
    const labelled_curve& each = view.curves[c % view.curves.size()];
    main.curve(each.points, each.line, each.label);
  }
  std::vector<xy> points;
  std::vector<xy> bars;
  for (std::size_t k = 0; k < view.data.size(); ++k) {
    const double x = (view.edges[k] + view.edges[k + 1]) / 2;
    const double error = std::sqrt(view.data_variance[k]);
    if (error == 0) continue;
    points.push_back({x, view.data[k]});
    bars.insert(bars.end(), {{x, view.data[k] - error}, {x, view.data[k] + error}, {NAN, NAN}});
  }
  main.curve(bars, {});
  main.dots(points, points.size() > 80 ? 4 : 6);
  main.frame();

  double reach = 3.9;
  for (const pull_cell& bin : view.pulls) reach = std::max(reach, std::min(1.1 * std::abs(bin.pull), 99.0));
  const panel pulls(sheet, {100, 386, 540, 96},
                    {view.edges.front(), view.edges.back(), view.bin_labels.empty() ? view.x_title : "",
                     view.bin_labels.empty() ? 7.0 : 0.0},
                    {-reach, reach, "Pull", 3});
  for (const pull_cell& bin : view.pulls) {
    if (!std::isnan(bin.pull)) pulls.cell(bin.x, {0, bin.pull}, std::abs(bin.pull) > 3 ? "#c0392b" : "#7f94c9");
  }
  for (const double level : {-3, 3}) pulls.level(level, guide_pen);
  pulls.level(0, {.width = 1});
  pulls.frame();
  double below = 66;
  for (std::size_t k = 0; k < view.bin_labels.size(); ++k) {
    sheet.text({pulls.pixel({(view.edges[k] + view.edges[k + 1]) / 2, 0})[0], 490}, view.bin_labels[k],
               {13, "end", -90});
    below = std::max(below, drawing::width_of(view.bin_labels[k], 13) + 16);
  }
  const double right = draw_legend(sheet, {658, 16, 0, 466}, view.curves);
  return sheet.finish(view.file_name, view.title, right, 482 + below);
}

}  // namespace amp::detail
