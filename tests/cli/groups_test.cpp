#include "support/program.hpp"

TEST_CASE("a group is as good as a term in every study", "[cli]") {
  support::program model;
  const std::string files = " --group scalars=f0,f2_1270 --with f2_1270 --data @data.csv --mc @mc.csv";
  const auto nll_of = [&](const std::string& more) {
    return model.result_of("fit" + files + more)["nll"].get<double>();
  };
  const double without = nll_of(" --without f0 --without f2_1270");
  CHECK_THAT(nll_of(" --without scalars"), WithinAbs(without, 1e-4));

  const auto found = model.result_of("significance" + files);
  CHECK(found["significance_fits"]["scalars"]["degrees_of_freedom"] == 4);
  CHECK_THAT(found["significance_fits"]["scalars"]["delta_nll"].get<double>(), WithinAbs(without - nll_of(""), 1e-3));
  CHECK(
      model.result_of("significance scalars --without scalars --group scalars=f0,f2_1270 --data @data.csv --mc @mc.csv")
          ["significance_fits"]["scalars"]["in_model"] == false);

  model.setup.systematics = {{"width", {vary::parameter("f0.width", 0.05)}}, {"terms", {vary::removing({"scalars"})}}};
  const auto errors = model.result_of("systematics" + files);
  double largest = 0;
  for (const char* width : {"0.3", "0.4"}) {
    const double moved = model.result_of("fit" + files + " --set f0.width=" + width)["groups"]["scalars"]["value"];
    largest = std::max(largest, std::abs(moved - errors["groups"]["scalars"]["value"].get<double>()));
  }
  CHECK_THAT(errors["systematics"]["fractions"]["scalars"]["groups"][0].get<double>(), WithinAbs(largest, 3e-4));
  CHECK(errors["systematics"]["fractions"]["rho"]["groups"][1] > 0.01);

  const auto pulls = model.result_of("toys 100 --events 3000 --group pipi=rho,f0")["toys"]["groups"]["pipi"];
  CHECK_THAT(pulls["pull_mean"].get<double>(), WithinAbs(0, 0.35));
  CHECK_THAT(pulls["pull_width"].get<double>(), WithinAbs(1, 0.25));
}

TEST_CASE("the limit on a candidate switches it on", "[cli]") {
  support::program model;
  const auto result = model.result_of("limit f2_1270 --data @data.csv --mc @mc.csv --report @page.html");
  const auto& share = result["fractions"]["f2_1270"];
  CHECK(result["upper_limits"]["f2_1270"]["value"] > share["value"].get<double>() + share["total_error"].get<double>());
  CHECK(result["upper_limits"]["f2_1270"]["value"] < 0.05);
  CHECK(std::filesystem::exists(model.folder / "page-files/limit_1.svg"));
}
