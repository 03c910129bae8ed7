// The rows of docs/translation.md, against the numbers that Laura++ 3.7.0 and TF-PWA 0.2.2 give for Ds+ -> K+ pi+ pi-.
#include <complex>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/fractions.hpp>

#include "support/catch.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

namespace {

/// At (m²(K π−), m²(π+π−)) = (0.8, 0.6), (1.9, 1.2) and (3.28, 0.3).
using three_values = std::array<std::complex<double>, 3>;

constexpr double their_Ds_mass = 1.96834;
constexpr auto their_Ds = support::Ds.with_masses(their_Ds_mass, {0.493677, 0.13957039, 0.13957039});

three_values at_their_points(const auto& decay) {
  const amplitude_model model = coupling(1, 0) * decay.named("X");
  three_values values;
  for (std::size_t k = 0; const auto& [s13, s23] : {std::pair{0.8, 0.6}, {1.9, 1.2}, {3.28, 0.3}}) {
    const auto event_at = [&, s = s23](double c) { return support::dalitz_event(model.process(), std::sqrt(s), c); };
    const auto s13_at = [&](double c) { return support::mass2_of(event_at(c), 0, {0, 2}); };
    values[k++] = evaluate(model, event_at((s13 - s13_at(0)) / (s13_at(1) - s13_at(0)))).amplitude(0, "X");
  }
  return values;
}

/// Theirs are amp's times `constant`.
void check_theirs(const auto& decay, const three_values& theirs, double constant = 1) {
  for (std::size_t k = 0; const auto& value : at_their_points(decay)) {
    CAPTURE(k, theirs[k] / value);
    CHECK(std::abs(constant * value / theirs[k++] - 1.0) < 1e-8);
  }
}

auto their_pipi_wave(const auto& shape) { return their_Ds(f0_1370[shape](pi_plus, pi_minus), K_plus); }
auto their_kpi_wave(const auto& shape) { return their_Ds(K0star0_1430[shape](K_plus, pi_minus), pi_plus); }

constexpr conventions laura_defaults{.parent_barrier = barrier::unnormalised,
                                     .resonance_barrier = barrier::unnormalised,
                                     .parent_radius = 4,
                                     .resonance_radius = 5.3,
                                     .spin = spin_formalism::zemach,
                                     .parent_frame = barrier_frame::resonance};

auto laura_rho() { return rho0_770[gounaris_sakurai(0.77526, 0.1478)](pi_plus, pi_minus); }
auto laura_Kstar() { return Kstar0_892[radius(3.0)](K_plus, pi_minus); }
auto laura_f2() { return f2_1270[breit_wigner(1.2755, 0.1867)](pi_plus, pi_minus); }
auto laura_rho3() { return rho3_1690_0[breit_wigner(1.686, 0.186)](pi_plus, pi_minus); }

}  // namespace

TEST_CASE("Laura++'s default spin factors and barriers", "[lineshape]") {
  const auto D = their_Ds.with(laura_defaults);
  check_theirs(D(laura_rho(), K_plus),
               {{{-0.005073432722, -0.5651050969}, {-0.06178331291, 0.01431904003}, {0.230743012, 0.06094874967}}},
               0.5);
  check_theirs(D(laura_Kstar(), pi_plus),
               {{{-0.06656072298, -1.39640975}, {-0.04486505711, 0.004017610875}, {0.000967490829, -4.664550601e-05}}},
               0.5);
  check_theirs(
      D(laura_f2(), K_plus),
      {{{0.0009411699249, 0.0001133776495}, {-0.002126198139, -0.001041480594}, {0.001495288386, 4.829227399e-05}}},
      0.25);
  check_theirs(
      D(laura_rho3(), K_plus),
      {{{6.870023645e-06, 1.256796731e-07}, {-4.08751723e-05, -3.789845882e-06}, {1.066204713e-05, 2.025093048e-08}}},
      0.125);
}

TEST_CASE("Laura++'s covariant spin factors, with barriers in the parent's frame", "[lineshape]") {
  conventions chosen = laura_defaults;
  chosen.spin = spin_formalism::covariant;
  chosen.parent_frame = barrier_frame::parent;
  const auto D = their_Ds.with(chosen);
  check_theirs(D(laura_rho(), K_plus),
               {{{-0.006731046605, -0.7497386784}, {-0.0650275396, 0.01507092933}, {0.4043479114, 0.1068049664}}}, 0.5);
  check_theirs(
      D(laura_f2(), K_plus),
      {{{0.001945384008, 0.0002343498877}, {-0.002929006193, -0.001434721936}, {0.004988052914, 0.0001610956256}}},
      0.375);
  check_theirs(
      D(laura_rho3(), K_plus),
      {{{2.155361578e-05, 3.943001546e-07}, {-6.533041192e-05, -6.057275816e-06}, {6.66966133e-05, 1.266800327e-07}}},
      0.3125);
}

