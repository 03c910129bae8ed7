// What the command line does with files: flavours from one file, patterns, and outputs that lose nothing.
#include <csignal>
#include <thread>

#include <amp/amplitude/map_file.hpp>
#include <amp/core/cpu_shares.hpp>

#include "support/program.hpp"
#include "support/programs.hpp"

using support::Ds;

TEST_CASE("both flavours come from one file, by its charges or by a cut for each", "[cli]") {
  support::program model;
  const auto violating =
      coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus), K_plus) +
      coupling(1, 1).cp_violating(0.3, 0.0) * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus);
  REQUIRE(model(violating, "generate 600 --out @plus.csv") == 0);
  REQUIRE(model(violating, "generate 900 --conjugate --out @minus.csv") == 0);
  std::string both = "charge,K_E,K_px,K_py,K_pz,a_E,a_px,a_py,a_pz,b_E,b_px,b_py,b_pz\n";
  for (const auto& [name, charge] : {std::pair{"plus.csv", "1,"}, {"minus.csv", "-1,"}}) {
    std::istringstream lines(support::read_text(model.folder / name));
    lines.ignore(1000, '\n');
    for (std::string line; std::getline(lines, line);) both += charge + line + '\n';
  }
  model.folder.write("both.csv", both);
  const auto result_of = [&](const std::string& samples) {
    const int status = model(violating, "fit --efficiency flat --starts 1 --out @fit.json " + samples);
    INFO(samples << model.errors);
    REQUIRE(status == 0);
    return nlohmann::json::parse(support::read_text(model.folder / "fit.json"));
  };
  const double nll = result_of("--data @plus.csv --data @minus.csv --conjugate")["nll"];
  std::string ones = "signal\n";
  for (int e = 0; e < 1500; ++e) ones += "1\n";
  model.folder.write("w.csv", ones);
  CHECK(model(violating, "fit --efficiency flat --data @minus.csv --data @plus.csv --conjugate") == 2);
  CHECK_THAT(model.errors, has_text("exchange them"));
  CHECK(model(violating, "read @both.csv --out @folded.csv") == 2);
  for (const char* samples : {"--data @both.csv", "--data @both.csv --weights @w.csv",
                              "--data @both.csv --cut charge>0 --data @both.csv --cut charge<0 --conjugate"}) {
    const nlohmann::json result = result_of(samples);
    CHECK_THAT(result["nll"].get<double>(), WithinAbs(nll, 1e-5));
    CHECK_THAT(result["cp_asymmetry"]["value"].get<double>(), WithinAbs(0.2, 1e-3));
  }
}

TEST_CASE("a pattern may be expanded by the shell, and may match an empty file", "[cli]") {
  support::program model;
  REQUIRE(model("generate 300 --out @run1.csv") == 0);
  REQUIRE(model("generate 200 --out @run2.npy") == 0);
  model.folder.write("run3.csv", "");
  CHECK(model("read @run1.csv @run2.npy @run3.csv --out @run_all.csv") == 0);
  CHECK_THAT(model.out, has_text("500 events") && has_text("run3.csv"));
  const auto nll = [&](const std::string& data) {
    return model.result_of("fit --mc @mc.csv --data " + data)["nll"].get<double>();
  };
  CHECK_THAT(nll("@run1.csv @run2.npy"), WithinAbs(nll("@run_all.csv"), 1e-8));
  CHECK(model("fit --data @run*.csv --mc @mc.csv") == 2);
  CHECK_THAT(model.errors, has_text("are repeats"));
  CHECK(model("fit --data @run*.csv --mc @mc.csv --allow-repeats") == 0);
}

