// The Hessian knows the likelihood at one point. Its errors hold only if the profile is the parabola that it implies,
// so the profile is probed two errors away. Where it is not, the parameter gets the profile's own interval.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/core/parallel.hpp>
#include <amp/inference/anchored_function.hpp>
#include <amp/inference/intervals.hpp>
#include <amp/inference/near_profile.hpp>

namespace amp::detail {

/// An interval within this factor of a shape parameter's error leaves the covariance as it is.
inline constexpr double tolerated_misjudgement = 1.25;

struct check_scope {
  std::vector<parameter> floating;        ///< With the bounds that the profiles keep.
  std::vector<std::size_t> skipped = {};  ///< Indices of parameters.
  bool stops_at_lower_point = true;       ///< Otherwise a point below the fit counts as inside its interval.
  /// It is asked at the first point of an interval that does not converge. True stops the check.
  std::function<bool()> gives_up = {};
  std::vector<parameter> truth = {};  ///< See fit_options.
};

/// The points that were found inside one side of an interval.
struct profile_side {
  struct point {
    double distance;
    double deviations;  ///< By which the profile has risen.
    profile_point at;
  };

  std::size_t index;  ///< Of the parameter.
  std::vector<point> inside = {};

  void offer(point found) {
    if (found.deviations < 1.02) inside.push_back(std::move(found));
  }
};

struct check_findings {
  std::vector<interval> intervals;         ///< Of the parameters whose profile is no parabola.
  std::vector<profile_side> sides;         ///< Of those intervals.
  std::optional<real_vector> lower_point;  ///< If a profile went below the fit. The check has then stopped.
  std::vector<std::string> notes;          ///< On profiles that level off.
};

class error_check : public check_findings {
 public:
  /// `best` has converged at x, and has all its covariances.
  error_check(fit_function& function, const fit_summary& best, const real_vector& x, const check_scope& scope)
      : function_(function),
        best_(best),
        x_(x),
        root_(root_of(best.inverse_hessian)),
        floating_(scope.floating),
        truth_(scope.truth),
        gives_up_(scope.gives_up),
        stops_(scope.stops_at_lower_point) {
    const real_matrix total = best.total_covariance();
    std::vector<std::size_t> doubtful;
    for (std::size_t i = 0; i < x.size(); ++i) {
      floating_[i].value = x[i];
      errors_.push_back(std::sqrt(std::abs(total(i, i))));
      if (!contains(scope.skipped, i) && !is_known_to(0.05, floating_[i], errors_[i])) doubtful.push_back(i);
    }
    function_.tolerate(0.003 * function_.unit());
    // The first few show how far the estimates can be trusted.
    constexpr std::size_t in_turn = 4;
    for (std::size_t k = 0; k < doubtful.size() && !is_over();) {
      if (k >= in_turn && suits_tasks()) {
        k += check_as_tasks(std::span(doubtful).subspan(k));
      } else {
        check(doubtful[k++]);
      }
    }
    function_.tolerate(0);
  }

 private:
  /// For one task of `whole`, on its own function. Where that would ask whether to give up, this one does.
  error_check(const error_check& whole, fit_function& own)
      : function_(own),
        best_(whole.best_),
        x_(whole.x_),
        root_(whole.root_),
        floating_(whole.floating_),
        errors_(whole.errors_),
        gives_up_(whole.gives_up_ ? [] { return true; } : std::function<bool()>{}),
        stops_(whole.stops_),
        at_centre_(whole.at_centre_),
        condensed_(whole.condensed_ ? whole.condensed_->clone(1) : nullptr),
        misses_(whole.misses_) {}

  /// Threads share the events of a large sample, and the toys of a study. The choice never depends on their number.
  [[nodiscard]] bool suits_tasks() const {
    return function_.is_screened() && function_.data_events() <= 50'000 && function_.processes().is_alone() &&
           !function_.is_on_device() && truth_.empty() && !estimate_;
  }

  /// As if in turn, up to the first that stops the check or asks to. Gives the number that are done.
  std::size_t check_as_tasks(std::span<const std::size_t> indices) {
    std::vector<check_findings> found(indices.size());
    std::vector<std::atomic<bool>> has_stopped(indices.size());
    thread_team team(function_.threads());
    for_each_index(team, indices.size(), [&](std::size_t /*worker*/, std::size_t k) {
      if (std::ranges::any_of(std::span(has_stopped).first(k), std::identity{})) return;
      const auto own = function_.clone(1);
      error_check task(*this, *own);
      task.check(indices[k]);
      has_stopped[k] = task.is_over();
      found[k] = static_cast<const check_findings&>(task);
    });
    for (std::size_t k = 0; k < indices.size(); ++k) {
      if (has_stopped[k]) {
        lower_point = found[k].lower_point;
        if (!lower_point) has_given_up_ = std::exchange(gives_up_, {})();
        return k;
      }
      append(intervals, found[k].intervals);
      append(sides, found[k].sides);
      append(notes, found[k].notes);
    }
    return indices.size();
  }

