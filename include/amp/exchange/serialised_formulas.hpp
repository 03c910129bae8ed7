// The built-in functions of the amplitude-serialization format, in GeV. With q the momentum of a channel's particles,
// which is +i |q| below their threshold, z = q²d², the n_l of physics/barrier.hpp and w = (2q/√s) z^l/n_l(z):
//
//   BreitWigner               1 / (m0² − s − i m0 Γ0 w(s)/w(m0²))
//   MultichannelBreitWigner   1 / (m0² − s − i Σ gsq w(s)), with a further m0 before the sum in files of 2024
//   BlattWeisskopf            √(z^l/n_l(z))
//   MomentumPower             q^l
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <amp/language/precompiled.hpp>

namespace amp::detail {

/// Its parameters are m0, and then for each channel Γ0 or gsq, and d.
struct channel_widths_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  static constexpr std::size_t most_channels = 10;
  enum cached : std::size_t { momentum2, threshold_re, threshold_im, count };
  enum class strength { width, gsq, gsq_times_mass };

  struct channel {
    double m_a;
    double m_b;
    int wave;

    /// (2q/√s) q^2l.
    template <real_number T>
    [[nodiscard]] complex<T> threshold(const T& s) const {
      return phase_space(s, m_a, m_b) * integer_power(q2(s), wave);
    }
    template <real_number T>
    [[nodiscard]] T q2(const T& s) const {
      return (s - square(m_a + m_b)) * abs(s - square(m_a - m_b)) / (4.0 * s);
    }
  };

  std::vector<channel> channels;
  strength given;

  /// What multiplies threshold(s)/n_l(z) of a channel.
  template <real_number Parameter>
  [[nodiscard]] complex<Parameter> strength_of(std::size_t c, std::span<const Parameter> values) const {
    const channel& own = channels[c];
    const Parameter& m0 = values[0];
    const Parameter d2 = square(values[2 * c + 2]);
    if (given == strength::width)
      return m0 * values[2 * c + 1] * barrier_polynomial(own.wave, d2 * own.q2(square(m0))) / own.threshold(square(m0));
    return values[2 * c + 1] * integer_power(d2, own.wave) * (given == strength::gsq ? Parameter(1.0) : m0);
  }

  [[nodiscard]] std::size_t cache_size() const { return count * channels.size(); }

  void fill_cache(const any_vertex_point auto& x, any_cache auto cache) const {
    for (std::size_t c = 0; c < channels.size(); ++c) {
      cache.set(count * c + momentum2, channels[c].q2(x.s));
      cache.set_complex(count * c + threshold_re, channels[c].threshold(x.s));
    }
  }

  template <real_number Parameter>
  [[nodiscard]] auto bind(const auto& /*vertex*/, std::span<const Parameter> values) const {
    struct bound_channel {
      complex<Parameter> strength;
      Parameter d2;
      int wave;
    };
    std::array<bound_channel, most_channels> all{};
    for (std::size_t c = 0; c < channels.size(); ++c)
      all.at(c) = {-1_i * strength_of(c, values), square(values[2 * c + 2]), channels[c].wave};
    return
        [pole = square(values[0]), all, size = channels.size()](const any_vertex_point auto& x, any_cache auto cache) {
          complex denominator(pole - x.s, 0.0);
          for (std::size_t k = 0; const auto& [factor, d2, wave] : std::span(all).first(size)) {
            const auto term = factor * complex(cache[k + threshold_re], cache[k + threshold_im]);
            denominator = denominator + (wave == 0 ? term : term / barrier_polynomial(wave, d2 * cache[k + momentum2]));
            k += count;
          }
          return 1.0 / denominator;
        };
  }
};

/// A form factor that is no barrier of its vertex's wave: q^l or, with a radius as its parameter, √(z^l/n_l(z)).
struct form_factor_formula : basic_formula {
  int wave;
  std::size_t in_first;  ///< How many of the momenta are those of the first daughter.

  [[nodiscard]] auto bind(const vertex_setting& /*setting*/, auto values) const {
    return [*this, values]<any_momenta Momenta>(const Momenta& p, any_cache auto /*cache*/) {
      auto a = p[0];
      auto b = p[in_first];
      for (std::size_t k = 1; k < p.size(); ++k) {
        if (k != in_first) (k < in_first ? a : b) += p[k];
      }
      const auto q2 = at_least(breakup_momentum2(mass2(a + b), mass2(a), mass2(b)), 0.0);
      using result = decltype(values[0] * q2);
      if (values.empty()) return result(sqrt(integer_power(q2, wave)));
      const result z = square(values[0]) * q2;
      return sqrt(integer_power(z, wave) / barrier_polynomial(wave, z));
    };
  }
};

/// P_J(cos θ) of a spinless parent → R c, R → a b, for the momenta of a, b and c.
struct legendre_formula : basic_formula {
  static constexpr bool has_parameters = false;
  int spin;

  [[nodiscard]] auto bind(const vertex_setting& /*setting*/, auto /*values*/) const {
    return [J = spin]<any_momenta Momenta>(const Momenta& p, any_cache auto /*cache*/) {
      using T = Momenta::number;
      const T cosine = three_body_products<T>(p.unchecked()).helicity_cosine();
      T lower = 0.0;
      T value = 1.0;
      for (int n = 0; n < J; ++n) lower = std::exchange(value, ((2 * n + 1) * cosine * value - n * lower) / (n + 1));
      return value;
    };
  }
};

}  // namespace amp::detail
