// A problem of a user's own, which docs/problems.md quotes.
#pragma once

#include <cmath>
#include <random>

#include <amp/fit.hpp>

// [problem]
/// Decays on a flat background, at times from 0 to 10.
struct lifetime : amp::simple_problem<lifetime> {
  lifetime()
      : simple_problem({amp::param("decays", 400).floating().as_yield(), amp::param("flat", 300).floating().as_yield(),
                        amp::param("tau", 1).floating(0.1, 5), amp::param("clock", 1)},
                       {"t"}) {}

  [[nodiscard]] auto nll(auto p) const {
    using amp::exp, amp::log;
    const auto tau = p[2] * p[3];
    const auto height = p[0] / (tau * (1.0 - exp(-10.0 / tau)));
    auto sum = p[0] + p[1];
    for (const double t : table()["t"]) sum = sum - log(height * exp(-t / tau) + p[1] / 10.0);
    return sum;
  }

  [[nodiscard]] amp::data_table simulate(amp::random_stream& random) const {
    const amp::real_vector p = values();
    const double tau = p[2] * p[3];
    amp::real_vector times;
    for (int left = std::poisson_distribution(p[0] + p[1])(random); left > 0; --left) {
      const bool decays = random.uniform(0, p[0] + p[1]) < p[0];
      times.push_back(decays ? -tau * std::log1p(random.uniform() * std::expm1(-10 / tau)) : random.uniform(0, 10));
    }
    return {{{"t", times}}};
  }

  [[nodiscard]] std::vector<amp::derived_value> quantities(const amp::derived_options& /*options*/) const override {
    return {{"rate", 1 / (*this)["tau"].value}};
  }
};
// [problem]
