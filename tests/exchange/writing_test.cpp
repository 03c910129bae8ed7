#include <filesystem>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include <amp/cli/hosted.hpp>

#include "support/models.hpp"
#include "support/programs.hpp"
#include "support/serialised.hpp"

namespace {

struct serialised_program {
  support::scratch_folder folder;
  std::string said;

  /// A word "@name" is a file of the folder.
  int operator()(const std::string& line, decltype(&run_serialised) start = run_serialised) {
    std::vector<std::string> words{"amp"};
    std::istringstream stream(line);
    for (std::string word; stream >> word;) words.push_back(word[0] == '@' ? folder / word.substr(1) : word);
    const std::vector<const char*> argv = detail::mapped(words, &std::string::c_str);
    std::ostringstream out;
    const int status = start(static_cast<int>(argv.size()), argv.data(), out, out);
    said = out.str();
    return status;
  }
};

}  // namespace

TEST_CASE("the examples that are exported and read back have the same intensity", "[exchange]") {
  const support::scratch_folder folder;
  for (const std::string name :
       {"ds_to_kpipi", "ds_to_pipipi", "d0_to_kspipi", "jpsi_to_ppbarpi0", "jpsi_to_gammapi0pi0"}) {
    INFO(name);
    const std::string state = name.starts_with("jpsi") ? " --set density.share_0=0.3333333333333333" : "";
    support::run_example(name, "export --out " + support::shell_word(folder / "model.json") + state);
    support::run_example(name, "generate 200 --flat --out " + support::shell_word(folder / "flat.csv"));
    const std::vector<double> expected =
        support::example_columns(name, "eval " + support::shell_word(folder / "flat.csv") + state).at("intensity");
    CHECK(support::largest_difference(
              expected,
              evaluate(read_serialised(folder / "model.json"), event_file(folder / "flat.csv"), 1).intensity) < 1e-12);
  }
}

TEST_CASE("a Dalitz model reads back under any conventions", "[exchange]") {
  std::mt19937 random(20);
  const auto any = [&]<class Choice>(Choice last) {
    return static_cast<Choice>(random() % (static_cast<unsigned>(last) + 1));
  };
  for (int trial = 0; trial < 40; ++trial) {
    const auto D =
        channel(Ds_plus)
            .to(pi_plus, pi_minus, pi_plus)
            .with({any(barrier::none), any(barrier::none), 5, 1.5, any(pole_outside::effective_mass),
                   any(pole_outside::effective_mass), any(pole_daughters::event), any(spin_formalism::zemach),
                   any(symmetrisation::normalised), any(barrier_frame::resonance)});
    const amplitude_model model = coupling(1, 0) * D(rho0_770(pi_minus, pi_plus), pi_plus) +
                                  coupling(2, 1).cp_violating(0.2, 0.3) * D(pi_plus, f2_1270(pi_plus, pi_minus)) +
                                  cartesian(3, 1) * D(pi_plus, rho3_1690_0[breit_wigner(1.9, 0.2)](pi_plus, pi_minus)) +
                                  coupling(0.5, 2) * D(nonresonant<2>(pi_plus, pi_plus), pi_minus);
    INFO(describe(model));
    REQUIRE(support::round_trip_error(trial % 2 == 0 ? model : model.conjugate()) < 1e-12);
  }
}

TEST_CASE("the lineshapes that no example has read back, and a parsed one is the built-in", "[exchange]") {
  const auto parsed = parsed_lineshape("1/(mass^2 - s - 1i*mass*width)", {param("mass", 1.1), param("width", 0.2)});
  const amplitude_model own = support::scalar_with(parsed);
  const event_table events = support::flat_events(own);
  CHECK(support::largest_difference(support::intensities(support::scalar_with(fixed_width(1.1, 0.2)), events),
                                    support::intensities(own, events)) < 1e-13);
  for (const amplitude_model& model :
       {own, support::scalar_with(lass), support::scalar_with(lass_laura(1.2, 0.3, 2, 3, 1.1)),
        support::scalar_with(flatte(1, param("g", 0.3) * phase_space(1.0, 0.1))),
        support::scalar_with(complex_pole(0.5, 0.4) - exponential(0.7, 0.2) / param("c", -2.0))})
    CHECK(support::round_trip_error(model) < 1e-12);
}

