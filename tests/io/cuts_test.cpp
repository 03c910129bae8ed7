// Selections, bad events and repeats.
#include <fmt/format.h>

#include "support/saved_sample.hpp"

TEST_CASE("a cut takes columns and invariants, in the spellings of ROOT and of Python", "[io]") {
  const support::saved_sample file(2500);
  const support::scratch_folder folder;
  const auto expected = [&](const std::function<bool(double K_E, double m23, double weight)>& passes) {
    std::size_t count = 0;
    for (std::size_t e = 0; e < file.events.size(); ++e)
      count += passes(file.events.momentum(e, 0).E, std::sqrt(support::mass2_of(file.events, e, {1, 2})),
                      file.events.weights[e])
                   ? 1
                   : 0;
    return count;
  };
  const std::string path = folder / GENERATE("a.csv", "a.npy", "a.npz", "a.csv.gz");
  write_events(path, file.events, file.model.process());
  const auto kept = [&](const std::string& cut) {
    return read_events(event_file(path, {.cut = cut}), file.model.process()).size();
  };
  const std::size_t both = expected([](double E, double m, double /*w*/) { return E > 0.8 && m < 0.9; });
  for (const char* cut :
       {"K_plus_E > 0.8 && m23 < 0.9", "K_plus_E>8e-1 and s23 < 0.9**2", "!(K_plus_E <= 0.8 || sqrt(s23) >= 0.9)",
        "(K_plus_E > 0.8) & (TMath::Abs(m23) < 0.9)", "(K_plus_E > 0.8) * (m23 < 0.9)"})
    CHECK(kept(cut) == both);
  CHECK(kept("not weight == 2.5") == expected([](double /*E*/, double /*m*/, double w) { return w != 2.5; }));

  CHECK_THROWS_WITH(kept("weight * (K_plus_E > 0)"), has_text("must be true or false"));
  CHECK_THROWS_WITH(kept("0.5 < m23 < 0.9"), has_text("write a range as"));
  CHECK_THROWS_WITH(kept("wieght > 1"), has_text("did you mean 'weight'"));
  CHECK_THROWS_WITH(kept("weight > "), has_text("cannot use the cut"));
  CHECK_THROWS_WITH(kept("m23 > 9"), has_text("no event passes the cut"));
}

TEST_CASE("a cut on invariants holds for the normalisation too", "[io]") {
  const support::saved_sample file(500);
  const support::scratch_folder folder;
  const std::string path = folder.write("a.csv", file.clean);
  const event_table flat = generate(file.model, 5000, {.flat = true});
  const auto nll = [&](const sample& group) {
    likelihood function(file.model, {group});
    return function(function.start());
  };
  CHECK_THAT(nll({event_file(path, {.cut = "m23 < 0.7 || m23 >= 0.8"}), flat}),
             WithinAbs(nll({.data = event_file(path), .mc = flat, .selection = veto("m23", 0.7, 0.8)}), 1e-8));
}

TEST_CASE("bad events are counted, and left out on request", "[io]") {
  support::saved_sample file(5000);
  event_table good{3};
  event_table mixed = file.unweighted();
  for (std::size_t e = 0; e < mixed.size(); ++e) {
    const std::span event = std::span(mixed.momenta).subspan(12 * e, 12);
    if (e % 100 != 7) good.momenta.insert(good.momenta.end(), event.begin(), event.end());
    if (e % 100 == 7) event[0] += 0.3;
  }
  const std::string text = file.text_of(mixed);
  CHECK_THROWS_WITH(file.nll(text),
                    has_text("row 9") && has_text("50 of the 5000 events") && has_text("--drop-bad-events"));
  CHECK_THAT(file.nll(text, {.drop_bad_events = true}), WithinAbs(file.nll(good), 1e-8));
  CHECK_THAT(file.notes(text, {.drop_bad_events = true}), has_text("50 of the 5000 events"));
}

TEST_CASE("repeated events are refused, unless rounding explains them", "[io]") {
  const amplitude_model model = support::three_terms();
  const support::scratch_folder folder;
  const auto saved = [&](const std::string& name, event_table events, std::size_t count) {
    events.momenta.resize(12 * count);
    write_events(folder / name, events, model.process());
    return folder / name;
  };
  const event_table events = generate(model, 20'000);
  const std::string data = saved("data.npy", events, 20'000);
  const std::string mc = saved("mc.npy", generate(model, 40'000, {.flat = true}), 40'000);
  const auto use = [&](const std::vector<sample>& samples) { likelihood(model, samples); };
  CHECK_NOTHROW(use({{event_file(data + ',' + saved("few.npy", events, 60)), event_file(mc)}}));
  const std::string overlapping = data + ',' + saved("some.csv", events, 600);
  CHECK_THROWS_WITH(use({{event_file(overlapping), event_file(mc)}}),
                    has_text("are repeats") && has_text("--allow-repeats"));
  CHECK_NOTHROW(use({{event_file(overlapping, {.allow_repeats = true}), event_file(mc)}}));
  CHECK_THROWS_WITH(use({{event_file(data), event_file(mc)}, {event_file(data), event_file(mc)}}),
                    has_text("as another sample"));
  CHECK_THROWS_WITH(use({{event_file(data), event_file(mc + ',' + data)}}), has_text("as Monte Carlo"));
  CHECK_THROWS_WITH(use({{event_file(folder / "some.csv"), event_file(mc + ',' + folder / "some.csv")}}),
                    has_text("as Monte Carlo"));
  event_table drawn{3};
  const event_table flat = read_events(event_file(mc), model.process());
  for (std::size_t e = 0; e < flat.size(); e += 50)
    drawn.momenta.insert(drawn.momenta.end(), &flat.momenta[12 * e], &flat.momenta[12 * e + 12]);
  CHECK_NOTHROW(use({{event_file(saved("drawn.npy", drawn, drawn.size())), event_file(mc)}}));

  std::string rounded = "s13,s23\n";
  for (std::size_t e = 0; e < events.size(); ++e)
    rounded +=
        fmt::format("{:.2f},{:.2f}\n", support::mass2_of(events, e, {0, 2}), support::mass2_of(events, e, {1, 2}));
  CHECK_NOTHROW(use({{event_file(folder.write("rounded.csv", rounded), {.drop_bad_events = true}), event_file(mc)}}));
}
