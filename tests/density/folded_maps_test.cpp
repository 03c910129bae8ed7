// Maps and functions of phase space that is folded by ordering identical particles.
#include <functional>

#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/map_order.hpp>
#include <amp/analysis/fractions.hpp>

#include "support/maps.hpp"

namespace {

using support::even_axis;
using support::filled_map;
using support::invariant_at;

amplitude_model three_kaons() {
  constexpr auto B = channel(B_plus).to(K_plus, K_minus, K_plus);
  return coupling(1, 0).fixed() * B.phase_space_term() + coupling(2, 1) * B(f0_1500(K_plus, K_minus), K_plus);
}

/// Two particles change places wherever `lower` exceeds `higher`.
struct sorting_step {
  std::string lower;
  std::string higher;
  std::vector<std::pair<std::size_t, std::size_t>> swaps;
};

event_table sorted_by(event_table events, const std::vector<sorting_step>& steps) {
  for (std::size_t e = 0; e < events.size(); ++e) {
    double* event = &events.momenta[4 * e * events.particles];
    for (const auto& [lower, higher, swaps] : steps) {
      if (invariant_at(lower, events, e) <= invariant_at(higher, events, e)) continue;
      for (const auto& [a, b] : swaps) std::swap_ranges(event + 4 * a, event + 4 * a + 4, event + 4 * b);
    }
  }
  return events;
}

event_table low_first(const event_table& events) { return sorted_by(events, {{"s12", "s23", {{0, 2}}}}); }
event_table high_first(const event_table& events) { return sorted_by(events, {{"s23", "s12", {{0, 2}}}}); }

std::vector<double> folded_values(const event_function& function, const event_table& events, const reaction& process) {
  detail::thread_team team(1);
  return detail::values_of(function, "function", {"events", events}, process, team);
}

/// The mean of `function` in each bin, or 0.
binned_map map_of_means(const std::vector<map_axis>& axes, const event_table& events,
                        const std::vector<double>& values) {
  binned_map map = filled_map(axes, events, values);
  const binned_map all = filled_map(axes, events);
  for (std::size_t bin = 0; bin < all.values.size(); ++bin) map.values[bin] /= std::max(all.values[bin], 1.0);
  return map;
}

/// A histogram of flat events is a flat background, and a map of one efficiency is that efficiency, in whatever order
/// they were filled. The events that fill them also stand for the Monte Carlo, so that both hold to the last digits.
void check_flat_maps(const std::vector<map_axis>& axes, const event_table& flat, const event_table& ordered,
                     const reaction& process) {
  const auto counts = background_function(background_histogram{filled_map(axes, ordered)}, process, flat, 1);
  const binned_map efficiency = map_of_means(axes, ordered, std::vector(flat.size(), 0.25));
  for (const auto& [function, expected] : {std::pair{counts, 1.0}, {event_function(efficiency), 0.25}}) {
    const auto values = folded_values(function, flat, process);
    CAPTURE(axes[0].variable, axes.size(), axes[0].edges.size(), expected);
    CHECK_THAT(std::ranges::min(values), WithinAbs(expected, 1e-9));
    CHECK_THAT(std::ranges::max(values), WithinAbs(expected, 1e-9));
  }
}

const event_function rising_with_s13 = [](auto p) { return 0.2 + mass2(p[0] + p[2]) / 30; };

}  // namespace

