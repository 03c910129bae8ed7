#include <map>

#include <amp/analysis/generate.hpp>
#include <amp/analysis/goodness.hpp>
#include <amp/analysis/studies.hpp>

#include "support/derivatives.hpp"
#include "support/pairs.hpp"
#include "support/program.hpp"
#include "support/studies.hpp"
#include "support/weight_effects.hpp"

namespace {

amplitude_model with_pion_tag() {
  return support::neutral_model().with_tags({self_conjugate_tag("pions", support::three_pions(1.8))});
}

double nll_at_start(const amplitude_model& model, const sample& group) {
  likelihood function(model, {group});
  return function(function.start());
}

/// With uneven weights and a background that is not flat.
event_table uneven_events(const amplitude_model& model, std::size_t count, std::uint64_t seed) {
  const auto shape = [](auto p) { return 0.5 + mass2(p[1] + p[2]); };
  event_table events = generate(model, count, {.flat = true, .seed = seed, .background = shape});
  for (std::size_t e = 0; e < count; ++e) events.weights.push_back(0.5 + static_cast<double>(e % 3));
  return events;
}

}  // namespace

TEST_CASE("a tag whose phase space is summed over gives the textbook's density", "[phases]") {
  const amplitude_model model = support::neutral_model();
  const event_table data = generate(model, 100);
  const event_table mc = generate(model, 1000, {.flat = true});
  const c_parity state = GENERATE(c_parity::odd, c_parity::even);
  const bool conjugate = GENERATE(false, true);
  const auto check = [&](const char* tag, double r, double R, double delta) {
    const auto intensities = [&](const event_table& events) {
      auto a = support::amplitudes_at(model, events);
      auto b = support::mirrored_amplitudes_at(model, events);
      if (conjugate) a.swap(b);
      std::vector<double> all;
      for (std::size_t e = 0; e < a.size(); ++e) {
        all.push_back(std::norm(a[e]) + r * r * std::norm(b[e]) +
                      2 * static_cast<int>(state) * r * R * (std::conj(a[e]) * b[e] * std::polar(1.0, -delta)).real());
      }
      return all;
    };
    const double mean = support::mean_of(intensities(mc));
    double expected = 0;
    for (const double intensity : intensities(data)) expected -= std::log(intensity / mean);
    INFO(tag);
    CHECK_THAT(nll_at_start(model, {.data = data, .mc = mc, .conjugate = conjugate, .tag = tag, .pair_state = state}),
               WithinAbs(expected, 1e-6));
  };
  check("Kpi", 0.3, 0.7, 2.5);
  check("mixed", 1, 0.6, 0);
  check("cp_even", 1, 1, 0);
  check("cp_odd", 1, -1, 0);
}

TEST_CASE("the likelihood of pairs is that of a sum over all pairs of Monte Carlo events", "[phases]") {
  const amplitude_model model = with_pion_tag();
  const c_parity state = GENERATE(c_parity::odd, c_parity::even);
  const bool same = GENERATE(true, false);
  const amplitude_model of_tag = same ? model : support::three_pions(1.8);
  const std::array data{uneven_events(model, 70, 1), uneven_events(of_tag, 70, 2)};
  const std::array mc{uneven_events(model, 300, 3), uneven_events(of_tag, 200, 4)};
  const auto densities = [&](const std::array<event_table, 2>& events) {
    return [&, a = support::amplitudes_at(model, events[0]), a_bar = support::mirrored_amplitudes_at(model, events[0]),
            b = support::amplitudes_at(of_tag, events[1]),
            b_bar = support::mirrored_amplitudes_at(of_tag, events[1])](std::size_t i, std::size_t j) {
      return std::array{std::norm(a[i] * b_bar[j] * (same ? 1.0 : -1.0) + static_cast<double>(state) * a_bar[i] * b[j]),
                        events[0].background[i] * (same ? events[1].background[j] : 1), 1.0};
    };
  };
  std::array<double, 3> sums{};
  const auto on_mc = densities(mc);
  for (std::size_t i = 0; i < mc[0].size(); ++i) {
    for (std::size_t j = 0; j < mc[1].size(); ++j) {
      for (std::size_t k = 0; k < 3; ++k) sums[k] += mc[0].weights[i] * mc[1].weights[j] * on_mc(i, j)[k];
    }
  }
  double expected = 0;
  const auto on_data = densities(data);
  for (std::size_t e = 0; e < data[0].size(); ++e)
    expected -=
        data[0].weights[e] * std::log(sums[2] * (0.8 * on_data(e, e)[0] / sums[0] + 0.2 * on_data(e, e)[1] / sums[1]));
  CHECK_THAT(nll_at_start(model, {.data = data[0],
                                  .mc = mc[0],
                                  .purity = 0.8,
                                  .tag = same ? "self" : "pions",
                                  .pair_state = state,
                                  .tag_data = data[1],
                                  .tag_mc = mc[1]}),
             WithinAbs(expected, 1e-8));
}

