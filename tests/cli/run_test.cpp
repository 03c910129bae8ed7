#include "support/program.hpp"

using nlohmann::json;
using support::Ds;
using support::program;

namespace {

constexpr auto plain_fit = "fit --data @data.csv --mc @mc.csv ";

}  // namespace

TEST_CASE("fit writes the keys of the contract", "[cli]") {
  program model;
  const json result = model.result_of(plain_fit + std::string("--starts 3 --float rho.mass=0.7:0.9 --fix f0.phase=-1"));
  for (const char* key : {"format", "converged", "nll", "edm", "evaluations", "minima", "covariance", "fractions"})
    CHECK(result.contains(key));
  CHECK(result["covariance"]["names"] == json{"rho.mass", "Kstar.magnitude", "Kstar.phase", "f0.magnitude"});
  CHECK_THAT(result["covariance"]["matrix"][0][0].get<double>(),
             WithinRel(square(result["parameters"]["rho.mass"]["error"].get<double>()), 1e-12));
  CHECK(result["parameters"]["f0.phase"]["fixed"] == true);
  CHECK_THAT(result["parameters"]["f0.phase"]["value"].get<double>(), WithinAbs(5.2831853, 1e-7));
  CHECK(result["interference"]["rho,Kstar"]["error"] > 0);
  CHECK_FALSE(result["fractions"].contains("f2_1270"));
  CHECK_THAT(model.out, has_text("Converged") && has_text("Fit fractions"));
}

TEST_CASE("--from restores values and terms, and later options apply on top", "[cli]") {
  program model;
  const json fitted = model.result_of(plain_fit + std::string("--with f2_1270 --without f0 --float Kstar.width"));
  std::filesystem::rename(model.folder / "result.json", model.folder / "fit.json");
  const json again = model.result_of("fractions --from @fit.json");
  REQUIRE(again["fractions"].size() == 3);
  for (const auto& [name, entry] : fitted["parameters"].items())
    CHECK(again["parameters"].at(name)["value"] == entry["value"]);
  for (const auto& [term, entry] : fitted["fractions"].items()) {
    const json& restored = again["fractions"][term];
    const double error = std::hypot(entry["integration_error"].get<double>(), restored["error"].get<double>());
    CHECK_THAT(restored["value"].get<double>(), WithinAbs(entry["value"].get<double>(), 4 * error));
  }
  CHECK(model.result_of("describe --set rho.width=0.2 --from @fit.json")["parameters"]["rho.width"]["value"] == 0.2);
  CHECK(model(support::three_terms(), "fractions --from @fit.json") == 0);
  CHECK_THAT(model.out, has_text("it lacks the parameters f2_1270.magnitude"));
}

TEST_CASE("purities pair with their samples", "[cli]") {
  program model;
  const std::string files = " --data @data.csv --mc @mc.csv";
  REQUIRE(model("generate 4000 --flat --out @flat.csv") == 0);
  const std::string other = " --data @flat.csv --mc @mc.csv";
  const auto nll = [&](const std::string& samples) {
    return model.result_of("fit --flat-background" + samples)["nll"];
  };
  const json expected = nll(files + " --purity 1" + other + " --purity 0.1");
  CHECK(nll(files + other + " --purity 0.1") == expected);
  CHECK(nll(" --data @data.csv --data @flat.csv --mc @mc.csv --mc @mc.csv --purity 1 --purity 0.1") == expected);
  CHECK(nll(files + " --purity 0.1" + other) != expected);
}