TEST_CASE("Laura++'s scalar lineshapes", "[lineshape]") {
  check_theirs(their_kpi_wave(lass_laura),
               {{{1.497790571, 1.175473898}, {-0.4034355229, 2.257782201}, {-0.5462150129, -0.3962679405}}});
  check_theirs(their_pipi_wave(complex_pole(0.475, 2 * 0.55)),
               {{{-0.9257473481, 0.714611988}, {-0.6708333804, 0.274506464}, {-0.9080427857, 1.258911723}}});
  check_theirs(their_pipi_wave(exponential(0.7)), {0.6570468198, 0.4317105234, 0.810584246});

  // Below its threshold, its f0(980) has the coupling to K K times m0.
  const auto pipi = 2. / 3 * phase_space(pi_plus, pi_minus) + 1. / 3 * phase_space(pi0, pi0);
  const auto KK = 0.5 * phase_space(K_plus, K_minus) + 0.5 * phase_space(K0, Kbar0);
  const auto f0_with = [&](double g_KK) {
    return at_their_points(their_pipi_wave(flatte(0.965, param("g_pipi", 0.165) * pipi, param("g_KK", g_KK) * KK)));
  };
  CHECK(std::abs(f0_with(4.21 * 0.165)[1] - std::complex(-0.9616606956, 1.628848744)) < 1e-8);
  CHECK(std::abs(f0_with(4.21 * 0.165 * 0.965)[0] - std::complex(1.118616249, 0.1990072349)) < 1e-8);
}

TEST_CASE("Laura++'s couplings of normalised terms give its fit fractions", "[lineshape]") {
  const auto D = their_Ds.with(laura_defaults);
  amplitude_model model = coupling(1, 0) * D(laura_rho(), K_plus) + coupling(1, 3) * D(laura_Kstar(), pi_plus) +
                          coupling(1, 1) * D(laura_f2(), K_plus) +
                          coupling(1, 2) * D(K0star0_1430[lass_laura](K_plus, pi_minus), pi_plus);
  const std::array magnitudes{1.0, 0.9, 0.3, 0.8};
  const std::array theirs{0.44606386, 0.36131173, 0.04014575, 0.28548087};
  const fraction_table of_magnitude_1 = fractions(model);
  for (std::size_t t = 0; const fraction& with_1 : of_magnitude_1.terms)
    model.set(with_1.name + ".magnitude", magnitudes[t++] / std::sqrt(with_1.value));
  const fraction_table converted = fractions(model);
  for (std::size_t t = 0; const fraction& found : converted.terms)
    CHECK_THAT(found.value, WithinAbs(theirs[t++], 1e-4));
}

TEST_CASE("TF-PWA's helicity amplitudes are Zemach's times a power of the mass", "[lineshape]") {
  const auto D = their_Ds.with({.parent_radius = 3, .spin = spin_formalism::zemach});
  const auto m_to_the_L = lineshape([](auto x) { return pow(x.m, x.L); });
  const double per_L = 1 / (4 * their_Ds_mass);
  const auto Kstar = Kstar0_892[breit_wigner * m_to_the_L];
  check_theirs(D(Kstar(K_plus, pi_minus), pi_plus),
               {{{-0.1380228278, -2.895647971}, {-0.08788924834, 0.007870374467}, {0.001525374052, -7.354265529e-05}}},
               per_L);
  check_theirs(D[radius(5.0)](Kstar[radius(1.5)](K_plus, pi_minus), pi_plus),
               {{{-0.1383227065, -2.897608578}, {-0.1157139202, 0.01625930339}, {0.003196356085, -0.0002944355857}}},
               per_L);
  check_theirs(D(f2_1270[breit_wigner(1.2755, 0.1867) * m_to_the_L](pi_plus, pi_minus), K_plus),
               {{{0.0158276827, 0.0009060006051}, {-0.04130047687, -0.01649912071}, {0.0207236361, 0.0001981958526}}},
               1.5 * per_L * per_L);
  check_theirs(D(rho0_770[gounaris_sakurai(0.77526, 0.1478) * m_to_the_L](pi_plus, pi_minus), K_plus),
               {{{-0.01648875657, -1.835716098}, {-0.2045565837, 0.05563553882}, {0.6929407661, 0.1455160954}}}, per_L);
}

TEST_CASE("TF-PWA's scalar lineshapes", "[lineshape]") {
  check_theirs(their_pipi_wave(fixed_width(1.37, 0.35)),
               {{{0.6863600378, 0.2577411215}, {0.9837034819, 0.6968323527}, {0.5804823651, 0.1765116964}}});
  check_theirs(their_pipi_wave(flatte(0.965, param("g_0", 0.3 * 0.965 / 2) * phase_space(pi_plus, pi_minus),
                                      param("g_1", 1.4 * 0.965 / 2) * phase_space(K_plus, K_minus))),
               {{{1.128370673, 0.1761029844}, {-1.036356788, 1.667878062}, {0.6046649934, 0.04579592314}}});
  check_theirs(their_kpi_wave(lass_babar(1.425, 0.27, 1, 0, 1, 0, 2.07, 3.32)),
               {{{1.497790571, 1.175473898}, {-0.4034355229, 2.257782201}, {0.3345256822, 0.05268527456}}});
  check_theirs(their_pipi_wave(exponential(0.7, 2)),
               {{{0.2380860102, -0.6123933174}, {-0.3183406269, -0.2916045632}, {0.6690040471, -0.4576902935}}});
  const auto knot_at = [](double mass, double re, double im) {
    return knot{mass, coupling(std::hypot(re, im), std::atan2(im, re))};
  };
  check_theirs(their_pipi_wave(spline_wave({knot_at(2 * 0.13957039, 1, 0), knot_at(0.7, 0.2, 0.8),
                                            knot_at(1.1, -0.5, 0.3), knot_at(their_Ds_mass - 0.493677, 0.4, -0.6)})),
               {{{0.01417489338, 0.7960281879}, {-0.5010913367, 0.3100209051}, {0.5295749216, 0.6348064325}}});
}
