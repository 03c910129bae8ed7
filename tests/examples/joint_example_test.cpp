#include <fmt/format.h>

#include "support/programs.hpp"

TEST_CASE("d0_to_four_pions fits the a1 that both modes were simulated with", "[examples]") {
  const support::scratch_folder folder;
  std::string files;
  for (const std::string mode : {"charged", "neutral"}) {
    const std::string data = support::shell_word(folder / (mode + ".npy"));
    const std::string mc = support::shell_word(folder / (mode + "_mc.npy"));
    support::run_example(
        "d0_to_four_pions",
        fmt::format("generate 3000 --set a1.mass=1.26 --set a1_D.phase=-1.5 --mode {} --out {}", mode, data));
    support::run_example("d0_to_four_pions", fmt::format("generate 5e4 --flat --mode {} --out {}", mode, mc));
    files.append(" --mode ").append(mode).append(" --data ").append(data).append(" --mc ").append(mc);
  }
  const auto result = support::example_json("d0_to_four_pions", "fit --starts 2" + files);
  CHECK(result["shared"].size() == 4);
  for (const auto& [name, truth] :
       {std::pair{"a1.mass", 1.26}, {"a1_D.phase", 2 * std::numbers::pi - 1.5}, {"neutral.rho_rho_D.magnitude", 0.3}}) {
    const auto& found = result["parameters"][name];
    CHECK_THAT(found["value"].get<double>(), WithinAbs(truth, 3.5 * found["total_error"].get<double>()));
  }
}
