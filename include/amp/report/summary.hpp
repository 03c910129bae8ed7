// Results as text for a terminal.
#pragma once

#include <string>

#include <amp/analysis/benchmark.hpp>
#include <amp/analysis/fractions.hpp>

namespace amp {

/// The verdict, the minima and the floating parameters.
AMP_INLINE std::string summary(const fit_result& result);
/// The fractions and the interference, in per cent.
AMP_INLINE std::string summary(const fraction_table& table);
AMP_INLINE std::string summary(const benchmark_result& times);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/report/summary.ipp>
#endif
