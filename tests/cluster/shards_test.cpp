#include <fmt/format.h>

#include <amp/yields/analytic_shapes.hpp>

#include "support/program.hpp"
#include "support/programs.hpp"

namespace {

using line_runner = std::function<int(const std::string& line)>;

/// The shards' files, as words of a command line.
std::string run_shards(const line_runner& run_line, const std::string& line, int first, int count) {
  std::string files;
  for (int k = first; k < first + count; ++k) {
    REQUIRE(run_line(fmt::format("{} --shard {}/{} --out @shard{}.json", line, k, count, k)) == 0);
    files += fmt::format(" @shard{}.json", k);
  }
  return files;
}

void check_merges(support::command_line& program, const line_runner& run_line, const std::string& line, int first,
                  int count) {
  INFO(line);
  REQUIRE(run_line(line + " --out @whole.json") == 0);
  const std::string printed = program.out;
  const int status = run_line("merge --threads 1 --out @merged.json" + run_shards(run_line, line, first, count));
  INFO(program.errors);
  REQUIRE(status == 0);
  CHECK(support::read_text(program.folder / "merged.json") == support::read_text(program.folder / "whole.json"));
  CHECK(program.out == printed);
}

std::map<std::string, std::size_t> stored_tasks(const std::string& file) {
  std::map<std::string, std::size_t> counts;
  const auto shard = nlohmann::json::parse(support::read_text(file));
  for (const auto& stage : shard["stages"]) counts[stage["name"]] += stage["records"].size();
  return counts;
}

}  // namespace

TEST_CASE("600 toys in 7 shards merge to the same file as one run", "[cluster]") {
  support::program program;
  check_merges(program, std::ref(program), "toys 600 --events 300", 1, 7);
  CHECK(stored_tasks(program.folder / "shard1.json")["toys"] == 86);
  CHECK(stored_tasks(program.folder / "shard6.json")["toys"] == 85);
}

TEST_CASE("starts, scans, significances and variations merge to the same file as one run", "[cluster]") {
  support::program program;
  program.setup.systematics = {{"shapes", {vary::parameter("Kstar.mass", 0.002), vary::toy_bias(6)}}};
  const std::string samples = " --data @data.csv --mc @mc.csv";
  for (const char* command :
       {"fit --starts 9 --float Kstar.mass --asymmetric", "fit --starts 2", "scan f0.phase --points 7",
        "significance --starts 4", "systematics", "analyse --toys 10 --starts 4"})
    check_merges(program, std::ref(program), command + samples, 0, 3);
  const auto tasks = stored_tasks(program.folder / "shard0.json");
  CHECK(tasks ==
        std::map<std::string, std::size_t>{{"significance", 2}, {"starts", 4}, {"toys", 2 + 4}, {"variations", 1}});
  REQUIRE(program("merge @shard2.json @shard0.json @shard1.json --report @report.html") == 0);
  CHECK_THAT(support::read_text(program.folder / "report.html"), has_text("<svg"));
}

TEST_CASE("the toys and scans of a yield fit merge too", "[cluster]") {
  const observable m{"m", 0, 1};
  const spectrum peak("peak", param("signal", 100).floating() * shapes::gaussian(m, 0.5, 0.05) +
                                  param("flat", 200).floating() * shapes::chebyshev(m, {}));
  support::command_line program;
  const line_runner run_line = [&](const std::string& line) { return program.execute(line, peak); };
  REQUIRE(run_line("generate --out @data.csv") == 0);
  for (const char* line : {"toys 20", "scan signal --data @data.csv", "analyse --toys 9 --data @data.csv"})
    check_merges(program, run_line, line, 1, 2);
}

