// Turns a yield fit into a program, or into a mode of a joint one. docs/yields.md describes the commands.
#pragma once

#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <amp/cli/run.hpp>
#include <amp/yields/yield_results.hpp>

namespace amp {
namespace detail {

AMP_INLINE frontend_maker frontend_of(const yield_terms& terms, const std::vector<yield_variation>& systematics);

}  // namespace detail

/// Returns the exit status: 0 for success, 1 for a fit that did not converge, 2 for bad input.
inline int run(const yield_terms& terms, const std::vector<yield_variation>& systematics, int argc,
               const char* const* argv, std::ostream& out = std::cout, std::ostream& errors = std::cerr) {
  return detail::run_frontend(detail::frontend_of(terms, systematics), argc, argv, out, errors);
}

/// The same without variations.
inline int run(const yield_terms& terms, int argc, const char* const* argv, std::ostream& out = std::cout,
               std::ostream& errors = std::cerr) {
  return run(terms, {}, argc, argv, out, errors);
}

/// Spectra, counts and values as one mode of a joint fit.
inline joint_model mode(std::string name, const yield_terms& terms,
                        const std::vector<yield_variation>& systematics = {}) {
  return {{{std::move(name), detail::frontend_of(terms, systematics)}}};
}

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/run_yields.ipp>
#endif
