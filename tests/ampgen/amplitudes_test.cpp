// Each NAME.converted is what the converter writes for NAME.opt. It is compiled here, and compared with AmpGen.
#include <complex>
#include <sstream>

#include <amp/amp.hpp>
#include <amp/exchange/ampgen.hpp>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace {

std::filesystem::path ampgen_file(const std::string& name) {
  return std::filesystem::path(AMP_SOURCE_DIR) / "tests/ampgen" / name;
}

void check_against_ampgen(const amp::model_expression auto& model, const std::string& name) {
  CHECK(amp::source_from_ampgen(ampgen_file(name + ".opt"), ampgen_file("particles.csv")) ==
        support::read_text(ampgen_file(name + ".converted")));
  const auto amplitude = model.bind();
  std::istringstream figures(support::read_text(ampgen_file(name + ".amplitudes")));
  std::string heading;
  std::getline(figures, heading);
  for (int event = 0; event < 12; ++event) {
    std::array<amp::four_vector<double>, std::remove_cvref_t<decltype(model)>::channel_type::size> momenta{};
    for (auto& p : momenta) figures >> p.E >> p.px >> p.py >> p.pz;
    double re = 0;
    double im = 0;
    REQUIRE(figures >> re >> im);
    CHECK(std::abs(amplitude(momenta) / std::complex(re, im) - 1.0) < 1e-11);
  }
}

/// In place of amp::run.
constexpr auto checker_of = [](const char* name) {
  return [name](const auto& model, int /*argc*/, char** /*argv*/) {
    check_against_ampgen(model, name);
    return 0;
  };
};

namespace three_bodies {
const auto run = checker_of("three_bodies");
#include "three_bodies.converted"
}  // namespace three_bodies

namespace four_bodies {
const auto run = checker_of("four_bodies");
#include "four_bodies.converted"
}  // namespace four_bodies

namespace five_bodies {
const auto run = checker_of("five_bodies");
#include "five_bodies.converted"
}  // namespace five_bodies

}  // namespace

TEST_CASE("converted ties, aliases and lineshapes give AmpGen's amplitudes", "[ampgen]") {
  three_bodies::main(0, nullptr);
}

TEST_CASE("converted cascades, sums and conjugates give AmpGen's amplitudes", "[ampgen]") {
  four_bodies::main(0, nullptr);
}

TEST_CASE("converted vertices of five bodies give AmpGen's amplitudes", "[ampgen]") { five_bodies::main(0, nullptr); }