TEST_CASE("tagged samples and pairs have exact derivatives", "[phases]") {
  amplitude_model model = with_pion_tag();
  for (const char* name : {"rho.mass", "favoured.width", "Kpi.r", "Kpi.R", "Kpi.delta", "mixed.F_plus"})
    model.release(name);
  const event_table data = uneven_events(model, 100, 1);
  const event_table mc = uneven_events(model, 500, 2);
  const parameter purity = param(0.8).floating();
  const std::vector<sample> samples{
      {.data = data, .mc = mc, .tag = "Kpi"},
      {.data = data, .mc = mc, .purity = 0.9, .tag = "mixed", .pair_state = c_parity::even},
      {.data = data, .mc = mc, .purity = purity, .tag = "self", .tag_data = uneven_events(model, 100, 3)},
      {.data = data,
       .mc = mc,
       .purity = purity,
       .tag = "pions",
       .pair_state = c_parity::even,
       .tag_data = uneven_events(support::three_pions(), 100, 4),
       .tag_mc = uneven_events(support::three_pions(), 300, 5)}};
  likelihood function(model, samples, {.compress = false});
  REQUIRE(function.parameters().size() == 14);
  support::check_derivatives(function);
  likelihood compressed(model, samples);
  CHECK_THAT(compressed(function.start()), WithinAbs(function(function.start()), 1e-3));
  likelihood held = function.with_shapes_fixed(function.start());
  CHECK_THAT(held(held.start()), WithinAbs(function(function.start()), 1e-8));
  CHECK(likelihood(model, {samples[1]}).parameters().size() == 9);
}

TEST_CASE("the Monte Carlo's covariance for pairs is the sum over its events' influences", "[phases]") {
  const amplitude_model model = support::neutral_model().release("rho.mass");
  const bool shared = GENERATE(true, false);
  const event_table data = uneven_events(model, 80, 1);
  const event_table tags = uneven_events(model, 80, 2);
  const auto function_on = [&](const std::array<event_table, 2>& mc) {
    return likelihood(model,
                      {{.data = data,
                        .mc = mc[0],
                        .purity = param(0.7).floating(),
                        .tag = "self",
                        .tag_data = tags,
                        .tag_mc = shared ? event_source{} : mc[1]}},
                      {.threads = 1, .compress = false});
  };
  const std::array mc{uneven_events(model, 50, 3), uneven_events(model, 40, 4)};
  likelihood function = function_on(mc);
  const real_vector x = function.start();
  real_vector variances(x.size());
  for (std::size_t side = 0; side < (shared ? 1U : 2U); ++side) {
    auto both = mc;
    support::add_weight_effects(variances, x, mc[side], [&](const event_table& changed) {
      both[side] = changed;
      return function_on(both);
    });
  }
  const real_matrix covariance = function.monte_carlo_covariance(x);
  for (std::size_t i = 0; i < x.size(); ++i) CHECK_THAT(covariance(i, i), WithinRel(variances[i], 1e-5));
}

