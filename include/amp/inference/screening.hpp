// Many starts for the price of a few. They run on subsamples, those that meet go on as one, and only the distinct
// minima are polished on all the events.
//
// A subsample may lack a minimum that the whole has. So the starts form four lineages, each with its own events, and
// the lowest minimum of each is polished. If those disagree, further starts are polished until no new minimum appears.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <amp/inference/minimiser.hpp>
#include <amp/inference/start_runner.hpp>

namespace amp::detail {

/// The subsamples of one size.
struct screening_level {
  std::size_t events;
  double scale;  ///< One standard deviation on them changes their NLL by so many times more than it would on all.

  screening_level(const fit_function& function, std::size_t size)
      : events(size), scale(std::max(static_cast<double>(function.data_events()) / static_cast<double>(size), 1.0)) {}

  /// The smallest that can tell the minima of so many parameters apart.
  static screening_level first(const fit_function& function, std::size_t parameters) {
    return {function, std::max<std::size_t>(2000, 50 * parameters)};
  }

  /// Null if the function is not screened, or would gain little.
  [[nodiscard]] std::unique_ptr<fit_function> subsample(const fit_function& function, std::size_t offset) const {
    return function.is_screened() ? function.subsample(events, offset) : nullptr;
  }

  [[nodiscard]] local_result minimum(objective& subsample, std::vector<parameter> floating,
                                     const real_vector& x) const {
    return minimiser(subsample, std::move(floating)).roughly_from(x, 0.02 * scale);
  }

  /// Of two minima on one subsample.
  [[nodiscard]] bool have_met(const local_result& a, const local_result& b, double unit) const {
    return a.status == outcome::converged && b.status == outcome::converged &&
           std::abs(a.at.value - b.at.value) < 0.1 * scale * unit;
  }
};

class start_screen {
 public:
  static constexpr std::size_t lineages = 4;  ///< For each 40 starts.

  /// The function and the runner outlive it.
  start_screen(fit_function& function, start_runner& runner, far_precision precision)
      : function_(&function),
        runner_(&runner),
        floating_(function.parameters()),
        first_(screening_level::first(function, floating_.size())),
        second_(function, std::max(4 * first_.events, function.data_events() / 32)),
        is_worthwhile_(!floating_.empty() && first_.subsample(function, 0)),
        has_second_(is_worthwhile_ && second_.scale >= 4),
        lowest_{.precision = precision} {}

  [[nodiscard]] bool is_worthwhile() const { return is_worthwhile_; }
  [[nodiscard]] const screening_level& first_level() const { return first_; }

  /// There is just one if each would have all the data.
  [[nodiscard]] std::size_t lineage_of(std::size_t start) const {
    return first_.scale < 2 ? 0 : start % lineages + lineages * (start / 40);
  }

  /// Where each ends. The first stage has the given name.
  std::vector<local_result> run(const char* stage, const std::vector<start_task>& tasks) {
    tasks_ = tasks;
    candidates_.clear();
    for (std::size_t t = 0; t < tasks.size(); ++t)
      candidates_.push_back({{t}, lineage_of(tasks[t].start), {.x = tasks[t].x}});
    if (tasks.size() > 1) {
      descend_on(first_, stage);
      if (has_second_) {
        gather_the_hopeless();
        descend_on(second_, "screening");
      }
      rank();
      polish(0, 1, "lowest minimum");
      if (!lowest_.x.empty() && candidates_.size() > 1) function_->centre_on(lowest_.x);
      polish(1, candidates_.size() - 1, "other minima");
      while (has_new_contender_ && contenders() > 1 && branch_out()) {
      }
    } else {
      run_alone(stage);
    }
    std::vector<local_result> ends(tasks.size());
    for (const candidate& each : candidates_) {
      // A contender that was polished to its end may be another solution with the same likelihood.
      const local_result& known = as_known(each.end);
      const bool is_own = each.end.status == outcome::converged && is_contender(each.end) && each.end.x != known.x;
      for (const std::size_t t : each.members) ends[t] = is_own ? each.end : known;
    }
    return ends;
  }

