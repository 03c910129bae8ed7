// What a yield fit is written with. Its parts add up with +, and each but a derived quantity has data of its own.
#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <amp/yields/shape.hpp>

namespace amp {

/// A shape with its yield.
struct component {
  quantity yield;  ///< Within the whole range.
  shape form;
  std::string name;  ///< By default that of the yield's parameter.

  [[nodiscard]] component named(std::string called) const { return {yield, form, std::move(called)}; }
};

/// A component, which has the name of the yield's parameter.
inline component operator*(const quantity& yield, const shape& form) {
  return {yield.as_yield(), form, yield.node().variable ? yield.node().variable->name : ""};
}
/// The component, with its shape multiplied by another.
inline component operator*(const component& part, const shape& form) {
  return {part.yield, part.form * form, part.name};
}

/// The components of a spectrum.
struct component_sum {
  std::vector<component> list;

  component_sum(const component& one) : list{one} {}
};

/// The components of both.
inline component_sum operator+(component_sum sum, const component_sum& more) {
  sum.list.insert(sum.list.end(), more.list.begin(), more.list.end());
  return sum;
}

/// An extended likelihood of events: NLL = Σ yields − Σ_events w ln Σ yield × shape.
///
/// Its data have a column for each observable, and perhaps `weight`. Those outside the ranges are left out.
class spectrum {
 public:
  AMP_INLINE spectrum(std::string name, const component_sum& sum);

  /// Fitted in this many equal bins of each observable, with the shapes integrated over each. Its data may then be a
  /// histogram too: the bins' centres, and a column `count`; if that is a sum of weights, `variance` is that of their
  /// squares.
  [[nodiscard]] AMP_INLINE spectrum binned(std::vector<std::size_t> bins) const;

  /// Without the events in a range such as `m.between(1.85, 1.89)`. The yields stay those of the whole range.
  [[nodiscard]] AMP_INLINE spectrum vetoed(const observable& range) const;

  /// Of one component, inside a window such as `m.between(1.95, 1.986)`.
  [[nodiscard]] AMP_INLINE quantity yield_in(const std::string& component_name, const observables& window) const;
  /// That yield over the yield of all components there.
  [[nodiscard]] AMP_INLINE quantity purity(const std::string& component_name, const observables& window = {}) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<component>& parts() const { return parts_; }
  [[nodiscard]] const observables& axes() const { return parts_.front().form.axes(); }
  /// Empty if it is unbinned.
  [[nodiscard]] const std::vector<std::size_t>& bins() const { return bins_; }
  [[nodiscard]] const observables& vetoes() const { return vetoes_; }
  /// What the vetoes leave, as boxes that have a range for each observable.
  [[nodiscard]] AMP_INLINE std::vector<observables> fitted_boxes() const;

 private:
  std::string name_;
  std::vector<component> parts_;
  std::vector<std::size_t> bins_;
  observables vetoes_;
};

/// Poisson counts. The data have a column `count`, and a row for each expected value: by its `name`, or else in order.
struct counts {
  std::string name;
  std::vector<named_quantity> expected;
  /// If positive, each count has an unknown background too, and the column `sideband` has counted this many times as
  /// much of it.
  double sideband = 0;
  real_vector background = {};  ///< Its true size, for simulations without data.
  /// The fit may expect less than nothing in a row that is empty. That keeps parameters unbiased near a physical
  /// boundary. Such a row adds μ + μ²/8 to the NLL, which keeps its expectation μ within a few events of 0.
  bool may_cross_zero = false;
};

/// Numbers with Gaussian errors, such as the yields of other fits. The data have the columns `value` and `error`, and
/// rows as counts do. They may have correlations too: a column for each row, by its name.
struct gaussian_values {
  std::string name;
  std::vector<named_quantity> expected;
  /// For the errors and the correlations that the data do not have.
  real_matrix covariance = {};
};

/// A quantity that every result gives with its errors, beside the parameters.
struct derived {
  std::string name;
  quantity value;
};

/// A part of a yield fit that has data.
using fitted_part = std::variant<spectrum, counts, gaussian_values>;

/// The name under which its data are given.
inline const std::string& name_of(const fitted_part& part) {
  if (const auto* events = std::get_if<spectrum>(&part)) return events->name();
  return std::holds_alternative<counts>(part) ? std::get<counts>(part).name : std::get<gaussian_values>(part).name;
}

/// A simultaneous fit. Parameters of one name are one parameter.
struct yield_terms {
  std::vector<fitted_part> parts;
  std::vector<derived> results;

  yield_terms() = default;
  template <std::convertible_to<fitted_part> Part>
  yield_terms(const Part& part) : parts{part} {}
  yield_terms(const derived& result) : results{result} {}

  AMP_INLINE yield_terms& operator+=(const yield_terms& more);
};

/// The parts of both, for a simultaneous fit.
inline yield_terms operator+(yield_terms sum, const yield_terms& more) { return sum += more; }

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/parts.ipp>
#endif
