// The test of one signal, by a refit or along a profile.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include <amp/inference/look_elsewhere.hpp>
#include <amp/inference/profiler.hpp>

namespace amp::detail {

struct likelihood_ratio {
  double nll = 0;  ///< These are as in term_significance.
  double delta_nll = 0;
  std::size_t degrees = 1;
  bool converged = false;
  std::size_t starts = 0;
  std::size_t hits = 0;
  double total = 0;
  double local = 0;
  double of_data = 0;
  std::vector<std::size_t> searched = {};  ///< Indices among all parameters.

  /// As numbers, for a checkpoint.
  [[nodiscard]] task_record record() const {
    task_record numbers{nll,   delta_nll, 1.0 * degrees, converged ? 1.0 : 0.0, 1.0 * starts, 1.0 * hits,
                        total, local,     of_data};
    numbers.insert(numbers.end(), searched.begin(), searched.end());
    return numbers;
  }

  /// In format 1 a record may end after `hits`, or after `total`.
  static likelihood_ratio of(task_record record) {
    const double by_wilks = standard_deviations(2 * record.at(1), record.at(2));
    if (record.size() == 6) record.push_back(by_wilks);
    if (record.size() == 7) append(record, {record[6], by_wilks});
    const auto count = [&](std::size_t k) { return static_cast<std::size_t>(record.at(k)); };
    return {record[0], record[1], count(2),  count(3) != 0, count(4),
            count(5),  record[6], record[7], record[8],     {record.begin() + 9, record.end()}};
  }

  /// `chi2` is in units of the total errors, and `own` are the parameters that mean nothing without the signal.
  void add_significances(const solution& with_signal, const std::vector<std::string>& own, double chi2) {
    const std::vector<searched_parameter> found = with_signal.fitted->searched(own);
    of_data = standard_deviations(2 * delta_nll, static_cast<double>(degrees));
    local = standard_deviations(chi2, static_cast<double>(degrees));
    total = estimated_global_significance(with_signal, found, chi2, static_cast<double>(degrees));
    for (const searched_parameter& each : found) searched.push_back(with_signal.fitted->index_of(each.name));
  }
};

inline std::unique_ptr<problem> switched(const problem& model, const std::string& term, bool on) {
  std::unique_ptr<problem> other = model.clone();
  other->switch_term(term, on);
  return other;
}

/// A constraint brings a measurement with its parameter, and so no freedom.
inline std::ptrdiff_t free_parameters(const fit_summary& result) {
  return std::ranges::count_if(result.floating,
                               [&](const std::string& name) { return !result.parameter_named(name).constraint; });
}

inline likelihood_ratio ratio_by_refit(const solution& nominal, const term_state& term, const fit_options& options) {
  const solution refit = fit(*switched(*nominal.fitted, term.name, !term.is_on), options);
  const solution& larger = term.is_on ? nominal : refit;
  const solution& smaller = term.is_on ? refit : nominal;
  std::vector<std::string> own = larger.floating;
  std::erase_if(own, [&](const std::string& name) { return contains(smaller.floating, name); });
  // A term whose coupling is fixed or shared brings no parameter, but its strength is still what is tested.
  const std::size_t degrees = std::max<std::ptrdiff_t>(free_parameters(larger) - free_parameters(smaller), 1);
  const fit_summary& with_errors = larger.converged ? larger : nominal;
  const double gain = smaller.nll - larger.nll;
  likelihood_ratio result{refit.nll,    gain / with_errors.nll_scale(own),
                          degrees,      refit.converged,
                          refit.starts, refit.converged ? refit.minima.front().count : 0};
  result.add_significances(larger, own, 2 * gain / with_errors.total_nll_scale(own));
  return result;
}

/// With a parameter or a derived quantity pinned at 0. A negative yield is no signal.
inline likelihood_ratio ratio_by_profile(const solution& nominal, const std::string& name, const fit_options& options) {
  const profiler profiles(nominal, {name}, options);
  const fit_summary& best = profiles.best();
  const parameter& p = best.parameter_named(name);
  if (p.low > 0 || p.high < 0) throw input_error("the bounds of '" + name + "' leave out 0");
  const bool is_yield = p.role == parameter_role::yield || contains(nominal.fitted->yields(), name);
  const bool is_signal = p.value > 0 || !is_yield;
  const sideband_factors sideband = is_yield && is_signal ? nominal.fitted->sideband(name) : sideband_factors{};
  profile_walk walk(profiles, name);
  const double rise = walk(0);
  likelihood_ratio result{nominal.nll + rise * best.total_nll_scale({name}), rise, 1, walk.converged};
  if (!std::isfinite(rise)) {
    // Nothing else can explain some events. The yield over its error is then a lower bound.
    if (!is_signal || !(best.error(name) > 0)) return result;
    result.of_data = std::abs(p.value) / best.error(name);
    result.total = result.local =
        std::abs(p.value) / best.total_error(name) * std::sqrt(std::min(sideband.chi2_per_event, 1.0));
    return result;
  }
  const auto function = profiles.function().clone(1);
  const evaluation without = function->uncorrected(walk.last_point(), derivative_order::hessian);
  std::vector<std::string> idle;
  for (std::size_t i = 0; const std::string& other : nominal.floating) {
    if (without.information(i, i) == 0 && other != name && nominal.error(other) > 0) idle.push_back(other);
    ++i;
  }
  result.degrees += idle.size();
  result.delta_nll = is_yield
                         ? (without.value - function->uncorrected(function->start(), derivative_order::value).value) /
                               best.nll_scale({name})
                         : (result.nll - nominal.nll) / best.nll_scale({name});
  if (is_signal) result.add_significances(nominal, idle, 2 * rise * sideband.pooling);
  return result;
}

}  // namespace amp::detail
