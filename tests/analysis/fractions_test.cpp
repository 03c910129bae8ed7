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

TEST_CASE("a floating radius gives no slope to a lineshape that has no parameters", "[analysis]") {
  using support::Ds;
  amplitude_model model =
      coupling(1, 0).fixed() * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
      coupling(1, 1).fixed() * Ds(f0_980[polynomial({coupling(1, 1).fixed()})](pi_plus, pi_minus), K_plus);
  fit_result result{{.converged = true, .covariance = real_matrix(1, 1, 1)}, model.release("resonance.radius")};
  const auto at = [&](double radius) {
    return fractions(amplitude_model(model).set("resonance.radius", radius), {.precision = 1})["Kstar"].value;
  };
  const double radius = model["resonance.radius"].value;
  CHECK_THAT(fractions(result, {.precision = 1})["Kstar"].slopes.at(0),
             WithinRel((at(radius + 1e-4) - at(radius - 1e-4)) / 2e-4, 1e-4));
}

TEST_CASE("a group's fraction is the sum of its terms and their interference", "[analysis]") {
  amplitude_model model = support::three_terms();
  model.group("pair", {"rho", "Kstar"}).group("all", model.term_names());
  const auto result = fit(model, {{generate(model, 500), generate(model, 5000, {.flat = true})}}, {.starts = 1});
  const auto table = fractions(result);
  CHECK_THAT(table["pair"].value,
             WithinAbs(table["rho"].value + table["Kstar"].value + table["rho,Kstar"].value, 1e-13));
  CHECK(table["pair"].error > 0.005);
  CHECK_THAT(table["all"].error, WithinAbs(0, 1e-9));
  CHECK(table.longitudinal.empty());
}

TEST_CASE("longitudinal polarisation has the closed form of narrow states", "[analysis]") {
  constexpr auto D = channel(D0).to(K_plus, K_minus, pi_plus, pi_minus).with({.parent_barrier = barrier::none});
  const auto first = phi_1020[breit_wigner(1.02, 1e-6)](K_plus, K_minus);
  const auto second = omega_782[breit_wigner(0.6, 1e-6)](pi_plus, pi_minus);
  const auto S = coupling(1, 0).fixed() * D[S_wave](first, second).named("S").group("S");
  const auto P = coupling(0.8, 1) * D[P_wave](first, second).named("P").group("P");
  const amplitude_model model = (S + P).group("both");
  const auto table = fractions(model, {.precision = 2e-4});
  // The S wave's helicity amplitudes are 1, 1 and p1·p2/(m1 m2). The P wave has no longitudinal part.
  const double boost = (square(1.86484) - square(1.02) - square(0.6)) / (2 * 1.02 * 0.6);
  const double of_s_wave = square(boost) / (2 + square(boost));
  REQUIRE(table.longitudinal.size() == 3);
  const auto longitudinal = [](const fraction_table& of, const char* name) {
    return *std::ranges::find(of.longitudinal, name, &fraction::name);
  };
  CHECK_THAT(longitudinal(table, "S").value, WithinAbs(of_s_wave, 1e-3));
  CHECK_THAT(longitudinal(table, "P").value, WithinAbs(0, 1e-12));
  CHECK_THAT(longitudinal(table, "both").value, WithinAbs(of_s_wave * table["S"].value, 1e-3));

  fit_result result{{.floating = {"P.magnitude", "P.phase"}, .covariance = real_matrix(2, 2)}, model};
  result.covariance(0, 0) = square(0.1);
  const double slope = 2 * of_s_wave * table["S"].value * table["P"].value / 0.8;
  CHECK_THAT(longitudinal(fractions(result, {.precision = 2e-4}), "both").error, WithinRel(0.1 * slope, 0.01));
}
