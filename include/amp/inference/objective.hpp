// What the minimiser asks of a function.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include <amp/core/derivative_order.hpp>
#include <amp/core/matrix.hpp>
#include <amp/core/parameter.hpp>
#include <amp/inference/fit_summary.hpp>

namespace amp {

using detail::derivative_order;

/// A negative log-likelihood at one point, as far as the order asked for.
struct evaluation {
  double value = 0;
  real_vector gradient = {};
  real_matrix hessian = {};
  /// With the Hessian: Σ w (∂ ln p)(∂ ln p)ᵀ, plus the constraints. Unlike the Hessian, it is exactly singular along a
  /// flat direction even away from the minimum.
  real_matrix information = {};
  /// With the Hessian: the change in each parameter that would change the model by about its own size.
  real_vector scales = {};
  /// With the Hessian of an amplitude fit: that of ln ⟨|M|²⟩, for coupling_chart.hpp.
  real_vector log_norm_gradient = {};

  static evaluation zero(std::size_t size, derivative_order order) {
    evaluation total;
    if (order != derivative_order::value) total.gradient.resize(size);
    if (order == derivative_order::hessian) {
      total.information = total.hessian = real_matrix(size, size);
      total.scales.assign(size, HUGE_VAL);
    }
    return total;
  }

  /// Those of the floating parameters, at x. `weight` makes them count as much beside weighted data, in any scale, as
  /// they would beside unweighted ones.
  void add_constraints(const std::vector<parameter>& floating, const real_vector& x, double weight) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      const parameter& p = floating[i];
      if (!p.constraint) continue;
      double offset = x[i] - p.constraint->mean;
      if (p.role == parameter_role::phase) offset = std::remainder(offset, 2 * std::numbers::pi);
      const double curvature = weight / (p.constraint->sigma * p.constraint->sigma);
      value += 0.5 * curvature * offset * offset;
      if (!gradient.empty()) gradient[i] += curvature * offset;
      if (hessian.rows() == 0) continue;
      hessian(i, i) += curvature;
      information(i, i) += curvature;
    }
  }
};

/// A function to minimise, with its gradient and Hessian.
class objective {
 public:
  virtual ~objective() = default;

  virtual evaluation evaluate(const real_vector& x, derivative_order order) = 0;

  /// Whether any approximation in use holds at x. If one does not, it is mended, and later values differ.
  virtual bool confirm(const real_vector& /*x*/) { return true; }

  /// Until further notice, approximations may put this error into the value, if that is more than usual.
  virtual void tolerate(double /*error*/) {}

  /// While this is on, all the data count but only a share of the other events, such as the Monte Carlo of a floor.
  /// That adds a small and smooth error. False if it would save little, and then nothing changes.
  virtual bool thin(bool /*is_on*/) { return false; }

  /// Whether it has an `estimate_at` that is several times cheaper than itself.
  [[nodiscard]] virtual bool condenses() const { return false; }
  /// A function with the same value and gradient at x, and nearly the same wherever the density is near that at x. It
  /// takes about ten gradients to make. Null if there is none.
  [[nodiscard]] virtual std::unique_ptr<objective> estimate_at(const real_vector& /*x*/) const { return nullptr; }

  /// An evaluation with about the Hessian at x, if one is kept.
  [[nodiscard]] virtual const evaluation* known_near(const real_vector& /*x*/) const { return nullptr; }

  /// The change in the value that one standard deviation makes, over ½. It is not 1 for weighted events.
  [[nodiscard]] virtual double unit() const { return 1; }

 protected:
  objective() = default;
  objective(const objective&) = default;
  objective& operator=(const objective&) = default;
};

class fit_function;

namespace detail {

struct local_result;
struct start_results;

/// A parameter with bounds that a fit has found it needs, and the note for a fit that ends on them.
struct added_bound {
  parameter narrowed;
  std::string note;
};

/// Where the starts of a search lie, and what to make of their ends. Start 0 is the model as it stands.
class start_plan {
 public:
  start_plan() = default;
  start_plan(const start_plan&) = delete;
  start_plan& operator=(const start_plan&) = delete;
  virtual ~start_plan() = default;

  virtual real_vector point(std::size_t k) = 0;
  /// Start k ≥ 1 of a point of a profile. Empty if there is no need for it.
  virtual real_vector profile_point(std::size_t k) { return point(k); }

