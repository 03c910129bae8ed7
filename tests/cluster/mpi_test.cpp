// The example under the real mpirun.
#include <fmt/format.h>

#include "support/programs.hpp"

namespace {

struct mpi_outcome {
  int status;
  std::string out;
  std::string errors;
};

/// `timeout` turns a hang into a failure. Open MPI never frees some of its memory.
mpi_outcome on_three_ranks(const std::string& arguments) {
  const support::scratch_folder folder;
  const std::string command = fmt::format(
      "ASAN_OPTIONS=detect_leaks=0 timeout 120 \"$AMP_MPIEXEC\" --oversubscribe --allow-run-as-root -n 3 {} {} >{} "
      "2>{}",
      support::shell_word(std::filesystem::path(AMP_EXAMPLES_DIR) / "ds_to_kpipi_mpi"), arguments,
      support::shell_word(folder / "out"), support::shell_word(folder / "errors"));
  const int status = std::system(command.c_str());  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  return {WEXITSTATUS(status), support::read_text(folder / "out"), support::read_text(folder / "errors")};
}

nlohmann::json result_on_three_ranks(const std::string& arguments) {
  const support::scratch_folder folder;
  const mpi_outcome outcome = on_three_ranks(arguments + " --out " + support::shell_word(folder / "result.json"));
  INFO(arguments << '\n' << outcome.errors);
  REQUIRE(outcome.status == 0);
  CHECK(outcome.out.find("Converged at") == outcome.out.rfind("Converged at"));
  CHECK(folder.file_count() == 1);
  return nlohmann::json::parse(support::read_text(folder / "result.json"));
}

void check_same_fit(const std::string& arguments) {
  const auto alone = support::example_json("ds_to_kpipi", arguments);
  const auto shared = result_on_three_ranks(arguments);
  INFO(arguments);
  CHECK(shared["samples"] == alone["samples"]);
  CHECK_THAT(shared["nll"].get<double>(), WithinAbs(alone["nll"].get<double>(), 1e-3));
  for (const char* key : {"parameters", "fractions"}) {
    for (const auto& [name, expected] : alone[key].items()) {
      const double error = expected["error"];
      CHECK_THAT(shared[key][name]["value"].get<double>(), WithinAbs(expected["value"].get<double>(), 0.01 * error));
      CHECK_THAT(shared[key][name]["error"].get<double>(), WithinRel(error, 0.01));
    }
  }
}

}  // namespace

TEST_CASE("three ranks give one process's fit and toys, and end together on bad input", "[.mpi]") {
  const support::scratch_folder folder;
  const auto file = [&](const char* name) { return support::shell_word(folder / name); };
  support::run_example("ds_to_kpipi", "generate 3000 --out " + file("data.csv"));  // the third share is empty
  support::run_example("ds_to_kpipi", "generate 30000 --flat --out " + file("mc.npy"));
  const std::string samples = " --data " + file("data.csv") + " --mc " + file("mc.npy");
  check_same_fit("fit --starts 3" + samples);
  check_same_fit("fit --starts 3 --float Kst892.mass --float Kst892.width --goodness" + samples);
  CHECK(result_on_three_ranks("toys 7 --events 500") == support::example_json("ds_to_kpipi", "toys 7 --events 500"));

  folder.write("data.csv", support::read_text(folder / "data.csv") + "1,2,3\n");  // in the second share
  const mpi_outcome outcome = on_three_ranks("fit" + samples);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.errors, has_text("data.csv, row 3002"));
  CHECK(outcome.errors.find("error: ") == outcome.errors.rfind("error: "));
}

TEST_CASE("three ranks give one process's fit of the reference samples", "[.mpi_reference]") {
  const auto folder = std::filesystem::path(AMP_SHARED_DIR) / "reference" / "ds_to_kpipi";
  const std::vector<double> purities = nlohmann::json::parse(support::read_text(folder / "expected.json"))["purities"];
  std::string samples;
  for (std::size_t group = 1; group <= purities.size(); ++group) {
    samples +=
        fmt::format(" --data {} --mc {} --purity {}", support::shell_word(folder / fmt::format("data_{}.csv", group)),
                    support::shell_word(folder / fmt::format("mc_{}.csv", group)), purities[group - 1]);
  }
  check_same_fit("fit" + samples);
  check_same_fit("fit --float Kst892.mass --float Kst892.width" + samples);
}
