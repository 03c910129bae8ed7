#include <amp/yields.hpp>

#include "support/derivatives.hpp"
#include "support/pairs.hpp"
#include "support/studies.hpp"

namespace {

/// A and Ā.
using flavour_pair = std::array<std::complex<double>, 2>;

/// The integral of |A(t) B̄(t′) + C Ā(t) B(t′)|² over both times by Simpson's rule, with A(t) = g₊ A + g₋ Ā.
class time_integral {
 public:
  time_integral(double x, double y, c_parity state) : parity_(static_cast<int>(state)) {
    constexpr int steps = 20'000;
    constexpr double step = 0.002;
    for (int k = 0; k <= steps; ++k) {
      const auto e = [&](double sign) { return std::exp(-(1.0 + sign * std::complex(y, x)) * (k * step / 2)); };
      const flavour_pair g{(e(1) + e(-1)) / 2.0, (e(1) - e(-1)) / 2.0};
      const double weight = step / 3 * (k == 0 ? 1 : 2 + 2 * (k % 2));
      for (std::size_t n = 0; n < 4; ++n) overlaps_[n / 2][n % 2] += weight * std::conj(g[n / 2]) * g[n % 2];
    }
  }

  double operator()(const flavour_pair& a, const flavour_pair& b) const {
    const auto times_g = [&](std::size_t n) {  // what multiplies g[n / 2](t) g[n % 2](t′)
      return a[n / 2] * b[1 - n % 2] + parity_ * a[1 - n / 2] * b[n % 2];
    };
    std::complex<double> sum = 0;
    for (std::size_t m = 0; m < 4; ++m) {
      for (std::size_t n = 0; n < 4; ++n)
        sum += std::conj(times_g(m)) * times_g(n) * overlaps_[m / 2][n / 2] * overlaps_[m % 2][n % 2];
    }
    return sum.real();
  }

  /// Beside a tag with r = 0.3, R = 0.7 and δ = 2.5, as two points of its phase space.
  [[nodiscard]] double beside_Kpi(const flavour_pair& a) const {
    return (*this)(a, {std::polar(0.3 * 0.7, -2.5), 1}) + (*this)(a, {0.3 * std::sqrt(1 - 0.49), 0});
  }

 private:
  double parity_;
  std::array<flavour_pair, 2> overlaps_{};
};

std::vector<flavour_pair> flavours_at(const event_table& events) {
  const auto own = support::amplitudes_at(support::neutral_model(), events);
  const auto other = support::mirrored_amplitudes_at(support::neutral_model(), events);
  std::vector<flavour_pair> all;
  for (std::size_t e = 0; e < own.size(); ++e) all.push_back({own[e], other[e]});
  return all;
}

amplitude_model mixing_model() {
  return support::neutral_model().with_pair_mixing({param(0.3).floating(), param(-0.2).floating()});
}

event_table flat_events(std::size_t count, std::uint64_t seed = 1) {
  return generate(support::neutral_model(), count, {.flat = true, .seed = seed});
}

}  // namespace

TEST_CASE("mixing in pairs is the integral over both decay times", "[cp]") {
  const c_parity state = GENERATE(c_parity::odd, c_parity::even);
  const time_integral rate(0.3, -0.2, state);
  const std::array events{flat_events(30, 1), flat_events(30, 2), flat_events(100)};
  const std::array at{flavours_at(events[0]), flavours_at(events[1]), flavours_at(events[2])};
  const auto check = [&](sample group, const auto& of_event, double mean) {
    double expected = 0;
    for (std::size_t e = 0; e < at[0].size(); ++e) expected -= std::log(of_event(e) / mean);
    std::tie(group.data, group.mc, group.pair_state) = std::tie(events[0], events[2], state);
    likelihood function(mixing_model(), {group});
    CHECK_THAT(function(function.start()), WithinAbs(expected, 1e-6));
    likelihood with_shapes(mixing_model().release("rho.mass").release("Kpi.delta"), {group}, {.compress = false});
    support::check_derivatives(with_shapes);
  };
  const auto mean_of = [&](const auto& function) { return support::mean_of(detail::mapped(at[2], function)); };
  check(
      {.tag = "Kpi"}, [&](std::size_t e) { return rate.beside_Kpi(at[0][e]); },
      mean_of([&](const flavour_pair& a) { return rate.beside_Kpi(a); }));
  check(
      {.tag = "self", .tag_data = events[1]}, [&](std::size_t e) { return rate(at[0][e], at[1][e]); },
      mean_of([&](const flavour_pair& a) { return mean_of([&](const flavour_pair& b) { return rate(a, b); }); }));
}

