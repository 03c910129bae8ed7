// B± -> K± pi+ pi- in the conventions of Laura++: the model of peers/laura_cp.cc, which writes the events and the maps
// into the working folder. It has the usual commands, and one more:
//
//   b_to_kpipi --starts FILE    fits from each row of FILE, which has x and y of every term but the first
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <amp/columns.hpp>

namespace {

using namespace amp;
using namespace amp::particles;

amplitude_model signal_and_background() {
  constexpr auto B = channel(B_plus)
                         .to(K_plus, pi_plus, pi_minus)
                         .with_masses(5.27934, {0.493677, 0.13957039, 0.13957039})
                         .with({.parent_barrier = barrier::unnormalised,
                                .resonance_barrier = barrier::unnormalised,
                                .parent_radius = 4,
                                .resonance_radius = 5.3,
                                .spin = spin_formalism::zemach,
                                .parent_frame = barrier_frame::resonance});
  // Below the threshold of K K, Laura++ multiplies that coupling by the mass.
  const auto laura_flatte = lineshape(
      [](auto x, auto m0) {
        const auto rho = [&](double m) { return complex_sqrt(1 - 4 * m * m / x.s); };
        const auto kaons = [&](double m) { return select(x.s > 4 * m * m, 1.0, m0) * rho(m) / 2; };
        const auto width =
            0.165 * (2 * rho(0.13957039) + rho(0.1349768)) / 3 + 0.69465 * (kaons(0.493677) + kaons(0.497611));
        return 1 / (m0 * m0 - x.s - 1_i * width);
      },
      param("mass", 0.965));
  const auto c = cartesian(1, 0).cp_violating();
  const auto decay = coupling(1, 0).fixed() * B(Kstar0_892[radius(3.0)](K_plus, pi_minus).named("Kstar"), pi_plus) +
                     c * B(K0star0_1430[lass_laura](K_plus, pi_minus).named("Kpi_S"), pi_plus) +
                     c * B(rho0_770[gounaris_sakurai(0.77526, 0.1478)](pi_plus, pi_minus).named("rho"), K_plus) +
                     c * B(f0_980[laura_flatte](pi_plus, pi_minus).named("f0"), K_plus) +
                     c * B(chi_c0(pi_plus, pi_minus), K_plus) + c * B.phase_space_term();

  const observable mass{"mB", 5.2, 5.4};
  return extended(decay,
                  {.yield = param(50'000).floating(),
                   .shape = shapes::gaussian(mass, param("mean", 5.28).floating(5.25, 5.31),
                                             param("sigma", 0.02).floating(0.005, 0.05))},
                  {{.yield = param(50'000).floating(),
                    .shape = shapes::exponential(mass, param("slope", -1).floating(-20, 20)),
                    .phase_space = background_histogram{map_file("background.json")}}});
}

/// The starts share the normalisation, and only the best gets the errors.
std::string fit_from(std::istream& rows, const amplitude_model& model, const event_function& efficiency) {
  const std::vector<sample> samples = detail::load_with_columns(
      model, by_flavour(model, {{.data = event_file("events.csv"), .efficiency = efficiency}}, 1), 1);
  const likelihood shared(model, samples, {.threads = 1});
  const auto at = [&](const amplitude_model& start) {
    return shared.with_data(start, {{samples[0].data}, {samples[1].data}});
  };
  std::vector<std::string> names;
  for (const parameter& p : model.parameters()) {
    if (p.name.ends_with(".x") || p.name.ends_with(".y")) names.push_back(p.name);
  }

  nlohmann::json ends;
  amplitude_model best = model;
  for (double lowest = HUGE_VAL; !(rows >> std::ws).eof();) {
    amplitude_model start = model;
    for (const std::string& name : names) {
      double value = 0;
      if (!(rows >> value)) throw input_error("a start lacks " + name);
      start.set(name, value);
    }
    likelihood function = at(start);
    const double at_start = function(function.start());
    const fit_result end = fit(function, {.starts = 1, .monte_carlo_errors = false, .check_errors = false});
    ends.push_back({{"start_nll", at_start}, {"nll", end.nll}, {"converged", end.converged}});
    if (!end.converged || end.nll >= lowest) continue;
    lowest = end.nll;
    best = end.model;
  }

  likelihood function = at(best);
  const fit_result result = fit(function, {.starts = 1});
  result_parts parts{.fit = result};
  if (result.converged) {
    parts.cp_asymmetries = cp_asymmetries(result, {.integration = {.threads = 1}});
    parts.fractions = parts.cp_asymmetries->fractions;
  }
  nlohmann::json all = nlohmann::json::parse(to_json(result.model, parts));
  all["ends"] = ends;
  return all.dump();
}

}  // namespace

int main(int argc, char** argv) try {
  const amplitude_model model = signal_and_background();
  const event_function efficiency = map_file("efficiency.json");
  if (argc != 3 || std::string_view(argv[1]) != "--starts") return run(model, {.efficiency = efficiency}, argc, argv);
  std::ifstream rows(argv[2]);
  if (!rows) throw input_error(fmt::format("cannot read {}", argv[2]));
  fmt::print("{}\n", fit_from(rows, model, efficiency));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
