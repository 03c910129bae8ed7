// Runs the starts of a fit.
//
// Where shapes float, most starts first fit the coefficients alone: the couplings, or the yields. That is cheaper, and
// keeps a mass from wandering off while they are still wrong. Each distinct minimum of that stage is then fitted once
// with everything floating.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/core/random.hpp>
#include <amp/inference/minimiser.hpp>
#include <amp/inference/start_results.hpp>
#include <amp/inference/tasks.hpp>

namespace amp::detail {

/// For processes that all work on each task, and so must all skip the same: the first one's checkpoint, if it has any.
class common_checkpoint final : public checkpoint {
 public:
  common_checkpoint(std::shared_ptr<checkpoint> own, process_group processes)
      : own_(processes.is_first() ? std::move(own) : nullptr), processes_(std::move(processes)) {}

  std::optional<task_record> recall(const std::string& task) override {
    const auto known = own_ ? own_->recall(task) : std::nullopt;
    if (!processes_.any(known.has_value())) return {};
    return processes_.gather(known.value_or(task_record{})).front();
  }

  void keep(const std::string& task, const task_record& numbers) override {
    if (own_) own_->keep(task, numbers);
  }

 private:
  std::shared_ptr<checkpoint> own_;
  process_group processes_;
};

/// A value for a start of parameter p, for u uniform from −1 to 1. `scale` is as in evaluation::scales.
inline double random_value(const parameter& p, double scale, double u) {
  const double step = std::isfinite(scale) ? scale : std::max(std::abs(p.value), 0.1);
  const bool is_a_size = p.value > 0 && (p.role == parameter_role::yield || p.low == 0);
  const double value = is_a_size ? p.value * std::exp(1.5 * u) : p.value + u * step;
  if (value > p.low && value < p.high) return value;
  return std::isfinite(p.high - p.low) ? std::lerp(p.low, p.high, (u + 1) / 2) : p.value;
}

/// For a function that has no plan of its own. Every other start takes a bounded parameter from its whole range.
class random_starts final : public start_plan {
 public:
  random_starts(std::vector<parameter> floating, std::uint64_t seed) : floating_(std::move(floating)), seed_(seed) {}

  real_vector point(std::size_t k) override {
    random_stream random(seed_, random_purpose::start, k);
    return mapped(floating_, [&](const parameter& p) {
      if (k % 2 == 1 && std::isfinite(p.high - p.low)) return random.uniform(p.low, p.high);
      return k == 0 ? p.value : random_value(p, HUGE_VAL, random.uniform(-1, 1));
    });
  }

 private:
  std::vector<parameter> floating_;
  std::uint64_t seed_;
};

inline std::unique_ptr<start_plan> plan_for(fit_function& function, const fit_options& options) {
  auto own = function.starts(options);
  return own ? std::move(own) : std::make_unique<random_starts>(function.parameters(), options.seed);
}

class start_search {
 public:
  /// The function and the plan outlive it.
  start_search(fit_function& function, start_plan& plan, work_monitor monitor)
      : function_(&function),
        plan_(&plan),
        team_(function.threads()),
        monitor_(in_step(std::move(monitor), function.processes())),
        start_nll_(monitor_.needs_identities() ? function(function.start()) : 0),
        results_{function.unit()} {}

  [[nodiscard]] const start_results& results() const { return results_; }

  /// Until there are as many as the options ask for.
  void run(const fit_options& options) {
    constexpr std::size_t wanted_hits = 3;
    const bool has_freedom = !function_->start().empty();
    const std::size_t starts_at_a_time = std::max<std::size_t>(options.least_starts, 1);
    const std::size_t first_starts = options.starts == 0 ? starts_at_a_time : options.starts;
    run_more((has_freedom ? first_starts : 1) - results_.ends.size());
    while (has_freedom && options.starts == 0 && results_.ends.size() < 5 * starts_at_a_time) {
      const auto is_hit = [&, lowest = results_.best().at.value](const local_result& end) {
        return results_.same(end.at.value, lowest);
      };
      if (std::cmp_greater_equal(std::ranges::count_if(results_.ends, is_hit), wanted_hits)) break;
      run_more(starts_at_a_time);
    }
  }

