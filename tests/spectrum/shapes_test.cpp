#include <functional>

#include <boost/math/quadrature/tanh_sinh.hpp>

#include "support/peaks.hpp"

using support::mass;
using support::normal_density;
using support::other_mass;

namespace {

/// Piece by piece, so that a kink costs little.
double area_under(const std::function<double(double)>& f, double low, double high) {
  static boost::math::quadrature::tanh_sinh<double> rule(6);
  double total = 0;
  for (int k = 0; k < 140; ++k)
    total += rule.integrate(f, std::lerp(low, high, k / 140.0), std::lerp(low, high, (k + 1) / 140.0));
  return total;
}

double share_of(const shape& form, const observables& window) {
  return yield_model(spectrum("s", 1 * form)).value_of(form.share_in(window));
}

double crystal_ball_by_hand(double t, double alpha, double n) {
  if (t > -alpha) return std::exp(-t * t / 2);
  return std::pow(n / alpha, n) * std::exp(-alpha * alpha / 2) * std::pow(n / alpha - alpha - t, -n);
}

double argus_by_hand(double x, double slope, double power) {
  const double u = 1 - square(x / 2.02);
  return u > 0 ? x * std::pow(u, power) * std::exp(slope * u) : 0;
}

}  // namespace

TEST_CASE("each shape is its formula, normalised over the range", "[spectrum]") {
  const auto check = [](const shape& form, const std::function<double(double)>& formula) {
    INFO(form.description());
    const double total = area_under(formula, 1.9, 2.04);
    for (const double x : {1.9, 1.93, 1.961, 1.97, 2.0, 2.04})
      CHECK_THAT(form({x}), WithinRel(formula(x) / total, 1e-9));
    CHECK_THAT(share_of(form, mass.between(1.92, 1.99)), WithinRel(area_under(formula, 1.92, 1.99) / total, 1e-8));
  };
  const auto gauss = [](double x) { return normal_density(x, 1.968, 0.02); };
  check(shapes::gaussian(mass, 1.968, 0.02), gauss);
  check(shapes::gaussian(mass, 2.3, 0.02), [](double x) { return normal_density(x, 2.3, 0.02); });
  check(shapes::double_gaussian(mass, 1.968, 0.005, 0.009, 0.3),
        [](double x) { return 0.3 * normal_density(x, 1.968, 0.005) + 0.7 * normal_density(x, 1.968, 0.009); });
  for (const double n : {0.5, 1.0, 1.01, 6.0}) {
    check(shapes::crystal_ball(mass, 1.968, 0.01, 1.2, n),
          [n](double x) { return crystal_ball_by_hand((x - 1.968) / 0.01, 1.2, n); });
    check(shapes::crystal_ball(mass, 1.968, 0.01, -1.2, n),
          [n](double x) { return crystal_ball_by_hand((1.968 - x) / 0.01, 1.2, n); });
  }
  check(shapes::chebyshev(mass, {0.3, -0.2, 0.1, 0.05}), [](double x) {
    const double angle = std::acos(std::clamp((x - 1.97) / 0.07, -1.0, 1.0));
    return 1 + 0.3 * std::cos(angle) - 0.2 * std::cos(2 * angle) + 0.1 * std::cos(3 * angle) +
           0.05 * std::cos(4 * angle);
  });
  for (const double slope : {-600.0, -0.5, 0.0, 20.0})
    check(shapes::exponential(mass, slope), [slope](double x) { return std::exp(slope * (x - 2)); });
  for (const double slope : {-200.0, 0.0, 15.0}) {
    for (const double power : {0.5, 1.3})
      check(shapes::argus(mass, 2.02, slope, power), [=](double x) { return argus_by_hand(x, slope, power); });
  }
  check(shapes::formula(
            mass, [](auto x, auto width) { return 1.0 / (square(x - 1.9683) + square(width)); }, 1e-4),
        [](double x) { return 1 / (square(x - 1.9683) + 1e-8); });
  check(shapes::gaussian(mass, 1.968, 0.02) * shapes::exponential(mass, 30),
        [&](double x) { return gauss(x) * std::exp(30 * x); });
}

TEST_CASE("a shape in two observables is normalised over both", "[spectrum]") {
  const shape product = shapes::gaussian(mass, 1.968, 0.008) * shapes::gaussian(other_mass, 0.547, 0.01);
  CHECK_THAT(product({1.96, 0.55}),
             WithinRel(normal_density(1.96, 1.968, 0.008) * normal_density(0.55, 0.547, 0.01), 1e-12));
  CHECK_THAT(share_of(product, {other_mass.between(0.537, 0.557), mass.between(1.968, 2.04)}),
             WithinAbs(0.682689492 / 2, 1e-9));
  const shape correlated = shapes::formula(
      mass, other_mass,
      [](auto x, auto y, auto rho) {
        const auto u = (x - 1.968) / 0.008;
        const auto v = (y - 0.547) / 0.01;
        return exp(-(u * u + v * v - 2 * rho * u * v) / (2 * (1 - rho * rho)));
      },
      0.6);
  CHECK_THAT(correlated({1.968, 0.547}), WithinRel(1 / (2 * std::numbers::pi * 0.008 * 0.01 * 0.8), 1e-8));
  // The chance of one quadrant is 1/4 + asin(ρ)/2π.
  CHECK_THAT(share_of(correlated, {mass.between(1.968, 2.04), other_mass.between(0.547, 0.63)}),
             WithinAbs(0.25 + std::asin(0.6) / (2 * std::numbers::pi), 1e-8));
}

