#include "support/derivatives.hpp"
#include "support/peaks.hpp"

using support::free;
using support::mass;

namespace {

/// ∫ f(x − y) G(y − shift) dy by a fine sum, normalised over the range by another.
double smeared(const std::function<double(double)>& f, double x, double shift, double width) {
  const auto at = [&](double point) {
    double sum = 0;
    for (double y = -7 * width; y < 7 * width; y += 2e-6)
      sum += f(point - shift - y) * std::exp(-0.5 * square(y / width));
    return sum;
  };
  double total = 0;
  for (int k = 0; k < 200; ++k) total += at(mass.low + (k + 0.5) * mass.width() / 200) * mass.width() / 200;
  return at(x) / total;
}

}  // namespace

TEST_CASE("a convolved Gaussian is a wider one, in sums and products too", "[spectrum]") {
  const auto gaussian = [](const observable& x, double mean, double sigma) { return shapes::gaussian(x, mean, sigma); };
  const shape narrow = gaussian(mass, 1.96, 0.006);
  const shape wide = gaussian(mass, 1.962, 0.01);
  const shape sum = shapes::sum(0.3, narrow, gaussian(mass, 1.97, 0.006)).convolved(0.002, 0.008);
  const shape plane = (narrow * gaussian(support::other_mass, 0.54, 0.005)).convolved({{0.002, 0.008}, {0, 0.012}});
  const shape tilted = shapes::formula(mass, support::other_mass, [](auto x, auto y) {
                         return exp(-0.5 * (square((x - 1.96) / 0.006) + square((y - 0.54) / 0.005)));
                       }).convolved({{0.002, 0.008}, {0, 0.012}});
  for (const double x : {1.93, 1.96, 1.975}) {
    CHECK_THAT(narrow.convolved(0.002, 0.008)({x}), WithinRel(wide({x}), 1e-7));
    CHECK_THAT(narrow.convolved(0.001, 0.0048).convolved(0.001, 0.0064)({x}), WithinRel(wide({x}), 1e-7));
    CHECK_THAT(sum({x}), WithinRel(0.3 * wide({x}) + 0.7 * gaussian(mass, 1.972, 0.01)({x}), 1e-7));
    const double expected = wide({x}) * gaussian(support::other_mass, 0.54, 0.013)({0.55});
    CHECK_THAT(plane({x, 0.55}), WithinRel(expected, 1e-7));
    CHECK_THAT(tilted({x, 0.55}), WithinRel(expected, 1e-3));
  }
}

TEST_CASE("narrow peaks, edges and what lies beyond the range are convolved right", "[spectrum]") {
  const auto cauchy = [](auto x) { return 1.0 / (square(x - 1.97) + square(2e-5)); };
  const auto argus = [](double x) {
    return x < 2 ? x * std::sqrt(1 - x * x / 4) * std::exp(-20 * (1 - x * x / 4)) : 0;
  };
  const auto falling = [](double x) { return std::exp(-30 * (x - 2)); };
  for (const double x : {1.901, 1.968, 2.003}) {
    CHECK_THAT(shapes::formula(mass, cauchy).convolved(0, 0.004)({x}), WithinRel(smeared(cauchy, x, 0, 0.004), 2e-3));
    CHECK_THAT(shapes::argus(mass, 2, -20).convolved(0.001, 0.004)({x}),
               WithinRel(smeared(argus, x, 0.001, 0.004), 1e-4));
    CHECK_THAT(shapes::exponential(mass, -30).convolved(0, 0.004)({x}), WithinRel(smeared(falling, x, 0, 0.004), 1e-4));
  }
}

TEST_CASE("a convolved shape has exact derivatives by its own parameters and its resolution", "[spectrum]") {
  const auto breit_wigner_of = [](auto x, auto pole, auto width) {
    return 1.0 / (square(x - pole) + square(width / 2.0));
  };
  const shape peak = shapes::formula(mass, breit_wigner_of, free("pole", 1.97), free("width", 0.01))
                         .convolved(free("shift", 0.001), free("sigma", 0.004));
  const spectrum part("peak", free("signal", 500) * peak + free("flat", 100) * shapes::chebyshev(mass));
  yield_likelihood function(part, support::sources_of(generate(part)));
  support::check_derivatives(function);
}