TEST_CASE("a parsed lineshape has the derivatives of the built-in", "[exchange]") {
  const std::vector shape{param("mass", 1.1).floating(), param("width", 0.2).floating()};
  const amplitude_model built_in = support::scalar_with(fixed_width(shape[0], shape[1]));
  const amplitude_model parsed =
      support::scalar_with(parsed_lineshape("1/(mass^2 - s + sqrt(-width^2)*exp(log(-mass)))", shape));
  const sample events{.data = generate(built_in, 500, {.threads = 1}), .mc = support::flat_events(built_in, 5000)};
  const fit_result expected = fit(built_in, {events}, {.starts = 1, .threads = 1});
  const fit_result found = fit(parsed, {events}, {.starts = 1, .threads = 1});
  for (const char* name : {"X.mass", "X.width"}) {
    CHECK_THAT(found.value(name), WithinAbs(expected.value(name), 0.01 * expected.error(name)));
    CHECK_THAT(found.error(name), WithinRel(expected.error(name), 1e-3));
  }
}

TEST_CASE("what the format cannot hold is refused, by its term", "[exchange]") {
  const auto rho = coupling(1, 0) * support::Ds(rho0_770(pi_plus, pi_minus), K_plus);
  const auto Kstar = coupling(1, 0) * support::Ds(Kstar0_892(K_plus, pi_minus), pi_plus);
  CHECK_THROWS_WITH(serialised_text(rho + Kstar.incoherent()),
                    has_text("'Kstar0_892' cannot be serialised: it does not interfere"));
  CHECK(support::round_trip_error(rho + Kstar.incoherent().off()) < 1e-12);
  const support::scratch_folder folder;
  for (const auto& [example, fault] :
       {std::pair{"lc_to_pkpi", "the term 'K700' cannot be serialised: it has a lineshape that only C++"},
        {"jpsi_to_ppbarpi0", "--set density.share_0=0.333"}}) {
    const std::string command = support::shell_word(std::filesystem::path(AMP_EXAMPLES_DIR) / example) +
                                " export --out " + support::shell_word(folder / "model.json") + " 2>" +
                                support::shell_word(folder / "errors");
    CHECK(WEXITSTATUS(std::system(command.c_str())) == 2);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
    CHECK_THAT(support::read_text(folder / "errors"), has_text(fault));
    CHECK(folder.file_count() == 1);
  }
}

TEST_CASE("a serialised model is fitted back, and exported at its result unless that is blind", "[exchange]") {
  nlohmann::json own = support::scalar_document();
  own.erase("misc");
  own["functions"][0].update({{"expression", "1/(m2 - σ - i*g)"}, {"m2", 2}, {"g", 0.3}});
  own["functions"].push_back({{"name", "S"},
                              {"type", "BreitWigner"},
                              {"mass", 1.9},
                              {"width", 0.2},
                              {"ma", 0.5},
                              {"mb", 0.3},
                              {"l", 0},
                              {"d", 1}});
  nlohmann::json& chains = own["distributions"][0]["decay_description"]["chains"];
  chains.push_back(chains[0]);
  chains[1].update({{"name", "S"}, {"weight", "3i"}});
  chains[1]["propagators"][0]["parametrization"] = "S";
  own["distributions"].push_back(own["distributions"][0]);
  own["distributions"][1]["name"] = "other";
  serialised_program amp;
  amp.folder.write("model.json", own.dump());
  const std::string model = "@model.json --distribution model ";

  CHECK(amp("@model.json describe") == 2);
  CHECK_THAT(amp.said, has_text("several distributions; choose one by its name or number:\n  1  model\n  2  other"));
  REQUIRE(amp(model + "generate 2000 --out @data.csv") == 0);
  CHECK_THAT(amp.said, has_text("no checksum confirms"));
  const std::string fit = model +
                          "fit --data @data.csv --efficiency flat --starts 1 --set R.g=0.4 --float R.g --set "
                          "S.mass=1.85 --float S.mass --out @fit.json";
  const int status = amp(fit);
  INFO(amp.said);
  REQUIRE(status == 0);
  const nlohmann::json found = nlohmann::json::parse(support::read_text(amp.folder / "fit.json"))["parameters"];
  for (const auto& [name, truth] :
       {std::pair{"R.g", 0.3}, {"S.mass", 1.9}, {"S.magnitude", 3}, {"S.phase", std::numbers::pi / 2}}) {
    CHECK(found[name]["error"].get<double>() < 0.1 * truth);
    CHECK_THAT(found[name]["value"].get<double>(), WithinAbs(truth, 4 * found[name]["error"].get<double>()));
  }
  REQUIRE(amp(model + "export --from @fit.json --out @out.json") == 0);
  CHECK(read_serialised(amp.folder / "out.json")["S.mass"].value == found["S.mass"]["value"].get<double>());
  CHECK(amp("@out.json", run_verify) == 0);
  CHECK_THAT(amp.said, has_text("All 6 checksums hold"));
  CHECK(amp(model + "export --out @model.json") == 2);

  REQUIRE(amp(fit + " --blind S.mass=0.1 --phrase secret") == 0);
  CHECK(amp(model + "export --from @fit.json --phrase secret --out @blind.json") == 2);
  CHECK(amp(model + "export --from @fit.json --out @blind.json") == 2);
  CHECK_FALSE(std::filesystem::exists(amp.folder / "blind.json"));
  REQUIRE(amp(model + "export --from @fit.json --phrase secret --unblind --out @blind.json") == 0);
  CHECK_THAT(read_serialised(amp.folder / "blind.json")["S.mass"].value,
             WithinAbs(found["S.mass"]["value"].get<double>(), 1e-9));

  REQUIRE(amp(model + "toys 2 --events 200 --shard 1/1 --out @shard.json") == 0);
  CHECK(amp("@model.json --distribution 2 merge @shard.json") == 2);
  CHECK_THAT(amp.said, has_text("this is of the distribution 'model'"));
  CHECK(amp("@model.json --distribution=1 merge @shard.json") == 0);
  CHECK_THAT(support::run_example("../bin/amp", support::shell_word(amp.folder / "out.json") + " fractions"),
             has_text("Fit fractions"));
}