  [[nodiscard]] bool is_over() const { return lower_point || has_given_up_; }

  /// Whether it is a coupling or a yield whose error is below this share of its own size, or of a radian. The
  /// likelihood is analytic on that scale.
  static bool is_known_to(double share, const parameter& p, double error) {
    const double scale = p.role == parameter_role::phase ? 1 : std::abs(p.value);
    return p.role != parameter_role::shape && error > 0 && error < share * scale &&
           std::min(room_of(p, -1), room_of(p, 1)) > 2 * error;
  }

  /// The estimate has all the data, and spares only the sums over other events. Without such sums, that of a large
  /// sample is the parabola in its couplings' chart.
  void prepare_probes() {
    if (!function_.is_screened() || !at_centre_.gradient.empty()) return;
    function_.centre_on(x_);
    at_centre_ = function_.evaluate(x_, derivative_order::hessian);
    if (auto cheap = function_.clone(function_.threads()); !function_.condenses() && cheap->thin(true)) {
      estimate_ = std::make_unique<anchored_function>(std::move(cheap), x_, at_centre_);
    } else if (function_.data_events() >= 100'000 && best_.on_bound.empty()) {
      estimate_ = std::make_unique<chart_parabola>(free_couplings(floating_), x_, at_centre_);
      proofs_wanted_ = 3;
    }
  }

  /// The parabola takes the likelihood's place for well-known couplings, once it has matched it for three parameters,
  /// and as long as it has missed it for none of those.
  void judge_parabola(const std::array<near_profile, 2>& curves, double scale) {
    const double miss = std::fmax(curves[0].estimate_error(), curves[1].estimate_error());
    if (miss > 0.05 * scale) proofs_wanted_ = SIZE_MAX;
    if (miss <= 0.05 * scale && proofs_wanted_.value_or(0) > 0) proofs_wanted_ = proofs_wanted_.value_or(0) - 1;
  }

  void keep_if_lower(const profile_point& found, double scale) {
    if (stops_ && found.nll < best_.nll - 0.05 * scale && !lower_point) lower_point = found.x;
  }

  void condense(std::array<near_profile, 2>& curves, std::size_t index) {
    if (!condensed_) condensed_ = function_.condensed_at(x_);
    if (!condensed_) return;
    // The misses of the couplings say little of a shape's.
    shape_misses_ = {};
    miss_record& record = floating_[index].role == parameter_role::shape ? shape_misses_ : misses_;
    for (near_profile& curve : curves)
      curve.run_on({*condensed_, best_, x_, root_, index, floating_, at_centre_}, record);
  }

  /// Beyond the last interval.
  void look_for_plateaus(const parameter& p, std::array<near_profile, 2>& curves, double scale) {
    const interval& found = intervals.back();
    if (p.role != parameter_role::shape || is_cp_parameter(p) || !truth_.empty() || !stops_ || !found.converged) return;
    if (!found.lower_is_limit && !is_over()) look_for_plateau(p, curves[0], -found.lower, scale);
    if (!found.upper_is_limit && !is_over()) look_for_plateau(p, curves[1], found.upper, scale);
  }

  /// Twice the rise of the NLL at one error.
  [[nodiscard]] double scale_of(std::size_t index) const {
    return errors_[index] > 0 ? square(errors_[index]) / best_.inverse_hessian(index, index) : function_.unit();
  }

  void check(std::size_t index) {
    constexpr double tolerance = 0.1;  // of the standard deviations at the probe
    const parameter& p = floating_[index];
    const double error = errors_[index];
    const double scale = scale_of(index);
    prepare_probes();
    std::array curves{near_profile(function_, best_, x_, root_, index, floating_, at_centre_),
                      near_profile(function_, best_, x_, root_, index, floating_, at_centre_)};
    const bool is_well_known = proofs_wanted_ && is_known_to(0.15, p, error);
    const bool trusts_parabola = is_well_known && proofs_wanted_ == 0;
    if (!is_well_known || proofs_wanted_ == SIZE_MAX) condense(curves, index);
    bool converged = true;
    std::array<profile_side, 2> both{{{index}, {index}}};
    std::array<double, 2> foreseen{NAN, NAN};  // the ends of the interval, by the probes
    const auto deviations = [&](double side, double distance, double precision, bool may_estimate = false) {
      const bool estimates = may_estimate || trusts_parabola;
      const std::size_t which = side < 0 ? 0 : 1;
      const profile_point found = curves[which].at(side * distance, precision * scale, estimate_.get(), estimates);
      if (!std::isfinite(found.nll)) return 10.0;
      if (!estimates) keep_if_lower(found, scale);
      const double result = std::sqrt(2 * std::max(found.nll - best_.nll, 0.0) / scale);
      converged = converged && (found.converged || result > 1.5);
      both[which].offer({distance, result, found});
      foreseen[which] = foreseen_crossing(error, distance, result - 1);
      return result;
    };
    // A skew grows with the distance. A toy takes it where the interval ends, which is less work.
    const double facing = side_of_truth(p);
    const double errors = facing == 0 ? 2 : 1;
    const auto is_parabolic = [&](double side) {
      const auto misfit = [&](bool estimates) {
        return std::abs(deviations(side, errors * error, 0.0125 * square(errors), estimates) / errors - 1) * 2 / errors;
      };
      return side == -facing ||
             (room_of(p, side) > 2 * error &&
              ((estimate_ && !proofs_wanted_ && misfit(true) < 0.7 * tolerance) || misfit(false) < tolerance));
    };
    const bool keeps_its_error = error > 0 && is_parabolic(-1) && is_parabolic(1);
    if (is_well_known) judge_parabola(curves, scale);
    if (keeps_its_error) return;

    converged = true;
    const auto side_of = [&](double side) {
      const auto excess = [&](double distance) {
        const double found = is_over() ? 0 : deviations(side, distance, 0.002) - 1;
        if (!converged && !lower_point && gives_up_) has_given_up_ = std::exchange(gives_up_, {})();
        return found;
      };
      return where_it_crosses(excess, typical_error(error, p.value), room_of(p, side), 0.01,
                              foreseen[side < 0 ? 0 : 1]);
    };
    const auto [lower, upper] = both_sides(p, error, facing, side_of);
    intervals.push_back({p.name, p.value, lower.distance, upper.distance, lower.is_limit, upper.is_limit, converged});
    sides.insert(sides.end(), both.begin(), both.end());
    look_for_plateaus(p, curves, scale);
  }

