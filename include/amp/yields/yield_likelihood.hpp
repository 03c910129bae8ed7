// The negative log-likelihood of a yield fit: the sum of its parts and its constraints.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <amp/core/thread_team.hpp>
#include <amp/inference/objective.hpp>
#include <amp/yields/yield_model.hpp>

namespace amp {

/// A part's data as they were read.
struct part_summary {
  std::string name;
  std::string source;
  double events;    ///< Within the ranges. For counts and values, the number of rows.
  double weight;    ///< Their sum.
  double left_out;  ///< Events outside the ranges.
};

/// A function of the model's floating parameters. Copies share the data.
class yield_likelihood : public fit_function {
 public:
  /// `data` has one source for each part, in their order. Reads and checks them. 0 threads are all that may be used.
  AMP_INLINE yield_likelihood(const yield_model& model, const std::vector<table_source>& data, std::size_t threads = 0);
  AMP_INLINE yield_likelihood(const yield_model& model, std::vector<data_table> tables, std::size_t threads);

  [[nodiscard]] const yield_model& model() const { return model_; }
  /// Counts and values are in the model's order.
  [[nodiscard]] AMP_INLINE const std::vector<data_table>& tables() const;
  [[nodiscard]] AMP_INLINE const std::vector<part_summary>& summaries() const;

  [[nodiscard]] AMP_INLINE std::vector<parameter> parameters() const override;
  [[nodiscard]] AMP_INLINE std::unique_ptr<fit_function> clone(std::size_t count) const override;
  [[nodiscard]] AMP_INLINE bool has_weighted_data() const override;
  [[nodiscard]] AMP_INLINE double unit() const override;
  evaluation evaluate(const real_vector& x, derivative_order order) override { return evaluate(x, order, {}, false); }
  real_matrix gradient_covariance(const real_vector& x) override {
    return evaluate(x, derivative_order::hessian, {}, true).information;
  }
  AMP_INLINE std::vector<input_effect> input_effects(const real_vector& x) override;
  evaluation uncorrected(const real_vector& x, derivative_order order) override {
    return tilted({}).evaluate(x, order);
  }
  [[nodiscard]] AMP_INLINE std::vector<std::string> notes() const override;
  [[nodiscard]] AMP_INLINE std::vector<parameter_traits> traits(const real_vector& x) const override;
  [[nodiscard]] bool is_on_a_wall(const real_vector& x) const override { return !walled_shapes(x).empty(); }
  AMP_INLINE evaluation without_walls(const real_vector& x) override;

  /// On the same data. `model` has the same parts, and its parameters in any state.
  [[nodiscard]] AMP_INLINE yield_likelihood with(const yield_model& model, std::size_t threads = 1) const;

  // For the search.
  [[nodiscard]] yield_likelihood copy(std::size_t threads) const { return with(model_, threads); }
  [[nodiscard]] std::size_t threads() const override { return team_->size(); }
  /// Of the unbinned spectra.
  [[nodiscard]] AMP_INLINE std::size_t data_events() const override;
  [[nodiscard]] AMP_INLINE double data_weight() const override;
  /// On part number `offset` of each large spectrum. None if there is no large one.
  [[nodiscard]] AMP_INLINE std::optional<yield_likelihood> subsampled(std::size_t events = 0,
                                                                      std::size_t offset = 0) const;
  [[nodiscard]] std::unique_ptr<fit_function> subsample(std::size_t events, std::size_t offset) const override {
    const std::optional<yield_likelihood> smaller = subsampled(events, offset);
    return smaller ? std::make_unique<yield_likelihood>(*smaller) : nullptr;
  }

  /// With this term added, in place of any earlier one.
  [[nodiscard]] AMP_INLINE yield_likelihood tilted(std::optional<quantity> term) const;
  /// The components whose shapes a penalty keeps from going negative at x.
  [[nodiscard]] AMP_INLINE std::vector<std::string> walled_shapes(const real_vector& x) const;

 private:
  struct loaded;

  AMP_INLINE evaluation evaluate(const real_vector& x, derivative_order order, const detail::source_offset& offset,
                                 bool with_variances);

  yield_model model_;
  std::shared_ptr<const loaded> data_;
  std::shared_ptr<detail::thread_team> team_;
  std::optional<quantity> tilt_;
  bool has_walls_ = true;
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/yield_likelihood.ipp>
#endif
