#include <amp/analysis/amplitude_fit.hpp>
#include <amp/events/event_file.hpp>

#include "support/files.hpp"
#include "support/studies.hpp"
#include "support/weight_effects.hpp"

TEST_CASE("the Monte Carlo's error is the spread over Monte Carlo samples", "[fit]") {
  const amplitude_model model = support::three_terms();
  const parameter purity = GENERATE(parameter(1), parameter(0.6), param(0.6).floating());
  const event_table data = generate(model, 2000, {.purity = purity.value, .background = support::bumpy_background()});
  // Larger than the share of it that the error is found from.
  const std::size_t size = purity.value == 1 ? 40'000 : 8000;
  std::vector<fit_result> results;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    results.push_back(
        fit(model,
            {{data, generate(model, size, {.flat = true, .seed = seed, .background = support::bumpy_background()}),
              purity}},
            {.starts = 1}));
  }
  support::check_spread_is_monte_carlo_error(results, 0.25);
}

TEST_CASE("the Monte Carlo's covariance is the sum over its events' influences, also where samples share them",
          "[fit]") {
  const amplitude_model model = amplitude_model(support::three_terms()).release("rho.mass");
  const event_table data = generate(model, 200, {.purity = 0.7, .background = support::bumpy_background()});
  event_table mc = generate(model, 150, {.flat = true, .background = support::bumpy_background()});
  mc.weights = mc.background;
  const auto function_on = [&](const event_table& events) {
    return likelihood(model, {{data, events, param(0.7).floating()}, {data, events, 0.9}}, {.threads = 1});
  };
  likelihood function = function_on(mc);
  const real_vector x = function.start();
  real_vector variances(x.size());
  support::add_weight_effects(variances, x, mc, function_on);
  const real_matrix covariance = function.monte_carlo_covariance(x);
  for (std::size_t i = 0; i < x.size(); ++i) CHECK_THAT(covariance(i, i), WithinRel(variances[i], 1e-5));
}

TEST_CASE("the Monte Carlo error of many small files is that of one", "[fit]") {
  const amplitude_model model = support::three_terms();
  const support::scratch_folder folder;
  for (std::uint64_t k = 0; k < 200; ++k)
    write_events(folder / ("mc" + std::to_string(k) + ".npy"),
                 generate(model, 320, {.flat = true, .seed = k, .threads = 1}), model.process());
  const event_table data = generate(model, 2000);
  const event_source files = event_file(folder / "mc*.npy");
  const fit_result apart = fit(model, {{data, files}}, {.starts = 1});
  const fit_result joined = fit(model, {{data, read_events(files, model.process())}}, {.starts = 1});
  for (const auto& name : apart.floating)
    CHECK_THAT(apart.monte_carlo_error(name), WithinRel(joined.monte_carlo_error(name), 0.15));
}
