#include <complex>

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
