// How far a bound model is from the kernels of a fit, and its gradient from finite differences.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include <amp/fit.hpp>

namespace support {

/// Each is the largest over some flat events, as a share of the largest value.
struct bound_errors {
  double values = 0;  ///< Of the intensity, alone and in a span, and of each term.
  double floats = 0;  ///< Of the intensity in a span of floats.
  double gradient = 0;
  std::size_t parameters = 0;
};

inline double relative_difference(const auto& found, const auto& expected, double least = 1e-300) {
  double difference = 0;
  for (std::size_t k = 0; k < expected.size(); ++k) {
    if (!std::isfinite(std::abs(found[k] - expected[k]))) return HUGE_VAL;
    difference = std::max(difference, std::abs(found[k] - expected[k]));
    least = std::max(least, std::abs(expected[k]));
  }
  return difference / least;
}

/// The events of a table, in the form that a bound model takes.
inline std::vector<std::vector<std::array<double, 4>>> events_in(const amp::event_table& table) {
  const std::size_t particles = table.momenta.size() / table.size() / 4;
  std::vector events(table.size(), std::vector<std::array<double, 4>>(particles));
  for (std::size_t k = 0; k < table.momenta.size(); ++k)
    events[k / 4 / particles][k / 4 % particles][k % 4] = table.momenta[k];
  return events;
}

/// `amplitude` should be `model`, bound.
bound_errors errors_of(const auto& amplitude, const amp::amplitude_model& model) {
  const amp::event_table table = amp::generate(model, 50, {.flat = true});
  const auto events = events_in(table);
  const amp::amplitude_table expected = amp::evaluate(model, table);
  const auto intensities = [&](const auto& bound) {
    return amp::detail::mapped(events, [&](const auto& p) { return bound.intensity(p); });
  };
  std::vector<double> in_span(events.size());
  amplitude.intensity(table.momenta, in_span);
  const auto differentiated = amplitude.with_gradient();
  std::vector gradients(events.size(), std::vector<double>(differentiated.size()));
  std::vector terms(events.size(), std::vector<std::complex<double>>(amplitude.term_names().size()));
  std::vector<double> with_gradient;
  for (std::size_t e = 0; e < events.size(); ++e) {
    amplitude.terms(events[e], terms[e]);
    with_gradient.push_back(differentiated.intensity(events[e], gradients[e]));
  }
  const auto column = [](const auto& rows, std::size_t k) {
    return amp::detail::mapped(rows, [k](const auto& row) { return row[k]; });
  };

  bound_errors errors{.parameters = differentiated.size()};
  for (const auto& found : {intensities(amplitude), in_span, with_gradient})
    errors.values = std::max(errors.values, relative_difference(found, expected.intensity));
  std::vector<float> in_floats(events.size());
  amplitude.intensity(table.momenta, in_floats);
  errors.floats = relative_difference(in_floats, expected.intensity);
  for (std::size_t t = 0; const std::string& name : amplitude.term_names()) {
    std::vector<std::complex<double>> of_kernels;
    for (std::size_t e = 0; e < events.size(); ++e) of_kernels.push_back(expected.amplitude(e, name));
    errors.values = std::max(errors.values, relative_difference(column(terms, t++), of_kernels));
  }
  const std::vector<double> x = amp::detail::mapped(amplitude.floating(), &amp::parameter::value);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double step = 1e-6 * std::max(std::abs(x[i]), 0.1);
    std::vector<double> slopes(events.size());
    for (const double sign : {-1, 1}) {
      std::vector<double> moved = x;
      moved[i] += sign * step;
      for (std::size_t e = 0; const double value : intensities(amplitude.at(moved)))
        slopes[e++] += sign * value / (2 * step);
    }
    errors.gradient =
        std::max(errors.gradient, relative_difference(column(gradients, i), slopes, std::ranges::max(in_span)));
  }
  return errors;
}

/// With every term on and every shape floating.
inline amp::amplitude_model opened_up(amp::amplitude_model model) {
  for (const std::string& term : model.term_names()) model.switch_on(term);
  for (const auto& p : model.parameters()) {
    if (p.role == amp::parameter_role::shape) model.release(p.name);
  }
  return model;
}

}  // namespace support
