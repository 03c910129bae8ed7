#pragma once

#include <cmath>
#include <memory>
#include <numbers>
#include <string>
#include <utility>

#include <amp/yields/analytic_shapes.hpp>

namespace amp {
namespace detail {

/// (eᶻ − 1)/z, also at 0.
auto mean_exponential(const real_number auto& z) {
  auto series = 1.0 + 0.0 * z;
  for (int k = 12; k >= 2; --k) series = 1.0 + series * z / k;
  return select(abs(z) < 0.1, series, (exp(z) - 1.0) / z);
}

/// ∫ exp(−t²/2) dt from a to b. It keeps its digits far out in either tail.
auto gaussian_area(const real_number auto& a, const real_number auto& b) {
  const pack side = select(a + b < 0.0, -1.0, 1.0);
  const pack scale = side / std::numbers::sqrt2;
  return side * std::sqrt(std::numbers::pi / 2) * (erfc(scale * a) - erfc(scale * b));
}

struct gaussian_formula {
  static constexpr shape_hazards hazards{};

  static auto density(auto a) {
    return [mean = a[0], scale = -0.5 / square(a[1])](pack x) { return exp(scale * square(x - mean)); };
  }
  static auto integral(auto a) {
    return [mean = a[0], sigma = a[1]](pack low, pack high) {
      return sigma * gaussian_area((low - mean) / sigma, (high - mean) / sigma);
    };
  }
};

/// With t the deviations from the mean away from the tail, the tail is exp(−α²/2) u⁻ⁿ, u = 1 − (α/n)(t + α).
struct crystal_ball_formula {
  static constexpr shape_hazards hazards{};

  static auto density(auto a) {
    return [mean = a[0], scale = (a[2] < 0.0 ? -1.0 : 1.0) / a[1], alpha = abs(a[2]), n = a[3]](pack x) {
      const auto t = scale * (x - mean);
      const auto u = 1.0 - alpha / n * min(t + alpha, 0.0);
      return exp(-0.5 * square(max(t, -alpha)) - n * log(u));
    };
  }
  static auto integral(auto a) {
    return [mean = a[0], sigma = a[1], flipped = a[2] < 0.0, alpha = abs(a[2]), n = a[3]](pack low, pack high) {
      const auto from = (flipped ? mean - high : low - mean) / sigma;
      const auto to = (flipped ? mean - low : high - mean) / sigma;
      const auto log_u = [&](const auto& t) { return log(1.0 - alpha / n * min(t + alpha, 0.0)); };
      const auto length = log_u(from) - log_u(to);
      const auto tail =
          exp((1.0 - n) * log_u(to) - 0.5 * square(alpha)) * n / alpha * length * mean_exponential((1.0 - n) * length);
      return sigma * (tail + gaussian_area(max(from, -alpha), max(to, -alpha)));
    };
  }
};

struct chebyshev_formula {
  static constexpr shape_hazards hazards{.negative = true};

  double middle;
  double half_width;

  /// Σ cₖ term(k, Tₖ₋₁, Tₖ, Tₖ₊₁), from k = 1.
  template <class Number>
  [[nodiscard]] static auto series(std::span<const Number> c, pack u, const auto& term) {
    common_number<Number, pack> total = 0.0;
    pack below = 1.0;
    pack here = u;
    for (std::size_t k = 1; k <= c.size(); ++k) {
      const pack above = 2.0 * u * here - below;
      total = total + c[k - 1] * term(static_cast<double>(k), below, here, above);
      below = std::exchange(here, above);
    }
    return total;
  }

  [[nodiscard]] auto density(auto c) const {
    return [c, centre = middle, scale = 1 / half_width](pack x) {
      return 1.0 + series(c, (x - centre) * scale, [](double, pack, pack here, pack) { return here; });
    };
  }
  [[nodiscard]] auto integral(auto c) const {
    return [c, centre = middle, half = half_width](pack low, pack high) {
      const auto primitive = [&](pack x) {
        return x + half * series(c, (x - centre) / half, [](double k, pack below, pack, pack above) {
                     return above / (2 * k + 2) - below * (k > 1 ? 1 / (2 * k - 2) : 0);
                   });
      };
      return primitive(high) - primitive(low);
    };
  }
};

struct falling_formula {
  static constexpr shape_hazards hazards{};

