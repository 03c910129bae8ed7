// The ways in which an analysis can be varied, for `systematics`.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <amp/amplitude/sample.hpp>
#include <amp/inference/systematics.hpp>

namespace amp {

/// One refit. Each change may be left out, and returns false where it does not apply.
struct alternative {
  std::string name;
  std::function<bool(amplitude_model&)> change_model = {};
  /// Called for each of the loaded samples, with its number from 0.
  std::function<bool(sample&, std::size_t, const reaction&)> change_sample = {};
  /// For a change that any kind of fit may have. In a joint fit it gets the whole, and the two above each mode.
  std::function<bool(problem&)> change_problem = {};
  std::string parameter = {};  ///< Set if all it does is to move this one.
};

/// One source of error: the largest shift among its alternatives, or the bias of some toys.
struct variation {
  std::vector<alternative> alternatives;
  std::size_t toys = 0;
  bool are_draws = false;  ///< The alternatives are random, and the error is the spread of their shifts.

  /// For the `systematics` of any problem.
  AMP_INLINE operator systematic_source() const;
};

/// A column of the table. Its variations add in quadrature.
struct variation_group {
  std::string name;
  std::vector<variation> variations;

  /// For the `systematics` of any problem.
  operator systematic_group() const { return {name, {variations.begin(), variations.end()}}; }
};

/// The variations of a systematic error.
namespace vary {

/// A fixed parameter, down and up by its error. It does not apply to one that floats.
AMP_INLINE variation parameter(const std::string& name, double error);
/// The same with an error for each side.
AMP_INLINE variation parameter(const std::string& name, double lower_error, double upper_error);

/// Another model, which starts from the nominal fit in what the two declare alike.
AMP_INLINE variation model(const std::string& name, const amplitude_model& other);

/// Other decays, such as another lineshape, for the terms of the same names: see amplitude_model::with_replaced.
AMP_INLINE variation replacing(const std::string& name, const detail::model_declaration& terms);
/// The same for terms as they are written in a model.
template <model_expression Term, model_expression... More>
variation replacing(const std::string& name, const Term& term, const More&... more) {
  detail::model_declaration all = detail::for_blocks(term);
  ((all = detail::concatenated(all, detail::for_blocks(more))), ...);
  return replacing(name, all);
}

/// Each of these candidates or groups in turn. The largest shift counts.
AMP_INLINE variation adding(const std::vector<std::string>& terms);
/// Likewise for terms or groups that are on.
AMP_INLINE variation removing(const std::vector<std::string>& terms);

/// The samples' fixed purities, all down and all up by their errors, in order. Samples beyond the list keep theirs.
AMP_INLINE variation purities(const std::vector<double>& errors);

/// Another shape for each sample that has a background.
AMP_INLINE variation background(const std::string& name, const background_shape& shape);
/// For each sample whose background is a kernel estimate: its widths times each of these factors.
AMP_INLINE variation smoothing(const std::vector<double>& factors);
/// For the same samples: an estimate in these invariants.
AMP_INLINE variation kernel_variables(const std::vector<std::string>& variables);

/// The Monte Carlo weights, times 1 − error and times 1 + error. The error is relative, and may have either sign.
AMP_INLINE variation monte_carlo_weights(const std::string& name, const event_function& error);

/// The maps of each sample's efficiency, redrawn this many times within their `variances`. The error is the standard
/// deviation of the refits. Samples that share a map get the same draws.
AMP_INLINE variation efficiency_maps(std::size_t count = 50);

/// The mean shift in this many toys of the nominal fit.
AMP_INLINE variation toy_bias(std::size_t count);

/// In just this mode of a joint fit, and under the names that the mode has alone. A fixed parameter that
/// the modes share moves in just this one.
AMP_INLINE variation only_in(const std::string& mode, const variation& source);

/// One source with the alternatives of all of these.
AMP_INLINE variation largest_of(const std::vector<variation>& variations);

}  // namespace vary
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/variations.ipp>
#endif
