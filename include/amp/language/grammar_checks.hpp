// Every mistake in a model that the compiler can see, with its message. The template arguments of a failed check name
// the user's particles.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <amp/language/conventions.hpp>
#include <amp/physics/selection_rules.hpp>

namespace amp::detail {

template <vertex_fault Fault, class Parent, class First, class Second>
constexpr void check_vertex() {
  using enum vertex_fault;
  static_assert(Fault != charge, "amp: this decay does not conserve charge");
  static_assert(Fault != strangeness, "amp: this strong decay does not conserve strangeness");
  static_assert(Fault != baryon_number, "amp: this decay does not conserve baryon number");
  static_assert(Fault != spin_too_high,
                "amp: spins and orbital momenta go up to 3, and further in a channel that is .by_helicities()");
  static_assert(Fault != beyond_helicities, "amp: spins go up to 9/2, and orbital momenta up to 6");
  static_assert(Fault != charge_conjugation, "amp: this decay does not conserve C parity");
  static_assert(Fault != g_parity,
                "amp: this strong decay does not conserve G parity; if it is meant, mark it [electromagnetic]");
  static_assert(Fault != angular_momentum, "amp: this decay, in this wave, does not conserve angular momentum");
  static_assert(Fault != parity, "amp: this strong decay, in this wave, does not conserve parity");
  static_assert(Fault != bose_symmetry, "amp: Bose or Fermi symmetry forbids two identical particles in this wave");
  static_assert(Fault != several_waves, "amp: several waves are allowed here; name one, as in [S_wave]");
  static_assert(Fault != several_total_spins,
                "amp: the daughters' spins can couple in several ways; name one, as in [total_spin<1>]");
}

/// Naming a check makes the compiler report it. The verdict must not need the check, which clang takes for broken once
/// it has failed, with further errors.
template <vertex_fault Fault, class Parent, class First, class Second>
constexpr bool is_allowed() {
  if constexpr (Fault != vertex_fault::none) static_cast<void>(&check_vertex<Fault, Parent, First, Second>);
  return Fault == vertex_fault::none;
}

enum class grammar_fault {
  none,
  not_an_option,
  second_wave,
  second_lineshape,
  lineshape_on_parent,
  not_two_daughters,
  not_a_daughter,
  wrong_final_state,
  spin_in_channel,
  baryons_in_channel,
  beams_without_vector,
  vector_without_half,
  charge_in_channel,
  too_few_in_channel,
  no_coupling,
  different_channels,
  lepton_number,
  no_form_factors,
  wrong_form_factors,
  leptons_last
};

template <grammar_fault Fault, class... Culprits>
constexpr void check_grammar() {
  using enum grammar_fault;
  static_assert(Fault != not_an_option, "amp: [...] takes a wave, a total_spin, a lineshape, a radius or a convention");
  static_assert(Fault != second_wave, "amp: this vertex already has a wave or total spin");
  static_assert(Fault != second_lineshape, "amp: this vertex already has a lineshape; multiply or add the two");
  static_assert(Fault != lineshape_on_parent, "amp: the parent has no lineshape; give it to a resonance");
  static_assert(Fault != not_two_daughters, "amp: a vertex has two daughters; group the others in a resonance");
  static_assert(Fault != not_a_daughter, "amp: a daughter is a particle, or a resonance with its (daughter, daughter)");
  static_assert(Fault != wrong_final_state, "amp: this chain does not end in the channel's final state");
  static_assert(Fault != spin_in_channel, "amp: the hadrons of a semileptonic channel have spin 0, or decay");
  static_assert(Fault != baryons_in_channel,
                "amp: this channel does not conserve baryon number, or has an odd number of fermions");
  static_assert(Fault != beams_without_vector, "amp: e+e- beams make a parent of spin 1");
  static_assert(Fault != vector_without_half,
                "amp: a polarisation vector is for spin 1/2; give any other parent .with_density(...)");
  static_assert(Fault != charge_in_channel, "amp: this channel does not conserve charge");
  static_assert(Fault != too_few_in_channel, "amp: a channel has at least three final particles");
  static_assert(Fault != no_coupling, "amp: each term needs a coupling, as in coupling(1, 0) * D(rho, K_minus)");
  static_assert(Fault != different_channels, "amp: the terms of a sum belong to one channel, or to one resonance");
  static_assert(Fault != lepton_number,
                "amp: a channel with leptons has one charged lepton, and the neutrino that goes with it");
  static_assert(
      Fault != no_form_factors,
      "amp: a semileptonic decay needs form factors, as in D[form_factors::vector{...}](hadron, e_plus, nu_e)");
  static_assert(Fault != wrong_form_factors, "amp: these form factors are for a hadron of another spin or parity");
  static_assert(Fault != leptons_last,
                "amp: the daughters of a semileptonic decay are the hadron, the charged lepton and the neutrino");
}

template <bool Holds, grammar_fault Fault, class... Culprits>
constexpr bool verdict() {
  if constexpr (!Holds) static_cast<void>(&check_grammar<Fault, Culprits...>);
  return Holds;
}

/// Fails with `Fault` unless `Holds`. Gives `Holds`, so that the caller can step aside and cause no further errors.
template <bool Holds, grammar_fault Fault, class... Culprits>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): there is none
inline constexpr bool require = verdict<Holds, Fault, Culprits...>();

