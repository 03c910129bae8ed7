#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/column_density.hpp>
#include <amp/amplitude/pair_code.hpp>
#include <amp/core/with_code.hpp>
#include <amp/model/amplitude_model.hpp>
#include <amp/model/recent_results.hpp>

namespace amp {
namespace detail {

/// The corrections that fits have drawn for one estimate of a background: see kernel_correction.hpp.
struct known_corrections {
  std::weak_ptr<const loaded_events> mc;  ///< Which they are drawn from.
  recent_results<std::array<double, 3>, correction_events> by_sizes_and_draw = {};
};

/// What loading has learnt of a sample.
struct sample_origin {
  /// amp has simulated the Monte Carlo events. Their weights then sum to the mean efficiency over flat phase space.
  bool mc_is_simulated = false;
  bool has_drawn_columns = false;  ///< It has given them columns at random, so they are no longer even.
  /// Those from which the background's column was estimated. Each has the estimate from the others in that column.
  std::shared_ptr<const loaded_events> kernel_events = {};
  std::shared_ptr<const histogram_noise> histogram = {};  ///< If that column is from a histogram of counts.
  std::vector<background_estimate> backgrounds = {};      ///< Those that the model has: see column_density.hpp.
  /// Of a meson that mixes, once its times are integrated over: the tag that would give the same |M|².
  std::shared_ptr<const resolved_tag> as_tagged = {};
  event_function efficiency = {};                       ///< That which the simulated events were weighted by.
  std::shared_ptr<known_corrections> corrections = {};  ///< Of `kernel_events`.
};

/// What stands in for accepted Monte Carlo events where the efficiency is a function: quasi-random events, dense at
/// the peaks of all the model's terms, on or off, and weighted to flat phase space times the efficiency. The weights
/// sum to the mean efficiency. There are enough events to normalise a fit of `data_events`.
AMP_INLINE loaded_events simulated_acceptance(amplitude_model model, const event_function& efficiency,
                                              std::size_t data_events, thread_team& team);

struct for_efficiencies {
  static constexpr auto function = simulated_acceptance;
};

struct for_pairs {
  static constexpr auto function = code_of_pairs;
};

}  // namespace detail

/// One group of events in a fit.
struct sample {
  event_source data = {};
  /// Accepted Monte Carlo events, weighted so that they represent flat phase space times the efficiency.
  event_source mc = {};
  /// The signal's share of the data: a number, `param(0.95).constrained(0.95, 0.01)` or `param(0.9).floating()`. One
  /// that floats is called "sample1.purity" and so on, unless it has a name. Samples share a purity of one name.
  parameter purity = 1;
  /// For a purity that is or can be below 1. By default both sources need the column `background`.
  background_shape background = {};
  /// In place of `mc`; 1 is a flat efficiency. amp then simulates the accepted events.
  detail::with_code<event_function, detail::for_efficiencies> efficiency = {};
  /// Events at which it is 0 are left out, of the data and of the Monte Carlo: `veto("m23", 0.4676, 0.5276)`.
  event_function selection = {};
  bool conjugate = false;  ///< The events are of the CP-conjugate decay: see amplitude_model::conjugate.

  bool plain_weights = false;  ///< Negative weights get no floor: see weight_floor.hpp.

  /// The other D of a correlated pair, or the decay of a B, by name: see amplitude_model::with_tags. A flavour tag that
  /// makes the events decays of the antiparticle needs `conjugate` too, and so does a B⁺ with a model of D⁰.
  std::string tag = {};
  c_parity pair_state = c_parity::odd;
  /// The events of a self-conjugate tag, row for row with `data`.
  detail::with_code<event_source, detail::for_pairs> tag_data = {};
  event_source tag_mc = {};  ///< Their accepted events. For the tag "self" they are `mc` by default.

  detail::sample_origin origin = {};

