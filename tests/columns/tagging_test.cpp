// The mistag's range and its mirror, and columns that are in another unit or of another meson.
#include <fmt/format.h>

#include <amp/events/loaded_events.hpp>
#include <amp/model/describe.hpp>

#include "support/catch.hpp"
#include "support/timed_models.hpp"

namespace {

constexpr double least_estimate = 0.05;
constexpr double greatest_estimate = 0.45;

/// Bs → K_S K π, with free couplings for both flavours.
amplitude_model bs_with(const decltype(decay_times::mistag)& mistag) {
  constexpr auto Bs = channel(Bs0).to(K_S, K_plus, pi_minus);
  constexpr auto Bs_bar = channel(Bsbar0).to(K_S, K_plus, pi_minus);
  const auto neutral = Kstar0_892(K_plus, pi_minus);
  const auto charged = Kstar_892_minus(K_S, pi_minus);
  return time_dependent(
      coupling(1, 0).fixed() * Bs(neutral, K_S).named("a") + coupling(0.4, 2) * Bs(charged, K_plus).named("b"),
      coupling(0.3, 1) * Bs_bar(neutral, K_S).named("a_bar") +
          coupling(0.9, 4.5) * Bs_bar(charged, K_plus).named("b_bar"),
      {.mixing = {.delta_m = 17.8, .delta_gamma = 0.3, .lifetime = 1.5},
       .resolution = {{.width = 0.03}},
       .mistag = mistag,
       .simulated = {.mistag = shapes::chebyshev({"mistag", least_estimate, greatest_estimate})}});
}

amplitude_model with_fixed_couplings(amplitude_model model) {
  for (const parameter& p : std::vector(model.parameters())) {
    if (p.role != parameter_role::shape) model.fix(p.name);
  }
  return model;
}

event_table with_changed(event_table data, const std::string& name, const std::function<double(double)>& change) {
  real_vector& values = data.columns[detail::index_in(data.columns, name, &data_column::name)].values;
  std::ranges::transform(values, values.begin(), change);
  return data;
}

std::vector<sample> flat_sample(const event_table& data) { return {{.data = data, .efficiency = 1}}; }

std::string notes_of(const fit_summary& result) { return detail::joined(result.notes, "; "); }

}  // namespace

TEST_CASE("a fit keeps each true flavour's mistag from going negative", "[columns]") {
  using support::free;
  // With too wide a resolution, only a dilution above 1 would make up the oscillation of perfect tags.
  const event_table data = generate(bs_with(calibrated_mistag{0, 0, 0.25}), 2000);
  const auto fit_of = [&](const decltype(decay_times::mistag)& mistag) {
    const fit_result result =
        fit(with_fixed_couplings(bs_with(mistag)).set("resolution.width", 0.05), flat_sample(data), {.starts = 1});
    REQUIRE(result.converged);
    return result;
  };
  const double on_bound = fit_of(free(0.2)).nll;

  const fit_result calibrated = fit_of(calibrated_mistag{free(0.2), free(0.5), 0.25, free(0), free(0)});
  for (const double offset : {least_estimate - 0.25, greatest_estimate - 0.25}) {
    const double mistag = calibrated.value("tagging.p0") + offset * calibrated.value("tagging.p1");
    const double difference = calibrated.value("tagging.delta_p0") + offset * calibrated.value("tagging.delta_p1");
    CHECK(mistag - std::abs(difference) / 2 >= 0);
  }
  CHECK(calibrated.nll > on_bound - 0.1);
  CHECK(calibrated.nll < fit_of(parameter(0.3 / std::sqrt(2000))).nll);
  CHECK_THAT(notes_of(calibrated), has_text("on the edge of its range"));
  // One event in 2000 is the least that the data could tell, whatever the wall's stiffness.
  CHECK(calibrated.error("tagging.p0") > 1.0 / 2000);

  const fit_result plain = fit_of(category_mistags{{free(0.2)}, {0.1}});
  CHECK(plain.value("tagging.mistag") >= 0.05);
  CHECK(plain.value("tagging.mistag") < 0.05 + 0.3 / std::sqrt(2000));
}

