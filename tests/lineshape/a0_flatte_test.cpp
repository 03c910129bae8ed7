#include <cmath>
#include <complex>

#include <amp/analysis/evaluate.hpp>
#include <amp/physics/a0_flatte.hpp>

#include "support/catch.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

TEST_CASE("the a0(980) is its formula below, between and above the kaon thresholds", "[lineshape]") {
  const double mass = GENERATE(0.8, 0.989, 0.993, 1.2);
  const double s = mass * mass;
  const auto rho = [&](double a, double b) {
    return std::sqrt(std::complex((1 - square(a + b) / s) * (1 - square(a - b) / s), 0.0));
  };
  const auto check_shape = [&](const auto& shape, std::complex<double> eta_pi, std::complex<double> kaons) {
    const auto model = support::scalar_with(shape);
    const auto value = evaluate(model, support::dalitz_event(model.process(), mass, 0.5)).amplitude(0, "X");
    const auto expected = 1.0 / (0.9801 - s - std::complex(0.0, 1.0) * (0.341 * eta_pi + 0.304172 * kaons));
    CAPTURE(mass, value, expected);
    CHECK(std::abs(value / expected - 1.0) < 1e-12);
  };
  check_shape(a0_flatte, rho(0.547862, 0.13957039), rho(0.493677, 0.497611));
  check_shape(a0_flatte_neutral, rho(0.547862, 0.1349768), (rho(0.493677, 0.493677) + rho(0.497611, 0.497611)) / 2.0);
}
