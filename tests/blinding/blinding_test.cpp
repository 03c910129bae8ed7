#include <filesystem>
#include <functional>

#include <fmt/format.h>

#include <amp/analysis/amplitude_results.hpp>
#include <amp/report/table.hpp>

#include "support/lifetime.hpp"
#include "support/peaks.hpp"
#include "support/program.hpp"

using nlohmann::json;

namespace {

/// Runs one model blind and open, each with its outputs in a folder of its own.
struct blind_program : support::command_line {
  std::function<int(const std::string&)> call;
  std::string data;

  explicit blind_program(const auto& model, const auto&... more)
      : call([this, model, more...](const std::string& line) { return execute(line, model, more...); }) {
    std::filesystem::create_directory(folder / "blind");
  }

  json result_of(const std::string& line, const std::string& file = "blind/result.json") {
    const int status = call(line + " --out @" + file);
    INFO(line << '\n' << out << errors);
    REQUIRE(status == 0);
    return json::parse(support::read_text(folder / file));
  }

  /// Of the last command, and every file of a blind one.
  [[nodiscard]] std::string all_text() const {
    std::string text = out + errors;
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder / "blind"))
      text += file.is_regular_file() ? support::read_text(file.path()) : "";
    return text;
  }
};

double value_in(const json& result, const std::string& name) { return result["parameters"][name]["value"]; }

/// The first eight digits, and the value as a table quotes it.
void check_hidden(const std::string& text, const json& entry) {
  const double value = entry["value"];
  const double error = entry["total_error"];
  for (const std::string& digits : {fmt::format("{}", value).substr(0, 9), detail::with_error(value, error),
                                    fmt::format("= {:.6g},", value), std::string("sesame")}) {
    INFO(digits);
    CHECK(text.find(digits) == std::string::npos);
  }
}

/// `blind` are the options that hide the parameter, if the model does not.
void check_program(blind_program& program, const std::string& name, double scale, const std::string& blind) {
  const std::string options = " --starts 2" + blind + program.data;
  const std::string phrase = blind.empty() ? "" : " --phrase sesame";
  const json open = program.result_of("analyse --toys 4 --unblind" + options, "open.json");
  const json& truth = open["parameters"][name];
  CHECK(!open.contains("blind"));
  CHECK(program.out.find("BLIND") == std::string::npos);

  const json whole = program.result_of("analyse --toys 4 --asymmetric --report @blind/page.html" + options);
  check_hidden(program.all_text(), truth);
  CHECK(program.out.find("BLIND") != std::string::npos);
  CHECK(whole["blind"] == json{name});
  for (const char* key : {"nll", "covariance", "goodness"}) CHECK(whole.value(key, json()) == open.value(key, json()));
  const double offset = value_in(whole, name) - value_in(open, name);
  CHECK((std::abs(offset) >= scale / 4 && std::abs(offset) <= 2 * scale));
  const json& pulls = whole["toys"]["parameters"][name];
  for (const char* key : {"pull_mean", "pull_width", "errors"})
    CHECK(pulls[key] == open["toys"]["parameters"][name][key]);
  CHECK_THAT(pulls["values"][0].get<double>() - open["toys"]["parameters"][name]["values"][0].get<double>(),
             WithinRel(offset, 1e-9));

  const json fitted = program.result_of("fit" + options, "blind/fit.json");
  check_hidden(program.all_text(), truth);
  const double shown = value_in(fitted, name);
  const double error = truth["error"];
  const json scanned =
      program.result_of(fmt::format("scan {}={}:{} --points 3", name, shown - error, shown + error) + options)["scan"];
  check_hidden(program.all_text(), truth);
  CHECK_THAT(scanned["axes"][0]["values"][1].get<double>(), WithinRel(shown, 1e-9));
  CHECK_THAT(scanned["delta_nll"][1].get<double>(), WithinAbs(0, 1e-3));

  const json toys = program.result_of("toys 3 --from @blind/fit.json" + phrase + program.data);
  check_hidden(program.all_text(), truth);
  CHECK_THAT(toys["toys"]["parameters"][name]["truth"].get<double>(), WithinAbs(shown, 0.02 * error));

  CHECK_THAT(value_in(program.result_of("describe --from @blind/fit.json" + phrase), name), WithinRel(shown, 1e-12));
  check_hidden(program.all_text(), truth);
  CHECK(program.out.find("differs") == std::string::npos);
  CHECK_THAT(value_in(program.result_of("describe --unblind --from @blind/fit.json" + phrase, "back.json"), name),
             WithinAbs(value_in(open, name), 0.02 * error));

  // The starting value is known, so a moved one would give the offset.
  CHECK(program.result_of("describe" + blind)["parameters"] ==
        program.result_of("describe --unblind" + blind)["parameters"]);

  for (const std::string& command : {"significance " + name, "limit " + name}) {
    CHECK(program.call(command + options) == 2);
    CHECK_THAT(program.errors, has_text("--unblind"));
  }
}

