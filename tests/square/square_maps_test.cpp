// Efficiencies and backgrounds in the square Dalitz plot.
#include <amp/amplitude/map_file.hpp>
#include <amp/analysis/studies.hpp>

#include "support/programs.hpp"
#include "support/square.hpp"

namespace {

using support::square_point;
using support::values_at;

event_table even_in_square(const reaction& process, std::size_t count) {
  return support::square_events(process, count, 7, [](double /*m*/, double /*theta*/) { return 1; });
}

/// The function at the bins' centres.
binned_map square_map_of(const std::function<double(double, double)>& function, int bins) {
  binned_map map{{support::even_axis("mprime", bins, 0, 1), support::even_axis("thetaprime", bins, 0, 1)}, {}};
  for (int i = 0; i < bins; ++i) {
    for (int j = 0; j < bins; ++j) map.values.push_back(function((i + 0.5) / bins, (j + 0.5) / bins));
  }
  return map;
}

/// Of two identical particles: with θ′ below 1/2.
event_table folded_at_half(event_table events, const reaction& process) {
  for (std::size_t e = 0; e < events.size(); ++e) {
    double* event = &events.momenta[12 * e];
    if (square_point(process, events, e)[1] > 0.5) std::swap_ranges(event, event + 4, event + 4);
  }
  return events;
}

event_table data_with_sideband(const amplitude_model& model, const std::function<double(double, double)>& density) {
  return support::concatenated(generate(model, 3000, {.efficiency = square_dalitz(support::square_efficiency)}),
                               support::square_events(model.process(), 2000, 3, density));
}

void check_same_fit(const fit_result& result, const fit_result& expected, double errors) {
  REQUIRE(result.verdict == "converged");
  for (const auto& name : expected.floating)
    CHECK_THAT(result.value(name), WithinAbs(expected.value(name), errors * expected.error(name)));
}

}  // namespace

TEST_CASE("a map is interpolated, keeps its bins' means, and stays positive", "[square]") {
  const reaction process = support::b_to_kpipi().process();
  const event_table events = even_in_square(process, 200'000);
  const auto plane = [](double m, double theta) { return 1 + m - 0.5 * theta + m * theta; };
  const auto on_plane = values_at(square_map_of(plane, 4), events, process);
  for (std::size_t e = 0; e < 1000; ++e)
    REQUIRE_THAT(on_plane[e], WithinAbs(std::apply(plane, square_point(process, events, e)), 1e-6));

  binned_map map = square_map_of([](double m, double theta) { return 2.5 + std::sin(9 * m) * std::cos(7 * theta); }, 5);
  map.values[12] = 0;
  const auto values = values_at(map, events, process);
  const binned_map sums = support::square_counts(process, events, 5, values);
  const binned_map counts = support::square_counts(process, events, 5);
  for (std::size_t bin = 0; bin < 25; ++bin)
    CHECK_THAT(sums.values[bin] / counts.values[bin], WithinRel(map.values[bin], 0.01));
  CHECK(std::ranges::count(values, 0) == counts.values[12]);

  const binned_map cliff{{{"mprime", {0, 0.3, 0.6, 1}}}, {1e-3, 1, 1e-3}};
  CHECK(std::ranges::min(values_at(cliff, events, process)) > 0);
  map.interpolate = false;
  CHECK(std::ranges::max(values_at(map, events, process)) == std::ranges::max(map.values));
}

TEST_CASE("a map of the square plot may be folded at theta' = 1/2", "[square]") {
  const reaction process = support::b_to_three_pions().process();
  const event_table events = even_in_square(process, 500);
  const auto half = [](double m, double theta) { return theta < 0.5 ? 1 + m + theta : 0; };
  binned_map map = square_map_of(half, 10);
  if (GENERATE(false, true)) {
    map.axes[1].edges.resize(6);
    std::erase(map.values, 0);
  }
  const auto values = values_at(map, events, process);
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto [m, theta] = square_point(process, events, e);
    // Beside the fold it levels off.
    REQUIRE_THAT(values[e], WithinAbs(half(m, std::min(theta, 1 - theta)), std::abs(theta - 0.5) > 0.25 ? 1e-3 : 0.05));
  }
}

TEST_CASE("an event outside a map is an error that names its row, unless it is vetoed", "[square]") {
  const amplitude_model model = support::b_to_kpipi();
  event_table data = support::square_events(model.process(), 2, 1, [](double m, double) { return m < 0.9 ? 1 : 0; });
  data = support::concatenated(
      data, support::square_events(model.process(), 1, 1, [](double m, double) { return m > 0.98 ? 1 : 0; }));
  const binned_map map{{{"mprime", {0, 0.5, 0.97}}}, {200, 300}};
  CHECK_THROWS_WITH(load(model, {{.data = data, .efficiency = map}}),
                    has_text("row 3") && has_text("outside the map of the efficiency"));
  CHECK_THROWS_WITH(
      likelihood(model, {{.data = data, .purity = 0.5, .background = background_histogram{map}, .efficiency = 1}}),
      has_text("row 3") && has_text("outside the map of the background"));
  CHECK_NOTHROW(load(model, {{.data = data, .efficiency = map, .selection = veto("mprime", 0.97, 1)}}));
}

