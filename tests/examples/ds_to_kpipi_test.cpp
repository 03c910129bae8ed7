#include <random>

#include "support/programs.hpp"

using nlohmann::json;

namespace {

json expected_results() { return json::parse(support::read_text(support::data_file("ds_to_kpipi/expected.json"))); }

/// The three simulated samples. They are too large to ship, and CTest skips their tests where they are absent.
std::string reference_samples() {
  const auto folder = std::filesystem::path(AMP_SHARED_DIR) / "reference" / "ds_to_kpipi";
  const json purities = expected_results()["purities"];
  std::string samples;
  for (std::size_t k = 1; k <= purities.size(); ++k) {
    samples += " --data " + support::shell_word(folder / ("data_" + std::to_string(k) + ".csv")) + " --mc " +
               support::shell_word(folder / ("mc_" + std::to_string(k) + ".csv")) + " --purity " +
               purities[k - 1].dump();
  }
  return samples;
}

void check_fit(const json& result, const json& expected) {
  CHECK(result["converged"] == true);
  CHECK_THAT(result["nll"].get<double>(), WithinAbs(expected["nll"].get<double>(), 1e-3));
  CHECK(result["covariance"]["names"].size() == expected["parameters"].size());
  for (const char* table : {"parameters", "fractions"}) {
    for (const auto& [name, entry] : expected[table].items()) {
      INFO(name);
      const double error = entry["error"];
      CHECK_THAT(result[table][name]["value"].get<double>(), WithinAbs(entry["value"].get<double>(), 0.03 * error));
      CHECK_THAT(result[table][name]["error"].get<double>(), WithinAbs(error, 0.03 * error));
    }
  }
}

constexpr auto six_shapes =
    " --float rho770.mass --float rho770.width --float f0_1370.mass --float f0_1370.width --float Kst892.mass --float "
    "Kst892.width";

}  // namespace

TEST_CASE("ds_to_kpipi: all 13 terms match the reference points", "[examples]") {
  const auto points = support::data_file("ds_to_kpipi/points.csv");
  const auto expected = support::read_columns(points);
  const auto columns = support::example_columns("ds_to_kpipi", "eval " + support::shell_word(points));
  REQUIRE(columns.size() == 2 * 13 + 1);
  for (const auto& [name, values] : columns) {
    REQUIRE(values.size() == 40);
    for (std::size_t e = 0; e < values.size(); ++e) {
      INFO(name << ", event " << e);
      CHECK_THAT(values[e], WithinRel(expected.at(name)[e], 1e-10));
    }
  }
}

TEST_CASE("ds_to_kpipi: the fractions match the reference and the paper's Table 6", "[examples]") {
  const json result = support::example_json("ds_to_kpipi", "fractions");
  const json expected = expected_results()["model"];
  for (const char* table : {"fractions", "interference"}) {
    REQUIRE(result[table].size() == expected[table].size());
    for (const auto& [name, value] : expected[table].items()) {
      CHECK_THAT(result[table].at(name)["value"].get<double>(), WithinAbs(value.get<double>(), 1e-4));
    }
  }
  const std::vector<std::string> terms{"rho770",  "rho1450", "f0_500",  "f0_980",
                                       "f0_1370", "Kst892",  "Kst1410", "K0st1430"};
  const std::vector<std::vector<double>> table_6{{32.1, 1.8, 0, 0, 0, -6.5, 1.1, -7.2},
                                                 {13.1, 0, 0, 0, -5.4, -4.8, 3.9},
                                                 {7.2, -4.8, -6.1, 2.9, -1.3, 4.5},
                                                 {4.5, 10.7, -2.3, 0.3, -3.9},
                                                 {19.9, -8.4, 0.5, -9.4},
                                                 {30.2, 4.4, 0},
                                                 {4.5, 0},
                                                 {18.5}};
  for (std::size_t t = 0; t < terms.size(); ++t) {
    for (std::size_t u = t; u < terms.size(); ++u) {
      const json& entry = t == u ? result["fractions"][terms[t]] : result["interference"][terms[t] + "," + terms[u]];
      CHECK_THAT(100 * entry["value"].get<double>(), WithinAbs(table_6[t][u - t], 0.65));
    }
  }
}

TEST_CASE("ds_to_kpipi: the NLL of the model on the reference samples", "[.][shared]") {
  const json expected = expected_results();
  std::string fixed;
  for (const auto& [name, entry] : expected["couplings_free"]["parameters"].items()) fixed += " --fix " + name;
  const json result = support::example_json("ds_to_kpipi", "fit" + reference_samples() + fixed);
  CHECK_THAT(result["nll"].get<double>(), WithinAbs(expected["nll_at_model"].get<double>(), 1e-5));
}

