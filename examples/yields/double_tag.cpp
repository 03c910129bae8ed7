// Branching fractions of the Ds+ from the tables of three BESIII papers, which tables/README.md names.
#include <amp/yields.hpp>

using namespace amp;

namespace {

measurement_sheet branching_fractions() {
  measurement_sheet sheet{"Branching fractions of the Dₛ⁺ by the double-tag method"};
  const auto table = [&](const std::string& name) {
    return table_file(sheet.files.emplace_back(AMP_EXAMPLE_TABLES "/" + name));
  };
  constexpr double pi0 = 0.98823;
  constexpr double eta = 0.3936;
  constexpr double omega = 0.892;
  constexpr double KS = 0.692;

  // [branching_fraction]
  const auto omega_tags = read_tags(table("omega_pi_eta_tags.csv"));
  const measurement omega_pi_eta = branching_fraction(measured(78, 16), omega_tags, omega * pi0 * eta);
  // [branching_fraction]
  const auto KS_KS_tags = read_tags(table("KK_pi_pi_tags.csv"), {.signal = "KS_KS_pi_pi0"});
  const auto KS_K_tags = read_tags(table("KK_pi_pi_tags.csv"), {.signal = "KS_K_pi0_pi0"});
  const measurement KS_KS = branching_fraction(measured(123.7, 14.1), KS_KS_tags, KS * KS * pi0);
  const measurement KS_K = branching_fraction(measured(135.2, 26.2), KS_K_tags, KS * pi0 * pi0);

  // The papers' tables of systematic errors have rows for the tags' yields and efficiencies already.
  // [systematics]
  const auto with_errors_of = [&](const measurement& B, const char* file, const char* column) {
    return B.without_systematics() * systematic_factors(table(file), column);
  };
  // [systematics]
  const auto K_pi_pi = [&](double value, double error) {
    return with_errors_of(measured(value, error), "K_pi_pi_systematics.csv", "K_pi_pi");
  };
  sheet.sections = {
      {"branching_fractions",
       "Branching fractions",
       {{"omega_pi_eta", with_errors_of(omega_pi_eta, "omega_pi_eta_systematics.csv", "omega_pi_eta")},
        {"KS_KS_pi_pi0", with_errors_of(KS_KS, "KK_pi_pi_systematics.csv", "KS_KS_pi_pi0")},
        {"KS_K_pi0_pi0", with_errors_of(KS_K, "KK_pi_pi_systematics.csv", "KS_K_pi0_pi0")}},
       true},
      {"efficiencies",
       "Efficiencies, averaged over the tags",
       {{"omega_pi_eta", mean_efficiency(omega_tags)},
        {"KS_KS_pi_pi0", mean_efficiency(KS_KS_tags)},
        {"KS_K_pi0_pi0", mean_efficiency(KS_K_tags)}},
       true},
      {"quoted", "As printed, with the table of systematic errors", {{"K_pi_pi", K_pi_pi(6.11e-3, 0.18e-3)}}, true},
      {"cp_asymmetries",
       "CP asymmetries",
       {{"K_pi_pi", cp_asymmetry(K_pi_pi(5.88e-3, 0.25e-3), K_pi_pi(6.28e-3, 0.26e-3))}},
       true}};
  return sheet;
}

}  // namespace

int main(int argc, char** argv) { return run(branching_fractions, argc, argv); }
