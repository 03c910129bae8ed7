#pragma once

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <amp/analysis/profile_scan.hpp>
#include <amp/analysis/refits.hpp>
#include <amp/fit/intervals.hpp>

namespace amp {
namespace detail {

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

AMP_INLINE void check_axes(const std::vector<parameter>& floating, const std::vector<scan_axis>& axes) {
  if (axes.empty() || axes.size() > 2) throw input_error("a scan takes one or two parameters");
  if (axes.size() == 2 && axes[0].parameter == axes[1].parameter)
    throw input_error("a scan in two parameters needs two different ones");

  for (const auto& [name, range, points] : axes) {
    const auto found = std::ranges::find(floating, name, &parameter::name);
    if (found == floating.end()) {
      throw input_error("'" + name + "' cannot be scanned: it belongs to the reference, or only to terms that are off");
    }
    const parameter& p = *found;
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
  scan_grid(const fit_function& function, const fit_summary& best, const profile_scan& scanned,
            const std::vector<std::string>& names)
      : function_(&function),
        best_(&best),
        scanned_(&scanned),
        curve_(function, best, names),
        inner_(names.size() == 2 ? scanned.values[1].size() : 1),
        points_(scanned.values[0].size() * inner_),
        has_moved_(points_.size()) {}

  const std::vector<profile_point>& run(const fit_options& options,
                                        const std::function<real_vector(std::size_t)>& random) {
    const std::size_t along_a_line = inner_ == 1 ? 4 : 1;
    const std::size_t random_starts = random ? along_a_line : 0;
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
    task_list list = refit_list(stage, points_.size(), *best_, options);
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

  const fit_function* function_;
  const fit_summary* best_;
  const profile_scan* scanned_;
  profile curve_;
  std::size_t inner_;
  std::vector<profile_point> points_;
  std::vector<bool> has_moved_;
};

AMP_INLINE profile_scan scan_of(const fit_function& function, const fit_summary& best,
                                const std::vector<scan_axis>& axes, const fit_options& options,
                                const std::function<real_vector(std::size_t)>& random_start) {
  const std::vector<parameter> floating = function.parameters();
  std::vector<std::string> names(axes.size());
  std::ranges::transform(axes, names.begin(), &scan_axis::parameter);
  profile_scan result;
  result.intervals = intervals_of(function, best, names, options);
  for (std::size_t a = 0; a < axes.size(); ++a)
    result.values.push_back(scan_values(axes[a], entry_named(names[a], "parameter", {&floating}), result.intervals[a],
                                        axes.size() == 1 ? 41 : 25));
  const double scale = best.total_nll_scale(names);
  scan_grid grid(function, best, result, names);
  for (const auto& point : grid.run(options, random_start)) {
    if (!point.converged && std::isfinite(point.nll)) result.failed.push_back(result.delta_nll.size());
    result.delta_nll.push_back((point.nll - best.nll) / scale);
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

AMP_INLINE std::vector<interval> intervals_of(const fit_function& function, const fit_summary& best,
                                              const std::vector<std::string>& names, const fit_options& options) {
  thread_team team(options.threads);
  task_list list = refit_list("intervals", 2 * names.size(), best, options);
  for (const auto& name : names)
    list.identity.push_back(static_cast<double>(&best.parameter_named(name) - best.parameters.data()));
  const auto sides = run_tasks(team, list, options.monitor, [&](std::size_t k) {
    return interval_side(function, best, names[k / 2], k % 2 == 0 ? -1 : 1);
  });
  std::vector<interval> all;
  for (std::size_t k = 0; k < names.size(); ++k) {
    const task_record& lower = sides[2 * k];
    const task_record& upper = sides[2 * k + 1];
    all.push_back({names[k], best.value(names[k]), lower.at(0), upper.at(0), lower.at(1) != 0, upper.at(1) != 0,
                   lower.at(2) * upper.at(2) != 0});
  }
  return all;
}

}  // namespace detail

AMP_INLINE bool profile_scan::converged() const {
  return failed.empty() && std::ranges::all_of(intervals, &interval::converged);
}

}  // namespace amp