TEST_CASE("a background's histogram gives one fit in every order of the particles", "[density]") {
  const amplitude_model model = three_kaons();
  const event_table data = generate(model, 5000, {.purity = 0.7, .background = rising_with_s13});
  const event_table mc = generate(model, 60'000, {.flat = true});
  const event_table sideband = generate(model, 60'000, {.flat = true, .efficiency = rising_with_s13});
  const std::vector axes{even_axis("s12", 16, 0, 24), even_axis("s23", 16, 0, 24)};
  const event_function cut = GENERATE(as<event_function>{}, event_function{}, veto("m12", 1.7, 2.2));
  const auto fitted = [&](const event_table& events, const event_table& accepted, const event_table& filling) {
    return fit(model, {{events, accepted, 0.7, background_histogram{filled_map(axes, filling)}, {}, cut}},
               {.starts = 1});
  };
  const fit_result unordered = fitted(data, mc, sideband);
  const fraction found = fractions(unordered)["NR"];
  CHECK_THAT(found.value, WithinAbs(fractions(model)["NR"].value, 3.5 * found.error));
  for (const fit_result& other :
       {fitted(low_first(data), mc, low_first(sideband)), fitted(data, high_first(mc), low_first(sideband)),
        fitted(low_first(data), low_first(mc), high_first(sideband)), fitted(high_first(data), mc, sideband)}) {
    for (const auto& name : unordered.floating)
      CHECK_THAT(other.value(name), WithinAbs(unordered.value(name), 0.01 * unordered.error(name)));
  }
}

TEST_CASE("a histogram that has each event in both orders gives the error of one that has it once", "[density]") {
  const amplitude_model model = three_kaons();
  const event_table data = generate(model, 3000, {.purity = 0.5, .background = 1});
  const event_table mc = generate(model, 60'000, {.flat = true});
  const event_table sideband = generate(model, 1000, {.flat = true});
  const auto error_with = [&](const event_table& filling) {
    const background_histogram counts{filled_map({even_axis("s12", 6, 0, 24), even_axis("s23", 6, 0, 24)}, filling)};
    return fractions(fit(model, {{data, mc, 0.5, counts}}, {.starts = 1}))["NR"].total_error;
  };
  CHECK_THAT(error_with(support::concatenated(sideband, support::exchanged(sideband, 0, 2))),
             WithinRel(error_with(sideband), 0.04));
}

TEST_CASE("a folded map may have any bins, and need cover only the folded plot", "[density]") {
  const amplitude_model model = three_kaons();
  const event_table flat = generate(model, 20'000, {.flat = true, .seed = GENERATE(1U, 2U)});
  const event_table low = low_first(flat);
  const auto check = [&](const std::vector<map_axis>& axes, const event_table& ordered) {
    check_flat_maps(axes, flat, ordered, model.process());
  };
  check({even_axis("s12", 7, 0, 24), even_axis("s23", 11, 0.9, 23)}, low);
  check({even_axis("s12", 3, 0.9, 23), even_axis("s23", 4, 0, 23)}, high_first(flat));
  check({even_axis("s12", 300, 0, 24), even_axis("s23", 200, 0, 24)}, low);
  check({even_axis("s12", 9, 0.9, 14), even_axis("s23", 13, 2.8, 23)}, low);
  check({even_axis("m23", 8, 1.6, 4.8), even_axis("s12", 5, 0.9, 14)}, low);
  check({even_axis("s12", 10, 0, 24), even_axis("s13", 10, 0, 24)}, low);
  check({even_axis("s12", 12, 0, 24)}, low);
  check({even_axis("s12", 3, 0.9, 14)}, low);
  check({even_axis("m23", 20, 0.9, 4.8)}, low);
  const auto refusal = [&](const map_axis& axis, const char* text) {
    CHECK_THROWS_WITH(folded_values(binned_map{{axis}, {0.5}}, flat, model.process()), has_text(text));
  };
  refusal(even_axis("s12", 1, 0.9, 4.8), "with the identical particles ordered");
  refusal(even_axis("m12", 1, 900, 4800), "in GeV");
}

TEST_CASE("a map whose bins cannot show its order must name it, where one is to be suspected", "[density]") {
  const amplitude_model model = three_kaons();
  const event_table flat = generate(model, 20'000, {.flat = true});
  const event_table data = generate(model, 2000, {.purity = 0.7, .background = 1});
  const auto nll_with = [&](const event_table& events, const background_shape& shape) {
    likelihood function(model, {{events, flat, 0.7, shape}});
    return function(function.start());
  };
  const std::vector axes{even_axis("s12", 3, 0, 24)};
  binned_map ordered = filled_map(axes, high_first(flat));
  binned_map unordered = filled_map(axes, support::concatenated(flat, support::exchanged(flat, 0, 2)));
  CHECK_THROWS_WITH(nll_with(data, background_histogram{ordered}), has_text("s23 < s12, as its counts suggest"));
  for (const background_shape& shape :
       {background_shape(background_histogram{unordered}), {0.5 * event_function(ordered)}})
    CHECK_THROWS_WITH(nll_with(high_first(data), shape), has_text("s23 < s12, as the data are"));
  const double expected = nll_with(data, event_function(1));
  CHECK_THAT(nll_with(data, background_histogram{unordered}), WithinAbs(expected, 1e-6));
  CHECK_THAT(nll_with(low_first(data), background_histogram{unordered}), WithinAbs(expected, 1e-6));
  ordered.order = "m12 > m23";
  unordered.order = "none";
  for (const binned_map& map : {ordered, unordered})
    CHECK_THAT(nll_with(high_first(data), background_histogram{map}), WithinAbs(expected, 1e-6));
  ordered.order = "s12 < s13";
  CHECK_THROWS_WITH(nll_with(data, background_histogram{ordered}), has_text("identical particles exchange"));
  ordered.order = "s12 < s23, s23 < s12";
  CHECK_THROWS_WITH(nll_with(data, background_histogram{ordered}), has_text("no event has the order"));
}

TEST_CASE("three identical particles and two pairs may be ordered in any way", "[density]") {
  const amplitude_model three = coupling(1, 0) * channel(D0).to(K_S, K_S, K_S).phase_space_term();
  const event_table flat = generate(three, 20'000, {.flat = true});
  const sorting_step first{"s12", "s13", {{1, 2}}};
  const event_table ascending = sorted_by(flat, {first, {"s13", "s23", {{0, 1}}}, first});
  const auto axis = [](const char* variable, int bins) { return even_axis(variable, bins, 0.98, 1.88); };
  for (const std::vector<map_axis>& axes : {std::vector{axis("s12", 20), axis("s23", 17)},
                                            {axis("s12", 20), axis("s13", 20)},
                                            {axis("s23", 15), axis("s13", 25)},
                                            {even_axis("s12", 6, 0.98, 1.41), even_axis("s23", 5, 1.4, 1.88)},
                                            {axis("s12", 30)},
                                            {axis("s13", 30)}})
    check_flat_maps(axes, flat, ascending, three.process());

  const amplitude_model pairs =
      coupling(1, 0) * channel(D0).to(pi_plus, pi_minus, pi_plus, pi_minus).phase_space_term();
  const event_table four = generate(pairs, 20'000, {.flat = true});
  const auto mass = [](const char* variable, int bins) { return even_axis(variable, bins, 0.27, 1.59); };
  const sorting_step both{"s12", "s34", {{0, 2}, {1, 3}}};
  // The lightest of the four neutral pairs comes first.
  const event_table lightest = sorted_by(four, {both, {"s12", "s14", {{1, 3}}}, {"s12", "s23", {{0, 2}}}, both});
  check_flat_maps({mass("m12", 12), mass("m14", 9), mass("m23", 7), mass("m34", 10)}, four, lightest, pairs.process());
  check_flat_maps({mass("m12", 25), mass("m34", 18)}, four, lightest, pairs.process());
  const event_table each_pair = sorted_by(four, {{"s124", "s234", {{0, 2}}}, {"s123", "s134", {{1, 3}}}});
  const auto triple = [](const char* variable, int bins) { return even_axis(variable, bins, 0.41, 1.73); };
  check_flat_maps({triple("m124", 7), triple("m234", 9), triple("m123", 8), triple("m134", 6)}, four, each_pair,
                  pairs.process());
}

TEST_CASE("an unordered map is not taken for a folded one, however sparse or vetoed", "[density]") {
  const amplitude_model model = three_kaons();
  const event_function cut = veto("m12", 0.9, 1.75);  // what is left has the range of the higher mass
  const event_table mc = generate(model, 20'000, {.flat = true, .selection = cut});
  detail::thread_team team(1);
  const auto accepted = detail::loaded_events::of(mc, model.process(), {}, team);
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const event_table few = generate(model, 5 * seed * seed * seed, {.flat = true, .seed = seed, .selection = cut});
    for (const std::vector<map_axis>& axes :
         {std::vector{even_axis("m12", 30, 0.9, 4.8)}, {even_axis("s12", 90, 0, 24), even_axis("s23", 70, 0, 24)}}) {
      const event_table mirrored = support::exchanged(few, 0, 2);
      for (const event_table& filling : {few, mirrored, support::concatenated(few, mirrored)})
        CHECK(
            !detail::finder_for(filled_map(axes, filling), detail::map_content::counts, model.process(), accepted.get())
                 .is_folded());
    }
  }
}

TEST_CASE("a folded efficiency generates and fits as the function that it was made from", "[density]") {
  const amplitude_model model = three_kaons();
  const event_table flat = low_first(generate(model, 200'000, {.flat = true}));
  const event_function map = map_of_means({even_axis("s12", 25, 0.9, 14), even_axis("s23", 30, 0.9, 23)}, flat,
                                          folded_values(rising_with_s13, flat, model.process()));
  const event_table data = generate(model, 5000, {.efficiency = map});
  double asymmetry = 0;
  for (std::size_t e = 0; e < data.size(); ++e)
    asymmetry += invariant_at("s12", data, e) < invariant_at("s23", data, e) ? 1 : -1;
  CHECK(std::abs(asymmetry) < 4 * std::sqrt(5000));
  const fit_result expected = fit(model, {{.data = data, .efficiency = rising_with_s13}}, {.starts = 1});
  const fit_result result = fit(model, {{.data = high_first(data), .efficiency = map}}, {.starts = 1});
  for (const auto& name : expected.floating) {
    CHECK_THAT(result.value(name), WithinAbs(expected.value(name), 0.2 * expected.error(name)));
    CHECK_THAT(result.value(name), WithinAbs(model[name].value, 3.5 * result.error(name)));
  }
}

TEST_CASE("a map of 0 and 1 cuts every combination, and a map of labels none but its own", "[density]") {
  const amplitude_model model = three_kaons();
  const event_table flat = generate(model, 500, {.flat = true});
  const binned_map mask{{{"m12", {0.9, 2, 3, 4.8}}}, {1, 0, 1}};
  CHECK((folded_values(mask, flat, model.process()) == folded_values(veto("m12", 2, 3), flat, model.process())));
  const event_function labels = event_function::of_blocks(
      [&](const reaction& process) { return (event_function(mask) + 1).bind(process, /*as_labels=*/true); });
  const auto found = folded_values(labels, flat, model.process());
  for (std::size_t e = 0; e < flat.size(); ++e)
    REQUIRE(found[e] == (std::abs(invariant_at("m12", flat, e) - 2.5) < 0.5 ? 1 : 2));
}

TEST_CASE("lambdas see the Monte Carlo in the order that the data have", "[density]") {
  const amplitude_model model = three_kaons();
  const auto functions = [](bool sorts) {
    const auto of = [sorts](const std::function<double(double, double)>& f) -> event_function {
      return [sorts, f](auto p) {
        const double a = mass2(p[0] + p[1]);
        const double b = mass2(p[1] + p[2]);
        return sorts ? f(std::min(a, b), std::max(a, b)) : f(a, b);
      };
    };
    return sample{.purity = 0.7,
                  .background = of([](double low, double high) { return 1 + high - low; }),
                  .efficiency = of([](double low, double /*high*/) { return 1 - low / 15; }),
                  .selection = of([](double low, double /*high*/) { return std::abs(low - 3.5) > 0.3 ? 1 : 0; })};
  };
  sample symmetric = functions(true);
  sample assuming = functions(false);
  const event_table data =
      generate(model, 3000, {.efficiency = symmetric.efficiency, .purity = 0.7, .background = symmetric.background});
  const event_table ordered = low_first(data);
  symmetric.data = data;
  assuming.data = ordered;
  CHECK_THAT(fit(model, {assuming}, {.starts = 1}).nll, WithinAbs(fit(model, {symmetric}, {.starts = 1}).nll, 1e-6));
}
