// The slope of the form factor of D0 -> K- l+ nu from its branching fraction, and what follows from it; the same slope
// from simulated events of both leptons; leptonic decays; and averages. The inputs are those of BESIII's review of
// charm physics.
#include <amp/amp.hpp>
#include <amp/yields.hpp>

using namespace amp;
using namespace amp::particles;

namespace {

measurement_section semileptonic() {
  const form_factors::scalar to_K{.f_plus = z_series(D0, K_minus, 2.1122, {param("K.r_1", -2).floating()}),
                                  .f_zero = z_series(D0, K_minus, 2.3178)};
  const semileptonic_rates electrons(D0, K_minus, e_plus, 0.7355 * 0.97349, to_K);
  const semileptonic_rates muons(D0, K_minus, mu_plus, 0.7355 * 0.97349, to_K);
  const data_table published{{{"value", {3.527e-2}}, {"error", {0.017e-2}}}};
  const yield_fit slope = fit(gaussian_values{"B", {{"electrons", electrons.branching_fraction(410.3)}}}, {published});
  return {"semileptonic",
          "D⁰ → K⁻ ℓ⁺ ν",
          {{"r_1", slope["K.r_1"]},
           {"mu_over_e", slope.measure(muons.width() / electrons.width())},
           {"A_FB_mu", slope.measure(muons.forward_backward_asymmetry())}}};
}

measurement_section events() {
  // [together]
  const form_factors::scalar to_K{.f_plus = z_series(D0, K_minus, 2.1122, {param("K.r_1", -2.40).floating()}),
                                  .f_zero = z_series(D0, K_minus, 2.3178)};
  const auto simulated = [&](const char* name, auto lepton, auto neutrino, std::uint64_t seed) {
    const auto D = channel(D0).to(K_minus, lepton, neutrino);
    const amplitude_model model = coupling(1, 0).fixed() * D[to_K](K_minus, lepton, neutrino);
    return decay_mode{name, model, {{.data = generate(model, 20'000, {.seed = seed}), .efficiency = 1.0}}};
  };
  const joint_fit both = fit_together({simulated("e", e_plus, nu_e, 1), simulated("mu", mu_plus, nu_mu, 2)});
  // [together]
  return {"events", "Simulated events of both leptons", {{"r_1", both.floating_values().front()}}};
}

measurement_section leptonic() {
  // [leptonic]
  const auto tau_over_mu = [](auto meson) {
    return leptonic_width(meson, tau_plus, 1) / leptonic_width(meson, mu_plus, 1);
  };
  const measurement B = measured(4.034e-4, 0.080e-4) * systematic_factor("selection", 0.040 / 4.034);
  const measurement f_times_V = decay_constant_times_V(D_plus, mu_plus, B, measured(1033, 5));
  // [leptonic]
  // From the review's average branching fraction. The lifetime is not in the review.
  const measurement from_average =
      decay_constant_times_V(Ds_plus, mu_plus, measured(0.539e-2, 0.009e-2), measured(501.2, 2.2));
  return {"leptonic",
          "Leptonic decays",
          {{"tau_over_mu_Ds", tau_over_mu(Ds_plus)},
           {"tau_over_mu_D", tau_over_mu(D_plus)},
           {"f_D_times_V_cd_in_MeV", 1000 * f_times_V},
           {"f_Ds_times_V_cs_in_MeV", 1000 * from_average}}};
}

/// The review weighs each result by its own two errors, and adds the error of the lifetime, which all share. Its rows
/// for Ds -> mu nu do not give the average that it prints, 244.6 ± 2.0.
measurement_section averages() {
  const auto result = [](double value, double statistical, double systematic) {
    return measured(value, statistical) + measured(0, systematic).as_systematic("each experiment's own");
  };
  const auto average_of = [](const std::vector<measurement>& results, double of_lifetime) {
    const measurement mean = average(results).value;
    return mean * systematic_factor("lifetime", of_lifetime / mean.value);
  };
  return {"averages",
          "World averages of f |V| in MeV",
          {{"D", average_of({result(46.57, 1.95, 0.55), result(48.02, 0.47, 0.30)}, 0.12)},
           {"Ds_to_mu_nu", average_of({result(242.8, 2.3, 1.2), result(250.5, 10.0, 3.8), result(258.6, 8.2, 7.3),
                                       result(242.8, 6.4, 4.6)},
                                      0.5)}}};
}

}  // namespace

int main(int argc, char** argv) {
  return run(
      [] {
        return measurement_sheet{"Leptonic and semileptonic decays",
                                 {semileptonic(), events(), leptonic(), averages()}};
      },
      argc, argv);
}
