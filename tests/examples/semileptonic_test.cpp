#include <cmath>

#include "support/programs.hpp"

namespace {

/// Of events that the example simulates itself.
nlohmann::json fitted_back(const std::string& example, const std::string& events, const std::string& options = "") {
  const support::scratch_folder folder;
  const std::string data = support::shell_word(folder / "data.npy");
  const std::string mc = support::shell_word(folder / "mc.npy");
  support::run_example(example, "generate " + events + " --out " + data);
  support::run_example(example, "generate 3e5 --flat --out " + mc);
  return support::example_json(example, "fit --starts 1 --data " + data + " --mc " + mc + options)["parameters"];
}

void check_fitted(const nlohmann::json& found, double truth) {
  CHECK_THAT(found["value"].get<double>(),
             WithinAbs(truth, 3 * std::hypot(found["error"].get<double>(), found.value("mc_error", 0.0))));
}

}  // namespace

TEST_CASE("dp_to_kpienu has the published S-wave fraction, and fits its form factors back", "[examples]") {
  const double fraction = support::example_json("dp_to_kpienu", "fractions")["fractions"]["Kpi_S"]["value"];
  CHECK_THAT(fraction, WithinAbs(0.0602, 0.00005));

  const nlohmann::json found = fitted_back("dp_to_kpienu", "18300", " --float A.pole --float V.pole");
  check_fitted(found["Kst892.r_V"], 1.411);
  check_fitted(found["Kst892.r_2"], 0.788);
  // The errors are the paper's.
  CHECK_THAT(found["Kst892.r_V"]["error"].get<double>(), WithinRel(0.058, 0.3));
  CHECK_THAT(found["Kst892.r_2"]["error"].get<double>(), WithinRel(0.042, 0.3));
}

TEST_CASE("d0_to_k1enu and d0_to_kmunu fit their form factors back", "[examples]") {
  const nlohmann::json axial = fitted_back("d0_to_k1enu", "2100");
  check_fitted(axial["K1.r_A"], -0.112);
  check_fitted(axial["K1.r_V"], -0.043);
  check_fitted(fitted_back("d0_to_kmunu", "20000")["K_minus.f_plus_r_1"], -2.40);
}

TEST_CASE("d0_to_klnu gives the numbers that follow from the review's inputs", "[examples]") {
  const nlohmann::json result = support::example_json("d0_to_klnu", "");
  const auto check = [&](const char* section, const char* name, const char* key, double expected, double tolerance) {
    INFO(section << ' ' << name << ' ' << key);
    CHECK_THAT(result[section][name][key].get<double>(), WithinAbs(expected, tolerance));
  };
  check("semileptonic", "r_1", "value", -2.40, 0.01);
  check("semileptonic", "mu_over_e", "value", 0.9747, 0.0002);
  check_fitted(result["events"]["r_1"], -2.40);
  check("leptonic", "tau_over_mu_Ds", "value", 9.740, 0.0005);
  check("leptonic", "tau_over_mu_D", "value", 2.664, 0.0005);
  check("leptonic", "f_D_times_V_cd_in_MeV", "value", 47.85, 0.005);
  // The rounding of its branching fraction, 0.539 %, is worth 0.11.
  check("leptonic", "f_Ds_times_V_cs_in_MeV", "value", 244.6, 0.11);
  check("leptonic", "f_Ds_times_V_cs_in_MeV", "error", 2.0, 0.05);
  check("averages", "D", "value", 47.92, 0.005);
  const nlohmann::json& mean = result["averages"]["D"];
  CHECK_THAT(std::hypot(mean["error"].get<double>(), mean["sources"]["each experiment's own"].get<double>()),
             WithinAbs(0.54, 0.005));
}

TEST_CASE("d0_to_klnu_rates has unit pulls", "[examples]") {
  const nlohmann::json toys = support::example_json("d0_to_klnu_rates", "toys 200")["toys"];
  CHECK_THAT(support::run_example("d0_to_klnu_rates", "toys 3"), has_text("Pulls in 3 toys;"));
  CHECK(toys["failed"] == 0);
  for (const char* name : {"f_times_V", "K_minus.f_plus_r_1"}) {
    INFO(name);
    CHECK_THAT(toys["parameters"][name]["pull_mean"].get<double>(), WithinAbs(0, 3 / std::sqrt(200)));
    CHECK_THAT(toys["parameters"][name]["pull_width"].get<double>(), WithinAbs(1, 3 / std::sqrt(400)));
  }
}
