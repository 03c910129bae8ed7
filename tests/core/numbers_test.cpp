#include <complex>
#include <numbers>

#include <amp/core/column.hpp>
#include <amp/core/functions.hpp>
#include <amp/core/sobol.hpp>

#include "support/catch.hpp"

using namespace amp;

namespace {

double lane_of(pack x, std::size_t lane) {
  detail::column values{};
  values.store(0, x);
  return values.lanes[lane];
}

pack differing_lanes(double first, double step) {
  detail::column values{};
  for (std::size_t lane = 0; lane < pack::size; ++lane) values.lanes[lane] = first + step * static_cast<double>(lane);
  return values.load(0);
}

/// f(a, b, x) with duals for a and b and a pack for x, against f on plain doubles and its finite differences.
void check_dual(const auto& f) {
  const double a = 0.7;
  const double b = 1.3;
  const double h = 1e-4;
  const pack x = differing_lanes(0.21, 0.093);
  const dual<pack, 2> result = f(dual<double, 2>(a, {1, 0, 0, 0, 0}), dual<double, 2>(b, {0, 1, 0, 0, 0}), x);
  const dual<pack, 1> first = f(dual<double, 1>(a, {1, 0}), dual<double, 1>(b, {0, 1}), x);
  for (std::size_t lane = 0; lane < pack::size; ++lane) {
    const auto at = [&](int i, int j) { return f(a + i * h, b + j * h, lane_of(x, lane)); };
    const std::array expected{(at(1, 0) - at(-1, 0)) / (2 * h), (at(0, 1) - at(0, -1)) / (2 * h),
                              (at(1, 0) - 2 * at(0, 0) + at(-1, 0)) / (h * h),
                              (at(1, 1) - at(1, -1) - at(-1, 1) + at(-1, -1)) / (4 * h * h),
                              (at(0, 1) - 2 * at(0, 0) + at(0, -1)) / (h * h)};
    CHECK_THAT(lane_of(result.value, lane), WithinAbs(at(0, 0), 1e-13));
    for (std::size_t k = 0; k < 5; ++k) CHECK_THAT(lane_of(result.d[k], lane), WithinAbs(expected[k], 2e-6));
    for (std::size_t k = 0; k < 2; ++k) CHECK_THAT(lane_of(first.d[k], lane), WithinAbs(expected[k], 2e-6));
  }
}

}  // namespace

TEST_CASE("duals differentiate every function twice, in every lane", "[core]") {
  check_dual([](auto a, auto b, auto x) { return (2 * a - x) * (b + 1) / (3 + a * b * x) - a / x; });
  check_dual([](auto a, auto b, auto x) { return sqrt(a * x + b) * exp(-a * b * x) + log(a + b * x); });
  check_dual([](auto a, auto b, auto x) { return sin(a * b * x) * cos(a - b * x) + tan(a * x) * tanh(b * x * a); });
  check_dual([](auto a, auto b, auto x) { return atan(a * b * x) + atan2(a * x, x - b) + abs(a * b * x - 0.5); });
  check_dual([](auto a, auto b, auto x) { return pow(a * x + b, 1.5) + pow(a + x, b) + pow(x, a) + pow(a * b, 2); });
  check_dual([](auto a, auto b, auto x) { return select(x > 0.25, a * b, 2 * x) + at_least(a * x, 0.3); });
  check_dual([](auto a, auto b, auto x) { return imag(sqrt(x - b + 1_i * a) / (1 - 1_i * a * x) + exp(1_i * a * b)); });
  check_dual([](auto a, auto b, auto x) {
    return asin(a * x) * acos(x / b) + sinh(a * b * x) / cosh(b * x) + erf(a * b * x);
  });
  check_dual([](auto a, auto b, auto x) { return min(a * x, 0.3) * max(b, 3 * x) + imag(pow(x - 1_i * a, b)); });
  check_dual([](auto a, auto b, auto x) { return select((x > 0.25 && a < b) || !(x < 0.8), a * x, b); });
  check_dual([](auto a, auto b, auto x) { return pow(x - a, 2 + 0 * b) + pow(x - b, 3 + 0 * a); });
  check_dual([](auto a, auto b, auto x) { return b / (1 + exp((x - a) * 1e4)); });
  check_dual([](auto a, auto b, auto x) {
    auto z = a * x + 1_i;
    z += b;
    z *= x;
    z /= 2 + 1_i * b;
    return real(z -= 1);
  });
  check_dual([](auto a, auto b, auto x) { return norm(log(polar(a, 2 * b) * x) - 2.5_i); });
}

