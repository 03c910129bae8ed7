// Turns a yield fit, or a calculation, into a program. docs/yields.md describes the commands.
#pragma once

#include <functional>
#include <iostream>
#include <vector>

#include <amp/cli/cpu_check.hpp>
#include <amp/io/yield_results.hpp>

namespace amp {

/// Returns the exit status: 0 for success, 1 for a fit that did not converge, 2 for bad input.
AMP_INLINE int run(const yield_terms& terms, const std::vector<yield_variation>& systematics, int argc,
                   const char* const* argv, std::ostream& out = std::cout, std::ostream& errors = std::cerr);

inline int run(const yield_terms& terms, int argc, const char* const* argv, std::ostream& out = std::cout,
               std::ostream& errors = std::cerr) {
  return run(terms, {}, argc, argv, out, errors);
}

/// A program without commands, which takes --out and --report.
AMP_INLINE int run(const std::function<measurement_sheet()>& calculate, int argc, const char* const* argv,
                   std::ostream& out = std::cout, std::ostream& errors = std::cerr);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/cli/run_yields.ipp>
#endif
