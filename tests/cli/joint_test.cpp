#include "support/peaks.hpp"
#include "support/processes.hpp"
#include "support/program.hpp"
#include "support/studies.hpp"

using nlohmann::json;

namespace {

/// The K*'s mass floats in all modes.
amplitude_model with_free_mass() { return support::with_candidate().release("Kstar.mass"); }

yield_terms mass_peak() {
  const observable m{"m", 0.8, 1.0};
  const parameter mean = param("Kstar.mass", Kstar0_892.properties.mass).floating();
  return spectrum("peak", support::free("signal", 400) * shapes::gaussian(m, mean, 0.03) +
                              support::free("flat", 200) * shapes::chebyshev(m)) +
         counts{"control", {{"flat", support::free("flat", 200) * (2 * systematic_factor("scale", 0.05))}}};
}

struct joint_program : support::command_line {
  joint_model modes = mode("a", with_free_mass(), {.systematics = {{"shapes", {vary::parameter("rho.width", 0.01)}}}}) +
                      mode("b", with_free_mass(), {.systematics = {{"shapes", {vary::parameter("rho.width", 0.01)}}}}) +
                      mode("masses", mass_peak());
  std::string files =
      " --mode a --data @a.csv --mc @mc.csv --mode b --data @b.csv --efficiency flat --mode masses --data @m-peak.csv "
      "--data @m-control.csv";

  joint_program() {
    for (const char* line : {"generate 600 --mode a --out @a.csv", "generate 400 --mode b --out @b.csv",
                             "generate 1e4 --flat --mode a --out @mc.csv", "generate --mode masses --out @m.csv"})
      REQUIRE((*this)(line) == 0);
  }

  int operator()(const std::string& line) {
    return execute(line, modes, std::vector<systematic_group>{{"shapes", {vary::parameter("f0.width", 0.03)}}});
  }

  json result_of(const std::string& line, const std::string& name = "result.json") {
    const int status = (*this)(line + " --out @" + name);
    INFO(line << '\n' << out << errors);
    REQUIRE(status == 0);
    return json::parse(support::read_text(folder / name));
  }
};

}  // namespace

TEST_CASE("a joint program of amplitudes, yields and counts combines its modes", "[cli]") {
  joint_program program;
  const json all = program.result_of("fit --report @page.html" + program.files, "all.json");
  CHECK(all["shared"] == json{"Kstar.mass"});

  // Independent fits combine by their inverse variances.
  std::vector<measurement> alone;
  const auto add = [&](const std::string& line, const auto& model) {
    REQUIRE(program.execute(line + " --out @alone.json", model) == 0);
    const json mass = json::parse(support::read_text(program.folder / "alone.json"))["parameters"]["Kstar.mass"];
    alone.push_back(measured(mass["value"].get<double>(), mass["error"].get<double>()));
  };
  add("fit --data @a.csv --mc @mc.csv", with_free_mass());
  add("fit --data @b.csv --efficiency flat", with_free_mass());
  add("fit --data @m-peak.csv --data @m-control.csv", mass_peak());
  const measurement mean = average(alone).value;
  CHECK_THAT(all["parameters"]["Kstar.mass"]["value"].get<double>(), WithinAbs(mean.value, 0.1 * mean.statistical()));
  CHECK_THAT(all["parameters"]["Kstar.mass"]["error"].get<double>(), WithinRel(mean.statistical(), 0.04));
  CHECK(all["parameters"]["signal"]["sources"]["scale"] > 1);
  CHECK(all["modes"]["b"]["parameters"]["f0.phase"]["value"] == all["parameters"]["b.f0.phase"]["value"]);
  CHECK(all["modes"]["a"]["fractions"]["rho"]["value"] == all["fractions"]["a.rho"]["value"]);
  for (const char* file : {"a_terms.tex", "b_dalitz_pulls.svg", "masses_projection_1.svg", "results.tex"})
    CHECK(std::filesystem::exists(program.folder / "page-files/" + file));
  CHECK_THAT(support::read_text(program.folder / "page.html"),
             has_text("url(#a_dalitz_pulls)") && has_text("id=\"b_dalitz_pulls\""));

  // The events that stand for an efficiency follow the starting mass, so both fits start from the same.
  const std::string fitted_mass = " --set Kstar.mass=" + all["parameters"]["Kstar.mass"]["value"].dump();
  const double afresh = program.result_of("fit" + fitted_mass + program.files)["nll"];
  CHECK_THAT(program.result_of("fit --starts 1 --from @all.json" + program.files)["nll"].get<double>(),
             WithinAbs(afresh, 1e-3));  // the accuracy of the table of moments
  CHECK_THAT(program.out, !has_text("differs"));
  CHECK_THAT(program.result_of("fractions --mode b --from @all.json")["fractions"]["f0"]["value"].get<double>(),
             WithinAbs(all["fractions"]["b.f0"]["value"].get<double>(), 1e-3));
}

TEST_CASE("a joint program has every study, and shards", "[cli]") {
  joint_program program;
  const std::string line = "analyse --toys 6 --starts 4" + program.files;
  const json all = program.result_of(line);
  const double without = program.result_of("fit --without f0" + program.files)["nll"];
  CHECK(all["significance_fits"]["f0"]["degrees_of_freedom"] == 4);
  CHECK_THAT(all["significance_fits"]["f0"]["nll"].get<double>(), WithinAbs(without, 0.01));
  CHECK(all["significance_fits"]["a.f0"]["degrees_of_freedom"] == 2);
  CHECK(all["significance"]["signal"] > 5);
  CHECK(all["systematics"]["refits"].size() == 4);  // both modes vary the ρ's width, which they share
  CHECK(all["systematics"]["fractions"]["b.f0"]["total"] > 1e-3);
  CHECK(all["toys"]["fractions"]["b.rho"]["values"].size() == 6);
  for (const char* shard : {"1", "2"})
    REQUIRE(program(line + " --shard " + shard + "/2 --out @shard" + shard + ".json") == 0);
  CHECK(program.result_of("merge @shard1.json @shard2.json") == all);

  CHECK(program.result_of("limit a.f2_1270 --starts 4" + program.files)["upper_limits"]["a.f2_1270"]["value"] < 0.05);
  CHECK(program.result_of("scan b.f0 --points 3 --starts 4" + program.files)["scan"]["delta_nll"][0] > 3);
}

