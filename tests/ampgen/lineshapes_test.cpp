// Their values are held to AmpGen's in amplitudes_test.cpp.
#include <amp/analysis/generate.hpp>

#include "support/derivatives.hpp"
#include "support/models.hpp"

TEST_CASE("AmpGen's lineshapes have exact derivatives", "[ampgen]") {
  constexpr auto D = channel(D0).to(K_S, pi_plus, pi_minus);
  const auto term = [&](const auto& shape, const char* name) {
    return coupling(1, 0.5).fixed() * D(f0_980[shape](pi_plus, pi_minus).named(name), K_S);
  };
  k_matrix matrix = pipi_s_wave_ampgen();
  matrix.epsilon = 0.05;
  amplitude_model model =
      term(normalised(spline_width({0.2, 1.5, {0.1, 0.7, 1.0}}, {{0.2, 1.5, {0.1, 0.0, 0.05}}})), "spline") +
      term(flatte_ampgen({phase_space(pi_plus, pi_minus), phase_space(K_plus, K_minus), false, true})(0.95), "flatte") +
      term(gounaris_sakurai_ampgen(0.775, 0.15), "gs") + term(bugg_ampgen, "bugg") +
      term(matrix({.poles = {not_produced, coupling(1, 0).fixed()}}), "matrix");
  for (const char* name : {"spline.mass", "spline.width", "flatte.mass", "flatte.g", "gs.mass", "gs.width", "bugg.mass",
                           "bugg.alpha", "matrix.mass2", "matrix.g2_2"})
    model.release(name);
  likelihood function(model, {{generate(model, 203), generate(model, 701, {.flat = true})}});
  support::check_derivatives(function);
}

TEST_CASE("a production that is left out has no parameter, and one must be left", "[ampgen]") {
  const auto shape = pipi_s_wave()({.poles = {not_produced, coupling(1, 0)}, .channels = {not_produced}});
  std::vector<std::string> names;
  shape.for_each([&](const auto& part) { names.push_back(part.weight.couplings.at(0).name()); });
  CHECK(names == std::vector<std::string>{"_beta2"});
  CHECK_THROWS_WITH(pipi_s_wave()({.poles = {not_produced}}), has_text("needs a production coupling"));
  CHECK_THROWS_WITH(normalised(bugg), has_text("a mass and a width"));
}
