// Mass projections and Dalitz plots, as Figs. 2 and 3 of BESIII, JHEP 08 (2022) 196.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/analysis/projections.hpp>
#include <amp/report/labels.hpp>
#include <amp/report/panel.hpp>

namespace amp::detail {

inline constexpr pen fit_pen{"#1f3fb0", 2.6};
inline constexpr pen background_pen{"#555", 1.5, "6 4", "#ddd"};
inline constexpr pen guide_pen{"#999", 1, "4 4"};

inline pen component_pen(std::size_t k) {
  constexpr std::array colours{"#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b3294", "#8c6d31", "#99b300"};
  constexpr std::array dashes{"none", "7 3", "2 3", "9 3 2 3"};
  return {colours[k % colours.size()], 1.7, dashes[k / colours.size() % dashes.size()]};
}

inline std::string count_title(const mass_projection& mass) {
  return fmt::format("{} / ({:.3g} MeV/c²)", mass.entries_per_event > 1 ? "Entries" : "Events",
                     1000 * (mass.edges[1] - mass.edges[0]));
}

/// Returns its right edge.
inline double draw_legend(drawing& sheet, const box& area, const std::vector<std::pair<std::string, pen>>& entries) {
  const double pitch = std::min(27.0, area.height / static_cast<double>(entries.size() + 1));
  const lettering style{std::min(16.0, 0.8 * pitch), "start"};
  double y = area.top + pitch / 2;
  sheet.line({area.left + 14, y - 8}, {area.left + 14, y + 8});
  sheet.dot(xy{area.left + 14, y}, 7);
  sheet.text({area.left + 36, y}, "data", style);
  double widest = 0;
  for (const auto& [label, line] : entries) {
    y += pitch;
    sheet.line({area.left, y}, {area.left + 28, y}, line);
    sheet.text({area.left + 36, y}, label, style);
    widest = std::max(widest, drawing::width_of(label, style.size));
  }
  return area.left + 44 + std::max(widest, 50.0);
}

inline figure mass_figure(const mass_projection& mass, const amplitude_model& model) {
  drawing sheet;
  double top = std::ranges::max(mass.fit);
  double bottom = 0;
  for (std::size_t k = 0; k < mass.data.size(); ++k) {
    top = std::max(top, mass.data[k] + std::sqrt(mass.data_variance[k]));
    bottom = std::min(bottom, mass.data[k] - std::sqrt(mass.data_variance[k]) + 1e-9);
  }
  for (const auto& part : mass.components) top = std::max(top, std::ranges::max(part.counts));
  const std::string label = variable_label(mass.variable, model.process());
  const panel main(sheet, {100, 16, 540, 360}, {mass.edges.front(), mass.edges.back(), "", 7, false},
                   {1.1 * bottom, 1.08 * top, count_title(mass)});
  std::vector<std::pair<std::string, pen>> legend{{"fit", fit_pen}};
  if (std::ranges::max(mass.background) > 0) {
    main.steps(mass.edges, mass.background, background_pen);
    legend.emplace_back("background", background_pen);
  }
  for (std::size_t t = 0; mass.components.size() > 1 && t < mass.components.size(); ++t) {
    main.steps(mass.edges, mass.components[t].counts,
               legend.emplace_back(term_label(model, mass.components[t].term), component_pen(t)).second);
  }
  main.steps(mass.edges, mass.fit, fit_pen);
  std::vector<xy> points;
  std::vector<xy> bars;
  for (std::size_t k = 0; k < mass.data.size(); ++k) {
    const double x = (mass.edges[k] + mass.edges[k + 1]) / 2;
    const double error = std::sqrt(mass.data_variance[k]);
    if (error == 0) continue;
    points.push_back({x, mass.data[k]});
    bars.insert(bars.end(), {{x, mass.data[k] - error}, {x, mass.data[k] + error}, {NAN, NAN}});
  }
  main.curve(bars, {});
  main.dots(points, points.size() > 80 ? 4 : 6);
  main.frame();

  double reach = 3.9;
  for (const pull_cell& bin : mass.pulls) reach = std::max(reach, std::min(1.1 * std::abs(bin.pull), 99.0));
  const panel pulls(sheet, {100, 386, 540, 96}, {mass.edges.front(), mass.edges.back(), label, 7},
                    {-reach, reach, "Pull", 3});
  for (const pull_cell& bin : mass.pulls) {
    if (!std::isnan(bin.pull)) pulls.cell(bin.x, {0, bin.pull}, std::abs(bin.pull) > 3 ? "#c0392b" : "#7f94c9");
  }
  for (const double level : {-3, 3}) pulls.level(level, guide_pen);
  pulls.level(0, {.width = 1});
  pulls.frame();
  const double right = draw_legend(sheet, {658, 16, 0, 466}, legend);
  return sheet.finish(mass.variable, label.substr(0, label.rfind(" [")), right, 548);
}

class dalitz_sheet {
 public:
  dalitz_sheet(const dalitz_plot& plot, const reaction& process, std::string file_name)
      : plot_(plot), file_name_(std::move(file_name)), panel_(sheet_, area, axis(0, process), axis(1, process)) {}

