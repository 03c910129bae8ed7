// The examples with spin, against the independent calculation in tests/data.
#include <complex>
#include <numbers>

#include <amp/physics/angular_momentum.hpp>

#include "support/programs.hpp"

namespace {

std::string points_of(const std::string& sheet) {
  return support::shell_word(support::data_file(sheet + "/points.csv"));
}

void check_intensity(const std::string& example, const std::string& sheet, const std::string& column,
                     const std::string& options = "", const std::string& command = "eval ") {
  const auto expected = support::read_columns(support::data_file(sheet + "/points.csv")).at(column);
  const auto found = support::example_columns(example, command + points_of(sheet) + " " + options).at("intensity");
  REQUIRE(found.size() == expected.size());
  for (std::size_t e = 0; e < found.size(); ++e) {
    INFO(example << ' ' << column << ", event " << e + 1);
    CHECK_THAT(found[e], WithinRel(expected[e], 1e-10));
  }
}

/// The sum, each term alone, and the amplitudes of the first two events. `couplings` are those of whole terms.
void check_sheet(const std::string& example, const std::vector<std::string>& spins,
                 const std::map<std::string, std::complex<double>>& couplings = {}) {
  check_intensity(example, example, "intensity");
  const auto expected = support::read_columns(support::data_file(example + "/amplitudes.csv"));
  const auto found = support::example_columns(example, "eval " + points_of(example));
  std::vector<std::string> terms;
  for (const auto& [name, values] : expected) {
    if (name.ends_with("_re")) terms.push_back(name.substr(0, name.size() - 3));
  }
  for (const std::string& term : terms) {
    std::string others;
    for (const std::string& other : terms) others += other != term ? " --without " + other : "";
    check_intensity(example, example, term, others);
    for (std::size_t row = 0; row < expected.at("event").size(); ++row) {
      std::string name = term;
      for (const std::string& spin : spins)
        name += "_" + amp::detail::projection_label(expected.at("spin_" + spin)[row]);
      const auto e = static_cast<std::size_t>(expected.at("event")[row]) - 1;
      const std::complex reference(expected.at(term + "_re")[row], expected.at(term + "_im")[row]);
      const auto coupling = couplings.contains(term) ? couplings.at(term) : 1.0;
      INFO(name);
      CHECK(std::abs(coupling * std::complex(found.at(name + "_re")[e], found.at(name + "_im")[e]) - reference) <
            1e-10 * (1 + std::abs(reference)));
    }
  }
}

}  // namespace

TEST_CASE("lc_to_pkpi: the points, with and without polarisation", "[examples]") {
  check_sheet("lc_to_pkpi", {"parent", "p"});
  check_intensity("lc_to_pkpi", "lc_to_pkpi", "intensity_polarised",
                  "--set polarisation.x=0.3 --set polarisation.y=-0.5 --set polarisation.z=0.6");
}

TEST_CASE("lc_to_pkpi: the fractions and the decay asymmetries", "[examples]") {
  const auto expected = nlohmann::json::parse(support::read_text(support::data_file("lc_to_pkpi/expected.json")));
  const auto found = support::example_json("lc_to_pkpi", "fractions");
  CHECK(found["fractions"].size() == 12);
  for (const auto& [term, value] : expected["fractions"].items())
    CHECK_THAT(found["fractions"][term]["value"].get<double>(), WithinAbs(value.get<double>(), 1e-4));
  for (const auto& [term, value] : expected["asymmetries"].items())
    CHECK_THAT(found["decay_asymmetries"][term]["value"].get<double>(), WithinAbs(value.get<double>(), 1e-6));
}

TEST_CASE("the J/psi's decays: the points, from beams and unpolarised", "[examples]") {
  check_sheet("jpsi_to_gammapi0pi0", {"parent", "gamma"}, {{"omega", {0.3, -0.4}}});
  check_sheet("jpsi_to_ppbarpi0", {"parent", "p", "pbar"}, {{"rho2150", {0.9, 0.8}}});
  for (const char* example : {"jpsi_to_gammapi0pi0", "jpsi_to_ppbarpi0"})
    check_intensity(example, example, "intensity_unpolarised", "--set density.share_0=0.3333333333333333");
  const auto found = support::example_json("jpsi_to_ppbarpi0", "fractions")["fractions"];
  for (const auto& [term, value] : std::map<std::string, double>{
           {"N1440", 0.309149}, {"N1520", 0.283330}, {"N1535", 0.322829}, {"N1675", 0.180314}, {"rho2150", 0.121650}})
    CHECK_THAT(found[term]["value"].get<double>(), WithinAbs(value, 1e-4));
}

TEST_CASE("b0_to_jpsikpi: the points, and the longitudinal share", "[examples]") {
  check_sheet("b0_to_jpsikpi", {"mup", "mum"}, {{"K0st1430", {0.6, 1.1}}, {"Z4200", {1.5, -2}}});
  const auto share = support::example_json("b0_to_jpsikpi", "fractions")["longitudinal"]["vector"];
  CHECK_THAT(share["value"].get<double>(), WithinAbs(1 / (1 + 0.58 + 0.05), 2e-4));
}

TEST_CASE("the closed forms of a hyperon pair, and of the D* under each hypothesis", "[examples]") {
  check_intensity("jpsi_to_lambdalambdabar", "jpsi_to_lambdalambdabar", "intensity");
  for (const std::string spin : {"J1", "J2", "J3"}) {
    check_intensity("dstar_spin", "dstar_to_dpi0", "intensity_" + spin, "--without J1 --with " + spin);
    check_intensity("dstar_spin", "dstar_to_dgamma", "intensity_" + spin, "--without J1 --with " + spin, "gamma eval ");
  }
}

TEST_CASE("dstar_spin: the toys have the mean and spread of ΔNLL that the closed forms give", "[examples]") {
  const support::scratch_folder folder;
  const std::string data = support::shell_word(folder / "data.npy");
  const std::string mc = support::shell_word(folder / "mc.npy");
  support::run_example("dstar_spin", "gamma generate 400 --out " + data);
  support::run_example("dstar_spin", "gamma generate 2e5 --flat --out " + mc);
  const auto result = support::example_json("dstar_spin", "gamma compare J1 J2 J3 --data " + data + " --mc " + mc +
                                                              " --report " + support::shell_word(folder / "spin.html"));
  for (const auto& [name, mean, rms] : {std::tuple{"J2", 0.208, 0.63}, {"J3", 0.309, 0.83}}) {
    const auto& entry = result["hypotheses"]["alternatives"][name];
    CHECK_THAT(entry["if_nominal"]["mean"].get<double>(), WithinAbs(400 * mean, 4 * 20 * rms / std::sqrt(200)));
    CHECK_THAT(entry["if_nominal"]["spread"].get<double>(), WithinRel(20 * rms, 4 / std::sqrt(400)));
    CHECK(std::abs(entry["nominal_deviation"].get<double>()) < 4);
    CHECK(entry["significance"].get<double>() > 8);
    CHECK(entry["exceeding"] == 0);
  }
  CHECK_THAT(support::read_text(folder / "spin-files/hypothesis_2.svg"), has_text("toys of J3"));
}