TEST_CASE("generated pairs of every kind fit back together, and the fit describes them", "[phases]") {
  const amplitude_model truth = with_pion_tag().release("Kpi.delta").release("mixed.F_plus");
  const c_parity state = GENERATE(c_parity::odd, c_parity::even);
  std::vector<sample> samples;
  for (const std::string tag : {"Kpi", "mixed", "cp_odd", "self", "pions"}) {
    const generate_options options{.seed = samples.size(),
                                   .selection = veto("m23", 0.48, 0.51),
                                   .purity = 0.9,
                                   .background = event_function(1),
                                   .tag = tag,
                                   .pair_state = state};
    sample group{.purity = 0.9,
                 .background = options.background,
                 .efficiency = 1,
                 .selection = options.selection,
                 .tag = tag,
                 .pair_state = state};
    if (tag == "self" || tag == "pions") {
      event_pairs pairs = generate_pairs(truth, 3000, options);
      group.data = std::move(pairs.events);
      group.tag_data = std::move(pairs.tags);
    } else {
      group.data = generate(truth, 3000, options);
    }
    samples.push_back(group);
  }
  samples = load(truth, samples);
  const fit_result result = fit(amplitude_model(truth).set("rho.phase", 5).set("Kpi.delta", 0), samples, {.starts = 8});
  REQUIRE(result.converged);
  for (const auto& name : result.floating) {
    INFO(name);
    CHECK(std::abs(std::remainder(result.value(name) - truth[name].value, 2 * std::numbers::pi)) <
          3.5 * result.error(name));
  }
  CHECK(goodness_of_fit(result, {samples[3], samples[4]}).chi2_p_value > 1e-3);
}

