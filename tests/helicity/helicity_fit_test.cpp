// Fits of models with spin, and what follows them.
#include <amp/amp.hpp>
#include <amp/amplitude/gauge.hpp>

#include "support/bound_errors.hpp"
#include "support/derivatives.hpp"
#include "support/program.hpp"
#include "support/spin_models.hpp"
#include "support/studies.hpp"

namespace {

/// Twice the gain over the truth is a χ² (Wilks).
fit_result check_fits_back(const amplitude_model& truth, std::size_t events, std::size_t parameters) {
  const sample group = support::simulated(truth, events, 20 * events);
  const fit_result result = fit(truth, {group});
  INFO(result.verdict);
  REQUIRE(result.converged);
  CHECK(result.floating.size() == parameters);
  likelihood at_truth(truth, {group});
  const double chi2 = 2 * (at_truth(at_truth.start()) - result.nll);
  CHECK(chi2 > 0);
  CHECK(chi2 < parameters + 5 * std::sqrt(2 * parameters));
  return result;
}

void check_pull(const fit_result& result, const std::string& name, double truth) {
  INFO(name);
  CHECK_THAT(result.value(name), WithinAbs(truth, 4 * result.total_error(name)));
}

}  // namespace

TEST_CASE("the likelihood's derivatives with spin are those of finite differences", "[helicity]") {
  const auto check = [](const amplitude_model& model, const std::vector<std::string>& released) {
    sample group = support::simulated(model, 300, 3000);
    amplitude_model freed = model;
    for (const std::string& name : released) freed.release(name);
    for (const double purity : {1.0, 0.8}) {
      group.purity = purity;
      if (purity < 1) group.background = event_function(1);
      likelihood function(freed, {group});
      support::check_derivatives(function);
    }
  };
  check(support::polarised_chains(), {});
  check(support::polarised_chains(), {"D.mass", "D.width", "K.mass", "resonance.radius"});
  check(support::radiative_decay(), {"f2_1270.mass", "b1_1235_0.width"});
  check(amplitude_model(support::radiative_decay()).set("density.share_0", 0.2),
        {"density.share_0", "density.re_p1_m1"});
  check(support::hyperon_pair(), {});
}

TEST_CASE("the likelihood with spin is the sum over the evaluated intensities", "[helicity]") {
  for (const amplitude_model& model :
       std::vector<amplitude_model>{support::polarised_chains(), support::radiative_decay()}) {
    const event_table data = generate(model, 200);
    const event_table mc = generate(model, 2000, {.flat = true});
    double expected = 200 * std::log(support::mean_of(evaluate(model, mc).intensity));
    for (const double intensity : evaluate(model, data).intensity) expected -= std::log(intensity);
    likelihood function(model, {{data, mc}});
    CHECK_THAT(function(function.start()), WithinAbs(expected, 1e-8));
  }
}

TEST_CASE("a model with spin, bound, has the values and the gradient of the kernels", "[helicity]") {
  const auto check = [](const auto& terms) {
    amplitude_model model = terms;
    for (const parameter& p : model.parameters()) {
      if (p.name.ends_with(".mass")) model.release(p.name);
    }
    for (const support::bound_errors& errors :
         {support::errors_of(terms.bind(model), model), support::errors_of(model.bind(), model)}) {
      CHECK(errors.values < 1e-12);
      CHECK(errors.floats < 1e-3);
      CHECK(errors.gradient < 1e-6);
    }
  };
  check(support::polarised_chains());
  check(support::radiative_decay());
  check(support::hyperon_pair());
}

