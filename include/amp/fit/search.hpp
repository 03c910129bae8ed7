// Runs the starts of a fit, of amplitudes or of yields.
//
// Where shapes float, most starts first fit the coefficients alone: the couplings, or the yields. That is cheaper, and
// keeps a mass from wandering off while they are still wrong. Each distinct minimum of that stage is then fitted once
// with everything floating.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <amp/core/process_tasks.hpp>
#include <amp/fit/minimiser.hpp>
#include <amp/fit/places.hpp>
#include <amp/fit/start_results.hpp>

namespace amp::detail {

template <class Function>
concept searchable = std::derived_from<Function, fit_function> && requires(const Function& function, std::size_t n) {
  { function.copy(n) } -> std::same_as<Function>;
  { function.thinned(n, n) } -> std::same_as<std::optional<Function>>;
  { function.threads() } -> std::same_as<std::size_t>;
  { function.data_events() } -> std::same_as<std::size_t>;
  { function.processes() } -> std::convertible_to<process_group>;
};

/// What a search must know of the kind of model.
template <class Plan, class Function>
concept start_plan = requires(Plan& plan, std::size_t k, local_result& end) {
  { plan.point(k) } -> std::same_as<real_vector>;
  // The places of the coefficients, and the function of them alone for start k: null if it has no first stage.
  { plan.coefficients() } -> std::convertible_to<std::vector<std::size_t>>;
  { plan.with_shapes_held(k) } -> std::same_as<const Function*>;
  // It may change the verdict on where a start ended, and give it a handicap.
  plan.review(end);
};

template <searchable Function, start_plan<Function> Plan>
class start_search {
 public:
  /// The function and the plan outlive it.
  start_search(Function& function, Plan& plan, work_monitor monitor)
      : function_(&function),
        plan_(&plan),
        team_(function.threads()),
        monitor_(in_step(std::move(monitor), function.processes())),
        start_nll_(monitor_.needs_identities() ? function(function.start()) : 0),
        results_{function.unit()} {}

  [[nodiscard]] const start_results& results() const { return results_; }

  /// The plan's next starts.
  void run_more(std::size_t count) {
    const std::size_t first = results_.ends.size();
    const std::vector<std::size_t>& coefficients = plan_->coefficients();
    std::vector<task> coefficients_only;
    for (std::size_t k = first; k < first + count; ++k) {
      if (const Function* held = plan_->with_shapes_held(k))
        coefficients_only.push_back({k, held, entries_at(plan_->point(k), coefficients)});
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
    finish(whole, count);
    for (std::size_t k = first; k < first + count; ++k) results_.ends[k] = results_.ends[leaders[k - first]];
  }

  /// Further starts, from these points.
  void run_from(const std::vector<real_vector>& points) {
    std::vector<task> whole;
    for (const real_vector& x : points) whole.push_back({results_.ends.size() + whole.size(), function_, x});
    finish(whole, whole.size());
  }

 private:
  struct task {
    std::size_t start;
    const Function* function;
    real_vector x;
  };

  struct stage_minimum {
    const Function* function;
    double value;
    std::size_t start;
  };

  static work_monitor in_step(work_monitor monitor, const process_group& processes) {
    if (!processes.is_alone()) monitor.saved = std::make_shared<common_checkpoint>(monitor.saved, processes);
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
  void finish(const std::vector<task>& whole, std::size_t count) {
    const auto minima = solve("starts", whole);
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
      Function own = tasks[t].function->copy(over_events ? team_.size() : 1);
      // Each start sees other events first, so that a minimum which one part of the data lacks is still found.
      auto likeness = own.thinned(std::max<std::size_t>(4000, 200 * tasks[t].x.size()), tasks[t].start);
      minimiser solver(own, own.parameters());
      return (likeness && !tasks[t].x.empty() ? solver.from(tasks[t].x, *likeness) : solver.from(tasks[t].x)).record();
    });
    std::vector<local_result> solved;
    for (const auto& record : records)
      results_.evaluations += solved.emplace_back(local_result::of(record)).evaluations;
    return solved;
  }

  Function* function_;
  Plan* plan_;
  thread_team team_;
  work_monitor monitor_;
  double start_nll_;
  std::vector<stage_minimum> stage_minima_;
  start_results results_;
};

template <class T>
concept start_runner = requires(T& search) {
  search.run_more(std::size_t{1});
  { search.results() } -> std::same_as<const start_results&>;
};

/// Until there are as many as the options ask for, of a fit with `size` floating parameters.
void run_starts(start_runner auto& search, std::size_t size, const fit_options& options) {
  constexpr std::size_t wanted_hits = 3;
  const std::size_t starts_at_a_time = std::max<std::size_t>(options.least_starts, 1);
  const std::size_t first_starts = options.starts == 0 ? starts_at_a_time : options.starts;
  const start_results& found = search.results();
  search.run_more((size == 0 ? 1 : first_starts) - found.ends.size());
  while (size > 0 && options.starts == 0 && found.ends.size() < 5 * starts_at_a_time) {
    const auto is_hit = [&, lowest = found.best().at.value](const local_result& r) {
      return found.same(r.at.value, lowest);
    };
    if (std::cmp_greater_equal(std::ranges::count_if(found.ends, is_hit), wanted_hits)) break;
    search.run_more(starts_at_a_time);
  }
}

}  // namespace amp::detail
