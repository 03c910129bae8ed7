#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <amp/analysis/refits.hpp>
#include <amp/core/statistics.hpp>
#include <amp/fit/profile.hpp>
#include <amp/yields/limit_integral.hpp>
#include <amp/yields/moving_shapes.hpp>
#include <amp/yields/simulation.hpp>
#include <amp/yields/sweights.hpp>
#include <amp/yields/total_significance.hpp>
#include <amp/yields/yield_studies.hpp>

namespace amp {
namespace detail {

/// For a profile in these parameters. The other yields must not make up for a large signal by going negative.
inline yield_likelihood for_profile(const yield_fit& best, const std::vector<std::string>& pinned) {
  require_converged(best);
  const yield_model& model = best.model();
  for (const std::string& name : pinned) {
    if (std::ranges::count(model.results(), name, &derived::name) != 0)
      throw input_error(
          "'" + name +
          "' is derived, and only a parameter has a profile; make it one, and write the yield as a formula of it");
    if (!model[name].is_floating) throw input_error("'" + name + "' does not float");
  }
  return best.likelihood.with(with_positive_yields(model, pinned));
}

/// The profile in one parameter, above the minimum and in units of an unweighted NLL.
class yield_profile {
 public:
  yield_profile(const yield_fit& best, const std::string& name)
      : best_(&best),
        function_(for_profile(best, {name})),
        curve_(function_, best, {name}),
        scale_(best.total_nll_scale({name})),
        is_in_doubt_(best.starts > 1 && !moving_shapes(best.model()).empty()) {}

  /// It starts from the last point. Other starts follow if that fails, or if shapes float and the fit had to search.
  double operator()(double value) {
    std::vector<real_vector> starts = curve_.first_starts({value});
    if (!last_.x.empty()) starts.insert(starts.begin(), last_.x);
    if (is_in_doubt_) starts.push_back(with_declared_shapes());
    profile_point found;
    for (const real_vector& x : starts) {
      if (found.converged && !is_in_doubt_) break;
      const profile_point other = descent_from(off_the_bounds(x), value);
      if (std::pair(!is_proper(other), other.nll) < std::pair(!is_proper(found), found.nll)) found = other;
    }
    if (!found.x.empty()) last_ = found;
    const double rise = (found.nll - best_->nll) / scale_;
    converged = converged && (found.converged || !std::isfinite(rise));
    return rise;
  }

  [[nodiscard]] const real_vector& last_point() const { return last_.x; }

  bool converged = true;

 private:
  /// Far from the fit the model may be so wrong that a descent ends on a kink or a wall. That end is as good as a
  /// minimum if a fresh descent gains next to nothing beside the rise itself.
  [[nodiscard]] profile_point descent_from(const real_vector& x, double value) const {
    constexpr double far = 50;
    const profile_point first = curve_.at({value}, {x});
    const double rise = first.nll - best_->nll;
    if (first.converged || !(rise > far * scale_ && rise < HUGE_VAL)) return first;
    profile_point second = curve_.at({value}, {first.x}, first);
    second.converged = second.converged || first.nll - second.nll < 1e-3 * rise;
    return second;
  }

  /// What lies below the fit's minimum is a peak on a few events, which the fit has passed over.
  [[nodiscard]] bool is_proper(const profile_point& point) const {
    return point.converged && point.nll > best_->nll - 0.01 * function_.unit();
  }

  [[nodiscard]] real_vector with_declared_shapes() const {
    real_vector x = function_.start();
    const auto floating = function_.model().floating_parameters();
    for (const moving_shape& each : moving_shapes(function_.model())) {
      for (const std::size_t i : each.places) x[i] = function_.model().declared()[floating[i]].value;
    }
    return x;
  }

  /// A component without events could not take over those of the pinned one, nor move its shape.
  [[nodiscard]] real_vector off_the_bounds(real_vector x) const {
    for (std::size_t i = 0; const parameter& p : function_.parameters()) {
      if (p.role == parameter_role::yield && p.low == 0) x[i] = std::max(x[i], std::min(function_.unit(), p.high) / 2);
      ++i;
    }
    return x;
  }

