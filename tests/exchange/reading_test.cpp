#include <complex>
#include <filesystem>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "support/events.hpp"
#include "support/files.hpp"
#include "support/serialised.hpp"

namespace {

using file_json = nlohmann::json;

amp::amplitude_model model_in(const file_json& own) { return amp::read_serialised_text(own.dump()); }

file_json& decay_in(file_json& own) { return own["distributions"][0]["decay_description"]; }

file_json without_checksums() {
  file_json own = support::scalar_document();
  own.erase("misc");
  return own;
}

/// With a vertex of the type ls for each of these.
file_json ls_chain(const char* weight, const char* topology, const char* spin,
                   const std::array<std::pair<int, const char*>, 2>& waves) {
  const file_json root = file_json::parse(topology);
  const file_json& pair = root[root[0].is_array() ? 0 : 1];
  const auto vertex = [&](const file_json& node, std::size_t k) {
    return file_json{{"node", node}, {"type", "ls"}, {"l", waves[k].first}, {"s", waves[k].second}};
  };
  return {{"name", topology},
          {"weight", weight},
          {"topology", root},
          {"propagators", file_json::array({{{"node", pair}, {"spin", spin}, {"parametrization", "R"}}})},
          {"vertices", file_json::array({vertex(root, 0), vertex(pair, 1)})}};
}

void set_particle(file_json& own, std::size_t index, const char* name, const char* spin, double mass) {
  file_json& kinematics = decay_in(own)["kinematics"];
  (index == 0 ? kinematics["initial_state"] : kinematics["final_state"][index - 1])
      .update({{"name", name}, {"spin", spin}, {"mass", mass}});
}

double intensity_at(const amp::amplitude_model& model, double mass23, double cosine) {
  return support::intensities(model, support::dalitz_event(model.process(), mass23, cosine))[0];
}

std::string published_file(const std::string& name) { return AMP_SHARED_DIR "/outside/serialised/" + name + ".json"; }

}  // namespace

TEST_CASE("a serialised chain has its closed form, in either order of the parent's daughters", "[exchange]") {
  file_json own = without_checksums();
  own["functions"] = file_json::parse(R"([
    {"name": "R", "type": "BreitWigner", "mass": 1.2, "width": 0.2, "ma": 0.3, "mb": 0.2, "l": 1, "d": 1.5},
    {"name": "B", "type": "BlattWeisskopf", "l": 1, "radius": 4}, {"name": "Q", "type": "MomentumPower", "l": 2}])");
  const auto momentum = [](double m, double a, double b) {
    return std::sqrt((m * m - (a + b) * (a + b)) * (m * m - (a - b) * (a - b))) / (2 * m);
  };
  const auto w = [&](double m) { return momentum(m, 0.3, 0.2) / m / (1 + std::pow(1.5 * momentum(m, 0.3, 0.2), -2)); };
  const std::complex<double> shape = 1.0 / std::complex(1.44 - 1.96, -1.2 * 0.2 * w(1.4) / w(1.2));
  const double radial = std::pow(momentum(1.4, 0.3, 0.2), 2) / std::sqrt(1 + std::pow(4 * momentum(3, 1.4, 0.5), -2));
  // dalitz_event has its angle against the spectator's flight. g(1, 1) is H = −1 one way round, and (−1)^(jb − λb) H
  // the other.
  for (const auto& [topology, sign] : {std::pair{"[[2,3],1]", -1.0}, {"[1,[2,3]]", 1.0}}) {
    file_json vector = ls_chain("0.5 + 2i", topology, "1", {{{1, "1"}, {1, "0"}}});
    vector["vertices"][0]["formfactor"] = "B";
    vector["vertices"][1]["formfactor"] = "Q";
    decay_in(own)["chains"] = {vector, ls_chain("1", "[[2, 3], 1]", "0", {{{0, "0"}, {0, "0"}}})};
    const double expected = std::norm(shape * (1.0 + sign * std::complex(0.5, 2.0) * radial * std::sqrt(3) * -0.6));
    CHECK_THAT(intensity_at(model_in(own), 1.4, 0.6), WithinRel(expected, 1e-12));
  }
}

TEST_CASE("a serialised photon has two helicities, and its checksum three", "[exchange]") {
  // 1 → 0 γ in an S wave has H = 1/√3 for each helicity.
  file_json own = support::scalar_document();
  set_particle(own, 0, "X", "1", 3);
  set_particle(own, 3, "g", "1", 0);
  decay_in(own)["chains"][0]["vertices"][0]["s"] = "1";
  const amp::amplitude_model model = model_in(own);
  const amp::event_table events = support::flat_events(model, 1);
  CHECK_THAT(support::intensities(model, events)[0],
             WithinRel(2.0 / 3 * 25 / (std::pow(2 - support::mass2_of(events, 0, {0, 1}), 2) + 1), 1e-12));
  CHECK(support::round_trip_error(model) < 1e-12);
}