TEST_CASE("generated C-even pairs give their mixing back", "[cp]") {
  const amplitude_model truth = mixing_model();
  const event_pairs pairs = generate_pairs(truth, 5000, {.pair_state = c_parity::even});
  amplitude_model start = truth;
  for (const parameter& p : truth.parameters()) start.fix(p.name);
  start.release("mixing.x").set("mixing.x", 0).release("mixing.y").set("mixing.y", 0);
  const fit_result result = fit(
      start,
      {{.data = pairs.events, .efficiency = 1, .tag = "self", .pair_state = c_parity::even, .tag_data = pairs.tags}},
      {.starts = 1});
  REQUIRE(result.converged);
  for (const char* name : {"mixing.x", "mixing.y"}) {
    CHECK(result.error(name) < 0.04);
    CHECK_THAT(result.value(name), WithinAbs(truth[name].value, 3.5 * result.error(name)));
  }
}

TEST_CASE("the binned fit's mixing is the integral over both decay times", "[cp]") {
  const c_parity state = GENERATE(c_parity::odd, c_parity::even);
  const time_integral rate(0.3, -0.2, state);
  const binned_sample mixing{.pair_state = state, .mixing = pair_mixing{0.3, -0.2}};
  const binned_phases first({{0.7, 0.3, std::cos(1.0), std::sin(1.0)}});  // each bin is one point
  const binned_phases second({{0.6, 0.4, std::cos(2.0), std::sin(2.0)}}, "KL_");
  const flavour_pair a{std::polar(std::sqrt(0.7), 1.0), std::sqrt(0.3)};
  const flavour_pair b{std::polar(std::sqrt(0.6), 2.0), std::sqrt(0.4)};
  const auto row = [](const counts& part, std::size_t k) { return yield_model(part).value_of(part.expected[k].value); };
  CHECK_THAT(row(first.beside("x", 1, flavour_tag("Kpi", 0.3, 0.7, 2.5), mixing), 0),
             WithinRel(rate.beside_Kpi(a), 1e-9));
  CHECK_THAT(row(first.pairs("x", 1, mixing), 0), WithinRel(rate(a, a), 1e-9));
  CHECK_THAT(row(first.pairs("x", 1, mixing), 1), WithinRel(2 * rate(a, {a[1], a[0]}), 1e-9));
  CHECK_THAT(row(first.pairs_with(second, "x", 1, mixing), 1), WithinRel(rate(a, {b[1], b[0]}), 1e-9));
  CHECK_THROWS_WITH(first.pairs("x", 1, {.mixing = pair_mixing{0.4, 6.5}}), has_text("per cent"));
}

TEST_CASE("y_CP is the closed form of the two semileptonic branching fractions", "[cp]") {
  const auto decays = [](std::vector<measurement> efficiencies) {
    return std::vector<semileptonic_mode>{{"Kenu", param("B", 0.03).floating(), std::move(efficiencies)}};
  };
  const yield_model model =
      cp_tagged_yields(param("y_CP", 0).floating(), {{"KK", 1, 1e5, 0.6}, {"KSpi0", 0, 1e5, 0.4}}, decays({0.3, 0.25}));
  const yield_fit result =
      fit(model, {data_table{{{"value", {4e5, 5e5}}, {"error", {700, 800}}}}, data_table{{{"count", {7200, 10'800}}}}});
  REQUIRE(result.converged);
  const double of_odd = 7200 / 4e5 * 0.6 / 0.3;  // beside the even tag
  const double of_even = 10'800 / 5e5 * 0.4 / 0.25;
  CHECK_THAT(result["y_CP"].value, WithinAbs((of_odd / of_even - of_even / of_odd) / 4, 2e-5));
  CHECK_THAT(result["y_CP"].statistical(),
             WithinRel(0.5 * std::sqrt(1 / 7200.0 + 1 / 10'800.0 + square(700 / 4e5) + square(800 / 5e5)), 0.005));
  CHECK_THROWS_WITH(cp_tagged_yields(0, {{"KK", 1, 1e5, 0.6}}, decays({0.3, 0.25})), has_text("each of the 1 tags"));
  CHECK_THROWS_WITH(cp_tagged_yields(0, {{"KK", 94, 1e5, 0.6}}, decays({0.3})), has_text("from 0 to 1"));
}

TEST_CASE("a tag of mixed CP has the double tags that the time integrals give", "[cp]") {
  constexpr double y = 0.2;
  const time_integral rate(0, y, c_parity::odd);
  const auto beside = [&](const flavour_pair& a) { return 0.8 * rate(a, {1, 1}) + 0.2 * rate(a, {1, -1}); };
  // With a total width of 1 ± y for the two states, these are all of their decays.
  const double single = (1 + y) / 2 * beside({1, 1}) + (1 - y) / 2 * beside({1, -1});
  const double both = 0.03 * (beside({1, 0}) + beside({0, 1}));
  const yield_terms terms = cp_tagged_yields(y, {{"mixed", 0.8, 1000, 0.5}}, {{"Kenu", 0.03, {0.5}, {7}}});
  CHECK_THAT(yield_model(terms).value_of(std::get<counts>(terms.parts[1]).expected[0].value),
             WithinRel(1000 * both / single + 7, 1e-9));
}
