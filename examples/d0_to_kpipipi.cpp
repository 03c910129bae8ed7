// D0 -> K- pi+ pi+ pi-: the 23-term model of BESIII, Phys. Rev. D 95, 072010.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  // BESIII's barriers hold a second power of q, and its q0 takes a resonant daughter at the event's own mass.
  constexpr auto D = channel(D0)
                         .to(K_minus, pi_plus, pi_plus, pi_minus)
                         .with_masses(1.86486, {0.49368, 0.13957, 0.13957, 0.13957})
                         .with({.parent_barrier = barrier::with_momentum,
                                .resonance_barrier = barrier::with_momentum,
                                .resonance_pole = pole_outside::clamp,
                                .daughters_on_pole = pole_daughters::event});

  const auto Kst = Kstarbar0_892[breit_wigner(0.894781734682169, 0.044183653178315)](K_minus, pi_plus).named("Kst");
  const auto rho = rho0_770[gounaris_sakurai(0.779143408171384, 0.148423336450619)](pi_plus, pi_minus).named("rho");
  const auto Lass = nonresonant<0>[lass](K_minus, pi_plus).named("Lass");
  const auto a1 = a1_1260_plus[breit_wigner(1.3622013558915, 0.541879469380012).named("a1")];
  const auto K1 = K1_1270_minus[fixed_width(1.272, 0.09).named("K1")];
  const auto KPiV = nonresonant<1>(K_minus, pi_plus);
  const auto PiPiS = nonresonant<0>(pi_plus, pi_minus);
  const auto PiPiV = nonresonant<1>(pi_plus, pi_minus);
  constexpr auto P = nonresonant<0>;  // three-particle systems; the wave sets the parity
  constexpr auto A = nonresonant<1>;

  // For D -> Y d, Y -> X c, X -> a b, two of BESIII's spin factors have a bare momentum in place of t1.
  const auto P_VP = factor([](auto p) {
    const auto s_Y = mass2(p[0] + p[1] + p[2]);
    return -s_Y / (s_Y + mass2(p[0] + p[1]) - mass2(p[2]));
  });
  const auto V_VP = factor([](auto p) {
    const auto s_D = mass2(p[0] + p[1] + p[2] + p[3]);
    return s_D / (s_D + mass2(p[0] + p[1] + p[2]) - mass2(p[3]));
  });

  // clang-format off
  const auto model =
      ( coupling(0.0759345115620669, 2.34794687054858)   * D[S_wave](Kst, rho).named("KstRho_S")
      + coupling(0.0383327604903577, -2.24641399153466)  * D[P_wave](Kst, rho).named("KstRho_P")
      + coupling(0.0931445480476023, 2.48955684856045)   * D[D_wave](Kst, rho).named("KstRho_D")).group("KstRho")
    + ( coupling(1, 0).fixed()                           * D(a1[S_wave](rho, pi_plus), K_minus).named("a1_RhoPi_S")
      + coupling(0.347041869435286, -2.10558220063012)   * D(a1[D_wave](rho, pi_plus), K_minus).named("a1_RhoPi_D")).group("a1")
    + ( coupling(0.00965088341753795, 1.47445088061872)  * D(K1[S_wave](Kst, pi_minus), pi_plus).named("K1_KstPi_S")
      + coupling(0.120536507325731, 3.00243265559304)    * D(K1[D_wave](Kst, pi_minus), pi_plus).named("K1_KstPi_D")).group("K1_KstPi")
    + coupling(0.101419048440676, -2.45477499325158)     * D(K1[S_wave](rho, K_minus), pi_plus).named("K1_RhoK_S")
    + coupling(4.28149643321317, -1.35809992343491)      * D(A(Lass, pi_minus), pi_plus).named("A_LassPi")
    + coupling(0.339492272598394, -2.45149221243198)     * D(Lass, rho).named("Lass_Rho")
    + coupling(-0.143619437541254, -0.17419389225461)    * D(PiPiS, Kst).named("PiPiS_Kst")
    + coupling(0.296286583716349, -2.08744386934208)     * D(P_VP * P(Kst, pi_minus), pi_plus).named("P_KstPi")
    + coupling(0.657344690733276, -0.432190571560873)    * D(A[D_wave](rho, K_minus), pi_plus).named("A_RhoK_D")
    + coupling(1.71208007006123, -1.39790294886865)      * D(Lass, PiPiS).named("Lass_PiPiS")
    + coupling(3.58248347683687, 1.58945300476228)       * D[S_wave](KPiV, PiPiV).named("KPiV_PiPiV_S")
    + coupling(-1.10728829503506, 2.58249107256307)      * D(PiPiS, KPiV).named("PiPiS_KPiV")
    + coupling(1.70863070178363, -0.163623135170955)     * D(Lass, PiPiV).named("Lass_PiPiV")
    + coupling(0.567531283682344, -0.134699023080211)    * D(P_VP * P(rho, K_minus), pi_plus).named("P_RhoK")
    + coupling(0.276571752504914, -2.12670610368279)     * V_VP * D(A[P_wave](Kst, pi_minus), pi_plus).named("V_KstPi")
    + coupling(0.416634203151278, -1.3352622107357)      * V_VP * D(A[P_wave](rho, K_minus), pi_plus).named("V_RhoK")
    + coupling(0.423062298489176, -2.91571684221842)     * D(nonresonant<2>(K_minus, pi_plus), PiPiS).named("KPiT_PiPiS")
    + coupling(1.4017194038459, 2.4544220004327)         * D(nonresonant<2>(pi_plus, pi_minus), Lass).named("PiPiT_Lass")
    + coupling(4.11110400629068, -2.23388390670423)      * D(A(PiPiS, pi_plus), K_minus).named("A_PiPiSPi");
  // clang-format on

  return run(model, argc, argv);
}
