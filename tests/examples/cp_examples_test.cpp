#include "support/programs.hpp"

namespace {

void check_fitted(const nlohmann::json& result, const char* name, double truth, double largest_error) {
  INFO(name);
  const auto& found = result["parameters"][name];
  CHECK(found["error"].get<double>() < largest_error);
  CHECK_THAT(found["value"].get<double>(), WithinAbs(truth, 3.5 * found["error"].get<double>()));
}

}  // namespace

TEST_CASE("b_to_dk fits one simulated file of both charges back", "[examples]") {
  const support::scratch_folder folder;
  const std::string data = support::shell_word(folder / "data.csv");
  support::run_example("b_to_dk", "generate 2e4 --out " + data);
  const nlohmann::json result = support::example_json("b_to_dk", "fit --efficiency flat --data " + data);
  check_fitted(result, "gamma", 1.15, 0.12);
  check_fitted(result, "DK.delta_B", 2.2, 0.12);
  check_fitted(result, "DK.r_B", 0.1, 0.01);
}

TEST_CASE("bs_to_kskpi fits both flavours' couplings back", "[examples]") {
  const support::scratch_folder folder;
  const std::string data = support::shell_word(folder / "data.csv");
  support::run_example("bs_to_kskpi", "generate 5000 --out " + data);
  const nlohmann::json result = support::example_json("bs_to_kskpi", "fit --starts 4 --efficiency flat --data " + data);
  check_fitted(result, "charged_bar.magnitude", 0.9, 0.2);
  check_fitted(result, "acceptance.1", 0.4, 0.05);
}

TEST_CASE("y_cp fits its simulated counts back", "[examples]") {
  const support::scratch_folder folder;
  const auto file = [&](const char* name) { return support::shell_word(folder / name); };
  support::run_example("y_cp", "generate --set y_CP=0.05 --out " + file("tags.csv"));
  const std::string data = "--data " + file("tags-single_tags.csv") + " --data " + file("tags-double_tags.csv");
  check_fitted(support::example_json("y_cp", "fit " + data), "y_CP", 0.05, 0.005);
}
