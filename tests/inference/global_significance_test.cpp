#include "support/peaks.hpp"
#include "support/program.hpp"
#include "support/studies.hpp"

TEST_CASE("toys give the global significance of a yield whose position floats", "[inference]") {
  using support::free, support::mass;
  // A peak of one bin, in any of 14: the chance that one of them is so high is about 14 times that of a given one.
  const auto model_with = [](const parameter& mean, double signal) {
    return spectrum("peak", free("signal", signal) * shapes::gaussian(mass, mean, 0.004) +
                                free("flat", 1000) * shapes::chebyshev(mass))
        .binned({70});
  };
  const yield_fit best = fit(model_with(param("mean", 1.97).floating(1.91, 2.03), 30),
                             support::sources_of(generate(model_with(param("mean", 1.97), 18), 3)));
  const significance_table table = significance(solution_of(best), {.names = {"signal"}, .toys = 300});
  const term_significance& found = table["signal"];
  REQUIRE(found.global);
  CHECK(found.searched == std::vector<std::string>{"mean"});
  CHECK_THAT(table.notes.at(0), has_text("is local at"));
  // Rice's formula for the crossings of a Gaussian field whose correlation has the width √2 σ.
  const double z = std::sqrt(2 * found.delta_nll);
  const double mean_peaks = std::erfc(z / std::numbers::sqrt2) / 2 +
                            0.12 / (2 * std::numbers::pi * std::numbers::sqrt2 * 0.004) * std::exp(-z * z / 2);
  const double chance = -std::expm1(-mean_peaks);
  REQUIRE(chance > 0.02);
  CHECK_THAT(found.global->p_value, WithinAbs(chance, 0.2 * chance + 3 * std::sqrt(chance / 300)));
}

TEST_CASE("the significance of a term whose mass floats says that it is local", "[inference]") {
  const amplitude_model model =
      support::three_terms() +
      coupling(0.02, 1) *
          support::Ds(f0_980[fixed_width(param(1.0).floating(0.9, 1.1), 0.05)](pi_plus, pi_minus).named("peak"), K_plus)
              .off();
  support::program program;
  const std::string line = "significance peak Kstar --data @data.csv --mc @mc.csv --starts 8 --out @result.json";
  REQUIRE(program(model, line) == 0);
  CHECK_THAT(program.out, has_text("is local at") && has_text("peak.mass floats only with it"));
  REQUIRE(program(model, line + " --toys 30") == 0);
  const auto result = nlohmann::json::parse(support::read_text(program.folder / "result.json"));
  CHECK(result["significance_fits"]["peak"]["is_local"] == true);
  CHECK(result["significance_fits"]["Kstar"]["is_local"] == false);
  // The data have no such peak.
  CHECK(result["global_significance"]["peak"]["toys"] == 30);
  CHECK(result["global_significance"]["peak"]["exceeding"] > 0);
  CHECK(!result["global_significance"].contains("Kstar"));
}
