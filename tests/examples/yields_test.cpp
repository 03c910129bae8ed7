#include "support/programs.hpp"

TEST_CASE("double_tag gives the branching fractions that follow from the papers' tables", "[examples]") {
  const nlohmann::json result = support::example_json("double_tag", "");
  const auto check = [&](const char* section, const char* name, const char* key, double expected, double last_digit) {
    INFO(section << ' ' << name << ' ' << key);
    CHECK_THAT(result[section][name][key].get<double>(), WithinAbs(expected, last_digit / 2));
  };
  const auto check_systematic = [&](const char* section, const char* name, double per_cent, double last_digit) {
    const double value = result[section][name]["value"];
    check(section, name, "systematic", value * per_cent / 100, value * last_digit / 100);
  };
  check("branching_fractions", "omega_pi_eta", "value", 0.5518e-2, 1e-6);
  check("branching_fractions", "omega_pi_eta", "error", 0.1132e-2, 1e-6);
  check("branching_fractions", "KS_KS_pi_pi0", "value", 4.107e-3, 1e-6);
  check("branching_fractions", "KS_KS_pi_pi0", "error", 0.468e-3, 1e-6);
  check("branching_fractions", "KS_K_pi0_pi0", "value", 3.347e-3, 1e-6);
  check("branching_fractions", "KS_K_pi0_pi0", "error", 0.649e-3, 1e-6);
  check("efficiencies", "KS_KS_pi_pi0", "value", 7.227e-2, 1e-5);
  check("efficiencies", "KS_K_pi0_pi0", "value", 6.788e-2, 1e-5);
  check("cp_asymmetries", "K_pi_pi", "value", -3.29e-2, 1e-4);
  check("cp_asymmetries", "K_pi_pi", "error", 2.96e-2, 1e-4);
  check_systematic("branching_fractions", "omega_pi_eta", 7.0, 0.1);
  check_systematic("branching_fractions", "KS_KS_pi_pi0", 11.07, 0.01);
  check_systematic("branching_fractions", "KS_K_pi0_pi0", 9.24, 0.01);
  check_systematic("quoted", "K_pi_pi", 1.79, 0.01);
}

TEST_CASE("the yield examples fit their simulated samples back", "[examples]") {
  const support::scratch_folder folder;
  support::run_example(AMP_SOURCE_DIR "/examples/yields/run_all.sh",
                       support::shell_word(AMP_EXAMPLES_DIR) + " " + support::shell_word(folder / "out") + " 0");
  const auto check = [&](const std::string& example, const char* name, double truth, double error) {
    INFO(example << ' ' << name);
    const auto found =
        nlohmann::json::parse(support::read_text(folder / ("out/" + example + ".json")))["parameters"][name];
    CHECK_THAT(found["value"].get<double>(), WithinAbs(truth, 3 * found["error"].get<double>()));
    CHECK_THAT(found["error"].get<double>(), WithinRel(error, 0.3));
    CHECK(std::filesystem::exists(folder / ("out/" + example + "-files/projection_1.svg")));
  };
  // The errors are the papers'.
  check("single_tag", "signal", 31'957, 314);
  check("omega_pi_eta_yield", "signal", 78, 16);
  check("KS_KS_pi_pi0_yield", "signal", 123.7, 14.1);
  check("cleo_global_fit", "pairs", 5.67e5, 0.15e5);
  check("cleo_global_fit", "B_KKpi", 0.0555, 0.0014);
}
