// Turns an amplitude model into a program, or into a mode of a joint one. docs/command-line.md describes its commands.
#pragma once

#include <iostream>
#include <vector>

#include <amp/analysis/phase_bins.hpp>
#include <amp/analysis/variations.hpp>
#include <amp/cli/run.hpp>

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
  std::string default_tag = {};      ///< Of each sample without --tag.
};

namespace detail {

AMP_INLINE frontend_maker frontend_of(std::function<amplitude_model()> make_model, const analysis_setup& setup);

template <std::convertible_to<amplitude_model> Model>
frontend_maker frontend_of(const Model& model, const analysis_setup& setup) {
  return frontend_of([model] { return amplitude_model(model); }, setup);
}

}  // namespace detail

/// `model` is a sum of terms, or an amplitude_model. It returns the exit status: 0 for success, 1 for a fit that did
/// not converge, 2 for bad input. A fault in the model itself, such as two terms of one name, is bad input too.
template <std::convertible_to<amplitude_model> Model>
int run(const Model& model, const analysis_setup& setup, int argc, const char* const* argv,
        std::ostream& out = std::cout, std::ostream& errors = std::cerr) {
  return detail::run_frontend(detail::frontend_of(model, setup), argc, argv, out, errors);
}

/// The same for a model that declares nothing else.
template <std::convertible_to<amplitude_model> Model>
int run(const Model& model, int argc, const char* const* argv, std::ostream& out = std::cout,
        std::ostream& errors = std::cerr) {
  return run(model, analysis_setup{}, argc, argv, out, errors);
}

/// An amplitude model as one mode of a joint fit. The variations of its setup change just this mode.
template <std::convertible_to<amplitude_model> Model>
joint_model mode(std::string name, const Model& model, const analysis_setup& setup = {}) {
  return {{{std::move(name), detail::frontend_of(model, setup)}}};
}

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/run_amplitudes.ipp>
#endif