TEST_CASE("a joint program names the mode in which something is wrong", "[cli]") {
  joint_program program;
  for (const auto& [line, message] : std::map<std::string, std::string>{
           {"fit --data @a.csv", "follows the --mode"},
           {"fit --mode a --data @a.csv --mc @mc.csv", "--mode b: --data is required"},
           {"fit --mode c", "there is no mode 'c'"},
           {"generate 10 --out @x.csv", "takes one --mode"},
           {"fit --set f0.phase=1" + program.files, "did you mean 'a.f0.phase'"},
           {"fit" + program.files + " --without f0", "write --without masses.f0 for one mode"},
           {"limit f2_1270" + program.files, "did you mean 'a.f2_1270' or 'b.f2_1270'?"},
           {"significance Kstar f1" + program.files, "no parameter, term or derived quantity 'f1'"},
           {"limit a.f0 --confidence 95" + program.files, "neither in per cent"},
           {"fit" + program.files + " --colour red", "--colour"}}) {
    INFO(line);
    CHECK(program(line) == 2);
    CHECK_THAT(program.errors, has_text(message));
    CHECK(program.out.empty());
  }
  CHECK(program("fit --help") == 0);
  CHECK_THAT(program.out, has_text("--mode masses") && has_text("--purity"));
}

TEST_CASE("processes share the events of a joint fit", "[cli]") {
  const amplitude_model model = with_free_mass();
  const joint_problem both({{"a", amplitude_problem(model, {support::simulated(model, 5000, 30'000)})},
                            {"masses", yield_problem(mass_peak(), support::sources_of(generate(mass_peak())))}});
  const solution alone = fit(both, {.starts = 3});
  std::vector<double> masses(2);
  REQUIRE(support::on_processes(2, [&](const process_group& all) {
            masses[all.rank()] = fit(both, {.starts = 3, .threads = 1, .processes = all}).value("Kstar.mass");
          }) == std::vector<std::string>(2));
  CHECK(masses[0] == masses[1]);
  CHECK_THAT(masses[0], WithinAbs(alone.value("Kstar.mass"), 0.01 * alone.error("Kstar.mass")));
}

TEST_CASE("a template has its error and its correction in a joint fit too", "[cli]") {
  using support::free, support::mass;
  const shape background = shapes::histogram(mass, generate(shapes::exponential(mass, -8), 1500), {20});
  const spectrum part("peak",
                      free("signal", 300) * shapes::gaussian(mass, 1.968, 0.008) + free("other", 3000) * background);
  const auto data =
      support::sources_of(generate(spectrum("peak", free("signal", 300) * shapes::gaussian(mass, 1.968, 0.008) +
                                                        free("other", 3000) * shapes::exponential(mass, -8))));
  const yield_fit alone = fit(part, data);
  const counts apart{"apart", {{"n", free("n", 10)}}};
  const solution joint = fit(
      joint_problem({{"a", yield_problem(part, data)}, {"b", yield_problem(apart, {data_table{{{"count", {10}}}}})}}));
  REQUIRE(joint.converged);
  CHECK_THAT(joint.value("signal"), WithinAbs(alone.value("signal"), 0.05 * alone.error("signal")));
  CHECK_THAT(joint.total_error("signal"), WithinRel(alone.total_error("signal"), 0.02));
  CHECK(joint.total_error("signal") > 1.3 * joint.error("signal"));
}

TEST_CASE("a variation in one mode leaves the others alone", "[cli]") {
  joint_program program;
  const auto varied = [&](const char* mode_name, const variation& source) {
    const std::vector<systematic_group> groups{{"one", {vary::only_in(mode_name, source)}}};
    return program.execute("systematics --starts 4 --fix Kstar.mass --out @varied.json" + program.files, program.modes,
                           groups);
  };
  for (const variation& source : {vary::adding({"f2_1270"}), vary::parameter("rho.mass", 0.02)}) {
    REQUIRE(varied("b", source) == 0);
    const json shifts = json::parse(support::read_text(program.folder / "varied.json"))["systematics"]["fractions"];
    CHECK(shifts["a.f0"]["groups"][0] < 1e-4);
    CHECK(shifts["b.f0"]["groups"][0] > 1e-3);
  }
  CHECK(varied("c", vary::adding({"f2_1270"})) == 2);
  CHECK_THAT(program.errors, has_text("there is no mode 'c'"));
}

TEST_CASE("a mode's options hold for all modes before the first, and for one after its name", "[cli]") {
  joint_program program;
  const json all = program.result_of("fit --starts 1 --group V=rho,Kstar" + program.files);
  for (const char* name : {"a", "b"}) CHECK(all["modes"][name]["groups"].contains("V"));
  program.modes.modes.pop_back();
  CHECK(program.result_of("toys 2 --mode a --events 500 --mode b --events 300")["toys"]["events"] == 800);
  CHECK(program.result_of("toys 2 --events 500")["toys"]["events"] == 1000);
}
