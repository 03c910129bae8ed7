#include <regex>

#include "support/peaks.hpp"
#include "support/program.hpp"

using nlohmann::json;
using support::free;
using support::mass;

namespace {

struct yield_program : support::command_line {
  yield_terms terms = support::peak_on_flat(300, 700);

  int operator()(const std::string& line) { return execute(line, terms); }

  json result_of(const std::string& line, int status = 0) {
    const int actual = (*this)(line + " --out @result.json");
    INFO(line << '\n' << out << errors);
    REQUIRE(actual == status);
    return json::parse(support::read_text(folder / "result.json"));
  }
};

}  // namespace

TEST_CASE("a yield fit has the commands and the keys of the contract", "[cli]") {
  yield_program program;
  REQUIRE(program("generate --out @data.csv") == 0);
  const json result = program.result_of("analyse --data @data.csv --toys 20");
  for (const char* key : {"format", "converged", "nll", "edm", "minima", "covariance", "inputs", "goodness"})
    CHECK(result.contains(key));
  CHECK(result["significance"]["signal"] > 10);
  CHECK(result["parameters"]["signal"]["upper_error"] > result["parameters"]["signal"]["lower_error"]);
  CHECK(result["toys"]["parameters"]["signal"].contains("coverage"));
  const json limit = program.result_of("limit signal --data @data.csv --systematic 0.1 --constrain background=700:10");
  CHECK(limit["upper_limits"]["signal"]["value"] > limit["upper_limits"]["signal"]["statistical_value"]);
  std::filesystem::rename(program.folder / "result.json", program.folder / "limit.json");
  CHECK_THAT(program.result_of("fit --data @data.csv --from @limit.json")["nll"].get<double>(),
             WithinAbs(limit["nll"].get<double>(), 1e-4));
  CHECK(program("limit signal --data @data.csv --systematic 10") == 2);
  CHECK(program("scan signl --data @data.csv") == 2);
  CHECK_THAT(program.errors, has_text("did you mean 'signal'"));
  CHECK(program("sweights --data @data.csv --out @data.csv") == 2);
  program.terms =
      spectrum("peak", free("signal", 1) * shapes::chebyshev(mass) + free("background", 1) * shapes::chebyshev(mass));
  CHECK(program.result_of("fit --data @data.csv --from @limit.json --fix background --float background=0:1e4",
                          0)["converged"] == true);
  CHECK_THAT(program.out, has_text("it has other parts, shapes or ranges"));
  CHECK_THAT(program.result_of("fit --data @data.csv", 1)["verdict"].get<std::string>(), has_text("do not determine"));
}

TEST_CASE("each part has a file, by its order or its name", "[cli]") {
  yield_program program;
  program.terms += counts{"control", {{"=a,b", free("background", 700) / 10}}};
  REQUIRE(program("generate --out @d.csv") == 0);
  const double nll = program.result_of("fit --data @d-peak.csv --data @d-control.csv")["nll"];
  CHECK(program.result_of("fit --data control=" + program.folder / "d-control.csv" +
                          " --data peak=" + program.folder / "d-peak.csv")["nll"] == nll);
  CHECK(program("fit --data @d-peak.csv") == 2);
  CHECK_THAT(program.errors, has_text("needs data for peak, control"));
  CHECK(program("fit --data @d-control.csv --data @d-peak.csv") == 2);
}

