#include <amp/amplitude/function_values.hpp>
#include <amp/analysis/amplitude_fit.hpp>
#include <amp/events/event_file.hpp>

#include "support/files.hpp"
#include "support/maps.hpp"

namespace {

/// An estimate and the truth at the Monte Carlo events, each scaled to a mean of 1.
struct shape_comparison {
  detail::loaded_events mc;
  std::vector<double> estimate;
  std::vector<double> truth;

  shape_comparison(const background_shape& shape, const event_source& accepted, const reaction& process) {
    detail::thread_team team(1);
    mc = *detail::loaded_events::of(accepted, process, {true, true}, team);
    estimate = detail::values_of(background_function(shape, process, accepted), "estimate", mc, process, team);
    for (std::size_t e = 0; e < mc.size(); ++e) truth.push_back(mc.background(e));
    for (auto* values : {&estimate, &truth}) {
      const double scale = mean(*values, [](std::size_t) { return true; });
      for (double& value : *values) value /= scale;
    }
  }

  [[nodiscard]] double mean(const std::vector<double>& values, const auto& inside) const {
    std::array<double, 2> sums{};
    for (std::size_t e = 0; e < mc.size(); ++e) {
      if (inside(e)) sums = {sums[0] + mc.weight(e), sums[1] + mc.weight(e) * values[e]};
    }
    return sums[1] / sums[0];
  }

  /// Of the estimate to the truth, where the mass of these particles lies in a range.
  [[nodiscard]] double ratio(std::initializer_list<std::size_t> particles, double low, double high) const {
    const auto inside = [&](std::size_t e) {
      return std::abs(std::sqrt(support::mass2_of(mc.table, e, particles)) - (low + high) / 2) < (high - low) / 2;
    };
    return mean(estimate, inside) / mean(truth, inside);
  }

  [[nodiscard]] double rms_difference(bool of_flat = false) const {
    std::vector<double> squares;
    for (std::size_t e = 0; e < mc.size(); ++e) squares.push_back(square((of_flat ? 1 : estimate[e]) - truth[e]));
    return std::sqrt(mean(squares, [](std::size_t) { return true; }));
  }
};

event_function detector() { return support::sloping_efficiency() * veto("m23", 0.4676, 0.5276); }

event_table accepted_events(const event_function& shape, std::size_t count, std::uint64_t seed) {
  return generate(support::three_terms(), count, {.flat = true, .seed = seed, .efficiency = detector() * shape});
}

event_table accepted_with_truth(std::size_t count) {
  return generate(support::three_terms(), count,
                  {.flat = true, .efficiency = detector(), .background = support::bumpy_background()});
}

}  // namespace

