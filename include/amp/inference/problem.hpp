// The seam between models and studies. The search, the errors and every study are written once, against `problem`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/data_table.hpp>
#include <amp/core/parameter_table.hpp>
#include <amp/core/random.hpp>
#include <amp/inference/hidden_values.hpp>
#include <amp/inference/objective.hpp>

namespace amp {

/// A function of a problem's parameters that results give beside them, such as a fit fraction.
struct derived_value {
  std::string name;
  double value = 0;
  real_vector gradient = {};  ///< By the floating parameters. If it is left empty, it is found by finite differences.
  quantity_kind kind = quantity_kind::other;
  double error = NAN;  ///< The total statistical one. If it is left NaN, it is propagated from the fit's covariance.
  /// Constrained parameters that it depends on, and the likelihood does not. In its quantity_function they follow the
  /// floating ones. Quantities share those of one name.
  std::vector<parameter> nuisances = {};
  bool is_sine = false;  ///< It lies within ±1, and its arcsine has a Gaussian error.
  /// Around each close point, for a report: its offset from `value`, and how far it reaches to either side.
  std::vector<std::pair<double, double>> elsewhere = {};

  /// Whether it is the root that has a Gaussian error, as for a fit fraction.
  [[nodiscard]] bool is_square() const { return kind == quantity_kind::fraction || kind == quantity_kind::group; }
};

/// What derived quantities are wanted for. Only a problem that integrates has to heed it.
struct derived_options {
  bool with_errors = false;  ///< Only for the problem of a solution.
  bool with_minor = false;   ///< Also those that no study lists unasked, such as the interference of two terms.
  double precision = 0;      ///< Of an integration, if not the default.
  std::uint64_t seed = 1;
  std::size_t threads = 1;
};

/// A derived quantity and its gradient, as a function of the floating parameters.
using quantity_function = std::function<evaluation(const real_vector& x)>;
/// Gives a quantity_function that is exact at one point, and may be approximate away from it.
using quantity_source = std::function<quantity_function(const real_vector& near)>;

/// A part of a model that can be switched off, or a group of such parts.
struct term_state {
  std::string name;
  bool is_on;  ///< A group is on if any of its terms is.
  bool is_group = false;
  bool is_essential = false;     ///< Nothing would be left without it.
  std::string description = {};  ///< For tables.
};

/// A parameter that says where a signal was sought, such as the mass of a peak.
struct searched_parameter {
  std::string name;
  /// The range of a position, should it have no bounds. Any other parameter then has twice its value.
  std::optional<double> open_range = {};
};

/// How a background that is known only from a finite sample lowers the significance of a yield.
struct sideband_factors {
  double pooling = 1;                ///< Multiplies the χ².
  double chi2_per_event = HUGE_VAL;  ///< The most that one event can add, where that sample is empty.
};

/// How to simulate and fit toys.
struct toy_options {
  /// Of an amplitude model's samples together; by default as many as their data have. With it a sample needs no data,
  /// and no acceptance for a flat one.
  std::size_t events = 0;
  /// If positive, the background is subtracted instead of fitted: a sideband has this many times the background
  /// under the signal, and its events have the weight −1/sideband.
  double sideband = 0;
  /// Each fit starts at the truth. By default that is its only start, unless it does not converge from there.
  fit_options fit = {};
  std::vector<toy_options> modes = {};  ///< For a joint fit: each mode's own options, in their order.
};

/// What a problem says of its toys before the first is made.
struct toy_setup {
  std::size_t events = 0;  ///< Of one toy, if that is known.
  std::vector<std::string> notes = {};
  real_vector identity = {};  ///< Numbers that tell these toys from others at the same parameters, for checkpoints.
  double precision = 0;       ///< That the true values of derived quantities need, as in derived_options.
  bool needs_search = false;  ///< Each toy is fitted as data are, and not just from the truth.
};

/// A model with its data: parameters, a negative log-likelihood with derivatives, derived quantities, and the ways in
/// which it can be varied and simulated.
///
/// Only `clone` and `function` must be written, and simple_problem writes even those. The const members may be called
/// from several threads.
class problem : public editable_parameters<problem> {
 public:
  AMP_INLINE explicit problem(const std::vector<parameter>& declared);
  problem& operator=(const problem&) = delete;
  virtual ~problem() = default;