  /// A reader doubles an interval for two standard deviations. A profile may never rise that far. `end` is the offset
  /// at which it has risen by ½.
  void look_for_plateau(const parameter& p, near_profile& curve, double end, double scale) {
    constexpr double stride = 2.2;
    const double room = room_of(p, end < 0 ? -1 : 1);
    const auto rise_at = [&](const profile_point& point) { return (point.nll - best_.nll) / scale; };
    if (square(stride) * std::abs(end) >= room) return;
    profile_point last = curve.at(stride * end, 0.05 * scale, estimate_.get(), false);
    if (!(rise_at(last) < 1.7)) return;
    double before = NAN;
    for (double offset = square(stride) * end; std::abs(offset) < std::min(room, 12 * std::abs(end));
         offset *= stride) {
      before = rise_at(last);
      last = curve.after(last, offset);
      if (!(rise_at(last) > 0 && rise_at(last) < 2)) return;
    }
    if (!(rise_at(last) < 1.25 * before)) return;
    notes.push_back(fmt::format(
        "the profile of {} levels off {} its interval, at a rise of {:.2f} in the NLL; at {:.1f} standard deviations "
        "the data set no {} bound on it, nor on what follows it, so constrain it if it is known",
        p.name, end < 0 ? "below" : "above", rise_at(last), std::sqrt(2 * rise_at(last)), end < 0 ? "lower" : "upper"));
  }

  /// A toy finds the side that faces away from its truth only if the covariance may need it.
  static std::pair<interval_end, interval_end> both_sides(const parameter& p, double error, double facing,
                                                          const std::invocable<double> auto& side_of) {
    const double first = facing == 0 ? -1 : facing;
    const interval_end one = side_of(first);
    const bool may_stretch = p.role == parameter_role::shape &&
                             !(std::abs(std::log(one.distance / error)) < std::log(tolerated_misjudgement));
    const interval_end other = facing == 0 || may_stretch ? side_of(-first) : interval_end{error, false};
    return first < 0 ? std::pair(one, other) : std::pair(other, one);
  }

  /// −1 or +1 in a toy, and otherwise 0. It is 0 too where the result may quote the other sign, and so the other side.
  [[nodiscard]] double side_of_truth(const parameter& p) const {
    const std::size_t k = index_in(truth_, p.name, &parameter::name);
    if (k == truth_.size() || (p.role == parameter_role::magnitude && p.value < 0)) return 0;
    double offset = truth_[k].value - p.value;
    if (p.role == parameter_role::phase) {
      const std::size_t size =
          index_in(floating_, p.name.substr(0, p.name.rfind('.')) + ".magnitude", &parameter::name);
      if (size < x_.size() && x_[size] < 0) return 0;
      offset = std::remainder(offset, full_turn);
    }
    return offset < 0 ? -1 : 1;
  }

  fit_function& function_;
  const fit_summary& best_;
  const real_vector& x_;
  real_matrix root_;
  std::vector<parameter> floating_;
  real_vector errors_;  // the total ones
  std::vector<parameter> truth_;
  std::function<bool()> gives_up_;  // until it has been asked
  bool has_given_up_ = false;
  bool stops_;
  evaluation at_centre_;
  std::unique_ptr<objective> estimate_;
  std::unique_ptr<fit_function> condensed_;
  miss_record misses_;
  miss_record shape_misses_;
  std::optional<std::size_t> proofs_wanted_;  // if that is the parabola
};

}  // namespace amp::detail
