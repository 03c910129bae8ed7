#pragma once

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <amp/inference/limit_integral.hpp>
#include <amp/inference/profiler.hpp>
#include <amp/inference/upper_limit.hpp>

namespace amp {
namespace detail {

/// A profile likelihood wherever it is not negligible, at equal steps of a quantity, or of its root if it is a square.
struct sampled_likelihood {
  double low;
  double high;
  bool converged;
  double lowest_rise;  ///< As in profile_walk.
  real_vector values;

  /// As numbers, for a checkpoint.
  [[nodiscard]] task_record record() const {
    task_record numbers{low, high, converged ? 1.0 : 0.0, lowest_rise};
    append(numbers, values);
    return numbers;
  }
  static sampled_likelihood of(const task_record& record) {
    return {record.at(0), record.at(1), record.at(2) != 0, record.at(3), {record.begin() + 4, record.end()}};
  }
};

inline sampled_likelihood sample_likelihood(const profiler& profiles, const std::string& name) {
  constexpr double negligible = 18;  // in the NLL
  const bool is_square = profiles.is_square(name);
  profile_walk walk(profiles, name);
  const auto rise_at = [&](double u) { return walk(is_square ? u * u : u); };
  const parameter& p = profiles.best().parameter_named(name);
  const double peak = is_square ? std::sqrt(p.value) : std::max(p.value, 0.0);
  const double error = profiles.best().error(name) / (is_square ? 2 * peak : 1);
  const double lowest = rise_at(peak);
  const auto end_towards = [&](double bound) {
    double reach = error > 0 ? error / 4 : 1e-9;
    const auto at = [&] { return bound > peak ? std::min(peak + reach, bound) : std::max(peak - reach, bound); };
    // The parabola at the minimum may say nothing of how soon the likelihood falls.
    for (int step = 0; step < 100 && !(rise_at(at()) < lowest + 1); ++step) reach /= 2;
    for (int step = 0; at() != bound && rise_at(at()) < lowest + negligible; ++step, reach *= 1.3) {
      if (step == 200) throw input_error("the likelihood does not fall with '" + name + "', so it has no limit");
    }
    return at();
  };
  const double high = end_towards(p.high);
  const double low = end_towards(std::max(p.low, 0.0));
  walk.converged = true;
  real_vector values(is_square ? 41 : 121);  // a yield's likelihood may have kinks and long tails
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = std::exp(lowest - rise_at(std::lerp(low, high, static_cast<double>(k) / (values.size() - 1.0))));
  return {low, high, walk.converged, walk.lowest_rise, values};
}

inline upper_limit_result limit_from(const sampled_likelihood& sampled, const profiler& profiles,
                                     const std::string& name, const limit_options& limit) {
  constexpr std::size_t points = 121;
  const double power = profiles.is_square(name) ? 2 : 1;
  const limit_integral integral(sampled.values, sampled.low, sampled.high, power);
  upper_limit_result result{name, limit, integral.limit(limit.confidence, limit.relative_error),
                            integral.limit(limit.confidence, 0)};
  result.converged = sampled.converged;
  result.kind = profiles.kind_of(name);
  const double end = std::min(2 * result.value, std::max(std::pow(sampled.high, power), 1.3 * result.value));
  for (std::size_t k = 0; k < points; ++k) {
    const double x = result.points.emplace_back(end * static_cast<double>(k) / (points - 1));
    result.likelihood.push_back(integral.smeared(x, 0));
    result.smeared.push_back(integral.smeared(x, limit.relative_error));
  }
  if (sampled.values.back() > 0.01 * std::ranges::max(sampled.values))
    result.notes.push_back(
        fmt::format("the upper bound of {} cuts its likelihood off, so the limit depends on that bound", name));
  if (sampled.lowest_rise < -0.5)
    result.notes.push_back(fmt::format(
        "the profile in {} has a branch {:.1f} below the fit, which the limit leaves out", name, -sampled.lowest_rise));
  return result;
}

AMP_INLINE void check_limit_options(const limit_options& limit) {
  if (!(limit.confidence > 0.5 && limit.confidence <= 0.9999 && limit.relative_error >= 0 &&
        limit.relative_error <= 0.25))
    throw input_error(
        "a limit needs a confidence from 0.5 to 0.9999 and a relative error up to 0.25, neither in per cent");
}

}  // namespace detail

AMP_INLINE std::vector<upper_limit_result> upper_limits(const solution& best, const std::vector<std::string>& names,
                                                        const limit_options& limit, const fit_options& options) {
  using namespace detail;
  check_limit_options(limit);
  const profiler profiles(best, names, options);
  thread_team team(names.size() > 1 ? options.threads : 1);
  task_list list = refit_list("limits", names.size(), profiles.best(), options);
  for (const auto& name : names) list.identity.push_back(index_in(profiles.best().floating, name));
  const auto work = [&](std::size_t k) { return sample_likelihood(profiles, names[k]).record(); };
  std::vector<upper_limit_result> all;
  for (const task_record& record : run_tasks(team, list, options.monitor, work))
    all.push_back(limit_from(sampled_likelihood::of(record), profiles, names[all.size()], limit));
  return all;
}

}  // namespace amp