  /// An independent copy. It should share the data, so that it is cheap.
  [[nodiscard]] virtual std::unique_ptr<problem> clone() const = 0;
  /// The NLL as a function of floating_parameters(), with the others as they stand. It takes `threads` and `processes`
  /// from the options.
  [[nodiscard]] virtual std::unique_ptr<fit_function> function(const fit_options& options) const = 0;

  // Parameters and derived quantities.

  /// False for a parameter that the likelihood does not depend on now, such as that of a term which is off.
  [[nodiscard]] virtual std::vector<bool> in_use() const { return std::vector<bool>(parameters().size(), true); }
  [[nodiscard]] AMP_INLINE std::vector<parameter> used_parameters() const;
  /// Those that are in use and float, in the order of the likelihood's arguments.
  [[nodiscard]] AMP_INLINE std::vector<parameter> floating_parameters() const;
  /// The floating parameters that count events, and so are 0 without a signal. By default those of the role `yield`.
  [[nodiscard]] AMP_INLINE virtual std::vector<std::string> yields() const;
  /// The model as text. By default it lists the parameters and the derived quantities.
  [[nodiscard]] AMP_INLINE virtual std::string description() const;

  /// At the current parameters.
  [[nodiscard]] virtual std::vector<derived_value> quantities(const derived_options& /*options*/) const { return {}; }
  /// The same, each with its gradient, and after a fit with its error.
  [[nodiscard]] AMP_INLINE std::vector<derived_value> quantities_with_errors(derived_options options) const;
  /// One of them, for its profile. `own` is this problem's function, and outlives the source. By default it calls
  /// `quantities` at every point.
  [[nodiscard]] AMP_INLINE virtual quantity_source source_of_quantity(const std::string& name, const fit_function& own,
                                                                      const derived_options& options) const;

  // Ways to vary it.

  [[nodiscard]] virtual std::vector<term_state> terms() const { return {}; }
  /// A term, or every term of a group.
  virtual void switch_term(const std::string& name, bool /*on*/) { throw detail::unknown_name("term", name, {}); }
  /// As `release`, but also for a parameter that exists only while it floats.
  virtual void let_float(const std::string& name) { release(name); }
  /// Calls `change` with this problem or, if it is a joint one, with each mode and its name. True if any call is.
  virtual bool change_modes(const std::function<bool(problem&, const std::string&)>& change) {
    return change(*this, "");
  }

  // Data.

  /// For the files of --data. By default it takes none.
  AMP_INLINE virtual void take_data(const std::vector<table_source>& tables);
  /// What `generate` writes, in the form that `take_data` reads.
  [[nodiscard]] virtual std::vector<data_table> data() const { return {}; }
  /// Keeps the data in memory, so that the fits of a study do not each read them.
  virtual void load(std::size_t /*threads*/) {}
  /// Work that all toys share. It is done once, before any call of `simulated`.
  virtual toy_setup prepare_toys(const toy_options& /*options*/) { return {}; }
  /// A copy whose data are simulated at the current parameters. By default it throws.
  [[nodiscard]] AMP_INLINE virtual std::unique_ptr<problem> simulated(random_stream& random) const;

  // The steps of a fit.

  /// Fixes what no data could determine, such as a common phase, and marks it as `is_chosen_reference`. Returns notes.
  virtual std::vector<std::string> choose_reference() { return {}; }
  /// Narrows any bounds that the other settings imply, and brings the starting values inside. By default it throws for
  /// one that is outside.
  AMP_INLINE virtual void restrict_ranges();
  /// Both of those.
  AMP_INLINE std::vector<std::string> prepare();
  /// Minimises its own function, and moves there. By default it is amp's search, followed by `adopt`.
  AMP_INLINE virtual void move_to_minimum(fit_function& own, const fit_options& options);
  /// Moves to a minimum of its own function, or of a joint fit that it is a mode of.
  virtual void adopt(const fit_summary& minimum, fit_function& /*own*/, const fit_options& /*options*/) {
    keep(std::make_shared<fit_summary>(minimum));
  }
  /// The last one that it has adopted, or null.
  [[nodiscard]] const fit_summary* last_fit() const { return last_fit_.get(); }
  /// Whether a joint fit keeps this parameter apart from those of the same name in other modes.
  [[nodiscard]] virtual bool is_private(const std::string& /*name*/) const { return false; }

