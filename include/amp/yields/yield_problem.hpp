// A yield model with its data, as a problem.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <amp/inference/problem.hpp>
#include <amp/yields/simulation.hpp>
#include <amp/yields/yield_fit.hpp>

namespace amp {

/// Its derived quantities are those that the model declares.
class yield_problem final : public problem {
 public:
  /// `tables` has one source for each part, in their order. Toys need none.
  AMP_INLINE explicit yield_problem(const yield_model& model, const std::vector<table_source>& tables = {});
  /// On data that are already read.
  AMP_INLINE explicit yield_problem(const yield_likelihood& function);
  /// At the minimum of an earlier fit.
  AMP_INLINE explicit yield_problem(const yield_fit& result);

  /// With its parameters as they stand here.
  [[nodiscard]] yield_model model() const { return yield_model(model_).take_states(parameters()); }
  /// last_fit(), which must exist. It may lack the goodness of fit and the errors of the inputs.
  [[nodiscard]] const yield_fit& result() const { return static_cast<const yield_fit&>(*last_fit()); }
  /// Another model of the same data takes the place of this one.
  AMP_INLINE void set_model(const yield_model& changed);

  // As problem has them.
  /// @cond
  [[nodiscard]] std::unique_ptr<problem> clone() const override { return std::make_unique<yield_problem>(*this); }
  [[nodiscard]] AMP_INLINE std::unique_ptr<fit_function> function(const fit_options& options) const override;
  [[nodiscard]] AMP_INLINE std::vector<bool> in_use() const override;
  [[nodiscard]] std::vector<std::string> yields() const override { return model().yield_parameters(); }
  [[nodiscard]] std::string description() const override { return describe(model()); }
  [[nodiscard]] AMP_INLINE std::vector<derived_value> quantities(const derived_options& options) const override;
  AMP_INLINE void take_data(const std::vector<table_source>& tables) override;
  AMP_INLINE toy_setup prepare_toys(const toy_options& options) override;
  [[nodiscard]] AMP_INLINE std::unique_ptr<problem> simulated(random_stream& random) const override;
  void restrict_ranges() override {}  // the search brings the values inside
  AMP_INLINE void move_to_minimum(fit_function& own, const fit_options& options) override;
  AMP_INLINE void adopt(const fit_summary& minimum, fit_function& own, const fit_options& options) override;
  AMP_INLINE void hide_values() override;
  [[nodiscard]] AMP_INLINE std::vector<searched_parameter> searched(
      const std::vector<std::string>& names) const override;
  [[nodiscard]] AMP_INLINE sideband_factors sideband(const std::string& yield) const override;
  /// @endcond

 private:
  AMP_INLINE void take(const yield_fit& result);

  yield_model model_;  // its parameters may be behind this problem's
  std::optional<yield_likelihood> likelihood_;
  detail::simulator simulator_;
  bool redraws_templates_ = true;
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/yield_problem.ipp>
#endif