TEST_CASE("a host takes a serialised model over, or gets the exception", "[exchange]") {
  const support::scratch_folder folder;
  const std::string file = folder.write("model.json", support::scalar_document().dump());
  CHECK_THAT(detail::host_main(detail::serialised_main, {"amp", file}, file)->description(), has_text("X -> a b c"));
  CHECK_THROWS_WITH(detail::host_main(detail::serialised_main, {"amp", file, "2"}, file),
                    has_text("no distribution '2'"));
}

TEST_CASE("AmpGen's lineshapes read back", "[exchange]") {
  const auto reads_back = [](const amplitude_model& model) {
    const event_table events = generate(model, 300, {.flat = true});
    CHECK(support::largest_difference(evaluate(model, events).intensity,
                                      evaluate(read_serialised_text(serialised_text(model)), events).intensity) <
          1e-12);
  };
  const auto of_pions = [](const auto& state, const char* name) {
    return coupling(1, 2) * support::Ds(state(pi_plus, pi_minus).named(name), K_plus);
  };
  const even_knots<double> table{0.3, 1.8, {0.2, 0.7, 1.1, 0.9}};
  const flatte_form form{phase_space(pi_plus, pi_minus), phase_space(K_plus, K_minus), GENERATE(false, true), true};
  reads_back(
      of_pions(rho0_770[normalised(gounaris_sakurai_ampgen)], "a") +
      of_pions(rho0_1450[gounaris_sakurai_ampgen_damped * gaussian_form_factor], "b") +
      of_pions(f0_1370[normalised(breit_wigner)], "c") + of_pions(f0_980[flatte_ampgen(form)], "d") +
      of_pions(f0_500[bugg_ampgen], "e") + of_pions(f0_1500[normalised(spline_width(table, table))], "f") +
      of_pions(f0_1710[even_spline_wave({0.3, 1.8, {coupling(1, 0), coupling(2, 1), coupling(1, 3)}})], "g") +
      coupling(1, 1) *
          support::Ds(K0star0_1430[focus_k_pi + focus_k_eta_prime + focus_three_halves](K_plus, pi_minus), pi_plus));
  reads_back(of_pions(f0_500[pipi_s_wave_ampgen()({{coupling(1, 0), coupling(2, 1)}, {coupling(1, 2)}})], "S"));
}

TEST_CASE("an unknown key is an error where no checksum shows it harmless", "[exchange]") {
  nlohmann::json file = nlohmann::json::parse(serialised_text(support::three_terms()));
  nlohmann::json& vertex = file["distributions"][0]["decay_description"]["chains"][0]["vertices"][0];
  vertex["comment"] = "any text";
  vertex["form_factor"] = "";
  CHECK_NOTHROW(read_serialised_text(file.dump()));
  file.erase("misc");
  CHECK_THROWS_WITH(read_serialised_text(file.dump()), has_text("did you mean 'formfactor'"));
  vertex.erase("form_factor");
  CHECK_NOTHROW(read_serialised_text(file.dump()));
}
