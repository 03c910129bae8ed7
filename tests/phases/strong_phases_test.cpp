#include <amp/analysis/generate.hpp>
#include <amp/analysis/strong_phases.hpp>
#include <amp/yields/binned_phases.hpp>
#include <amp/yields/yield_fit.hpp>

#include "support/catch.hpp"
#include "support/pairs.hpp"
#include "support/studies.hpp"

namespace {

std::vector<binned_phases::bin_start> values_in(const phase_table& table) {
  std::vector<binned_phases::bin_start> all;
  for (const phase_bin& bin : table.bins) all.push_back({bin.F.value, bin.F_mirror.value, bin.c.value, bin.s.value});
  return all;
}

}  // namespace

TEST_CASE("eigenstates of CP have a CP-even fraction of 0 or 1", "[phases]") {
  const auto even_fraction = [](const amplitude_model& model) { return strong_phases(model).cp_even_fraction.value; };
  const auto alone = [](const std::string& term) {
    amplitude_model model = support::neutral_model();
    for (const auto& name : model.term_names()) name == term ? model : model.switch_off(name);
    return model;
  };
  CHECK_THAT(even_fraction(alone("rho")), WithinAbs(0, 1e-9));
  CHECK_THAT(even_fraction(alone("f0")), WithinAbs(1, 1e-9));
  CHECK_THAT(even_fraction(support::three_pions()), WithinAbs(1, 1e-3));

  constexpr auto D = channel(D0).to(pi_plus, pi_plus, pi_minus, pi_minus);
  const auto rho = rho0_770(pi_plus, pi_minus);
  CHECK_THAT(even_fraction(coupling(1, 0) * D[S_wave](rho, rho)), WithinAbs(1, 1e-9));
  CHECK_THAT(even_fraction(coupling(1, 0) * D[P_wave](rho, rho)), WithinAbs(0, 1e-9));
}

TEST_CASE("a user's bins give the sums over their events", "[phases]") {
  const amplitude_model model = support::neutral_model();
  const auto bands = [](auto p) { return mass2(p[1] + p[2]) < 0.64 ? 1 : 2; };
  const auto efficiency = [](auto p) { return 2 - mass2(p[1] + p[2]); };
  const phase_table table = strong_phases(model, {.binning = {2, bands}, .efficiency = efficiency});
  CHECK(!table.has_equal_phase_bins);

  const event_table events = generate(model, 400'000, {.flat = true, .efficiency = efficiency});
  const auto a = support::amplitudes_at(model, events);
  const auto b = support::mirrored_amplitudes_at(model, events);
  std::array<std::array<std::complex<double>, 3>, 2> sums{};
  double total = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    total += std::norm(a[e]);
    if (support::mass2_of(events, e, {0, 2}) > support::mass2_of(events, e, {0, 1})) continue;
    auto& [own, other, overlap] = sums[support::mass2_of(events, e, {1, 2}) < 0.64 ? 0 : 1];
    own += std::norm(a[e]);
    other += std::norm(b[e]);
    overlap += a[e] * std::conj(b[e]);
  }
  for (std::size_t k = 0; const auto& [own, other, overlap] : sums) {
    const phase_bin& bin = table.bins[k++];
    CHECK_THAT(bin.F.value, WithinAbs(own.real() / total, 0.004));
    CHECK_THAT(bin.F_mirror.value, WithinAbs(other.real() / total, 0.004));
    CHECK(std::abs(std::complex(bin.c.value, bin.s.value) - overlap / std::sqrt(own * other)) < 0.008);
  }

  // Numbers in the other half alone make that the positive one.
  const auto other_half = [&](auto p) { return mass2(p[0] + p[2]) > mass2(p[0] + p[1]) ? bands(p) : 0; };
  const phase_bin turned = strong_phases(model, {.binning = {2, other_half}, .efficiency = efficiency}).bins[0];
  CHECK_THAT(turned.F.value, WithinAbs(table.bins[0].F_mirror.value, 0.002));
  CHECK_THAT(turned.s.value, WithinAbs(-table.bins[0].s.value, 0.002));
  CHECK_THROWS_WITH(strong_phases(model, {.binning = {1, bands}}), has_text("numbered from 1 to 1"));
}