  /// By default there are at least so many.
  [[nodiscard]] virtual std::size_t least_starts() const { return 0; }

  /// The indices of the parameters that are cheap and safe to fit first: the couplings, or the yields.
  [[nodiscard]] virtual std::vector<std::size_t> coefficients() const { return {}; }
  /// The function of those alone, for start k. Null if that start has no such first stage.
  virtual const fit_function* first_stage(std::size_t /*k*/) { return nullptr; }

  /// May change the verdict on where a start ended, and give it a handicap.
  virtual void review(local_result& /*end*/) {}
  /// Whether a start has run into a point where the likelihood is infinite. It is then passed over.
  virtual bool is_singular(const local_result& /*end*/) { return false; }
  /// Whether the first start is to run alone, and is all that is needed if it `is_beyond_doubt`.
  [[nodiscard]] virtual bool judges_first_start() const { return false; }
  virtual bool is_beyond_doubt(const local_result& /*end*/) { return false; }
  /// Whether an end that converged makes the density negative, with parameter i a negative yield.
  virtual bool has_negative_density(const local_result& /*end*/, std::size_t /*i*/) { return false; }
  /// For a peak that the search has lost as a spike.
  virtual std::optional<added_bound> bound_against_spike(const start_results& /*found*/) { return {}; }
  /// Why the best end is no result, although it may be a minimum; or nothing.
  virtual std::string objection_to(const local_result& /*end*/, const fit_options& /*options*/) { return {}; }
  /// Changes the function so that it corrects a bias of this minimum, and moves the minimum along. False leaves that
  /// to fit_function::settle.
  virtual bool correct(local_result& /*minimum*/) { return false; }
};

}  // namespace detail

/// The change of the NLL's gradient when the inputs move by one standard deviation of one source of error.
struct input_effect {
  error_source source;
  real_vector gradient_shift;
};

/// What a likelihood with floating yields knows of one of its parameters.
struct parameter_traits {
  bool is_known = false;
  double events = 0;            ///< Of the shapes that it moves.
  bool may_have_kinks = false;  ///< As the end of an ARGUS shape gives one at each event that it passes.
  bool moves_steps = false;     ///< It moves a template.
};

/// The negative log-likelihood of a model of any kind, constraints included. One object serves one thread at a time.
class fit_function : public objective {
 public:
  /// The floating parameters, in the order of x.
  [[nodiscard]] virtual std::vector<parameter> parameters() const = 0;
  /// Another that shares the data, on this many threads.
  [[nodiscard]] virtual std::unique_ptr<fit_function> clone(std::size_t threads) const = 0;
  /// What the user should know about the data.
  [[nodiscard]] virtual std::vector<std::string> notes() const { return {}; }

  // For the search.

  /// This function must outlive the plan. Null gives random starts around the parameters' values.
  virtual std::unique_ptr<detail::start_plan> starts(const fit_options& /*options*/) { return nullptr; }
  /// A cheap estimate of this function, from about so many of its events. `offset` chooses which. Null if that would
  /// save little.
  [[nodiscard]] virtual std::unique_ptr<fit_function> subsample(std::size_t /*events*/, std::size_t /*offset*/) const {
    return nullptr;
  }
  /// The function of just those parameters whose role is not `shape`, with the others and any implied widths as in x.
  /// Null if that would be no cheaper.
  [[nodiscard]] virtual std::unique_ptr<fit_function> of_couplings(const real_vector& /*x*/) const { return nullptr; }
  /// Much work will follow near x, in copies too. Approximations that do not serve there are made anew.
  virtual void centre_on(const real_vector& /*x*/) {}
  /// What `estimate_at` gives.
  [[nodiscard]] virtual std::unique_ptr<fit_function> condensed_at(const real_vector& /*x*/) const { return nullptr; }
  [[nodiscard]] std::unique_ptr<objective> estimate_at(const real_vector& x) const final { return condensed_at(x); }
  /// Whether starts that meet on a subsample may go on as one. Not so for a weak peak, which it does not show.
  [[nodiscard]] virtual bool is_screened() const { return false; }
  /// Whether far from the start its data may be the lesser part of its cost.
  [[nodiscard]] virtual bool is_dear() const { return false; }
  [[nodiscard]] virtual std::size_t data_events() const { return 0; }
  /// The sum of their weights.
  [[nodiscard]] virtual double data_weight() const { return static_cast<double>(data_events()); }
  [[nodiscard]] virtual std::size_t threads() const { return 1; }
  /// Whether any of its sums are made elsewhere than on the CPU.
  [[nodiscard]] virtual bool is_on_device() const { return false; }
  /// Throws if these options name a device, and this function has not taken it.
  void require_device_of(const fit_options& options) const {
    if (options.device && !is_on_device())
      throw input_error("a device sums amplitudes, and this fit has none; use the CPU");
  }
  /// Those that share its events, and so must all make the same calls.
  [[nodiscard]] virtual process_group processes() const { return {}; }

