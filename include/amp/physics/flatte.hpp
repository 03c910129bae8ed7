// Flatté's coupled-channel propagator (Phys. Lett. B 63, 224): 1 / (m0² − s − i Σ_c g_c ρ_c(s)).
//
// The couplings g_c are in GeV², with no further factor m0. ρ = 2q/√s, and +i |2q/√s| below a threshold.
#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/physics/expression.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {

/// ρ(s) of a channel: a weighted sum over its charge states.
struct channel_density {
  /// One pair of particles in the channel, and its share.
  struct charge_state {
    double weight;
    double m_a;
    double m_b;
    std::string_view a = {};  ///< The particles, if they were named: they then follow a channel's with_masses.
    std::string_view b = {};
  };
  std::vector<charge_state> states;

  template <real_number T>
  complex<T> operator()(const T& s) const {
    return times_s(s) / s;
  }

  template <real_number T>
  [[nodiscard]] complex<T> times_s(const T& s) const {
    complex<T> sum = 0.0;
    for (const auto& state : states) sum = sum + state.weight * detail::phase_space_times_s(s, state.m_a, state.m_b);
    return sum;
  }

  friend channel_density operator*(double weight, channel_density density) {
    for (auto& state : density.states) state.weight *= weight;
    return density;
  }

  friend channel_density operator+(channel_density a, const channel_density& b) {
    a.states.insert(a.states.end(), b.states.begin(), b.states.end());
    return a;
  }
};

/// `2. / 3 * phase_space(pi_plus, pi_minus) + 1. / 3 * phase_space(pi0, pi0)`.
inline channel_density phase_space(double m_a, double m_b) { return {{{.weight = 1, .m_a = m_a, .m_b = m_b}}}; }

/// The same for named particles, whose masses follow a channel's with_masses.
template <any_particle A, any_particle B>
channel_density phase_space(A /*first*/, B /*second*/) {
  return {{{1, A::properties.mass, B::properties.mass, A::properties.name, B::properties.name}}};
}

/// g ρ(s), written `param("g_KK", 0.69) * phase_space(K_plus, K_minus)`.
struct flatte_channel {
  parameter strength;
  channel_density density;
};

/// A channel with its coupling.
template <std::same_as<parameter> Parameter>
flatte_channel operator*(Parameter strength, channel_density density) {
  return {std::move(strength), std::move(density)};
}

namespace detail {

struct flatte_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  std::vector<channel_density> channels;

  bool take_masses(const reaction& process) {
    bool changed = false;
    for (channel_density& density : channels) {
      for (auto& state : density.states) {
        changed |= take_mass(state.m_a, state.a, process);
        changed |= take_mass(state.m_b, state.b, process);
      }
    }
    return changed;
  }

  [[nodiscard]] std::size_t cache_size() const { return 2 * channels.size(); }

  void fill_cache(const any_vertex_point auto& x, any_cache auto cache) const {
    for (std::size_t c = 0; c < channels.size(); ++c) cache.set_complex(2 * c, channels[c].times_s(x.s) * x.inverse_s);
  }

  static auto bind(const auto& /*vertex*/, auto values) {
    return [pole = square(values[0]), g = values.subspan(1)](const any_vertex_point auto& x, any_cache auto cache) {
      complex denominator(pole - x.s, 0.0);
      for (std::size_t c = 0; c < g.size(); ++c) {
        denominator = denominator + g[c] * complex(cache[2 * c + 1], -cache[2 * c]);
      }
      return 1.0 / denominator;
    };
  }
};

}  // namespace detail

/// Parameters: mass, and the coupling of each channel, which stays positive unless it has bounds of its own.
template <std::same_as<flatte_channel>... Channels>
lineshape_expression<detail::flatte_formula> flatte(const parameter& mass, const Channels&... channels) {
  return {{{}, {channels.density...}},
          {detail::in_place_of(detail::positive("mass"), mass),
           detail::in_place_of(detail::positive(""), channels.strength)...},
          "Flatte"};
}

}  // namespace amp