TEST_CASE("a file that the model names is an input, and is never overwritten", "[cli]") {
  support::program model;
  const std::string map = R"({"axes": [{"variable": "m23", "edges": [0.2, 0.9, 1.5]}], "values": [0.55, 0.44]})";
  model.setup.efficiency = map_file(model.folder.write("eff.json", map));
  CHECK(model("fit --data @data.csv --out @eff.json") == 2);
  CHECK(support::read_text(model.folder / "eff.json") == map);
  CHECK_THAT(model.result_of("fit --data @data.csv")["inputs"].dump(), has_text("eff.json"));
}

TEST_CASE("an empty name, a name of another format, and a phase in degrees are errors", "[cli]") {
  support::program model;
  const std::string data = model.folder / "data.csv";
  for (const char* option : {"--from", "--out", "--report", "--mc"}) {
    const std::array words{"model", "fit", "--data", data.c_str(), "--efficiency", "flat", option, ""};
    std::ostringstream said;
    CHECK(run(support::three_terms(), static_cast<int>(words.size()), words.data(), said, said) == 2);
    CHECK_THAT(said.str(), has_text(std::string(option) + " is empty"));
  }
  for (const char* line : {"fractions --out @a.csv", "generate 10 --out @a.h5", "generate 10 --out @a.json",
                           "fit --data @data.csv --mc @mc.csv --report @a.pdf"}) {
    CHECK(model(line) == 2);
    CHECK_THAT(model.errors, has_text("cannot be ."));
  }
  CHECK(model("fractions --fix Kstar.phase=174") == 2);
  CHECK_THAT(model.errors, has_text("radians"));
  REQUIRE(model("eval @data.csv --out @e.npy") == 0);
  CHECK(support::read_text(model.folder / "e.npy").starts_with("\x93NUMPY"));
}

TEST_CASE("a report leaves no table of an earlier one, and keeps the user's files", "[cli]") {
  support::program model;
  const std::string files = " --data @data.csv --mc @mc.csv --report @r.html";
  REQUIRE(model("significance" + files) == 0);
  REQUIRE(std::filesystem::exists(model.folder / "r-files/significance.tex"));
  model.folder.write("r-files/mine.tex", "text");
  const auto greek = coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus).named("Λ"), K_plus) +
                     coupling(1, 3) * Ds(Kstar0_892(K_plus, pi_minus), pi_plus);
  REQUIRE(model(greek, "fit" + files) == 0);
  CHECK_FALSE(std::filesystem::exists(model.folder / "r-files/significance.tex"));
  CHECK(std::filesystem::exists(model.folder / "r-files/mine.tex"));
  CHECK_THAT(support::read_text(model.folder / "r-files/terms.tex"), has_text("\\Lambda") && !has_text("Λ"));
}

TEST_CASE("a signal that ends a program leaves no part of its output", "[cli]") {
  const support::scratch_folder folder;
  const std::string program = AMP_EXAMPLES_DIR "/ds_to_kpipi";
  const std::string out = folder / "a.csv.gz";
  const pid_t child = fork();
  if (child == 0)
    _exit(execl(program.c_str(), "model", "generate", "3e6", "--flat", "--out", out.c_str(),
                nullptr));  // NOLINT(*-vararg)
  const auto has_begun = [&] {
    std::error_code gone;
    const std::filesystem::directory_iterator first(folder / "");
    return first != end(first) && first->file_size(gone) > 0 && !gone;
  };
  int status = 0;
  while (!has_begun() && waitpid(child, &status, WNOHANG) == 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  kill(child, SIGTERM);
  waitpid(child, &status, 0);
  CHECK(WIFSIGNALED(status));
  CHECK(folder.file_count() == 0);
}

TEST_CASE("ranks divide the CPUs that they were given, and not the node's", "[cli]") {
  const detail::cpu_claim four{{'a'}, 0b1111};
  const detail::cpu_claim other_socket{{'a'}, 0b1111'0000};
  const detail::cpu_claim other_node{{'b'}, 0b1111};
  CHECK(four.share_among({four, four}) == 2);
  CHECK(four.share_among({four, other_socket, other_node}) == 4);
}
