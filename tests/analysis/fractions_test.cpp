#include <amp/analysis/fractions.hpp>
#include <amp/analysis/generate.hpp>

#include "support/catch.hpp"
#include "support/models.hpp"

TEST_CASE("fractions and interference sum to 1, and different spins do not interfere", "[analysis]") {
  const auto table = fractions(support::three_terms());
  double sum = table.total.value;
  for (const auto& pair : table.interference) sum += pair.value;
  CHECK_THAT(sum, WithinAbs(1, 1e-13));
  CHECK_THAT(table["rho,f0"].value, WithinAbs(0, 5 * table["rho,f0"].integration_error + 1e-7));
  CHECK(table["rho"].integration_error <= 2e-5);
}

TEST_CASE("the integration error of a narrow state is honest", "[analysis]") {
  constexpr auto Ds = channel(Ds_plus).to(K_minus, K_plus, pi_plus);
  const amplitude_model model = coupling(1, 0) * Ds(Kstarbar0_892(K_minus, pi_plus), K_plus) +
                                coupling(1, 1) * Ds(phi_1020(K_plus, K_minus), pi_plus);
  const double precise = fractions(model, {.precision = 1e-6})["phi_1020"].value;
  double chi2 = 0;
  for (std::uint64_t seed = 2; seed < 22; ++seed) {
    const fraction quick = fractions(model, {.precision = 1e-3, .seed = seed})["phi_1020"];
    CHECK(quick.error < 1e-3);
    chi2 += square((quick.value - precise) / quick.error);
  }
  CHECK(chi2 > 8);  // Student's t with 7 degrees of freedom: 28 on average
  CHECK(chi2 < 70);
}

TEST_CASE("a fraction's error follows every floating parameter", "[analysis]") {
  const amplitude_model model = amplitude_model(support::three_terms()).release("Kstar.width").release("rho.mass");
  fit_result result = fit(model, {{generate(model, 500), generate(model, 5000, {.flat = true})}}, {.starts = 1});
  const integration_options same_points{.precision = 1};
  const std::size_t size = result.floating.size();
  for (std::size_t i = 0; i < size; ++i) {
    const std::string& name = result.floating[i];
    result.covariance = real_matrix(size, size);
    result.covariance(i, i) = 1;  // the error is then the slope
    const auto shifted = [&](double step) {
      return fractions(amplitude_model(result.model).set(name, result.value(name) + step), same_points);
    };
    const auto errors = fractions(result, same_points);
    for (const char* entry : {"Kstar", "rho,Kstar"}) {
      const double slope = (shifted(1e-5)[entry].value - shifted(-1e-5)[entry].value) / 2e-5;
      INFO(name << ' ' << entry);
      CHECK_THAT(errors[entry].error, WithinAbs(std::abs(slope), 0.01 * std::abs(slope) + 1e-3));
    }
  }
}
