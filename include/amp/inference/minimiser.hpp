// From one start to one local minimum.
//
// Each round takes the exact Hessian, and judges the point by it. If that is no minimum, Ceres descends in coordinates
// in which the Hessian is the identity, so that its first step is Newton's.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/inference/bounds.hpp>
#include <amp/inference/coupling_chart.hpp>
#include <amp/inference/descent.hpp>
#include <amp/inference/local_result.hpp>
#include <amp/inference/rival_minimum.hpp>

namespace amp::detail {

/// The largest estimated distance to the minimum, ½ gᵀH⁻¹g, that counts as converged: 0.005 standard deviations.
inline constexpr double edm_goal = 1e-5;

class minimiser {
 public:
  minimiser(objective& function, std::vector<parameter> parameters)
      : function_(&function),
        parameters_(std::move(parameters)),
        bounds_(parameters_.begin(), parameters_.end()),
        couplings_(free_couplings(parameters_)) {}

  /// If it is set, any descent may end at about this distance from its minimum, in the NLL, and that is not confirmed.
  double precision = 0;

  local_result from(const real_vector& start) {
    result_ = {};
    return iterate(coordinates_of(start));
  }

  /// It stops once it is beside the rival, or crawls far above it.
  local_result from(const real_vector& start, const rival_minimum& rival) {
    rival_ = rival;
    stops_at_rival_ = true;
    local_result end = from(start);
    stops_at_rival_ = false;
    rival_ = {};
    return end;
  }

  /// To about `goal` in the NLL, and without the checks.
  local_result roughly_from(const real_vector& start, double goal) {
    rough_goal_ = goal;
    local_result end = from(start);
    rough_goal_ = 0;
    return end;
  }

  /// From a point near a minimum, whitened by the Hessian of a subsample. If it ends at the rival or far above it, the
  /// result has only that Hessian.
  local_result polished(const real_vector& start, objective& subsample, const rival_minimum& rival) {
    begin_at(start);
    return polish(coordinates_of(start), subsample, rival);
  }

  /// The same by way of an estimate, if that leads below the start's value or on to the rival.
  local_result polished(const local_result& start, objective& subsample, const rival_minimum& rival,
                        objective& estimate) {
    const local_result led = minimiser(estimate, parameters_).roughly_from(start.x, 2e-3);
    std::tie(result_, rival_) = std::tie(led, rival);
    const bool has_met = led.status == outcome::converged &&
                         std::abs(led.at.value - rival.value) < 0.01 * function_->unit() && is_beside_rival();
    rival_ = {};
    if (has_met) return at_rival(rival);
    begin_at(led.x);
    if (!(lowest_seen_.value < start.at.value)) return polished(start.x, subsample, rival);
    result_.evaluations += led.evaluations;
    return polish(coordinates_of(led.x), estimate, rival);
  }

  /// The same if the start is within a few standard deviations of a minimum, as the truth is in a toy. Otherwise the
  /// subsample leads.
  local_result guided_from(const real_vector& start, objective& subsample) {
    begin_at(start);
    const real_vector y = coordinates_of(start);
    if (!take_guided_shape(y, subsample)) return from(start);
    const local_shape shape = shape_at(y);
    const bool is_near = shape.edm < 10 * static_cast<double>(y.size()) * function_->unit();
    return is_near ? polish(y, subsample, {}) : from(start, subsample);
  }

  /// As the first, by way of the same function on a subsample of the events: it leads most of the way, and its Hessian
  /// whitens the rest. Where it finds no minimum, or one that is worse than the start, it is not used.
  local_result from(const real_vector& start, objective& subsample) {
    minimiser guide(subsample, parameters_);
    result_ = guide.roughly_from(start, 1);
    if (result_.status != outcome::converged) return iterate(coordinates_of(start));
    const double gain = guide.start_value_ - result_.at.value;
    const evaluation there = evaluate(result_.x, derivative_order::gradient);
    if (!std::isfinite(there.value) || !all_finite(there.gradient)) return iterate(coordinates_of(start));
    result_.at.value = there.value;
    result_.at.gradient = there.gradient;
    const real_vector y = coordinates_of(result_.x);
    const local_shape shape = shape_at(y);
    const bool start_is_better = gain < 10 * shape.edm && evaluate(start, derivative_order::value).value < there.value;
    return iterate(start_is_better ? coordinates_of(start) : descend_from(y, shape));
  }

 private:
  struct local_shape;

