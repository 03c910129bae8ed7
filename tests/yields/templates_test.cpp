#include <numeric>

#include <amp/core/linear_algebra.hpp>
#include <amp/yields/spline_table.hpp>

#include "support/peaks.hpp"

using support::free;

namespace {

const observable template_axis{"m", 0, 1};

/// Made without amp: a Gaussian on a flat background in m, and flat in y.
data_table simulated_masses(std::mt19937_64& random, int signal, int background) {
  data_table table{{{"m", {}}, {"y", {}}}};
  std::uniform_real_distribution<> flat;
  for (int k = 0; k < signal + background; ++k) {
    table.columns[0].values.push_back(k < signal ? std::normal_distribution<>(0.5, 0.05)(random) : flat(random));
    table.columns[1].values.push_back(flat(random));
  }
  return table;
}

spectrum peak_on_template(const shape& background) {
  return {"s",
          free("signal", 300) * shapes::gaussian(template_axis, 0.5, 0.05) + free("background", 2000) * background};
}

/// So many events in the middle of each of equal bins.
data_table filled_bins(const std::vector<std::size_t>& counts) {
  real_vector values;
  for (std::size_t k = 0; k < counts.size(); ++k)
    values.resize(values.size() + counts[k], (static_cast<double>(k) + 0.5) / static_cast<double>(counts.size()));
  return data_table{{{"m", values}}};
}

/// The likelihood ratio against n₁ : n₂ = m₁ : m₂, with all four counts Poisson.
double deviations_from_one_ratio(double n1, double n2, double m1, double m2) {
  const auto f = [](double n) { return n * std::log(n); };
  return std::sqrt(
      2 * (f(n1) + f(n2) + f(m1) + f(m2) - f(n1 + n2) - f(m1 + m2) - f(n1 + m1) - f(n2 + m2) + f(n1 + n2 + m1 + m2)));
}

shape box_below(double edge) {
  return shapes::formula(template_axis, [=](auto x) { return select(x < edge, 1.0, 0.0); });
}

}  // namespace

TEST_CASE("a template of two bins is a sideband", "[yields]") {
  // The signal is n₁ − n₂ m₁/m₂, for n events in the data and m in the template.
  const spectrum both("s",
                      free("signal", 1000) * box_below(0.5) +
                          free("background", 1000) * shapes::histogram(template_axis, filled_bins({3000, 2000}), {2}));
  const derived under{"under", both.yield_in("background", template_axis.between(0, 0.5))};
  const double of_data = std::sqrt(7000 + 4000 * 1.5 * 1.5);
  const double of_template = 6000 * std::sqrt(1 / 3000.0 + 1 / 2000.0);
  for (const spectrum& part : {both, both.binned({2})}) {
    const yield_fit found = fit(part + under, {filled_bins({7000, 4000})});
    REQUIRE(found.converged);
    CHECK_THAT(found.value("signal"), WithinAbs(1000, 0.02 * of_template));
    CHECK_THAT(found.error("signal"), WithinRel(of_data, 2e-3));
    CHECK_THAT(found.monte_carlo_error("signal"), WithinRel(of_template, 2e-3));
    CHECK_THAT(found["signal"].statistical(), WithinRel(std::hypot(of_data, of_template), 2e-3));
    CHECK_THAT(found["under"].statistical(), WithinRel(std::hypot(1.5 * std::sqrt(4000), of_template), 2e-3));
    CHECK_THAT(found.data_error(under.value), WithinRel(1.5 * std::sqrt(4000), 2e-3));
    const yield_significance seen = significance(found, "signal");
    CHECK_THAT(seen.value,
               WithinRel(std::sqrt(2 * (7000 * std::log(7000 / 6600.0) + 4000 * std::log(4000 / 4400.0))), 1e-3));
    CHECK_THAT(seen.total, WithinRel(deviations_from_one_ratio(7000, 4000, 3000, 2000), 0.025));
    CHECK_THAT(upper_limit(found, "signal").value, WithinRel(1000 + 1.2816 * std::hypot(of_data, of_template), 5e-3));
    const nlohmann::json result = nlohmann::json::parse(to_json(yield_results{part + under, found, {}, {seen}}));
    CHECK(result["parameters"]["signal"]["error"] == found.error("signal"));
    CHECK(result["derived"]["under"]["total_error"] == found["under"].statistical());
    CHECK(result["total_significance"]["signal"] == seen.total);
  }
}

