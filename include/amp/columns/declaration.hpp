// What a model says of the columns beside the momenta. docs/decay-times.md and docs/extended-fits.md have the formulas.
//
// A plain number is a fixed parameter. One without a name is called after its place, as "mixing.x" is.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <amp/amplitude/background.hpp>
#include <amp/model/amplitude_model.hpp>
#include <amp/yields/shape.hpp>

namespace amp {

/// P₁,₂ = p P⁰ ± q P̄⁰, with q/p = q_over_p · e^{i phi}. Give x and y, or else Δm and ΔΓ. One that is left out is 0.
struct meson_mixing {
  std::optional<parameter> x = {};            ///< (m₁ − m₂) τ
  std::optional<parameter> y = {};            ///< (Γ₁ − Γ₂) τ/2
  std::optional<parameter> delta_m = {};      ///< m_H − m_L, where P₁ is the light state.
  std::optional<parameter> delta_gamma = {};  ///< Γ_L − Γ_H
  parameter lifetime = 0;                     ///< In the unit of the column `time`, usually ps.
  parameter q_over_p = 1;
  parameter phi = 0;
};

/// One Gaussian of a resolution. With σ the event's `time_error`, its standard deviation is width + scale · σ, and its
/// mean bias + bias_scale · σ.
struct time_gaussian {
  std::optional<parameter> scale = {};
  std::optional<parameter> width = {};
  parameter bias = 0;
  std::optional<parameter> bias_scale = {};
  std::optional<parameter> share = {};  ///< The first has what the others leave.
};

/// A mistag for each value of the column `category`, from 0. With just one there is no such column.
struct category_mistags {
  std::vector<parameter> mistags;
  std::vector<parameter> differences = {};  ///< That of the tag +1 less that of −1, as they truly are.
};

/// The mistag p0 + p1 (η − mean), where η is the column `mistag`.
struct calibrated_mistag {
  parameter p0 = 0;
  parameter p1 = 1;
  double mean = 0;
  parameter delta_p0 = 0;  ///< As the differences of category_mistags.
  parameter delta_p1 = 0;
};

/// The natural cubic spline through these points, in the measured time and in any scale.
struct time_acceptance {
  real_vector knots = {};
  std::vector<parameter> values = {};
};

/// How `generate` draws the columns on which a fit is conditional. No fit uses it.
struct simulated_columns {
  std::optional<shape> time_error = {};
  std::optional<shape> mistag = {};
  real_vector categories = {};  ///< Their shares; by default equal.
  double untagged = 0;          ///< The share of events whose flavour is 0.
};

/// The columns `time` and `flavour` of a meson that mixes.
struct decay_times {
  meson_mixing mixing;
  /// The time is Δt in a coherent pair, as at the Υ(4S), and `flavour` is that of the other meson.
  bool two_sided = false;
  std::vector<time_gaussian> resolution = {};
  std::variant<parameter, category_mistags, calibrated_mistag> mistag = parameter(0);
  parameter production_asymmetry = 0;  ///< (P̄⁰ − P⁰)/(P̄⁰ + P⁰) at the time 0.
  time_acceptance acceptance = {};
  /// Events outside it are left out. By default it is that of the acceptance's knots, or else all times.
  std::optional<std::pair<double, double>> range = {};
  simulated_columns simulated = {};
};

/// A background's times: an exponential, a prompt part or both, with a resolution. They have no acceptance.
struct background_times {
  std::optional<parameter> lifetime = {};
  std::optional<parameter> prompt_share = {};
  std::optional<std::vector<time_gaussian>> resolution = {};  ///< By default the signal's.
  std::optional<simulated_columns> simulated = {};            ///< Likewise.
};

/// The signal of an extended fit.
struct signal_component {
  parameter yield = 0;
  std::optional<amp::shape> shape = {};  ///< In further columns, such as a mass or a classifier.
  /// Of the observed yields. It is in use if the fit has a sample of each flavour.
  parameter cp_asymmetry = param(0).floating();
};

/// A background of an extended fit, or beside a signal probability.
struct background_component {
  std::string name = "background";
  parameter yield = 0;
  std::optional<amp::shape> shape = {};  ///< In the signal's observables. One in `time` too takes the place of `times`.
  background_shape phase_space = event_function(1);  ///< As a sample's background: by default flat.
  std::optional<background_times> times = {};
  parameter cp_asymmetry = param(0).floating();
};

/// The decay of a meson that mixes, to a final state that is its own conjugate. Ā is A at the mirrored point.
AMP_INLINE amplitude_model time_dependent(const amplitude_model& model, const decay_times& times);
/// The same with a model of its own for the antiparticle's decay to that final state. The terms need distinct names.
AMP_INLINE amplitude_model time_dependent(const amplitude_model& model, const amplitude_model& of_antiparticle,
                                          const decay_times& times);

/// With a yield for the signal and for each background.
AMP_INLINE amplitude_model extended(const amplitude_model& model, const signal_component& signal,
                                    const std::vector<background_component>& backgrounds = {});

/// With each event's probability to be signal in this column. The background has no yield.
AMP_INLINE amplitude_model with_signal_probability(const amplitude_model& model, const std::string& column,
                                                   const background_component& background = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/columns/declaration.ipp>
#endif
