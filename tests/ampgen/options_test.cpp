#include <sstream>
#include <string>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/exchange/ampgen.hpp>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace {

constexpr const char* ampgen_table = AMP_SOURCE_DIR "/tests/ampgen/particles.csv";
constexpr const char* rho_term = "D0{K0S0,rho(770)0{pi+,pi-}}";

/// Line 1 has the event type, and line 2 a term.
std::string options_with(const std::string& lines) {
  return amp::detail::joined({"EventType D0 K0S0 pi+ pi-\n", rho_term, " 2 1 0 2 0 0\n", lines, "\n"}, "");
}

std::string converted(const std::string& text, const std::string& name = "model.opt") {
  const support::scratch_folder folder;
  return amp::source_from_ampgen(folder.write(name, text), ampgen_table);
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::string with_replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace

TEST_CASE("AmpGen's flags and limits become those of the parameters", "[ampgen]") {
  const auto mass_as = [](const std::string& words) { return converted(options_with("rho(770)0_mass " + words)); };
  for (const char* fixed : {"1 0.7 0.1", "2 0.7 0.1", "3 0.7 0.1", "Fix 0.7 0.1", "0 0.7 0", "= 1.4 / 2"})
    CHECK_THAT(mass_as(fixed), has_text("breit_wigner(0.7, 0.1474)"));
  for (const char* free : {"0 0.7 0.1", "Free 0.7 0.1", "0 0.7 0.1 0 0"})
    CHECK_THAT(mass_as(free), has_text("breit_wigner(param(0.7).floating(), 0.1474)"));
  CHECK_THAT(mass_as("0 0.7 0.1 0.6 0.8"), has_text("param(0.7).floating(0.6, 0.8)"));
  CHECK_THAT(mass_as("2 0.7 0\nrho(770)0_mass 2 0.8 0"), has_text("breit_wigner(0.8, 0.1474)"));
  CHECK_THAT(converted(options_with("CouplingConstant::Coordinates polar\nCouplingConstant::AngularUnits deg\n" +
                                    std::string(rho_term) + " 2 3 0 0 0 0 800 1 790 810")),
             has_text("coupling(param(3), param(80 * degree).floating(70 * degree, 90 * degree))"));
}

TEST_CASE("AmpGen's options give one source, however they were saved", "[ampgen]") {
  const std::string plain = options_with("rho(770)0_width 0 0.15 0.01");
  const std::string expected = converted(plain);
  CHECK(converted("\xEF\xBB\xBF" + with_replaced(plain, "\n", "\r\n")) == expected);
  CHECK(converted(with_replaced(plain, "\n", "\r")) == expected);
  CHECK(converted(with_replaced(plain, " ", " \t")) == expected);
  CHECK(converted("* A title\n" + with_replaced(plain, "\n", " # π\n\n  ")) == expected);
  CHECK(converted(with_replaced(plain, "D0 K0S0 pi+ pi-", "{ D0\n\"K0S0\" pi+ pi-\n}")) == expected);

  const support::scratch_folder folder;
  folder.write("parts/terms.opt", plain);
  folder.write("parts/all.opt", "Import terms.opt");
  const std::string table = support::read_text(ampgen_table);
  folder.write("tables/mass_width.csv", "\xEF\xBB\xBF" + with_replaced(with_replaced(table, "\n", "\r\n"), ",", " , "));
  CHECK(amp::source_from_ampgen(folder.write("model.opt", "Import parts/all.opt"), folder / "tables") == expected);
}

TEST_CASE("what has no counterpart in AmpGen's options, or is wrong, is named with its line", "[ampgen]") {
  const std::string one = " 0 1 0.1 0 0 0.1";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"EventType D0 p+ pbar- pi0", "p+ has spin"},
      {"EventType D0 K0S0 pi+ pi0", "does not conserve charge"},
      {"EventType D0 K+ K- pi0", "no decay of D0 ends in these particles"},
      {"Particle::SpinFormalism Canonical", "Canonical spin formalism has no counterpart"},
      {"Type IncoherentSum", "IncoherentSum has no counterpart"},
      {"CouplingConstant::Coordinates Polar", "is cartesian or polar"},
      {"CouplingConstants::Coordinates polar", "did you mean 'CouplingConstant::Coordinates'"},
      {"D0{K0S0,f(0)(980)0[CoupledChannel]{pi+,pi-}}" + one, "CoupledChannel of f(0)(980)0 has no counterpart"},
      {"D0{K0S0,omega(782)0[BW.Other]{pi+,pi-}}" + one, "BW.Other of omega(782)0 has no counterpart"},
      {"D0{K0S0,omega(782)0[WidthSpline]{pi+,pi-}}" + one, "[WidthSpline] of omega(782)0 has no counterpart"},
      {"D0[D]{K0S0,omega(782)0{pi+,pi-}}" + one, "the vertex S_VS_D of D0"},
      {"D0{K0S0,omega(782)0[SBW]}" + one, "AmpGen ignores the options of omega(782)0[SBW]"},
      {"D0{K0{K0S0,rho(770)0{pi+,pi-}}}" + one, "a parent with one daughter"},
      {"Inco_D0{K0S0,omega(782)0{pi+,pi-}}" + one, "the prefix Inco_"},
      {"D0{K0S0,omega(783)0{pi+,pi-}}" + one, "did you mean 'omega(782)0'"},
      {"D0{K0S0,PiPi00[kMatrix.pole.0]{pi+,pi-}}" + one, "IS_p1_mass"},
      {"D0{K0S0,omega(782)0[GSpline]{pi+,pi-}}" + one, "omega(782)0::Spline N LOW HIGH"},
      {"D0{K0S0, omega(782)0{pi+,pi-}}" + one, "no space inside the decay"},
      {"D0{K0S0,omega(782)0{pi+,pi-}} 0 1,5 0.1 0 0 0.1", "a coupling reads"},
      {"D0{K0S0,omega(782)0{pi+,pi-}}_Re 0 1 0.1", "needs both its parts"},
      {"D0{K0S0,omega(782)0{pi+,pi-}" + one, "a { is not closed"},
      {"rho(770)0{rho(770)0}" + one + "\nD0{K0S0,rho(770)0}" + one, "lead back to themselves"},
      {repeated("D0{", 100) + "pi0" + repeated("}", 100) + one, "more than 32 states"},
      {"rho(770)0_mass 2 775 1", "needs a mass in GeV"},
      {"rho(770)0_mass 0.775", "a parameter reads"},
      {"rho(770)0_mass 2 nan 1", "a parameter reads"},
      {"rho(770)0_mass 4 0.775 0.1", "Blind has no counterpart"},
      {"rho(770)0_mass 0 0.775 0.1 0.8 0.9", "not within its limits"},
      {"rho(770)0_mass\xC2\xA0 2 0.775 0", "not plain ASCII"},
      {"rho(770)0_mass 2 0.775 0# comment", "touches a #"},
      {"rho(770)0_mass=0.775", "a space on either side"},
      {"rho(770)0_mass = 2 * m\nm 0 0.4 0.1", "function of a floating parameter"},
      {"rho(770)0_mass = m\nm = 0.7", "'m' is no number"},
      {"rho(770)0_mass = Secret ( key , 0 , 1 )", "'Secret' is no number"},
      {"rho(770)0_mass = 1 / 0", "not a finite number"},
      {"rho(770)0_mass = 1 +", "ends early"},
      {"rho(770)0_mass = " + repeated("( ", 40) + "1" + repeated(" )", 40), "nested more than 32 deep"},
      {"rho(770)0_mass = 1" + repeated(" * 1", 200), "more than 200 words"},
      {"ParticleProperties rho(770)0 colour red", "no 'colour'"},
      {"Import absent.opt", "there is no file absent.opt"},
      {"Import model.opt", "does one import itself"}};
  for (const auto& [lines, message] : cases) {
    INFO(lines);
    CHECK_THROWS_WITH(converted(options_with(lines)), has_text("model.opt, line 3: ") && has_text(message));
  }
  CHECK_THROWS_WITH(converted(std::string("E\0v\0", 4)), has_text("UTF-16"));

  const support::scratch_folder folder;
  const std::string semicolons = folder.write("table.csv", with_replaced(support::read_text(ampgen_table), ",", ";"));
  CHECK_THROWS_WITH(amp::source_from_ampgen(folder.write("model.opt", options_with("")), semicolons),
                    has_text("table.csv, line 2: a particle has 18 fields between commas"));
}

