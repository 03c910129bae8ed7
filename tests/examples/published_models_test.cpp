#include <complex>
#include <numbers>

#include "support/programs.hpp"

namespace {

/// Compares an example's terms and intensity with a file of points. Returns the number of terms.
int check_points(const std::string& example, double tolerance, const auto& expected_term,
                 const std::string& intensity) {
  const auto points = support::data_file(example + "/points.csv");
  const auto expected = support::read_columns(points);
  const auto columns = support::example_columns(example, "eval " + support::shell_word(points));
  int terms = 0;
  for (const auto& [name, values] : columns) {
    const std::string term = name.substr(0, name.size() - 3);
    terms += static_cast<int>(name.ends_with("_re"));
    for (std::size_t e = 0; e < 40 && !name.ends_with("_im"); ++e) {
      INFO(name << ", event " << e + 1);
      if (name == "intensity") {
        CHECK_THAT(values.at(e), WithinRel(expected.at(intensity)[e], tolerance));
      } else {
        const std::complex<double> reference = expected_term(expected, term, e);
        CHECK(std::abs(std::complex(values.at(e), columns.at(term + "_im")[e]) - reference) <=
              tolerance * std::abs(reference));
      }
    }
  }
  return terms;
}

const auto prefixed_columns = [](const auto& columns, const std::string& term, std::size_t e) {
  return std::complex(columns.at("re_" + term)[e], columns.at("im_" + term)[e]);
};

/// Per cent, each with the error of the reference's own integration.
using per_cents = std::map<std::string, std::pair<double, double>>;

void check_fractions(const nlohmann::json& table, const per_cents& expected) {
  for (const auto& [name, reference] : expected) {
    INFO(name);
    const double error = std::hypot(reference.second, 100 * table.at(name)["integration_error"].get<double>());
    CHECK_THAT(100 * table[name]["value"].get<double>(), WithinAbs(reference.first, 3.5 * error));
  }
}

/// Generates from an example, fits from default starts, and checks the pulls and the likelihood ratio to the truth.
void check_fits_back(const std::string& example, const std::string& events, const std::string& mc_events,
                     const std::string& options = "") {
  const support::scratch_folder folder;
  const std::string data = support::shell_word(folder / "data.csv");
  const std::string mc = support::shell_word(folder / "mc.csv");
  support::run_example(example, "generate " + events + " --out " + data);
  support::run_example(example, "generate " + mc_events + " --flat --out " + mc);

  const std::string fit = "fit --data " + data + " --mc " + mc;
  const auto result = support::example_json(example, fit + options);
  std::string fixed;
  for (const std::string name : result["covariance"]["names"]) fixed += " --fix " + name;
  const auto at_truth = support::example_json(example, fit + fixed);
  const auto& truth = at_truth["parameters"];
  const auto count = static_cast<double>(result["covariance"]["names"].size());
  for (const std::string name : result["covariance"]["names"]) {
    double offset = result["parameters"][name]["value"].get<double>() - truth[name]["value"].get<double>();
    if (name.ends_with(".phase")) offset = std::remainder(offset, 2 * std::numbers::pi);
    const double pull = offset / result["parameters"][name]["error"].get<double>();
    INFO(example << ' ' << name);
    CHECK(std::abs(pull) < 4);
  }
  const double chi2 = 2 * (at_truth["nll"].get<double>() - result["nll"].get<double>());  // Wilks
  CHECK(chi2 > 0);
  CHECK_THAT(chi2, WithinAbs(count, 4 * std::sqrt(2 * count) + 4));
}

}  // namespace

TEST_CASE("d0_to_kpipipi: the 23 terms, and the published fractions", "[examples]") {
  CHECK(check_points("d0_to_kpipipi", 2e-6, prefixed_columns, "M2") == 23);
  const auto result = support::example_json("d0_to_kpipipi", "fractions");
  check_fractions(
      result["fractions"],
      {{"KstRho_S", {6.473, 0.006}},     {"KstRho_P", {2.307, 0.003}},     {"KstRho_D", {7.943, 0.010}},
       {"a1_RhoPi_S", {53.065, 0.022}},  {"a1_RhoPi_D", {0.3277, 0.0003}}, {"K1_KstPi_S", {0.13472, 0.00021}},
       {"K1_KstPi_D", {0.6952, 0.0009}}, {"K1_RhoK_S", {3.376, 0.004}},    {"A_LassPi", {5.600, 0.003}},
       {"Lass_Rho", {2.0016, 0.0014}},   {"PiPiS_Kst", {2.5930, 0.0027}},  {"P_KstPi", {2.4084, 0.0026}},
       {"A_RhoK_D", {1.0833, 0.0007}},   {"Lass_PiPiS", {16.288, 0.009}},  {"KPiV_PiPiV_S", {5.3563, 0.0029}},
       {"PiPiS_KPiV", {2.9353, 0.0023}}, {"Lass_PiPiV", {1.8801, 0.0013}}, {"P_RhoK", {7.358, 0.005}},
       {"V_KstPi", {0.7591, 0.0009}},    {"V_RhoK", {0.3702, 0.0003}},     {"KPiT_PiPiS", {0.3323, 0.0004}},
       {"PiPiT_Lass", {0.5074, 0.0004}}, {"A_PiPiSPi", {13.145, 0.008}}});
  check_fractions(result["groups"],
                  {{"KstRho", {12.305, 0.013}}, {"a1", {54.476, 0.023}}, {"K1_KstPi", {0.8300, 0.0010}}});
  CHECK(result["fractions"]["a1_RhoPi_S"]["integration_error"] < 2e-4);
  CHECK(result["longitudinal"].size() == 1);
}

