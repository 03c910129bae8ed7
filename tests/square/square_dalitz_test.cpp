// The variables of the square Dalitz plot, and events that are given or generated in it.
#include <fmt/format.h>

#include <amp/events/event_file.hpp>
#include <amp/events/invariant.hpp>

#include "support/program.hpp"
#include "support/square.hpp"

namespace {

using support::square_point;

double evenly(double /*m*/, double /*theta*/) { return 1; }

/// Against equal shares, for each degree of freedom.
double unevenness_of(const std::vector<double>& counts) {
  const double mean = support::mean_of(counts);
  return square(support::spread_of(counts)) / mean;
}

}  // namespace

TEST_CASE("m' and theta' are those of the squared masses, in any frame and for any pair", "[square]") {
  const reaction process = support::b_to_kpipi().process();
  const event_table events = support::lorentz_transformed(support::square_events(process, 200, 1, evenly), 2);
  for (const auto& [i, j] : {std::pair{0U, 1U}, {1, 0}, {0, 2}, {2, 1}}) {
    const std::string pair = fmt::format("{}{}", i + 1, j + 1);
    const auto masses = support::values_at(square_dalitz([](double m, double) { return m; }, pair), events, process);
    const auto angle = detail::invariant::named("thetaprime" + pair, process);
    for (std::size_t e = 0; e < events.size(); ++e) {
      REQUIRE_THAT(masses[e], WithinAbs(square_point(process, events, e, i, j)[0], 1e-6));
      REQUIRE_THAT(angle(events, e), WithinAbs(square_point(process, events, e, i, j)[1], 1e-5));
    }
  }
  const auto passed = support::values_at(veto("thetaprime", 0.2, 0.6), events, process);
  for (std::size_t e = 0; e < events.size(); ++e)
    REQUIRE(passed[e] == (std::abs(square_point(process, events, e)[1] - 0.4) < 0.2 ? 0 : 1));
  CHECK_THROWS_WITH(detail::invariant::named("mprime11", process), has_text("no pair of a square"));
}

TEST_CASE("the Jacobian integrates to the area of the Dalitz plot", "[square]") {
  reaction massless{{.name = "X", .mass = 2}, {{.name = "a"}, {.name = "b"}, {.name = "c"}}};
  const auto area_of = [](const detail::square_plot& plot) {
    double sum = 0;
    for (int k = 0; k < 200 * 200; ++k)
      sum += plot.jacobian((std::floor(k / 200.0) + 0.5) / 200, (k % 200 + 0.5) / 200);
    return sum / (200 * 200);
  };
  CHECK_THAT(area_of(detail::square_plot::named("12", massless)), WithinRel(8.0, 1e-4));  // M⁴/2
  const auto plots = detail::square_plot::all_of(support::b_to_kpipi().process());
  CHECK_THAT(area_of(plots[0]), WithinRel(area_of(plots[2]), 1e-4));
}

TEST_CASE("a file may have m' and theta' in place of the momenta, and a cut may use them", "[square]") {
  const reaction process = support::b_to_kpipi().process();
  const support::scratch_folder folder;
  const std::string rows = "\n0.25,0.125\n0.75,0.625\n0.99,0.01\n";
  for (const std::string header : {"mPrime,thPrime", "m_prime,theta_prime", "mp,tp", "mprime31,thetaprime31"}) {
    const event_table events = read_events(event_file(folder.write("a.csv", header + rows)), process);
    const bool is_31 = header.ends_with("31");
    const auto [m, theta] = square_point(process, events, 1, is_31 ? 2 : 0, is_31 ? 0 : 1);
    CHECK_THAT(m, WithinAbs(0.75, 1e-9));
    CHECK_THAT(theta, WithinAbs(0.625, 1e-9));
  }
  CHECK(read_events(event_file(folder / "a.csv", {.cut = "thetaprime13 > 0.5"}), process).size() == 2);
  CHECK_THROWS_WITH(read_events(event_file(folder.write("b.csv", "mPrime,thPrime" + rows + "0.5,1.2\n")), process),
                    has_text("row 5") && has_text("thetaprime12 = 1.2"));
}

