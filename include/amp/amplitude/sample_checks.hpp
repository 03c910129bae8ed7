// Data and Monte Carlo events that are each sound can still fail to belong together.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/event_cache.hpp>

namespace amp::detail {

/// Before they are read.
inline void check_columns(const event_reader& data, const event_reader& mc, bool needs_background) {
  for (const auto* reader : {&data, &mc}) {
    if (needs_background && !reader->has().background) {
      throw input_error(reader->name() +
                        ": a purity below 1 needs the column 'background'; add it, or give the background's shape "
                        "(--background-sample, --background-histogram or --flat-background)");
    }
  }
  check_order(data.name(), data.labels(), mc.name(), mc.labels());
}

inline bool violates_cp(const amplitude_model& model) {
  return std::ranges::any_of(model.active_parameters(),
                             [&](std::size_t index) {
                               const parameter& p = model.parameters()[index];
                               const bool differs = is_cp_parameter(p) || p.name.find(".cp_") != std::string::npos;
                               return differs && (p.is_floating || p.value != 0);
                             }) ||
         model.process().mixes || !model.b_decays_in_use().empty();
}

/// Conjugating some events makes one decay of two, and so would hide what tells them apart. The data have been read.
inline void check_folding(const event_reader& data, const amplitude_model& model) {
  if (data.is_folded() && violates_cp(model)) {
    throw input_error(data.name() +
                      ": it has events of the other flavour, which would hide the model's CP violation; give a file of "
                      "both flavours once and without --conjugate (in C++ through by_flavour), or each with a --cut");
  }
}

inline void require_positive(double sum, const event_reader& reader, const char* what) {
  if (!(sum > 0)) throw input_error(fmt::format("{}: {} {}, and must be positive", reader.name(), what, sum));
}

/// After they are read. Returns notes for the user.
inline std::vector<std::string> check_totals(const event_reader& data, const weight_totals& in_data,
                                             const event_reader& mc, const weight_totals& in_mc) {
  require_positive(in_mc.weight, mc, "the weights sum to");
  require_positive(in_mc.background, mc, "the background sums to");
  // The Monte Carlo events cover the data's phase space, so they have about the data's range of values.
  if (in_data.greatest_background > 3 * in_mc.greatest_background ||
      in_data.greatest_background < in_mc.least_background / 1.5) {
    throw input_error(fmt::format(
        "the background runs from {:.3g} to {:.3g} in {}, and from {:.3g} to {:.3g} in {}; both need one normalisation",
        in_data.least_background, in_data.greatest_background, data.name(), in_mc.least_background,
        in_mc.greatest_background, mc.name()));
  }
  std::vector<std::string> notes = data.notes();
  notes.insert(notes.end(), mc.notes().begin(), mc.notes().end());
  if (in_mc.effective_events() < 2 * in_data.effective_events()) {
    notes.push_back(
        fmt::format("{} has only {:.0f} effective Monte Carlo events for {} data events, so its own error counts",
                    mc.name(), in_mc.effective_events(), in_data.events));
  }
  return notes;
}

}  // namespace amp::detail