TEST_CASE("a kernel estimate follows its shape up to the boundary and the veto, whatever the efficiency", "[density]") {
  const reaction process = amplitude_model(support::three_terms()).process();
  const auto variables = GENERATE(std::vector<std::string>{}, std::vector<std::string>{"s13", "s23"});
  const shape_comparison found(kernel_estimate{accepted_events(support::bumpy_background(), 160'000, 2), variables},
                               accepted_with_truth(800'000), process);
  CHECK(found.rms_difference() < 0.15 * found.rms_difference(true));
  for (const auto& [low, high] : {std::pair{0.27, 0.34}, {0.44, 0.56}, {0.75, 0.8}, {1.42, 1.48}})
    CHECK_THAT(found.ratio({1, 2}, low, high), WithinAbs(1, 0.08));
  for (const auto& [low, high] : {std::pair{0.63, 0.7}, {0.88, 0.91}, {1.78, 1.83}})
    CHECK_THAT(found.ratio({0, 2}, low, high), WithinAbs(1, 0.08));
}

TEST_CASE("a kernel estimate finds what is no product of its variables", "[density]") {
  const amplitude_model model = support::three_terms();
  const event_function spot = [](auto p) {
    return 1 + 8 * std::exp(-(square(mass2(p[0] + p[2]) - 1.5) + square(mass2(p[1] + p[2]) - 1)) / 0.03);
  };
  const shape_comparison found(kernel_estimate{accepted_events(spot, 20'000, 2)},
                               generate(model, 100'000, {.flat = true, .efficiency = detector(), .background = spot}),
                               model.process());
  CHECK(found.rms_difference() < 0.2 * found.rms_difference(true));
}

TEST_CASE("a kernel estimate in four bodies is symmetric, and follows a band", "[density]") {
  const amplitude_model model =
      coupling(1, 0) * support::D4(nonresonant<0>(K_minus, pi_plus), nonresonant<0>(pi_plus, pi_minus));
  const event_function band = [](auto p) {
    return 1 + 5 * (std::exp(-square(mass2(p[1] + p[3]) - 0.25) / 0.002) +
                    std::exp(-square(mass2(p[2] + p[3]) - 0.25) / 0.002));
  };
  const kernel_estimate shape{generate(model, 5000, {.flat = true, .seed = 2, .efficiency = band})};
  const event_table mc = generate(model, 40'000, {.flat = true, .background = band});
  const shape_comparison found(shape, mc, model.process());
  CHECK(found.rms_difference() < 0.3 * found.rms_difference(true));
  detail::thread_team team(1);
  const auto function = background_function(shape, model.process(), mc);
  const auto exchanged = detail::values_of(function, "", {"", support::exchanged(mc, 1, 2)}, model.process(), team);
  for (std::size_t e = 1; e < 200; ++e)
    CHECK_THAT(exchanged[e] / exchanged[0], WithinRel(found.estimate[e] / found.estimate[0], 1e-9));
}

TEST_CASE("at a purity of 0.6 a kernel estimate or a histogram fits as the true shape does, and a flat one fails",
          "[density]") {
  const amplitude_model model = support::three_terms();
  const std::uint64_t seed = GENERATE(1, 2, 3);
  const event_table data = generate(
      model, 3000, {.seed = seed, .efficiency = detector(), .purity = 0.6, .background = support::bumpy_background()});
  const event_table mc = accepted_with_truth(200'000);
  const event_table sideband = accepted_events(support::bumpy_background(), 60'000, 10 + seed);
  const binned_map counts = support::filled_map(
      {support::even_axis("m13", 80, 0.63, 1.83), support::even_axis("m23", 25, 0.25, 1.5)}, sideband);
  const fit_result expected = fit(model, {{data, mc, 0.6}}, {.starts = 1});
  const auto worst_shift = [&](const background_shape& shape) {
    const fit_result result = fit(model, {{data, mc, 0.6, shape}}, {.starts = 1});
    double worst = 0;
    for (const auto& name : expected.floating)
      worst = std::max(worst, std::abs(result.value(name) - expected.value(name)) / expected.error(name));
    return worst;
  };
  CHECK(worst_shift(kernel_estimate{sideband}) < 0.3);
  CHECK(worst_shift(background_histogram{counts}) < 0.6);  // its 2000 bins are noisier
  CHECK(worst_shift(1) > 3);
}

TEST_CASE("a histogram of a parabola gives that parabola within its bins, up to the boundary and the veto",
          "[density]") {
  const amplitude_model model = support::three_terms();
  const event_function parabola = [](auto p) { return 1 + square(mass2(p[0] + p[2]) - 1) + 2 * mass2(p[1] + p[2]); };
  const event_table mc = generate(model, 100'000, {.flat = true, .efficiency = detector(), .background = parabola});
  const binned_map counts = support::filled_map(
      {support::even_axis("s13", 6, 0.4, 3.4), support::even_axis("s23", 5, 0, 2.2)}, mc, mc.background);
  const shape_comparison found(background_histogram{counts}, mc, model.process());
  CHECK(found.rms_difference() < 0.06 * found.rms_difference(true));
}

TEST_CASE("a histogram fits as the true shape does, or its bins are named as too wide for a band", "[density]") {
  const amplitude_model model = support::three_terms();
  const bool is_narrow = GENERATE(false, true);
  const event_function band = [is_narrow](auto p) {
    const double distance =
        is_narrow ? (std::sqrt(mass2(p[0] + p[2])) - 0.896) / 0.02 : (std::sqrt(mass2(p[1] + p[2])) - 0.775) / 0.1;
    return 1 + 6 * std::exp(-square(distance) / 2);
  };
  const event_table data = generate(model, 5000, {.purity = 0.6, .background = band});
  const event_table mc = generate(model, 150'000, {.flat = true, .background = band});
  const fit_result expected = fit(model, {{data, mc, 0.6}}, {.starts = 1});
  // Filled with the Monte Carlo's own events, so that only the bins matter. With variances it counts as 15 000 events.
  const bool is_a_sample = GENERATE(false, true);
  const auto fitted_with = [&](const map_axis& first, double offset) {
    binned_map counts = support::filled_map(
        {first, support::even_axis("s23", 11, -0.22 * offset, 2.42 - 0.22 * offset)}, mc, mc.background);
    const double events = std::accumulate(counts.values.begin(), counts.values.end(), 0.0);
    if (is_a_sample)
      counts.variances = detail::mapped(counts.values, [&](double value) { return value * events / 15'000; });
    return fit(model, {{data, mc, 0.6, background_histogram{counts}}}, {.starts = 1});
  };
  const auto check_shifts = [&](const fit_result& result) {
    REQUIRE(result.verdict == "converged");
    for (const auto& name : expected.floating)
      CHECK_THAT(result.value(name), WithinAbs(expected.value(name), 0.25 * expected.error(name)));
  };
  for (const double offset : {0.0, 0.3, 0.6}) {
    CAPTURE(is_narrow, is_a_sample, offset);
    const fit_result result =
        fitted_with(support::even_axis("s13", 11, 0.4 - 0.3 * offset, 3.7 - 0.3 * offset), offset);
    if (!is_narrow) check_shifts(result);
    if (is_narrow) CHECK_THAT(result.verdict, has_text("are too wide for its band in s13 between 0."));
  }
  if (is_narrow)
    check_shifts(fitted_with(
        {"s13", {0.4, 0.55, 0.65, 0.7, 0.74, 0.77, 0.8, 0.83, 0.86, 0.9, 0.95, 1.05, 1.3, 1.8, 2.5, 3.4}}, 0));
}

TEST_CASE("a veto cuts a background's histogram and events too, whether or not they had it", "[density]") {
  const amplitude_model model = support::three_terms();
  const event_function cut = veto("m23", 0.62, 0.88);
  const event_table flat = generate(model, 100'000, {.flat = true, .seed = 2});
  const auto histogram_of = [&](bool vetoed) {
    binned_map counts{{{"m23", {0.2, 0.6, 0.7, 0.8, 0.9, 1.5}}}, std::vector<double>(5)};
    for (std::size_t e = 0; e < flat.size(); ++e) {
      const double m = std::sqrt(support::mass2_of(flat, e, {1, 2}));
      if (!vetoed || m < 0.62 || m > 0.88)
        ++counts.values[std::ranges::upper_bound(counts.axes[0].edges, m) - counts.axes[0].edges.begin() - 1];
    }
    return background_histogram{counts};
  };
  for (const background_shape& shape : {background_shape(histogram_of(false)), background_shape(histogram_of(true)),
                                        background_shape(kernel_estimate{flat})}) {
    const auto values = generate(model, 5000, {.flat = true, .selection = cut, .background = shape}).background;
    CHECK(support::spread_of(values) < 0.03 * support::mean_of(values));
  }
}

TEST_CASE("a kernel estimate refuses what it cannot use", "[density]") {
  const reaction process = amplitude_model(support::three_terms()).process();
  const event_table mc = accepted_events(1, 1000, 1);
  event_table events = accepted_events(1, 20, 2);
  CHECK_THROWS_WITH(background_function(kernel_estimate{events, {"s14"}}, process, mc),
                    has_text("'s14' is no invariant"));
  CHECK_THROWS_WITH(background_function(kernel_estimate{events, {}, 0}, process, mc), has_text("the smoothing is 0"));
  CHECK_THROWS_WITH(background_function(kernel_estimate{accepted_events(1, 5, 2)}, process, mc),
                    has_text("at least 10 events"));
  events.weights.assign(20, 1);
  events.weights[6] = -1;
  CHECK_THROWS_WITH(background_function(kernel_estimate{events}, process, mc),
                    has_text("row 7: a kernel estimate cannot take a negative weight"));
}

TEST_CASE("the kernel estimate of the reference background has the two bumps of its true shape", "[.][shared]") {
  const auto folder = std::filesystem::path(AMP_SHARED_DIR) / "reference" / "ds_to_kpipi";
  const shape_comparison found(kernel_estimate{event_file(folder / "background_1.csv")},
                               event_file(folder / "mc_1.csv"), amplitude_model(support::three_terms()).process());
  CHECK(found.rms_difference() < 0.35 * found.rms_difference(true));
  for (const auto& [low, high] : {std::pair{0.63, 0.82}, {0.86, 0.93}, {1.0, 1.8}})
    CHECK_THAT(found.ratio({0, 2}, low, high), WithinAbs(1, 0.12));
  for (const auto& [low, high] : {std::pair{0.27, 0.6}, {0.72, 0.83}, {1.0, 1.5}})
    CHECK_THAT(found.ratio({1, 2}, low, high), WithinAbs(1, 0.12));
}