TEST_CASE("a table of masses may be saved in any way that events may", "[cli]") {
  yield_program program;
  REQUIRE(program("generate --out @data.csv") == 0);
  REQUIRE(program("generate --out @data.npy") == 0);
  const double nll = program.result_of("fit --data @data.csv")["nll"];
  CHECK(program.result_of("fit --data @data.npy")["nll"] == nll);
  const std::string rows = support::read_text(program.folder / "data.csv").substr(2);
  const auto each_row = [&](const char* form) {
    return std::regex_replace(rows, std::regex("(\\d)\\.(\\d+)\n"), form);
  };
  for (const std::string& text :
       {rows, "\xEF\xBB\xBF\"M [GeV]\"\r\n" + each_row("$1.$2\r\n"), "m\n" + each_row("$1,$2\n"),
        "run;m\n" + each_row("7;$1,$2\n"), "The fit of m for tags\n\n# chi2 m\n" + each_row("0.5  $1.$2\n"),
        ",m,tag\n" + each_row("3,$1.$2,K K pi\n"), "M,m\n" + each_row("5,$1.$2\n")}) {
    INFO(text.substr(0, 100));
    program.folder.write("saved.csv", text);
    CHECK(program.result_of("fit --data @saved.csv")["nll"] == nll);
  }
  program.folder.write("saved.csv", "mass,x\n" + each_row("$1.$2,1\n"));
  CHECK(program.result_of("fit --data @saved.csv --rename mass=m")["nll"] == nll);
  CHECK(program("fit --data @data.csv --rename m=mass") == 2);
  CHECK_THAT(program.errors, has_text("'m' is needed, and was given another name"));
  for (const auto& [text, message] :
       std::vector<std::pair<std::string, std::string>>{{"mass,x\n" + each_row("$1.$2,1\n"), "no column 'm'"},
                                                        {each_row("1.5 $1.$2\n"), "name them with --columns"},
                                                        {"m,sw\n" + each_row("$1.$2,0.$2\n"), "--rename sw=weight"},
                                                        {"m\n1.95\nx\n", "row 3: 'x' in the column 'm'"}}) {
    program.folder.write("saved.csv", text);
    CHECK(program("fit --data @saved.csv") == 2);
    CHECK_THAT(program.errors, has_text("saved.csv") && has_text(message));
  }
}

TEST_CASE("sWeights and generated events reach an amplitude fit from the command line", "[cli]") {
  support::program amplitudes;
  yield_program yields;
  write_table(yields.folder / "masses.csv",
              generate(shapes::sum(0.9, shapes::gaussian(mass, 1.968, 0.008), shapes::chebyshev(mass)), 500));
  REQUIRE(yields("sweights --data @masses.csv --out " + amplitudes.folder / "weights.csv") == 0);
  const real_vector weights = support::read_columns(amplitudes.folder / "weights.csv").at("signal");
  const std::string mc = support::read_text(amplitudes.folder / "mc.csv");
  amplitudes.folder.write("generated.csv", mc + mc);
  const json result = amplitudes.result_of(
      "fit --data @data.csv --mc @mc.csv --weights @weights.csv --generated @generated.csv --starts 1");
  CHECK_THAT(result["samples"][0]["weight"].get<double>(),
             WithinRel(std::accumulate(weights.begin(), weights.end(), 0.0), 1e-12));
  for (const char* name : {"sample1", "sample1.from_data"})
    CHECK_THAT(result["efficiencies"][name]["value"].get<double>(), WithinAbs(0.5, 1e-6));
}

TEST_CASE("the names of a yield fit stay text in its report", "[cli]") {
  const std::string name = "<b>&\"a_b%";
  const observable x{"m", 1.9, 2.04, name, name};
  const spectrum part(name,
                      free(name, 100) * shapes::gaussian(x, 1.968, 0.008) + free("flat", 100) * shapes::chebyshev(x));
  const yield_terms terms =
      part + counts{name + "2", {{name, measured(30, 3).as_systematic(name) + free("flat", 100)}}};
  const yield_fit best = fit(terms, support::sources_of(generate(terms)));
  const report_files files = make_report(yield_results{
      terms, best, {}, {significance(best, name)}, {upper_limit(best, name)}, scan(best, {{name}}), toys(best, 5)});
  CHECK(files.extras.size() > 12);
  CHECK_THAT(files.page, !has_text("<b>") && has_text("&lt;b&gt;&amp;&quot;a_b%"));
  for (const auto& [file, text] : files.extras) {
    INFO(file);
    if (file.ends_with(".svg")) CHECK_THAT(text, !has_text("<b>"));
    if (file.ends_with(".tex")) CHECK_THAT(text, !has_text("a_b") && !has_text("<b>"));
  }
}
