// The profile likelihoods of a solution, in its parameters and its derived quantities alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <amp/inference/intervals.hpp>
#include <amp/inference/joint_function.hpp>
#include <amp/inference/refits.hpp>
#include <amp/inference/search.hpp>

namespace amp::detail {

class profiler {
 public:
  /// For profiles in any of these floating parameters and derived quantities.
  profiler(const solution& nominal, const std::vector<std::string>& names, const fit_options& options)
      : best_(nominal), yields_(nominal.fitted->yields()) {
    require_converged(nominal);
    for (const std::string& name : nominal.on_bound) {
      const std::size_t i = index_in(best_.floating, name);
      best_.covariance(i, i) += square(nominal.error_on_bound(name));
      best_.inverse_hessian(i, i) += square(nominal.error_on_bound(name)) / nominal.unit;
    }
    const problem& model = *nominal.fitted;
    const derived_options wanted{.with_minor = true, .seed = options.seed, .threads = options.threads};
    derived_ = quantities_named(names, model, wanted);
    function_ = own_ = model.function({.threads = options.threads, .device = options.device});
    const std::size_t floating = best_.floating.size();
    for (const derived_value& each : derived_) {
      for (const parameter& p : each.nuisances) add_nuisance(p);
    }
    for (const derived_value& each : derived_) {
      std::vector<std::size_t> indices(floating);
      std::iota(indices.begin(), indices.end(), 0);
      for (const parameter& p : each.nuisances) indices.push_back(index_in(best_.floating, p.name));
      add_derived(each, of_some_parameters(model.source_of_quantity(each.name, *own_, wanted), indices));
    }
    if (derived_.empty()) condensed_ = function_->condensed_at(function_->start());
    options_ = {.starts = 1, .seed = options.seed};
  }

  /// The fit, with the derived quantities and their nuisances after its floating parameters, and in its covariances.
  [[nodiscard]] const fit_summary& best() const { return best_; }
  [[nodiscard]] const fit_function& function() const { return *function_; }

  [[nodiscard]] profile in(const std::vector<std::string>& pinned) const {
    // The other yields must not make up for a large signal by going negative.
    const real_vector centre = function_->start();
    profile curve(*function_, best_, pinned, centre, with_positive_yields(function_->parameters(), centre, yields_),
                  profiled_);
    curve.condensed = condensed_;
    return curve;
  }

  [[nodiscard]] quantity_kind kind_of(const std::string& name) const {
    const std::size_t q = index_in(derived_, name, &derived_value::name);
    return q < derived_.size() ? derived_[q].kind : quantity_kind::parameter;
  }

  [[nodiscard]] bool is_square(const std::string& name) const {
    return derived_value{.name = name, .kind = kind_of(name)}.is_square();
  }

  /// About the distance at which the profile has risen by ½. For a square near 0 that is far more than its error.
  [[nodiscard]] double reach(const std::string& name) const {
    const double error = typical_error(best_.total_error(name), best_.value(name));
    return is_square(name) ? error + square(error) / (4 * best_.value(name)) : error;
  }

  /// Up to `count` points to start a profile's fits from, beside those that follow from the fit itself.
  [[nodiscard]] std::vector<real_vector> further_starts(std::size_t count) const {
    const auto own = function_->clone(1);
    const auto plan = plan_for(*own, options_);
    std::vector<real_vector> starts;
    for (std::size_t k = 1; k <= count; ++k) starts.push_back(plan->profile_point(k));
    std::erase(starts, real_vector{});
    return starts;
  }

 private:
  /// Those of the names that are no floating parameters.
  [[nodiscard]] std::vector<derived_value> quantities_named(const std::vector<std::string>& names, const problem& model,
                                                            const derived_options& wanted) const {
    std::vector<derived_value> all;
    std::vector<derived_value> named;
    for (const std::string& name : names) {
      if (contains(best_.floating, name)) continue;
      if (model.has_parameter(name))
        throw input_error("'" + name +
                          "' does not float: it is fixed, belongs to the reference, or is only in terms that are off");
      if (all.empty()) all = model.quantities_with_errors(wanted);
      std::vector<std::string> known = mapped(model.parameters(), &parameter::name);
      append(known, mapped(all, &derived_value::name));
      if (!contains(known, name)) throw unknown_name("parameter or derived quantity", name, known);
      named.push_back(all[index_in(all, name, &derived_value::name)]);
    }
    return named;
  }

  /// Gives the covariances a row and a column for a quantity with this gradient.
  void extend_covariances(const real_vector& gradient) {
    const std::size_t size = best_.floating.size();
    real_matrix slopes(size, size + 1);
    for (std::size_t i = 0; i < size; ++i) slopes(i, i) = 1;
    std::ranges::copy(gradient, slopes.col(size).begin());
    if (best_.monte_carlo_covariance.rows() == 0) best_.monte_carlo_covariance = real_matrix(size, size);
    for (real_matrix* each : best_.covariances()) *each = congruence(*each, slopes);
  }

