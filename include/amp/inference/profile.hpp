// The profile likelihood: the least NLL over all other parameters, with some of them pinned.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/inference/fit_summary.hpp>
#include <amp/inference/pinned_objective.hpp>
#include <amp/inference/screening.hpp>

namespace amp::detail {

/// With a bound at 0 for each of the yields that is positive at x.
inline std::vector<parameter> with_positive_yields(std::vector<parameter> floating, const real_vector& x,
                                                   const std::vector<std::string>& yields) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (contains(yields, floating[i].name) && x[i] > 0) floating[i] = narrowed(floating[i], 0, unbounded);
  }
  return floating;
}

struct profile_point {
  double nll = HUGE_VAL;
  bool converged = false;
  real_vector x = {};  ///< All floating parameters.

  /// As numbers, for a checkpoint.
  [[nodiscard]] real_vector record() const {
    real_vector numbers{nll, converged ? 1.0 : 0.0};
    append(numbers, x);
    return numbers;
  }
  static profile_point of(const real_vector& record) {
    return {record.at(0), record.at(1) != 0, {record.begin() + 2, record.end()}};
  }
};

/// Starts that are screened on a subsample first. `offset` chooses its events.
struct far_starts {
  std::vector<real_vector> points = {};
  std::size_t offset = 0;
};

class profile {
 public:
  /// `function` outlives this object. The minimum of `best` is at `centre`, and `floating` are the function's
  /// parameters with the bounds to keep. `best` may list derived quantities after its floating parameters, and these
  /// are in `derived` in the same order.
  profile(const fit_function& function, const fit_summary& best, const std::vector<std::string>& pinned,
          real_vector centre, std::vector<parameter> floating, std::vector<profiled_quantity> derived = {})
      : function_(&function),
        best_(&best),
        parameters_(std::move(floating)),
        centre_(std::move(centre)),
        derived_(std::move(derived)) {
    for (const auto& name : pinned) {
      pinned_.push_back(std::ranges::find(best.floating, name) - best.floating.begin());
      // A magnitude that changed its sign would turn a pinned phase by π.
      const auto magnitude =
          std::ranges::find(parameters_, name.substr(0, name.rfind('.')) + ".magnitude", &parameter::name);
      if (!name.ends_with(".phase") || magnitude == parameters_.end()) continue;
      *magnitude = centre_[magnitude - parameters_.begin()] >= 0 ? narrowed(*magnitude, 0, unbounded)
                                                                 : narrowed(*magnitude, -unbounded, 0);
    }
    for (std::size_t i = 0; i < centre_.size(); ++i) {
      if (std::ranges::count(pinned_, i) == 0) free_.push_back(i);
    }
  }

  /// The function as condensed at the centre, if there is one. It leads each descent.
  std::shared_ptr<const fit_function> condensed;
  double precision = 0;  ///< See minimiser.

  /// The floating ones, with the bounds that they have in this profile.
  [[nodiscard]] const std::vector<parameter>& parameters() const { return parameters_; }

  [[nodiscard]] bool is_within_bounds(const real_vector& x) const {
    return std::ranges::all_of(
        free_, [&](std::size_t i) { return x[i] >= parameters_[i].low && x[i] <= parameters_[i].high; });
  }

  /// Each point then has events of its own, with those shapes in their amplitudes.
  [[nodiscard]] bool pins_just_the_shapes() const {
    const auto is_shape = [&](std::size_t i) { return parameters_[i].role == parameter_role::shape; };
    return is_guided() && std::ranges::all_of(pinned_, is_shape) && std::ranges::none_of(free_, is_shape);
  }

  /// Where the covariance expects the others to be, the minimum itself, and other minima that are not far above it.
  [[nodiscard]] std::vector<real_vector> first_starts(const real_vector& values) const {
    constexpr double near_enough = 12;
    constexpr std::size_t most_minima = 4;
    std::vector<real_vector> starts{centre_, centre_};
    const real_matrix& covariance = best_->inverse_hessian;
    real_vector offsets(values.size());
    for (std::size_t k = 0; k < values.size(); ++k) offsets[k] = linear_offset(pinned_[k], values[k]);
    const real_vector pulls = times(scaled_eigensystem(submatrix(covariance, pinned_)).inverse(), offsets);
    for (std::size_t k = 0; all_finite(pulls) && k < values.size(); ++k)
      add_scaled(starts[0], pulls[k], covariance.col(pinned_[k]).first(centre_.size()));
    for (std::size_t m = 1; m < std::min(best_->minima.size(), most_minima); ++m) {
      const local_minimum& other = best_->minima[m];
      if (other.nll < best_->nll + near_enough * function_->unit() && function_->is_conventional(other.values))
        starts.push_back(function_->standard_form(function_->preferred_point(other.values)));
    }
    return starts;
  }

