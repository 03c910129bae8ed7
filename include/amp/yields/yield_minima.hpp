// Judges where the starts of a yield fit ended.
//
// The lowest point is not always the one that is wanted: a peak that shrinks by a factor r onto n events gains n ln r,
// without end. So a peak pays 6 ln(r/2) for being r times narrower or wider than it started, which a few events never
// repay and a real peak does at once. And a smooth shape gains from taking the place of a noisy template, so an end
// pays for what it has saved that way (template_noise.hpp).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <boost/math/tools/roots.hpp>
#include <fmt/format.h>

#include <amp/inference/kinks.hpp>
#include <amp/yields/moving_shapes.hpp>
#include <amp/yields/template_noise.hpp>
#include <amp/yields/yield_projections.hpp>

namespace amp::detail {

/// More could shift the NLL by as much as one standard deviation does.
inline constexpr double most_negative_events = 0.5;

class minimum_judge {
 public:
  /// `function` stands at the first start, and outlives the judge.
  explicit minimum_judge(yield_likelihood& function) : function_(&function), shapes_(moving_shapes(function.model())) {
    for (const moving_shape& each : shapes_) first_.push_back(each.sampled_at(function.model(), {}));
    if (shapes_.empty()) return;
    first_rise_ = rise_from_noise(function.model());
    overdispersion_ = overdispersion_of(function.model(), function.unit());
  }

  [[nodiscard]] const std::vector<moving_shape>& shapes() const { return shapes_; }

  /// An end that converged keeps in `flat` the parameters of shapes that have no events.
  void review(local_result& end) const {
    if (end.status != outcome::not_finite) {
      set_idle_shapes_aside(end);
      if (end.status == outcome::stalled) accept_kink(end, *function_);
    }
    end.handicap = function_->unit() * overdispersion_ * handicap_of(end);
    if (end.handicap < HUGE_VAL) end.handicap += noise_saved(end);
  }

  /// Whether its peaks are positive, and near their starting widths.
  [[nodiscard]] bool is_plausible(const local_result& end) const { return handicap_of(end) == 0; }

  /// Why a minimum may be no more than an escape from a template's noise.
  [[nodiscard]] std::optional<std::string> escape_at(const local_result& end) const {
    constexpr double telling_gain = 3;
    if (!(noise_saved(end) > std::max(telling_gain * function_->unit(), first_rise_ / 3))) return {};
    for (std::size_t s = 0; s < shapes_.size(); ++s) {
      if (narrowing(s, end.x) > 1 / 2.5) continue;
      return fmt::format(
          "the peak of '{}' has spread out in the place of a template that is too sparse; fix or bound its width, or "
          "give the template more events or fewer bins",
          shapes_[s].of->name);
    }
    return {};
  }

  /// If a peak has shrunk there: the parameter that did it, and its value at which the peak is half as wide as it
  /// started.
  [[nodiscard]] std::optional<std::pair<std::size_t, double>> narrowest_free_width(const local_result& end) const {
    const real_vector start = function_->start();
    for (std::size_t s = 0; s < shapes_.size(); ++s) {
      for (const std::size_t i : narrowing(s, end.x) > free_factor ? shapes_[s].indices : std::vector<std::size_t>{}) {
        real_vector x = end.x;
        const auto excess = [&](double value) {
          x[i] = value;
          return narrowing(s, x) - free_factor;
        };
        if (!(excess(start[i]) < 0)) continue;
        std::uintmax_t steps = 20;
        const auto [low, high] = std::minmax(start[i], end.x[i]);
        return {{i, boost::math::tools::bisect(excess, low, high, boost::math::tools::eps_tolerance<double>(12), steps)
                        .first}};
      }
    }
    return {};
  }

  [[nodiscard]] yield_likelihood at(const local_result& end) const {
    return function_->with(moved_to(function_->model(), end.x));
  }

  [[nodiscard]] bool has_negative_density(const local_result& end) const {
    return !(negative_events(at(end)) < no_events);
  }

  /// Why an end is no result, although it may be a minimum.
  [[nodiscard]] std::optional<std::string> objection_to(const local_result& end) const {
    constexpr double fewest_events = 3;
    for (std::size_t s = 0; s < shapes_.size(); ++s) {
      const double events = shapes_[s].yield_at(function_->model(), end.x) / function_->unit();
      if (events > no_events && events < fewest_events && narrowing(s, end.x) > 10)
        return fmt::format("the peak of '{}' has shrunk onto {:.1f} events; fix or constrain its width",
                           shapes_[s].of->name, events);
    }
    const double missing = end.status == outcome::converged ? negative_events(at(end)) : 0;
    if (missing < most_negative_events) return {};
    return fmt::format(
        "the fitted density is negative, by {:.2g} events in all; try a background with fewer parameters, or a "
        "narrower range",
        missing);
  }

 private:
  static constexpr double no_events = 1e-3;
  static constexpr double free_factor = 2;

  /// Whether a yield is negative at an end which is no minimum, or whose density is negative.
  [[nodiscard]] bool has_runaway_yield(const local_result& end) const {
    const yield_model there = moved_to(function_->model(), end.x);
    const auto is_negative = [&](const std::string& name) { return there[name].value < 0 && there[name].high > 0; };
    return std::ranges::any_of(function_->model().yield_parameters(), is_negative) &&
           (end.status != outcome::converged || has_negative_density(end));
  }

