// Bins of a self-conjugate final state. Bin −i is the mirror image of bin i under CP.
#pragma once

#include <cstddef>

#include <amp/amplitude/event_function.hpp>
#include <amp/core/data_table.hpp>
#include <amp/events/event_source.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp {

/// The positive half of a Dalitz plot has m²(K_S π⁻) < m²(K_S π⁺), and likewise for other particles. Beyond three
/// bodies it has |A| > |Ā|.
struct phase_binning {
  /// Bin i is the part of the positive half in which arg(A conj(Ā)) lies within π/count of 2π (i − 1)/count.
  std::size_t count = 8;
  /// In place of that: the number of an event's bin, from 1 to `count`, and 0 for none. An event whose mirror image
  /// alone has the number i is in bin −i. Where both have one, the halves decide.
  event_function numbers = {};
};

/// The signed number of an event's bin, or 0. Later changes of the model do not move the bins.
AMP_INLINE event_function bin_numbers(const amplitude_model& model, const phase_binning& binning = {});

/// The column `count`, with the rows "1", "-1", "2", … of binned_phases::beside. Weights are summed.
AMP_INLINE data_table count_in_bins(const amplitude_model& model, const event_source& events,
                                    const phase_binning& binning = {}, std::size_t threads = 0);

/// The same for pairs of the model's own decay, with the rows of binned_phases::pairs.
AMP_INLINE data_table count_in_bins(const amplitude_model& model, const event_source& events, const event_source& tags,
                                    const phase_binning& binning = {}, std::size_t threads = 0);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/phase_bins.ipp>
#endif
