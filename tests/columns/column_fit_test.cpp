#include <amp/events/loaded_events.hpp>

#include "support/derivatives.hpp"
#include "support/processes.hpp"
#include "support/program.hpp"
#include "support/studies.hpp"
#include "support/timed_models.hpp"

using support::free;

namespace {

const observable candidate_mass{"mass", 1.9, 2.04};

void check_pulls(const fit_result& result, const amplitude_model& truth) {
  INFO(result.verdict);
  REQUIRE(result.converged);
  for (const std::string& name : result.floating) {
    INFO(name);
    if (name.find(".tilt.") == std::string::npos)
      CHECK_THAT(result.value(name), WithinAbs(truth[name].value, 3.6 * result.total_error(name)));
  }
}

amplitude_model fixed_kspipi() {
  amplitude_model decay = support::kspipi_terms();
  for (const parameter& p : std::vector(decay.parameters())) decay.fix(p.name);
  return decay;
}

decay_times large_mixing() {
  return {.mixing = {.x = free(0.5), .y = free(0.2), .lifetime = free(0.41), .q_over_p = free(0.9), .phi = free(-0.4)},
          .resolution = {{.scale = free(1.1)}},
          .mistag = 0.05,
          .simulated = {.time_error = support::errors_near(0.08)}};
}

/// Ds → K π π on two backgrounds, of which one peaks.
amplitude_model on_two_backgrounds(const background_shape& combinatorial = support::bumpy_background()) {
  return extended(
      support::three_terms(),
      {free(3000), shapes::gaussian(candidate_mass, param("peak", 1.968).floating(), param("sigma", 0.008).floating()),
       free(0.1)},
      {{"combinatorial",
        free(3000),
        shapes::exponential(candidate_mass, param("slope", -4).floating()),
        combinatorial,
        {},
        free(-0.05)},
       {"reflection", free(800), shapes::gaussian(candidate_mass, 2.0, 0.015)}});
}

event_table as_one_flavour(event_table events) {
  std::erase_if(events.columns, [](const data_column& each) { return each.name == "flavour"; });
  return events;
}

const shape exact_tail = shapes::exponential(candidate_mass, -5);

/// Of so many events of exact_tail.
shape tail_histogram(std::size_t events, std::size_t bins, std::uint64_t seed) {
  random_stream random(seed, detail::random_purpose::toy, 0);
  real_vector masses(events);
  for (double& mass : masses) mass = 1.9 - std::log(1 - random.uniform() * (1 - std::exp(-5 * 0.14))) / 5;
  return shapes::histogram({candidate_mass}, data_table{{{"mass", masses}}}, {bins});
}

amplitude_model on_a_template(const shape& background) {
  amplitude_model decay = support::three_terms();
  for (const parameter& p : std::vector(decay.parameters())) decay.fix(p.name);
  return extended(decay, {free(2000), shapes::gaussian(candidate_mass, 1.968, 0.008)},
                  {{.yield = free(4000), .shape = background, .phase_space = intensity(decay)}})
      .split_yields(false);
}

}  // namespace

