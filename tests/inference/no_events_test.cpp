// With no events the NLL is the expected count itself: it has a slope of 1, and no curvature.
#include <cmath>

#include "support/peaks.hpp"
#include "support/studies.hpp"

namespace {

struct counting : simple_problem<counting> {
  explicit counting(const parameter& signal, double seen) : simple_problem({signal.as_yield()}, {"n"}) {
    simple_problem::take_data({data_table{{{"n", {seen}}}}});
  }

  [[nodiscard]] auto nll(auto p) const { return p[0] + 2.0 - table()["n"][0] * amp::log(p[0] + 2.0); }

  [[nodiscard]] std::vector<derived_value> quantities(const derived_options& /*options*/) const override {
    return {{"produced", 4 * (*this)["signal"].value}};
  }
};

}  // namespace

TEST_CASE("no events give the Poisson interval and limit, whatever else is fitted beside them", "[inference]") {
  const amplitude_model model = support::three_terms();
  const amplitude_problem dalitz(model, {{generate(model, 1000), generate(model, 3000, {.flat = true})}});
  const counting own(support::free("signal", 3), 0);
  const parameter signal = support::free("signal", 3);
  const yield_problem of_yields(counts{"none", {{"region", signal + 2}}} + derived{"produced", 4 * signal},
                                {data_table{{{"count", {0}}}}});
  for (const problem* none : std::initializer_list<const problem*>{&own, &of_yields}) {
    for (const bool is_joint : {false, true}) {
      INFO("own: " << (none == &own) << ", joint: " << is_joint);
      const solution best = is_joint ? fit(joint_problem({{"dalitz", dalitz}, {"none", *none}})) : fit(*none);
      const std::string produced = is_joint ? "none.produced" : "produced";
      REQUIRE(best.converged);
      REQUIRE(best.interval_of("signal") != nullptr);
      CHECK_THAT(best.interval_of("signal")->upper, WithinRel(0.5, 0.02));
      CHECK_THAT(scan(best, {{"signal", {}, 3}}).intervals[0].upper, WithinRel(0.5, 0.01));
      const double error = best.total_error("signal") > 0 ? best.total_error("signal") : 0.5;
      CHECK_THAT(best.measurements().back().value.statistical(), WithinRel(4 * error, 0.02));
      CHECK_THAT(upper_limit(best, "signal").value, WithinRel(std::log(10), 1e-3));
      CHECK_THAT(upper_limit(best, produced).value, WithinRel(4 * std::log(10), 2e-3));
    }
  }
}

TEST_CASE("a limit says where a bound cuts its likelihood off", "[inference]") {
  const auto notes_below = [](double bound) {
    return upper_limit(fit(counting(param("signal", 3).floating(0, bound), 7)), "signal").notes;
  };
  CHECK_THAT(notes_below(6).at(0), has_text("depends on that bound"));
  CHECK(notes_below(40).empty());
}