  /// With the templates' own parameters as they started: a smearing that hides their noise is no escape from it.
  [[nodiscard]] double noise_saved(const local_result& end) const {
    if (!(first_rise_ > 0)) return 0;
    real_vector x = end.x;
    const real_vector start = function_->start();
    for (const moving_shape& each : shapes_) {
      for (const std::size_t i : each.has_template ? each.indices : std::vector<std::size_t>{}) x[i] = start[i];
    }
    return first_rise_ - rise_from_noise(moved_to(function_->model(), x));
  }

  /// The factor r. It is 1 for a shape that did not start as a peak.
  [[nodiscard]] double narrowing(std::size_t s, const real_vector& x) const {
    if (!first_[s].is_peak() || !first_[s].is_resolved()) return 1;
    const sampled_shape now = shapes_[s].sampled_at(function_->model(), x);
    return (now.is_resolved() ? now.sharpness() : 100 * static_cast<double>(now.shares.size())) / first_[s].sharpness();
  }

  /// A peak that has spread out until it is the background's like can cancel it by millions of events. What that gains
  /// is the rounding of their normalisations.
  [[nodiscard]] bool yields_cancel(const local_result& end) const {
    constexpr double most_times = 100;
    if (shapes_.empty()) return false;
    const yield_model there = moved_to(function_->model(), end.x);
    return std::ranges::any_of(there.parts(), [&](const fitted_part& fitted) {
      const auto* part = std::get_if<spectrum>(&fitted);
      double sum = 0;
      double lowest = 0;
      for (std::size_t c = 0; part != nullptr && c < part->parts().size(); ++c) {
        const double yield = there.value_of(part->parts()[c].yield);
        sum += yield;
        lowest = std::min(lowest, yield);
      }
      return -lowest > most_times * (std::abs(sum) + function_->unit());
    });
  }

  /// In units of an unweighted NLL with exact templates.
  [[nodiscard]] double handicap_of(const local_result& end) const {
    constexpr double for_a_dip = 2;       // there are as many chance dips as chance peaks, and none is a signal
    constexpr double for_no_minimum = 6;  // so only one that went clearly lower makes the fit fail
    if (end.status == outcome::not_finite || objection_to(end) || has_runaway_yield(end)) return HUGE_VAL;
    if (yields_cancel(end)) return HUGE_VAL;
    double sum = end.status == outcome::converged ? 0 : for_no_minimum;
    for (std::size_t s = 0; s < shapes_.size(); ++s) {
      const double events = shapes_[s].yield_at(function_->model(), end.x) / function_->unit();
      if (std::abs(events) < no_events) continue;
      // A shape that has run away so far that it is no longer normalised gains without meaning.
      if (end.status != outcome::converged && first_[s].is_resolved() &&
          !shapes_[s].sampled_at(function_->model(), end.x).is_resolved())
        return HUGE_VAL;
      sum += 6 * std::max(std::abs(std::log(narrowing(s, end.x))) - std::log(free_factor), 0.0);
      sum += events < 0 && first_[s].is_peak() ? for_a_dip : 0;
    }
    return sum;
  }

  /// The scores of fewer events than parameters cannot span them, so the minimiser takes a proper minimum for flat.
  void accept_few_events(local_result& end, const std::vector<std::size_t>& pinned) const {
    if (end.status != outcome::flat_direction || end.edm > edm_goal * function_->unit()) return;
    real_matrix hessian = function_->evaluate(end.x, derivative_order::hessian).hessian;
    fix_rows(hessian, pinned);
    fix_rows(hessian, end.on_bound);
    const auto is_straight = [&](std::size_t i) {
      return hessian(i, i) * square(std::max(std::abs(end.x[i]), 1.0)) < 1e-4;
    };
    if (!scaled_eigensystem(hessian).exceeds(0.02) || std::ranges::any_of(end.flat, is_straight)) return;
    end.status = outcome::converged;
    end.flat.clear();
  }

  /// Where a bound holds a yield at 0, nothing determines the parameters that only its shape has.
  void set_idle_shapes_aside(local_result& end) const {
    std::vector<std::size_t> idle;
    std::vector<std::size_t> emptied;
    const auto is_empty = [&](const moving_shape& each) {
      return std::abs(each.yield_at(function_->model(), end.x)) < no_events * function_->unit();
    };
    if (!end.on_bound.empty() && std::ranges::any_of(shapes_, is_empty)) {
      real_vector x = end.x;
      const std::vector<parameter> floating = function_->parameters();
      for (const std::size_t i : end.on_bound) {
        if (floating[i].low == 0 && x[i] < no_events * function_->unit()) x[emptied.emplace_back(i)] = 0;
      }
      const real_matrix information = function_->evaluate(x, derivative_order::hessian).information;
      for (std::size_t i = 0; i < x.size(); ++i) {
        const auto is_its = [&](const moving_shape& each) { return each.has(i) && is_empty(each); };
        if (information(i, i) == 0 && std::ranges::any_of(shapes_, is_its)) idle.push_back(i);
      }
    }
    if (idle.empty()) return accept_few_events(end, {});
    // They go back to their starting values, unless the shape would then take events.
    real_vector reset = end.x;
    for (const std::size_t i : idle) reset[i] = function_->start()[i];
    for (const real_vector& x : {reset, real_vector(end.x)}) {
      local_result rest = minimum_with_pinned(*function_, x, idle);
      accept_few_events(rest, idle);
      if (rest.status != outcome::converged || !std::ranges::includes(rest.on_bound, emptied)) continue;
      end = rest;
      end.flat = idle;
      return;
    }
  }

  yield_likelihood* function_;
  std::vector<moving_shape> shapes_;
  std::vector<sampled_shape> first_;
  double first_rise_ = 0;
  double overdispersion_ = 1;
};

}  // namespace amp::detail
