// Searches from poor starts, against fits that start at the truth.
#include "support/catch.hpp"
#include "support/timed_models.hpp"

TEST_CASE("the search finds a B's weak phase among its ambiguities", "[columns]") {
  constexpr auto B = channel(Bd0).to(pi_plus, pi_minus, pi0);
  const amplitude_model truth =
      time_dependent(coupling(1, 0).fixed() * B(rho_770_plus(pi_plus, pi0), pi_minus).named("plus") +
                         coupling(0.7, 0.4).cp_violating(support::free(0.2), support::free(-0.3)) *
                             B(rho_770_minus(pi0, pi_minus), pi_plus).named("minus"),
                     {.mixing = {.delta_m = 0.5069, .lifetime = 1.517, .phi = support::free(2.8)}, .two_sided = true});
  const std::vector<sample> samples{{generate(truth, 2000), generate(truth, 200'000, {.flat = true})}};
  const double lowest = fit(truth, samples, {.starts = 1, .check_errors = false}).nll;
  const amplitude_model start = amplitude_model(truth).set("mixing.phi", 0).set("minus.cp_phase", 0);
  const fit_result found = fit(start, samples, {.check_errors = false});
  CHECK(found.starts >= 60);
  CHECK(found.nll < lowest + 1e-3);
}

TEST_CASE("the first start has its yields in the scale of the data", "[columns]") {
  const observable mass{"mass", 1.8, 1.9};
  const auto with_yields = [&](double signal, double background) -> amplitude_model {
    return extended(support::three_terms(),
                    {.yield = support::free(signal), .shape = shapes::gaussian(mass, 1.86, 0.01)},
                    {{.yield = support::free(background), .shape = shapes::exponential(mass, -2)}});
  };
  const event_table data = generate(with_yields(2000, 1000), 3000);
  const amplitude_model start = with_yields(20, 10);
  likelihood function(start, by_flavour(start, {{.data = data, .efficiency = 1}}));
  const real_vector first = function.starts({})->point(0);
  const std::size_t signal = detail::index_in(function.parameters(), "signal.yield", &parameter::name);
  CHECK_THAT(first.at(signal), WithinRel(2000, 1e-6));
}