TEST_CASE("a density that is observed in the square plot is what the accepted events then show", "[square]") {
  const amplitude_model model = support::b_to_kpipi();
  const reaction& process = model.process();
  const event_function efficiency = square_dalitz(support::square_efficiency);
  const square_dalitz density(support::sideband_density);
  const binned_map expected = square_map_of(support::sideband_density, 20);
  const auto check_shares = [&](const binned_map& found, double tolerance) {
    for (std::size_t quarter = 0; quarter < 4; ++quarter) {
      const auto share_of = [&](const std::vector<double>& all) {
        return support::mean_of({&all[100 * quarter], &all[100 * quarter] + 100}) / support::mean_of(all);
      };
      CHECK_THAT(share_of(found.values), WithinRel(share_of(expected.values), tolerance));
    }
  };
  for (const char* pair : {"", "12"}) {
    const event_table mc = generate(model, 100'000, {.flat = true, .efficiency = efficiency, .square = pair});
    std::vector<double> weights = values_at(background_function(density, process, mc), mc, process);
    for (std::size_t e = 0; e < mc.generator_density.size(); ++e) weights[e] /= mc.generator_density[e];
    check_shares(support::square_counts(process, mc, 20, weights), *pair == 0 ? 0.1 : 0.025);
  }
  check_shares(
      support::square_counts(
          process, generate(model, 60'000, {.efficiency = efficiency, .purity = 1e-6, .background = density}), 20),
      0.03);
}

TEST_CASE("a lambda and a histogram in the square plot give one fit, which finds the truth", "[square]") {
  const bool is_folded = GENERATE(false, true);
  const amplitude_model model = is_folded ? support::b_to_three_pions() : support::b_to_kpipi();
  const reaction& process = model.process();
  const auto ordered = [&](const event_table& events) { return is_folded ? folded_at_half(events, process) : events; };
  const event_table data = ordered(data_with_sideband(model, support::sideband_density));
  const auto fitted = [&](const background_shape& shape) {
    return fit(
        model,
        {{.data = data, .purity = 0.6, .background = shape, .efficiency = square_dalitz(support::square_efficiency)}},
        {.starts = 1});
  };
  const fit_result expected = fitted(square_dalitz([&](double m, double theta) {
    return is_folded && theta > 0.5 + 1e-9 ? NAN : support::sideband_density(m, theta);
  }));
  for (const auto& name : expected.floating) {
    const double shift = expected.value(name) - model[name].value;
    CHECK_THAT(name.ends_with(".phase") ? std::remainder(shift, 2 * std::numbers::pi) : shift,
               WithinAbs(0, 3.5 * expected.error(name)));
  }
  const event_table sideband = ordered(support::square_events(process, 200'000, 4, support::sideband_density));
  check_same_fit(fitted(background_histogram{support::square_counts(process, sideband, 20)}), expected, 0.4);
}

TEST_CASE("redrawn efficiency maps give the spread that their errors imply", "[square]") {
  const amplitude_model model = support::three_terms();
  binned_map map{{{"mprime", {0, 0.5, 1}}}, {0.5, 0.5}, {square(0.02), 0}};
  const event_table data = generate(model, 500);
  const auto samples_with = [&](const binned_map& own) {
    return std::vector<sample>{{.data = data, .efficiency = own}};
  };
  const fit_result nominal = fit(model, samples_with(map), {.starts = 1});
  const systematics_table table =
      systematics(nominal, samples_with(map), {{"map", {vary::efficiency_maps(40)}}}, {.starts = 1});
  map.values[0] += 0.02;
  const fit_result moved = fit(nominal.model, samples_with(map), {.starts = 1});
  // The largest of 40 shifts would be over twice this, and their spread is known to 11 %.
  for (const auto& name : nominal.floating)
    CHECK_THAT(table[name].total, WithinRel(std::abs(moved.value(name) - nominal.value(name)), 0.3));
}

TEST_CASE("ROOT's histograms are maps", "[.][root]") {
  const support::scratch_folder folder;
  const std::string path = folder / "maps.root";
  const std::string command = "\"$AMP_ROOT_SAMPLES\" " + support::shell_word(path);
  REQUIRE(std::system(command.c_str()) == 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  const auto variables_of = [&](const std::string& name) {
    return detail::joined(detail::mapped(map_file(path + ':' + name).axes, &map_axis::variable), " ");
  };
  const binned_map weighted = map_file(path + ":square");
  CHECK(weighted.values == std::vector<double>{0, 0, 3, 0, 0, 0});
  CHECK(weighted.variances == std::vector<double>{0, 0, 9, 0, 0, 0});
  CHECK(weighted.axes[0].edges == std::vector<double>{0, 0.5, 1});
  CHECK(variables_of("square") == "mprime thetaprime");
  CHECK(variables_of("square:mprime23:thetaprime32") == "mprime23 thetaprime32");
  CHECK(variables_of("turned") == "thetaprime13 mprime13");
  CHECK(variables_of("maps/titled") == "s13 m23");
  CHECK(map_file(path + ":maps/titled").variances.empty());
  CHECK(!map_file(path + ":maps/plain:m12:steps").interpolate);
  CHECK_THROWS_WITH(map_file(path + ":maps/plain"), has_text("name a variable for each"));
  CHECK_THROWS_WITH(map_file(path), has_text("maps/plain, maps/titled, square, turned"));
}
