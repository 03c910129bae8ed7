#include <numeric>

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

}  // namespace

TEST_CASE("a template of two bins is a sideband", "[yields]") {
  // The signal is n₁ − n₂ m₁/m₂, for n events in the data and m in the template.
  const auto table = [](std::size_t first, std::size_t second) {
    real_vector values(first, 0.25);
    values.resize(first + second, 0.75);
    return data_table{{{"m", values}}};
  };
  const shape lower_half = shapes::formula(template_axis, [](auto x) { return select(x < 0.5, 1.0, 0.0); });
  const spectrum both("s", free("signal", 1000) * lower_half +
                               free("background", 1000) * shapes::histogram(template_axis, table(3000, 2000), {2}));
  const derived under{"under", both.yield_in("background", template_axis.between(0, 0.5))};
  const double of_data = std::sqrt(7000 + 4000 * 1.5 * 1.5);
  const double of_template = 6000 * std::sqrt(1 / 3000.0 + 1 / 2000.0);
  for (const spectrum& part : {both, both.binned({2})}) {
    const yield_fit found = fit(part + under, {table(7000, 4000)});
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
    CHECK_THAT(seen.total_value, WithinRel(1000 / std::hypot(of_data, of_template), 0.02));
    CHECK_THAT(upper_limit(found, "signal").value, WithinRel(1000 + 1.2816 * std::hypot(of_data, of_template), 5e-3));
    const nlohmann::json result = nlohmann::json::parse(to_json(yield_results{part + under, found, {}, {seen}}));
    CHECK(result["parameters"]["signal"]["error"] == found.error("signal"));
    CHECK(result["derived"]["under"]["total_error"] == found["under"].statistical());
    CHECK(result["total_significance"]["signal"] == seen.total_value);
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
