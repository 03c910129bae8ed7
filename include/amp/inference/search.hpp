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
#include <amp/inference/screening.hpp>
#include <amp/inference/start_results.hpp>

namespace amp::detail {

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
  start_search(fit_function& function, start_plan& plan, const fit_options& options)
      : function_(&function),
        plan_(&plan),
        is_refit_(!options.check_errors),
        runner_(function, options.monitor),
        screen_(function, runner_, precision_for(function, options)),
        results_{function.unit()} {}

  [[nodiscard]] const start_results& results() const { return results_; }

  /// Until there are as many as the options ask for.
  void run(const fit_options& options) {
    constexpr std::size_t wanted_hits = 3;
    const bool has_freedom = !function_->start().empty();
    const std::size_t starts_at_a_time = std::max<std::size_t>(options.least_starts, 1);
    const std::size_t first_starts =
        options.starts == 0 ? std::max(starts_at_a_time, plan_->least_starts()) : options.starts;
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
    std::vector<start_task> coefficients_only;
    for (std::size_t k = first; k < first + count; ++k) {
      if (const fit_function* reduced = plan_->first_stage(k))
        coefficients_only.push_back({k, reduced, entries_at(plan_->point(k), coefficients)});
    }
    const auto stages = solve_first_stages(coefficients_only);

    std::vector<start_task> whole;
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
    std::vector<start_task> whole;
    for (const real_vector& x : points) whole.push_back({results_.ends.size() + whole.size(), function_, x});
    finish("further starts", whole, whole.size());
  }

 private:
  /// A refit lists no other minima. Those of a fit are exact where passes over the events are cheap. Where they
  /// are dear, floating shapes make the valleys too long to follow to their ends.
  static far_precision precision_for(const fit_function& function, const fit_options& options) {
    if (!options.check_errors) return far_precision::unlisted();
    if (!function.is_screened() || (function.data_events() < 100'000 && !function.is_dear())) return {};
    return {0.1, contains(function.parameters(), parameter_role::shape, &parameter::role) ? 0.01 : 0};
  }

  struct stage_minimum {
    start_task task;
    local_result end;
  };

  /// Where the starts are screened, these stay on the subsamples of their lineages.
  std::vector<local_result> solve_first_stages(const std::vector<start_task>& tasks) {
    if (!screen_.is_worthwhile()) return solve("couplings", tasks);
    return runner_.run("couplings", tasks, true, [&](fit_function& own, std::size_t t) {
      const auto subsample = first_level().subsample(own, screen_.lineage_of(tasks[t].start));
      return first_level().minimum(subsample ? *subsample : own, own.parameters(), tasks[t].x);
    });
  }

  [[nodiscard]] const screening_level& first_level() const { return screen_.first_level(); }

  /// The earliest start whose first stage ended where this one did.
  std::size_t leader_of(const start_task& stage, const local_result& end) {
    if (end.status != outcome::converged) return stage.start;
    for (const auto& [task, known] : stage_minima_) {
      const bool have_met = screen_.is_worthwhile()
                                ? screen_.lineage_of(task.start) == screen_.lineage_of(stage.start) &&
                                      first_level().have_met(known, end, results_.unit)
                                : results_.same(known.at.value, end.at.value);
      if (task.function == stage.function && have_met) return task.start;
    }
    stage_minima_.push_back({stage, end});
    return stage.start;
  }

  /// Makes room for `count` more ends, and fills in those of these tasks.
  void finish(const char* stage, const std::vector<start_task>& whole, std::size_t count) {
    const auto minima = ends_of(stage, whole);
    results_.evaluations = runner_.evaluations;
    results_.ends.resize(results_.ends.size() + count);
    for (std::size_t t = 0; t < whole.size(); ++t) {
      local_result& end = results_.ends[whole[t].start] = minima[t];
      plan_->review(end);
      if (plan_->is_singular(end)) end.handicap = HUGE_VAL;
    }
  }

  std::vector<local_result> ends_of(const char* stage, const std::vector<start_task>& tasks) {
    if (screen_.is_worthwhile()) return screen_.run(stage, tasks);
    return is_refit_ && function_->is_screened() && !tasks.empty() ? solve_behind_the_first(stage, tasks)
                                                                   : solve(stage, tasks);
  }

  /// Each on its own.
  std::vector<local_result> solve(const char* stage, const std::vector<start_task>& tasks) {
    return runner_.run(stage, tasks, false, [&](fit_function& own, std::size_t t) {
      // Each start sees other events first, so that a minimum which one part of the data lacks is still found.
      const auto subsample = own.subsample(std::max<std::size_t>(4000, 200 * tasks[t].x.size()), tasks[t].start);
      minimiser solver(own, own.parameters());
      return subsample && !tasks[t].x.empty() ? solver.from(tasks[t].x, *subsample) : solver.from(tasks[t].x);
    });
  }

  /// Most starts of a refit end where its first does. They stop once they are beside that.
  std::vector<local_result> solve_behind_the_first(const char* stage, const std::vector<start_task>& tasks) {
    const auto solver_on = [](fit_function& own) { return minimiser(own, own.parameters()); };
    if (!first_end_) first_end_ = solver_on(*function_->clone(function_->threads())).from(tasks[0].x);
    const local_result& first = *first_end_;
    const rival_minimum rival =
        first.status == outcome::converged
            ? rival_minimum{first.at.value, far_precision::unlisted(), first.x, first.at.hessian}
            : rival_minimum{};
    return runner_.run(stage, tasks, false, [&](fit_function& own, std::size_t t) {
      if (tasks[t].start == 0) return first;
      const local_result end = solver_on(own).from(tasks[t].x, rival);
      return end.x == first.x ? with_evaluations(first, end.evaluations) : end;
    });
  }

  static local_result with_evaluations(local_result end, std::size_t count) {
    end.evaluations = count;
    return end;
  }

  fit_function* function_;
  start_plan* plan_;
  bool is_refit_;
  std::optional<local_result> first_end_;
  start_runner runner_;
  start_screen screen_;
  std::vector<stage_minimum> stage_minima_;
  start_results results_;
};

}  // namespace amp::detail