/// What a faulty model is bound to.
struct bound_mistake {
  std::complex<double> operator()(const auto&... /*event*/) const { return {}; }
  static double intensity(const auto&... /*event*/) { return 0; }
  [[nodiscard]] static bound_mistake with_gradient() { return {}; }
  [[nodiscard]] static bound_mistake conjugate() { return {}; }
  [[nodiscard]] static bound_mistake only(const auto& /*term*/) { return {}; }
  [[nodiscard]] static std::size_t size() { return 0; }
};

/// What a faulty expression becomes. It absorbs every operation, so one mistake gives one error.
struct mistake {
  mistake operator[](const auto& /*option*/) const { return {}; }
  mistake operator()(const auto&... /*daughters*/) const { return {}; }
  [[nodiscard]] mistake named(const auto& /*name*/) const { return {}; }
  [[nodiscard]] static constexpr mistake with(const conventions& /*choices*/) { return {}; }
  [[nodiscard]] static constexpr mistake with_masses(double /*parent*/, std::initializer_list<double> /*final*/) {
    return {};
  }
  [[nodiscard]] static constexpr mistake from_beams() { return {}; }
  [[nodiscard]] static constexpr mistake unpolarised() { return {}; }
  [[nodiscard]] static constexpr mistake polarised(const auto&... /*components*/) { return {}; }
  [[nodiscard]] static mistake with_conjugate() { return {}; }
  [[nodiscard]] mistake group(const auto& /*name*/) const { return {}; }
  [[nodiscard]] static mistake off() { return {}; }
  [[nodiscard]] static mistake incoherent(const auto&... /*sum*/) { return {}; }
  [[nodiscard]] static mistake background() { return {}; }
  [[nodiscard]] static bound_mistake bind(const std::vector<std::pair<std::string, double>>& /*values*/ = {}) {
    return {};
  }
  template <class Model>
  [[nodiscard]] static bound_mistake bind(const Model& /*model*/) {
    return {};
  }
};

template <class... Ts>
concept any_mistake = (std::same_as<Ts, mistake> || ...);

template <class A, class B>
  requires any_mistake<A, B>
mistake operator*(const A& /*a*/, const B& /*b*/) {
  return {};
}

template <class A, class B>
  requires any_mistake<A, B>
mistake operator+(const A& /*a*/, const B& /*b*/) {
  return {};
}

template <class A, class B>
  requires any_mistake<A, B>
mistake operator-(const A& /*a*/, const B& /*b*/) {
  return {};
}

}  // namespace amp::detail
