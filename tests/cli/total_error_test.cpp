#include <fmt/format.h>

#include <amp/report/table.hpp>

#include "support/program.hpp"

TEST_CASE("the total error is the one that is printed", "[cli]") {
  support::program model;
  REQUIRE(model("generate 2e4 --out @many.csv") == 0);
  const auto result = model.result_of("significance --data @many.csv --mc @mc.csv --starts 4 --report @page.html");
  const auto& rho = result["fractions"]["rho"];
  const double total = rho["total_error"];
  CHECK_THAT(total, WithinRel(std::hypot(rho["error"].get<double>(), rho["mc_error"].get<double>()), 1e-9));
  CHECK(total > 2 * rho["error"].get<double>());
  const std::string error = detail::fixed_point(100 * total, detail::decimals_for(100 * total, 2));
  CHECK_THAT(model.out, has_text("± " + error));
  CHECK_THAT(support::read_text(model.folder / "page.html"), has_text("± " + error));
  const std::string latex = support::read_text(model.folder / "page-files/terms.tex");
  CHECK_THAT(latex, has_text("$\\pm$ " + error));

  const double significance = result["total_significance"]["f0"];
  CHECK(significance < 0.6 * result["significance"]["f0"].get<double>());
  CHECK_THAT(latex, has_text(fmt::format("& {:.1f} ", significance)));

  const auto scanned = model.result_of("scan Kstar.magnitude --points 3 --data @many.csv --mc @mc.csv --starts 1");
  const auto& magnitude = scanned["parameters"]["Kstar.magnitude"];
  CHECK_THAT(magnitude["upper_error"].get<double>(), WithinRel(magnitude["total_error"].get<double>(), 0.1));
}

TEST_CASE("an interval's sides stand above each other in LaTeX", "[cli]") {
  CHECK(detail::latex_number(detail::with_interval(-2.3, 0.12, 0.18) + " ± 0.05") ==
        "$-$2.30$^{+0.18}_{-0.12}$ $\\pm$ 0.05");
  CHECK(detail::latex_number("-0.12 (limit) +0.18") == "$-$0.12 (limit) +0.18");
}

TEST_CASE("toys that mostly fail give the status 1, and the cause", "[cli]") {
  support::program model;
  const auto result = model.result_of(
      "toys 4 --data @data.csv --mc @mc.csv --set Kstar.width=1e-4 --set Kstar.magnitude=0.05 --starts 1", 1);
  CHECK(result["toys"]["failed"] > 2);
  CHECK_THAT(model.out, has_text("too sparse for the term 'Kstar'"));
}