TEST_CASE("ds_to_kkpi: the points and the fractions", "[examples]") {
  CHECK(check_points("ds_to_kkpi", 1e-10, prefixed_columns, "M2") == 6);
  check_fractions(support::example_json("ds_to_kkpi", "fractions")["fractions"], {{"Kst892", {48.25, 0.04}},
                                                                                  {"phi1020", {41.30, 0.04}},
                                                                                  {"S980", {18.026, 0.014}},
                                                                                  {"K0st1430", {2.9971, 0.0025}},
                                                                                  {"f0_1710", {1.7842, 0.0015}},
                                                                                  {"f0_1370", {1.1221, 0.0009}}});
}

TEST_CASE("d0_to_kspipi: the points and the fractions", "[examples]") {
  const auto result = support::example_json("d0_to_kspipi", "fractions");
  const auto without_coupling = [&](const auto& columns, const std::string& term, std::size_t e) {
    const auto value = [&](const char* part) {
      return result["parameters"][term + part]["value"].template get<double>();
    };
    return std::complex(columns.at(term + "_re")[e], columns.at(term + "_im")[e]) /
           std::polar(value(".magnitude"), value(".phase"));
  };
  CHECK(check_points("d0_to_kspipi", 1e-8, without_coupling, "intensity") == 14);
  const auto expected = nlohmann::json::parse(support::read_text(support::data_file("d0_to_kspipi/expected.json")));
  for (const auto& [term, value] : expected["fractions"].items()) {
    CHECK_THAT(result["fractions"].at(term)["value"].get<double>(), WithinAbs(value.get<double>(), 1e-4));
  }
  std::istringstream lines(support::read_text(support::data_file("d0_to_kspipi/parameters.csv")));
  std::string line;
  for (std::getline(lines, line); std::getline(lines, line);)
    CHECK(result["parameters"].contains(line.substr(0, line.find(','))));
}

TEST_CASE("the examples generate a sample and fit their own inputs back", "[examples]") {
  check_fits_back("ds_to_omegapieta", "1000", "4e5");
  check_fits_back("ds_to_kkpipipi", "1000", "2e5");
  check_fits_back("ds_to_pipipi", "13800", "4e5", " --starts 4");
  check_fits_back("amptools_tutorial", "2768", "59193",
                  " --float R12.mass --float R12.width --float R13.mass --float R13.width");
}

TEST_CASE("every example is finite at events that are off the parent's mass", "[examples]") {
  const std::string program = GENERATE("ds_to_kpipi", "ds_to_kkpi", "ds_to_pipipi", "d0_to_kspipi", "d0_to_kpipipi",
                                       "ds_to_omegapieta", "ds_to_kkpipipi");
  const support::scratch_folder folder;
  support::run_example(program, "generate 4000 --flat --out " + support::shell_word(folder / "flat.csv"));
  auto columns = support::read_columns(folder / "flat.csv");
  const std::string all = support::read_text(folder / "flat.csv");
  std::istringstream cells(all.substr(0, all.find('\n')));
  std::ostringstream text;
  std::vector<std::string> names;
  for (std::string name; std::getline(cells, name, ',');) {
    if (name.ends_with("_E")) continue;
    text << names.emplace_back(name) << ',';
  }
  for (std::size_t e = 0; e < 4000; ++e) {
    text << '\n';
    for (const auto& name : names) text << columns[name][e] * (e % 2 == 0 ? 0.973 : 1.027) << ',';
  }
  const auto values =
      support::example_columns(program, "eval " + support::shell_word(folder.write("off.csv", text.str())));
  CHECK(values.at("intensity").size() == 4000);
}
