#include <set>

#include <amp/analysis/generate.hpp>
#include <amp/core/fingerprint.hpp>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace {

/// Collects samples, and checks that each has no event of an earlier one.
class distinct_samples {
 public:
  void add(const char* what, const event_table& events) {
    std::size_t repeated = 0;
    for (std::size_t e = 0; e < events.size(); ++e) {
      const auto p = events.momentum(e, 0);
      repeated += seen_.insert({std::llround(1e8 * p.E), std::llround(1e8 * std::abs(p.pz))}).second ? 0 : 1;
    }
    INFO(what);
    CHECK(repeated == 0);
  }

 private:
  std::set<std::pair<long long, long long>> seen_;
};

amplitude_model neutral_with_tags() {
  constexpr auto D = channel(D0).to(K_S, pi_plus, pi_minus);
  return amplitude_model(coupling(1, 0).fixed() * D(rho0_770(pi_plus, pi_minus), K_S) +
                         coupling(1.5, 2) * D(Kstar_892_minus(K_S, pi_minus).named("Kstar"), pi_plus))
      .with_tags({flavour_tag("Kpi", 0.06, 1, 3.3), flavour_tag("twin", 0.06, 1, 3.3)});
}

}  // namespace

TEST_CASE("samples of one seed that differ in anything share no event", "[analysis]") {
  const bool flat = GENERATE(false, true);
  distinct_samples samples;
  const auto add = [&](const char* what, const amplitude_model& model, generate_options options = {}) {
    options.flat = flat;
    samples.add(what, generate(model, 300, options));
  };
  const amplitude_model model = support::with_candidate();
  add("the model", model);
  samples.add("the count", generate(model, 301, {.flat = flat}));
  add("a phase", amplitude_model(model).set("Kstar.phase", 3.1));
  add("a mass, slightly", amplitude_model(model).set("rho.mass", model["rho.mass"].value + 1e-9));
  add("a term", amplitude_model(model).switch_on("f2_1270"));
  add("the conjugate", model.conjugate());
  for (const double slope : {0.1, 0.1001})
    add("an efficiency", model, {.efficiency = [slope](auto p) { return 1 - slope * mass2(p[1] + p[2]); }});
  for (const double high : {0.5 + 1e-7, 0.5 + 2e-7}) {
    add("a narrow veto", model, {.selection = veto("m23", 0.5, high)});
    add("a narrow bin", model, {.efficiency = binned_map{{{"m23", {0, 0.5, high, 2}}}, {0.9, 0.5, 0.9}}});
  }
  const amplitude_model neutral = neutral_with_tags();
  add("another decay", neutral);
  add("its conjugate", neutral.conjugate());
  for (const char* tag : {"Kpi", "twin", "cp_even", "cp_odd"}) add(tag, neutral, {.tag = tag});
  add("the pair's state", neutral, {.tag = "cp_odd", .pair_state = c_parity::even});
  if (flat) return;
  for (const double purity : {0.9, 0.8}) add("the purity", model, {.purity = purity, .background = 1});
  for (const double slope : {0.1, 0.2})
    add("a background", model, {.purity = 0.9, .background = [slope](auto p) { return 1 + slope * p[0].E; }});
  for (const double slope : {0.1, 0.2})
    add("a lambda's constant", support::scalar_with(lineshape([slope](auto x) { return 1 + slope * x.s; })));
  for (const barrier form : {barrier::none, barrier::at_pole})
    add("a convention", coupling(1, 0) * support::Ds[form](rho0_770(pi_plus, pi_minus), K_plus));
}

TEST_CASE("correlated pairs are independent of other pairs, and repeat on any threads", "[analysis]") {
  const amplitude_model model = neutral_with_tags();
  distinct_samples samples;
  const auto add = [&](const char* what, const event_pairs& pairs) {
    samples.add(what, pairs.events);
    samples.add(what, pairs.tags);
  };
  const generate_options impure{.threads = 1, .purity = 0.8, .background = 1};
  add("pairs", generate_pairs(model, 200));
  add("the count", generate_pairs(model, 201));
  add("a phase", generate_pairs(amplitude_model(model).set("Kstar.phase", 2.1), 200));
  add("the conjugate", generate_pairs(model.conjugate(), 200));
  add("the state", generate_pairs(model, 200, {.pair_state = c_parity::even}));
  add("a background", generate_pairs(model, 200, impure));
  samples.add("single decays", generate(model, 200));
  CHECK((generate_pairs(model, 200, impure).tags.momenta ==
         generate_pairs(model, 200, {.threads = 3, .purity = 0.8, .background = 1}).tags.momenta));
}

TEST_CASE("a fingerprint is XXH64, and ignores a number's last bits", "[analysis]") {
  using detail::fingerprint;
  CHECK(fingerprint().text("abc").value() == 0x44bc2cf5ad770999U);  // the algorithm's published test value
  CHECK(fingerprint().real(0.1 + 0.2).real(-0.0).value() == fingerprint().real(0.3).real(0).value());
  CHECK(fingerprint().text("a").text("bc").value() != fingerprint().text("ab").text("c").value());
}
