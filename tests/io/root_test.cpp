#include <cstdlib>
#include <numeric>

#include "support/processes.hpp"
#include "support/programs.hpp"
#include "support/saved_sample.hpp"

namespace {

/// What SOURCES.md of the outside files says about one of them.
void check_outside_file(const std::string& name, std::size_t count, const std::vector<double>& masses,
                        std::pair<double, double> total, double weight = 0) {
  INFO(name);
  reaction process{{.name = "X", .mass = total.second}, {}};
  for (const double mass : masses) process.final_state.push_back({.name = "x", .mass = mass});
  if (total.second - total.first > 0.05) process.mass_range = total;
  const event_table events = read_events(event_file(std::filesystem::path(AMP_SHARED_DIR) / "outside" / name), process);
  REQUIRE(events.size() == count);
  four_vector<double> sum{};
  for (std::size_t k = 0; k < masses.size(); ++k) {
    CHECK_THAT(mass2(events.momentum(0, k)), WithinAbs(masses[k] * masses[k], 5e-3));
    sum += events.momentum(0, k);
  }
  CHECK((std::sqrt(mass2(sum)) > total.first && std::sqrt(mass2(sum)) < total.second));
  if (weight > 0)
    CHECK_THAT(std::accumulate(events.weights.begin(), events.weights.end(), 0.0), WithinAbs(weight, 1e-5));
}

}  // namespace

TEST_CASE("without its component a ROOT file gets a message that says how to turn it on", "[io]") {
  const support::scratch_folder folder;
  const std::string command =
      "AMP_ROOT_PROGRAM=absent " + support::shell_word(std::filesystem::path(AMP_EXAMPLES_DIR) / "../starter/model") +
      " read " + support::shell_word(folder.write("a.root", "root")) + " 2>" + support::shell_word(folder / "errors");
  CHECK(WEXITSTATUS(std::system(command.c_str())) == 2);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  CHECK_THAT(support::read_text(folder / "errors"),
             has_text("a.root: ROOT files need amp's ROOT component") && has_text("root_base"));
}