TEST_CASE("a polarisation is fitted back, and so are a hyperon pair's parameters", "[helicity]") {
  const fit_result baryon = check_fits_back(support::polarised_chains(), 4000, 17);
  check_pull(baryon, "polarisation.x", 0.3);
  check_pull(baryon, "polarisation.y", -0.4);
  check_pull(baryon, "polarisation.z", 0.5);
  const fraction alpha = fractions(baryon).decay_asymmetries.at(0);
  CHECK_THAT(alpha.value, WithinAbs((1 - 1.6 * 1.6) / (1 + 1.6 * 1.6), 4 * alpha.total_error));
  const fit_result pair = check_fits_back(support::hyperon_pair(), 10'000, 4);
  check_pull(pair, "J_psi.alpha", 0.47);
  check_pull(pair, "Lambda.alpha", 0.5);
  check_pull(pair, "Lambdabar.alpha", -0.5);
  check_pull(pair, "J_psi.delta_phi", 0.75);
}

TEST_CASE("of two solutions with one likelihood, a fit takes that nearer to its start", "[helicity]") {
  // Both asymmetries and the phase may change their signs.
  const amplitude_model truth = support::hyperon_pair();
  const sample group = support::simulated(truth, GENERATE(3000U, 40'000U), 200'000);
  for (const double sign : {1, -1}) {
    const fit_result result = fit(amplitude_model(truth)
                                      .set("Lambda.alpha", 0.3 * sign)
                                      .set("Lambdabar.alpha", -0.3 * sign)
                                      .set("J_psi.delta_phi", 0.4 * sign),
                                  {group});
    check_pull(result, "Lambda.alpha", 0.5 * sign);
    if (result.samples[0].events < 10'000)
      CHECK_THAT(detail::joined(result.notes, "; "), has_text("has the same likelihood"));
  }
}

TEST_CASE("couplings that cannot be measured are fixed", "[helicity]") {
  // Of the 14 numbers, one is the phase between the parts that conserve and violate parity.
  const fit_result unpolarised = check_fits_back(support::three_chains(support::Lc), 4000, 13);
  CHECK(fractions(unpolarised).decay_asymmetries.empty());
  // 1 + 3 + 2 couplings, less a common scale and phase.
  check_fits_back(support::radiative_decay(), 4000, 10);
  // A coupling at each of three places along one chain.
  const auto inner = Delta_1232_plus_plus[waves{{1, 0.5, coupling(2, 1)}}](proton, pi_plus);
  const auto parent = support::Lc.polarised(0, 0, 0.8);
  check_fits_back(coupling(1, 0) * parent[waves{{1, 1.5, coupling(1, 0)}, {2, 1.5, coupling(1, 1)}}](inner, K_minus) +
                      parent(Lambda_1600(proton, K_minus), pi_plus),
                  3000, 6);
}

TEST_CASE("whichever helicity coupling is the reference, every refit fixes the same parameters", "[helicity]") {
  const auto parent = support::Lc[helicities{}];
  const amplitude_model model =
      parent(Lambda_1600(proton, K_minus), pi_plus) + parent(Delta_1232_plus_plus(proton, pi_plus), K_minus);
  REQUIRE(model.floating_parameters().size() == 8);
  for (const parameter& p : model.parameters()) {
    if (p.role != parameter_role::magnitude || !p.is_floating) continue;
    INFO(p.name);
    amplitude_model chosen = model;
    chosen.fix_as_reference(p.name);
    detail::ensure_reference(chosen);
    const std::vector<std::size_t> floating = chosen.floating_parameters();
    // Less a scale, a phase, and the phase between the parts that conserve and violate parity.
    CHECK(floating.size() == 5);
    CHECK(detail::ensure_reference(chosen).empty());
    CHECK(chosen.floating_parameters() == floating);
  }
}

TEST_CASE("a full polarisation stays physical", "[helicity]") {
  const amplitude_model truth = support::three_chains(support::Lc.polarised(0.6, 0, 0.8));
  const amplitude_model freed = amplitude_model(support::polarised_chains());
  for (const std::uint64_t seed : {1, 2, 3}) {
    const fit_result result = fit(freed, {support::simulated(truth, 1000, 20'000, seed)});
    INFO(result.verdict);
    CHECK(result.converged);
    const double length =
        std::hypot(result.value("polarisation.x"), result.value("polarisation.y"), result.value("polarisation.z"));
    CHECK(length <= 1);
    CHECK(length > 0.8);
  }
}

TEST_CASE("a spin state that is unphysical, or that the data cannot tell, is named", "[helicity]") {
  CHECK_THROWS_WITH(generate(support::three_chains(support::Lc.polarised(0.8, 0, 0.8)), 10),
                    has_text("polarisation.x = 0.8, polarisation.z = 0.8"));
  constexpr auto psi = channel(J_psi).to(photon, pi0, pi0);
  CHECK_THROWS_WITH(psi(f0_1710(pi0, pi0), photon), has_text("from_beams"));
  CHECK_THROWS_WITH(
      generate(psi.with_density({{0.5, 0, 0.6}, {0, 0, 0}, {0.6, 0, 0.5}})(f0_1710(pi0, pi0), photon), 10),
      has_text("negative eigenvalue"));
  // A pure S wave has no asymmetry.
  const auto parent = support::Lc.polarised(0, 0, param(0.5).floating());
  const amplitude_model blind = parent[S_wave](proton, K0starbar0_1430(K_minus, pi_plus));
  const fit_result result = fit(blind, {support::simulated(blind, 500, 5000)});
  CHECK_FALSE(result.converged);
  CHECK_THAT(result.verdict, has_text("polarisation.z"));
}

TEST_CASE("a forbidden coupling is named, with those that exist", "[helicity]") {
  const auto with = [](const auto& couplings) {
    return amplitude_model(support::Lc(Lambda_1520[couplings](proton, K_minus), pi_plus));
  };
  CHECK_THROWS_WITH(
      with(waves{{1, 0.5, 1}}),
      has_text("Lambda_1520 -> proton K_minus has no coupling with L = 1, S = 0.5; its (L, S) are (2, 1/2)"));
  CHECK_THROWS_WITH(with(helicities{{1.5, 0, 1}}), has_text("no coupling with the helicities 1.5, 0"));
  CHECK_THROWS_WITH(with(helicities{{0.5, 0, 1}, {-0.5, 0, 1}}), has_text("follows from a symmetry"));
}

TEST_CASE("a vertex with nothing named has each allowed coupling, and lowest_waves the lowest", "[helicity]") {
  const auto couplings_of = [](const amplitude_model& model) {
    std::string names;
    for (const parameter& p : model.parameters())
      names += p.name.ends_with(".phase") ? p.name.substr(0, p.name.size() - 6) + " " : "";
    return names;
  };
  const auto K = Kstarbar0_892(K_minus, pi_plus).named("K");
  CHECK(couplings_of(support::Lc(proton, K)) == "K_S12 K_P12 K_P32 K_D32 ");
  CHECK(couplings_of(support::Lc[lowest_waves](proton, K)) == "K_S12 K_P12 K_P32 ");
  CHECK(couplings_of(support::Lc[helicities{}](proton, K)) == "K_p12_p1 K_p12_0 K_m12_0 K_m12_m1 ");
}

TEST_CASE("long-lived states are generated with their masses, and their decays' asymmetries", "[helicity]") {
  const auto parent = channel(Lambda_c_plus).to(proton, pi_minus, pi_plus).polarised(0, 0, 0.7);
  const amplitude_model model = parent[decay_asymmetry(-0.8)](Lambda[decay_asymmetry(0.75)](proton, pi_minus), pi_plus);
  const sample group = support::simulated(model, 40'000, 100'000);
  const event_table events = generate(model, 100);
  for (std::size_t e = 0; e < events.size(); ++e)
    CHECK_THAT(support::mass2_of(events, e, {0, 1}), WithinRel(square(1.115683), 1e-12));
  // The cosines follow 1 + α P cos θ, and 1 + α α′ cos θ′.
  const fit_projections found = project(model, {group});
  for (const auto& [variable, slope] : {std::pair{"cos_12_123", -0.8 * 0.7}, {"cos_1_12", -0.8 * 0.75}}) {
    const auto shown = std::ranges::find(found.masses, variable, &mass_projection::variable);
    REQUIRE(shown != found.masses.end());
    for (const real_vector* counts : {&shown->data, &shown->fit}) {
      double mean = 0;
      for (std::size_t k = 0; k < counts->size(); ++k)
        mean += (*counts)[k] * std::midpoint(shown->edges[k], shown->edges[k + 1]) / 40'000;
      CHECK_THAT(3 * mean, WithinAbs(slope, 0.03));
    }
  }
  CHECK_THROWS_WITH(evaluate(model, support::exchanged(events, 1, 2)), has_text("Lambda"));
}

TEST_CASE("the moments of a vector's decay are those of its helicity", "[helicity]") {
  // With helicity 0 the density is cos²θ, and so ⟨P₂⟩ is 2/5 and ⟨P₁⟩ is 0.
  const amplitude_model model = support::Lc[helicities{{0.5, 0, 1}}](proton, Kstarbar0_892(K_minus, pi_plus));
  const fit_projections found = project(model, {support::simulated(model, 20'000, 200'000)});
  REQUIRE(found.moments.size() == 2);
  for (const mass_projection& moment : found.moments) {
    CHECK(moment.angle + moment.variable == "cos_2_23m23");
    for (const real_vector* sums : {&moment.data, &moment.fit})
      CHECK_THAT(std::accumulate(sums->begin(), sums->end(), 0.0) / 20'000,
                 WithinAbs(moment.degree == 2 ? 0.4 : 0, 0.02));
    CHECK_THAT(support::spread_of(detail::mapped(moment.pulls, &pull_cell::pull)), WithinAbs(1, 0.35));
  }
}

TEST_CASE("the conjugate of a model with spin has its intensity at the mirrored momenta", "[helicity]") {
  const amplitude_model model = support::polarised_chains();
  const event_table events = generate(model, 20, {.flat = true});
  CHECK(model.conjugate().process().parent.name == "Lambdabar_c_minus");
  CHECK(support::relative_difference(evaluate(model.conjugate(), support::mirrored(events)).intensity,
                                     evaluate(model, events).intensity) < 1e-12);
}

TEST_CASE("a comparison of spins rejects the false one, whichever is nominal", "[helicity]") {
  const auto parent = support::Lc.polarised(0, 0, 0.6);
  const amplitude_model truth =
      parent(Delta_1232_plus_plus(proton, pi_plus), K_minus) +
      parent(Lambda_1690(proton, K_minus), pi_plus).named("three_halves") +
      parent(Lambda_1670[breit_wigner(1.69, 0.07)](proton, K_minus), pi_plus).named("one_half").off();
  const std::vector samples{support::simulated(truth, 600, 20'000)};
  const fit_result nominal = fit(truth, samples);
  const alternative_hypothesis other = compare(nominal, samples, {"three_halves", "one_half"}, 20)["one_half"];
  CHECK(other.converged);
  CHECK(other.significance > 4);
  CHECK(std::abs(other.nominal_deviation) < 3.5);
  const alternative_hypothesis right = compare(nominal, samples, {"one_half", "three_halves"}, 20)["three_halves"];
  CHECK_THAT(right.delta_nll, WithinAbs(-other.delta_nll, 1e-3));
  CHECK(std::abs(right.significance) < 3.5);
  CHECK(right.nominal_deviation < -4);
  CHECK_THROWS_WITH(compare(nominal, samples, {"one_half"}), has_text("two or more"));
}

TEST_CASE("the parent's couplings belong to one mode of a joint fit, and its polarisation to all", "[helicity]") {
  const amplitude_problem one(support::polarised_chains());
  CHECK(one.is_private("K_p12_p1.phase"));
  CHECK_FALSE(one.is_private("polarisation.x"));
  CHECK_FALSE(one.is_private("K.mass"));
}

TEST_CASE("a baryon and its antibaryon give a resonance's CP asymmetry", "[helicity]") {
  const auto parent = support::Lc.polarised(0, 0, 0.7);
  const amplitude_model model = coupling(1, 0).fixed() * parent(Delta_1232_plus_plus(proton, pi_plus), K_minus) +
                                coupling(0.8, 1).cp_violating() * parent(Lambda_1600(proton, K_minus), pi_plus);
  const amplitude_model truth = amplitude_model(model).set("Lambda_1600.cp_magnitude", 0.2);
  sample other = support::simulated(truth.conjugate(), 3000, 60'000);
  other.conjugate = true;
  const fit_result result = fit(model, {support::simulated(truth, 3000, 60'000), other});
  REQUIRE(result.converged);
  check_pull(result, "Lambda_1600.cp_magnitude", 0.2);
  check_pull(result, "Lambda_1600.cp_phase", 0);
  CHECK(cp_asymmetries(result)["Lambda_1600"].value < 0);
}

TEST_CASE("a model with spin reads its own events and results", "[helicity]") {
  constexpr auto B = channel(Bd0).to(mu_plus, mu_minus, K_plus, pi_minus);
  const auto psi = J_psi(mu_plus, mu_minus);
  const auto model = B(psi, Kstar0_892(K_plus, pi_minus)) + B(psi, K0star0_1430(K_plus, pi_minus));
  support::command_line program;
  for (const char* line : {"generate 500 --out @data.csv", "generate 2e4 --flat --out @mc.csv",
                           "fit --data @data.csv --mc @mc.csv --out @fit.json",
                           "eval @data.csv --from @fit.json --fix J_psi_K0star* --out @values.csv"}) {
    const int status = program.execute(line, model);
    INFO(line << program.errors);
    REQUIRE(status == 0);
    CHECK(program.out.find("other values") == std::string::npos);
  }
  REQUIRE(program.execute("generate 10 --conjugate --out @other.csv", support::polarised_chains()) == 0);
  program.execute("read @other.csv", support::polarised_chains());
  CHECK_THAT(program.out, has_text("--conjugate"));
}

TEST_CASE("an antibaryon has the opposite decay asymmetry", "[helicity]") {
  const amplitude_model model = support::polarised_chains();
  const auto alpha = [](const amplitude_model& of) {
    return fractions(of, {.precision = 1e-3}).decay_asymmetries.at(0).value;
  };
  CHECK_THAT(alpha(model), WithinAbs((1 - 1.6 * 1.6) / (1 + 1.6 * 1.6), 1e-9));
  CHECK_THAT(alpha(model.conjugate()), WithinAbs(-alpha(model), 1e-9));
}

TEST_CASE("a cascade's α and φ are those of its S and P waves, and its pions must be in order", "[helicity]") {
  // With H(±½) ∝ s ± p, α ∝ 2 Re(s* p), and tan φ = 2 Im(s* p)/(|s|² − |p|²). The P wave's coupling is −p.
  const std::complex p(0.3, -0.4);
  const auto Xi = channel(Xi_minus).to(proton, pi_minus, pi_minus).polarised(0.2, 0.5, -0.4);
  const auto hyperon = Lambda[decay_asymmetry(0.75)](proton, pi_minus);
  const amplitude_model by_waves = Xi[waves{{0, 0.5, 1}, {1, 0.5, -p}}](hyperon, pi_minus);
  const amplitude_model by_angles =
      Xi[decay_asymmetry(2 * p.real() / 1.25, std::atan2(2 * p.imag(), 0.75))](hyperon, pi_minus);
  const event_table events = generate(by_waves, 2000);
  const auto scaled = detail::mapped(evaluate(by_angles, events).intensity, [](double value) { return 1.25 * value; });
  CHECK(support::relative_difference(scaled, evaluate(by_waves, events).intensity) < 1e-12);
  CHECK_THROWS_WITH(evaluate(by_waves, support::exchanged(events, 1, 2)), has_text("among identical particles"));
  CHECK_THROWS_WITH(generate(amplitude_model(by_angles).set("Lambda.alpha", 1.2), 10),
                    has_text("'Lambda.alpha' is 1.2"));
}

TEST_CASE("a density matrix on the edge of the physical region has that edge in its interval", "[helicity]") {
  const amplitude_model truth =
      channel(J_psi).to(pi_plus, pi_minus, pi0).from_beams()(rho0_770(pi_plus, pi_minus), pi0);
  int limits = 0;
  for (const std::uint64_t seed : {1, 2, 3, 4}) {
    const sample group = support::simulated(truth, 3000, 60'000, seed);
    for (const bool has_wall : {false, true}) {
      amplitude_model freed = amplitude_model(truth).release("density.share_0");
      if (has_wall) freed.release("density.re_p1_m1");
      const fit_result result = fit(freed, {group});
      INFO(summary(result));
      REQUIRE(result.converged);
      const interval* found = result.interval_of("density.share_0");
      const double value = result.value("density.share_0");
      if (value > 2e-4) continue;
      REQUIRE(found != nullptr);
      CHECK(found->lower_is_limit);
      CHECK(value - found->lower < 1e-6);
      CHECK(found->upper > 1e-3);
      ++limits;
    }
  }
  CHECK(limits >= 2);
}
