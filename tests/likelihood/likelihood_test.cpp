#include <fstream>

#include <unistd.h>

#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

namespace {

event_table with_columns(event_table events, bool weights) {
  for (std::size_t e = 0; e < events.size(); ++e) {
    events.background.push_back(0.5 + support::mass2_of(events, e, {1, 2}));
    if (weights) events.weights.push_back(e % 7 == 3 ? -0.4 : 0.3 + support::mass2_of(events, e, {0, 2}));
  }
  return events;
}

/// Eqs. 7–10, event by event, from the intensities alone.
double direct_nll(const amplitude_model& model, const event_table& data, const event_table& mc, double purity) {
  const auto weight = [](const event_table& events, std::size_t e) {
    return events.weights.empty() ? 1 : events.weights[e];
  };
  const auto mean = [&](const std::vector<double>& values) {
    double sum = 0;
    double weights = 0;
    for (std::size_t e = 0; e < mc.size(); ++e) {
      sum += weight(mc, e) * values[e];
      weights += weight(mc, e);
    }
    return sum / weights;
  };
  const double signal_norm = mean(evaluate(model, mc).intensity);
  const double background_norm = mean(mc.background);
  const auto intensity = evaluate(model, data).intensity;
  double nll = 0;
  for (std::size_t e = 0; e < data.size(); ++e) {
    nll -= weight(data, e) *
           std::log(purity * intensity[e] / signal_norm + (1 - purity) * data.background[e] / background_norm);
  }
  return nll;
}

amplitude_model floating_rho() {
  return amplitude_model(support::three_terms()).release("rho.mass").release("rho.width");
}

}  // namespace

TEST_CASE("the likelihood is the paper's formula for any number of events", "[likelihood]") {
  const std::size_t events = GENERATE(1, 3, 7, 8, 9, 63, 64, 65, 2047, 2049, 4100);
  const bool weights = GENERATE(false, true);
  const double purity = GENERATE(1.0, 0.8);
  CAPTURE(events, weights, purity);
  const amplitude_model fixed = support::three_terms();
  const event_table data = with_columns(generate(fixed, events), weights);
  const event_table mc = with_columns(generate(fixed, events + 10, {.flat = true}), weights);
  for (const auto& model : {fixed, floating_rho()}) {
    likelihood function(model, {{.data = data, .mc = mc, .purity = purity, .plain_weights = true}},
                        {.compress = false});
    CHECK_THAT(function(function.start()), WithinAbs(direct_nll(model, data, mc, purity), 1e-9));
  }
}

TEST_CASE("derivatives are exact with background, weights, constraints and several samples", "[likelihood]") {
  const bool weights = GENERATE(false, true);
  const double purity = GENERATE(1.0, 0.8);
  const auto model = floating_rho().constrain("Kstar.mass", 0.89, 0.01).constrain("f0.phase", 6.0, 0.5);
  const auto group = [&](std::uint64_t seed, double share) {
    return sample{with_columns(generate(model, 150, {.seed = seed}), weights),
                  with_columns(generate(model, 9000, {.flat = true, .seed = seed}), weights), share};
  };
  likelihood function(model, {group(1, purity), group(2, 1)}, {.compress = GENERATE(false, true)});
  support::check_derivatives(function);
}

TEST_CASE("derivatives are exact with purities that float, also at 1", "[likelihood]") {
  const bool weights = GENERATE(false, true);
  const auto model = floating_rho();
  const auto group = [&](std::uint64_t seed, const parameter& share) {
    return sample{with_columns(generate(model, 150, {.seed = seed}), weights),
                  with_columns(generate(model, 2000, {.flat = true, .seed = seed}), weights), share};
  };
  const parameter shared = param("both.purity", 0.6).floating();
  likelihood function(model, {group(1, param(0.8).constrained(0.7, 0.1)), group(2, param(1).floating()),
                              group(3, shared), group(4, shared)});
  REQUIRE(function.parameters().size() == 9);
  CHECK(function.parameters()[6].name == "sample1.purity");
  support::check_derivatives(function);
}