TEST_CASE("the errors of the strong phases follow from the fit's covariance", "[phases]") {
  const amplitude_model truth = support::neutral_model().release("rho.mass");
  const fit_result result = fit(truth, {{.data = generate(truth, 5000), .efficiency = 1}}, {.starts = 1});
  const phase_options options{.binning = {8, bin_numbers(result.model)}, .precision = 0, .most_events = 200'000};
  const auto found = strong_phases(result, options).by_name();
  const auto parameters = result.floating_values();
  std::vector<measurement> expected(found.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto at = [&](double step) {
      return strong_phases(amplitude_model(result.model).set(result.floating[i], parameters[i].value + step), options)
          .by_name();
    };
    const double step = 0.2 * parameters[i].statistical();
    const auto up = at(step);
    const auto down = at(-step);
    for (std::size_t k = 0; k < found.size(); ++k)
      expected[k].follow(parameters[i], (up[k].value.value - down[k].value.value) / (2 * step));
  }
  for (std::size_t k = 0; k < found.size(); ++k) {
    INFO(found[k].name);
    CHECK_THAT(found[k].value.statistical(), WithinRel(expected[k].statistical(), 0.05));
  }
}

TEST_CASE("the coherence factor of two models", "[phases]") {
  constexpr auto favoured = channel(D0).to(K_minus, pi_plus, pi0);
  constexpr auto suppressed = channel(D0).to(K_plus, pi_minus, pi0);
  const amplitude_model a = coupling(1, 0).fixed() * favoured(rho_770_plus(pi_plus, pi0).named("rho"), K_minus) +
                            coupling(0.5, 1) * favoured(Kstar_892_minus(K_minus, pi0).named("Kstar"), pi_plus);
  amplitude_model b = coupling(0.05, 0.7).fixed() * suppressed(rho_770_minus(pi_minus, pi0).named("rho"), K_plus) +
                      coupling(0.025, 1.7) * suppressed(Kstar_892_plus(K_plus, pi0).named("Kstar"), pi_minus);
  // Ā = −0.05 e^{0.7 i} A, with the sign of the π⁰.
  const coherence_factor alike = coherence_of(a, b);
  CHECK_THAT(alike.R.value, WithinAbs(1, 1e-9));
  CHECK_THAT(alike.r.value, WithinAbs(0.05, 1e-9));
  CHECK_THAT(alike.delta.value, WithinAbs(std::numbers::pi - 0.7, 1e-9));

  b.set("Kstar.magnitude", 0.08).set("Kstar.phase", 4);
  const event_table events = generate(a, 400'000, {.flat = true});
  const auto first = support::amplitudes_at(a, events);
  const auto second = support::amplitudes_at(b, events);
  std::array<std::complex<double>, 3> sums{};
  for (std::size_t e = 0; e < events.size(); ++e)
    sums = {sums[0] + std::norm(first[e]), sums[1] + std::norm(second[e]), sums[2] - std::conj(first[e]) * second[e]};
  const fit_result fitted = fit(b, {{.data = generate(b, 3000), .efficiency = 1}}, {.starts = 1});
  const coherence_factor found = coherence_of(a, b);
  CHECK(std::abs(std::polar(found.R.value, -found.delta.value) - sums[2] / std::sqrt(sums[0] * sums[1])) < 0.006);
  CHECK_THAT(found.r.value, WithinRel(std::sqrt(sums[1].real() / sums[0].real()), 0.006));
  const measurement R = coherence_of(a, fitted).R;
  CHECK((R.statistical() > 0.001 && R.statistical() < 0.05));
  CHECK_THAT(R.value, WithinAbs(found.R.value, 3.5 * R.statistical()));
  CHECK_THROWS_WITH(coherence_of(a, a), has_text("one final state"));
  CHECK_THROWS_WITH(strong_phases(a), has_text("not its own conjugate"));
}

TEST_CASE("the yields that the binned fit expects are those of simulated pairs", "[phases]") {
  const amplitude_model model = support::neutral_model();
  const c_parity state = GENERATE(c_parity::odd, c_parity::even);
  const binned_phases bins(values_in(strong_phases(model, {.binning = {4}})));
  const auto check = [](const counts& part, const data_table& counted) {
    const yield_model at_start = part;
    real_vector expected;
    for (const auto& row : part.expected) expected.push_back(at_start.value_of(row.value));
    const double scale = support::mean_of(counted["count"]) / support::mean_of(expected);
    double chi2 = 0;
    for (std::size_t k = 0; k < expected.size(); ++k) {
      REQUIRE(counted.labels[k] == part.expected[k].name);
      chi2 += square(counted["count"][k] - scale * expected[k]) / (scale * expected[k]);
    }
    const auto rows = static_cast<double>(expected.size());
    INFO(part.name);
    CHECK(chi2 < rows + 4 * std::sqrt(2 * rows));
  };
  for (const tag& seen : {flavour_tag("Kpi", 0.3, 0.7, 2.5), cp_tag("mixed", 0.8)}) {
    check(bins.beside(seen.name, 1, seen, {state}),
          count_in_bins(model, generate(model, 30'000, {.tag = seen.name, .pair_state = state}), phase_binning{4}));
  }
  const event_pairs pairs = generate_pairs(model, 30'000, {.pair_state = state});
  check(bins.pairs("pairs", 1, {state}), count_in_bins(model, pairs.events, pairs.tags, {4}));
}

TEST_CASE("the binned fit folds in migration and background, and takes a second decay", "[phases]") {
  const binned_phases first({{0.7, 0.3, 0.5, 0.2}});
  const binned_phases second({{0.6, 0.4, -0.3, 0.6}}, "KL_");
  real_matrix efficiency(2, 2);
  efficiency(0, 0) = 0.8;
  efficiency(0, 1) = 0.1;
  efficiency(1, 1) = 0.5;
  const counts part = first.pairs_with(second, "pairs", 100, {.efficiency = efficiency, .background = {3, 0, 0, 0}});
  const double root = std::sqrt(0.7 * 0.3 * 0.6 * 0.4);
  const double same_side = 0.7 * 0.4 + 0.3 * 0.6 - 2 * root * (-0.15 + 0.12);
  const double opposite = 0.3 * 0.4 + 0.7 * 0.6 - 2 * root * (-0.15 - 0.12);
  CHECK(part.expected[0].name == "1/1");
  CHECK_THAT(yield_model(part).value_of(part.expected[0].value),
             WithinAbs(100 * (0.8 * same_side + 0.1 * opposite) + 3, 1e-12));
  CHECK_THROWS_WITH(first.pairs_with(first, "pairs", 1), has_text("different prefixes"));
  CHECK_THROWS_WITH(first.beside("x", 1, cp_tag("KK", 1), {.efficiency = real_matrix(3, 3)}), has_text("2 × 2"));
}
