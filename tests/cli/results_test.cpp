#include <amp/core/input_record.hpp>

#include "support/program.hpp"

namespace {

constexpr auto two_files = " --data @data.csv --mc @mc.csv ";

}  // namespace

TEST_CASE("a result says how it came about", "[cli]") {
  support::program model;
  const auto result = model.result_of(std::string("fit --seed 7 --threads 1") + two_files);
  CHECK((result["format"] == 1 && result["amp_version"] == version && result["seed"] == 7));
  CHECK(result["arguments"].size() == 7);
  CHECK(result["samples"][0]["events"] == 500);
  CHECK(result["inputs"][1]["bytes"] == support::read_text(model.folder / "mc.csv").size());
  CHECK(result["inputs"][1]["checksum"] == "xxh64:" + record_of(model.folder / "mc.csv").xxh64);
  CHECK(record_of(model.folder.write("abc", "abc")).xxh64 ==
        "44bc2cf5ad770999");  // the algorithm's published test value
  CHECK_THAT(result["model"]["description"].dump(), has_text("Gounaris-Sakurai"));
}

TEST_CASE("--from restores a run exactly", "[cli]") {
  support::program model;
  const auto first =
      model.result_of(std::string("fit --without rho --with f2_1270 --float f0.mass=1.2:1.6 --constrain "
                                  "Kstar.width=0.05:0.002 --fix f0.phase=-0.3 "
                                  "--set rho.mass=0.7 --group pipi=f0,f2_1270 --purity free --flat-background") +
                      two_files);
  std::filesystem::copy_file(model.folder / "result.json", model.folder / "first.json");
  const auto again =
      model.result_of(std::string("fit --from @first.json --starts 1 --purity free --flat-background") + two_files);
  CHECK_THAT(model.out, !has_text("differs"));
  CHECK(again["evaluations"] == 1);
  CHECK(again["covariance"]["names"] == first["covariance"]["names"]);
  CHECK_THAT(again["nll"].get<double>(), WithinAbs(first["nll"].get<double>(), 1e-4));  // on another table of moments
  CHECK(again["groups"].contains("pipi"));
  CHECK(model.result_of("describe --from @first.json")["model"]["parameters"] == first["model"]["parameters"]);
  CHECK(model.result_of(std::string("toys 2 --from @first.json --purity free --flat-background") +
                        two_files)["toys"]["parameters"]["sample1.purity"]["truth"] == first["samples"][0]["purity"]);
  // Kstar only stood in for the reference.
  CHECK(model.result_of(std::string("fit --from @first.json --with rho --set rho.mass=0.775") +
                        two_files)["parameters"]["Kstar.magnitude"]["fixed"] == false);
  CHECK(model("fractions --conjugate --from @first.json") == 0);
  CHECK_THAT(model.out, !has_text("differs"));
}

TEST_CASE("--from says how the model differs", "[cli]") {
  using support::Ds;
  support::program model;
  model.result_of("describe");
  const auto Kstar = coupling(0.9, 3) * Ds(Kstar0_892[breit_wigner(0.9)](K_plus, pi_minus).named("Kstar"), pi_plus);
  const auto changed = coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) + Kstar +
                       coupling(1, 0) * Ds(f0_1500(pi_plus, pi_minus), K_plus);
  REQUIRE(model(changed, "fractions --from @result.json") == 0);
  for (const char* text :
       {"it lacks the terms f0.", "it has the new terms f0_1500.", "Kstar.mass (0.8955", "it has other values of rho."})
    CHECK_THAT(model.out, has_text(text));
}

TEST_CASE("a result of format 1 opens whole", "[cli]") {
  support::program model;
  const auto stored = nlohmann::json::parse(support::read_text(support::data_file("results/format_1.json")));
  std::filesystem::copy_file(support::data_file("results/format_1.json"), model.folder / "old.json");
  const auto now = model.result_of("fractions --from @old.json");
  CHECK_THAT(model.out, !has_text("differs"));
  for (const auto& [name, entry] : stored["parameters"].items())
    CHECK((now["parameters"][name]["value"] == entry["value"] && now["parameters"][name]["fixed"] == entry["fixed"]));
  for (const auto& [name, entry] : stored["fractions"].items())
    CHECK_THAT(now["fractions"][name]["value"].get<double>(), WithinAbs(entry["value"].get<double>(), 3e-4));
}

TEST_CASE("a full disk is an error, and no output takes the place of an input", "[cli]") {
  support::program model;
  for (const char* command : {"generate 10", "fractions", "eval @data.csv"}) {
    CHECK(model(command + std::string(" --out /dev/full")) == 2);
    CHECK_THAT(model.errors, has_text("No space left"));
  }
  const std::string before = support::read_text(model.folder / "mc.csv");
  CHECK(model("read @*.csv --out @mc.csv") == 2);
  CHECK_THAT(model.errors, has_text("would overwrite the input"));
  CHECK(support::read_text(model.folder / "mc.csv") == before);
  model.folder.write("page-files", "");
  CHECK(model(std::string("fit --report @page.html") + two_files) == 2);
  CHECK(model.out.empty());
}

TEST_CASE("read says what a file holds and converts it, and each kind of file takes its own options", "[cli]") {
  support::program model;
  REQUIRE(model("read @mc.csv --out @mc.npy") == 0);
  CHECK_THAT(model.out, has_text("5000 events") && has_text("1.96835"));
  const std::string text = support::read_text(model.folder / "data.csv");
  model.folder.write("odd.csv", "one" + text.substr(text.find(',')));
  const auto expected = model.result_of(std::string("fit") + two_files)["nll"];
  CHECK(model.result_of("fit --data @odd.csv --mc @mc.npy --rename one=K_plus_E")["nll"] == expected);
  CHECK(model("fit --data @odd.csv --mc @mc.npy --mc-rename one=weight") == 2);
  CHECK_THAT(model.errors, has_text("mc.npy: there is no column 'one'"));
}
