#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <amp/amplitude/background.hpp>
#include <amp/inference/monitor.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp {

/// What kind of sample is simulated.
struct generate_options {
  bool flat = false;  ///< From flat phase space, whatever the model's terms.
  /// It is hashed with the model, the count and the other options, so samples that differ in any are independent.
  std::uint64_t seed = 1;
  std::size_t threads = 0;  ///< 0 for every CPU that the process may use. The events do not depend on it.
  event_function efficiency = {};
  event_function selection = {};     ///< Vetoes. They apply to the background's own events too.
  double purity = 1;                 ///< The signal's share of the events that the efficiency leaves.
  background_shape background = {};  ///< With one, the events get the column `background`, even at a purity of 1.
  std::function<void(const progress&)> on_progress = {};
  std::string tag = {};  ///< As in a `sample`.
  c_parity pair_state = c_parity::odd;
  /// With `flat`: flat in the square Dalitz plot of this pair, as "12". The events get their generator's density.
  std::string square = {};
};

/// Independent, unweighted events distributed as ε |M|² dΦ, and ε B dΦ for the background, in the parent's rest frame.
AMP_INLINE event_table generate(const amplitude_model& model, std::size_t count, const generate_options& options = {});

/// Row for row.
struct event_pairs {
  event_table events;
  event_table tags;
};

/// Correlated pairs with a self-conjugate tag, which is "self" by default. The efficiency, the vetoes and the
/// background apply to both decays if they are the same, and else the tag's are flat.
AMP_INLINE event_pairs generate_pairs(const amplitude_model& model, std::size_t count,
                                      const generate_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/generate.ipp>
#endif