TEST_CASE("a histogram has its sample's counts, and its convolution is that of steps", "[spectrum]") {
  const data_table sample{{{"m", {1.87, 1.955, 1.961, 1.965, 1.969, 1.975}}, {"weight", {4, 1, 1, 2, 1, 3}}}};
  const shape steps = shapes::histogram(mass, sample, {14});
  CHECK_THAT(steps({1.9601}), WithinRel(4 / 8.0 / 0.01, 1e-12));
  CHECK_THAT(share_of(steps, mass.between(1.955, 1.972)), WithinRel((0.5 + 4 + 0.6) / 8, 1e-12));
  const auto smeared = [](double x, double sigma) {
    const auto box = [&](double low) {
      return std::erf((x - 0.003 - low) / sigma / std::numbers::sqrt2) -
             std::erf((x - 0.013 - low) / sigma / std::numbers::sqrt2);
    };
    return box(1.95) + 4 * box(1.96) + 3 * box(1.97);
  };
  for (const double sigma : {0.001, 0.003}) {
    for (const double x : {1.953, 1.9641, 1.98})
      CHECK_THAT(steps.convolved(0.003, sigma)({x}), WithinRel(smeared(x, sigma) / 0.16, 1e-5));
  }
  CHECK_THAT(shapes::histogram(mass, sample, {14}, 0.3)({1.961}), WithinRel(smeared(1.964, 0.003) / 0.16, 1e-5));
  // The event below the range is shifted into it.
  CHECK(share_of(steps.convolved(0.04, 0.001), mass.between(1.9, 1.93)) > 0.3);
}

TEST_CASE("a kernel estimate is Cranmer's", "[spectrum]") {
  const data_table sample = support::gaussian_sample(300);
  const real_vector& x = sample["m"];
  const double mean = std::accumulate(x.begin(), x.end(), 0.0) / 300;
  double sigma = 0;
  for (const double each : x) sigma += square(each - mean) / 300;
  sigma = std::sqrt(sigma);
  for (const double rho : {1.0, 2.0}) {
    const double width = rho * sigma * std::pow(4.0 / 3 / 300, 0.2);
    const auto direct = [&](double at) {
      double total = 0;
      for (const double event : x) {
        double first = 0;
        for (const double other : x) first += normal_density(event, other, width) / 300;
        total += normal_density(at, event, width / std::sqrt(12 * sigma * first)) / 300;
      }
      return total;
    };
    const shape estimate = shapes::kernel_estimate(mass, sample, rho);
    for (const double at : {1.955, 1.968, 1.975}) CHECK_THAT(estimate({at}), WithinRel(direct(at), 0.003));
  }
  const shape flat = shapes::kernel_estimate(mass, generate(shapes::chebyshev(mass), 200'000)).convolved(0.005, 0.01);
  for (const double edge : {1.9, 2.04}) CHECK_THAT(flat({edge}), WithinRel(1 / 0.14, 0.02));
}

TEST_CASE("in two dimensions a convolution adds the variances", "[spectrum]") {
  const data_table sample = support::gaussian_sample(300'000);
  const observables plane{mass, other_mass};
  for (const shape& simulated :
       {shapes::kernel_estimate(plane, sample, 1), shapes::histogram(plane, sample, {100, 100})}) {
    const shape form = simulated.convolved({{0.002, 0.006}, {-0.003, 0.005}});
    for (const auto& [x, y] : {std::pair{1.97, 0.544}, {1.96, 0.55}, {1.98, 0.53}})
      CHECK_THAT(form({x, y}), WithinRel(normal_density(x, 1.97, 0.01) * normal_density(y, 0.544, 0.013), 0.015));
  }
}

TEST_CASE("generated events follow their shape", "[spectrum]") {
  for (const shape& form : {shapes::argus(mass, 2.02, -20),
                            shapes::sum(0.01, shapes::gaussian(mass, 1.9683, 2e-5), shapes::exponential(mass, -30))}) {
    real_vector x = generate(form, 100'000)["m"];
    std::ranges::sort(x);
    for (const double at : {1.92, 1.96828, 1.9683, 1.96832, 2.0, 2.02}) {
      const double share = share_of(form, mass.between(1.9, at));
      CHECK_THAT(static_cast<double>(std::ranges::lower_bound(x, at) - x.begin()),
                 WithinAbs(1e5 * share, 4 * std::sqrt(1e5 * share * std::abs(1 - share)) + 0.01));
    }
  }
}