  void begin_at(const real_vector& start) {
    result_ = {};
    function_->tolerate(0.1 * function_->unit());
    lowest_seen_ = evaluate(parameters_at(coordinates_of(start)), derivative_order::gradient);
    function_->tolerate(usual_tolerance());
  }

  local_result polish(real_vector y, objective& subsample, const rival_minimum& rival) {
    constexpr int most_descents = 10;
    rival_ = rival;
    is_guided_ = true;
    for (int round = 0; round < most_descents; ++round) {
      const double gain = result_.at.value - lowest_seen_.value;
      if (!take_guided_shape(y, subsample)) break;
      const local_shape shape = shape_at(y);
      const double allowance = rival.allowance(result_.at.value, result_.edm = shape.edm, function_->unit());
      const bool is_rival = is_beside_rival();
      if (is_rival || shape.edm < allowance || (round > 0 && gain < allowance)) {
        if (is_rival) std::tie(result_.x, result_.at.value) = std::tie(rival.x, rival.value);
        result_.status = outcome::converged;
        break;
      }
      // With a Hessian that is all but the whole's, one more descent spares one of the whole's.
      const double near = function_->known_near(result_.x) != nullptr && round == 1 ? goal() : 3 * function_->unit();
      if (round > 0 && allowance == 0 && shape.edm < near) break;
      function_->tolerate(std::max({allowance, 0.01 * shape.edm, usual_tolerance()}));
      y = descend_from(y, shape);
    }
    function_->tolerate(usual_tolerance());
    is_guided_ = false;
    local_result end = result_.status == outcome::converged ? result_ : iterate(y);
    rival_ = {};
    estimate_ = nullptr;
    return end;
  }

  /// Less than 1 above it, and on its parabola. Within a third of an error it may seem lower, by a tolerated error.
  [[nodiscard]] bool is_beside_rival() const {
    const double gap = (result_.at.value - rival_.value) / function_->unit();
    if (rival_.x.empty() || !(std::abs(gap) < 1)) return false;
    const bool is_exact = rival_.hessian.rows() > 0;
    const real_vector step = coupling_chart(couplings_, rival_.x, result_.at).step_to(result_.x);
    const double rise =
        0.5 * inner(step, times(is_exact ? rival_.hessian : result_.at.hessian, step)) / function_->unit();
    if (is_exact && rise < 0.05 && gap < 0.1) return true;
    return gap > -same_minimum && std::abs(rise - gap) < (is_exact ? 0.5 : 3) * gap + 0.01;
  }

  local_result at_rival(const rival_minimum& rival) {
    std::tie(result_.x, result_.at.value) = std::tie(rival.x, rival.value);
    result_.status = outcome::converged;
    return result_;
  }

  /// Not one that is beaten by more than any approximation could be wrong, in a search that lists no other minima.
  [[nodiscard]] bool needs_confirming() const {
    return !is_rough() && precision == 0 && !(stops_at_rival_ && result_.at.value > rival_.value + function_->unit());
  }

  /// Whether a whole descent has made up next to nothing of a gap that rules this point out.
  [[nodiscard]] bool crawls(double previous) const {
    const double gap = result_.at.value - rival_.value;
    return gap > 4.5 * function_->unit() && previous - result_.at.value < 0.01 * gap;
  }

  local_result iterate(real_vector y) {
    double previous = HUGE_VAL;
    for (int round = 0;; ++round) {
      result_.x = parameters_at(y);
      result_.at = evaluate(result_.x, derivative_order::hessian);
      if (!is_finite(result_.at)) {
        result_.status = outcome::not_finite;
        return result_;
      }
      if (round == 0) start_value_ = result_.at.value;
      if (stops_at_rival_ && is_beside_rival()) return at_rival(rival_);
      const local_shape shape = shape_at(y);
      result_.edm = shape.edm;
      const bool stationary = shape.edm < goal();
      const bool stuck = round == (is_rough() ? most_rounds / 3 : most_rounds) ||
                         result_.at.value > previous - 1e-3 * edm_goal * function_->unit() ||
                         (round > 2 && crawls(previous));
      previous = result_.at.value;
      if (stuck || (stationary && !is_rough())) inspect();
      const bool arrived = stationary && (shape.spectrum.exceeds(0) || (!result_.flat.empty() && !shape.saddle));
      if (!arrived && !stuck) {
        y = stationary ? off_the_saddle(y, shape) : descend_from(y, shape);
      } else if (round < most_rounds && needs_confirming() && !function_->confirm(result_.x)) {
        previous = HUGE_VAL;
      } else {
        return judged(arrived, stationary, shape);
      }
    }
  }

