#include <amp/cli/progress_bar.hpp>

#include "support/program.hpp"

namespace {

constexpr auto both_files = " --data @data.csv --mc @mc.csv ";

}  // namespace

TEST_CASE("each study writes its keys and its report", "[cli]") {
  support::program model;
  const auto result_of = [&](const std::string& line) {
    return model.result_of(line + both_files + "--report @page.html");
  };
  const auto has_file = [&](const std::string& name) {
    return std::filesystem::exists(model.folder / ("page-files/" + name));
  };
  auto result = result_of("fit --asymmetric --draws 200");
  for (const char* key : {"mc_error", "lower_error", "upper_error"})
    CHECK(result["parameters"]["f0.phase"][key] > 0.01);
  for (const char* key : {"mc_error", "sampled_error"}) CHECK(result["fractions"]["f0"][key] > 1e-3);
  const std::size_t row = model.out.find("  rho ", model.out.find("Fit fractions"));
  CHECK_THAT(model.out.substr(row, model.out.find("by sampling", row) - row), has_text(" +") && !has_text("±"));
  CHECK(result["goodness"]["chi2_p_value"] > 1e-3);
  CHECK(has_file("dalitz_pulls.svg"));

  result = result_of("significance");
  CHECK(result["significance"]["rho"] > 10);
  CHECK(result["significance"]["f2_1270"] < 3);
  CHECK(result_of("significance --stepwise --without f0")["search"][0]["added"] == "f0");

  result = result_of("scan rho.mass=0.7:0.8 --points 5");
  CHECK(result["scan"]["axes"][0]["values"][2] == 0.75);
  CHECK(result["scan"]["delta_nll"].size() == 5);
  CHECK(has_file("scan.svg"));
  CHECK(result_of("scan rho.mass f0.phase --points 3")["scan"]["delta_nll"][2].size() == 3);

  result = result_of("toys 5");
  CHECK((result["toys"]["events"] == 500 && result["toys"]["failed"] == 0));
  CHECK(result["toys"]["fractions"]["f0"]["values"].size() == 5);
  CHECK(has_file("toy_pulls.svg"));

  CHECK(model(std::string("systematics") + both_files) == 2);
  model.setup.systematics = {{"radii", {vary::parameter("resonance.radius", 1)}}};
  CHECK(result_of("systematics")["systematics"]["fractions"]["rho"]["total"] > 1e-4);
  result = result_of("analyse --toys 4");
  for (const char* key : {"fractions", "goodness", "significance", "systematics", "toys"}) CHECK(result.contains(key));
  CHECK(model.errors.empty());
  CHECK(model.folder.file_count() == 5);
}

TEST_CASE("backgrounds, efficiencies and vetoes from the command line are those of the model's file", "[cli]") {
  support::program model;
  model.folder.write(
      "map.json", R"({"axes": [{"variable": "m23", "edges": [0, 1, 2]}], "values": [1, 0.5], "interpolate": false})");
  const std::string detector = " --efficiency @map.json --veto m23=0.45:0.55 ";
  REQUIRE(model("generate 3000 --flat --seed 2 --out @side.csv" + detector) == 0);
  REQUIRE(model("generate 3000 --purity 0.7 --background-sample @side.csv --out @data.csv" + detector) == 0);
  const auto given = model.result_of("fit --data @data.csv --purity free --flat-background" + detector);
  const auto& purity = given["parameters"]["sample1.purity"];
  CHECK_THAT(purity["value"].get<double>(), WithinAbs(0.7, 3.5 * purity["error"].get<double>()));
  CHECK(model.result_of("fit --data @data.csv --purity 0.5:0.001 --background-sample @side.csv --smoothing 2" +
                        detector)["parameters"]["sample1.purity"]["value"] < 0.51);

  model.setup = {.efficiency = [](auto p) { return mass2(p[1] + p[2]) < 1 ? 1 : 0.5; },
                 .selection = veto("s23", 0.45 * 0.45, 0.55 * 0.55),
                 .background = 1};
  CHECK_THAT(model.result_of("fit --data @data.csv --purity free")["nll"].get<double>(),
             WithinAbs(given["nll"].get<double>(), 1e-6));
  CHECK(model.result_of("toys 2 --events 300 --purity 0.8 --sideband 2")["toys"]["converged"] == 2);
}

TEST_CASE("options of the studies that cannot be meant are refused", "[cli]") {
  support::program model;
  model.folder.write(
      "map.json",
      R"({"axes": [{"variable": "m23", "edges": [0, 1, 2]}, {"variable": "m13", "edges": [0, 2]}], "values": [[1, 2]]})");
  const std::string files = both_files;
  const std::map<std::string, std::string> cases{
      {"fit" + files + "--efficiency flat", "carry the efficiency already"},
      {"fit --data @data.csv --efficiency @map.json", "map.json: the axis m23 has 3 edges"},
      {"fit --data @data.csv --efficiency @data.csv", "data.csv: this is not a map"},
      {"fit --data @data.csv --efficiency flat --purity 0.9", "give the background's shape"},
      {"fit" + files + "--background-sample @mc.csv", "needs its --purity"},
      {"fit" + files + "--smoothing 2", "need a --background-sample"},
      {"fit" + files + "--purity 0.9:0 --flat-background", "positive sigma"},
      {"fit" + files + "--veto m23", "m23=LOW:HIGH"},
      {"fit" + files + "--veto m23=0:2", "leave no event"},
      {"fit" + files + "--report @mc.csv", "would overwrite the input"},
      {"fit" + files + "--report @out", "the same file"},
      {"scan rho.mass rho.mass" + files, "two different ones"},
      {"significance --threshold 3" + files, "--stepwise"},
      {"toys 5", "--events"},
      {"toys 5 --events 100 --sideband 1", "a purity below 1"},
      {"generate 5 --purity 0.5", "needs the background's shape"}};
  for (const auto& [line, message] : cases) {
    INFO(line);
    CHECK(model(line + " --out @out") == 2);
    CHECK_THAT(model.errors, has_text(message));
    CHECK(model.folder.file_count() == 3);
  }
}

TEST_CASE("the progress bar waits, gives the time left by the work of this run, and leaves its line empty", "[cli]") {
  std::ostringstream terminal;
  const auto start = detail::progress_bar::clock::now();
  detail::progress_bar bar(terminal, start);
  bar.show({"toys", 200, 600, 200}, start);
  CHECK(terminal.str().empty());
  bar.show({"toys", 300, 600, 200}, start + std::chrono::seconds(25));
  CHECK(terminal.str() == "\rtoys [============            ] 300/600, 0:01:15 left\x1b[K");
  bar.show({"toys", 600, 600, 200}, start + std::chrono::seconds(100));
  CHECK(terminal.str().ends_with("left\x1b[K\r\x1b[K"));
}
