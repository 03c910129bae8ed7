#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <amp/inference/fit_summary.hpp>
#include <amp/yields/yield_likelihood.hpp>

namespace amp {

/// The fit of a yield model.
struct yield_fit : fit_summary {
  yield_likelihood likelihood;  ///< With its model at the minimum. The studies take their data from it.
  /// If it converged: the floating parameters, and then the derived quantities. Their statistical errors include the
  /// templates', and their systematic errors are those of the measurements among the model's inputs.
  std::vector<named_measurement> values = {};
  double chi2 = NAN;  ///< Of the projections.
  double degrees_of_freedom = NAN;
  double p_value = NAN;

  [[nodiscard]] const yield_model& model() const { return likelihood.model(); }
  /// One of `values`, or a fixed parameter.
  [[nodiscard]] AMP_INLINE measurement operator[](const std::string& name) const;
  /// Any other quantity of the model's parameters.
  [[nodiscard]] AMP_INLINE measurement measure(const quantity& q) const;
  /// The part of its statistical error that comes from the data.
  [[nodiscard]] AMP_INLINE double data_error(const quantity& q) const;
};

/// `data` has one source for each part of the model, in their order.
///
/// By default it searches as an amplitude fit does, unless the first start leaves no doubt. A yield may come out
/// negative, which keeps it unbiased. Only if the whole density would then be negative somewhere is it bounded at 0.
AMP_INLINE yield_fit fit(const yield_model& model, const std::vector<table_source>& data,
                         const fit_options& options = {});
/// The same for a likelihood that is already made.
AMP_INLINE yield_fit fit(const yield_likelihood& function, const fit_options& options = {});

namespace detail {

/// Appends the model's derived quantities to `values`, which has the floating parameters.
AMP_INLINE void add_derived(yield_fit& result);
/// Adds what toys and variations go without: the goodness of fit, and the errors of the inputs. Throws for data that
/// the model cannot have.
AMP_INLINE yield_fit completed(yield_fit plain);
/// As outputs show it: at the blinded values, with the derived quantities of those.
AMP_INLINE yield_fit shown_fit(const yield_fit& truth);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/yield_fit.ipp>
#endif