  /// The pinned quantity at each close minimum, with that point. There is one such quantity.
  [[nodiscard]] std::vector<std::pair<double, real_vector>> at_close_minima() const {
    std::vector<close_point> minima = best_->close_points;
    std::erase_if(minima, std::not_fn(&close_point::is_minimum));
    return mapped(minima, [&, i = pinned_[0]](const close_point& each) {
      real_vector x = centre_;
      for (std::size_t j = 0; j < each.offsets.size(); ++j) x[j] += each.offsets[j];
      return std::pair(i < x.size() ? x[i] : derived_[i - x.size()].source(x)(x).value, x);
    });
  }

  /// The lowest of `known` and what these starts reach. Several threads may call it.
  [[nodiscard]] profile_point at(const real_vector& values, std::vector<real_vector> starts, profile_point known = {},
                                 const far_starts& far = {}) const {
    const auto couplings = starts.size() + far.points.size() > 1 ? function_of_couplings(values) : nullptr;
    if (couplings) {
      starts = ends_on(*couplings, starts, known, far);
    } else if (!far.points.empty()) {
      append(starts, screened(values, starts[0], far.points, far.offset));
    }
    for (const real_vector& x : starts) {
      const profile_point end = from(x, values, known.converged ? known : profile_point{}, !couplings);
      if (has_collapsed(end) && !known.x.empty()) continue;
      const double margin = 1e-4 * function_->unit();
      if (has_collapsed(known) || end.nll < known.nll - margin ||
          (end.converged && !known.converged && end.nll < known.nll + margin))
        known = end;
    }
    return known;
  }

 private:
  [[nodiscard]] bool is_guided() const { return derived_.empty() && !free_.empty(); }

  /// The likelihood rises without end as a peak shrinks on to one event. A profile passes over that, as a fit does.
  [[nodiscard]] bool has_collapsed(const profile_point& end) const {
    const auto is_needle = [&](std::size_t i) {
      return parameters_[i].name.ends_with(".width") && std::abs(end.x[i]) < 1e-3 * centre_[i];
    };
    return !end.converged && !end.x.empty() && std::ranges::any_of(free_, is_needle);
  }

  /// Null unless just the shapes are pinned.
  [[nodiscard]] std::unique_ptr<fit_function> function_of_couplings(const real_vector& values) const {
    if (!pins_just_the_shapes()) return nullptr;
    real_vector x = centre_;
    for (std::size_t k = 0; k < values.size(); ++k) x[pinned_[k]] = values[k];
    return function_->of_couplings(x);
  }

  /// Where the starts end on that function, each minimum once. Those that are clearly higher than another are left out,
  /// and so is that of `known`.
  [[nodiscard]] std::vector<real_vector> ends_on(const fit_function& couplings, const std::vector<real_vector>& starts,
                                                 const profile_point& known, const far_starts& far) const {
    constexpr double clearly = 5;
    const auto reduced = [&](const real_vector& x) { return entries_at(x, free_); };
    const profile inner(couplings, *best_, {}, reduced(centre_), entries_at(parameters_, free_));
    std::vector<real_vector> all = mapped(starts, reduced);
    if (!far.points.empty()) append(all, inner.screened({}, all[0], mapped(far.points, reduced), far.offset));
    if (known.converged) all.insert(all.begin(), reduced(known.x));
    std::vector<profile_point> ends;
    profile_point lowest;
    for (const real_vector& x : all) {
      const profile_point end = inner.from(x, {}, lowest.converged ? lowest : profile_point{}, true);
      const auto is_same = [&](const profile_point& other) {
        return other.converged && std::abs(other.nll - end.nll) < same_minimum * couplings.unit();
      };
      if (std::ranges::none_of(ends, is_same)) ends.push_back(end);
      if (end.nll < lowest.nll) lowest = end;
    }
    std::vector<real_vector> wanted;
    for (const profile_point& end : std::span(ends).subspan(known.converged ? 1 : 0)) {
      if (!(end.nll < lowest.nll + clearly * couplings.unit())) continue;
      real_vector& x = wanted.emplace_back(centre_);
      for (std::size_t k = 0; k < free_.size(); ++k) x[free_[k]] = end.x[k];
    }
    return wanted;
  }