TEST_CASE("experiments with fresh templates have unit pulls", "[yields]") {
  constexpr int experiments = 400;
  std::mt19937_64 random(1);
  const auto poisson = [&](double mean) { return std::poisson_distribution<>(mean)(random); };
  for (const bool is_histogram : {true, false}) {
    INFO(is_histogram);
    real_vector pulls;
    for (int k = 0; k < experiments; ++k) {
      const data_table sample = simulated_masses(random, 0, 1000);
      const int signal = poisson(400);
      const yield_fit found = fit(peak_on_template(is_histogram ? shapes::histogram(template_axis, sample, {40})
                                                                : shapes::kernel_estimate(template_axis, sample)),
                                  {simulated_masses(random, signal, poisson(3000))}, {.threads = 1});
      pulls.push_back((found["signal"].value - 400) / found["signal"].statistical());
    }
    CHECK_THAT(std::reduce(pulls.begin(), pulls.end()) / experiments, WithinAbs(0, 0.15));
    CHECK_THAT(detail::length(pulls) / std::sqrt(experiments), WithinAbs(1, 0.1));
  }
}

TEST_CASE("a floating peak does not take the place of a noisy template", "[yields]") {
  std::mt19937_64 random(5);
  int refused = 0;
  for (int k = 0; k < 60; ++k) {
    const spectrum part(
        "s", free("signal", 400) * shapes::gaussian(template_axis, free("mean", 0.49), free("sigma", 0.045)) +
                 free("background", 4500) * shapes::histogram(template_axis, simulated_masses(random, 0, 1000), {40}));
    const yield_fit found = fit(part, {simulated_masses(random, 550, 5000)}, {.threads = 1});
    INFO(k << ' ' << found.verdict);
    refused += found.converged ? 0 : 1;
    if (found.converged) CHECK(found.value("sigma") < 0.15);
    if (!found.converged) CHECK(found.verdict.find("too sparse") != std::string::npos);
  }
  CHECK(refused < 6);
}

TEST_CASE("a peak's noisy template does not bias the background's shape, unless it is refused", "[yields]") {
  constexpr int experiments = 150;
  std::mt19937_64 random(6);
  const auto fitted = [&](int background, std::size_t bins) {
    const shape peak = shapes::histogram(template_axis, simulated_masses(random, 500, 0), {bins});
    const shape parabola = shapes::chebyshev(template_axis, {0, free("c2", 0.1)});
    return fit(spectrum("s", free("signal", 4000) * peak + free("background", background) * parabola),
               {simulated_masses(random, 4000, background)}, {.threads = 1});
  };
  double mean = 0;
  for (int k = 0; k < experiments; ++k) {
    const measurement c2 = fitted(4000, 100)["c2"];
    mean += c2.value / c2.statistical() / experiments;
  }
  CHECK_THAT(mean, WithinAbs(0, 0.28));
  CHECK(fitted(200, 20).verdict.find("too few to know its tails") != std::string::npos);
}

TEST_CASE("a kernel estimate that smooths a bump away makes no signal of it", "[yields]") {
  constexpr int experiments = 100;
  std::mt19937_64 random(7);
  real_vector pulls;
  for (int k = 0; k < experiments; ++k) {
    const shape background = shapes::kernel_estimate(template_axis, simulated_masses(random, 400, 1600), 3);
    const int in_the_bump = std::poisson_distribution<>(200)(random);
    const measurement signal =
        fit(peak_on_template(background), {simulated_masses(random, in_the_bump, 800)}, {.threads = 1})["signal"];
    pulls.push_back(signal.value / signal.statistical());
  }
  CHECK_THAT(std::reduce(pulls.begin(), pulls.end()) / experiments, WithinAbs(0, 0.35));
  CHECK_THAT(detail::length(pulls) / std::sqrt(experiments), WithinAbs(1, 0.25));
}

TEST_CASE("toys redraw the templates", "[yields]") {
  std::mt19937_64 random(2);
  const data_table sample = simulated_masses(random, 0, 1000);
  const observable y{"y", 0, 1};
  const auto in_plane = [&](const shape& background) {
    return spectrum("s",
                    free("signal", 300) * shapes::gaussian(template_axis, 0.5, 0.05) * shapes::gaussian(y, 0.5, 0.15) +
                        free("background", 4000) * background);
  };
  for (const spectrum& part : {peak_on_template(shapes::histogram(template_axis, sample, {20})),
                               in_plane(shapes::histogram(template_axis, sample, {20}) * shapes::chebyshev(y)),
                               in_plane(shapes::kernel_estimate({template_axis, y}, sample, 1))}) {
    INFO(part.parts()[1].form.description());
    const pull_summary signal = toys(part, 200)["signal"];
    CHECK_THAT(signal.mean, WithinAbs(0, 0.22));
    CHECK_THAT(signal.width, WithinAbs(1, 0.15));
    CHECK_THAT(signal.coverage, WithinAbs(0.683, 0.1));
    CHECK(signal.spread > 1.1 * fit(part, {generate(part)[0]}).error("signal"));
  }
}

