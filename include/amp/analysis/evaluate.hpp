#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <amp/events/event_source.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp {

/// A model's values at some events.
struct amplitude_table {
  /// All of them, on or off. A semileptonic term is followed by TERM_flipped, with the lepton's other helicity. With
  /// spin, a term has one for each spin state, such as TERM_p12_m12.
  std::vector<std::string> terms;
  std::vector<std::complex<double>> amplitudes;  ///< Event by event, each term without its coupling.
  std::vector<double> intensity;                 ///< |M|² of the terms that are on.

  [[nodiscard]] std::size_t size() const { return intensity.size(); }
  [[nodiscard]] AMP_INLINE std::complex<double> amplitude(std::size_t event, const std::string& term) const;
};

/// Those of amplitude_table::terms.
AMP_INLINE std::vector<std::string> amplitude_names(const amplitude_model& model);

/// Each term and the intensity at each event.
AMP_INLINE amplitude_table evaluate(const amplitude_model& model, const event_source& events, std::size_t threads = 0);

/// For a sample too large to hold: hands `use` one part of the table after another, in order. Returns notes on the
/// events.
AMP_INLINE std::vector<std::string> evaluate_in_parts(const amplitude_model& model, const event_source& events,
                                                      const std::function<void(const amplitude_table&)>& use,
                                                      std::size_t threads = 0);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/evaluate.ipp>
#endif