 private:
  /// Starts that have met.
  struct candidate {
    std::vector<std::size_t> members;  ///< Indices of tasks.
    std::size_t offset;                ///< Of its subsamples.
    local_result end;
  };

  [[nodiscard]] const screening_level& last_level() const { return has_second_ ? second_ : first_; }

  static std::unique_ptr<fit_function> subsample(const screening_level& level, const fit_function& own,
                                                 std::size_t offset) {
    std::unique_ptr<fit_function> part = level.subsample(own, offset);
    return part ? std::move(part) : own.clone(1);
  }

  void run_stage(std::span<candidate> some, const char* stage, bool is_on_subsamples,
                 const std::function<local_result(fit_function&, const candidate&)>& solve) {
    std::vector<start_task> tasks;
    for (const candidate& each : some) tasks.push_back({tasks_[each.members[0]].start, function_, each.end.x});
    std::vector<local_result> ends = runner_->run(
        stage, tasks, is_on_subsamples, [&](fit_function& own, std::size_t t) { return solve(own, some[t]); });
    for (std::size_t t = 0; t < some.size(); ++t) some[t].end = std::move(ends[t]);
  }

  /// One start is led by the subsamples only if it is far from a minimum.
  void run_alone(const char* stage) {
    run_stage(candidates_, stage, false, [&](fit_function& own, const candidate& only) {
      return minimiser(own, floating_).guided_from(only.end.x, *subsample(last_level(), own, only.offset));
    });
    if (!candidates_.empty()) learn(candidates_[0].end);
  }

  void descend_on(const screening_level& level, const char* stage) {
    run_stage(candidates_, stage, true, [&](fit_function& own, const candidate& each) {
      return level.minimum(*subsample(level, own, each.offset), floating_, each.end.x);
    });
    std::vector<candidate> distinct;
    for (const candidate& each : candidates_) {
      const auto known = std::ranges::find_if(distinct, [&](const candidate& other) {
        return other.offset == each.offset && level.have_met(other.end, each.end, function_->unit());
      });
      known == distinct.end() ? distinct.push_back(each) : append(known->members, each.members);
    }
    candidates_ = std::move(distinct);
  }

  /// Those that are far above another of their lineage need no events of their own, and can then meet.
  void gather_the_hopeless() {
    const std::vector<candidate> before = candidates_;
    for (candidate& each : candidates_) {
      const auto is_far_below = [&](const candidate& other) {
        return other.offset == each.offset &&
               other.end.at.value < each.end.at.value - 20 * first_.scale * function_->unit();
      };
      if (std::ranges::any_of(before, is_far_below)) each.offset = 0;
    }
  }

  /// By their values on all events. The model as it stands goes on alone if it is better than any.
  void rank() {
    const auto own = function_->clone(function_->threads());
    own->tolerate(10 * function_->unit());
    const auto value_at = [&](const real_vector& x) { return std::fmin((*own)(x), HUGE_VAL); };
    for (candidate& each : candidates_) each.end.at.value = value_at(each.end.x);
    std::ranges::sort(candidates_, {},
                      [](const candidate& each) { return std::pair(each.end.at.value, each.members[0]); });
    if (tasks_[0].start != 0 || !(value_at(tasks_[0].x) < candidates_[0].end.at.value)) return;
    for (candidate& each : candidates_) std::erase(each.members, 0);
    std::erase_if(candidates_, [](const candidate& each) { return each.members.empty(); });
    candidates_.insert(candidates_.begin(), {{0}, 0, {outcome::converged, tasks_[0].x}});
  }