TEST_CASE("the listed orderings of identical particles share a coupling, and are not summed again", "[exchange]") {
  for (const bool are_fermions : {false, true}) {
    const char* spin = are_fermions ? "1/2" : "0";
    const char* coupled = are_fermions ? "1" : "0";
    file_json own = without_checksums();
    set_particle(own, 1, "a", spin, 0.5);
    set_particle(own, 3, "c", spin, 0.5);
    const auto with = [&](const char* name, const char* second_weight) {
      decay_in(own)["kinematics"]["final_state"][2]["name"] = name;
      const std::array<std::pair<int, const char*>, 2> waves{{{are_fermions ? 1 : 0, coupled}, {0, spin}}};
      decay_in(own)["chains"] = {ls_chain("1 + 2i", "[[3,2],1]", spin, waves),
                                 ls_chain(second_weight, "[[1,2],3]", spin, waves)};
      return model_in(own);
    };
    const char* symmetric = are_fermions ? "-1 - 2i" : "1 + 2i";
    const amp::amplitude_model identical = with("a", symmetric);
    const amp::event_table events = support::flat_events(identical);
    CHECK(identical.term_names().size() == 1);
    CHECK(support::largest_difference(support::intensities(with("c", symmetric), events),
                                      support::intensities(identical, events)) < 1e-12);
    CHECK(support::round_trip_error(identical) < 1e-12);
    CHECK(with("a", "2 + 1i").process().text() == "X -> a b a_2");
  }
}

TEST_CASE("the checksums decide between the format's conventions", "[exchange]") {
  // At s = 1 the channel has 2q/√s = 0.8, and the closed one 0.75 i.
  file_json own = support::scalar_document();
  own["functions"][0] = file_json::parse(R"({"name": "R", "type": "MultichannelBreitWigner", "mass": 2, "channels": [
    {"gsq": 2.5, "ma": 0.3, "mb": 0.3, "l": 0, "d": 0}, {"gsq": 2, "ma": 0.625, "mb": 0.625, "l": 0, "d": 0}]})");
  for (const double mass : {2.0, 1.0}) {
    const std::complex<double> z = 1.0 / std::complex(3 + 1.5 * mass, -2 * mass);
    own["misc"]["amplitude_model_checksums"] = file_json::array(
        {{{"distribution", "R"},
          {"point", "mass"},
          {"value", amp::detail::number_text(z.real()) + " + " + amp::detail::number_text(z.imag()) + "i"}}});
    const amp::amplitude_model model = model_in(own);
    CHECK_THAT(support::intensities(
                   model, support::exchanged(
                              support::dalitz_event(
                                  {model.process().parent, {{.mass = 0.2}, {.mass = 0.3}, {.mass = 0.5}}}, 1, 0),
                              0, 2))[0],
               WithinRel(25 * std::norm(z), 1e-12));
  }

  // ½ → ½ 0 0 in S waves. The checksum is that of a Dalitz-plot decomposition with
  // the reference [[1, 2], 3], computed apart from amp.
  own = support::scalar_document();
  set_particle(own, 0, "X", "1/2", 3);
  set_particle(own, 1, "a", "1/2", 0.5);
  decay_in(own)["chains"] = {ls_chain("1", "[[1,2],3]", "1/2", {{{0, "1/2"}, {0, "1/2"}}}),
                             ls_chain("2", "[[3,1],2]", "1/2", {{{0, "1/2"}, {0, "1/2"}}})};
  own["misc"]["amplitude_model_checksums"][0]["value"] = 0.21920074889864363;
  const amp::amplitude_model model = model_in(own);
  const auto phase = [&](std::size_t t) { return model[model.term_names()[t] + ".phase"].value; };
  CHECK_THAT(std::cos(phase(0) - phase(1)), WithinAbs(-1, 1e-12));
}

TEST_CASE("later files have masses in a domain, momenta in a point, and named constants", "[exchange]") {
  file_json own = support::scalar_document();
  file_json domain = decay_in(own)["kinematics"];
  domain["type"] = "phase_space";
  own["domains"] = file_json::array({domain});
  decay_in(own)["kinematics"]["initial_state"].erase("mass");
  for (file_json& each : decay_in(own)["kinematics"]["final_state"]) each.erase("mass");
  own["functions"][0].update({{"expression", "1/(m2 - m_12_sq - i*g)"}, {"m2", 2}, {"g", 1}, {"unused", 3}});
  own["distributions"][0].erase("variables");
  const amp::event_table event =
      support::dalitz_event({{.mass = 3}, {{.mass = 0.2}, {.mass = 0.3}, {.mass = 0.5}}}, 2, 0.3);
  for (std::size_t k = 0; k < 3; ++k) {
    const auto p = event.momentum(0, k);
    own["parameter_points"][0]["final_state"].push_back(
        {{"index", 3 - k}, {"p", {{"E", p.E}, {"px", p.px}, {"py", p.py}, {"pz", p.pz}}}});
  }
  amp::amplitude_model model = model_in(own);
  CHECK_FALSE(model.has_parameter("R.unused"));
  CHECK_THAT(support::intensities(model.set("R.g", 4), support::exchanged(event, 0, 2))[0],
             WithinRel(25 / 20.0, 1e-12));
}

