#include "support/lifetime.hpp"
#include "support/program.hpp"

using nlohmann::json;

namespace {

lifetime with_simulated_times() {
  lifetime model;
  random_stream random(5, detail::random_purpose::generation, 0);
  model.take_data({model.simulate(random)});
  model.set("decays", 100).set("tau", 3);
  return model;
}

}  // namespace

TEST_CASE("a problem of one's own is fitted, with exact derivatives", "[inference]") {
  // Without a background and far from the end of the range, τ is the mean time, and its error τ/√n.
  lifetime model;
  real_vector times;
  for (int k = 0; k < 900; ++k) times.push_back(-0.3 * std::log((k + 0.5) / 900));
  model.take_data({data_table{{{"t", times}}}});
  const solution best = fit(model.fix("flat", 0));
  REQUIRE(best.converged);
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / 900;
  CHECK_THAT(best.value("tau"), WithinAbs(mean, 0.01 * mean / 30));
  CHECK_THAT(best.error("tau"), WithinRel(mean / 30, 1e-3));
  CHECK_THAT(best.error("decays"), WithinRel(30, 1e-3));
  CHECK_THAT(best.measurements().back().value.statistical(), WithinRel(1 / (30 * mean), 1e-3));
  CHECK_THAT(summary(best), has_text("rate"));
}

TEST_CASE("a problem of one's own gets every study", "[inference]") {
  const lifetime model = with_simulated_times();
  const solution best = fit(model);
  REQUIRE(best.converged);

  // The profile of 1/τ is that of τ.
  const std::vector<interval> sides = asymmetric_errors(best);
  REQUIRE(sides.size() == 4);
  const interval& tau = sides[2];
  CHECK_THAT(sides[3].value + sides[3].upper, WithinAbs(1 / (tau.value - tau.lower), 0.005 * sides[3].upper));
  CHECK_THAT(scan(best, {{"rate", {{0.8, 1.25}}, 2}}).delta_nll[0],
             WithinAbs(scan(best, {{"tau", {{0.8, 1.25}}, 2}}).delta_nll[1], 0.005));

  const double without_flat = fit(lifetime(model).fix("flat", 0)).nll;
  CHECK_THAT(significance(best)["flat"].value, WithinAbs(std::sqrt(2 * (without_flat - best.nll)), 0.01));
  CHECK_THAT(upper_limit(best, "decays").value,
             WithinAbs(best.value("decays") + 1.28 * best.error("decays"), 0.15 * best.error("decays")));

  // Only the product of τ and the clock's rate is measured.
  const systematics_table errors = systematics(best, {{"clock", {vary::parameter("clock", 0.1)}}});
  CHECK_THAT(errors["tau"].total, WithinAbs(best.value("tau") * (1 / 0.9 - 1), 0.01 * best.error("tau")));
  CHECK_THAT(errors["rate"].total, WithinRel(0.1 / best.value("tau"), 0.01));

  const pull_study pulls = toys(lifetime(), 200);
  for (const char* name : {"decays", "tau", "rate"}) {
    CHECK_THAT(pulls[name].mean, WithinAbs(0, 0.25));
    CHECK_THAT(pulls[name].width, WithinAbs(1, 0.17));
  }
}

TEST_CASE("a problem of one's own gets the command line, shards and the report", "[inference]") {
  support::command_line program;
  const std::vector<systematic_group> variations{{"clock", {vary::parameter("clock", 0.01)}}};
  const auto result_of = [&](const std::string& line) {
    const int status = program.execute(line + " --out @result.json", lifetime(), variations);
    INFO(line << '\n' << program.out << program.errors);
    REQUIRE(status == 0);
    return json::parse(support::read_text(program.folder / "result.json"));
  };
  REQUIRE(program.execute("generate --set tau=1.5 --out @times.csv", lifetime()) == 0);
  const json whole = result_of("analyse --data @times.csv --toys 12 --asymmetric --report @page.html");
  CHECK_THAT(whole["parameters"]["tau"]["value"].get<double>(),
             WithinAbs(1.5, 3.5 * whole["parameters"]["tau"]["error"].get<double>()));
  CHECK(whole["derived"]["rate"]["systematic"] > 0);
  CHECK(whole["derived"]["rate"]["upper_error"] > 0);
  CHECK(whole["significance"]["decays"] > 5);
  CHECK(whole["toys"]["derived"]["rate"]["values"].size() == 12);
  for (const char* file : {"results.tex", "significance.tex", "systematics.tex", "correlations.svg", "toy_pulls.svg"})
    CHECK(std::filesystem::exists(program.folder / "page-files/" + file));
  std::filesystem::rename(program.folder / "result.json", program.folder / "whole.json");
  CHECK(result_of("describe --from @whole.json")["parameters"]["tau"]["value"] == whole["parameters"]["tau"]["value"]);
  CHECK(result_of("limit rate --data @times.csv")["upper_limits"]["rate"]["value"] > whole["derived"]["rate"]["value"]);
  CHECK(result_of("scan decays rate --points 3 --data @times.csv").contains("scan"));

  for (const char* shard : {"1", "2"})
    REQUIRE(program.execute(std::string("analyse --data @times.csv --toys 12 --asymmetric --shard ") + shard +
                                "/2 --out @shard" + shard + ".json",
                            lifetime(), variations) == 0);
  CHECK(result_of("merge @shard1.json @shard2.json") == whole);
  CHECK(program.execute("fit", lifetime()) == 2);
  CHECK_THAT(program.errors, has_text("no data"));
}