TEST_CASE("events that are generated flat in the square plot are so, and stand for flat phase space", "[square]") {
  const amplitude_model model = GENERATE(support::b_to_kpipi(), support::b_to_three_pions());
  const event_table events = generate(model, 40'000, {.flat = true, .square = "12"});
  CHECK_THAT(unevenness_of(support::square_counts(model.process(), events, 20).values), WithinAbs(1, 0.28));
  const event_table flat = generate(model, 40'000, {.flat = true});
  std::array<double, 3> sums{};
  for (std::size_t e = 0; e < events.size(); ++e) {
    sums[0] += 1 / events.generator_density[e];
    sums[1] += support::mass2_of(events, e, {0, 2}) / events.generator_density[e];
    sums[2] += support::mass2_of(flat, e, {0, 2}) / 40'000;
  }
  CHECK_THAT(sums[1] / sums[0], WithinRel(sums[2], 0.02));
}

TEST_CASE("Monte Carlo gets the Jacobian once, and any other count is refused", "[square]") {
  const amplitude_model model = GENERATE(support::b_to_kpipi(), support::three_terms());
  support::command_line program;
  const auto accepted = square_dalitz(support::square_efficiency);
  const auto save = [&](const char* name, const event_table& events) {
    write_events(program.folder / name, events, model.process());
  };
  save("data.csv", generate(model, 1000, {.efficiency = accepted}));
  save("plain.csv", support::square_events(model.process(), 30'000, 1, support::square_efficiency));
  save("marked.csv", generate(model, 30'000, {.flat = true, .efficiency = accepted, .square = "12"}));
  save("flat.csv", generate(model, 30'000, {.flat = true, .efficiency = accepted}));
  const auto refusal = [&](const std::string& mc) {
    return program.execute("fit --starts 1 --data @data.csv --mc " + mc, model) == 2 ? program.errors : "";
  };
  CHECK_THAT(refusal("@plain.csv"), has_text("give --mc-square 12"));
  CHECK_THAT(refusal("@marked.csv --mc-square"), has_text("twice"));
  CHECK_THAT(refusal("@flat.csv --mc-square"), has_text("flat in phase space, and yet"));
  CHECK_THAT(refusal("@plain.csv --mc-square 23"), has_text("give --mc-square 12"));
  for (const char* mc : {"@plain.csv --mc-square", "@marked.csv", "@flat.csv"}) CHECK(refusal(mc).empty());
  const event_source data = event_file(program.folder / "data.csv");
  const fit_result expected = fit(model, {{.data = data, .efficiency = accepted}}, {.starts = 1});
  const fit_result result =
      fit(model, {{data, event_file(program.folder / "plain.csv", {.flat_in_square = "12"})}}, {.starts = 1});
  for (const auto& name : expected.floating)
    CHECK_THAT(result.value(name), WithinAbs(expected.value(name), 4 * result.monte_carlo_error(name)));
}

TEST_CASE("no steep efficiency or cut is taken for a Jacobian", "[square]") {
  const amplitude_model model = support::b_to_kpipi();
  const std::vector<event_function> efficiencies{
      square_dalitz([](double m, double theta) { return m * (1 - m) * theta * (1 - theta); }),
      square_dalitz([](double m, double theta) { return 0.05 + square(m - 0.5) + square(theta - 0.5); }),
      [](auto p) { return std::exp(-mass2(p[0] + p[2]) / 6); }, veto("m13", 2, 6), veto("s12", 3, 20)};
  for (const event_function& efficiency : efficiencies) {
    const event_table data = generate(model, 100, {.efficiency = efficiency});
    for (const char* pair : {"", "12", "13"}) {
      const event_table mc = generate(model, 16'000, {.flat = true, .efficiency = efficiency, .square = pair});
      CHECK_NOTHROW(likelihood(model, {{data, mc}}));
    }
  }
}

TEST_CASE("the report shows the square plot of a B, and of a D only where it is used", "[square]") {
  support::command_line program;
  const auto histograms = [&](const amplitude_model& model, const std::string& more) {
    REQUIRE(program.execute("generate 400 --out @data.csv", model) == 0);
    REQUIRE(program.execute("generate 2e4 --flat --square 23 --out @mc.csv", model) == 0);
    REQUIRE(program.execute("fit --starts 1 --data @data.csv --report @fit.html " + more, model) == 0);
    return nlohmann::json::parse(support::read_text(program.folder / "fit-files/histograms.json"));
  };
  CHECK(!histograms(support::three_terms(), "--efficiency flat").contains("square_dalitz"));
  CHECK(histograms(support::three_terms(),
                   "--mc @mc.csv --veto mprime23=0.4:0.41")["square_dalitz"]["axes"][1]["variable"] == "thetaprime23");
  const amplitude_model model = support::b_to_kpipi();
  const nlohmann::json found = histograms(model, "--efficiency flat");
  const auto rows = found["square_dalitz"]["data"].get<std::vector<std::vector<double>>>();
  const binned_map counts =
      support::square_counts(model.process(), read_events(event_file(program.folder / "data.csv"), model.process()),
                             static_cast<int>(rows.size()));
  for (std::size_t k = 0; k < counts.values.size(); ++k)
    REQUIRE(rows[k / rows.size()][k % rows.size()] == counts.values[k]);
  CHECK(found["masses"].back()["variable"] == "thetaprime12");
  CHECK_THAT(support::read_text(program.folder / "fit-files/square_dalitz_pulls.svg"), has_text("θ′("));
}