  double middle;  ///< Of the range, where it is 1, so that nothing overflows.

  [[nodiscard]] auto density(auto a) const {
    return [slope = a[0], centre = middle](pack x) { return exp(slope * (x - centre)); };
  }
  [[nodiscard]] auto integral(auto a) const {
    return [slope = a[0], centre = middle](pack low, pack high) {
      return exp(slope * (low - centre)) * (high - low) * mean_exponential(slope * (high - low));
    };
  }
};

struct argus_formula {
  static constexpr shape_hazards hazards{.kinks = true};

  static auto density(auto a) {
    return [end = a[0], slope = a[1], power = a[2]](pack x) {
      const auto u = max(1.0 - square(x / end), 1e-100);
      return select(x < end, x * exp(power * log(u) + slope * u), 0.0);
    };
  }

  /// ∫ sᵖ exp(c s) ds from 0 to u, by whichever of the two series of Kummer's function has no signs.
  static auto area(const auto& u, const auto& c, const auto& p) {
    const auto z = abs(c) * u;
    auto term = 1.0 / (p + 1.0) + 0.0 * z;
    auto total = term;
    for (int k = 1; k < 4 || (k < 2000 && !all(term <= 1e-20 * total)); ++k) {
      term = c < 0.0 ? term * z / (p + (k + 1.0)) : term * z * (p + 1.0 * k) / (k * (p + (k + 1.0)));
      total = total + term;
    }
    return total * exp((p + 1.0) * log(u) + min(c, 0.0) * u);
  }

  static auto integral(auto a) {
    return [end = a[0], slope = a[1], power = a[2]](pack low, pack high) {
      const auto beyond = [&](pack x) { return area(max(1.0 - square(x / end), 1e-100), slope, power); };
      return 0.5 * square(end) * (beyond(low) - beyond(high));
    };
  }
};

template <shape_formula Formula>
shape analytic_shape(const std::string& kind, const observable& x, const Formula& formula,
                     const std::vector<quantity>& arguments) {
  return {std::make_shared<const formula_shape<Formula>>(x, formula), arguments, shape_text(kind, x, arguments)};
}

}  // namespace detail

namespace shapes {

AMP_INLINE shape gaussian(const observable& x, const quantity& mean, const quantity& sigma) {
  return detail::analytic_shape("gaussian", x, detail::gaussian_formula{}, {mean, sigma.within(0, unbounded)});
}

AMP_INLINE shape crystal_ball(const observable& x, const quantity& mean, const quantity& sigma, const quantity& alpha,
                              const quantity& n) {
  return detail::analytic_shape("crystal_ball", x, detail::crystal_ball_formula{},
                                {mean, sigma.within(0, unbounded), alpha, n.within(0, unbounded)});
}

AMP_INLINE shape chebyshev(const observable& x, const std::vector<quantity>& coefficients) {
  std::vector<quantity> c = coefficients;
  // A line is nowhere negative within these bounds. One that is declared beyond them is meant to be.
  if (c.size() == 1 && c[0].node().variable && std::abs(c[0].node().variable->value) <= 1) c[0] = c[0].within(-1, 1);
  return detail::analytic_shape("chebyshev", x, detail::chebyshev_formula{(x.low + x.high) / 2, x.width() / 2}, c);
}

AMP_INLINE shape exponential(const observable& x, const quantity& slope) {
  return detail::analytic_shape("exponential", x, detail::falling_formula{(x.low + x.high) / 2}, {slope});
}

AMP_INLINE shape argus(const observable& x, const quantity& endpoint, const quantity& slope, const quantity& power) {
  return detail::analytic_shape("argus", x, detail::argus_formula{}, {endpoint, slope, power.within(0, unbounded)});
}

}  // namespace shapes
}  // namespace amp
