// What the amplitudes A of a neutral D and Ā of its antiparticle have in common, over flat phase space:
//
//   in a bin       c + i s = ∫A conj(Ā) / √(∫|A|² ∫|Ā|²)
//   everywhere     R e^{−iδ} = ∫conj(A) Ā / √(∫|A|² ∫|Ā|²),   r² = ∫|Ā|² / ∫|A|²
//
// CP|D⁰⟩ = |D̄⁰⟩. After a fit the statistical errors come from its covariance, with the bins kept fixed. The error of
// the integration is the systematic error "integration".
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <amp/amplitude/fit_result.hpp>
#include <amp/analysis/phase_bins.hpp>

namespace amp {

/// The bins of the strong phases, and how they are integrated.
struct phase_options {
  phase_binning binning = {};
  event_function efficiency = {};  ///< Weighs phase space, as vetoes do too. It should be the same at mirror images.
  double precision = 5e-4;         ///< The error of the integration to reach, within `most_events`.
  std::size_t most_events = 8'000'000;
  std::uint64_t seed = 1;
  std::size_t threads = 0;
};

/// The share of one bin, and the mean cosine and sine of the strong-phase difference in it.
struct phase_bin {
  measurement F;         ///< The bin's share of ∫|A|²,
  measurement F_mirror;  ///< and that of its mirror image.
  measurement c;
  measurement s;
};

/// The strong phases of a self-conjugate final state.
struct phase_table {
  measurement overlap_with_mirror;  ///< Re ∫A conj(Ā) / √(∫|A|² ∫|Ā|²)
  measurement cp_even_fraction;     ///< F₊, which is half of 1 plus that.
  std::vector<phase_bin> bins;      ///< From bin 1 on.
  bool has_equal_phase_bins = true;

  /// "F_1", "F_mirror_1", "c_1", "s_1", "F_2", …
  [[nodiscard]] AMP_INLINE std::vector<named_measurement> by_name() const;
};

/// Of a self-conjugate final state.
AMP_INLINE phase_table strong_phases(const amplitude_model& model, const phase_options& options = {});
/// The same at a fit's minimum, with the errors that follow from its covariance.
AMP_INLINE phase_table strong_phases(const fit_result& result, const phase_options& options = {});

/// The coherence R of two amplitudes, their mean phase difference, and the ratio r of their sizes.
struct coherence_factor {
  measurement R;
  measurement delta;  ///< In [0, 2π).
  measurement r;
};

/// A model as it stands, or after a fit.
struct known_model {
  amplitude_model model;
  std::vector<measurement> floating = {};

  known_model(amplitude_model exact) : model(std::move(exact)) {}
  known_model(const fit_result& result) : model(result.model), floating(result.floating_values()) {}
};

/// `favoured` is D⁰ → f, and `suppressed` D̄⁰ → f or D⁰ → f̄. Their couplings need one scale and one phase for r and δ.
AMP_INLINE coherence_factor coherence_of(const known_model& favoured, const known_model& suppressed,
                                         const phase_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/strong_phases.ipp>
#endif