TEST_CASE("ds_to_kpipi: the reference fits, from any starting values", "[.][shared]") {
  const bool shapes = GENERATE(false, true);
  const unsigned seed = GENERATE(0, 1, 2, 3, 4);
  const json expected = expected_results()[shapes ? "couplings_and_shapes_free" : "couplings_free"];
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> spread(-1, 1);
  std::string start;
  for (const auto& [name, entry] : expected["parameters"].items()) {
    const std::map<std::string, double> log_ranges{{"magnitude", 5}, {"phase", 1.5}, {"mass", 0.3}, {"width", 1.5}};
    const double range = log_ranges.at(name.substr(name.find('.') + 1));
    if (seed == 0) continue;
    const double value = entry["value"].get<double>() * std::exp(range * spread(random));
    start += " --set " + name + "=" +
             std::to_string(name.ends_with("phase") ? std::fmod(value, 2 * std::numbers::pi) : value);
  }
  check_fit(support::example_json("ds_to_kpipi", "fit" + reference_samples() + (shapes ? six_shapes : "") + start),
            expected);
}

TEST_CASE("ds_to_kpipi: many starts find the reference's three lowest minima", "[.][shared]") {
  const json minima = support::example_json("ds_to_kpipi", "fit --starts 150" + reference_samples())["minima"];
  const json expected = expected_results()["local_minima"];
  for (std::size_t k = 0; k < expected.size(); ++k)
    CHECK_THAT(minima.at(k)["nll"].get<double>(), WithinAbs(expected[k].get<double>(), 0.01));
}

TEST_CASE("ds_to_kpipi: the significances on the reference samples", "[.][shared]") {
  const json found = support::example_json(
      "ds_to_kpipi", "significance --seed " + std::to_string(GENERATE(1, 2, 3)) + reference_samples())["significance"];
  const json expected = expected_results()["significance"];
  CHECK(found.size() == 13);
  for (const auto& [term, value] : expected.items())
    CHECK_THAT(found.at(term).get<double>(), WithinAbs(value.get<double>(), 0.05));
}

TEST_CASE("ds_to_kpipi: 600 toys of 20 000 events have unit pulls", "[examples]") {
  const std::string kind = GENERATE("", "--float Kst892.mass");  // scripts/studies has those with a sideband
  const json study = support::example_json("ds_to_kpipi", "toys 600 --events 20000 " + kind)["toys"];
  CHECK(study["failed"] == 0);
  for (const char* table : {"parameters", "fractions"}) {
    for (const auto& [name, entry] : study[table].items()) {
      INFO(kind << ": " << name);
      CHECK_THAT(entry["pull_mean"].get<double>(), WithinAbs(0, 0.15));
      CHECK_THAT(entry["pull_width"].get<double>(), WithinAbs(1, 0.1));
    }
  }
}

TEST_CASE("ds_to_kpipi: killed toys resume from their checkpoint, to the same file", "[examples]") {
  const support::scratch_folder folder;
  const std::string toys = "toys 1500 --events 3000 --out ";
  const std::string killed = "cd " + support::shell_word(folder / "") + " || exit; " +
                             support::shell_word(std::filesystem::path(AMP_EXAMPLES_DIR) / "ds_to_kpipi") + " " + toys +
                             "\"$PWD/resumed.json\" --threads 1 >/dev/null & until [ -s *.checkpoint ] || [ -e "
                             "resumed.json ]; do sleep 0.02; done; kill -9 $!";
  REQUIRE(std::system(killed.c_str()) == 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  CHECK_THAT(support::run_example("ds_to_kpipi", toys + support::shell_word(folder / "resumed.json")),
             has_text("Resuming"));
  support::run_example("ds_to_kpipi", toys + support::shell_word(folder / "whole.json"));
  CHECK(support::read_text(folder / "resumed.json") == support::read_text(folder / "whole.json"));
  CHECK(folder.file_count() == 2);
}

TEST_CASE("ds_to_kpipi: a result is written though nobody reads the summary", "[examples]") {
  const support::scratch_folder folder;
  const std::string line = support::shell_word(std::filesystem::path(AMP_EXAMPLES_DIR) / "ds_to_kpipi") +
                           " fractions --out " + support::shell_word(folder / "out.json") + " | true";
  REQUIRE(std::system(line.c_str()) == 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  CHECK(json::parse(support::read_text(folder / "out.json")).contains("fractions"));
}