TEST_CASE("a serialised decay to four particles has its closed form", "[exchange]") {
  // 0 → V V with H(1, 1) alone, and V → 0 0: 9/4 sin²θ₁ sin²θ₂. With H(0, 0) = i beside it, the azimuths matter.
  file_json own = file_json::parse(R"({"distributions": [{"name": "model", "type": "HadronicUnpolarizedIntensity",
    "variables": [{"node": [1, 2], "mass_phi_costheta": ["m", "phi1", "cos1"]}, {"node": [3, 4], "mass_phi_costheta": ["m", "phi2", "cos2"]},
                  {"node": [[1, 2], [3, 4]], "mass_phi_costheta": ["M", "phi1", "cos2"]}],
    "decay_description": {"kinematics": {"initial_state": {"spin": "0", "mass": 3}, "final_state": []}, "chains": [
      {"weight": 1, "topology": [[1, 2], [3, 4]],
       "propagators": [{"node": [1, 2], "spin": "1", "parametrization": "V"}, {"node": [3, 4], "spin": "1", "parametrization": "V"}],
       "vertices": [{"node": [[1, 2], [3, 4]], "type": "helicity", "helicities": ["1", "1"]},
                    {"node": [1, 2], "type": "ls", "l": 1, "s": 0}, {"node": [3, 4], "type": "ls", "l": 1, "s": 0}]}]}}],
    "functions": [{"name": "V", "type": "Polynomial", "coefficients": [0.5, 0.5]}],
    "parameter_points": [{"name": "p", "parameters": [{"name": "m", "value": 1}, {"name": "M", "value": 3}, {"name": "phi1", "value": 0.4},
      {"name": "phi2", "value": 0.7}, {"name": "cos1", "value": 0.6}, {"name": "cos2", "value": -0.8}]}]})");
  for (int k = 1; k <= 4; ++k)
    decay_in(own)["kinematics"]["final_state"].push_back({{"index", k}, {"spin", "0"}, {"mass", 0.1 * k}});
  file_json longitudinal = decay_in(own)["chains"][0];
  longitudinal["weight"] = "1i";
  longitudinal["vertices"][0]["helicities"] = file_json::array({"0", "0"});
  decay_in(own)["chains"].push_back(longitudinal);
  const double expected = 9 * std::norm(0.8 * 0.6 / 2 * std::polar(1.0, 0.4 + 0.7) - std::complex(0.0, 0.6 * -0.8));
  own["misc"]["amplitude_model_checksums"].push_back({{"distribution", "model"}, {"point", "p"}, {"value", expected}});
  CHECK(model_in(own).floating_parameters().size() == 2);
  CHECK_THROWS_WITH(amp::serialised_text(model_in(own)),
                    has_text("the term 'V_V' cannot be serialised: it has 4 final particles"));
}