TEST_CASE("a merge names the shards that are missing, repeated or mismatched", "[cluster]") {
  support::program program;
  const std::string line = "fit --starts 8 --data @data.csv --mc @mc.csv";
  const std::string all = run_shards(std::ref(program), line, 1, 5);
  const auto refuses = [&](const std::string& command, const std::string& message) {
    CHECK(program(command) == 2);
    CHECK_THAT(program.errors, has_text(message));
  };
  refuses("merge @shard2.json @shard5.json", "shards 1, 3-4 of 5 are missing");
  refuses("merge @shard1.json" + all, "shard 1/5 is repeated");
  REQUIRE(program(line + " --shard 0/5 --out @zero.json") == 0);
  refuses("merge @zero.json" + all, "shard 5/5 is repeated");
  REQUIRE(program(line + " --seed 2 --shard 1/5 --out @other.json") == 0);
  refuses("merge @other.json @shard2.json @shard3.json @shard4.json @shard5.json", "other.json does not match");
  CHECK_THAT(program.errors, has_text("--seed 2") && has_text("shard 1 of 5 is missing"));
  REQUIRE(program(line + " --shard 1/4 --out @other.json") == 0);
  refuses("merge @other.json" + all, "one of 4 shards, and not of 5");
  program.folder.write("cut.json", support::read_text(program.folder / "shard1.json").substr(0, 500));
  refuses("merge @cut.json", "cut.json: this is not a whole shard");
  REQUIRE(program(line + " --out @result.json") == 0);
  refuses("merge @result.json", "this is no shard");
  refuses("merge --out @shard1.json" + all, "would overwrite");

  amplitude_model changed = support::with_candidate();
  changed.set("Kstar.width", 0.06);
  CHECK(program(changed, "merge" + all) == 2);
  CHECK_THAT(program.errors, has_text("not those of this program's model"));
  REQUIRE(program("generate 500 --seed 2 --out @data.csv") == 0);
  refuses("merge" + all, "data.csv is missing, or is not the file that the shards have read");
  REQUIRE(program(line + " --shard 1/5 --out @shard1.json") == 0);
  refuses("merge" + all, "from another " + program.folder / "data.csv");

  REQUIRE(program("describe --out @caf\xe9.json") == 0);
  refuses("toys 10 --shard 1/2", "--out");
  refuses("toys 10 --from @caf\xe9.json --shard 1/2 --out @x.json", "UTF-8");
  refuses("toys 10 --shard 3/2 --out @x.json", "from 0 to 2");
  refuses("toys 10 --shard 3 --out @x.json", "I/N");
  refuses("fit --data @data.csv --mc @mc.csv --shard 1/2 --out @x.json", "--starts");
  refuses("significance --stepwise --data @data.csv --mc @mc.csv --shard 1/2 --out @x.json", "--stepwise");
}

TEST_CASE("shards of format 1 merge", "[cluster]") {
  support::command_line program;
  const auto stored = [](const char* name) {
    return ' ' + support::data_file(std::string("results/") + name).string();
  };
  const int status =
      program.execute("merge --out @toys.json" + stored("shard_format_1_a.json") + stored("shard_format_1_b.json"),
                      support::three_terms());
  INFO(program.errors);
  REQUIRE(status == 0);
  const auto values = nlohmann::json::parse(
      support::read_text(program.folder / "toys.json"))["toys"]["parameters"]["Kstar.magnitude"]["values"];
  const auto shard = nlohmann::json::parse(support::read_text(stored("shard_format_1_a.json").substr(1)));
  REQUIRE(values.size() == 4);
  CHECK(values[1] == std::stod(shard["stages"][0]["records"][0][1].get<std::string>()));
}

TEST_CASE("the jobs of the Slurm and HTCondor examples merge", "[examples]") {
  const support::scratch_folder folder;
  const auto examples = std::filesystem::path(AMP_SOURCE_DIR) / "examples/cluster";
  std::filesystem::create_symlink(std::filesystem::path(AMP_EXAMPLES_DIR) / "tutorial", folder / "model");
  // What each scheduler would run, with fewer toys and jobs.
  const std::string jobs = GENERATE_COPY(
      "for k in 1 2; do SLURM_ARRAY_TASK_ID=$k SLURM_ARRAY_TASK_COUNT=2 bash " +
          support::shell_word(examples / "toys.slurm") + " ./model toys 6 --events 300; done",
      "./model generate 300 --out data.csv; ./model generate 3000 --flat --out mc.csv; ./model describe --out fit.json;"
      "for k in 0 1; do ./model $(sed -n 's/6000/6/; s/$(shards)/2/; s/$(Process)/'$k'/g; s/^arguments *=//p' " +
          support::shell_word(examples / "toys.condor") + "); done");
  const std::string script = folder.write(
      "run.sh", "cd " + support::shell_word(folder / "") + ';' + jobs + "; ./model merge shard_*.json --out toys.json");
  REQUIRE(std::system(("sh -e " + support::shell_word(script) + " >/dev/null").c_str()) ==
          0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  CHECK(nlohmann::json::parse(support::read_text(folder / "toys.json"))["toys"]["count"] == 6);
}