TEST_CASE("negative weights get a floor, which is the documented sum", "[likelihood]") {
  const amplitude_model model = GENERATE(amplitude_model(support::three_terms()), floating_rho());
  event_table data = generate(model, 300);
  data.weights.assign(300, 1);
  std::fill_n(data.weights.begin(), 20, -0.5);
  event_table mc = with_columns(generate(model, 1000, {.flat = true}), false);
  mc.weights = mc.background;
  data.background.assign(300, 1);
  mc.background.assign(1000, 1);
  const double floor = 2 * 10.0 / 270;
  const double mc_weight = std::accumulate(mc.weights.begin(), mc.weights.end(), 0.0);
  const double expected = direct_nll(model, data, mc, 1 / (1 + floor)) +
                          floor * 270 / mc_weight * direct_nll(model, mc, mc, 1 / (1 + floor));
  likelihood function(model, {{data, mc}}, {.compress = false});
  CHECK_THAT(function(function.start()), WithinAbs(expected, 1e-9));
  CHECK_THAT(function.notes().back(), has_text("flat floor of 0.074"));
}

TEST_CASE("incoherent sums add as intensities, with exact derivatives", "[likelihood]") {
  using support::Ds;
  const auto Kstar = coupling(0.7, 1) * Ds(Kstar0_892(K_plus, pi_minus).named("loose"), pi_plus);
  const auto pair = coupling(0.5, 0).fixed() * Ds(f0_1370(pi_plus, pi_minus).named("a"), K_plus) +
                    coupling(1, 2) * Ds(f0_1500(pi_plus, pi_minus).named("b"), K_plus);
  amplitude_model model = support::three_terms() + Kstar.incoherent() + pair.incoherent("pair");
  const event_table data = with_columns(generate(model, 150), true);
  const event_table mc = with_columns(generate(model, 9000, {.flat = true}), true);
  const auto whole = evaluate(model, data).intensity;
  const std::array parts{evaluate(support::three_terms(), data).intensity, evaluate(Kstar, data).intensity,
                         evaluate(pair, data).intensity};
  for (std::size_t e = 0; e < whole.size(); ++e)
    CHECK_THAT(whole[e], WithinRel(parts[0][e] + parts[1][e] + parts[2][e], 1e-12));

  model.fix("loose.phase");
  if (GENERATE(false, true)) model.release("rho.mass").release("loose.width").release("b.mass");
  likelihood function(model, {{data, mc, 0.8}}, {.compress = GENERATE(false, true)});
  CHECK_THAT(function(function.start()), WithinAbs(direct_nll(model, data, mc, 0.8), 1e-3));
  support::check_derivatives(function);
  const event_table plain = generate(model, 100);
  likelihood without_background(model, {{plain, mc}});
  support::check_derivatives(without_background);
}