  /// Where these far starts end on a subsample, each minimum once and without that of `near`. `offset` chooses the
  /// events. They come back as they are if no subsample serves.
  [[nodiscard]] std::vector<real_vector> screened(const real_vector& values, const real_vector& near,
                                                  std::vector<real_vector> starts, std::size_t offset) const {
    const screening_level level = screening_level::first(*function_, free_.size());
    const auto subsample = is_guided() && !starts.empty() ? level.subsample(*function_, offset) : nullptr;
    if (!subsample) return starts;
    std::vector<local_result> known;
    std::vector<real_vector> distinct;
    starts.insert(starts.begin(), near);
    for (real_vector& x : starts) {
      for (std::size_t k = 0; k < values.size(); ++k) x[pinned_[k]] = values[k];
      pinned_objective function(*subsample, x, free_);
      const local_result end = level.minimum(function, function.reduced(parameters_), function.reduced(x));
      const auto is_same = [&](const local_result& other) { return level.have_met(end, other, function.unit()); };
      if (!known.empty() && std::ranges::none_of(known, is_same))
        distinct.push_back(end.status == outcome::converged ? function.expanded(end.x) : x);
      known.push_back(end);
    }
    return distinct;
  }

  /// `lowest` is the best that is known of this point.
  [[nodiscard]] local_result minimum_of(pinned_objective& function, const real_vector& x,
                                        const profile_point& lowest) const {
    minimiser solver(function, function.reduced(parameters_));
    solver.precision = precision;
    const screening_level level(*function_, 4 * screening_level::first(*function_, free_.size()).events);
    const auto subsample = is_guided() ? level.subsample(*function_, 0) : nullptr;
    if (!subsample && precision == 0) return solver.from(function.reduced(x));
    if (!subsample) {
      const local_result end = solver.roughly_from(function.reduced(x), precision);
      return end.status == outcome::converged || end.status == outcome::not_finite ? end : solver.from(end.x);
    }
    pinned_objective guide(*subsample, x, free_);
    const rival_minimum rival{lowest.nll, far_precision::unlisted(), function.reduced(lowest.x)};
    if (!condensed) return solver.polished(function.reduced(x), guide, rival);
    const auto own = condensed->clone(1);
    pinned_objective estimate(*own, x, free_);
    return solver.polished({.x = function.reduced(x), .at = {HUGE_VAL}}, guide, rival, estimate);
  }

  /// From the fit to `value`. For a square it is taken along the root, which follows the parameters more linearly.
  [[nodiscard]] double linear_offset(std::size_t i, double value) const {
    if (i < centre_.size()) return value - centre_[i];
    const double fitted = best_->value(best_->floating[i]);
    return derived_[i - centre_.size()].is_square ? 2 * (std::sqrt(fitted * value) - fitted) : value - fitted;
  }

  /// Small steps for finite differences, away from the nearer bound.
  [[nodiscard]] real_vector small_steps() const {
    real_vector steps;
    for (std::size_t i = 0; const parameter& p : parameters_) {
      const double error = std::sqrt(best_->inverse_hessian(i, i));
      const double size = 1e-4 * (error > 0 ? std::min(error, std::max(std::abs(p.value), 1.0)) : 1e-2);
      steps.push_back(p.high - centre_[i] < centre_[i] - p.low ? -size : size);
      ++i;
    }
    return steps;
  }

  /// Its NLL is infinite where no parameters give a derived quantity its value. A start at a minimum needs no guide.
  [[nodiscard]] profile_point from(real_vector x, const real_vector& values, const profile_point& lowest,
                                   bool needs_guide) const {
    constexpr int most_rounds = 8;
    std::vector<quantity_pin> pins;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (pinned_[k] < x.size()) x[pinned_[k]] = values[k];
      if (pinned_[k] >= x.size()) pins.emplace_back(derived_[pinned_[k] - x.size()], values[k], centre_, small_steps());
    }
    const auto own = function_->clone(1);
    pinned_objective function(*own, x, free_);
    function.pins = std::move(pins);
    for (int round = 0; round < most_rounds; ++round) {
      const local_result end = needs_guide
                                   ? minimum_of(function, x, lowest)
                                   : minimiser(function, function.reduced(parameters_)).from(function.reduced(x));
      x = function.expanded(end.x);
      // A flat direction, as in the phase of a magnitude of 0, leaves the value as good as any.
      const bool is_flat = end.status == outcome::flat_direction && end.edm < std::max(1e-3, precision);
      profile_point found{end.at.value, end.status == outcome::converged || is_flat, x};
      if (function.pins.empty() || end.status == outcome::not_finite) return found;
      found.nll = (*own)(x);
      bool has_arrived = true;
      for (quantity_pin& pin : function.pins) {
        const quantity_pin::progress made = pin.update(x);
        found.nll += made.correction;
        has_arrived = has_arrived && made.has_arrived;
      }
      if (has_arrived) return found;
    }
    return {};
  }

  const fit_function* function_;
  const fit_summary* best_;
  std::vector<parameter> parameters_;
  real_vector centre_;
  std::vector<profiled_quantity> derived_;
  std::vector<std::size_t> pinned_;
  std::vector<std::size_t> free_;
};

}  // namespace amp::detail
