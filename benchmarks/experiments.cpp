// experiments [STUDY]... [--count N] [--threads N]: the independent experiments of docs/validation.md.
// The exit status is 1 if a study misses that page's limits.
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <boost/histogram.hpp>

#include "experiments.hpp"

namespace {

using namespace amp;
using namespace amp::particles;
using experiments::study;

amplitude_model with_values(amplitude_model model, const std::map<std::string, double>& values) {
  for (const auto& [name, value] : values) model.set(name, value);
  return model;
}

study on_flat_monte_carlo(std::string name, const amplitude_model& declared,
                          const std::map<std::string, double>& values, std::size_t events, std::size_t mc_events) {
  const amplitude_model truth = with_values(declared, values);
  return {std::move(name), declared, truth, [=](std::uint64_t seed) {
            return std::vector<sample>{{generate(truth, events, {.seed = seed, .threads = 1}),
                                        generate(truth, mc_events, {.flat = true, .seed = seed, .threads = 1})}};
          }};
}

study cascades() {
  constexpr auto D = channel(D_plus).to(K_S, pi_plus, pi_plus, pi_minus);
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto Kstar = Kstar_892_minus(K_S, pi_minus);
  const auto a1 = a1_1260_plus[breit_wigner.named("a1")];
  const auto K1 = K1bar_1400_0[breit_wigner.named("K1")];
  amplitude_model model = coupling(1, 0).fixed() * D(a1[S_wave](rho, pi_plus), K_S).named("a1_S") +
                          coupling(1, -1) * D(a1[D_wave](rho, pi_plus), K_S).named("a1_D") +
                          coupling(1, -2) * D(K1[S_wave](Kstar, pi_plus), pi_plus).named("K1_S") +
                          coupling(1, -2) * D(K1[D_wave](Kstar, pi_plus), pi_plus).named("K1_D") +
                          coupling(1, 2) * D.phase_space_term();
  for (const char* name : {"a1.mass", "a1.width", "K1.mass", "K1.width"}) model.release(name);
  return on_flat_monte_carlo("a1 and K1, masses and widths floating", model,
                             {{"a1.mass", 1.25},
                              {"a1.width", 0.38},
                              {"K1.mass", 1.415},
                              {"K1.width", 0.16},
                              {"a1_D.magnitude", 0.5},
                              {"a1_D.phase", -1.55},
                              {"K1_S.magnitude", 0.35},
                              {"K1_S.phase", -2.68},
                              {"K1_D.magnitude", 0.29},
                              {"K1_D.phase", -2.24},
                              {"NR.magnitude", 1.8},
                              {"NR.phase", 2.1}},
                             4500, 100'000);
}

study omega() {
  constexpr auto D = channel(D0).to(K_S, pi_plus, pi_minus, pi0);
  const auto decays = omega_782(rho0_770(pi_plus, pi_minus), pi0) + omega_782(rho_770_minus(pi_minus, pi0), pi_plus) +
                      omega_782(rho_770_plus(pi0, pi_plus), pi_minus);
  amplitude_model model = coupling(1, 0).fixed() *
                              D[S_wave](Kstar_892_minus(K_S, pi_minus), rho_770_plus(pi_plus, pi0)).named("Kstar_rho") +
                          coupling(1, 0) * D(decays.named("omega"), K_S);
  model.release("omega.mass").release("omega.width");
  return on_flat_monte_carlo(
      "ω, mass and width floating", model,
      {{"omega.mass", 0.7835}, {"omega.width", 0.0095}, {"omega.magnitude", 0.7}, {"omega.phase", 1}}, 4500, 200'000);
}

/// Close to BESIII's Ds+ → K−K+π+. The candidates are absent.
study phi(std::size_t events, std::size_t times = 5) {
  constexpr auto Ds = channel(Ds_plus)
                          .to(K_minus, K_plus, pi_plus)
                          .with({.parent_radius = 3, .resonance_radius = 1.5, .spin = spin_formalism::zemach});
  const amplitude_model model =
      coupling(1, 0).fixed() * Ds(Kstarbar0_892(K_minus, pi_plus).named("Kstar"), K_plus) +
      coupling(1, 0) * Ds(phi_1020(K_plus, K_minus).named("phi"), pi_plus) +
      coupling(1, 0) * Ds(f0_980[fixed_width(0.919, 0.15)](K_minus, K_plus).named("S980"), pi_plus) +
      coupling(1, 0) * Ds(K0starbar0_1430(K_minus, pi_plus).named("K0star"), K_plus) +
      coupling(1, 0) * Ds(f0_1710(K_minus, K_plus).named("f0"), pi_plus) +
      coupling(0.1, 0) * Ds(f2_1270(K_minus, K_plus).named("f2(1270)"), pi_plus).off() +
      coupling(0.1, 0) * Ds(Kstarbar0_1410(K_minus, pi_plus).named("K*(1410)"), K_plus).off() +
      coupling(0.1, 0) *
          Ds(f0_1500[fixed_width(param(1.4).floating(1.1, 1.7), 0.03)](K_minus, K_plus).named("a peak of any mass"),
             pi_plus)
              .off();
  return on_flat_monte_carlo(fmt::format("φ: {} events, on {} times as many of Monte Carlo", events, times), model,
                             {{"phi.magnitude", 1.1},
                              {"phi.phase", 6.2},
                              {"S980.magnitude", 2.8},
                              {"S980.phase", 4.7},
                              {"K0star.magnitude", 1.8},
                              {"K0star.phase", 2.9},
                              {"f0.magnitude", 1.2},
                              {"f0.phase", 1}},
                             events, times * events);
}

double band(double s, double mass, double width) { return std::exp(-0.5 * std::pow((std::sqrt(s) - mass) / width, 2)); }

using estimator = std::function<background_shape(event_table background, std::uint64_t seed)>;

/// In s13 and s23. The edges have another offset in each experiment, since a band may lie anywhere in its bins.
estimator histogram_of(int bins) {
  return [bins](const event_table& background, std::uint64_t seed) -> background_shape {
    std::mt19937_64 random(seed);
    const auto axis = [&](double low, double high) {
      const double width = (high - low) / bins;
      const double first = low - width * std::uniform_real_distribution()(random);
      return boost::histogram::axis::regular<>(bins + 1, first, first + width * (bins + 1));
    };
    const std::array axes{axis(0.4, 3.35), axis(0.07, 2.18)};
    auto counts = boost::histogram::make_histogram(axes[0], axes[1]);
    for (std::size_t e = 0; e < background.size(); ++e) {
      const auto with_last = [&](std::size_t k) {
        return mass2(background.momentum(e, k) + background.momentum(e, 2));
      };
      counts(with_last(0), with_last(1));
    }
    return background_histogram{binned_map::from(counts, {"s13", "s23"})};
  };
}

background_shape kernel_of(event_table background, std::uint64_t /*seed*/) {
  return kernel_estimate{std::move(background)};
}

struct estimated_background {
  estimator estimate = kernel_of;
  parameter purity = 0.6;
  std::size_t mc_events = 100'000;
  std::size_t events = 2000;  ///< Of its sample. The data have as many.
  double Kstar_height = 4;
};

/// The background is flat, with bands at the K*(892) and the ρ.
study estimated(const std::string& name, const estimated_background& given) {
  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
  const amplitude_model model =
      coupling(1, 0).fixed() * Ds(rho0_770[gounaris_sakurai](pi_plus, pi_minus).named("rho"), K_plus) +
      coupling(1, 0) * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
      coupling(1, 0) * Ds(f0_1370(pi_plus, pi_minus).named("f0"), K_plus) +
      coupling(1, 0) * Ds(K0star0_1430(K_plus, pi_minus).named("K0star"), pi_plus);
  const amplitude_model truth = with_values(model, {{"Kstar.magnitude", 0.6},
                                                    {"Kstar.phase", 3},
                                                    {"f0.magnitude", 1.5},
                                                    {"f0.phase", 1},
                                                    {"K0star.magnitude", 1.4},
                                                    {"K0star.phase", 4.5}});
  const event_function efficiency = [](auto p) { return 1 - 0.25 * mass2(p[1] + p[2]); };
  const event_function bands = [height = given.Kstar_height](auto p) {
    return 1 + height * band(mass2(p[0] + p[2]), 0.896, 0.03) + 2 * band(mass2(p[1] + p[2]), 0.775, 0.07);
  };
  return {name, model, truth.with_sample_parameters({param("sample1.purity", 0.6).floating()}),
          [=](std::uint64_t seed) {
            const auto flat = [&](std::size_t count, const event_function& shape, std::uint64_t own) {
              return generate(truth, count, {.flat = true, .seed = own, .threads = 1, .efficiency = shape});
            };
            return std::vector<sample>{
                {generate(truth, 5000,
                          {.seed = seed, .threads = 1, .efficiency = efficiency, .purity = 0.6, .background = bands}),
                 flat(given.mc_events, efficiency, 2 * seed), given.purity,
                 given.estimate(flat(given.events, efficiency * bands, 2 * seed + 1), seed)}};
          }};
}

/// C-even pairs of D0 → K_S π+π−. The background of each decay has bands at the K*(892) and the ρ.
study pairs() {
  constexpr auto D = channel(D0).to(K_S, pi_plus, pi_minus);
  const amplitude_model model = coupling(1, 0).fixed() * D(Kstar_892_minus(K_S, pi_minus).named("favoured"), pi_plus) +
                                coupling(1, 1) * D(rho0_770(pi_plus, pi_minus).named("rho"), K_S) +
                                coupling(0.2, 3) * D(Kstar_892_plus(K_S, pi_plus).named("suppressed"), pi_minus) +
                                coupling(3, 0) * D(f0_1370(pi_plus, pi_minus).named("f0"), K_S);
  const amplitude_model truth = with_values(model, {{"rho.magnitude", 0.8},
                                                    {"rho.phase", 2},
                                                    {"suppressed.magnitude", 0.3},
                                                    {"suppressed.phase", 4},
                                                    {"f0.magnitude", 4},
                                                    {"f0.phase", 1}});
  const event_function bands = [](auto p) {
    return 1 + 3 * band(mass2(p[0] + p[2]), 0.892, 0.03) + 2 * band(mass2(p[1] + p[2]), 0.775, 0.07);
  };
  return {"Correlated pairs, with a kernel estimate at purity 0.6", model, truth, [=](std::uint64_t seed) {
            event_pairs both = generate_pairs(truth, 3000,
                                              {.seed = seed,
                                               .threads = 1,
                                               .purity = 0.6,
                                               .background = bands,
                                               .tag = "self",
                                               .pair_state = c_parity::even});
            const auto flat = [&](std::size_t count, const event_function& shape) {
              return generate(truth, count, {.flat = true, .seed = seed, .threads = 1, .efficiency = shape});
            };
            return std::vector<sample>{{.data = std::move(both.events),
                                        .mc = flat(60'000, 1),
                                        .purity = 0.6,
                                        .background = kernel_estimate{flat(1200, bands)},
                                        .tag = "self",
                                        .pair_state = c_parity::even,
                                        .tag_data = std::move(both.tags)}};
          }};
}

/// The conjugate has 1.3 times the rate in the reference term, and the detector favours low ππ masses. Both flavours
/// are normalised on one Monte Carlo sample.
study asymmetries() {
  constexpr auto B = channel(B_plus).to(K_plus, pi_plus, pi_minus).with({.parent_radius = 4, .resonance_radius = 4});
  const amplitude_model model =
      coupling(1, 0).fixed() * B(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
      coupling(1, 0).cp_violating() * B(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) +
      coupling(20, 0).cp_violating() * B(K0star0_1430(K_plus, pi_minus).named("K0star"), pi_plus);
  const std::map<std::string, double> changes{{"Kstar", 0}, {"rho", 0.15}, {"K0star", -0.05}};
  const amplitude_model truth = with_values(model, {{"rho.magnitude", 1.2},
                                                    {"rho.phase", 1},
                                                    {"rho.cp_magnitude", changes.at("rho")},
                                                    {"rho.cp_phase", 0.2},
                                                    {"K0star.magnitude", 25},
                                                    {"K0star.phase", -1},
                                                    {"K0star.cp_magnitude", changes.at("K0star")}});
  constexpr double excess = 1.3;
  const auto asymmetry = [](double ratio) { return (ratio - 1) / (ratio + 1); };
  std::map<std::string, double> expected;
  for (const auto& [term, change] : changes)
    expected[term] = asymmetry(excess * std::pow((1 - change) / (1 + change), 2));

  // The flavours' rates, before and after the detector, as plain sums over flat events.
  const event_function efficiency = [](auto p) { return 1 - 0.03 * mass2(p[1] + p[2]); };
  const auto rate_ratio = [&](const event_function& accepted) {
    const event_table flat = generate(truth, 4'000'000, {.flat = true, .seed = 0, .efficiency = accepted});
    const auto sum = [&](const amplitude_model& flavour) {
      double total = 0;
      for (const double intensity : evaluate(flavour, flat).intensity) total += intensity;
      return total;
    };
    return excess * sum(truth.conjugate()) / sum(truth);
  };
  expected["total"] = asymmetry(rate_ratio(1));
  const double seen = rate_ratio(efficiency);
  return {
      "CP asymmetries, at purity 0.9", model, truth,
      [=](std::uint64_t seed) {
        std::mt19937_64 random(seed);
        std::vector<sample> both;
        const event_table mc =
            generate(truth, 200'000, {.flat = true, .seed = seed, .threads = 1, .efficiency = efficiency});
        for (const bool conjugate : {false, true}) {
          const std::size_t events = std::poisson_distribution<std::size_t>(conjugate ? 4000 * seen : 4000)(random);
          const generate_options options{
              .seed = random(), .threads = 1, .efficiency = efficiency, .purity = 0.9, .background = event_function(1)};
          both.push_back({.data = generate(conjugate ? truth.conjugate() : truth, events, options),
                          .mc = event_table(mc),
                          .purity = 0.9,
                          .background = event_function(1),
                          .conjugate = conjugate});
        }
        return both;
      },
      expected};
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::pair<std::string, std::function<study()>>> studies{
      {"cascades", cascades},
      {"omega", omega},
      {"phi", [] { return phi(20'000); }},
      {"small_phi", [] { return phi(4500); }},
      {"small_phi_control", [] { return phi(4500, 100); }},
      {"kernel", [] { return estimated("Kernel estimate, at purity 0.6", {}); }},
      {"free_purity",
       [] {
         return estimated("The same with a free purity, on Monte Carlo of 5 times the data",
                          {.purity = param(0.9).floating(), .mc_events = 25'000});
       }},
      {"wide_bins",
       [] {
         return estimated("A histogram in 12 × 12 bins, of a background with a ρ band",
                          {.estimate = histogram_of(12), .Kstar_height = 0});
       }},
      {"narrow_bins",
       [] {
         return estimated("One in 32 × 32 bins, of 10 000 events with a K* band too",
                          {.estimate = histogram_of(32), .events = 10'000});
       }},
      {"pairs", pairs},
      {"asymmetries", asymmetries}};
  std::vector<std::string> chosen;
  bool absent_terms = false;
  std::size_t count = 200;
  std::size_t threads = 0;
  CLI::App app("Pulls of independent experiments");
  app.add_option("STUDY", chosen, "By default all")->check(CLI::IsMember(studies));
  app.add_option("--count", count, "The experiments of each study");
  app.add_option("--threads", threads);
  app.add_flag("--absent-terms", absent_terms, "In their place, the significances of terms that are not there");
  CLI11_PARSE(app, argc, argv);

  if (absent_terms) return experiments::run_absent(phi(4500), count, threads) ? 0 : 1;
  fmt::print("{}", experiments::heading);
  bool holds = true;
  for (const auto& [name, make] : studies) {
    if (chosen.empty() || std::ranges::count(chosen, name) != 0) holds &= experiments::run(make(), count, threads);
    std::fflush(stdout);
  }
  return holds ? 0 : 1;
}