  /// The plan's next starts. Shards divide only those of the stage "starts".
  void run_more(std::size_t count, const char* stage = "starts") {
    const std::size_t first = results_.ends.size();
    const std::vector<std::size_t> coefficients = plan_->coefficients();
    std::vector<task> coefficients_only;
    for (std::size_t k = first; k < first + count; ++k) {
      if (const fit_function* reduced = plan_->first_stage(k))
        coefficients_only.push_back({k, reduced, entries_at(plan_->point(k), coefficients)});
    }
    const auto stages = solve("couplings", coefficients_only);

    std::vector<task> whole;
    std::vector<std::size_t> leaders;
    for (std::size_t k = first, s = 0; k < first + count; ++k) {
      real_vector x = plan_->point(k);
      leaders.push_back(k);
      if (s < stages.size() && coefficients_only[s].start == k) {
        leaders.back() = leader_of(coefficients_only[s], stages[s]);
        for (std::size_t c = 0; stages[s].status == outcome::converged && c < coefficients.size(); ++c)
          x[coefficients[c]] = stages[s].x[c];
        ++s;
      }
      if (leaders.back() == k) whole.push_back({k, function_, x});
    }
    finish(stage, whole, count);
    for (std::size_t k = first; k < first + count; ++k) results_.ends[k] = results_.ends[leaders[k - first]];
  }

  /// Further starts, from these points.
  void run_from(const std::vector<real_vector>& points) {
    std::vector<task> whole;
    for (const real_vector& x : points) whole.push_back({results_.ends.size() + whole.size(), function_, x});
    finish("further starts", whole, whole.size());
  }

 private:
  struct task {
    std::size_t start;
    const fit_function* function;
    real_vector x;
  };

  struct stage_minimum {
    const fit_function* function;
    double value;
    std::size_t start;
  };

  /// Processes that share the events all work on every start.
  static work_monitor in_step(work_monitor monitor, const process_group& processes) {
    if (processes.is_alone()) return monitor;
    monitor.saved = std::make_shared<common_checkpoint>(monitor.saved, processes);
    monitor.processes = {};
    return monitor;
  }

  /// The earliest start whose first stage ended where this one did.
  std::size_t leader_of(const task& stage, const local_result& end) {
    if (end.status != outcome::converged) return stage.start;
    for (const auto& known : stage_minima_) {
      if (known.function == stage.function && results_.same(known.value, end.at.value)) return known.start;
    }
    stage_minima_.push_back({stage.function, end.at.value, stage.start});
    return stage.start;
  }

  /// Makes room for `count` more ends, and fills in those of these tasks.
  void finish(const char* stage, const std::vector<task>& whole, std::size_t count) {
    const auto minima = solve(stage, whole);
    results_.ends.resize(results_.ends.size() + count);
    for (std::size_t t = 0; t < whole.size(); ++t) plan_->review(results_.ends[whole[t].start] = minima[t]);
  }

  /// Threads take a start each, unless there are too few starts, so many events that one start keeps them all busy,
  /// or other processes to keep in step with. Every start has a fresh copy of the likelihood, so what one start
  /// adapts cannot affect another.
  std::vector<local_result> solve(const char* stage, const std::vector<task>& tasks) {
    const bool over_events =
        tasks.size() == 1 || !function_->processes().is_alone() || function_->data_events() > 100'000 * team_.size();
    thread_team alone(1);
    task_list list{stage, tasks.size(), {start_nll_}};
    for (const auto& each : tasks) list.identity.insert(list.identity.end(), each.x.begin(), each.x.end());
    const auto records = run_tasks(over_events ? alone : team_, list, monitor_, [&](std::size_t t) {
      const auto own = tasks[t].function->clone(over_events ? team_.size() : 1);
      // Each start sees other events first, so that a minimum which one part of the data lacks is still found.
      const auto subsample = own->subsample(std::max<std::size_t>(4000, 200 * tasks[t].x.size()), tasks[t].start);
      minimiser solver(*own, own->parameters());
      return (subsample && !tasks[t].x.empty() ? solver.from(tasks[t].x, *subsample) : solver.from(tasks[t].x))
          .record();
    });
    std::vector<local_result> solved;
    for (const auto& record : records)
      results_.evaluations += solved.emplace_back(local_result::of(record)).evaluations;
    return solved;
  }

  fit_function* function_;
  start_plan* plan_;
  thread_team team_;
  work_monitor monitor_;
  double start_nll_;
  std::vector<stage_minimum> stage_minima_;
  start_results results_;
};

}  // namespace amp::detail