TEST_CASE("a fault in a serialised model is refused, with its place", "[exchange]") {
  const std::string decay = "/distributions/0/decay_description";
  const std::string chain = decay + "/chains/0";
  const std::vector<std::tuple<std::string, file_json, std::string>> faults{
      {chain + "/weight", "3.0 - 4.00001i", "the checksum of 'model' at 'event' is 5, and amp finds 5.000016"},
      {"/functions/0/expression", "1/(2 - σ + i)", "the checksum of 'R' at 'mass' is 0.5+0.5i, and amp finds 0.5-0.5i"},
      {"/functions/0/expression", "1/(2 - σ", "functions[0].expression of 'R': ')' is expected"},
      {"/functions/0/type", "KMatrix", "functions[0].type is \"KMatrix\""},
      {chain + "/weight", "3,0 - 4,0i", "chains[0].weight is \"3,0 - 4,0i\", and must be a complex number"},
      {chain + "/weight", "3 4i", "must be a complex number"},
      {chain + "/topology", file_json::parse("[[1, 1], 3]"), "topology[0] has a particle twice"},
      {chain + "/topology", file_json::parse("[[2, 1], 3]"), "vertices lacks the node [2, 1]"},
      {chain + "/propagators/0/parametrization", "r", "there is no function 'r'; did you mean 'R'?"},
      {chain + "/propagators/0/spin", "1/2", "cannot take the spin 1/2 to 0 and 0"},
      {chain + "/vertices/0/l", 1, "has l = 1 and s = 0"},
      {chain + "/vertices/0/formfactor", "R", "must be BlattWeisskopf or MomentumPower"},
      {decay + "/kinematics/initial_state/mass", 3000, "must be in GeV"},
      {decay + "/kinematics/initial_state/mass", 0.9, "too light"},
      {decay + "/kinematics/final_state/2/index", 1, "lacks the index 3"},
      {"/distributions/0/type", "HadronicPolarizedIntensity", "no place for a density matrix"},
      {"/parameter_points/0/parameters/0/value", 2.9, "outside the phase space"}};
  for (const auto& [place, value, fault] : faults) {
    file_json own = support::scalar_document();
    own[file_json::json_pointer(place)] = value;
    CHECK_THROWS_WITH(model_in(own), has_text(fault));
  }
  file_json singular = without_checksums();
  singular["functions"][0]["expression"] = "1/(s - s)";
  CHECK_THROWS_WITH(model_in(singular), has_text("the lineshape 'R' is not finite"));
  CHECK_THROWS_WITH(amp::read_serialised_text("{\n\"a\": 1,}"), has_text("this is not JSON: parse error at line 2"));
  CHECK_THROWS_WITH(amp::read_serialised_text(R"({"a": 1, "a": 2})"), has_text("the key \"a\" twice"));
  CHECK_THROWS_WITH(amp::read_serialised_text(std::string(100'000, '[')), has_text("nested over 100 deep"));
  CHECK_THROWS_WITH(amp::read_serialised_text(std::string("\xff\xfe{\0}\0", 6)), has_text("UTF-16"));
  CHECK_THROWS_WITH(amp::read_serialised("absent.json"), has_text("absent.json: No such file"));
  CHECK(amp::read_serialised_text("\xef\xbb\xbf" + support::scalar_document().dump() + "\r\n").term_names().size() ==
        1);
}

TEST_CASE("any one changed field gives an input_error, or a model with the same weight", "[exchange]") {
  const file_json sound = support::scalar_document();
  const file_json leaves = sound.flatten();
  const file_json values =
      file_json::parse(R"([null, true, -1, 0, 7, 1e300, 0.5, "", "1/2", "x", [], [[]], {}, [1, 2]])");
  std::mt19937 random(20);
  int refused = 0;
  for (int trial = 0; trial < 600; ++trial) {
    file_json::json_pointer place(std::next(leaves.begin(), static_cast<int>(random() % leaves.size())).key());
    if (random() % 3 == 0) place = place.parent_pointer();
    file_json own = sound;
    own[place] = values[random() % values.size()];
    INFO(place.to_string() << " = " << own[place]);
    try {
      const amp::amplitude_model model = model_in(own);
      CHECK_THAT(model.parameters().front().value, WithinRel(5.0, 1e-12));
    } catch (const amp::input_error&) {
      ++refused;
    }
  }
  CHECK(refused > 300);
}

TEST_CASE("the published serialised models have their 49 checksums", "[.][shared]") {
  std::size_t count = 0;
  for (const char* name : {"lc2ppik-lhcb-2683025", "lb2pkg-lhcb-2765817", "x2pipipi-compass-1391643"}) {
    const amp::serialised_contents contents = amp::inspect_serialised(published_file(name));
    for (const amp::checksum& each : contents.checksums) CHECK(each.error() < 1e-13);
    count += contents.checksums.size();
    for (const std::string& each : contents.distributions)
      CHECK(support::round_trip_error(amp::read_serialised(published_file(name), each)) < 1e-12);
  }
  CHECK(count == 49);

  // With the photon's two helicities, at the points of its checksums.
  const amp::amplitude_model Lb = amp::read_serialised(published_file("lb2pkg-lhcb-2765817"));
  amp::reaction reversed = Lb.process();
  std::ranges::rotate(reversed.final_state, reversed.final_state.begin() + 2);
  for (const auto& [mass, cosine, expected] : {std::tuple{1.797004885914337, -0.226, 645.4889975356},
                                               {4.889261075050094, -0.626, 26.7603387035},
                                               {3.477099115642233, 0.574, 38.2830674184}}) {
    const amp::event_table event =
        support::exchanged(support::exchanged(support::dalitz_event(reversed, mass, -cosine), 0, 1), 1, 2);
    CHECK_THAT(support::intensities(Lb, event)[0], WithinRel(expected, 1e-11));
  }
  const amp::amplitude_model waves = amp::read_serialised(published_file("x2pipipi-compass-1391643"), "1");
  CHECK(waves.floating_parameters().size() == 14);  // eight waves, in two orderings each
}
