#pragma once

#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include <boost/random/normal_distribution.hpp>
#include <fmt/format.h>

#include <amp/inference/profiler.hpp>
#include <amp/inference/toys.hpp>

namespace amp {
namespace detail {

inline void summarise(pull_summary& entry) {
  const real_vector pulls = entry.pulls();
  std::tie(entry.mean, entry.width) = mean_and_spread(pulls);
  entry.mean_error = entry.width / std::sqrt(pulls.size());
  entry.width_error = entry.mean_error / std::numbers::sqrt2;
  std::tie(entry.bias, entry.spread) = mean_and_spread(entry.values);
  entry.bias -= entry.truth;
  entry.coverage = static_cast<double>(std::ranges::count_if(pulls, [](double pull) { return std::abs(pull) <= 1; })) /
                   static_cast<double>(pulls.size());
}

AMP_INLINE std::unique_ptr<problem> drawn_toy(const problem& truth, random_stream& random) {
  std::unique_ptr<problem> toy = truth.simulated(random);
  for (const parameter& p : truth.floating_parameters()) {
    if (p.constraint)
      toy->constrain(p.name, boost::random::normal_distribution<>(p.value, p.constraint->sigma)(random),
                     p.constraint->sigma);
  }
  return toy;
}

AMP_INLINE solution fit_from_truth(const problem& toy, fit_options options) {
  if (options.starts > 0) return fit(toy, options);
  options.starts = 1;
  solution result = fit(toy, options);
  if (result.converged) return result;
  options.starts = 0;
  // A minimum that the check of its errors has refused would only be refused again.
  const auto is_its_own = [&](double nll) { return std::abs(nll - result.nll) < same_minimum * result.unit; };
  if (options.check_errors && !result.minima.empty() && is_its_own(result.minima.front().nll)) {
    fit_options unchecked = options;
    unchecked.check_errors = unchecked.monte_carlo_errors = false;
    if (is_its_own(fit(toy, unchecked).nll)) return result;
  }
  return fit(toy, options);
}

/// The numbers that a toy stores, and the way back from them to the pulls.
///
/// A failed toy has none. Any other has a value and an error for each parameter, fraction and derived quantity, then
/// for each yield whether its profile's interval holds the truth, and last a value and an error for each group.
class toy_layout {
 public:
  toy_layout(pull_study& study, std::vector<std::string> yields) : study_(&study), yields_(std::move(yields)) {}

  [[nodiscard]] task_record record_of(const solution& result, std::uint64_t seed) const {
    task_record record;
    if (!result.converged) return record;
    for (const pull_summary& entry : study_->parameters) {
      const parameter& p = result.parameter_named(entry.name);
      const double value = p.role == parameter_role::phase ? wrapped(p.value, entry.truth - std::numbers::pi) : p.value;
      const interval* found = result.interval_of(p.name);
      append(record, {value, result.total_error(p.name)});
      if (found != nullptr) record.back() = value > entry.truth ? found->lower : found->upper;
    }
    const std::vector<derived_value> values = result.fitted->quantities_with_errors({.seed = seed});
    const auto add = [&](const std::vector<pull_summary>& entries) {
      for (const pull_summary& entry : entries) {
        const derived_value& found = entry_named(entry.name, "derived quantity", {&values});
        append(record, {found.value, error_for_pull(found, entry.truth)});
      }
    };
    add(study_->fractions);
    add(study_->derived);
    for (const std::string& name : yields_) record.push_back(covers(result, name, (*study_)[name].truth) ? 1 : 0);
    add(study_->groups);
    return record;
  }

  void collect(std::vector<task_record> records) {
    for (std::size_t toy = 0; toy < records.size(); ++toy) {
      if (records[toy].empty()) study_->failed.push_back(toy);
    }
    std::erase(records, task_record{});
    std::size_t next = 0;
    const auto column = [&] { return mapped(records, [k = next++](const task_record& each) { return each.at(k); }); };
    const auto read = [&](std::vector<pull_summary>& entries) {
      for (pull_summary& entry : entries) {
        entry.values = column();
        entry.errors = column();
        summarise(entry);
        if (const std::size_t count = entry.values.size() - entry.pulls().size(); count > 0)
          study_->notes.push_back(
              fmt::format("{} has an error of 0 in {} toys, which have no pull", entry.name, count));
      }
    };
    for (auto* list : {&study_->parameters, &study_->fractions, &study_->derived}) read(*list);
    for (const std::string& name : yields_)
      study_->parameters[index_in(study_->parameters, name, &pull_summary::name)].coverage =
          mean_and_spread(column()).first;
    if (!records.empty() && records[0].size() == next) study_->groups.clear();  // format 1 allows a record without them
    read(study_->groups);
    if (!study_->failed.empty())
      study_->notes.push_back(fmt::format("{} of {} fits did not converge, and are not in the pulls",
                                          study_->failed.size(), study_->count));
  }