  /// Moves the blind parameters by their offsets, here and in last_fit(). It is called on the copy that outputs show. A
  /// problem whose `adopt` keeps more than a fit_summary overrides this too.
  AMP_INLINE virtual void hide_values();

  // For significances, at a minimum.

  /// Which of these parameters, that mean nothing without a signal, say where it was sought. By default all of the role
  /// `shape` that have no constraint.
  [[nodiscard]] AMP_INLINE virtual std::vector<searched_parameter> searched(
      const std::vector<std::string>& names) const;
  [[nodiscard]] virtual sideband_factors sideband(const std::string& /*yield*/) const { return {}; }

 protected:
  problem(const problem&) = default;

  /// Takes the parameters' states from a fit, gives it the fixed ones too, and keeps it as last_fit().
  AMP_INLINE void keep(const std::shared_ptr<fit_summary>& minimum);

 private:
  std::shared_ptr<const fit_summary> last_fit_;
};

namespace detail {

/// The error of the arcsine.
inline double angle_error(double sine, double error) { return error / std::sqrt(std::max(1 - sine * sine, 1e-12)); }

/// The distances to the ends of its interval, below and above.
inline std::pair<double, double> sine_interval(double sine, double error) {
  const auto at = [&](double side) {
    return std::sin(std::clamp(std::asin(std::clamp(sine, -1.0, 1.0)) + side * angle_error(sine, error), -full_turn / 4,
                               full_turn / 4));
  };
  return {sine - at(-1), at(1) - sine};
}

/// The distances below and above of an interval that also holds another, whose value is `offset` away. None if the
/// first is all but wide enough.
inline std::optional<std::pair<double, double>> covering(std::pair<double, double> own, double offset,
                                                         std::pair<double, double> other) {
  const std::pair wider{std::max(own.first, other.first - offset), std::max(own.second, other.second + offset)};
  const bool has_grown = wider.first + wider.second > 1.02 * (own.first + own.second) + 1e-12 * std::abs(offset);
  return has_grown && own.first + own.second > 0 ? std::optional(wider) : std::nullopt;
}

/// The quantities of a problem at the minimum of this fit, with `elsewhere` for those that are neither fractions nor
/// asymmetries of terms.
AMP_INLINE std::vector<derived_value> with_close_points(std::vector<derived_value> values, const problem& at,
                                                        const fit_summary& fit);

/// The copy that outputs show.
inline std::shared_ptr<const problem> shown_copy(const problem& model) {
  const std::shared_ptr<problem> shown = model.clone();
  if (has_secrets(model.parameters())) shown->hide_values();
  return shown;
}

/// Throws for a name that is no parameter and no derived quantity, and no term either unless `allows_terms`.
AMP_INLINE void require_names(const problem& model, std::vector<std::string> names, bool allows_terms);

AMP_INLINE std::vector<named_measurement> measurements_of(const fit_summary& fit,
                                                          const std::vector<derived_value>& derived);

}  // namespace detail

/// The fit of any problem. Studies start from it.
struct solution : fit_summary {
  std::shared_ptr<const problem> fitted;  ///< At the minimum.

  /// The floating parameters and then the derived quantities, with their errors and correlations.
  [[nodiscard]] std::vector<named_measurement> measurements() const {
    return detail::measurements_of(*this, fitted->quantities_with_errors({.threads = 0}));
  }
};

/// Searches for the lowest minimum, and finds and checks the errors.
AMP_INLINE solution fit(const problem& model, const fit_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/inference/problem.ipp>
#endif
