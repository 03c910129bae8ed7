// Small models of mesons that mix, and the density that a likelihood gives one event.
#pragma once

#include <cmath>
#include <map>
#include <string>

#include <amp/columns.hpp>

#include "support/models.hpp"

namespace support {

inline constexpr auto D_to_KSpipi = channel(D0).to(K_S, pi_plus, pi_minus);

inline auto kspipi_terms() {
  return coupling(1, 0).fixed() * D_to_KSpipi(K_S, rho0_770(pi_plus, pi_minus).named("rho")) +
         coupling(1.2, 2.4) * D_to_KSpipi(pi_plus, Kstar_892_minus(K_S, pi_minus)).named("favoured") +
         coupling(0.3, 5.5) * D_to_KSpipi(pi_minus, Kstar_892_plus(K_S, pi_plus)).named("suppressed") +
         coupling(2.0, 1.0) * D_to_KSpipi(K_S, f0_1370(pi_plus, pi_minus).named("f0"));
}

inline parameter free(double value) { return param(value).floating(); }

inline shape errors_near(double mean) { return shapes::gaussian({"time_error", 0.03, 0.4}, mean, mean / 3); }

/// At one point of phase space, for any values of the columns.
class density_probe {
 public:
  /// `data` have the columns, with the range of errors that is wanted. The point is that of their event `e`.
  density_probe(const amplitude_model& model, const event_table& data, std::size_t e = 0)
      : function_(model, {{.data = data, .efficiency = 1}}, {.threads = 1}), event_{data.particles} {
    event_.momenta.assign(&data.momenta[4 * data.particles * e],
                          &data.momenta[4 * data.particles * e] + 4 * data.particles);
    for (const auto& [name, values] : data.columns) event_.columns.push_back({name, {values[e]}});
  }

  double operator()(const std::map<std::string, double>& columns) {
    for (auto& [name, values] : event_.columns) values[0] = columns.contains(name) ? columns.at(name) : values[0];
    likelihood one = function_.with_data(function_.model(), {{event_}});
    return std::exp(-one(one.start()));
  }

 private:
  likelihood function_;
  event_table event_;
};

}  // namespace support
