// What a vertex of the helicity formalism may say about its couplings: `N1520[waves{{1, 1, 1}, {1, 2, coupling(0.4,
// 2)}}]`.
#pragma once

#include <initializer_list>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <amp/core/coupling.hpp>

namespace amp {

/// One coupling of a vertex: its two numbers, and a coupling or a constant.
struct vertex_coupling {
  double first;
  double second;
  coupling_product value;

  vertex_coupling(double a, double b, const coupling_or_constant auto& given) : first(a), second(b), value(given) {}
};

/// The couplings g(L, S) of a vertex, each as {L, S, g}. Those that are not listed are 0.
struct waves {
  std::vector<vertex_coupling> listed;

  waves(std::initializer_list<vertex_coupling> all) : listed(all) {}
};

/// The couplings H(λa, λb) of a vertex, each as {λa, λb, H}. Their images under parity and under an exchange of the
/// daughters follow, and the others are 0. With no list, it has them all.
struct helicities {
  std::vector<vertex_coupling> listed;

  helicities() = default;
  helicities(std::initializer_list<vertex_coupling> all) : listed(all) {}
};

/// A weak decay ½ → ½ 0 with H(+½) = e^{iφ} √((1 + α)/2) and H(−½) = √((1 − α)/2), in the α and φ of Lee and Yang. It
/// has the parameters "STATE.alpha" and, if it is given, "STATE.phi".
struct decay_asymmetry {
  parameter alpha;
  std::optional<parameter> phi = {};

  explicit decay_asymmetry(parameter value) : alpha(std::move(value)) {}
  decay_asymmetry(parameter value, parameter phase) : alpha(std::move(value)), phi(std::move(phase)) {}
};

/// A vector's decay to a pair of spin ½, with the angular distribution 1 + α cos²θ and the phase ΔΦ between its form
/// factors. It has the parameters "STATE.alpha" and "STATE.delta_phi".
struct baryon_pair {
  parameter alpha;
  parameter delta_phi;

  baryon_pair(parameter slope, parameter phase) : alpha(std::move(slope)), delta_phi(std::move(phase)) {}
};

/// The type of `lowest_waves`.
struct lowest_waves_option {};
/// Keeps the lowest L of a vertex, and in a weak decay that of each parity.
inline constexpr lowest_waves_option lowest_waves;

/// The type of `electromagnetic`.
struct electromagnetic_option {};
/// A vertex that need not conserve G, as in `omega_782[electromagnetic](pi_plus, pi_minus)`.
inline constexpr electromagnetic_option electromagnetic;

namespace detail {

/// The first stands for all waves.
using coupling_choice =
    std::variant<std::monostate, lowest_waves_option, waves, helicities, decay_asymmetry, baryon_pair>;

}  // namespace detail
}  // namespace amp