TEST_CASE("pairs with an estimated background have unit pulls, and so do their toys", "[phases]") {
  const amplitude_model model = with_pion_tag();
  const std::string tag = GENERATE("self", "pions");
  const bool is_histogram = GENERATE(false, true);
  CAPTURE(tag, is_histogram);
  const c_parity state = tag == "self" ? c_parity::even : c_parity::odd;
  // The kernel estimate is blind to this slope, which only its correction allows for.
  const event_function slope = [](auto p) { return 0.3 + mass2(p[0] + p[2]); };
  const auto sample_for = [&](std::uint64_t seed) {
    const event_table observed =
        generate(model, is_histogram ? 500 : 300, {.flat = true, .seed = seed, .efficiency = slope});
    binned_map counts{{{"s13", {}}}, std::vector<double>(20)};
    for (int k = 0; k <= 20; ++k) counts.axes[0].edges.push_back(0.4 + 0.13 * k);
    for (std::size_t e = 0; e < observed.size(); ++e)
      ++counts.values[static_cast<std::size_t>((support::mass2_of(observed, e, {0, 2}) - 0.4) / 0.13)];
    event_pairs pairs = generate_pairs(
        model, 1500, {.seed = seed, .purity = 0.5, .background = slope, .tag = tag, .pair_state = state});
    sample group{.data = std::move(pairs.events),
                 .mc = generate(model, 15'000, {.flat = true, .seed = seed}),
                 .purity = 0.5,
                 .background = kernel_estimate{event_table(observed), {"s23"}},
                 .tag = tag,
                 .pair_state = state,
                 .tag_data = std::move(pairs.tags)};
    if (is_histogram) group.background = background_histogram{counts};
    if (tag != "self") group.tag_mc = generate(support::three_pions(), 15'000, {.flat = true, .seed = seed});
    return group;
  };
  likelihood function(model, {sample_for(1)});
  support::check_derivatives(function);
  std::map<std::string, std::vector<double>> pulls;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    const fit_result result = fit(model, {sample_for(seed)}, {.starts = 1, .check_errors = false});
    REQUIRE(result.verdict == "converged");
    for (const auto& name : result.floating)
      pulls[name].push_back((result.value(name) - model[name].value) / result.total_error(name));
  }
  const toy_study study = toys(model, {sample_for(1)}, 60, {.fit = {.check_errors = false}});
  for (const auto& [name, values] : pulls) {
    INFO(name);
    CHECK_THAT(support::mean_of(values), WithinAbs(0, 0.45));
    CHECK_THAT(support::spread_of(values), WithinAbs(1, 0.32));
    CHECK_THAT(study[name].width, WithinAbs(1, 0.32));
  }
}

TEST_CASE("toys of pairs have unit pulls", "[phases]") {
  const std::string tag = GENERATE("self", "pions");
  // C-odd pairs of one decay cannot tell A from A + c Ā.
  const c_parity state = tag == "self" ? c_parity::even : c_parity::odd;
  const toy_study study =
      toys(with_pion_tag(), {{.purity = 0.9, .background = event_function(1), .tag = tag, .pair_state = state}}, 150,
           {.events = 2000});
  CHECK(study.failed.empty());
  for (const pull_summary& p : study.parameters) {
    INFO(tag << ' ' << p.name);
    CHECK_THAT(p.mean, WithinAbs(0, 0.3));
    CHECK_THAT(p.width, WithinAbs(1, 0.2));
  }
}

TEST_CASE("the command line generates and fits pairs, and refuses what does not pair up", "[phases]") {
  support::command_line program;
  const auto run_with = [&](const std::string& line) {
    return program.execute(line, with_pion_tag(), analysis_setup{});
  };
  REQUIRE(run_with("generate 1000 --tag self --out @a.csv --tag-out @b.csv") == 0);
  REQUIRE(run_with("generate 9000 --tag Kpi --conjugate --out @c.csv") == 0);
  REQUIRE(
      run_with("fit --efficiency flat --data @a.csv --tag self --tag-data @b.csv --data @c.csv --conjugate --tag Kpi "
               "--constrain Kpi.delta=2.5:0.2 --veto m23=0.48:0.51 --starts 2 --phases --out @fit.json") == 0);
  CHECK_THAT(program.out, has_text("pairs of"));
  const auto result = nlohmann::json::parse(support::read_text(program.folder / "fit.json"));
  CHECK(result["samples"][1]["tag"] == "Kpi");
  CHECK(result["parameters"]["Kpi.delta"]["error"].get<double>() < 0.2);
  CHECK(!result["parameters"].contains("mixed.F_plus"));
  CHECK(result["phase_covariance"]["names"].size() == 32);

  const auto refuses = [&](const std::string& line, const std::string& message) {
    CHECK(run_with(line) == 2);
    CHECK_THAT(program.errors, has_text(message));
  };
  const std::string start = "fit --efficiency flat --data @a.csv ";
  refuses(start + "--tag self --tag-data @c.csv", "a pair is one row of each");
  refuses(start + "--tag self", "--tag-data");
  refuses(start + "--tag cp_even --tag-data @b.csv", "need a self-conjugate tag");
  refuses(start + "--tag pions --tag-data @b.csv", "b.csv");
  refuses(start + "--tag kpi", "did you mean 'Kpi'");
  refuses(start + "--pair-state even", "only with a tag");
  refuses(start + "--tag Kpi --set Kpi.R=1.2", "from 0 to 1");
  refuses(start + "--float Kpi.r", "tags that no sample has");
  refuses("generate 10 --tag self --out @x.csv", "--tag-out");
  refuses("generate 10 --tag self --out @x.csv --tag-out @x.csv", "the same file");
  CHECK_THROWS_WITH(generate(support::three_terms(), 10, {.tag = "cp_even"}), has_text("neutral meson"));
  CHECK_THROWS_WITH(generate_pairs(support::three_pions(), 10), has_text("all but never"));
}