TEST_CASE("a template that is low under the peak makes no discovery", "[yields]") {
  // The template taken as exact, and then scaled by its error, would give 5.2 σ.
  const spectrum part("s",
                      free("signal", 100) * box_below(0.5) +
                          free("background", 3000) * shapes::histogram(template_axis, filled_bins({15, 500}), {2}));
  const yield_fit found = fit(part, {filled_bins({250, 3000})});
  REQUIRE(found.converged);
  CHECK_THAT(significance(found, "signal").total, WithinRel(deviations_from_one_ratio(250, 3000, 15, 500), 0.05));
}

TEST_CASE("a sparse template is refused", "[yields]") {
  std::mt19937_64 random(3);
  const auto fitted = [&](const std::vector<std::size_t>& counts, int events) {
    return fit(peak_on_template(shapes::histogram(template_axis, filled_bins(counts), {counts.size()})),
               {simulated_masses(random, 0, events)});
  };
  const auto says = [](const yield_fit& found, const char* text) {
    return !found.converged && found.verdict.find(text) != std::string::npos;
  };
  const yield_fit sparse = fitted(std::vector<std::size_t>(40, 7), 2000);
  CHECK(says(sparse, "the template of 'background' in 's' is too sparse"));
  CHECK(says(sparse, "1000 effective events in place of 280, or 12 bins in place of 40"));
  CHECK(fitted(std::vector<std::size_t>(40, 7), 40).converged);
  CHECK(fitted(std::vector<std::size_t>(12, 25), 2000).converged);
  for (const std::size_t empty : {0, 5, 14}) {
    std::vector<std::size_t> counts(40, 25);
    counts[empty] = 0;
    CHECK(says(fitted(counts, 400), "it has no event at the place of"));
  }
}

TEST_CASE("a template may be empty where another component has the events", "[yields]") {
  std::mt19937_64 random(4);
  const shape peak = shapes::histogram(template_axis, simulated_masses(random, 1000, 0), {50});
  const spectrum on_flat("s", free("signal", 300) * peak + free("background", 30) * shapes::chebyshev(template_axis));
  const yield_fit found = fit(on_flat, {simulated_masses(random, 1000, 10)});
  REQUIRE(found.converged);
  CHECK_THAT(significance(found, "background").total, WithinAbs(3, 1));

  // 16 events against an empty sideband that is a quarter of the data's size: χ² = 2 × 16 ln(1 + 1/4).
  const spectrum apart(
      "s", free("signal", 10) * box_below(0.25) +
               free("background", 300) * shapes::histogram(template_axis, filled_bins({0, 50, 50, 50}), {4}));
  const yield_significance lone = significance(fit(apart, {filled_bins({16, 200, 200, 200})}), "signal");
  CHECK_THAT(lone.value, WithinRel(4, 0.01));
  CHECK_THAT(lone.total, WithinRel(std::sqrt(32 * std::log(1.25)), 0.01));
}

TEST_CASE("a template's spline reproduces a line, at events in order and out of it", "[yields]") {
  constexpr std::size_t cells = 16;
  detail::spline_table table({{{0, 1, cells}, {}}}, 1, true, 2);
  for (std::size_t node = 0; node < table.nodes(0); ++node) {
    const double x = static_cast<double>(node) + 0.5 - detail::spline_table::margin;
    std::tie(table.at(node, 0, 0), table.at(node, 0, 1)) = std::pair(3 * x + 1, -x);
  }
  const std::size_t stride = GENERATE(1, 29);
  detail::coordinate_block x;
  for (std::size_t lane = 0; lane < detail::block_size; ++lane)
    x.columns[0].lanes[lane] =
        static_cast<double>(lane * stride % detail::block_size * cells) / (detail::block_size - 1);
  std::array<detail::column, 2> found{};
  table.density(x, found.data());
  for (std::size_t lane = 0; lane < detail::block_size; ++lane) {
    CHECK_THAT(found[0].lanes[lane], WithinAbs(3 * x.columns[0].lanes[lane] + 1, 1e-12));
    CHECK_THAT(found[1].lanes[lane], WithinAbs(-x.columns[0].lanes[lane], 1e-12));
  }
}