  local_result judged(bool arrived, bool stationary, const local_shape& shape) {
    if (stationary && !arrived && !shape.saddle) name_what_a_bound_hides(shape);
    result_.status = arrived ? outcome::converged : outcome::stalled;
    if (!result_.flat.empty()) result_.status = outcome::flat_direction;
    return result_;
  }

  static constexpr int most_rounds = 40;
  static constexpr int estimate_price = 10;  // in gradients

  /// The function around y, along the eigenvectors of its Hessian.
  struct local_shape {
    coupling_chart chart;
    scaled_eigensystem spectrum;
    real_vector gradient;    ///< By y.
    real_vector slopes;      ///< Along the eigenvectors.
    real_vector curvatures;  ///< Their absolute values, kept off zero.
    double edm = 0;
    bool saddle = false;  ///< A curvature is negative by more than the slope along a curved, flat valley can explain.
  };

  evaluation evaluate(const real_vector& x, derivative_order order) {
    ++result_.evaluations;
    return function_->evaluate(x, order);
  }

  [[nodiscard]] double usual_tolerance() const { return 3 * precision * function_->unit(); }
  [[nodiscard]] bool is_rough() const { return rough_goal_ > 0; }
  [[nodiscard]] double goal() const { return std::max({rough_goal_, precision, edm_goal}) * function_->unit(); }

  /// The lowest point so far, with the Hessian that is known there or else the subsample's. False if either is not
  /// finite.
  bool take_guided_shape(const real_vector& y, objective& subsample) {
    result_.x = parameters_at(y);
    const evaluation* known = function_->known_near(result_.x);
    objective& guide = estimate_ ? *estimate_ : subsample;
    result_.at = known != nullptr ? *known : guide.evaluate(result_.x, derivative_order::hessian);
    result_.at.value = lowest_seen_.value;
    result_.at.gradient = lowest_seen_.gradient;
    return is_finite(result_.at);
  }

  static bool is_finite(const evaluation& at) {
    return std::isfinite(at.value) && all_finite(at.gradient) && all_finite(at.hessian.entries());
  }

  [[nodiscard]] real_vector coordinates_of(const real_vector& x) const {
    real_vector y(x.size());
    for (std::size_t i = 0; i < y.size(); ++i) y[i] = bounds_[i].inverse(x[i]);
    return y;
  }

  [[nodiscard]] real_vector parameters_at(const real_vector& y) const {
    real_vector x(y.size());
    for (std::size_t i = 0; i < y.size(); ++i) x[i] = bounds_[i](y[i]).x;
    return x;
  }

  /// A step over which a quadratic model can be believed.
  [[nodiscard]] double natural_step(std::size_t i) const {
    const double size = std::abs(result_.x[i]);
    const double step = result_.at.scales[i];
    if (parameters_[i].role == parameter_role::phase) return std::min(step, 1.0);
    if (bounds_[i].is_radius()) return std::min(step, std::max(size, 1.0) / 2);
    if (parameters_[i].role == parameter_role::shape && parameters_[i].low == 0 && size > 0)
      return std::min(step, size / 2);
    return std::isfinite(step) ? step : std::max(size, 1.0);
  }

  [[nodiscard]] local_shape shape_at(const real_vector& y) const {
    const evaluation& at = result_.at;
    real_vector gradient(y.size());
    real_vector steps(y.size());
    real_matrix hessian = at.hessian;
    coupling_chart chart(couplings_, y, at);
    for (std::size_t i = 0; i < y.size(); ++i) {
      const auto [x, slope, curvature] = bounds_[i](y[i]);
      gradient[i] = slope * at.gradient[i];
      scale_row_and_column(hessian, i, slope);
      hessian(i, i) += curvature * at.gradient[i];
      steps[i] =
          chart.has_phase(i) && at.scales[i] < HUGE_VAL ? at.scales[i] : bounds_[i].step_for(y[i], natural_step(i));
    }
    chart.add_curvature(hessian, gradient);
    local_shape shape{
        std::move(chart), scaled_eigensystem(hessian, steps, is_rough() || is_guided_ ? 0.03 : 1e-6), gradient, {}, {}};
    shape.slopes = adjoint_times(shape.spectrum.directions([](std::size_t) { return 1.0; }), gradient);
    double floor = 1e-12 * function_->unit();
    for (const double value : shape.spectrum.values) floor = std::max(floor, 1e-12 * std::abs(value));
    for (std::size_t e = 0; e < y.size(); ++e) {
      shape.curvatures.push_back(std::max(std::abs(shape.spectrum.values[e]), floor));
      shape.edm += 0.5 * square(shape.slopes[e]) / shape.curvatures[e];
    }
    shape.saddle = !shape.spectrum.exceeds(-10 * (length(shape.slopes) + floor));
    return shape;
  }