TEST_CASE("trees with every kind of branch give the clean file's result", "[.][root]") {
  const support::saved_sample file(2100);
  const support::scratch_folder folder;
  const std::string path = folder / "a.root";
  const std::string command = "\"$AMP_ROOT_SAMPLES\" " + support::shell_word(folder.write("a.csv", file.clean)) + " " +
                              support::shell_word(path);
  REQUIRE(std::system(command.c_str()) == 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  const double expected = file.nll(file.events);
  for (const char* tree : {"floats_in_MeV", "objects/generic_vectors"})
    CHECK_THAT(file.nll(event_file(path, {.tree = tree})), WithinAbs(expected, 1e-3));
  for (const char* tree : {"arrays", "vectors", "p4_arrays", "objects/lorentz_vectors", "objects/unsplit",
                           "objects/clones", "objects/signs_in_names", "any_order", "befriended", "aliased"}) {
    INFO(tree);
    CHECK(file.nll(event_file(path + ":" + tree)) == expected);
  }
  CHECK(read_events(event_file(path + ":scaled"), file.model.process()).weights == std::vector(2100, 0.5));

  CHECK(read_events(event_file(path + ":arrays," + path + ":vectors", {.cut = "number % 3 == 0 && E[0] > 0"}),
                    file.model.process())
            .size() == 1400);
  CHECK(read_events(event_file(path + ":ragged", {.cut = "n == 3"}), file.model.process()).size() == 2099);
  const auto refusal = [&](const std::string& name, const event_format& format, const std::string& message) {
    CHECK_THROWS_WITH(file.nll(event_file(name, format)), has_text(message));
  };
  refusal(path, {}, "a.root: it holds the trees aliased, any_order, arrays");
  refusal(path + ":none", {}, "it has no tree 'none'");
  refusal(path + ":ragged", {}, "a.root, row 5: the array of E_0 has 2 elements");
  refusal(path + ":arrays", {.cut = "mass > 2"}, "cannot use the cut");
  refusal(path + ":arrays", {.cut = "number < 0"}, "no event passes the cut");
  refusal(path + ":arrays", {.cut = "Weight * (number > 0)"}, "must be true or false");
  refusal(path + ":arrays", {.cut = "E > 0.3"}, "each element of an array");
  refusal(folder.write("text.root", file.clean), {}, "text.root: ROOT cannot open it");
  std::string bytes = support::read_text(path);
  refusal(folder.write("short.root", bytes.substr(0, bytes.size() / 2)) + ":arrays", {}, "short.root: ");
}

TEST_CASE("a written ROOT file reads back to the same bits, and a damaged one is refused", "[.][root]") {
  const support::saved_sample file(9000);
  const support::scratch_folder folder;
  write_events(folder / "a.root", file.events, file.model.process());
  CHECK(folder.file_count() == 1);
  CHECK(file.nll(event_file(folder / "a.root")) == file.nll(file.events));
  std::vector<double> shared(3);
  support::on_processes(3, [&](const process_group& all) {
    likelihood function(file.model, {{event_file(folder / "a.root"), file.events}}, {.processes = all});
    shared[all.rank()] = function(function.start());
  });
  CHECK_THAT(shared[2], WithinAbs(file.nll(file.events), 1e-8));
  std::string bytes = support::read_text(folder / "a.root");
  bytes.replace(bytes.size() / 2, 2000, 2000, 'x');
  CHECK_THROWS_WITH(file.nll(event_file(folder.write("b.root", bytes))), has_text("b.root, row"));
}

TEST_CASE("the text files of other projects read as their sources say", "[.][shared]") {
  check_outside_file("pawian_momentum_tuples_data.dat", 1000, {0.13957, 1.86484, 1.86966}, {4.16, 4.2}, 752.25415);
  check_outside_file("pawian_momentum_tuples_mc.dat", 1000, {0.13957, 1.86484, 1.86966}, {4.16, 4.2});
}

TEST_CASE("the ROOT files of other projects read as their sources say", "[.][outside_root]") {
  check_outside_file("amptools_physics.acc.root", 2768, {0.2, 0.2, 0.2}, {2.999, 3.001}, 2768);
  check_outside_file("amptools_phasespace.acc.root", 59193, {0.2, 0.2, 0.2}, {2.999, 3.001});
  check_outside_file("ampgen_Generate_Output.root", 100, {0.493677, 0.13957, 0.13957, 0}, {5.2791, 5.2792});
  for (const char* name : {"laddu_data_f32.root", "laddu_data_amptools.root"})
    check_outside_file(name, 10, {0.938272, 0.497611, 0.497611}, {4.02, 4.125});
  check_outside_file("pawian_hists_DDpi.root:_dataFourvecs", 501, {0.13957, 1.86484, 1.86966}, {4.16, 4.2});
  check_outside_file("pawian_hists_DDpi.root:_fittedFourvecs", 2505, {0.13957, 1.86484, 1.86966}, {4.16, 4.2});
}

TEST_CASE("LHCb's open data are sorted by charge, and their bad events are counted", "[.][outside_root]") {
  const auto path = std::filesystem::path(AMP_SHARED_DIR) / "outside/lhcb_PhaseSpaceSimulation.root";
  const reaction process =
      amplitude_model(coupling(1, 0) * channel(B_plus).to(K_plus, K_plus, K_minus).phase_space_term()).process();
  CHECK_THROWS_WITH(read_events(event_file(path), process), has_text("1000 of the 50000 events"));
  std::vector<std::string> notes;
  CHECK(read_events(event_file(path, {.drop_bad_events = true}), process, &notes).size() == 49'000);
  CHECK_THAT(detail::joined(notes, "\n"), has_text("H1_Charge") && has_text("of the conjugate decay"));
}

TEST_CASE("the AmpTools tutorial's fits, from its ROOT files", "[.][outside_root]") {
  const auto folder = std::filesystem::path(AMP_SHARED_DIR) / "outside";
  const std::string fit = "fit --data " + support::shell_word(folder / "amptools_physics.acc.root") + " --mc " +
                          support::shell_word(folder / "amptools_phasespace.acc.root");
  const auto check = [&](const std::string& options, double nll,
                         const std::map<std::string, std::array<double, 3>>& expected) {
    const auto result = support::example_json("amptools_tutorial", fit + options);
    CHECK_THAT(result["nll"].get<double>(), WithinAbs(nll, 1e-4));
    for (const auto& [name, row] : expected) {
      INFO(name);
      CHECK_THAT(result["parameters"][name]["value"].get<double>(), WithinAbs(row[0], row[2] + 0.005 * row[1]));
      CHECK_THAT(result["parameters"][name]["error"].get<double>(), WithinAbs(row[1], row[2]));
    }
  };
  check("", -2404.7668, {{"R13.magnitude", {0.9955, 0.0231, 1e-4}}, {"R13.phase", {0.0063, 0.0589, 1e-4}}});
  check(" --float R12.mass --float R12.width --float R13.mass --float R13.width", -2406.6224,
        {{"R13.magnitude", {0.9520, 0.0400, 1e-4}},
         {"R13.phase", {0.0165, 0.0681, 1e-4}},
         {"R12.mass", {0.99691, 0.00418, 1e-5}},
         {"R12.width", {0.2019, 0.0089, 1e-4}},
         {"R13.mass", {1.49794, 0.00264, 1e-5}},
         {"R13.width", {0.1412, 0.0054, 1e-4}}});
}