  /// One that finds no minimum this way starts again on all events, unless it is beaten anyway.
  void polish(std::size_t first, std::size_t count, const char* stage) {
    const rival_minimum rival = lowest_;
    const auto some = std::span(candidates_).subspan(first, count);
    const double noise = static_cast<double>(floating_.size()) * last_level().scale * function_->unit();
    const auto may_fall_to_rival = [&](const candidate& each) { return each.end.at.value < rival.value + noise; };
    const auto estimate = !rival.x.empty() && std::ranges::count_if(some, may_fall_to_rival) > 1
                              ? function_->condensed_at(rival.x)
                              : nullptr;
    run_stage(some, stage, false, [&](fit_function& own, const candidate& each) {
      minimiser solver(own, floating_);
      local_result end = each.end;
      end.evaluations = 0;
      const bool is_hopeless = rival.is_far_below(end.at.value, noise, own.unit());
      // Beside a minimum that has none, a flat direction is that of a point, such as a radius of 0.
      const bool is_stuck =
          end.status == outcome::stalled || (end.status == outcome::flat_direction && !rival.x.empty());
      if (end.status == outcome::converged || (is_stuck && !is_hopeless)) {
        const auto guide = subsample(last_level(), own, each.offset);
        end = estimate && !is_hopeless ? solver.polished(each.end, *guide, rival, *estimate->clone(1))
                                       : solver.polished(end.x, *guide, rival);
      }
      const bool is_beaten = is_hopeless || (end.evaluations > 0 && end.at.value > rival.value);
      if (end.status == outcome::converged || (end.status != outcome::not_finite && is_beaten)) return end;
      local_result again = solver.from(tasks_[each.members[0]].x);
      const bool was_lower = end.evaluations > 0 && end.at.value < again.at.value - same_minimum * own.unit();
      return was_lower ? end : again;
    });
    for (const candidate& each : some) learn(each.end);
  }

  [[nodiscard]] bool is_contender(const local_result& end) const {
    return end.at.value < lowest_.value + rival_minimum::far * function_->unit();
  }

  [[nodiscard]] std::size_t contenders() const {
    return std::ranges::count_if(known_, [&](const local_result& end) { return is_contender(end); });
  }

  /// The first that was found of the same minimum. Only that one is sure to have its own Hessian.
  [[nodiscard]] const local_result& as_known(const local_result& end) const {
    const double allowance = 3 * lowest_.allowance(end.at.value, 0, function_->unit());
    const auto known = std::ranges::find_if(known_, [&](const local_result& other) {
      return other.status == end.status &&
             std::abs(other.at.value - end.at.value) < std::max(same_minimum * function_->unit(), allowance);
    });
    return known != known_.end() ? *known : end;
  }

  void learn(const local_result& end) {
    if (end.status == outcome::not_finite || &as_known(end) != &end) return;
    known_.push_back(end);
    if (end.status == outcome::converged && end.at.value < lowest_.value)
      lowest_ = {end.at.value, lowest_.precision, end.x, end.at.hessian};
    has_new_contender_ = has_new_contender_ || is_contender(end);
  }

  /// Some starts leave the contenders that they had met, for subsamples of their own. False if none is left.
  bool branch_out() {
    has_new_contender_ = false;
    const std::size_t before = candidates_.size();
    for (std::size_t turn = 0; turn < lineages * before && candidates_.size() < before + lineages; ++turn) {
      candidate& parent = candidates_[turn % before];
      if (parent.members.size() == 1 || !is_contender(parent.end)) continue;
      const std::size_t t = parent.members.back();
      parent.members.pop_back();
      candidates_.push_back({{t}, lineages + tasks_[t].start, {.x = parent.end.x}});
    }
    run_stage(std::span(candidates_).subspan(before), "further screening", true,
              [&](fit_function& own, const candidate& each) {
                local_result end = first_.minimum(*subsample(first_, own, each.offset), floating_, each.end.x);
                end.at.value = lowest_.value;  // not yet known on all events
                return end;
              });
    polish(before, candidates_.size() - before, "further minima");
    return candidates_.size() > before;
  }

  fit_function* function_;
  start_runner* runner_;
  std::vector<parameter> floating_;
  screening_level first_;
  screening_level second_;
  bool is_worthwhile_;
  bool has_second_;
  std::vector<start_task> tasks_;
  std::vector<candidate> candidates_;
  std::vector<local_result> known_;  // the distinct ends on all events
  rival_minimum lowest_;             // of those that converged
  bool has_new_contender_ = false;
};

}  // namespace amp::detail
