// One fit of several problems, its modes. Its NLL is the sum of theirs, with each constraint counted once.
//
// The modes share parameters as the terms of one model do: by name. A parameter that is private to a mode is called
// "MODE.NAME", and so are its terms, groups and derived quantities. The bare name of a term that several modes have is
// the group of all of them.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/inference/problem.hpp>

namespace amp {

/// One mode of a joint_problem.
struct problem_mode {
  /// `private_names` are further parameters that it shares with no other mode.
  problem_mode(std::string called, const problem& given, std::vector<std::string> private_names = {})
      : name(std::move(called)), model(given.clone()), own(std::move(private_names)) {}

  std::string name;
  std::shared_ptr<const problem> model;
  std::vector<std::string> own;
};

/// The problem of a joint fit.
class joint_problem final : public problem {
 public:
  /// Throws an input_error if two modes differ in a shared parameter's value, bounds or constraint, or in whether it
  /// floats.
  AMP_INLINE explicit joint_problem(std::vector<problem_mode> modes);

  /// With its parameters as they stand here. After a fit its last_fit() has the errors of the joint fit, under the
  /// mode's own names, and the NLL of its own data.
  [[nodiscard]] AMP_INLINE std::unique_ptr<problem> mode(const std::string& name) const;
  /// The floating parameters that several modes have.
  [[nodiscard]] AMP_INLINE std::vector<std::string> shared() const;

  // As problem has them.
  /// @cond
  [[nodiscard]] std::unique_ptr<problem> clone() const override { return std::make_unique<joint_problem>(*this); }
  [[nodiscard]] AMP_INLINE std::unique_ptr<fit_function> function(const fit_options& options) const override;
  [[nodiscard]] std::vector<bool> in_use() const override { return in_use_; }
  [[nodiscard]] AMP_INLINE std::vector<std::string> yields() const override;
  [[nodiscard]] AMP_INLINE std::string description() const override;
  [[nodiscard]] AMP_INLINE std::vector<derived_value> quantities(const derived_options& options) const override;
  [[nodiscard]] AMP_INLINE quantity_source source_of_quantity(const std::string& name, const fit_function& own,
                                                              const derived_options& options) const override;
  [[nodiscard]] AMP_INLINE std::vector<term_state> terms() const override;
  AMP_INLINE void switch_term(const std::string& name, bool on) override;
  AMP_INLINE void let_float(const std::string& name) override;
  AMP_INLINE bool change_modes(const std::function<bool(problem&, const std::string&)>& change) override;
  AMP_INLINE void load(std::size_t threads) override;
  AMP_INLINE toy_setup prepare_toys(const toy_options& options) override;
  [[nodiscard]] AMP_INLINE std::unique_ptr<problem> simulated(random_stream& random) const override;
  AMP_INLINE std::vector<std::string> choose_reference() override;
  AMP_INLINE void restrict_ranges() override;
  AMP_INLINE void move_to_minimum(fit_function& own, const fit_options& options) override;
  AMP_INLINE void adopt(const fit_summary& minimum, fit_function& own, const fit_options& options) override;
  AMP_INLINE void hide_values() override;
  [[nodiscard]] AMP_INLINE bool is_private(const std::string& name) const override;
  [[nodiscard]] AMP_INLINE std::vector<searched_parameter> searched(
      const std::vector<std::string>& names) const override;
  [[nodiscard]] AMP_INLINE sideband_factors sideband(const std::string& yield) const override;
  /// @endcond

 private:
  [[nodiscard]] AMP_INLINE std::unique_ptr<problem> current(std::size_t m) const;
  [[nodiscard]] AMP_INLINE std::string joint_name(std::size_t m, const std::string& name) const;
  [[nodiscard]] AMP_INLINE std::string own_name(std::size_t m, const std::string& joint) const;
  [[nodiscard]] AMP_INLINE std::vector<std::size_t> floating_indices(std::size_t m) const;
  [[nodiscard]] AMP_INLINE std::vector<std::string> missing_references(std::size_t m,
                                                                       const std::vector<std::string>& settled) const;
  [[nodiscard]] AMP_INLINE std::vector<std::string> parted_parameters(const std::vector<problem_mode>& changed,
                                                                      std::size_t m) const;
  AMP_INLINE void gather();
  AMP_INLINE void name_blind_parameters();
  AMP_INLINE void narrow_to(std::size_t m, const problem& narrowed);
  AMP_INLINE real_vector fit_modes_alone(fit_function& own, const fit_options& options);

  std::vector<problem_mode> modes_;                // their parameters may be behind this problem's
  std::vector<std::vector<std::size_t>> indices_;  // of each mode's parameters among these
  std::vector<bool> in_use_;
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/inference/joint_problem.ipp>
#endif
