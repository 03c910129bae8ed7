#include <functional>
#include <map>

#include <amp/amplitude/histogram_counts.hpp>
#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/studies.hpp>

#include "support/studies.hpp"

namespace {

event_table bumpy_events(std::size_t count, std::uint64_t seed) {
  return generate(support::three_terms(), count,
                  {.flat = true, .seed = seed, .efficiency = support::bumpy_background()});
}

event_table impure_data(std::size_t count) {
  return generate(support::three_terms(), count, {.purity = 0.6, .background = support::bumpy_background()});
}

}  // namespace

TEST_CASE("a kernel estimate that misses the bands does not bias the fit", "[fit]") {
  const amplitude_model model = support::three_terms();
  const parameter purity = GENERATE(parameter(0.6), param(0.9).floating());
  const sample group{impure_data(40'000), generate(model, 300'000, {.flat = true}), purity,
                     kernel_estimate{bumpy_events(16'000, 2), {"s12"}}};
  const fit_result result = fit(model, {group}, {.starts = 1});
  REQUIRE(result.converged);
  const auto largest_pull = [&](const fit_result& found) {
    double largest = 0;
    for (const std::string& name : found.floating) {
      const double truth = model.has_parameter(name) ? model[name].value : 0.6;
      largest = std::max(largest, std::abs(found.value(name) - truth) / found.total_error(name));
    }
    return largest;
  };
  CHECK(largest_pull(result) < 3.5);

  sample uncorrected = group;
  uncorrected.background = background_function(group.background, model.process(), group.mc);
  CHECK(largest_pull(fit(model, {uncorrected}, {.starts = 1})) > 7);
}

TEST_CASE("a kernel estimate's error is the spread over background samples", "[fit]") {
  const amplitude_model model = support::three_terms();
  const event_table data = impure_data(2000);
  std::vector<fit_result> results;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    const sample group{data, generate(model, 15'000, {.flat = true, .seed = seed}), 0.6,
                       kernel_estimate{bumpy_events(300, 100 + seed), {"s13", "s23"}}};
    results.push_back(fit(model, {group}, {.starts = 1}));
  }
  support::check_spread_is_monte_carlo_error(results, 0.3);
}

TEST_CASE("toys scatter by the total error, where the Monte Carlo or the background sample sets it", "[fit]") {
  const amplitude_model model = support::three_terms();
  const sample group = GENERATE(true, false) ? support::simulated(model, 10'000, 5000)
                                             : sample{.data = impure_data(3000),
                                                      .purity = 0.6,
                                                      .background = kernel_estimate{bumpy_events(200, 2)},
                                                      .efficiency = 1};
  const fit_result result = fit(model, {group}, {.starts = 1});
  const toy_study study = toys(result.model, {group}, 150);
  CHECK(study.failed.empty());
  const std::string name = "Kstar.magnitude";
  CHECK(result.total_error(name) > 1.4 * result.error(name));
  CHECK_THAT(study[name].spread / result.total_error(name), WithinAbs(1, 0.2));
  for (const pull_summary& entry : study.parameters) CHECK_THAT(entry.width, WithinAbs(1, 0.2));
}

TEST_CASE("large toys thin their background's correction, and scatter as with the whole", "[fit]") {
  const amplitude_model model = support::three_terms();
  const sample group{.data = impure_data(40'000),
                     .purity = 0.6,
                     .background = kernel_estimate{bumpy_events(3000, 2)},
                     .efficiency = 1};
  const fit_result result = fit(model, {group}, {.starts = 1});
  const toy_study study = toys(result.model, {group}, 150);
  CHECK(study.failed.empty());
  CHECK(result.total_error("Kstar.magnitude") > 1.4 * result.error("Kstar.magnitude"));
  for (const pull_summary& entry : study.parameters) {
    INFO(entry.name);
    CHECK_THAT(entry.spread / result.total_error(entry.name), WithinAbs(1, 0.2));
    CHECK_THAT(entry.mean, WithinAbs(0, 0.3));
  }
}

TEST_CASE("a histogram of few counts gives pulls of width 1 around 0, and so do its toys", "[fit]") {
  const amplitude_model model = support::three_terms();
  const auto sample_for = [&](std::uint64_t seed, std::size_t counts = 1500) {
    constexpr std::size_t side = 12;
    binned_map map{{{"s13", {}}, {"s23", {}}}, std::vector<double>(side * side)};
    for (std::size_t k = 0; k <= side; ++k) {
      map.axes[0].edges.push_back(0.3 * static_cast<double>(k));
      map.axes[1].edges.push_back(0.2 * static_cast<double>(k));
    }
    const event_table counted = generate(model, counts, {.flat = true, .seed = 1000 + seed});
    for (std::size_t e = 0; e < counted.size(); ++e) {
      const auto row = static_cast<std::size_t>(support::mass2_of(counted, e, {0, 2}) / 0.3);
      ++map.values[side * row + static_cast<std::size_t>(support::mass2_of(counted, e, {1, 2}) / 0.2)];
    }
    return sample{generate(model, 3000, {.seed = seed, .purity = 0.5, .background = 1}),
                  generate(model, 30'000, {.flat = true, .seed = seed}), 0.5, background_histogram{map}};
  };
  CHECK_THAT(fit(model, {sample_for(1, 300)}, {.starts = 1}).verdict,
             has_text("histogram is too sparse, with 300 events"));

  const sample counted = sample_for(1);
  const fit_result of_counts = fit(model, {counted}, {.starts = 1});
  const auto error_with = [&](const std::function<void(binned_map&)>& change) {
    sample group = counted;
    change(std::get<background_histogram>(group.background).counts);
    return fit(model, {group}, {.starts = 1}).monte_carlo_error("Kstar.magnitude") /
           of_counts.monte_carlo_error("Kstar.magnitude");
  };
  const auto scaled = [](double factor, double variance_factor = 0) {
    return [=](binned_map& map) {
      for (double& value : map.values) {
        if (variance_factor > 0) map.variances.push_back(variance_factor * value);
        value = static_cast<float>(value * factor);
      }
    };
  };
  for (const double factor : {1.0 / 1500, 0.37, 3.0}) CHECK_THAT(error_with(scaled(factor)), WithinAbs(1, 1e-4));
  CHECK_THAT(error_with(scaled(0.37, 0.37 * 0.37)), WithinAbs(1, 1e-4));
  sample exact = counted;
  exact.background = background_function(counted.background, model.process(), counted.mc);
  const double without_noise = fit(model, {exact}, {.starts = 1}).monte_carlo_error("Kstar.magnitude") /
                               of_counts.monte_carlo_error("Kstar.magnitude");
  CHECK(without_noise < 0.9);
  CHECK_THAT(error_with(scaled(1, 0.7)), WithinAbs(std::sqrt(1 - 0.3 * (1 - square(without_noise))), 0.01));

  std::map<std::string, std::vector<double>> pulls;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    const fit_result result = fit(model, {sample_for(seed)}, {.starts = 1});
    REQUIRE(result.verdict == "converged");
    for (const auto& name : result.floating)
      pulls[name].push_back((result.value(name) - model[name].value) / result.total_error(name));
  }
  const toy_study study = toys(model, {sample_for(1)}, 100);
  for (const auto& [name, values] : pulls) {
    INFO(name);
    CHECK_THAT(support::mean_of(values), WithinAbs(0, 0.35));
    CHECK_THAT(support::spread_of(values), WithinAbs(1, 0.25));
    CHECK_THAT(study[name].width, WithinAbs(1, 0.25));
  }
}

TEST_CASE("a histogram's error is what refits give, with each count moved by its own", "[fit]") {
  const amplitude_model model = support::three_terms();
  constexpr std::size_t side = 8;
  binned_map map{{{"s13", {}}, {"s23", {}}}, std::vector<double>(side * side)};
  for (std::size_t k = 0; k <= side; ++k) {
    map.axes[0].edges.push_back(0.45 * static_cast<double>(k));
    map.axes[1].edges.push_back(0.3 * static_cast<double>(k));
  }
  const event_table counted = generate(model, 3000, {.flat = true, .seed = 7});
  for (std::size_t e = 0; e < counted.size(); ++e) {
    const auto row = static_cast<std::size_t>(support::mass2_of(counted, e, {0, 2}) / 0.45);
    ++map.values[side * row + static_cast<std::size_t>(support::mass2_of(counted, e, {1, 2}) / 0.3)];
  }
  sample group{generate(model, 6000, {.purity = 0.6, .background = 1}), generate(model, 60'000, {.flat = true}), 0.6};
  const auto fit_with = [&](const background_shape& shape, bool with_errors) {
    group.background = shape;
    return fit(model, {group}, {.starts = 1, .monte_carlo_errors = with_errors, .check_errors = false});
  };
  const fit_result nominal = fit_with(background_histogram{map}, true);
  const fit_result of_monte_carlo = fit_with(event_function(1), true);
  std::map<std::string, double> variances;
  for (std::size_t bin = 0; bin < map.values.size(); ++bin) {
    binned_map moved = map;
    moved.values[bin] += std::round(std::sqrt(map.values[bin]));
    if (moved.values[bin] == 0) continue;
    const fit_result result = fit_with(background_histogram{moved}, false);
    for (const std::string& name : result.floating) variances[name] += square(result.value(name) - nominal.value(name));
  }
  double mean_ratio = 0;
  for (const auto& [name, variance] : variances)
    mean_ratio +=
        (square(nominal.monte_carlo_error(name)) - square(of_monte_carlo.monte_carlo_error(name))) / variance / 4;
  CHECK_THAT(mean_ratio, WithinAbs(1, 0.12));
}

TEST_CASE("a smooth shape that was rounded is no sample of counts", "[fit]") {
  binned_map shape{{{"s13", {}}}, {}};
  for (int k = 0; k < 40; ++k) shape.values.push_back(std::round(100 * std::exp(-k / 30.0)) / 100);
  CHECK(!detail::as_counts(shape));
}
