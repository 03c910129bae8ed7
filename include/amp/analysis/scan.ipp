#pragma once

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <amp/analysis/intervals.hpp>
#include <amp/analysis/scan.hpp>
#include <amp/fit/starts.hpp>

namespace amp {
namespace detail {

inline likelihood likelihood_at(const fit_result& best, const std::vector<sample>& samples,
                                const fit_options& options) {
  amplitude_model model = best.model;
  prepare_for_fit(model);
  return {model, samples, {.threads = options.threads}};
}

inline real_vector scan_values(const scan_axis& axis, const parameter& p, const interval& found,
                               std::size_t default_points) {
  const auto reach = [&](double error, double side) { return side * std::min(3.5 * error, room_of(p, side)); };
  const auto [low, high] =
      axis.range.value_or(std::pair{p.value + reach(found.lower, -1), p.value + reach(found.upper, 1)});
  real_vector values(axis.points == 0 ? default_points : axis.points);
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = std::lerp(low, high, static_cast<double>(k) / static_cast<double>(values.size() - 1));
  return values;
}

inline void check_axes(const amplitude_model& model, const std::vector<scan_axis>& axes) {
  if (axes.empty() || axes.size() > 2) throw input_error("a scan takes one or two parameters");
  if (axes.size() == 2 && axes[0].parameter == axes[1].parameter)
    throw input_error("a scan in two parameters needs two different ones");
  const auto floating = model.floating_parameters();
  for (const auto& [name, range, points] : axes) {
    const parameter& p = model[name];
    if (std::ranges::count(floating, model.index_of(name)) == 0) {
      throw input_error("'" + name + "' cannot be scanned: it belongs to the reference, or only to terms that are off");
    }
    if (points == 1) throw input_error("a scan needs at least two points");
    if (range && !(range->first < range->second && range->first >= p.low && range->second <= p.high &&
                   std::isfinite(range->second - range->first))) {
      throw input_error(fmt::format("the range {}:{} of the scan of '{}' is empty, or leaves its bounds {}:{}",
                                    range->first, range->second, name, p.low, p.high));
    }
  }
}

/// The points of a scan. Each is fitted on its own first, from random starts too. Then it is fitted again from each
/// neighbour that has moved, until none does, so that the lowest branch of the profile spreads as far as it holds.
class scan_grid {
 public:
  scan_grid(const likelihood& function, const scan_result& scanned, const std::vector<std::string>& names)
      : function_(&function),
        scanned_(&scanned),
        curve_(function, scanned.fit, names),
        inner_(names.size() == 2 ? scanned.values[1].size() : 1),
        points_(scanned.values[0].size() * inner_),
        has_moved_(points_.size()) {}

  const std::vector<profile_point>& run(const fit_options& options) {
    const std::size_t random_starts = inner_ == 1 ? 4 : 1;
    likelihood own = function_->copy(options.threads);
    const start_points random(own, options.seed);
    pass("scan", options, [&](std::size_t k) {
      auto starts = curve_.first_starts(values_at(k));
      for (std::size_t r = 0; r < random_starts; ++r) starts.push_back(random(1 + k * random_starts + r));
      return curve_.at(values_at(k), starts);
    });
    for (std::size_t round = 1; round <= points_.size() && std::ranges::count(has_moved_, true) != 0; ++round) {
      pass(fmt::format("scan, round {} from the neighbours", round), options,
           [&](std::size_t k) { return curve_.at(values_at(k), neighbours_of(k), points_[k]); });
    }
    return points_;
  }

 private:
  [[nodiscard]] real_vector values_at(std::size_t k) const {
    real_vector values{scanned_->values[0][k / inner_]};
    if (inner_ > 1) values.push_back(scanned_->values[1][k % inner_]);
    return values;
  }