yield_terms blind_peak() {
  return spectrum(
      "peak", param("signal", 400).floating().blinded("sesame", 300) * shapes::gaussian(support::mass, 1.968, 0.008) +
                  support::free("background", 300) * shapes::chebyshev(support::mass));
}

}  // namespace

TEST_CASE("an offset is a fixed function of the phrase, the name and the scale", "[blinding]") {
  const auto offset = [](const std::string& phrase, const std::string& name, double scale) {
    return detail::blinding_offset(detail::scrambled(0, phrase), name, scale);
  };
  CHECK(detail::scrambled(0) == 0xe220a8397b1dcdafU);       // the first output of SplitMix64 from 0
  CHECK(offset("sesame", "tau", 1) == 0.5422761819791049);  // from the same steps in Python's integers
  CHECK(offset("sesame", "tau", 2) != 2 * offset("sesame", "tau", 1));
  int positive = 0;
  for (int k = 0; k < 1000; ++k) {
    const double each = offset(std::to_string(k), "tau", 1);
    REQUIRE((std::abs(each) >= 0.25 && std::abs(each) < 2));
    positive += each > 0 ? 1 : 0;
  }
  CHECK(std::abs(positive - 500) < 60);
  CHECK_THROWS_AS(param(0).blinded("", 1), input_error);
  CHECK_THROWS_AS(param(0).blinded("sesame", 0), input_error);
}

TEST_CASE("a problem of one's own stays blind, far outside its bounds too", "[blinding]") {
  blind_program program(lifetime{}, std::vector<systematic_group>{{"clock", {vary::parameter("clock", 0.01)}}});
  REQUIRE(program.call("generate --out @t.csv") == 0);
  program.data = " --data @t.csv";
  const std::string blind = " --blind ta*=20 --phrase sesame";
  check_program(program, "tau", 20, blind);

  // The error of the rate is that at the blinded lifetime, in every study.
  const json whole = program.result_of("analyse --toys 4" + blind + program.data);
  const double tau = value_in(whole, "tau");
  const double error = whole["parameters"]["tau"]["error"].get<double>() / (tau * tau);
  CHECK_THAT(whole["derived"]["rate"]["error"].get<double>(), WithinRel(error, 1e-4));
  CHECK_THAT(whole["systematics"]["derived"]["rate"]["statistical"].get<double>(), WithinRel(error, 1e-4));
  CHECK_THAT(whole["systematics"]["derived"]["rate"]["value"].get<double>(), WithinRel(1 / tau, 1e-9));
  CHECK_THAT(whole["toys"]["derived"]["rate"]["truth"].get<double>(), WithinRel(1 / tau, 1e-9));

  for (const char* phrase : {"", " --phrase barley"}) {
    CHECK(program.call(std::string("describe --from @blind/fit.json") + phrase) == 2);
    CHECK_THAT(program.errors, has_text("--phrase"));
  }
  CHECK(program.call("fit --blind tau=1" + program.data) == 2);
  CHECK(program.call("fit --phrase sesame" + program.data) == 2);
  CHECK(program.call("limit rate" + blind + program.data) == 2);

  const json bounded = program.result_of("fit --float tau=2:5 --set tau=2" + blind + program.data, "bound.json");
  CHECK(value_in(bounded, "tau") != 2);
  CHECK(bounded.dump().find("on_bound") == std::string::npos);
  CHECK(program.out.find("tau is on a bound") == std::string::npos);
}