TEST_CASE("a mixing fit finds its truth from no mixing, with cos phi > 0", "[columns]") {
  decay_times times = large_mixing();
  times.mistag = calibrated_mistag{free(0.2), 0.9, 0.2, 0.04, 0.1};
  times.production_asymmetry = 0.1;
  times.acceptance = {{-0.2, 0.2, 0.8, 3}, {0.2, 0.8, 1, 0.8}};
  times.simulated.mistag = shapes::chebyshev({"mistag", 0.05, 0.4});
  const amplitude_model truth = time_dependent(support::kspipi_terms(), times);
  const std::vector<sample> samples{{.data = generate(truth, 20'000), .efficiency = 1}};
  check_pulls(
      fit(amplitude_model(truth).set("mixing.x", 0).set("mixing.y", 0).set("mixing.phi", 0), samples, {.starts = 4}),
      truth);
  check_pulls(fit(amplitude_model(truth).set("mixing.x", -0.5).set("mixing.y", -0.2).set("mixing.phi", 2.7), samples,
                  {.starts = 1}),
              truth);
}

TEST_CASE("a background with other time errors than the signal's does not bias a fit", "[columns]") {
  const background_times short_lived{.lifetime = 0.1, .simulated = {{.time_error = support::errors_near(0.3)}}};
  const amplitude_model mixing = time_dependent(fixed_kspipi(), large_mixing());
  const amplitude_model truth =
      extended(mixing, {free(30'000)},
               {{.yield = free(30'000), .phase_space = intensity(fixed_kspipi()), .times = short_lived}});
  const std::vector<sample> samples = load(truth, {{.data = generate(truth, 60'000), .efficiency = 1}});
  const fit_result result = fit(truth, samples, {.starts = 1});
  check_pulls(result, truth);

  amplitude_model naive = truth;
  for (const std::string& name : result.floating) {
    if (name.find(".tilt.") != std::string::npos) naive.fix(name);
  }
  const fit_result biased = fit(naive, samples, {.starts = 1});
  const auto pull = [&](const std::string& name) {
    return std::abs(biased.value(name) - truth[name].value) / biased.total_error(name);
  };
  CHECK(std::ranges::max(detail::mapped(biased.floating, pull)) > 5);

  const amplitude_model by_probability = with_signal_probability(mixing, "p", {.times = short_lived});
  check_pulls(fit(by_probability, {{.data = generate(by_probability, 40'000), .efficiency = 1}}, {.starts = 1}),
              by_probability);
}

TEST_CASE("a mixing fit of subtracted data has a minimum, and errors that hold", "[columns]") {
  const amplitude_model truth = time_dependent(support::kspipi_terms(), large_mixing());
  const amplitude_model noise =
      time_dependent(support::kspipi_terms(), large_mixing()).set("mixing.lifetime", 0.1).set("resolution.scale", 2);
  std::vector<double> pulls;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    event_table data = generate(truth, 3000, {.seed = seed});
    data.weights.assign(data.size(), 1);
    for (const double weight : {0.5, -0.5}) {
      event_table more = generate(noise, 2000, {.seed = seed + (weight > 0 ? 100 : 200)});
      detail::append(data.momenta,
                     generate(truth, 2000, {.flat = true, .seed = seed + (weight > 0 ? 100 : 200)}).momenta);
      for (std::size_t c = 0; c < more.columns.size(); ++c)
        detail::append(data.columns[c].values, more.columns[c].values);
      data.weights.resize(data.size(), weight);
    }
    const fit_result result = fit(truth, {{.data = data, .efficiency = 1}}, {.starts = 2, .check_errors = false});
    INFO(result.verdict);
    REQUIRE(result.converged);
    for (const std::string& name : result.floating) {
      const double offset = result.value(name) - truth[name].value;
      pulls.push_back((name.ends_with("phase") ? std::remainder(offset, 2 * std::numbers::pi) : offset) /
                      result.total_error(name));
    }
    if (seed > 1) continue;
    likelihood function(truth, {{.data = data, .efficiency = 1}}, {.compress = false});
    support::check_derivatives(function);
  }
  CHECK_THAT(support::mean_of(pulls), WithinAbs(0, 0.3));
  CHECK_THAT(support::spread_of(pulls), WithinAbs(1, 0.22));
}

TEST_CASE("the goodness of fit sees a wrong lifetime and a wrong frequency", "[columns]") {
  const amplitude_model truth = time_dependent(fixed_kspipi(), large_mixing());
  const std::vector<sample> samples = load(truth, {{.data = generate(truth, 30'000), .efficiency = 1}});
  const auto p_value_of = [&](const std::string& variable, const amplitude_model& model) {
    const goodness found = goodness_of_fit(fit_result{{}, model}, samples);
    return found.columns.at(detail::index_in(found.columns, variable, &column_goodness::variable)).p_value;
  };
  CHECK(p_value_of("time", truth) > 1e-3);
  CHECK(p_value_of("signed_asymmetry", truth) > 1e-3);
  CHECK(p_value_of("time", amplitude_model(truth).set("mixing.lifetime", 0.46)) < 1e-6);
  CHECK(p_value_of("signed_asymmetry", amplitude_model(truth).set("mixing.x", -0.5)) < 1e-6);
}

TEST_CASE("an extended fit finds the yields and asymmetries of both flavours", "[columns]") {
  const amplitude_model truth = on_two_backgrounds();
  const event_table data = generate(truth, 6800, {.efficiency = support::sloping_efficiency()});
  const support::scratch_folder folder;
  write_events(folder / "data.csv", data, truth.process());
  const auto samples =
      by_flavour(truth, {{.data = event_file(folder / "data.csv"), .efficiency = support::sloping_efficiency()}});
  REQUIRE(samples.size() == 2);
  const std::vector<sample> in_memory{{.data = data, .efficiency = support::sloping_efficiency()}};
  CHECK_THROWS_WITH(fit(truth, in_memory), has_text("by_flavour"));
  CHECK_THAT(fit(truth, by_flavour(truth, in_memory), {.starts = 1}).nll,
             WithinAbs(fit(truth, samples, {.starts = 1}).nll, 1e-3));
  const fit_result result = fit(amplitude_model(truth).set("signal.yield", 500).set("signal.cp_asymmetry", 0), samples);
  check_pulls(result, truth);
  CHECK_THAT(result.value("signal.yield") + result.value("combinatorial.yield") + result.value("reflection.yield"),
             WithinAbs(6800, 0.5));
  const measurement total = cp_asymmetries(result).total;
  CHECK_THAT(total.value, WithinAbs(result.value("signal.cp_asymmetry"), 1e-3));
  CHECK_THAT(total.statistical(), WithinRel(result.total_error("signal.cp_asymmetry"), 0.02));
  CHECK(goodness_of_fit(result, samples).chi2_p_value > 1e-3);

  likelihood function(amplitude_model(result.model).release("Kstar.mass"), samples, {.compress = false});
  support::check_derivatives(function);
}

TEST_CASE("a signal probability that is the same for all events is a purity", "[columns]") {
  const amplitude_model plain = support::three_terms();
  event_table data = generate(plain, 3000, {.purity = 0.7, .background = support::bumpy_background()});
  const event_table mc = generate(plain, 30'000, {.flat = true});
  const fit_result expected = fit(plain, {{data, mc, 0.7, support::bumpy_background()}}, {.starts = 1});
  data.columns = {{"p", real_vector(3000, 0.7)}};
  const fit_result found = fit(with_signal_probability(plain, "p", {.phase_space = support::bumpy_background()}),
                               {{data, mc}}, {.starts = 1});
  REQUIRE(found.converged);
  CHECK_THAT(found.nll, WithinAbs(expected.nll, 1e-4));
  for (const std::string& name : expected.floating) {
    CHECK_THAT(found.error(name), WithinRel(expected.error(name), 1e-3));
    CHECK_THAT(found.monte_carlo_error(name), WithinRel(expected.monte_carlo_error(name), 0.03));
  }
}

TEST_CASE("the errors from the Monte Carlo and from a background's sample are their spread", "[columns]") {
  std::vector<fit_result> results;
  SECTION("of a mixing fit") {
    const amplitude_model truth = time_dependent(support::kspipi_terms(), large_mixing()).fix("resolution.scale");
    const event_table data = generate(truth, 2000);
    for (std::uint64_t seed = 1; seed <= 60; ++seed)
      results.push_back(fit(truth, {{data, generate(truth, 12'000, {.flat = true, .seed = seed})}},
                            {.starts = 1, .check_errors = false}));
  }
  SECTION("of a kernel estimate") {
    const amplitude_model plain = support::three_terms();
    const event_table data = as_one_flavour(generate(on_two_backgrounds().split_yields(false), 4000));
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
      const event_source sideband =
          generate(plain, 600, {.flat = true, .seed = seed, .efficiency = support::bumpy_background()});
      results.push_back(fit(on_two_backgrounds(kernel_estimate{sideband, {"m13", "m23"}}),
                            {{data, generate(plain, 30'000, {.flat = true, .seed = seed})}},
                            {.starts = 1, .check_errors = false}));
    }
  }
  SECTION("of a template") {
    const event_table data = as_one_flavour(generate(on_a_template(exact_tail), 6000));
    for (std::uint64_t seed = 1; seed <= 60; ++seed)
      results.push_back(fit(on_a_template(tail_histogram(4000, 20, seed)), {{.data = data, .efficiency = 1}},
                            {.starts = 1, .check_errors = false}));
    CHECK(results[0].monte_carlo_error("signal.yield") > 0.25 * results[0].error("signal.yield"));
  }
  support::check_spread_is_monte_carlo_error(results, 0.35);
}

TEST_CASE("an extended fit on a template of too few events does not converge", "[columns]") {
  const event_table data = as_one_flavour(generate(on_a_template(exact_tail), 6000));
  const fit_result result =
      fit(on_a_template(tail_histogram(600, 60, 1)), {{.data = data, .efficiency = 1}}, {.starts = 1});
  CHECK(!result.converged);
  CHECK_THAT(result.verdict, has_text("the template of 'background'"));
}

TEST_CASE("a polynomial of an extended fit stays positive where it has no events", "[columns]") {
  const shape edge = shapes::gaussian(candidate_mass, 1.9, 0.012);
  const event_table data = as_one_flavour(generate(on_a_template(edge), 2000));
  const shape polynomial =
      shapes::chebyshev(candidate_mass, {param("c1", -0.3).floating(), param("c2", 0.1).floating()});
  const fit_result result =
      fit(on_a_template(polynomial), {{.data = data, .efficiency = 1}}, {.starts = 1, .check_errors = false});
  for (double x = -1; x <= 1; x += 0.1)
    CHECK(1 + result.value("c1") * x + result.value("c2") * (2 * x * x - 1) > -0.02);
}

TEST_CASE("columns that cannot be meant are errors that name their row", "[columns]") {
  decay_times times = large_mixing();
  times.mistag = calibrated_mistag{0.2, 1, 0.2};
  times.simulated.mistag = shapes::chebyshev({"mistag", 0.05, 0.4});
  const amplitude_model model = time_dependent(fixed_kspipi(), times);
  const event_table good = generate(model, 100);
  const auto read = [&](const std::string& name, const std::function<double(std::size_t, double)>& change) {
    event_table data = good;
    real_vector& values = data.columns[detail::index_in(data.columns, name, &data_column::name)].values;
    for (std::size_t e = 0; e < values.size(); ++e) values[e] = change(e + 1, values[e]);
    return load(model, {{.data = std::move(data), .efficiency = 1}});
  };
  const auto in_row_7 = [](double value) { return [=](std::size_t row, double x) { return row == 7 ? value : x; }; };
  const auto times_by = [](double factor) { return [=](std::size_t /*row*/, double x) { return factor * x; }; };
  for (const char* name : {"time", "time_error"}) {
    for (const double unit : {1e3, 1e-3, 1e-12})
      CHECK_THROWS_WITH(read(name, times_by(unit)), has_text(", row ") && has_text("in another unit"));
  }
  CHECK_THROWS_WITH(read("time_error", in_row_7(0)), has_text("row 7: 'time_error' is 0, and must be positive"));
  CHECK_THROWS_WITH(read("time_error", in_row_7(999)), has_text("row 7: 'time_error' is 999") && has_text("missing"));
  CHECK_THROWS_WITH(read("mistag", in_row_7(1.2)), has_text("row 7: 'mistag' is 1.2"));
  CHECK_THROWS_WITH(read("mistag", in_row_7(-0.1)), has_text("row 7: 'mistag' is -0.1"));
  CHECK_THROWS_WITH(read("mistag", [](std::size_t /*row*/, double x) { return 1 - x; }), has_text("a right tag"));
  CHECK_THROWS_WITH(read("time", in_row_7(NAN)), has_text("row 7: 'time' is not a finite number"));
  CHECK_THROWS_WITH(read("flavour", in_row_7(-999)), has_text("row 7: 'flavour' is -999"));
  CHECK_THROWS_WITH(read("flavour", [](std::size_t /*row*/, double x) { return std::max(x, 0.0); }),
                    has_text("only ever 0 or 1"));
  CHECK(read("flavour", times_by(421))[0].data.loaded->table["flavour"] == good["flavour"]);
  CHECK_THROWS_WITH(load(model, {{.data = generate(model, 100, {.flat = true}), .efficiency = 1}}),
                    has_text("no column 'time'"));
  CHECK_THROWS_WITH(time_dependent(fixed_kspipi(), {.mixing = {.lifetime = 0.41}, .mistag = 20}),
                    has_text("'tagging.mistag' is 20"));
  CHECK_THROWS_WITH(time_dependent(support::three_terms(), times), has_text("neutral meson"));
  CHECK_THROWS_WITH(extended(model, {free(10)}, {{.yield = free(10)}}), has_text("needs its .times"));
  CHECK_THROWS_WITH(
      extended(support::three_terms(), {free(10), shapes::chebyshev(candidate_mass)}, {{.yield = free(10)}}),
      has_text("needs a shape in"));
}

TEST_CASE("an efficiency may read a column", "[columns]") {
  // Busy events lose more of those with a high mass of the pions.
  const auto efficiency = [](double tracks, double s23) { return 1 - 0.4 * tracks * s23; };
  const amplitude_model truth = support::three_terms();
  const event_table all = generate(truth, 40'000);
  event_table data{.particles = 3, .columns = {{"tracks", {}}}};
  random_stream random(1, detail::random_purpose::toy, 0);
  for (std::size_t e = 0; e < all.size(); ++e) {
    const double tracks = random.uniform();
    if (random.uniform() > efficiency(tracks, mass2(all.momentum(e, 1) + all.momentum(e, 2)))) continue;
    data.momenta.insert(data.momenta.end(), &all.momenta[12 * e], &all.momenta[12 * e] + 12);
    data.columns[0].values.push_back(tracks);
  }
  const event_function function = [&](auto p) { return efficiency(p["tracks"], mass2(p[1] + p[2])); };
  check_pulls(fit(truth, {{.data = data, .efficiency = with_columns({"tracks"}, function)}}, {.starts = 1}), truth);
}

TEST_CASE("processes that share a sample with columns give the likelihood of one", "[columns]") {
  const amplitude_model model = extended(time_dependent(support::kspipi_terms(), large_mixing()), {free(6000)},
                                         {{.yield = free(1000), .times = background_times{.lifetime = free(0.3)}}});
  const event_table data = generate(model, 7000);
  const event_table mc = generate(model, 20'000, {.flat = true});
  const auto at_start = [&](const process_group& processes) {
    likelihood function(model, {{data, mc}}, {.threads = 1, .processes = processes});
    const evaluation at = function.evaluate(function.start(), derivative_order::hessian);
    return real_vector{at.value, at.gradient[0], at.hessian(0, 7),
                       function.monte_carlo_covariance(function.start())(0, 0)};
  };
  std::array<real_vector, 3> shared;
  CHECK(support::on_processes(3, [&](const process_group& processes) {
          shared[processes.rank()] = at_start(processes);
        }) == std::vector<std::string>(3));
  for (std::size_t k = 0; const double alone : at_start({})) CHECK_THAT(shared[2].at(k++), WithinRel(alone, 1e-9));
}

TEST_CASE("the commands work on a model with columns", "[columns]") {
  const observable mass{"mass", 1.8, 1.93};
  const amplitude_model model = extended(
      time_dependent(support::kspipi_terms(), large_mixing()), {free(2500), shapes::gaussian(mass, 1.865, 0.01)},
      {{.yield = free(500), .shape = shapes::chebyshev(mass), .times = background_times{.lifetime = free(0.3)}}});
  support::command_line program;
  const auto result_of = [&](const std::string& line) {
    const int status = program.execute(line + " --out @result.json", model);
    INFO(line << '\n' << program.out << program.errors);
    REQUIRE(status == 0);
    return nlohmann::json::parse(support::read_text(program.folder / "result.json"));
  };
  REQUIRE(program.execute("generate 3000 --out @data.csv", model) == 0);
  REQUIRE(program.execute("read @data.csv --out @data.npz", model) == 0);
  const std::string samples = " --data @data.npz --efficiency flat --starts 1";
  const auto fitted = result_of("fit --report @fit.html" + samples);
  CHECK(fitted["goodness"]["chi2_p_value"] > 1e-3);
  const auto plots = nlohmann::json::parse(support::read_text(program.folder / "fit-files/histograms.json"))["columns"];
  REQUIRE(plots.size() == 4);
  for (const auto& plot : plots) {
    INFO(plot["variable"]);
    CHECK(support::spread_of(plot["pulls"]["values"]) < 1.6);
  }
  CHECK(std::ranges::max(plots[3]["fit"].get<real_vector>(), {}, [](double x) { return std::abs(x); }) != 0);
  CHECK(result_of("significance suppressed" + samples)["total_significance"]["suppressed"] > 3);
  const auto toys = result_of("toys 40")["toys"];
  CHECK(toys["converged"] == 40);
  CHECK_THAT(toys["parameters"]["mixing.x"]["pull_mean"].get<double>(), WithinAbs(0, 0.6));
  CHECK_THAT(toys["parameters"]["background.yield"]["pull_width"].get<double>(), WithinAbs(1, 0.35));

  CHECK(program.execute("fit --cut time>0.1" + samples, model) == 2);
  CHECK_THAT(program.errors, has_text("the column 'time' is fitted"));
  CHECK(program.execute("fit --purity 0.9" + samples, model) == 2);
  CHECK_THAT(program.errors, has_text("a purity says nothing"));
}

TEST_CASE("weights from a table leave events their times", "[columns]") {
  const amplitude_model model = time_dependent(fixed_kspipi(), large_mixing());
  const event_table plain = generate(model, 300);
  event_table weighted = plain;
  for (std::size_t e = 0; e < plain.size(); ++e) weighted.weights.push_back(0.5 + static_cast<double>(e % 3));
  const data_table weights{{{"signal", weighted.weights}}};
  likelihood from_table(model, {{.data = with_weights(plain, weights, "signal"), .efficiency = 1}});
  likelihood from_column(model, {{.data = weighted, .efficiency = 1}});
  CHECK(from_table(from_table.start()) == from_column(from_column.start()));
}