  /// On a cheaper function if there is one. The true function then only judges the end, and takes over if that is no
  /// lower. An estimate is made once a descent has cost as much. Far from the minimum the thinned function serves,
  /// tilted so as to have the true gradient at y.
  real_vector descend_from(const real_vector& y, const local_shape& shape) {
    const bool condenses = !is_rough() && result_.evaluations >= next_estimate_ && function_->condenses();
    if (std::exchange(is_slow_, false) && condenses) {
      if (const auto end = descend_on_estimate(shape)) return *end;
    }
    if (!is_rough() && shape.edm > function_->unit() && function_->thin(true)) {
      const evaluation before = lowest_seen_;
      // A tilt has no end, so the descent must have one.
      const real_vector end = descend_on(y, shape, evaluate(result_.x, derivative_order::gradient), 12);
      function_->thin(false);
      const evaluation there = evaluate(parameters_at(end), derivative_order::gradient);
      const bool is_lower = there.value < result_.at.value && all_finite(there.gradient);
      lowest_seen_ = is_lower ? there : before;
      if (is_lower) return end;
    }
    const std::size_t before = result_.evaluations;
    real_vector end = descend_on(y, shape, result_.at, condenses ? estimate_price : 20 + static_cast<int>(y.size()));
    is_slow_ = result_.evaluations >= before + estimate_price;
    return end;
  }

  std::optional<real_vector> descend_on_estimate(const local_shape& shape) {
    estimate_ = function_->estimate_at(result_.x);
    next_estimate_ = SIZE_MAX;
    if (!estimate_) return {};
    const double unit = function_->unit();
    const double allowance = is_guided_ ? rival_.allowance(result_.at.value, shape.edm, unit) : 0;
    const local_result end =
        minimiser(*estimate_, parameters_).roughly_from(result_.x, std::max(1e-3 * shape.edm, 0.2 * allowance) / unit);
    result_.evaluations += end.evaluations;
    const evaluation there = evaluate(end.x, derivative_order::gradient);
    if (!(there.value < result_.at.value && all_finite(there.gradient))) {
      estimate_ = nullptr;
      next_estimate_ = result_.evaluations + end.evaluations / 2 + estimate_price;  // so that failures cost little
      return {};
    }
    next_estimate_ = 0;
    is_slow_ = result_.at.value - there.value > unit && end.evaluations > std::size_t{4} * estimate_price;
    lowest_seen_ = there;
    return coordinates_of(end.x);
  }

  /// `origin` is what the function now gives at y.
  real_vector descend_on(const real_vector& y, const local_shape& shape, const evaluation& origin,
                         int most_iterations) {
    real_vector tilt(y.size());
    for (std::size_t i = 0; i < y.size(); ++i)
      tilt[i] = bounds_[i](y[i]).slope * (result_.at.gradient[i] - origin.gradient[i]);
    // Raising a curvature to the slope keeps the first step within one natural step along each direction.
    const auto width = [&](std::size_t e) {
      return 1 / std::sqrt(std::max(shape.curvatures[e], std::abs(shape.slopes[e])));
    };
    // Ceres shortens its first step where the gradient exceeds 1. Lengths in units of `reach` make the gradient 1.
    double reach = 0;
    for (std::size_t e = 0; e < y.size(); ++e) reach = std::hypot(reach, shape.slopes[e] * width(e));
    const real_matrix axes = shape.spectrum.directions([&](std::size_t e) { return reach * width(e); });
    const auto whitened = [&](const real_vector& z, real_vector& gradient) {
      double rise = 0;
      real_vector slope = shape.gradient;
      if (length(z) > 0) {
        const real_vector step = times(axes, z);
        const real_vector moved = shape.chart.after(step);
        const evaluation at = evaluate(parameters_at(moved), derivative_order::gradient);
        rise = at.value - origin.value + inner(tilt, step);
        if (at.value < lowest_seen_.value && all_finite(at.gradient)) lowest_seen_ = at;
        for (std::size_t i = 0; i < y.size(); ++i) slope[i] = bounds_[i](moved[i]).slope * at.gradient[i];
        slope = shape.chart.by_step(step, std::move(slope));
        add_scaled(slope, 1, tilt);
      }
      gradient = adjoint_times(axes, slope);
      for (double& component : gradient) component /= square(reach);
      return rise / square(reach);
    };
    const int size = static_cast<int>(y.size());
    const auto is_done = [&](double value, double slope) {
      const double edm = 0.5 * square(slope * reach);
      const double allowance =
          is_guided_ ? rival_.allowance(result_.at.value + value * square(reach), edm, function_->unit()) : 0;
      // Near the end the rival, or else the whole's own Hessian, is quicker than a subsample's that converges slowly.
      const bool is_near_rival = stops_at_rival_ && shape.edm > function_->unit() &&
                                 std::abs(result_.at.value + value * square(reach) - rival_.value) < function_->unit();
      const bool hands_over =
          is_near_rival ||
          (is_guided_ && (!rival_.x.empty() || (result_.evaluations > 6 && shape.edm > 3 * function_->unit())));
      return slope < 0.5 && edm < std::max({(is_rough() ? 0.2 : 0.02) * goal(), 0.5 * allowance,
                                            hands_over ? 0.2 * function_->unit() : 0});
    };
    return shape.chart.after(times(axes, descend({size, whitened, is_done, most_iterations})));
  }