TEST_CASE("a dual's square root is finite at zero", "[core]") {
  const auto root = sqrt(dual<double, 2>(0, {1, 0, 0, 0, 0}));
  CHECK(std::ranges::all_of(root.d, [](double d) { return d == 0; }));
}

TEST_CASE("complex functions agree with the standard library in every quadrant", "[core]") {
  const double re = GENERATE(-2.0, -1e-3, 0.0, 0.5);
  const double im = GENERATE(-1.5, 0.0, 0.25);
  const auto same = [](amp::complex<double> z, std::complex<double> expected) {
    CHECK(std::abs(std::complex(z.re, z.im) - expected) < 1e-14 * (1 + std::abs(expected)));
  };
  const amp::complex z(re, im);
  const std::complex expected(re, im);
  same(sqrt(z), std::sqrt(expected));
  same(complex_sqrt(re), std::sqrt(std::complex(re, 0.0)));
  same(exp(z) / (2 + 1_i - z), std::exp(expected) / (std::complex(2.0, 1.0) - expected));
}

TEST_CASE("functions of packs are the standard library's at 0, 1 and infinity", "[core]") {
  const std::array points{0.0, -0.0, 1.0, -1.0, 2.0, -3.0, 0.5, HUGE_VAL, -HUGE_VAL};
  const auto check = [&](const char* name, const auto& f) {
    for (const double a : points) {
      for (const double b : points) {
        CAPTURE(name, a, b);
        const double expected = f(a, b);
        const dual<double, 2> varied(b, {1, 0, 0, 0, 0});
        for (const pack found : {f(pack(a), pack(b)), value_of(f(pack(a), varied))}) {
          const double value = lane_of(found, pack::size - 1);
          CAPTURE(value, expected);
          CHECK((value == expected || std::abs(value - expected) < 1e-14 * (1 + std::abs(value)) ||
                 (std::isnan(value) && std::isnan(expected))));
        }
      }
    }
  };
  check("atan2", [](auto a, auto b) { return atan2(a, b); });
  check("pow", [](auto a, auto b) { return pow(a, b); });
  const auto check_one = [&](const char* name, const auto& f) {
    check(name, [&](auto a, auto b) { return f(select(a < 9.0, b, b)); });
  };
  check_one("sqrt", [](auto x) { return sqrt(x); });
  check_one("log", [](auto x) { return log(x); });
  check_one("exp", [](auto x) { return exp(x); });
  check_one("atan", [](auto x) { return atan(x); });
  check_one("asin", [](auto x) { return asin(x); });
  check_one("acos", [](auto x) { return acos(x); });
  check_one("tanh", [](auto x) { return tanh(x); });
  check_one("sinh", [](auto x) { return sinh(x); });
  check_one("erf", [](auto x) { return erf(x); });
  check_one("erfc", [](auto x) { return erfc(x); });
}