TEST_CASE("names in AmpGen's options stay text in the source", "[ampgen]") {
  const std::string source = converted(options_with("ParticlePropertiesList::Alias rho(770)0 x);exit(1);//\\\n"
                                                    "D0{K0S0,x);exit(1);//\\{pi+,pi-}} 2 1 0 2 0 0\nunused\\ 1"),
                                       "a\"\nexit(2);\\");
  CHECK_THAT(source, has_text("from_table::x_exit1_0[") && has_text("options a\"_exit(2);_.\n"));
  CHECK_THAT(source, !has_text("\\") && !has_text("exit(1)"));
}

TEST_CASE("from-ampgen prints the source or writes it, and keeps its input", "[ampgen]") {
  const support::scratch_folder folder;
  const std::string options = folder.write("model.opt", std::string(rho_term) + " 2 1 0 2 0 0");
  std::ostringstream out;
  std::ostringstream errors;
  const auto status_of = [&](std::vector<const char*> words) {
    words.insert(words.begin(), {"from-ampgen", options.c_str(), "--particles", ampgen_table});
    return amp::run_from_ampgen(static_cast<int>(words.size()), words.data(), out, errors);
  };
  const std::string file = folder / "model.cpp";
  CHECK(status_of({"--out", file.c_str()}) == 2);
  CHECK_THAT(errors.str(), has_text("there is no EventType"));
  CHECK(folder.file_count() == 1);
  CHECK(status_of({"--event-type", "D0 K0S0 pi+ pi-", "--out", options.c_str()}) == 2);
  CHECK(status_of({"--event-type", "D0 K0S0 pi+ pi-", "--out", file.c_str()}) == 0);
  CHECK(status_of({"--event-type", "D0 K0S0 pi+ pi-"}) == 0);
  CHECK(out.str() == converted(options_with("")));
  CHECK(support::read_text(file) == out.str());
}