TEST_CASE("--conjugate marks a sample or a model, and --group adds a fraction", "[cli]") {
  program model;
  const auto violating =
      coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus), K_plus) +
      coupling(1, 1).cp_violating(0.3, 0.0) * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus);
  REQUIRE(model(violating, "generate 2000 --conjugate --out @anti.csv") == 0);
  CHECK(support::read_text(model.folder / "anti.csv").starts_with("K_minus_E"));
  const auto magnitude = [&](const std::string& option) {
    REQUIRE(model(violating, "fit --data @anti.csv --mc @mc.csv" + option + " --out @fit.json") == 0);
    return json::parse(support::read_text(model.folder / "fit.json"))["parameters"]["Kstar.magnitude"]["value"]
        .get<double>();
  };
  CHECK_THAT(magnitude(" --conjugate"), WithinAbs(1, 0.1));
  CHECK_THAT(magnitude(" --conjugate") * 0.7, WithinRel(magnitude("") * 1.3, 1e-3));
  CHECK(model("fit --conjugate --data @anti.csv --mc @mc.csv") == 2);
  CHECK_THAT(model.result_of("fractions --group all=rho,Kstar,f0")["groups"]["all"]["value"].get<double>(),
             WithinAbs(1, 1e-12));
}

TEST_CASE("a fit that does not converge exits with 1, and says why", "[cli]") {
  program model;
  const json result = model.result_of(plain_fit + std::string("--fix f0.magnitude=0 --starts 2"), 1);
  CHECK(result["converged"] == false);
  CHECK_THAT(model.out, has_text("NOT CONVERGED") && has_text("f0.phase"));
}

