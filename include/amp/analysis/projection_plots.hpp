// Mass projections and Dalitz plots, as Figs. 2 and 3 of BESIII, JHEP 08 (2022) 196.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/analysis/projections.hpp>
#include <amp/model/labels.hpp>
#include <amp/report/histogram_figure.hpp>

namespace amp::detail {

inline std::string count_title(const mass_projection& mass, const reaction& process) {
  if (mass.degree > 0)
    return fmt::format("Σ P{}({}) / ({:.3g} MeV/c²)", mass.degree, variable_label(mass.angle, process),
                       1000 * (mass.edges[1] - mass.edges[0]));
  if (!square_pair_in(mass.variable).empty())
    return fmt::format("{} / {:.3g}", mass.entries_per_event > 1 ? "Entries" : "Events", mass.edges[1] - mass.edges[0]);
  if (!mass.variable.starts_with('m')) return fmt::format("Events / {:.2g}", mass.edges[1] - mass.edges[0]);
  return fmt::format("{} / ({:.3g} MeV/c²)", mass.entries_per_event > 1 ? "Entries" : "Events",
                     1000 * (mass.edges[1] - mass.edges[0]));
}

inline figure mass_figure(const mass_projection& mass, const amplitude_model& model) {
  const std::string label = variable_label(mass.variable, model.process());
  histogram_view view{
      mass.degree > 0 ? fmt::format("{}_P{}", mass.angle, mass.degree) : mass.variable,
      (mass.degree > 0 ? fmt::format("Moment {} against ", mass.degree) : "") + label.substr(0, label.rfind(" [")),
      label,
      count_title(mass, model.process()),
      mass.edges,
      mass.data,
      mass.data_variance,
      mass.pulls};
  view.curves.push_back({"fit", fit_pen, outline_of(mass.edges, mass.fit)});
  if (std::ranges::count(mass.background, 0) < std::ssize(mass.background))
    view.curves.push_back({"background", background_pen, outline_of(mass.edges, mass.background)});
  for (std::size_t t = 0; mass.components.size() > 1 && t < mass.components.size(); ++t)
    view.curves.push_back({term_label(model, mass.components[t].term), component_pen(t),
                           outline_of(mass.edges, mass.components[t].counts)});
  return histogram_figure(view);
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
    if (std::vector<xy> closed = plot_.boundary; !closed.empty()) {
      closed.push_back(closed.front());
      panel_.curve(closed, {.width = 1.2});
    }
    sheet_.text({area.right() - 18, area.top + 26}, title, {19, "end"});
    panel_.frame();
    const char* kind = square_pair_in(plot_.variables[0]).empty() ? "Dalitz plot: " : "Square Dalitz plot: ";
    return sheet_.finish(file_name_, kind + title, area.right() + margin, 502);
  }

  const dalitz_plot& plot_;
  std::string file_name_;
  drawing sheet_;
  panel panel_;
};

inline std::vector<figure> dalitz_figures(const dalitz_plot& plot, const reaction& process, const std::string& stem) {
  const double highest = std::max(std::ranges::max(plot.fit), plot.events.empty() ? std::ranges::max(plot.data) : 0);
  dalitz_sheet data(plot, process, stem + "_data");
  return {plot.events.empty() ? data.counts(plot.data, highest, "data") : data.dots("data"),
          dalitz_sheet(plot, process, stem + "_fit").counts(plot.fit, highest, "fit"),
          dalitz_sheet(plot, process, stem + "_pulls").pulls("pulls")};
}

}  // namespace amp::detail
