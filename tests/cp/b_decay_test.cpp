#include <regex>

#include <amp/analysis/joint_fit.hpp>
#include <amp/analysis/studies.hpp>

#include "support/derivatives.hpp"
#include "support/pairs.hpp"
#include "support/program.hpp"
#include "support/studies.hpp"

namespace {

constexpr double half_turn = std::numbers::pi;

amplitude_model with_b_decays(const parameter& kappa = 1) {
  amplitude_model D = support::neutral_model();
  for (const parameter& p : D.parameters()) D.fix(p.name);
  const auto gamma = param(1.2).floating();
  return D.with_tags({b_decay_tag("DK", param(0.3).floating(), param(2.2).floating(), gamma, kappa),
                      b_decay_tag("Dpi", param(0.15).floating(), param(5.0).floating(), gamma)});
}

std::vector<sample> both_charges_of(const amplitude_model& truth, const std::string& tag, std::size_t events) {
  return {{.data = generate(truth, events, {.tag = tag}), .efficiency = 1, .tag = tag},
          {.data = generate(truth.conjugate(), events, {.tag = tag}), .efficiency = 1, .conjugate = true, .tag = tag}};
}

/// |A|² + r² |Ā|² + 2 κ r Re(conj(A) Ā e^{i(δ − γ)}) for B⁻, with the values of "DK".
std::vector<double> b_rates(const event_table& events, bool is_positive, double kappa) {
  auto a = support::amplitudes_at(support::neutral_model(), events);
  auto b = support::mirrored_amplitudes_at(support::neutral_model(), events);
  if (is_positive) a.swap(b);
  const std::complex<double> z = std::polar(0.3, is_positive ? 2.2 + 1.2 : 2.2 - 1.2);
  std::vector<double> all;
  for (std::size_t e = 0; e < a.size(); ++e)
    all.push_back(std::norm(a[e]) + std::norm(z * b[e]) + 2 * kappa * (std::conj(a[e]) * b[e] * z).real());
  return all;
}

}  // namespace

TEST_CASE("B- has delta_B - gamma and B+ has delta_B + gamma, whichever flavour the model is of", "[cp]") {
  const double kappa = GENERATE(1.0, 0.7);
  const bool is_positive = GENERATE(false, true);
  const bool is_of_antiparticle = GENERATE(false, true);
  const amplitude_model model = is_of_antiparticle ? with_b_decays(kappa).conjugate() : with_b_decays(kappa);
  const event_table data = generate(model, 100);
  const event_table mc = generate(model, 1000, {.flat = true});
  const double mean = support::mean_of(b_rates(mc, is_positive, kappa));
  double expected = 0;
  for (const double rate : b_rates(data, is_positive, kappa)) expected -= std::log(rate / mean);
  likelihood function(model, {{.data = data, .mc = mc, .conjugate = is_positive != is_of_antiparticle, .tag = "DK"}});
  CHECK_THAT(function(function.start()), WithinAbs(expected, 1e-6));
}

TEST_CASE("B decays have exact derivatives, and one preferred form of their four solutions", "[cp]") {
  const amplitude_model model = with_b_decays(param(0.8).floating());
  std::vector<sample> samples = both_charges_of(model, "DK", 100);
  detail::append(samples, both_charges_of(model, "Dpi", 100));
  likelihood function(model, samples);
  REQUIRE(function.parameters().size() == 6);
  support::check_derivatives(function);

  amplitude_model twin = function.model();
  twin.set("DK.r_B", -0.3).set("gamma", 1.2 - half_turn).set("Dpi.delta_B", 5 + half_turn);
  const real_vector x = detail::entries_at(twin.values(), twin.floating_parameters());
  CHECK_THAT(function(x), WithinAbs(function(function.start()), 1e-9));
  for (std::size_t i = 0; i < x.size(); ++i)
    CHECK_THAT(function.preferred_point(x)[i], WithinAbs(function.start()[i], 1e-12));
}