  [[nodiscard]] std::vector<real_vector> neighbours_of(std::size_t k) const {
    std::vector<real_vector> starts;
    const auto add = [&](bool exists, std::size_t other) {
      if (exists && has_moved_[other] && points_[other].converged) starts.push_back(points_[other].x);
    };
    add(k >= inner_, k - inner_);
    add(k + inner_ < points_.size(), k + inner_);
    add(k % inner_ > 0, k - 1);
    add(k % inner_ + 1 < inner_, k + 1);
    return starts;
  }

  void pass(const std::string& stage, const fit_options& options,
            const std::function<profile_point(std::size_t)>& solve) {
    task_list list = refit_list(stage, points_.size(), scanned_->fit, options);
    for (const auto& axis : scanned_->values) list.identity.insert(list.identity.end(), axis.begin(), axis.end());
    thread_team team(options.threads);
    const auto records = run_tasks(team, list, options.monitor, [&](std::size_t k) {
      profile_point point = solve(k);
      point.x.insert(point.x.begin(), {point.nll, point.converged ? 1.0 : 0.0});
      return point.x;
    });
    for (std::size_t k = 0; k < records.size(); ++k) {
      has_moved_[k] = records[k].at(0) < points_[k].nll - same_branch * function_->unit();
      points_[k] = {records[k].at(0), records[k].at(1) != 0, {records[k].begin() + 2, records[k].end()}};
    }
  }

  static constexpr double same_branch = 2e-3;

  const likelihood* function_;
  const scan_result* scanned_;
  profile curve_;
  std::size_t inner_;
  std::vector<profile_point> points_;
  std::vector<bool> has_moved_;
};

}  // namespace detail

AMP_INLINE bool scan_result::converged() const {
  return fit.converged && failed.empty() && std::ranges::all_of(intervals, &interval::converged);
}

AMP_INLINE scan_result scan(amplitude_model model, const std::vector<sample>& samples,
                            const std::vector<scan_axis>& axes, const fit_options& options) {
  using namespace detail;
  std::vector<sample> groups = samples;
  std::vector<std::string> names;
  for (const auto& axis : axes) {
    names.push_back(axis.parameter);
    for (std::size_t k = 0; k < groups.size(); ++k)
      groups[k].purity.is_floating |= purity_name(groups[k], k) == axis.parameter;
  }
  model = model.with_sample_parameters(floating_purities(groups));
  auto notes = prepare_for_fit(model);
  for (const auto& name : names) model.release(name);
  prepare_for_fit(model);
  check_axes(model, axes);
  groups = load_with_columns(model, groups, options.threads);
  scan_result result{fit(model, groups, options)};
  result.fit.notes.insert(result.fit.notes.begin(), notes.begin(), notes.end());
  if (!result.fit.converged) return result;

  const likelihood function = likelihood_at(result.fit, groups, options);
  result.intervals = intervals_of(function, result.fit, names, options);
  for (std::size_t a = 0; a < axes.size(); ++a)
    result.values.push_back(
        scan_values(axes[a], function.model()[names[a]], result.intervals[a], axes.size() == 1 ? 41 : 25));
  const double scale = result.fit.nll_scale(names);
  scan_grid grid(function, result, names);
  for (const auto& point : grid.run(options)) {
    if (!point.converged && std::isfinite(point.nll)) result.failed.push_back(result.delta_nll.size());
    result.delta_nll.push_back((point.nll - result.fit.nll) / scale);
  }
  if (!result.failed.empty())
    result.notes.push_back(
        fmt::format("the fits at {} of {} points did not converge, and the profile may be lower there",
                    result.failed.size(), result.delta_nll.size()));
  if (const double lowest = std::ranges::min(result.delta_nll); lowest < -0.01) {
    result.notes.push_back(fmt::format(
        "the profile goes {:.3g} below the fit, which is not at the lowest minimum; try more --starts", -lowest));
  }
  return result;
}

AMP_INLINE std::vector<interval> asymmetric_errors(const fit_result& result, const std::vector<sample>& samples,
                                                   const fit_options& options) {
  detail::require_converged(result);
  return detail::intervals_of(detail::likelihood_at(result, samples, options), result, result.floating, options);
}

}  // namespace amp