  [[nodiscard]] bool has_background() const { return purity.value < 1 || purity.is_floating; }
};

/// The same samples with their events in memory, for several fits that would each read them. Efficiencies have become
/// Monte Carlo events, and the selections are applied.
AMP_INLINE std::vector<sample> load(const amplitude_model& model, std::vector<sample> samples, std::size_t threads = 0);

/// For a model with CP violation: each sample whose data tell both flavours apart becomes two, and the conjugate ones
/// come last. Its other events are divided too if they have both, and are otherwise shared. So does a sample of B
/// decays with any model, also one that toys are to fill. Any list with a conjugate sample stays as it is.
AMP_INLINE std::vector<sample> by_flavour(const amplitude_model& model, std::vector<sample> samples,
                                          std::size_t threads = 0);

namespace detail {

class repeat_watch;

/// With their Monte Carlo as such, and their events shown to `watch` when they are read.
AMP_INLINE std::vector<sample> watched_by(repeat_watch& watch, std::vector<sample> samples);

/// A loaded sample whose background is a column of its events, or flat.
AMP_INLINE sample with_background_column(sample loaded, const amplitude_model& model, std::size_t threads);

AMP_INLINE sample loaded_pairs(const amplitude_model& model, sample group, thread_team& team);

/// Both steps, for all samples.
AMP_INLINE std::vector<sample> load_with_columns(const amplitude_model& model, const std::vector<sample>& samples,
                                                 std::size_t threads);

/// With the purities that float among its parameters, and with the samples' tags in use.
AMP_INLINE amplitude_model model_for(const std::vector<sample>& samples, const amplitude_model& model);

inline bool is_b_decay(const std::string& tag_name, const amplitude_model& model) {
  return !tag_name.empty() && model.tag_named(tag_name).declared.type == tag::kind::b_decay;
}

/// Whether its tag's own events are part of it.
AMP_INLINE bool has_pairs(const sample& group, const amplitude_model& model);

/// With its mass resolutions applied, as further coherent sums. It is the last step, after any that joins the flavours.
AMP_INLINE amplitude_model as_measured(const amplitude_model& model);

/// The model that a sample's events follow. For pairs it is only that of either flavour, which has all their peaks.
AMP_INLINE amplitude_model seen_in(const sample& group, const amplitude_model& model);

/// The model whose basis the likelihood sums over: that one, or both flavours of a meson that mixes.
AMP_INLINE amplitude_model fitted_in(const sample& group, const amplitude_model& model);

/// Whether its Monte Carlo events are quasi-random points on a Dalitz plot.
inline bool is_evenly_simulated(const sample& group, const amplitude_model& model) {
  return group.origin.mc_is_simulated && model.process().is_dalitz_plot() && !group.origin.has_drawn_columns;
}

/// The variance of a sum over n such points, over that of random ones. On a plane they gain about √n, even where the
/// function has steps.
inline double even_variance_share(double n) { return std::min(3 / std::sqrt(n), 1.0); }

/// Whether its data, which are loaded, have negative weights and may get a floor for them.
AMP_INLINE bool wants_floor(const sample& group);

/// Of its Monte Carlo events.
inline optional_columns columns_of(const sample& group) {
  const auto* function = group.has_background() ? std::get_if<event_function>(&group.background) : nullptr;
  return {.weight = true,
          .background = group.has_background() && is_column(group.background),
          .named = (group.selection * (function != nullptr ? *function : event_function())).columns()};
}

/// Of its data.
inline optional_columns columns_of(const sample& group, const amplitude_model& model) {
  optional_columns wanted = columns_of(group);
  for (const auto* names : {&group.efficiency.columns(), &model.column_names()}) {
    for (const std::string& name : *names) find_or_add(wanted.named, name);
  }
  return wanted;
}

/// The name of sample k's purity, from 0.
AMP_INLINE std::string purity_name(const sample& group, std::size_t k);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/amplitude/sample.ipp>
#endif
