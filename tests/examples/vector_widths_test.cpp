// One source, built for SSE2, for AVX2 and for this machine, which may have AVX-512.
#include "support/programs.hpp"

#ifdef __x86_64__
TEST_CASE("every vector width gives the same results", "[examples]") {
  const std::string other = GENERATE("ds_to_kpipi_x86-64", "ds_to_kpipi_x86-64-v3");
  if (other.ends_with("v3") && !__builtin_cpu_supports("avx2")) return;
  INFO(other);
  const support::scratch_folder folder;
  const std::string data = support::shell_word(folder / "data.csv");
  const std::string mc = support::shell_word(folder / "mc.csv");
  support::run_example("ds_to_kpipi", "generate 3001 --out " + data);
  support::run_example("ds_to_kpipi", "generate 30003 --flat --out " + mc);

  for (const std::string& command : {"eval " + data, std::string("generate 1000")}) {
    const auto columns = support::example_columns(other, command);
    for (const auto& [name, expected] : support::example_columns("ds_to_kpipi", command)) {
      double worst = 0;
      for (std::size_t e = 0; e < expected.size(); ++e) {
        worst = std::max(worst, std::abs(columns.at(name).at(e) - expected[e]) / (1 + std::abs(expected[e])));
      }
      INFO(command << ": " << name);
      CHECK(worst < 1e-10);
    }
  }

  const std::string fit = "fit --data " + data + " --mc " + mc +
                          " --starts 1 --purity 0.95 --flat-background --float rho770.mass --float Kst892.width";
  const auto expected = support::example_json("ds_to_kpipi", fit);
  const auto result = support::example_json(other, fit);
  CHECK_THAT(result["nll"].get<double>(), WithinAbs(expected["nll"].get<double>(), 1e-8));
  for (const char* table : {"parameters", "fractions"}) {
    for (const auto& [name, entry] : expected[table].items()) {
      CHECK_THAT(result[table][name]["value"].get<double>(), WithinAbs(entry["value"].get<double>(), 1e-8));
      CHECK_THAT(result[table][name]["error"].get<double>(), WithinAbs(entry["error"].get<double>(), 1e-8));
    }
  }
}
#endif