 private:
  /// Whether the profile's interval holds the truth. For a large yield the pull says so, unless it is near 1.
  static bool covers(const solution& result, const std::string& yield, double truth) {
    const double error = result.total_error(yield);
    const double pull = std::abs(result.value(yield) - truth) / error;
    const bool is_plain = result.on_bound.empty() && result.intervals.empty() && result.value(yield) > 5 * error;
    if (is_plain && std::abs(pull - 1) > 0.15) return pull < 1;
    const profiler profiles(result, {yield}, {.threads = 1});
    return profile_walk(profiles, yield)(truth) < 0.5;
  }

  /// For a small square, that which gives the pull of its root; for a sine, that of its angle.
  static double error_for_pull(const derived_value& found, double truth) {
    if (const double turn = std::asin(found.value) - std::asin(truth); found.is_sine && std::abs(turn) > 1e-9)
      return angle_error(found.value, found.error) * (found.value - truth) / turn;
    const bool is_small = found.is_square() && found.value > 0 && found.error > 0.16 * found.value;
    return is_small ? found.error * (1 + std::sqrt(truth / found.value)) / 2 : found.error;
  }

  pull_study* study_;
  std::vector<std::string> yields_;
};

AMP_INLINE pull_study toys_of(problem& truth, std::size_t count, const toy_options& options) {
  if (count == 0) throw input_error("toys need a positive count");
  pull_study study{.count = count, .notes = truth.prepare()};
  const toy_setup setup = truth.prepare_toys(options);
  study.events = setup.events;
  append(study.notes, setup.notes);
  for (const parameter& p : truth.floating_parameters()) study.parameters.push_back({p.name, p.value});
  if (study.parameters.empty()) throw input_error("toys need a parameter that floats");
  const std::uint64_t seed = options.fit.seed;
  // The mean of a few toys is rough, and needs no finer truth.
  const double precision = setup.precision * std::clamp(std::sqrt(400 / static_cast<double>(count)), 1.0, 3.0);
  for (const derived_value& each :
       truth.quantities({.precision = precision, .seed = seed, .threads = options.fit.threads})) {
    auto& shares = each.kind == quantity_kind::fraction ? study.fractions : study.groups;
    (each.is_square() ? shares : study.derived).push_back({each.name, each.value});
  }

  thread_team team(options.fit.threads);
  task_list list{"toys", count, truth.values()};
  append(list.identity, setup.identity);
  append(list.identity, {static_cast<double>(seed), static_cast<double>(options.fit.starts)});
  fit_options each = one_of_many(options.fit, team, count);
  each.monte_carlo_errors = options.fit.monte_carlo_errors;
  each.check_errors = options.fit.check_errors;
  each.truth = truth.floating_parameters();
  toy_layout layout(study, truth.yields());
  layout.collect(run_tasks(team, list, options.fit.monitor, [&](std::size_t k) {
    random_stream random(seed, random_purpose::toy, k);
    const auto toy = drawn_toy(truth, random);
    const solution result = setup.needs_search ? fit(*toy, each) : fit_from_truth(*toy, each);
    return layout.record_of(result, random.bits());
  }));
  return study;
}

}  // namespace detail

AMP_INLINE real_vector pull_summary::pulls() const {
  real_vector all;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (errors[k] > 1e-12 * std::abs(values[k])) all.push_back((values[k] - truth) / errors[k]);
  }
  return all;
}

AMP_INLINE const pull_summary& pull_study::operator[](const std::string& name) const {
  return detail::entry_named(name, "floating parameter or term", {&parameters, &fractions, &groups, &derived});
}

AMP_INLINE pull_study toys(const problem& truth, std::size_t count, const toy_options& options) {
  return detail::toys_of(*truth.clone(), count, options);
}

}  // namespace amp