TEST_CASE("the shards of a blind run merge to its blind result", "[blinding]") {
  blind_program program(lifetime{});
  REQUIRE(program.call("generate --out @t.csv") == 0);
  const std::string line = "toys 4 --data @t.csv --blind tau=1 --phrase sesame";
  const json open = program.result_of(line + " --unblind", "open.json");
  const json whole = program.result_of(line);
  for (const char* share : {"1/2 --out @blind/1.json", "2/2 --out @blind/2.json"})
    REQUIRE(program.call(line + " --shard " + share) == 0);
  CHECK(program.call("merge @blind/1.json @blind/2.json") == 2);
  CHECK(program.result_of("merge @blind/1.json @blind/2.json --phrase sesame") == whole);
  check_hidden(program.all_text(), open["parameters"]["tau"]);
  CHECK(program.result_of("merge @blind/1.json @blind/2.json --phrase sesame --unblind")["toys"] == open["toys"]);
}

TEST_CASE("a blind yield shows in no count, plot or significance", "[blinding]") {
  blind_program program(blind_peak());
  REQUIRE(program.call("generate --out @m.csv") == 0);
  program.data = " --data @m.csv";
  check_program(program, "signal", 300, "");
  const json whole = program.result_of("analyse --toys 2" + program.data);
  CHECK(whole["parts"]["peak"]["events"].is_null());
  CHECK(whole["toys"]["events"] == 0);
  CHECK(!whole["significance"].contains("signal"));
  CHECK(whole["significance"].contains("background"));
  CHECK(!std::filesystem::exists(program.folder / "blind/page-files/projection_1.svg"));
  CHECK(program.call("sweights --out @w.csv" + program.data) == 2);

  const yield_fit found = fit(blind_peak(), {table_file(program.folder / "m.csv")});
  const json truth{{"value", found.value("signal")}, {"total_error", found.total_error("signal")}};
  check_hidden(summary(found) + to_json(yield_results{found.model(), found}), truth);
  check_hidden(summary(fit(yield_problem(found.likelihood))), truth);
}

TEST_CASE("a blind coupling shows in no fraction or plot", "[blinding]") {
  amplitude_model model = support::three_terms();
  model.blind("f0.magnitude", "sesame", 0.7);
  blind_program program(model, analysis_setup{});
  REQUIRE(program.call("generate 500 --out @data.csv") == 0);
  program.data = " --data @data.csv --efficiency flat";
  check_program(program, "f0.magnitude", 0.7, "");
  const json open = json::parse(support::read_text(program.folder / "open.json"));
  const json whole = program.result_of("analyse --toys 2 --starts 2" + program.data);
  check_hidden(program.all_text(), open["fractions"]["f0"]);
  CHECK(!whole["significance"].contains("f0"));
  CHECK(whole["significance"]["Kstar"] == open["significance"]["Kstar"]);
  CHECK(!std::filesystem::exists(program.folder / "blind/page-files/dalitz_pulls.svg"));

  model.set("f0.magnitude", value_in(whole, "f0.magnitude")).unblind();
  for (const char* name : {"Kstar.magnitude", "Kstar.phase", "f0.phase"}) model.set(name, value_in(whole, name));
  CHECK_THAT(whole["fractions"]["f0"]["value"].get<double>(), WithinAbs(fractions(model)["f0"].value, 1e-3));

  const fit_result found = fit(model.blind("f0.magnitude", "sesame", 0.7),
                               {{.data = event_file(program.folder / "data.csv"), .efficiency = 1.0}}, {.starts = 2});
  const json truth{{"value", found.value("f0.magnitude")}, {"total_error", found.total_error("f0.magnitude")}};
  check_hidden(summary(found) + to_json(found.model, {found, fractions(found)}), truth);
}

