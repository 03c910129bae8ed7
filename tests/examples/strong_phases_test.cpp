#include <fmt/format.h>

#include "support/programs.hpp"
#include "support/studies.hpp"

namespace {

nlohmann::json expected_phases() {
  return nlohmann::json::parse(support::read_text(AMP_SOURCE_DIR "/tests/data/d0_to_kspipi/expected.json"));
}

}  // namespace

TEST_CASE("strong_phases gives the reference's F, c and s", "[examples]") {
  const auto expected = expected_phases();
  const auto found = support::example_json("strong_phases", "");
  CHECK_THAT(found["overlap_with_mirror"].get<double>(), WithinAbs(expected["overlap_with_mirror"], 0.005));
  REQUIRE(found["equal_phase_bins"].size() == 8);
  for (std::size_t bin = 0; bin < 8; ++bin) {
    for (const auto& [key, value] : expected["equal_phase_bins"][bin].items()) {
      INFO(key << ' ' << bin + 1);
      CHECK_THAT(found["equal_phase_bins"][bin][key].get<double>(), WithinAbs(value, 0.005));
    }
  }
}

TEST_CASE("the binned fit of simulated pairs returns the reference's c and s with unit pulls", "[examples]") {
  const support::scratch_folder folder;
  const auto expected = expected_phases()["equal_phase_bins"];
  const auto file = [&](const std::string& name) { return support::shell_word(folder / name); };
  std::vector<double> pulls;
  for (int seed = 0; seed < 32;) {
    std::string tables;
    for (const std::string tag : {"", "cp_even", "cp_odd", "self"}) {
      const std::string tags = tag == "self" ? file("tags.npy") : "";
      support::run_example(
          "strong_phases",
          fmt::format("generate {} --seed {} --out {}", tag.empty() ? 50'000 : 4000, ++seed, file("events.npy")) +
              (tag.empty() ? "" : " --tag " + tag) + (tags.empty() ? "" : " --tag-out " + tags));
      support::run_example("strong_phases", "count " + file("events.npy") + " --out " + file(tag + "_counts.csv") +
                                                (tags.empty() ? "" : " --tag-data " + tags));
      tables += " --data " + file(tag + "_counts.csv");
    }
    const auto fitted = support::example_json("binned_strong_phases", "fit" + tables)["parameters"];
    for (std::size_t bin = 0; bin < 8; ++bin) {
      for (const char* key : {"c", "s"}) {
        const auto& found = fitted[fmt::format("{}_{}", key, bin + 1)];
        pulls.push_back((found["value"].get<double>() - expected[bin][key].get<double>()) /
                        found["error"].get<double>());
      }
    }
  }
  CHECK_THAT(support::mean_of(pulls), WithinAbs(0, 0.35));
  CHECK_THAT(support::spread_of(pulls), WithinAbs(1, 0.2));
}
