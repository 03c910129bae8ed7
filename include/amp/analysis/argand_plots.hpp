// The Argand plots of a fit's spline waves.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <numbers>
#include <string>
#include <vector>

#include <amp/amplitude/fit_result.hpp>
#include <amp/core/cubic_spline.hpp>
#include <amp/report/histogram_figure.hpp>

namespace amp::detail {

/// A spline wave's value at a knot, and its ellipse of one standard deviation along each axis.
struct knot_value {
  xy value;
  std::vector<xy> ellipse;
};

inline knot_value knot_value_of(const coupling& knot, const fit_result& fit) {
  const auto full_name = [&](const parameter& p, const char* suffix) {
    return p.name.find('.') == std::string::npos ? knot.name() + suffix : p.name;
  };
  const std::array names{full_name(knot.magnitude(), knot.suffixes()[0]), full_name(knot.phase(), knot.suffixes()[1])};
  const xy values{fit.value(names[0]), fit.value(names[1])};
  const std::complex<double> turn = std::polar(1.0, values[1]);
  const auto moved_by = [&](double first, double second) -> xy {
    if (knot.is_cartesian()) return {values[0] + first, values[1] + second};
    const std::complex<double> z = turn * std::complex(values[0] + first, values[0] * second);
    return {z.real(), z.imag()};
  };
  const auto index = [&](std::size_t k) -> std::size_t {
    return std::ranges::find(fit.floating, names[k]) - fit.floating.begin();
  };
  const xy errors{fit.total_error(names[0]), fit.total_error(names[1])};
  const double correlation =
      errors[0] * errors[1] > 0 ? fit.total_covariance()(index(0), index(1)) / (errors[0] * errors[1]) : 0;
  knot_value result{moved_by(0, 0), {}};
  for (int k = 0; k <= 36; ++k) {
    const double angle = k * std::numbers::pi / 18;
    result.ellipse.push_back(
        moved_by(errors[0] * std::cos(angle), errors[1] * std::cos(angle - std::acos(correlation))));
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