TEST_CASE("data that the Monte Carlo does not cover are refused", "[likelihood]") {
  const amplitude_model model = support::three_terms();
  const event_table data = generate(model, 2000);
  const auto with_mc = [&](const event_function& selection, std::size_t count = 30'000) {
    return likelihood(model, {{data, generate(model, count, {.flat = true, .selection = selection})}});
  };
  std::size_t first = 0;
  while (std::abs(std::sqrt(support::mass2_of(data, first, {1, 2})) - 0.494) > 0.0088) ++first;
  CHECK_THROWS_WITH(with_mc(veto("m23", 0.47, 0.52)),
                    has_text("row " + std::to_string(first + 1) + ": the Monte Carlo does not cover") &&
                        has_text("m23 from 0.485 to 0.503"));
  for (const event_function& cut :
       {veto("m13", 1.5, 2), veto("m13", 0.88, 0.905), veto("m23", 0.75, 0.78), veto("m23", 1.41, 2)})
    CHECK_THROWS_WITH(with_mc(cut), has_text("does not cover"));
  // The resolution may move a few events across a cut that both samples have.
  const event_function cut = veto("m23", 0.745, 0.8);
  const event_table spilt =
      generate(model, 2, {.selection = [](auto p) { return std::abs(mass2(p[1] + p[2]) - 0.58) < 0.01; }});
  CHECK_NOTHROW(likelihood(model, {{support::concatenated(generate(model, 2000, {.selection = cut}), spilt),
                                    generate(model, 30'000, {.flat = true, .selection = cut})}}));
  CHECK_THROWS_WITH(
      with_mc([](auto p) { return std::hypot(mass2(p[0] + p[2]) - 1.5, mass2(p[1] + p[2]) - 0.7) > 0.45; }),
      has_text("that part of the Dalitz plot"));
  for (const std::size_t count : {50, 300, 2000, 30'000}) CHECK_NOTHROW(with_mc({}, count));
}

TEST_CASE("a constraint counts the same whatever the scale of the weights", "[likelihood]") {
  const amplitude_model model = amplitude_model(support::three_terms()).constrain("Kstar.mass", 0.89, 0.002);
  event_table data = generate(model, 1000);
  const event_table mc = generate(model, 5000, {.flat = true});
  const fit_result plain = fit(model, {{data, mc}}, {.starts = 1});
  for (const double weight : {0.01, 100.0}) {
    data.weights.assign(1000, weight);
    const fit_result scaled = fit(model, {{data, mc}}, {.starts = 1});
    CHECK_THAT(scaled.value("Kstar.mass"), WithinAbs(plain.value("Kstar.mass"), 0.01 * plain.error("Kstar.mass")));
    CHECK_THAT(scaled.error("Kstar.mass"), WithinRel(plain.error("Kstar.mass"), 0.1));  // a sandwich of 1000 events
  }
}

TEST_CASE("with fixed shapes the Monte Carlo events do not stay in memory", "[likelihood]") {
  const amplitude_model model = support::three_terms();
  const event_table part = generate(model, detail::chunk_size, {.flat = true});
  const auto resident_bytes = [] {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
  };
  const auto open = [&](const reaction& /*process*/, const detail::optional_columns& /*wanted*/) {
    const auto fill = [&](detail::event_chunk& chunk) { detail::event_spans{3, part.momenta, {}, {}}.fill(0, chunk); };
    return detail::event_stream{{},
                                [fill, left = 2500]() mutable { return left-- > 0 ? fill : detail::chunk_filler{}; }};
  };
  const double before = resident_bytes();
  const likelihood function(model, {{part, {"five million events", open}}});
  CHECK(function.samples()[0].mc_events == 2500 * part.size());
  CHECK(resident_bytes() - before < 30e6);  // their terms alone would take 245 MB
}

TEST_CASE("a weight of 2 equals a repeated event", "[likelihood]") {
  const amplitude_model model = support::three_terms();
  const event_table data = generate(model, 100);
  const event_table once = generate(model, 100, {.flat = true, .seed = 1});
  const event_table twice = generate(model, 50, {.flat = true, .seed = 2});
  event_table weighted = support::concatenated(once, twice);
  weighted.weights.assign(150, 1);
  std::fill(weighted.weights.begin() + 100, weighted.weights.end(), 2);
  const event_table repeated = support::concatenated(support::concatenated(once, twice), twice);
  const auto nll = [&](const event_table& a, const event_table& b) {
    likelihood function(model, {{a, b}});
    return function(function.start());
  };
  CHECK_THAT(nll(data, weighted), WithinAbs(nll(data, repeated), 1e-10));
  CHECK_THAT(nll(weighted, data), WithinAbs(nll(repeated, data), 1e-10));
}

TEST_CASE("a joint likelihood is the sum of its parts, and no cache outlives a change", "[likelihood]") {
  auto model = floating_rho();
  const sample first{generate(model, 200, {.seed = 1}), generate(model, 500, {.flat = true, .seed = 1})};
  const sample second{generate(model, 100, {.seed = 2}), generate(model, 300, {.flat = true, .seed = 2})};
  likelihood joint(model, {first, second}, {.compress = false});
  real_vector x = joint.start();
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] *= 1.05;
    model.fix(joint.parameters()[i].name, x[i]);
    likelihood a(model, {first}, {.compress = false});
    likelihood b(model, {second}, {.compress = false});
    CHECK_THAT(joint(x), WithinAbs(a(a.start()) + b(b.start()), 1e-9));
  }
  likelihood held = joint.with_shapes_fixed(x);
  CHECK(held.parameters().size() == 4);
  CHECK_THAT(held({x.begin() + 2, x.end()}), WithinAbs(joint(x), 1e-9));
}

TEST_CASE("a density of zero or NaN is not hidden in a product of densities", "[likelihood]") {
  const auto gap = lineshape([](auto x, auto edge) { return log(x.s - edge) * select(x.s > 0.3, 1.0, 0.0) + 0 * edge; },
                             param("edge", 0.0).floating());
  const auto model = support::scalar_with(gap);
  event_table data = generate(model, 128);
  const event_table mc = data;
  likelihood function(model, {{data, mc}});
  CHECK(std::isfinite(function({0.0})));
  CHECK(std::isnan(function({0.5})));
  std::ranges::copy(support::dalitz_event(model.process(), 0.4, 0).momenta, data.momenta.begin() + 12L * 70);
  CHECK(likelihood(model, {{data, mc}})({0.0}) == HUGE_VAL);
  CHECK_THROWS_WITH(likelihood(amplitude_model(model).fix("X.edge", 0.2), {{data, mc}}),
                    has_text("row 71: the term 'X' is not finite"));
}

TEST_CASE("samples that cannot be fitted are refused", "[likelihood]") {
  const amplitude_model model = support::three_terms();
  const event_table plain = generate(model, 10);
  event_table full = with_columns(plain, true);
  const auto refusal = [&](const sample& group, const std::string& text) {
    CHECK_THROWS_WITH(likelihood(model, {group}), has_text(text));
  };
  refusal({plain, plain, 0}, "purity is 0");
  refusal({plain, plain, 95}, "purity is 95");
  refusal({full, plain, 0.9}, "needs the column 'background'");
  refusal({event_table{3}, plain}, "no events");
  refusal({.data = plain}, "both data and Monte Carlo");
  refusal({event_arrays(std::span(plain.momenta).first(13)), plain}, "12 momentum components");
  for (const double scale : {0.1, 20.0}) {
    event_table scaled = full;
    for (double& value : scaled.background) value *= scale;
    refusal({scaled, full, 0.9}, "both need one normalisation");
  }
  CHECK_THAT(likelihood(model, {{plain, plain}}).notes().at(0), has_text("only 10 effective"));
  full.background[4] = -1;
  refusal({full, full, 0.9}, "row 5: the background is -1");
  full.weights.assign(10, -1);
  refusal({plain, full}, "weights sum to -10");
  CHECK_NOTHROW(likelihood(model, {{plain, plain, 0.9, true}}));
}

template <class Array>
concept makes_a_source = requires(Array&& array) { event_arrays(std::forward<Array>(array)); };
static_assert(makes_a_source<std::vector<double>&> && !makes_a_source<std::vector<double>>, "a temporary would dangle");

TEST_CASE("results are the same bit for bit at any thread count", "[likelihood]") {
  const amplitude_model model = GENERATE(amplitude_model(support::three_terms()), floating_rho());
  const bool compress = GENERATE(false, true);
  const sample group{with_columns(generate(model, 9001), false),
                     with_columns(generate(model, 20'001, {.flat = true}), true), 0.9};
  const auto with_threads = [&](std::size_t threads) {
    likelihood function(model, {group}, {.threads = threads, .compress = compress});
    return function.evaluate(function.start(), derivative_order::hessian);
  };
  const evaluation serial = with_threads(1);
  for (const std::size_t threads : {2, 3, 8}) {
    const evaluation parallel = with_threads(threads);
    CHECK(parallel.value == serial.value);
    CHECK(parallel.gradient == serial.gradient);
    CHECK((parallel.hessian == serial.hessian));
  }
}