TEST_CASE("derivatives stay finite on a threshold", "[core]") {
  const dual<double, 2> a(0.7, {1, 0, 0, 0, 0});
  const dual<double, 2> b(2, {0, 1, 0, 0, 0});
  const pack q = 0.0;
  const auto check = [](const dual<pack, 2>& found, double value, const std::array<double, 5>& derivatives = {}) {
    CHECK_THAT(lane_of(found.value, 0), WithinAbs(value, 1e-15));
    for (std::size_t k = 0; k < 5; ++k) CHECK_THAT(lane_of(found.d[k], 0), WithinAbs(derivatives[k], 1e-15));
  };
  check(atan2(a * q, b * q), 0);
  check(arg(a * q + 1_i * q), 0);
  check(atan(a / q) + atan2(a / q, b), std::numbers::pi);
  check(exp(-a / q) + erfc(a / q) + tanh(b / q) + erf(b / q), 2);
  check(pow(a * q, 0) + pow(q, b - 2) + pow(q, a) + pow(a * q, b), 2);
  check(real(pow(a * q + 0_i, 0) + pow(a * q + 0_i, 1.5) + pow(q, a + 1_i) + pow(q, 0_i * b) + sqrt(a * q + 0_i)), 2);
  const auto zero = a - 0.7 + q;
  check(pow(zero, 1), 0, {1, 0, 0, 0, 0});
  check(pow(zero, b - 1), 0, {1, 0, 0, 0, 0});
  check(pow(zero, 2), 0, {0, 0, 2, 0, 0});
  check(pow(zero, b), 0, {0, 0, 2, 0, 0});
}

TEST_CASE("a std::complex mixes with every number, on either side", "[core]") {
  const std::complex c(0.3, -1.2);
  const auto check = [&](auto x, std::complex<double> plain) {
    const auto same = [](const auto& z, std::complex<double> expected) {
      const amp::complex<dual<pack, 1>> found = z;
      CHECK(std::abs(std::complex(lane_of(found.re.value, 0), lane_of(found.im.value, 0)) - expected) < 1e-14);
    };
    same((c + x) * (x + c), (c + plain) * (c + plain));
    same(c - x, c - plain);
    same(x - c, plain - c);
    same(c * x + x * square(c), c * plain * (1.0 + c));
    same(c / x, c / plain);
    same(x / c, plain / c);
    same(pow(1.0 * x, c), std::pow(plain, c));
    same(pow(c, 1.0 * x), std::pow(c, plain));
    same(select(pack(1) > 0.0, c, x) + 2 * select(false, c, x), c + 2.0 * plain);
    auto z = x + 0_i;
    same((((z += c) *= c) -= 1) /= c, ((plain + c) * c - 1.0) / c);
  };
  check(2, 2);
  check(0.7, 0.7);
  check(pack(0.7), 0.7);
  check(dual<double, 1>(0.7), 0.7);
  check(0.7 + 0.2_i, {0.7, 0.2});
  check(dual<pack, 1>(0.7) + 0.2_i, {0.7, 0.2});
  check_dual([c](auto a, auto b, auto x) { return imag(c * a / (b * x - c) + pow(a * x, c) + pow(c, b * x)); });
}

TEST_CASE("the first two Sobol coordinates form a net, and each later one is stratified", "[core]") {
  constexpr unsigned bits = 8;
  const auto points_of = [](std::size_t dimension) {
    std::vector<std::uint64_t> points(1U << bits);
    const detail::sobol_coordinate coordinate(dimension);
    coordinate.fill(256, std::span(points).first(100));
    coordinate.fill(356, std::span(points).subspan(100));
    return points;
  };
  const auto x = points_of(0);
  for (std::size_t dimension = 1; dimension < 14; ++dimension) {
    const auto y = points_of(dimension);
    for (unsigned x_bits = 0; x_bits < (dimension == 1 ? bits : 1); ++x_bits) {
      std::vector<int> counts(1U << bits);
      for (std::size_t k = 0; k < x.size(); ++k) {
        ++counts[((x[k] >> (64 - bits)) >> (bits - x_bits) << (bits - x_bits)) | (y[k] >> (64 - bits + x_bits))];
      }
      CHECK(std::ranges::count(counts, 1) == 1 << bits);
    }
  }
}