TEST_CASE("a width may be blinded to an unphysical value", "[blinding]") {
  blind_program program(amplitude_model(support::three_terms()), analysis_setup{});
  REQUIRE(program.call("generate 500 --out @data.csv") == 0);
  std::string phrase = "a";
  while (detail::blinding_offset(detail::scrambled(0, phrase), "Kstar.width", 1) > 0) phrase += 'a';
  const json result = program.result_of(
      "analyse --toys 2 --starts 1 --data @data.csv --efficiency flat --report @page.html --float Kstar.width "
      "--blind Kstar.width=1 --phrase " +
          phrase,
      "fit.json");
  CHECK(value_in(result, "Kstar.width") < 0);
  CHECK(program.call("describe --from @fit.json --phrase " + phrase) == 0);
  CHECK(program.out.find("differs") == std::string::npos);
}

TEST_CASE("a blind CP parameter leaves the summed plots, and no asymmetry or count", "[blinding]") {
  const amplitude_model model =
      coupling(1, 0).fixed() * support::Ds(rho0_770[gounaris_sakurai](pi_plus, pi_minus).named("rho"), K_plus) +
      coupling(0.9, 3.0).cp_violating() * support::Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus);
  blind_program program(model, analysis_setup{});
  REQUIRE(program.call("generate 400 --out @a.csv") == 0);
  REQUIRE(program.call("generate 300 --conjugate --out @b.csv") == 0);
  const std::string line =
      "fit --starts 2 --asymmetric --data @a.csv --data @b.csv --conjugate --efficiency flat --blind Kstar.cp_*=0.1 "
      "--phrase sesame";
  CHECK(program.result_of(line + " --unblind", "open.json").contains("cp_asymmetry"));
  const json result = program.result_of(line + " --report @blind/page.html");
  CHECK(result.dump().find("cp_asymmetr") == std::string::npos);
  CHECK(result["samples"][1]["events"].is_null());
  const json plots = json::parse(support::read_text(program.folder / "blind/page-files/histograms.json"));
  REQUIRE(plots.contains("masses"));
  CHECK(!plots["masses"][0].contains("components"));
}

TEST_CASE("a joint fit is blind in every mode, with the offsets of the modes alone", "[blinding]") {
  const joint_model modes = mode("a", lifetime()).own({"decays", "flat"}) +
                            mode("b", lifetime()).own({"decays", "flat"}) +
                            mode("masses", blind_peak()).own({"signal"});
  blind_program program(modes, std::vector<systematic_group>{});
  for (const char* line : {"generate --mode a --out @a.csv", "generate --mode b --seed 2 --out @b.csv",
                           "generate --mode masses --out @m.csv"})
    REQUIRE(program.call(line) == 0);
  program.data = " --mode a --data @a.csv --mode b --data @b.csv --mode masses --data @m.csv";
  check_program(program, "masses.signal", 300, "");

  const std::string line = "fit --blind tau=1 --blind a.flat=50 --phrase sesame" + program.data;
  const json open = program.result_of(line + " --unblind", "open.json");
  const json blind = program.result_of(line, "shared.json");
  const std::uint64_t key = detail::scrambled(0, "sesame");
  for (const auto& [name, own, scale] :
       {std::tuple{"tau", "tau", 1.0}, {"a.flat", "flat", 50.0}, {"masses.signal", "signal", 300.0}}) {
    CHECK_THAT(value_in(blind, name) - value_in(open, name), WithinRel(detail::blinding_offset(key, own, scale), 1e-9));
    check_hidden(blind.dump() + program.out, open["parameters"][name]);
  }
  CHECK(value_in(blind["modes"]["a"], "flat") == value_in(blind, "a.flat"));
  CHECK_THAT(value_in(program.result_of("describe --from @shared.json --phrase sesame --unblind"), "tau"),
             WithinRel(value_in(open, "tau"), 1e-12));
}

TEST_CASE("a value is moved only once it has left the one that the user gave", "[blinding]") {
  lifetime model;
  model.blind("tau", "sesame", 1);
  const auto shown = [&](double tau) { return value_in(json::parse(to_json(model.set("tau", tau))), "tau"); };
  CHECK(shown(1 + 1e-12) == 1 + 1e-12);
  CHECK(std::abs(shown(1.001) - 1.001) >= 0.25);
}
