// Yield fits and measurements as text for a terminal, and as reports.
#pragma once

#include <string>

#include <amp/io/yield_results.hpp>
#include <amp/report/report.hpp>

namespace amp {

AMP_INLINE std::string summary(const yield_results& results);
inline std::string summary(const yield_fit& fit) { return summary(yield_results{fit.model(), fit}); }
AMP_INLINE std::string summary(const measurement_sheet& sheet);

/// For write_report.
AMP_INLINE report_files make_report(const yield_results& results);
AMP_INLINE report_files make_report(const measurement_sheet& sheet);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/report/yield_report.ipp>
#endif
