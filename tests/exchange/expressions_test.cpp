#include <complex>
#include <functional>
#include <numbers>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <amp/exchange/parsed_lineshape.hpp>

#include "support/catch.hpp"

namespace {

using plain_complex = std::complex<double>;

plain_complex parsed_value(const std::string& text, double s) {
  const auto shape = amp::parsed_lineshape(text);
  const auto z = shape.formula.program->at<double, 1>([s](std::size_t) { return s; }, 1, std::span<const double>{})[0];
  return {z.re, z.im};
}

/// A text, and its value at s = 1.3 by std::complex.
std::pair<std::string, plain_complex> random_expression(std::mt19937& random, int depth) {
  const unsigned choice = random() % (depth == 0 ? 3 : 9);
  const int digit = 1 + static_cast<int>(random() % 3);
  if (choice == 0) return {"σ", 1.3};
  if (choice == 1) return {std::to_string(digit) + ".5", digit + 0.5};
  if (choice == 2) return {"(σ + " + std::to_string(digit) + "im)", {1.3, 1.0 * digit}};
  const auto [a, x] = random_expression(random, depth - 1);
  if (choice == 3) return {"sqrt(abs(" + a + ") + i)", std::sqrt(plain_complex(std::abs(x), 1))};
  if (choice == 4) return {"(" + a + "^2)", x * x};
  const auto [b, y] = random_expression(random, depth - 1);
  if (choice == 5) return {"(" + a + " + " + b + ")", x + y};
  if (choice == 6) return {"(" + a + " - " + b + "*" + a + ")", x - y * x};
  if (choice == 7) return {"(" + a + "*" + b + ")", x * y};
  return {"(" + a + "/(1 + abs2(" + b + ") - i))", x / plain_complex(1 + std::norm(y), -1)};
}

}  // namespace

TEST_CASE("an expression has Julia's precedence and the principal branches", "[exchange]") {
  constexpr double pi = std::numbers::pi;
  const plain_complex z(4, 1);
  const std::vector<std::pair<std::string, plain_complex>> at_four{
      {"-s^2", -16},
      {"2^-1 + s**2", 16.5},
      {"2^3^2", 512},
      {"8/s/2 - 1 - 2", -2},
      {"1/2s", 0.125},
      {"2s^2", 32},
      {"2(s + 1)", 10},
      {"1.5e1im − m_23_sq", {-4, 15}},
      {"sqrt(-σ)", {0, 2}},
      {"sqrt(-(σ + 0*i))", {0, 2}},
      {"log(-(s + 0*i)/4)", {0, pi}},
      {"(-s)^3", -64},
      {"(-s)^1.5", {0, -8}},
      {"s^0.3", std::pow(4, 0.3)},
      {"(s + i)^(s*i)", std::pow(z, plain_complex(0, 4))},
      {"(s - 4)^0.3", 0},
      {"1/(1 + exp(1000*s))", 0},
      {"sign(3 - s) + 2*sign(s - 4)", -1},
      {"conj(s + i)*imag(s*i)", {16, -4}},
      {"angle(s + i)", std::arg(z)},
      {"log10(25*s) + pi", 2 + pi},
      {"sin(s + i)", std::sin(z)},
      {"cos(s) + tan(s)", std::cos(4) + std::tan(4)},
      {"sinh(s) - cosh(s) + tanh(s)", std::tanh(4) - std::exp(-4)},
      {"atan(-s)", std::atan(-4)},
      {"asin(s/5) + 2*acos(-s/5)", std::asin(0.8) + 2 * std::acos(-0.8)}};
  for (const auto& [text, expected] : at_four) {
    INFO(text << " is " << parsed_value(text, 4));
    CHECK(std::abs(parsed_value(text, 4) - expected) <= 1e-14 * std::abs(expected));
  }
}

TEST_CASE("random expressions have the values of std::complex", "[exchange]") {
  std::mt19937 random(20);
  for (int k = 0; k < 300; ++k) {
    const auto [text, expected] = random_expression(random, 4);
    INFO(text);
    REQUIRE(std::abs(parsed_value(text, 1.3) - expected) <= 1e-12 * (1 + std::abs(expected)));
  }
}

TEST_CASE("a bad expression is refused, with its fault", "[exchange]") {
  std::string many = "s";
  for (int k = 1; k < 11'000; ++k) many += "+s/" + std::to_string(k);
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "a number, a name or '(' is expected at character 1"},
      {"1/(σ - 2", "')' is expected at character 9"},
      {"s)", "')' too many"},
      {"s; 2", "one of + - * / ^ is expected at character 2"},
      {"run(s)", "'run' is no function"},
      {"2*m_12", "'m_12' is neither a parameter nor the squared mass"},
      {"m_12_sq*m_23_sq", "one squared mass"},
      {"s*1e999", "out of range"},
      {"s + 1/0", "not a finite number"},
      {std::string(50'000, '(') + "s", "nested over 100 deep"},
      {std::string(50'000, '-') + "s", "nested over 100 deep"},
      {"s" + std::string(300'000, ' '), "at most 200000"},
      {many, "over 20000 operations"}};
  for (const auto& [text, fault] : faults) CHECK_THROWS_WITH(amp::parsed_lineshape(text), has_text(fault));
  CHECK_THROWS_WITH(amp::parsed_lineshape("s", {amp::param("g", 1)}), has_text("does not use the parameter 'g'"));
}
