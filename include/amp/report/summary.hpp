// Results as text for a terminal.
#pragma once

#include <string>
#include <vector>

#include <amp/io/measurement_sheet.hpp>
#include <amp/io/result_parts.hpp>

namespace amp {

/// The verdict, the minima and the floating parameters.
AMP_INLINE std::string summary(const fit_result& result);
/// The fractions and the interference, in per cent.
AMP_INLINE std::string summary(const fraction_table& table);
AMP_INLINE std::string summary(const std::vector<interval>& intervals, const fit_summary& result);
AMP_INLINE std::string summary(const cp_table& table);
AMP_INLINE std::string summary(const goodness& found);
AMP_INLINE std::string summary(const significance_table& table, const amplitude_model& model);
AMP_INLINE std::string summary(const std::vector<search_step>& steps);
AMP_INLINE std::string summary(const profile_scan& scanned, const fit_summary& fit);
inline std::string summary(const scan_result& scanned) { return summary(scanned, scanned.fit); }
AMP_INLINE std::string summary(const measurement_section& section);
AMP_INLINE std::string summary(const phase_table& phases);
AMP_INLINE std::string summary(const pull_study& study);
AMP_INLINE std::string summary(const systematics_table& table, const amplitude_model& model);
AMP_INLINE std::string summary(const benchmark_result& times);
/// Their number, weights and masses.
AMP_INLINE std::string summary(const event_table& events, const reaction& process);

namespace detail {

/// A line for each.
AMP_INLINE std::string notes_text(const std::vector<std::string>& notes);
/// With the minima and the notes.
AMP_INLINE std::string verdict_text(const fit_summary& result);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/report/summary.ipp>
#endif