  figure dots(const std::string& title) {
    panel_.dots(plot_.events, plot_.events.size() > 2000 ? 2.4 : 3.2);
    return finish(title, 30);
  }

  figure counts(const real_vector& values, double highest, const std::string& title) {
    const colour_scale colour{{0, highest, "Entries per bin"}};
    const auto& [x, y] = plot_.edges;
    for (std::size_t k = 0; k < values.size(); ++k) {
      const std::size_t i = k / (y.size() - 1);
      const std::size_t j = k % (y.size() - 1);
      if (values[k] != 0) panel_.cell({x[i], x[i + 1]}, {y[j], y[j + 1]}, colour(values[k]));
    }
    colour.draw_beside(sheet_, area);
    return finish(title, 124);
  }

  figure pulls(const std::string& title) {
    const colour_scale colour{{-4, 4, "(data − fit) / σ", 4}, true};
    if (!plot_.boundary.empty()) sheet_.begin_clip(file_name_, panel_.pixels(plot_.boundary));
    for (const pull_cell& cell : plot_.pulls) panel_.cell(cell.x, cell.y, colour(cell.pull));
    if (!plot_.boundary.empty()) sheet_.end_clip();
    colour.draw_beside(sheet_, area);
    return finish(title, 124);
  }

 private:
  static constexpr box area{84, 16, 420, 420};

  [[nodiscard]] plot_axis axis(std::size_t a, const reaction& process) const {
    const real_vector& edges = plot_.edges[a];
    const double margin = 0.04 * (edges.back() - edges.front());
    return {edges.front() - margin, edges.back() + margin, variable_label(plot_.variables[a], process), 5};
  }

  figure finish(const std::string& title, double margin) {
    if (!plot_.boundary.empty())
      sheet_.path(drawing::path_through(panel_.pixels(plot_.boundary)) + "Z", {.width = 1.2});
    sheet_.text({area.right() - 18, area.top + 26}, title, {19, "end"});
    panel_.frame();
    return sheet_.finish(file_name_, "Dalitz plot: " + title, area.right() + margin, 502);
  }

  const dalitz_plot& plot_;
  std::string file_name_;
  drawing sheet_;
  panel panel_;
};

inline std::vector<figure> dalitz_figures(const dalitz_plot& plot, const reaction& process) {
  const double highest = std::max(std::ranges::max(plot.fit), plot.events.empty() ? std::ranges::max(plot.data) : 0);
  dalitz_sheet data(plot, process, "dalitz_data");
  return {plot.events.empty() ? data.counts(plot.data, highest, "data") : data.dots("data"),
          dalitz_sheet(plot, process, "dalitz_fit").counts(plot.fit, highest, "fit"),
          dalitz_sheet(plot, process, "dalitz_pulls").pulls("pulls")};
}

}  // namespace amp::detail
