#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include <amp/inference/profile_scan.hpp>
#include <amp/inference/profiler.hpp>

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

inline void check_axes(const fit_summary& best, const std::vector<scan_axis>& axes) {
  if (axes.empty() || axes.size() > 2) throw input_error("a scan takes one or two parameters");
  if (axes.size() == 2 && axes[0].parameter == axes[1].parameter)
    throw input_error("a scan in two parameters needs two different ones");
  for (const auto& [name, range, points] : axes) {
    const parameter& p = best.parameter_named(name);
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
  scan_grid(const profiler& profiles, const profile_scan& scanned, const std::vector<std::string>& names)
      : profiles_(&profiles),
        scanned_(&scanned),
        curve_(profiles.in(names)),
        inner_(names.size() == 2 ? scanned.values[1].size() : 1),
        points_(scanned.values[0].size() * inner_),
        has_moved_(points_.size()) {}

  const std::vector<profile_point>& run(const fit_options& options) {
    const std::size_t for_each_point = inner_ == 1 ? 4 : 1;
    const std::vector<real_vector> further = profiles_->further_starts(for_each_point * points_.size());
    pass("scan", options, [&](std::size_t k) {
      std::vector<real_vector> random;
      for (std::size_t r = k * for_each_point; further.size() > 1 && r < (k + 1) * for_each_point; ++r)
        random.push_back(further[r % further.size()]);
      return curve_.at(values_at(k), curve_.first_starts(values_at(k)), {}, {random, k});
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
    task_list list = refit_list(stage, points_.size(), profiles_->best(), options);
    list.shared_events = curve_.pins_just_the_shapes() ? 0 : profiles_->function().shared_events();
    for (const auto& axis : scanned_->values) append(list.identity, axis);
    thread_team team(options.threads);
    const auto records = run_tasks(team, list, options.monitor, [&](std::size_t k) { return solve(k).record(); });
    for (std::size_t k = 0; k < records.size(); ++k) {
      const double before = std::exchange(points_[k], profile_point::of(records[k])).nll;
      has_moved_[k] = points_[k].nll < before - same_branch * profiles_->function().unit();
    }
  }

  static constexpr double same_branch = 2e-3;

  const profiler* profiles_;
  const profile_scan* scanned_;
  profile curve_;
  std::size_t inner_;
  std::vector<profile_point> points_;
  std::vector<bool> has_moved_;
};

/// One side of an interval.
struct interval_side {
  interval_end end;
  bool converged;  ///< Every fit that mattered.

  /// As numbers, for a checkpoint.
  [[nodiscard]] task_record record() const { return {end.distance, end.is_limit ? 1.0 : 0.0, converged ? 1.0 : 0.0}; }
  static interval_side of(const task_record& record) { return {{record.at(0), record.at(1) != 0}, record.at(2) != 0}; }
};

/// Downwards for a `side` of −1, and upwards for +1.
inline interval_side side_of(const profiler& profiles, const std::string& name, double side) {
  const fit_summary& best = profiles.best();
  const profile curve = profiles.in({name});
  const parameter& p = best.parameter_named(name);
  const double scale = best.total_nll_scale({name});
  profile_point last{best.nll, true, profiles.function().start()};
  bool converged = true;
  // The interval goes on beyond the furthest close minimum, whatever lies between.
  double passed = 0;
  for (const auto& [value, x] : curve.at_close_minima()) {
    const double distance = std::min(side * (value - p.value), room_of(p, side));
    if (distance > passed) std::tie(passed, last.x) = std::tie(distance, x);
  }
  const auto excess = [&](double distance) {
    const real_vector value{p.value + side * (passed + distance)};
    auto starts = curve.first_starts(value);
    starts[1] = last.x;
    const profile_point found = curve.at(value, starts);
    if (!std::isfinite(found.nll)) return 10.0;  // as at a width of 0
    last = found;
    const double result = std::sqrt(2 * std::max(last.nll - best.nll, 0.0) / scale) - 1;
    converged = converged && (last.converged || result > 0.5);
    return result;
  };
  const interval_end end = where_it_crosses(excess, profiles.reach(name), room_of(p, side) - passed, 1e-3);
  return {{passed + end.distance, end.is_limit}, converged};
}

inline std::vector<interval> intervals_of(const profiler& profiles, const std::vector<std::string>& names,
                                          const char* stage, const fit_options& options) {
  const fit_summary& best = profiles.best();
  thread_team team(options.threads);
  task_list list = refit_list(stage, 2 * names.size(), best, options);
  list.shared_events = profiles.function().shared_events();
  for (const auto& name : names) list.identity.push_back(index_in(best.parameters, name, &parameter::name));
  const auto records = run_tasks(team, list, options.monitor, [&](std::size_t k) {
    return side_of(profiles, names[k / 2], k % 2 == 0 ? -1 : 1).record();
  });
  std::vector<interval> all;
  for (const std::string& name : names) {
    const interval_side lower = interval_side::of(records[2 * all.size()]);
    const interval_side upper = interval_side::of(records[2 * all.size() + 1]);
    all.push_back({name, best.value(name), lower.end.distance, upper.end.distance, lower.end.is_limit,
                   upper.end.is_limit, lower.converged && upper.converged, profiles.kind_of(name),
                   best.total_error(name)});
  }
  return all;
}

/// Those that the data determine, and in which the likelihood has no kinks.
inline std::vector<std::string> smooth_parameters(const solution& best) {
  require_converged(best);
  std::vector<std::string> names = best.floating;
  std::erase_if(names, [&](const std::string& name) {
    return contains(best.rough, name) || (best.error(name) == 0 && !contains(best.on_bound, name));
  });
  return names;
}

AMP_INLINE std::vector<interval> parameter_intervals(const solution& best, const fit_options& options) {
  const std::vector<std::string> names = smooth_parameters(best);
  return intervals_of(profiler(best, names, options), names, "asymmetric errors", options);
}

AMP_INLINE std::vector<std::string> free_for_profile(problem& model, const std::vector<std::string>& names) {
  for (const term_state& term : model.terms()) {
    if (!term.is_on && contains(names, term.name)) model.switch_term(term.name, true);
  }
  std::vector<std::string> notes = model.prepare();
  for (const std::string& name : names) {
    if (model.has_parameter(name) || model.is_private(name)) model.let_float(name);
  }
  require_names(model, names, false);
  return notes;
}

}  // namespace detail

AMP_INLINE profile_scan scan(const solution& best, const std::vector<scan_axis>& axes, const fit_options& options) {
  using namespace detail;
  const std::vector<std::string> names = mapped(axes, &scan_axis::parameter);
  const profiler profiles(best, names, options);
  check_axes(profiles.best(), axes);
  profile_scan result{intervals_of(profiles, names, "intervals", options)};
  for (std::size_t a = 0; a < axes.size(); ++a)
    result.values.push_back(scan_values(axes[a], profiles.best().parameter_named(names[a]), result.intervals[a],
                                        axes.size() == 1 ? 41 : 25));
  const double scale = profiles.best().total_nll_scale(names);
  scan_grid grid(profiles, result, names);
  for (const auto& point : grid.run(options)) {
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

AMP_INLINE std::vector<interval> asymmetric_errors(const solution& best, const fit_options& options) {
  using namespace detail;
  std::vector<std::string> names = smooth_parameters(best);
  for (const derived_value& each :
       best.fitted->quantities_with_errors({.seed = options.seed, .threads = options.threads})) {
    if (!each.nuisances.empty() ||
        inner(each.gradient, times(best.inverse_hessian, each.gradient)) > square(1e-8 * each.value))
      names.push_back(each.name);
  }
  return intervals_of(profiler(best, names, options), names, "asymmetric errors", options);
}

AMP_INLINE bool profile_scan::converged() const {
  return failed.empty() && std::ranges::all_of(intervals, &interval::converged);
}

}  // namespace amp
