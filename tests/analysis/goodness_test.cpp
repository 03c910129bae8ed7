#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/goodness.hpp>
#include <amp/analysis/projections.hpp>

#include "support/studies.hpp"

namespace {

amplitude_model two_vectors(double phase) {
  const auto Kstar = Kstarbar0_892(K_minus, pi_plus);
  const auto rho = rho0_770(pi_plus, pi_minus);
  return coupling(1, 0).fixed() * support::D4[S_wave](Kstar, rho).named("S") +
         coupling(3, phase) * support::D4[P_wave](Kstar, rho).named("P");
}

}  // namespace

TEST_CASE("under the true model both p-values are uniform, with weights and a small Monte Carlo sample", "[analysis]") {
  const amplitude_model model = support::three_terms();
  const bool weighted = GENERATE(false, true);
  std::array<std::vector<double>, 2> p_values;
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    event_table data = generate(model, 1000, {.seed = seed, .purity = 0.9, .background = 1});
    for (std::size_t e = 0; weighted && e < data.size(); ++e) data.weights.push_back(e % 2 == 0 ? 0.1 : 0.3);
    const goodness found =
        goodness_of_fit({{}, model}, {{data, generate(model, 10'000, {.flat = true, .seed = seed}), 0.9, 1}});
    p_values[0].push_back(found.chi2_p_value);
    p_values[1].push_back(found.energy_p_value);
  }
  for (const auto& values : p_values) {
    CHECK_THAT(support::mean_of(values), WithinAbs(0.5, 0.14));
    CHECK_THAT(support::spread_of(values), WithinAbs(0.289, 0.065));
  }
}

TEST_CASE("after a fit both p-values are uniform", "[analysis]") {
  const amplitude_model model = amplitude_model(support::three_terms())
                                    .release("rho.mass")
                                    .release("f0.width")
                                    .release("Kstar.width")
                                    .release("Kstar.mass");
  std::array<std::vector<double>, 2> p_values;
  for (std::uint64_t seed = 1; seed <= 80; ++seed) {
    const auto samples = load(model, {support::simulated(model, 400, 6000, seed)});
    const goodness found = goodness_of_fit(fit(model, samples, {.starts = 1}), samples);
    p_values[0].push_back(found.chi2_p_value);
    p_values[1].push_back(found.energy_p_value);
  }
  for (const auto& values : p_values) {
    CHECK_THAT(support::mean_of(values), WithinAbs(0.5, 0.1));
    CHECK_THAT(support::spread_of(values), WithinAbs(0.289, 0.05));
  }
}

TEST_CASE("both tests see a missing term", "[analysis]") {
  const std::vector samples{support::simulated(
      amplitude_model(support::with_candidate()).switch_on("f2_1270").set("f2_1270.magnitude", 2.5), 3000, 60'000)};
  const fit_result result = fit(support::three_terms(), samples);
  const goodness found = goodness_of_fit(result, samples);
  CHECK_THAT(found.degrees_of_freedom, WithinAbs(static_cast<double>(found.bins) - 4, 1));
  CHECK(found.chi2_p_value < 1e-4);
  CHECK(found.energy_p_value < 1e-4);
}

TEST_CASE("in four bodies both tests see a wrong handedness, and not the order of identical particles", "[analysis]") {
  const amplitude_model model = two_vectors(0);
  const event_table data = generate(model, 4000);
  const event_table mc = generate(model, 150'000, {.flat = true});
  const goodness right = goodness_of_fit({{}, model}, {{data, mc}});
  CHECK(std::min(right.chi2_p_value, right.energy_p_value) > 1e-3);
  CHECK_THAT(goodness_of_fit({{}, model}, {{support::exchanged(data, 1, 2), mc}}).chi2, WithinAbs(right.chi2, 1e-9));
  const goodness mirrored = goodness_of_fit({{}, model}, {{support::mirrored(data), mc}});
  CHECK(std::max(mirrored.chi2_p_value, mirrored.energy_p_value) < 1e-4);

  const fit_projections found = project(model, {{data, mc}});
  CHECK(found.masses.size() == 7);
  for (const auto& mass : found.masses)
    CHECK_THAT(std::accumulate(mass.fit.begin(), mass.fit.end(), 0.0),
               WithinRel(4000.0 * static_cast<double>(mass.entries_per_event), 1e-9));
}

TEST_CASE("projections are the weighted sums of the events, with pulls in bins of ten", "[analysis]") {
  const amplitude_model model = support::three_terms();
  const event_table data = generate(model, 400, {.purity = 0.8, .background = support::bumpy_background()});
  const event_table mc = generate(model, 20'000, {.flat = true, .background = support::bumpy_background()});
  const fit_projections found = project(model, {{data, mc, 0.8}});
  const mass_projection& mass = found.masses.at(1);
  REQUIRE(mass.variable == "m13");
  const amplitude_table values = evaluate(model, mc);
  const std::size_t bin = std::ranges::max_element(mass.fit) - mass.fit.begin();
  const auto in_bin = [&](const event_table& events, std::size_t e) {
    const double m = std::sqrt(support::mass2_of(events, e, {0, 2}));
    return m >= mass.edges[bin] && m < mass.edges[bin + 1] ? 1 : 0;
  };
  std::array<double, 4> sums{};
  for (std::size_t e = 0; e < mc.size(); ++e) {
    sums[0] += in_bin(mc, e) * 320 * values.intensity[e] / (20'000 * support::mean_of(values.intensity));
    sums[1] += in_bin(mc, e) * 80 * mc.background[e] / (20'000 * support::mean_of(mc.background));
    sums[2] += in_bin(mc, e) * 320 * std::norm(0.9 * values.amplitude(e, "Kstar")) /
               (20'000 * support::mean_of(values.intensity));
    sums[3] += e < data.size() ? in_bin(data, e) : 0;
  }
  CHECK_THAT(mass.fit[bin], WithinRel(sums[0] + sums[1], 1e-9));
  CHECK_THAT(mass.background[bin], WithinRel(sums[1], 1e-9));
  CHECK_THAT(mass.components[1].counts[bin], WithinRel(sums[2], 1e-6));
  CHECK(mass.data[bin] == sums[3]);
  for (const pull_cell& cell : mass.pulls) {
    const auto place = [&](double edge) {
      return mass.data.begin() + (std::ranges::find(mass.edges, edge) - mass.edges.begin());
    };
    CHECK(std::accumulate(place(cell.x[0]), place(cell.x[1]), 0.0) >= 10);
    if (&cell != &mass.pulls.back()) CHECK(std::accumulate(place(cell.x[0]), place(cell.x[1]) - 1, 0.0) < 10);
  }

  // On the outline the momenta are collinear.
  REQUIRE(found.plane.variables == std::array<std::string, 2>{"s23", "s13"});
  for (const auto& point : found.plane.boundary) {
    const auto distance = [&](double cosine) {
      return std::abs(
          support::mass2_of(support::dalitz_event(model.process(), std::sqrt(point[0]), cosine), 0, {0, 2}) - point[1]);
    };
    CHECK(std::min(distance(1), distance(-1)) < 1e-9);
  }
}