  const yield_fit* best_;
  yield_likelihood function_;
  profile curve_;
  double scale_;
  bool is_in_doubt_;
  profile_point last_;
};

/// The record of pull_study::collect, and then for each of `yields` whether its interval holds the truth.
inline task_record toy_record(const yield_fit& result, const yield_model& truth,
                              const std::vector<std::string>& yields) {
  task_record record;
  if (!result.converged) return record;
  for (const auto& [name, x] : result.values) {
    double error = x.statistical();
    if (const interval* found = result.interval_of(name))
      error = x.value > truth[name].value ? found->lower : found->upper;
    record.insert(record.end(), {x.value, error});
  }
  for (const std::string& name : yields) record.push_back(yield_profile(result, name)(truth[name].value) < 0.5 ? 1 : 0);
  return record;
}

inline pull_study toys_of(const yield_model& truth, const std::vector<data_table>& like, std::size_t count,
                          const fit_options& options) {
  if (count == 0 || truth.floating_parameters().empty())
    throw input_error("toys need a positive count, and a parameter that floats");
  pull_study study{.count = count};
  for (const std::size_t p : truth.floating_parameters())
    study.parameters.push_back({truth.parameters()[p].name, truth.parameters()[p].value});
  for (const auto& [name, value] : truth.results()) study.derived.push_back({name, truth.value_of(value)});
  const simulator simulate = simulator_of(truth, like);  // refuses yields that no count could hold
  double events = 0;
  for (const fitted_part& part : truth.parts()) {
    for (const named_quantity& each : expected_of(part))
      events += std::holds_alternative<gaussian_values>(part) ? 0 : truth.value_of(each.value);
  }
  study.events = static_cast<std::size_t>(std::max(std::round(events), 0.0));
  const std::vector<std::string> yields = truth.yield_parameters();
  thread_team team(options.threads);
  task_list list{"toys", count, truth.values()};
  list.identity.insert(list.identity.end(), {static_cast<double>(options.seed), static_cast<double>(options.starts)});
  fit_options each = one_of_many(options, team, count);
  each.monte_carlo_errors = options.monte_carlo_errors;
  each.check_errors = options.check_errors;
  const auto records = run_tasks(team, list, options.monitor, [&](std::size_t toy) {
    random_stream random(options.seed, random_purpose::toy, toy);
    const yield_model drawn = with_constraints_drawn(truth, random);
    std::vector<data_table> data = simulate(random);
    const yield_likelihood function(each.monte_carlo_errors ? drawn.with_samples_redrawn(random.bits()) : drawn,
                                    std::move(data), 1);
    return toy_record(plain_fit(function, each), truth, yields);
  });
  study.collect(records);
  for (std::size_t k = 0; k < yields.size(); ++k) {
    double covered = 0;
    for (const task_record& record : records) covered += record.empty() ? 0 : record[record.size() - yields.size() + k];
    std::ranges::find(study.parameters, yields[k], &pull_summary::name)->coverage =
        covered / static_cast<double>(count - study.failed.size());
  }
  return study;
}

inline void take_largest_shifts(yield_fit& nominal, const yield_fit& refit, const std::string& group,
                                const std::string& variation) {
  for (auto& [name, value] : nominal.values) {
    const auto other = std::ranges::find(refit.values, name, &named_measurement::name);
    const bool is_fixed_there = other == refit.values.end() && refit.model().has_parameter(name);
    const bool is_lost = other == refit.values.end() && !is_fixed_there;
    if (is_lost && (!nominal.model().has_parameter(name) || nominal.model()[name].role == parameter_role::yield))
      nominal.notes.push_back(fmt::format("{} has no '{}', and adds no error to it", variation, name));
    if (is_lost) continue;
    const double change = (is_fixed_there ? refit.value(name) : other->value.value) - value.value;
    double& shift = value.shifts[{group}];
    if (std::abs(change) > std::abs(shift)) shift = change;
  }
}

}  // namespace detail

AMP_INLINE std::vector<interval> asymmetric_errors(const yield_fit& best, const fit_options& options) {
  std::vector<interval> all;
  for (const std::string& name : best.floating) {
    if (best.error(name) == 0 || std::ranges::count(best.rough, name) != 0) continue;
    all.push_back(detail::intervals_of(detail::for_profile(best, {name}), best, {name}, options)[0]);
  }
  return all;
}

AMP_INLINE profile_scan scan(const yield_fit& best, const std::vector<scan_axis>& axes, const fit_options& options) {
  std::vector<std::string> names(axes.size());
  std::ranges::transform(axes, names.begin(), &scan_axis::parameter);
  const yield_likelihood function = detail::for_profile(best, names);
  detail::check_axes(function.parameters(), axes);
  return detail::scan_of(function, best, axes, options);
}

AMP_INLINE yield_significance significance(const yield_fit& best, const std::string& name) {
  detail::yield_profile curve(best, name);
  if (best.model()[name].low > 0) throw input_error("the bounds of '" + name + "' leave out 0");
  const double total_rise = curve(0);
  yield_significance result{name, 0, total_rise, 1, curve.converged};
  const bool is_positive = best.value(name) > 0;
  if (!std::isfinite(total_rise)) {
    // Nothing else can explain some events. The yield over its error is then a lower bound.
    if (!is_positive || !(best.error(name) > 0)) return result;
    result.value = best.value(name) / best.error(name);
    result.total_value = best.value(name) / best.total_error(name) *
                         std::sqrt(std::min(detail::template_sideband(best, name).chi2_of_lone_event(), 1.0));
    return result;
  }
  yield_likelihood plain = best.likelihood.tilted({});
  const evaluation without = plain.evaluate(curve.last_point(), derivative_order::hessian);
  std::vector<std::size_t> idle;
  for (std::size_t i = 0; i < best.floating.size(); ++i) {
    if (without.information(i, i) == 0 && best.floating[i] != name && best.error(best.floating[i]) > 0)
      idle.push_back(i);
  }
  result.degrees_of_freedom += idle.size();
  result.delta_nll = (without.value - plain(plain.start())) / best.nll_scale({name});
  if (!is_positive) return result;
  const auto degrees = static_cast<double>(result.degrees_of_freedom);
  const double chi2 = 2 * total_rise * detail::template_sideband(best, name).pooling_factor();
  result.value = detail::standard_deviations(2 * result.delta_nll, degrees);
  result.total_value = detail::global_significance(best, detail::searched_among(best, idle), chi2, degrees);
  return result;
}

AMP_INLINE upper_limit_result upper_limit(const yield_fit& best, const std::string& name, const limit_options& limit) {
  if (!(limit.confidence > 0.5 && limit.confidence <= 0.9999 && limit.relative_error >= 0 &&
        limit.relative_error <= 0.25))
    throw input_error(
        "a limit needs a confidence from 0.5 to 0.9999 and a relative error up to 0.25, neither in per cent");
  constexpr double negligible = 18;  // in the NLL
  constexpr std::size_t points = 121;
  detail::yield_profile curve(best, name);
  const parameter& p = best.model()[name];
  const double peak = std::max(p.value, 0.0);
  const double lowest = curve(peak);
  const auto end_towards = [&](double bound) {
    double reach = best.error(name) > 0 ? best.error(name) / 4 : 1e-9;
    const auto at = [&] { return bound > peak ? std::min(peak + reach, bound) : std::max(peak - reach, bound); };
    // The parabola at the minimum may say nothing of how soon the likelihood falls.
    for (int step = 0; step < 100 && !(curve(at()) < lowest + 1); ++step) reach /= 2;
    for (int step = 0; at() != bound && curve(at()) < lowest + negligible; ++step, reach *= 1.3) {
      if (step == 200) throw input_error("the likelihood does not fall with '" + name + "', so it has no limit");
    }
    return at();
  };
  const double high = end_towards(p.high);
  const double low = end_towards(std::max(p.low, 0.0));
  curve.converged = true;
  real_vector likelihood(points);
  for (std::size_t k = 0; k < points; ++k)
    likelihood[k] = std::exp(lowest - curve(std::lerp(low, high, static_cast<double>(k) / (points - 1))));
  const detail::limit_integral integral(likelihood, low, high);
  upper_limit_result result{name, limit, integral.limit(limit.confidence, limit.relative_error),
                            integral.limit(limit.confidence, 0)};
  result.converged = curve.converged;
  for (std::size_t k = 0; k < points; ++k) {
    const double x = result.points.emplace_back(std::min(2 * result.value, std::max(high, 1.3 * result.value)) *
                                                static_cast<double>(k) / (points - 1));
    result.likelihood.push_back(integral.smeared(x, 0));
    result.smeared.push_back(integral.smeared(x, limit.relative_error));
  }
  return result;
}

AMP_INLINE yield_fit systematics(yield_fit nominal, const std::vector<yield_variation>& groups,
                                 const fit_options& options) {
  detail::require_converged(nominal);
  fit_options values_only = options;
  values_only.check_errors = false;
  const std::vector<table_source> data(nominal.likelihood.tables().begin(), nominal.likelihood.tables().end());
  for (const auto& [name, models] : groups) {
    if (name.empty() || models.empty()) throw input_error("a group of variations needs a name and a model");
    for (const yield_terms& terms : models) {
      const yield_fit refit = detail::plain_fit(
          yield_likelihood(yield_model(terms).continue_from(nominal.model()), data, options.threads), values_only);
      const std::string variation = fmt::format("the variation {} of '{}'", &terms - models.data() + 1, name);
      if (!refit.converged)
        throw input_error(fmt::format("the fit of {} did not converge: {}", variation, refit.verdict));
      detail::take_largest_shifts(nominal, refit, name, variation);
    }
  }
  return nominal;
}

AMP_INLINE pull_study toys(const yield_model& truth, std::size_t count, const fit_options& options) {
  return detail::toys_of(truth, {}, count, options);
}

AMP_INLINE pull_study toys(const yield_fit& truth, std::size_t count, const fit_options& options) {
  detail::require_converged(truth);
  pull_study study = detail::toys_of(truth.model(), truth.likelihood.tables(), count, options);
  if (truth.likelihood.has_weighted_data()) study.notes.emplace_back("the data have weights, and the toys have none");
  return study;
}

AMP_INLINE data_table sweights(const yield_fit& best, const std::string& spectrum_name) {
  detail::require_converged(best);
  std::vector<std::string> known;
  for (std::size_t k = 0; k < best.model().parts().size(); ++k) {
    const auto* part = std::get_if<spectrum>(&best.model().parts()[k]);
    if (part == nullptr) continue;
    if (spectrum_name.empty() || spectrum_name == part->name())
      return detail::sweights_of(*part, best.likelihood.tables()[k], best.model());
    known.push_back(part->name());
  }
  if (known.empty()) throw input_error("only a spectrum has sWeights, and the model has none");
  throw detail::unknown_name("spectrum", spectrum_name, known);
}

}  // namespace amp