TEST_CASE("a joint fit of two B decays shares gamma, and quotes it below pi", "[cp]") {
  const amplitude_model truth = with_b_decays();
  amplitude_model start = truth;
  start.set("gamma", 1.2 + half_turn).set("DK.delta_B", 2.2 + half_turn).set("Dpi.delta_B", 5 - half_turn);
  const joint_fit result = fit_together(
      {{"K", start, both_charges_of(truth, "DK", 3000)}, {"pi", start, both_charges_of(truth, "Dpi", 3000)}},
      {.starts = 1});
  REQUIRE(result.converged);
  CHECK(result.shared == std::vector<std::string>{"gamma"});
  CHECK(result.error("gamma") < 0.1);
  for (const auto& [mode, name] :
       {std::pair{"K", "gamma"}, {"K", "DK.r_B"}, {"K", "DK.delta_B"}, {"pi", "Dpi.delta_B"}})
    CHECK_THAT(result.mode(mode).value(name), WithinAbs(truth[name].value, 3.5 * result.mode(mode).error(name)));
}

TEST_CASE("a program with a default B decay writes both charges, and fits them apart", "[cp]") {
  support::command_line line;
  const analysis_setup setup{.default_tag = "DK"};
  const auto result_of = [&](const std::string& words) {
    const int status = line.execute(words + " --out @result.json", with_b_decays(), setup);
    INFO(line.out << line.errors);
    REQUIRE(status == 0);
    return nlohmann::json::parse(support::read_text(line.folder / "result.json"));
  };
  REQUIRE(line.execute("generate 2e4 --out @data.csv", with_b_decays(), setup) == 0);
  const auto fitted =
      result_of("fit --data @data.csv --efficiency flat --set gamma=5 --set DK.r_B=0.05 --report @report.html");
  for (const char* name : {"gamma", "DK.r_B", "DK.delta_B"}) {
    const auto& entry = fitted["parameters"][name];
    CHECK_THAT(entry["value"].get<double>(),
               WithinAbs(with_b_decays()[name].value, 3.5 * entry["error"].get<double>()));
  }
  const event_table flat = generate(with_b_decays(), 200'000, {.flat = true});
  const double share = 1 / (1 + support::mean_of(b_rates(flat, false, 1)) / support::mean_of(b_rates(flat, true, 1)));
  REQUIRE(std::abs(share - 0.5) > 0.03);
  CHECK_THAT(fitted["samples"][1]["events"].get<double>() / 2e4, WithinAbs(share, 0.012));

  // The flavour is the last column, and the B's charge is its opposite.
  std::string text =
      std::regex_replace(support::read_text(line.folder / "data.csv"), std::regex(",1[.0]*\n"), ",minus\n");
  for (const auto& [from, to] : {std::pair{",-1[.0]*\n", ",1\n"}, {"minus\n", "-1\n"}, {"flavour\n", "B_charge\n"}})
    text = std::regex_replace(text, std::regex(from), to);
  line.folder.write("charges.csv", text);
  CHECK_THAT(result_of("fit --data @charges.csv --efficiency flat")["parameters"]["gamma"]["value"].get<double>(),
             WithinAbs(fitted["parameters"]["gamma"]["value"].get<double>(), 0.01));
  CHECK(line.execute("fit --data @data.csv --rename flavour=K_q --efficiency flat", with_b_decays(), setup) == 2);
  CHECK_THAT(line.errors, has_text("K_q=charge"));

  const sample folded{.data = event_file(line.folder / "data.csv"), .efficiency = 1, .tag = "DK"};
  CHECK_THROWS_WITH(likelihood(with_b_decays(), {folded}), has_text("events of the other flavour"));
  CHECK(by_flavour(with_b_decays(), {folded}).size() == 2);
  CHECK(line.execute("fit --data @data.csv --efficiency flat --pair-state even", with_b_decays(), setup) == 2);
}

TEST_CASE("toys of a B decay have both charges, and a truth in the preferred form", "[cp]") {
  amplitude_model truth = with_b_decays();
  truth.set("gamma", 1.2 + half_turn).set("DK.delta_B", 2.2 + half_turn);
  const toy_study study = toys(truth, by_flavour(truth, {{.efficiency = 1, .tag = "DK"}}), 20, {.events = 4000});
  CHECK_THAT(study["gamma"].truth, WithinAbs(1.2, 1e-12));
  CHECK(study["gamma"].values.size() == 20);
  CHECK(study.fractions.empty());
  CHECK_THAT(study["gamma"].mean, WithinAbs(0, 0.8));
  CHECK_THAT(study["gamma"].width, WithinAbs(1, 0.5));
}