  // For the minimum.

  /// Moves to x any constant that should follow the fitted values. True if one has moved, so that later values differ.
  /// Unless `is_final`, the errors are not wanted.
  virtual bool settle(const real_vector& /*x*/, bool /*is_final*/) { return false; }
  /// Whether it has such a constant.
  virtual bool settles() { return false; }
  /// Where a symmetry gives several points one likelihood: the one to quote. The fit goes on from there.
  [[nodiscard]] virtual real_vector preferred_point(const real_vector& x) const { return x; }
  /// For an ambiguity that has a convention and no closed form: x with just those parameters moved that mark the
  /// conventional side. It is x itself if that is there already.
  [[nodiscard]] virtual real_vector conventional_side(const real_vector& x) const { return x; }
  [[nodiscard]] bool is_conventional(const real_vector& x) const { return conventional_side(x) == x; }
  /// As preferred_point, for a symmetry that only shifts parameters or changes their signs, such as a full turn of a
  /// phase.
  [[nodiscard]] virtual real_vector standard_form(const real_vector& x) const { return x; }

  // For the errors.

  [[nodiscard]] virtual bool has_weighted_data() const { return false; }
  /// The covariance of the gradient: Σ w² (∂ ln p)(∂ ln p)ᵀ, plus the constraints.
  virtual real_matrix gradient_covariance(const real_vector& x) {
    return evaluate(x, derivative_order::hessian).information;
  }
  /// The covariance that the gradient has from the finite size of the other samples: Monte Carlo, background events and
  /// templates. Empty if there are none.
  virtual real_matrix monte_carlo_covariance(const real_vector& /*x*/) { return {}; }
  /// Why those samples are too small for a fit that ends at x to be trusted, or nothing. `rough` names the parameters
  /// in which the likelihood was found to be rough.
  virtual std::string sparseness(const real_vector& /*x*/, const std::vector<std::string>& /*rough*/) { return {}; }
  /// Of the measurements that the model takes as fixed inputs.
  virtual std::vector<input_effect> input_effects(const real_vector& /*x*/) { return {}; }
  /// Without any term that only corrects a bias of the estimate.
  virtual evaluation uncorrected(const real_vector& x, derivative_order order) { return evaluate(x, order); }
  /// The Hessian that such a term would add if it followed the parameters. Empty without any.
  virtual real_matrix correction_slope(const real_vector& /*x*/) { return {}; }

  // For the errors of a likelihood with floating yields, whose minimum may be on a bound, a wall or a kink.

  /// One for each floating parameter, or none if it is no such likelihood.
  [[nodiscard]] virtual std::vector<parameter_traits> traits(const real_vector& /*x*/) const { return {}; }
  /// Whether a penalty holds a shape from going negative at x, or a mistag within its range.
  [[nodiscard]] virtual bool is_on_a_wall(const real_vector& /*x*/) const { return false; }
  /// With its Hessian, uncorrected and without those penalties.
  virtual evaluation without_walls(const real_vector& x) { return uncorrected(x, derivative_order::hessian); }

  /// Those that copies of it can read in one pass: see shared_passes.hpp.
  [[nodiscard]] std::size_t shared_events() const {
    return is_screened() && processes().is_alone() ? data_events() : 0;
  }

  /// Their values in the model.
  [[nodiscard]] real_vector start() const { return detail::mapped(parameters(), &parameter::value); }

  double operator()(const real_vector& x) { return evaluate(x, derivative_order::value).value; }
};

}  // namespace amp
