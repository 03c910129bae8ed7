// An amplitude model with its samples, as a problem.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/cp_asymmetries.hpp>
#include <amp/inference/problem.hpp>

namespace amp {
namespace detail {
class amplitude_toys;
class nominal_likelihood;
}  // namespace detail

/// Its derived quantities are the fractions of its terms and groups, under their names. With samples of both flavours
/// they are also the CP asymmetries of its last fit: "TERM.cp_asymmetry", and "cp_asymmetry" for the total. A weak
/// decay of spin ½ adds "TERM.decay_asymmetry".
class amplitude_problem final : public problem {
 public:
  /// A sample needs no data for toys of a given size.
  AMP_INLINE explicit amplitude_problem(const amplitude_model& model, std::vector<sample> samples = {});
  /// At the minimum of an earlier fit to these samples.
  AMP_INLINE amplitude_problem(const fit_result& result, std::vector<sample> samples);

  /// With its parameters as they stand here.
  [[nodiscard]] amplitude_model model() const { return amplitude_model(model_).take_states(parameters()); }
  /// As they were given, or after `load` in memory and with their backgrounds estimated.
  [[nodiscard]] const std::vector<sample>& samples() const { return ready_; }
  /// last_fit(), which must exist.
  [[nodiscard]] const fit_result& result() const { return static_cast<const fit_result&>(*last_fit()); }

  /// Takes the place of the model.
  AMP_INLINE void set_model(const amplitude_model& changed);
  /// Takes the place of the samples.
  AMP_INLINE void set_samples(std::vector<sample> changed);
  /// Calls `change` with each sample and its number from 0, before its background is estimated. True if any call is.
  AMP_INLINE bool change_samples(const std::function<bool(sample&, std::size_t)>& change);

  /// What its CP asymmetries assume. Their integration is that of `derived_options`.
  cp_options asymmetry_options;

  // As problem has them.
  /// @cond
  [[nodiscard]] std::unique_ptr<problem> clone() const override { return std::make_unique<amplitude_problem>(*this); }
  [[nodiscard]] AMP_INLINE std::unique_ptr<fit_function> function(const fit_options& options) const override;
  [[nodiscard]] std::vector<bool> in_use() const override { return in_use_; }
  [[nodiscard]] AMP_INLINE std::string description() const override;
  [[nodiscard]] AMP_INLINE std::vector<derived_value> quantities(const derived_options& options) const override;
  [[nodiscard]] AMP_INLINE quantity_source source_of_quantity(const std::string& name, const fit_function& own,
                                                              const derived_options& options) const override;
  [[nodiscard]] AMP_INLINE std::vector<term_state> terms() const override;
  AMP_INLINE void switch_term(const std::string& name, bool on) override;
  AMP_INLINE void let_float(const std::string& name) override;
  AMP_INLINE void load(std::size_t threads) override;
  AMP_INLINE toy_setup prepare_toys(const toy_options& options) override;
  [[nodiscard]] AMP_INLINE std::unique_ptr<problem> simulated(random_stream& random) const override;
  AMP_INLINE std::vector<std::string> choose_reference() override;
  AMP_INLINE void restrict_ranges() override;
  AMP_INLINE void adopt(const fit_summary& minimum, fit_function& own, const fit_options& options) override;
  AMP_INLINE void hide_values() override;
  [[nodiscard]] AMP_INLINE bool is_private(const std::string& name) const override;
  [[nodiscard]] AMP_INLINE std::vector<searched_parameter> searched(
      const std::vector<std::string>& names) const override;
  /// @endcond

 private:
  amplitude_model model_;  // its parameters may be behind this problem's
  std::vector<bool> in_use_;
  std::vector<sample> samples_;  // before their backgrounds are estimated
  std::vector<sample> ready_;
  bool is_loaded_ = false;
  std::shared_ptr<const detail::nominal_likelihood> nominal_;  // once it is loaded, while the samples stay
  std::shared_ptr<const detail::amplitude_toys> toys_;
  std::vector<sample_data> toy_data_;  // if it is a toy
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/amplitude_problem.ipp>
#endif