  /// It becomes one more floating parameter, which only its constraint determines.
  void add_nuisance(const parameter& p) {
    if (contains(best_.floating, p.name)) return;
    const std::size_t size = best_.floating.size();
    std::vector<std::size_t> indices(size);
    std::iota(indices.begin(), indices.end(), 0);
    std::vector<parameter> floating = function_->parameters();
    floating.push_back(p);
    function_ = std::make_shared<joint_function>(floating, std::vector<joint_term>{{"", function_, indices}});
    extend_covariances({});
    best_.covariance(size, size) = square(p.constraint->sigma);
    best_.inverse_hessian(size, size) = square(p.constraint->sigma) / best_.unit;
    best_.floating.push_back(p.name);
    best_.parameters.push_back(p);
    for (local_minimum& each : best_.minima) each.values.push_back(p.value);
  }

  void add_derived(const derived_value& quantity, quantity_source source) {
    const std::size_t size = best_.floating.size();
    real_vector gradient = quantity.gradient;
    if (!quantity.nuisances.empty()) {
      const real_vector with_nuisances = source(function_->start())(function_->start()).gradient;
      gradient.insert(gradient.end(), with_nuisances.begin() + std::ssize(gradient), with_nuisances.end());
    }
    extend_covariances(gradient);
    best_.monte_carlo_covariance(size, size) = std::max(square(quantity.error) - best_.covariance(size, size), 0.0);
    const double error = std::sqrt(best_.inverse_hessian(size, size));
    if (!(error > 1e-9 * std::abs(quantity.value)))
      throw input_error("'" + quantity.name + "' has no profile, since no floating parameter changes it");
    best_.floating.push_back(quantity.name);
    const double most = quantity.kind == quantity_kind::asymmetry ? 1 : unbounded;
    best_.parameters.push_back(param(quantity.name, quantity.value).floating(quantity.is_square() ? 0 : -most, most));
    profiled_.push_back({std::move(source), quantity.is_square(),
                         quantity.is_square() ? error / (2 * std::sqrt(quantity.value)) : error});
  }

  fit_summary best_;
  std::vector<std::string> yields_;
  std::vector<derived_value> derived_;
  std::vector<profiled_quantity> profiled_;
  std::shared_ptr<fit_function> own_;       // the problem's
  std::shared_ptr<fit_function> function_;  // with the nuisances too
  std::shared_ptr<const fit_function> condensed_;
  fit_options options_;
};

/// Follows the profile in one quantity from point to point.
class profile_walk {
 public:
  /// The profiler outlives it. If the fit had to search, so does each point.
  profile_walk(const profiler& profiles, const std::string& name)
      : best_(&profiles.best()),
        curve_(profiles.in({name})),
        unit_(profiles.function().unit()),
        scale_(best_->total_nll_scale({name})),
        further_starts_(profiles.further_starts(best_->starts > 1 ? 1 : 0)) {}

  /// The rise above the fit, in units in which one total error gives ½.
  double operator()(double value) {
    std::vector<real_vector> starts = curve_.first_starts({value});
    if (!last_.x.empty()) starts.insert(starts.begin(), last_.x);
    append(starts, further_starts_);
    profile_point found;
    for (const real_vector& x : starts) {
      if (found.converged && further_starts_.empty()) break;
      const profile_point other = descent_from(off_the_bounds(x), value);
      if (other.converged) lowest_rise = std::min(lowest_rise, (other.nll - best_->nll) / scale_);
      if (std::pair(!is_proper(other), other.nll) < std::pair(!is_proper(found), found.nll)) found = other;
    }
    if (!found.x.empty()) last_ = found;
    const double rise = (found.nll - best_->nll) / scale_;
    converged = converged && (found.converged || !std::isfinite(rise));
    return rise;
  }

  [[nodiscard]] const real_vector& last_point() const { return last_.x; }

  bool converged = true;
  double lowest_rise = 0;  ///< Of any branch that was found.

 private:
  /// Far from the fit the model may be so wrong that a descent ends on a kink or a wall. That end is as good as a
  /// minimum if a fresh descent gains next to nothing beside the rise itself.
  [[nodiscard]] profile_point descent_from(const real_vector& x, double value) const {
    constexpr double far = 50;
    profile_point first = curve_.at({value}, {x});
    const double rise = first.nll - best_->nll;
    if (first.converged || !(rise > far * scale_ && rise < HUGE_VAL)) return first;
    profile_point second = curve_.at({value}, {first.x}, first);
    second.converged = second.converged || first.nll - second.nll < 1e-3 * rise;
    return second;
  }

  /// What lies below the fit's minimum is a branch that the fit has passed over, such as a peak on a few events.
  [[nodiscard]] bool is_proper(const profile_point& point) const {
    return point.converged && point.nll > best_->nll - 0.01 * unit_;
  }

  /// A component without events could not take over those of the pinned one, nor move its shape.
  [[nodiscard]] real_vector off_the_bounds(real_vector x) const {
    for (std::size_t i = 0; const parameter& p : curve_.parameters()) {
      if (p.role == parameter_role::yield && p.low == 0) x[i] = std::max(x[i], std::min(unit_, p.high) / 2);
      ++i;
    }
    return x;
  }

  const fit_summary* best_;
  profile curve_;
  double unit_;
  double scale_;
  std::vector<real_vector> further_starts_;
  profile_point last_;
};

}  // namespace amp::detail