TEST_CASE("a resonance of the wrong flavour gets a note", "[ampgen]") {
  const auto notes_with = [](const std::string& resonance) {
    const support::scratch_folder folder;
    std::vector<std::string> notes;
    amp::source_from_ampgen(
        folder.write("model.opt", "EventType D+ K- pi+ pi+\nD+{" + resonance + "{K-,pi+},pi+} 2 1 0 2 0 0\n"),
        ampgen_table, "", &notes);
    return amp::detail::joined(notes, "; ");
  };
  CHECK_THAT(notes_with("K*(1680)0"), has_text("K*(1680)0 changes its quarks"));
  CHECK(notes_with("K*(1680)bar0").empty());
}

TEST_CASE("what AmpGen passes over gets a note, and no file is replaced", "[ampgen]") {
  const support::scratch_folder folder;
  const std::string options = folder.write(
      "model.opt", options_with("D0{K+,K-} 0 1 0.1 0 139 0.1\nrho(770)0_Mass 0 0.7 0.1\n"
                                "CouplingConstant::Coordinates cartesian\nCouplingConstant::Coordinates polar"));
  const auto convert_to = [&](const std::string& file, int status) {
    const std::vector argv{"from-ampgen", options.c_str(), "--particles", ampgen_table, "--out", file.c_str()};
    std::ostringstream said;
    CHECK(amp::run_from_ampgen(static_cast<int>(argv.size()), argv.data(), said, said) == status);
    return said.str();
  };
  const std::string said = convert_to(folder / "model.cpp", 0);
  for (const char* part :
       {"line 3: D0{K+,K-} is left out", "rho(770)0_Mass", "line 6: this Coupling", "AngularUnits deg"})
    CHECK_THAT(said, has_text(part));

  const std::string edited = folder.write("model.cpp", "// edited");
  CHECK_THAT(convert_to(edited, 2), has_text("would replace"));
  CHECK(support::read_text(edited) == "// edited");
}