TEST_CASE("eval gives every term a column, and keeps names as text", "[cli]") {
  program model;
  REQUIRE(model("eval @data.csv --out @off.csv") == 0);
  REQUIRE(model("eval @data.csv --with f2_1270 --out @on.csv") == 0);
  auto off = support::read_columns(model.folder / "off.csv");
  auto on = support::read_columns(model.folder / "on.csv");
  CHECK(off.at("f2_1270_im").size() == 500);
  CHECK(off["f2_1270_re"] == on["f2_1270_re"]);
  CHECK(off["intensity"] != on["intensity"]);
  REQUIRE(model(coupling(1, 0) * Ds(f0_980(pi_plus, pi_minus), K_plus).named("=a,\"b\""),
                "eval @data.csv --out @odd.csv") == 0);
  CHECK(support::read_text(model.folder / "odd.csv").starts_with(R"("'=a,""b""_re",)"));
}

TEST_CASE("bench and describe report", "[cli]") {
  program model;
  const json times = model.result_of("bench --data @data.csv --mc @mc.csv");
  for (const char* key : {"setup_seconds", "value_ns_per_event", "gradient_ns_per_event", "hessian_ns_per_event"}) {
    CHECK(times.at(key) == times["bench"].at(key));
  }
  const json terms = model.result_of("bench --data @data.csv --mc @mc.csv --float rho.mass")["bench"]["terms"];
  CHECK(terms.size() == 3);
  CHECK(terms["rho"]["step_ns_per_event"] > 0);
  CHECK(terms["Kstar"]["step_ns_per_event"] == 0);
  CHECK(terms["Kstar"]["once_ns_per_event"] > 0);
  CHECK(model("describe --float rho.mass=0.7:0.9") == 0);
  CHECK_THAT(model.out, has_text("f2_1270 (off)") && has_text("P wave, Gounaris-Sakurai") && has_text("in 0.7:0.9") &&
                            has_text("at_pole"));
  CHECK(model("fit --help") == 0);
  CHECK_THAT(model.out, has_text("--purity"));
}

TEST_CASE("bad input gets one message, status 2 and no output file", "[cli]") {
  program model;
  model.folder.write("late.csv", support::read_text(model.folder / "mc.csv") + "1,2\n");
  model.folder.write("other.json", "{\"parameters\": 3");
  const std::string fit = plain_fit;
  const std::map<std::string, std::string> cases{{"fitt", "did you mean 'fit'"},
                                                 {"fit --data @data.csv", "--mc"},
                                                 {fit + "--data @data.csv", "each --data needs one --mc"},
                                                 {fit + "--purity 0.9 --purity 0.8", "one --purity for each sample"},
                                                 {fit + "--purity 95%", "'95%' is not a number"},
                                                 {fit + "--starts 0", "whole number"},
                                                 {fit + "--sarts 3", "--sarts"},
                                                 {fit + "--seed -1", "--seed"},
                                                 {fit + "--set rho.mas=1", "did you mean 'rho.mass'"},
                                                 {fit + "--set rho.mass=775", "amp needs GeV"},
                                                 {fit + "--constrain rho.width=147:1", "amp needs GeV"},
                                                 {"fractions --set Kstar.width=0", "must be positive"},
                                                 {fit + "--set rho.mass", "'=' and a value"},
                                                 {fit + "--fix rho.mass=0,77", "'0,77' is not a number"},
                                                 {fit + "--float rho.mass=0.9:0.7", "is empty"},
                                                 {fit + "--constrain rho.mass=0.77:0", "positive sigma"},
                                                 {fit + "--float f2_1270.mass", "only terms that are off"},
                                                 {fit + "--with f2_1275", "did you mean 'f2_1270'"},
                                                 {fit + "--without rho --without Kstar --without f0", "every term"},
                                                 {fit + "--from @other.json", "other.json: this is not a result file"},
                                                 {"fit --data @absent.csv --mc @mc.csv", "absent.csv: No such file"},
                                                 {"fit --data @. --mc @mc.csv", "directory"},
                                                 {"eval @late.csv", "late.csv, row 5002: there are 2 fields"},
                                                 {"generate -5", "N"},
                                                 {"generate 2.5", "whole number"}};
  for (const auto& [line, message] : cases) {
    INFO(line);
    CHECK(model(line + " --out @out") == 2);
    CHECK_THAT(model.errors, has_text(message));
    CHECK(std::ranges::count(model.errors, '\n') == 1);
    CHECK(model.folder.file_count() == 4);
  }
  const auto twice = coupling(1, 0) * Ds(f0_980(pi_plus, pi_minus), K_plus);
  CHECK(model(twice + twice, "describe") == 2);
}

TEST_CASE("headers that disagree, or hint at weights, do not pass unnoticed", "[cli]") {
  program model;
  const std::string data = support::read_text(model.folder / "data.csv");
  const std::string rows = data.substr(data.find('\n'));
  const auto header = [](const std::string& p) { return p + "_E," + p + "_px," + p + "_py," + p + "_pz"; };
  model.folder.write("swapped.csv", header("K_plus") + "," + header("pi_minus") + "," + header("pi_plus") + rows);
  CHECK(model("fit --data @swapped.csv --mc @mc.csv") == 2);
  CHECK_THAT(model.errors, has_text("--particles K_plus,pi_plus,pi_minus or"));
  const std::string mc = support::read_text(model.folder / "mc.csv");
  model.folder.write("abc.csv", header("a") + "," + header("b") + "," + header("c") + mc.substr(mc.find('\n')));
  model.folder.write("acb.csv", header("a") + "," + header("c") + "," + header("b") + rows);
  CHECK(model("fit --data @acb.csv --mc @abc.csv") == 2);
  CHECK_THAT(model.errors, has_text("order a,c,b"));
  CHECK(model("fit --data @swapped.csv --mc @mc.csv --particles K_plus,pi_plus,pi_minus") != 2);
}

TEST_CASE("no input and no earlier result is lost", "[cli]") {
  program model;
  const std::string data = support::read_text(model.folder / "data.csv");
  CHECK(model("eval @data.csv --out @./data.csv") == 2);
  CHECK(model("eval @absent.csv --out @data.csv") == 2);
  CHECK(support::read_text(model.folder / "data.csv") == data);
  CHECK(model("fractions --out @no/such/folder.json") == 2);
  CHECK(model.out.empty());  // refused before the work
  if (std::filesystem::exists("/dev/full")) {
    CHECK(model("generate 10 --out /dev/full") == 2);
    CHECK_THAT(model.errors, has_text("No space left"));
  }
}
