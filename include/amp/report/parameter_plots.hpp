// The correlations of a fit, and the Argand plots of its spline waves.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <numbers>
#include <string>
#include <vector>

#include <amp/core/cubic_spline.hpp>
#include <amp/fit/fit.hpp>
#include <amp/report/histogram_figure.hpp>

namespace amp::detail {

inline figure correlation_figure(const fit_summary& fit) {
  drawing sheet;
  const auto count = static_cast<double>(fit.floating.size());
  const double pitch = std::clamp(620 / count, 10.0, 44.0);
  const double size = std::min(15.0, 0.85 * pitch);
  double margin = 0;
  for (const auto& name : fit.floating) margin = std::max(margin, drawing::width_of(name, size) + 14);
  const box area{margin, 16, count * pitch, count * pitch};
  const colour_scale colour{{-1, 1, "Correlation", 4}, true};
  const real_matrix total = fit.total_covariance();
  for (std::size_t i = 0; i < fit.floating.size(); ++i) {
    const double along = (static_cast<double>(i) + 0.5) * pitch;
    for (std::size_t j = 0; j < fit.floating.size(); ++j) {
      const double correlation = total(i, j) / std::sqrt(total(i, i) * total(j, j));
      const xy centre{area.left + (static_cast<double>(j) + 0.5) * pitch, area.top + along};
      sheet.cell({centre[0] - pitch / 2, centre[1] - pitch / 2, pitch, pitch}, colour(correlation));
      if (pitch > 34 && i != j && !std::isnan(correlation))
        sheet.text(centre, printed_number(fixed_point(correlation, 2)), {0.29 * pitch});
    }
    sheet.text({area.left - 6, area.top + along}, fit.floating[i], {size, "end"});
    sheet.text({area.left + along, area.bottom() + 6}, fit.floating[i], {size, "end", -90});
  }
  const box beside{area.left, area.top, area.width, std::max(area.height, 160.0)};
  colour.draw_beside(sheet, beside);
  return sheet.finish("correlations", "Correlations of the parameters", area.right() + 124,
                      std::max(area.bottom() + margin, beside.bottom() + 16));
}

/// A spline wave's value at a knot, and its ellipse of one standard deviation along each axis.
struct knot_value {
  xy value;
  std::vector<xy> ellipse;
};

inline knot_value knot_value_of(const coupling& knot, const fit_result& fit) {
  const auto full_name = [&](const parameter& p, const char* suffix) {
    return p.name.find('.') == std::string::npos ? knot.name() + suffix : p.name;
  };
  const std::array names{full_name(knot.magnitude(), ".magnitude"), full_name(knot.phase(), ".phase")};
  const double magnitude = fit.value(names[0]);
  const std::complex<double> turn = std::polar(1.0, fit.value(names[1]));
  const auto place = [&](std::size_t k) -> std::size_t {
    return std::ranges::find(fit.floating, names[k]) - fit.floating.begin();
  };
  const xy errors{fit.total_error(names[0]), fit.total_error(names[1])};
  const double correlation =
      errors[0] * errors[1] > 0 ? fit.total_covariance()(place(0), place(1)) / (errors[0] * errors[1]) : 0;
  knot_value result{{magnitude * turn.real(), magnitude * turn.imag()}, {}};
  for (int k = 0; k <= 36; ++k) {
    const double angle = k * std::numbers::pi / 18;
    const auto point = turn * std::complex(magnitude + errors[0] * std::cos(angle),
                                           magnitude * errors[1] * std::cos(angle - std::acos(correlation)));
    result.ellipse.push_back({point.real(), point.imag()});
  }
  return result;
}

inline figure argand_figure(const std::string& resonance, const std::map<double, knot_value>& knots,
                            std::size_t number) {
  real_vector masses;
  std::array<real_vector, 2> parts;
  xy low{0, 0};
  xy high{0, 0};
  for (const auto& [mass, knot] : knots) {
    masses.push_back(mass);
    for (std::size_t a = 0; a < 2; ++a) {
      parts[a].push_back(knot.value[a]);
      for (const xy& point : knot.ellipse)
        std::tie(low[a], high[a]) = std::pair{std::fmin(low[a], point[a]), std::fmax(high[a], point[a])};
    }
  }
  const double reach = 0.6 * std::max(high[0] - low[0], high[1] - low[1]);
  const auto axis = [&](std::size_t a, const char* title) {
    return plot_axis{(low[a] + high[a]) / 2 - reach, (low[a] + high[a]) / 2 + reach, title, 5};
  };
  drawing sheet;
  const panel plane(sheet, {90, 44, 440, 440}, axis(0, "Re A"), axis(1, "Im A"));
  plane.level(0, guide_pen);
  plane.line({0, -HUGE_VAL}, {0, HUGE_VAL}, guide_pen);
  const std::array splines{cubic_spline(masses, parts[0]), cubic_spline(masses, parts[1])};
  std::vector<xy> curve;
  for (int k = 0; k <= 400; ++k) {
    const double mass = std::lerp(masses.front(), masses.back(), k / 400.0);
    curve.push_back({splines[0](mass), splines[1](mass)});
  }
  plane.curve(curve, fit_pen);
  std::vector<xy> labelled;
  for (const auto& [mass, knot] : knots) {
    plane.curve(knot.ellipse, {"#d55e00", 1.2});
    plane.dot(knot.value, 7);
    const xy at = plane.pixel(knot.value);
    if (std::ranges::any_of(
            labelled, [&](xy other) { return std::abs(other[0] - at[0]) < 46 && std::abs(other[1] - at[1]) < 18; }))
      continue;
    sheet.text({at[0] + 7, at[1] - 11}, fmt::format("{:.3g}", mass), {14, "start"});
    labelled.push_back(at);
  }
  plane.frame();
  const std::string title = resonance + ", with the knots' masses in GeV/c²";
  sheet.text({90, 22}, title, {17, "start"});
  return sheet.finish(fmt::format("argand_{}", number), "Argand plot of " + resonance,
                      std::max(560.0, 100 + drawing::width_of(title, 17)), 550);
}

inline std::vector<figure> argand_figures(const fit_result& fit) {
  std::map<std::string, std::map<double, knot_value>> waves;
  for (const auto& component : fit.model.structure().components) {
    if (!fit.model.is_on(fit.model.structure().terms[component.term].name)) continue;
    component.tree.for_each([&](const decay_node& node) {
      for (const coupling& c : node.weight.couplings) {
        if (c.knot()) waves[node.name].emplace(*c.knot(), knot_value_of(c, fit));
      }
    });
  }
  std::vector<figure> all;
  for (const auto& [resonance, knots] : waves) all.push_back(argand_figure(resonance, knots, all.size() + 1));
  return all;
}

}  // namespace amp::detail
