#include <nlohmann/json.hpp>

#include <amp/analysis/amplitude_results.hpp>
#include <amp/model/labels.hpp>
#include <amp/report/escaping.hpp>

#include "support/files.hpp"
#include "support/studies.hpp"

namespace {

constexpr auto markup_name = "<b>&\"";
constexpr auto latex_name = "a_b%";

/// Every part, for a model with awkward names and a spline wave.
result_parts awkward_analysis() {
  using support::Ds;
  const auto wave = spline_wave({{0.27, coupling(1, 0)}, {0.9, coupling(2, 1)}, {1.48, coupling(1.5, 2.5)}});
  const amplitude_model model =
      coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus).named(latex_name), K_plus) +
      coupling(0.9, 3) * Ds(Kstar0_892(K_plus, pi_minus).named(markup_name), pi_plus) +
      coupling(1, 0).fixed() * Ds(nonresonant<0>[wave](pi_plus, pi_minus).named("</svg>"), K_plus);
  const auto samples = load(model, {{generate(model, 1500, {.purity = 0.9, .background = 1}),
                                     generate(model, 20'000, {.flat = true}), 0.9, 1}});
  const std::string phase = std::string(markup_name) + ".phase";
  const fit_result result = fit(model, samples);
  return {.fit = result,
          .fractions = fractions(result),
          .intervals = asymmetric_errors(result, samples),
          .goodness_of_fit = goodness_of_fit(result, samples),
          .projections = project(result.model, samples),
          .significance = significance(result, samples, {.starts = 3}),
          .scan = scan(model, samples, {{phase, {}, 5}, {"a_b%.mass", {}, 5}}),
          .toys = toys(result.model, samples, 10),
          .systematics = systematics(result, samples, {{"<i>$x^2$</i>", {vary::parameter("a_b%.width", 0.01)}}})};
}

/// What a command prints, and "failed" after it if it fails.
std::string output_of(const std::string& command, const support::scratch_folder& folder) {
  const std::string line = "cd '" + folder / "" + "' && (" + command + " || echo failed) >output 2>errors";
  REQUIRE(std::system(line.c_str()) == 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  return support::read_text(folder / "output");
}

}  // namespace

TEST_CASE("names read as physics", "[report]") {
  const std::map<std::string, std::string> labels{{"pi_plus", "π⁺"},
                                                  {"pi0", "π⁰"},
                                                  {"Ds_minus", "Dₛ⁻"},
                                                  {"K_S", "Kₛ⁰"},
                                                  {"Dbar0", "D\u0305⁰"},
                                                  {"Bd0", "B⁰"},
                                                  {"eta_prime", "η′"},
                                                  {"rho0_770", "ρ(770)⁰"},
                                                  {"f0_980", "f₀(980)"},
                                                  {"a0_980_0", "a₀(980)⁰"},
                                                  {"a1_1260_plus", "a₁(1260)⁺"},
                                                  {"K0", "K⁰"},
                                                  {"K0star0_1430", "K₀*(1430)⁰"},
                                                  {"Kstarbar0_892", "K\u0305*(892)⁰"},
                                                  {"K1bar_1270_0", "K\u0305₁(1270)⁰"},
                                                  {"f2_prime_1525", "f₂′(1525)"},
                                                  {"X_1200", "X(1200)"},
                                                  {"my_state", "my_state"},
                                                  {"proton", "p"},
                                                  {"Lambdabar_c_minus", "Λ\u0305c⁻"},
                                                  {"Delta_1232_plus_plus", "Δ(1232)⁺⁺"},
                                                  {"psi_2S", "ψ(2S)"},
                                                  {"heavy", "heavy"}};
  for (const auto& [name, label] : labels) CHECK(detail::particle_label(name) == label);
  const reaction process = amplitude_model(support::three_terms()).process();
  CHECK(detail::variable_label("m23", process) == "m(π⁺π⁻) [GeV/c²]");
  CHECK(detail::variable_label("s13", process) == "m²(K⁺π⁻) [GeV²/c⁴]");
}

TEST_CASE("a report has every part, and its users' text stays text", "[report]") {
  const result_parts parts = awkward_analysis();
  const report_files files = make_report(parts.fit->model, parts);
  for (const char* name :
       {"m12.svg", "m13.svg", "m23.svg", "dalitz_data.svg", "dalitz_fit.svg", "dalitz_pulls.svg", "correlations.svg",
        "argand_1.svg", "scan.svg", "toys.svg", "toy_pulls.svg", "terms.tex", "interference.tex", "errors.tex",
        "significance.tex", "systematics.tex", "toys.tex", "histograms.json"}) {
    CHECK(files.extras.contains(name));
  }
  CHECK_THAT(files.page, has_text("&lt;b&gt;&amp;&quot;") && has_text("m(π⁺π⁻) [GeV/c²]") && !has_text("<b>") &&
                             !has_text("<i>") && !has_text(">nan") && !has_text(" nan"));
  CHECK_THAT(files.extras.at("m23.svg"), has_text("K*(892)⁰ π⁺: &lt;b&gt;&amp;&quot;"));
  CHECK_THAT(files.extras.at("terms.tex"), has_text(R"(a\_b\% & $\rho$(770)$^0$ K$^+$ & 1 (fixed))") &&
                                               has_text(R"(\textless{}b\textgreater{}\&\texttt{\char34})"));
  CHECK_THAT(files.extras.at("systematics.tex"), has_text(R"(\$x\textasciicircum{}2\$)"));
  for (const auto& [name, content] : files.extras) {
    if (name.ends_with(".tex")) CHECK(std::ranges::all_of(content, [](unsigned char c) { return c < 128; }));
  }
  const auto histograms = nlohmann::json::parse(files.extras.at("histograms.json"));
  CHECK(histograms["masses"][2]["components"][markup_name]["counts"] ==
        parts.projections->masses[2].components[1].counts);
}

// CTest skips this test where there is no browser.
TEST_CASE("a report loads in a browser, offline, with every label inside its plot", "[.][browser]") {
  const support::scratch_folder folder;
  const result_parts parts = awkward_analysis();
  write_report(folder / "report.html", parts.fit->model, parts);
  std::string images;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "report-files")) {
    if (entry.path().extension() == ".svg") images += "'report-files/" + entry.path().filename().string() + "',";
  }
  const std::string script =
      support::read_text(std::filesystem::path(AMP_SOURCE_DIR) / "tests" / "report" / "inspect.js");
  folder.write("inspected.html", support::read_text(folder / "report.html") + "<script>const files = [" + images +
                                     "];\n" + script + "</script>");
  const std::string page = output_of(
      "chromium-headless-shell --no-sandbox --user-data-dir=profile --virtual-time-budget=5000 --dump-dom "
      "file://$PWD/inspected.html",
      folder);
  const std::size_t start = page.rfind("<output>");
  REQUIRE(start != std::string::npos);
  const auto found = nlohmann::json::parse(page.substr(start + 8, page.rfind("</output>") - start - 8));
  CHECK(found["plots"] == 11);
  CHECK(found["files_that_load"] == 11);
  CHECK(found["tables"] == 12);
  CHECK(found["references"] == 0);
  CHECK(found["injected_elements"] == 0);
  CHECK(found["cells_with_the_name"] >= 2);
  CHECK(found["labels_with_the_name"] >= 3);
  CHECK(found["labels_cut_off"] == nlohmann::json::array());
}
