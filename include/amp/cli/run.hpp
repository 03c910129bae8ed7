// Turns a model into a program. docs/command-line.md describes its commands.
#pragma once

#include <iostream>
#include <vector>

#include <amp/analysis/variations.hpp>
#include <amp/cli/cpu_check.hpp>
#include <amp/phases/phase_bins.hpp>

namespace amp {

/// What a model's file may declare beside the model. The command line overrides the efficiency and the background, and
/// adds vetoes.
struct analysis_setup {
  event_function efficiency = {};  ///< For `generate`, and for samples without --mc.
  event_function selection = {};   ///< Vetoes, for `generate` and for every sample.
  background_shape background = {};
  std::vector<variation_group> systematics = {};
  std::vector<tag> tags = {};        ///< For --tag.
  phase_binning binning = {};        ///< Of the strong phases.
  std::string default_command = {};  ///< What the program does when it is given none.
};

namespace detail {

AMP_INLINE int run_declared(const model_declaration& declaration, const analysis_setup& setup, int argc,
                            const char* const* argv, std::ostream& out, std::ostream& errors);

}  // namespace detail

/// Returns the exit status: 0 for success, 1 for a fit that did not converge, 2 for bad input.
AMP_INLINE int run(const amplitude_model& model, const analysis_setup& setup, int argc, const char* const* argv,
                   std::ostream& out = std::cout, std::ostream& errors = std::cerr);

/// A fault in the model itself, such as two terms of one name, is then bad input too.
template <model_expression Expression>
int run(const Expression& terms, const analysis_setup& setup, int argc, const char* const* argv,
        std::ostream& out = std::cout, std::ostream& errors = std::cerr) {
  static_cast<void>(detail::require<detail::has_couplings<Expression>, detail::grammar_fault::no_coupling>);
  return detail::run_declared(terms.declaration, setup, argc, argv, out, errors);
}

template <std::convertible_to<amplitude_model> Model>
int run(const Model& model, int argc, const char* const* argv, std::ostream& out = std::cout,
        std::ostream& errors = std::cerr) {
  return run(model, analysis_setup{}, argc, argv, out, errors);
}

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/cli/run.ipp>
#endif
