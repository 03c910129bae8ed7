// Turns a model into a program. docs/command-line.md describes its commands.
#pragma once

#include <iostream>

#include <amp/model/amplitude_model.hpp>

namespace amp {
namespace detail {

AMP_INLINE int run_declared(const model_declaration& declaration, int argc, const char* const* argv, std::ostream& out,
                            std::ostream& errors);

}  // namespace detail

/// Returns the exit status: 0 for success, 1 for a fit that did not converge, 2 for bad input.
AMP_INLINE int run(const amplitude_model& model, int argc, const char* const* argv, std::ostream& out = std::cout,
                   std::ostream& errors = std::cerr);

/// A fault in the model itself, such as two terms of one name, is then bad input too.
template <model_expression Expression>
int run(const Expression& terms, int argc, const char* const* argv, std::ostream& out = std::cout,
        std::ostream& errors = std::cerr) {
  static_cast<void>(detail::require<detail::has_couplings<Expression>, detail::grammar_fault::no_coupling>);
  return detail::run_declared(terms.declaration, argc, argv, out, errors);
}

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/cli/run.ipp>
#endif