TEST_CASE("fixed values that put a mistag out of range are an error that names the row", "[columns]") {
  const amplitude_model model = bs_with(calibrated_mistag{0.25, 1, 0.25});
  const event_table data = generate(model, 100);
  const auto row_of = [&](auto extreme) {
    return fmt::format("row {}:", extreme(data["mistag"]) - data["mistag"].begin() + 1);
  };
  const auto read = [&](const amplitude_model& changed) { return likelihood(changed, flat_sample(data)); };
  const auto with = [&](const char* name, double value) { return amplitude_model(model).set(name, value); };
  CHECK_THROWS_WITH(read(with("tagging.p0", 1.2)),
                    has_text(row_of(std::ranges::max_element)) && has_text("'tagging.p0'"));
  CHECK_THROWS_WITH(read(with("tagging.p0", 0.1)), has_text(row_of(std::ranges::min_element)));
  CHECK_THROWS_WITH(read(with("tagging.delta_p0", 0.2)), has_text("the mistag of a true -1 is -0.0"));
  CHECK_THROWS_WITH(read(with("tagging.p0", -0.2).release("tagging.p1")), has_text("between 0 and 1"));
  CHECK_NOTHROW(read(with("tagging.p0", 0.1).release("tagging.p1")));
  CHECK_THROWS_WITH(read(bs_with(category_mistags{{0.02}, {-0.1}})),
                    has_text("row 1: the mistag of a true +1 is -0.03"));
  CHECK_THROWS_WITH(generate(with("tagging.p0", 0.1), 100), has_text("between 0 and 1"));
}

TEST_CASE("of the two mirrored solutions a fit gives that with a mistag below one half", "[columns]") {
  const amplitude_model truth = bs_with(calibrated_mistag{support::free(0.2), support::free(0.8), 0.25});
  const std::vector<sample> samples = load(truth, flat_sample(generate(truth, 3000)));
  // A and Ā exchanged, and divided by the coupling that is then the reference.
  amplitude_model mirrored = truth;
  mirrored.set("tagging.p0", 0.8).set("tagging.p1", -0.8);
  mirrored.set("b.magnitude", 0.9 / 0.3).set("b.phase", 3.5);
  mirrored.set("a_bar.magnitude", 1 / 0.3).set("a_bar.phase", -1);
  mirrored.set("b_bar.magnitude", 0.4 / 0.3).set("b_bar.phase", 1);
  for (const std::size_t starts : {1, 8}) {
    const fit_result result = fit(mirrored, samples, {.starts = starts, .check_errors = false});
    REQUIRE(result.converged);
    for (const char* name : {"tagging.p0", "tagging.p1", "a_bar.magnitude", "b.magnitude"})
      CHECK_THAT(result.value(name), WithinAbs(truth[name].value, 3.5 * result.total_error(name)));
    CHECK_THAT(notes_of(result), !has_text("the same likelihood"));
  }
}

TEST_CASE("tags of the other sign and dilutions show in a fit that cannot mirror them", "[columns]") {
  const amplitude_model truth =
      with_fixed_couplings(bs_with(calibrated_mistag{support::free(0.25), support::free(1), 0.25}));
  const event_table data = generate(truth, 4000);
  const fit_result reversed = fit(truth, flat_sample(with_changed(data, "flavour", std::negate{})), {.starts = 1});
  CHECK_THAT(reversed.value("tagging.p0"), WithinAbs(0.75, 3.5 * reversed.total_error("tagging.p0")));
  CHECK_THAT(notes_of(reversed), has_text("the other sign"));
  const auto falling = [](double x) { return 0.5 - x; };
  CHECK_THAT(notes_of(fit(truth, flat_sample(with_changed(data, "mistag", falling)), {.starts = 1})),
             has_text("dilutions"));
}

TEST_CASE("lengths as times, dilutions as mistags, and another meson's codes are refused", "[columns]") {
  const amplitude_model model = bs_with(calibrated_mistag{0.25, 1, 0.25});
  const event_table data = generate(model, 1000);
  const auto read = [&](const amplitude_model& with, const char* name, double factor, double addend = 0) {
    const auto linear = [=](double x) { return addend + factor * x; };
    return load(with, flat_sample(with_changed(data, name, linear)));
  };
  const auto with_lifetime = [&](double value) { return amplitude_model(model).set("mixing.lifetime", value); };
  CHECK_THROWS_WITH(read(model, "time", 0.2998), has_text(", row ") && has_text("a length in mm"));
  CHECK_THROWS_WITH(read(with_lifetime(1.5).release("mixing.lifetime"), "time", 0.2998), has_text("a length in mm"));
  CHECK_NOTHROW(read(with_lifetime(1.5 * 0.2998), "time", 0.2998));
  CHECK_NOTHROW(read(with_lifetime(5).release("mixing.lifetime"), "time", 1));
  CHECK_THROWS_WITH(read(model, "mistag", -2, 1), has_text(", row ") && has_text("dilutions"));
  CHECK_NOTHROW(read(amplitude_model(model).set("tagging.p0", 0.125).set("tagging.p1", 0.5), "mistag", 2));
  CHECK_THROWS_WITH(read(model, "flavour", 511), has_text("row 1: 'flavour' is") && has_text("±531 of Bs0"));
  CHECK(read(model, "flavour", 531)[0].data.loaded->table["flavour"] == data["flavour"]);
}

TEST_CASE("the terms of the other flavour are described as its own", "[columns]") {
  CHECK_THAT(describe(bs_with(parameter(0))), has_text("a_bar (of Bsbar0)") && !has_text("incoherent"));
}