  /// Where the gradient vanishes and a curvature is negative, a step along it leads downhill.
  real_vector off_the_saddle(const real_vector& y, const local_shape& shape) {
    for (const double step : {0.3, -0.3, 0.03, -0.03, 0.003, -0.003}) {
      const real_matrix steps = shape.spectrum.directions([=](std::size_t) { return step; });
      const real_span downhill = steps.col(shape.spectrum.lowest());
      real_vector moved = shape.chart.after({downhill.begin(), downhill.end()});
      if (evaluate(parameters_at(moved), derivative_order::value).value < result_.at.value) return moved;
    }
    return y;
  }

  /// Either the slope pushes it onto the bound, or the bound is itself the minimum, as for a radius of 0.
  [[nodiscard]] bool is_on_bound(std::size_t i) const {
    const parameter& p = parameters_[i];
    const double distance = bounds_[i].distance_to_bound(result_.x[i]);
    const double curvature = std::abs(result_.at.hessian(i, i)) / function_->unit();
    const double size = std::min(p.high - p.low, std::max(std::abs(p.value), 1.0));
    const bool pushed = distance * curvature < std::abs(result_.at.gradient[i]) / function_->unit();
    const bool touching = distance * std::sqrt(curvature) < 0.05 && curvature * size * size > 1e-6;
    return distance < 0.05 * size && (pushed || touching);
  }

  /// A size that a bound holds at nearly 0 leaves its shape's parameters nearly flat, and curved either way.
  void name_what_a_bound_hides(const local_shape& shape) {
    for (std::size_t i = 0; !result_.on_bound.empty() && i < result_.x.size(); ++i) {
      if (std::abs(shape.spectrum.vectors(i, shape.spectrum.lowest())) > 0.3) result_.flat.push_back(i);
    }
  }

  /// Finds the parameters that a bound holds, and any flat direction among the others.
  void inspect() {
    const evaluation& at = result_.at;
    result_.on_bound.clear();
    result_.flat.clear();
    real_matrix information = at.information;
    for (std::size_t i = 0; i < result_.x.size(); ++i) {
      if (is_on_bound(i)) {
        result_.on_bound.push_back(i);
        scale_row_and_column(information, i, 0);
        information(i, i) = 1;
      }
    }
    const scaled_eigensystem spectrum(information);
    for (std::size_t i = 0; i < result_.x.size(); ++i) {
      bool flat = std::abs(information(i, i)) * square(natural_step(i)) < 1e-10 * function_->unit() &&
                  std::ranges::count(result_.on_bound, i) == 0;
      for (std::size_t e = 0; e < result_.x.size(); ++e) {
        flat = flat || (std::abs(spectrum.values[e]) < 1e-10 && std::abs(spectrum.vectors(i, e)) > 0.02);
      }
      if (flat) result_.flat.push_back(i);
    }
  }

  objective* function_;
  std::vector<parameter> parameters_;
  std::vector<bounded_coordinate> bounds_;
  std::vector<coupling_pair> couplings_;
  double rough_goal_ = 0;
  rival_minimum rival_;
  bool stops_at_rival_ = false;
  bool is_guided_ = false;               // by the Hessian of a subsample
  evaluation lowest_seen_;               // while it polishes
  std::unique_ptr<objective> estimate_;  // the last that has led it
  std::size_t next_estimate_ = 0;        // none is made before so many evaluations
  bool is_slow_ = false;                 // the last descent was long
  double start_value_ = 0;
  local_result result_;
};

}  // namespace amp::detail
