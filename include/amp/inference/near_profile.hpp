#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <amp/inference/profile.hpp>

namespace amp::detail {

/// By how much a condensed function has missed the whole at the ends of probes.
struct miss_record {
  std::size_t count = 0;
  double worst = 0;

  [[nodiscard]] bool vouches_for(double tolerance) const { return count >= 8 && worst < tolerance / 3; }
};

/// One side of the profile in one parameter near a minimum, at the cost of a few gradients a point. With R Rᵀ = H⁻¹ and
/// the step R z from the centre, the NLL is about ½ z², and pinning the parameter leaves a plane in z.
class near_profile {
 public:
  near_profile(fit_function& function, const fit_summary& best, const real_vector& centre, const real_matrix& root,
               std::size_t index, const std::vector<parameter>& floating, const evaluation& at_centre)
      : function_(&function),
        root_(&root),
        centre_(&centre),
        index_(index),
        least_(best.nll),
        whole_(function, best, {best.floating[index]}, centre, floating),
        chart_(couplings_without(index, floating), centre, at_centre) {
    for (std::size_t e = 0; e < root.cols(); ++e) normal_.push_back(root(index, e));
    error_ = length(normal_);
    for (double& entry : normal_) entry = error_ > 0 ? entry / error_ : 0;
  }

  /// From now on this twin, which has the condensed function, does the work. The whole only corrects the value at each
  /// end, and not even that where the record vouches for it.
  void run_on(near_profile condensed, miss_record& record) {
    condensed_ = std::make_unique<near_profile>(std::move(condensed));
    record_ = &record;
  }

  /// At this offset from the centre, to about `tolerance` in the NLL. Any `estimate` of the function finds the way. It
  /// also gives the value, with `is_trusted` or where it has proved good enough.
  profile_point at(double offset, double tolerance, objective* estimate, bool is_trusted) {
    whole_.precision = 0.3 * tolerance / function_->unit();
    const profile_point found = point_at(offset, tolerance, estimate, is_trusted);
    if (found.converged && std::isfinite(found.nll)) path_[std::abs(offset)] = found.x;
    return found;
  }

  /// By the full minimiser, from a point of the profile that is nearer.
  [[nodiscard]] profile_point after(const profile_point& nearer, double offset) const {
    return whole_.at({(*centre_)[index_] + offset}, {nearer.x});
  }

  /// Where it was last compared with the function.
  [[nodiscard]] double estimate_error() const { return estimate_error_; }

 private:
  struct sample_point {
    real_vector z;
    real_vector x;
    double value = NAN;
    real_vector gradient = {};  ///< By z, within the plane.
    double edm = HUGE_VAL;
  };

  profile_point point_at(double offset, double tolerance, objective* estimate, bool is_trusted) {
    if (condensed_) {
      profile_point found = condensed_->at(offset, tolerance, nullptr, false);
      if (found.converged && found.nll > least_ && record_->vouches_for(tolerance)) return found;
      const double miss = found.converged ? (*function_)(found.x) - (*condensed_->function_)(found.x) : NAN;
      *record_ = {record_->count + 1, std::fmax(record_->worst, std::abs(miss))};
      found.nll += miss;
      if (std::abs(miss) < 0.2 * (found.nll - least_) + tolerance) return found;
    }
    if (std::abs(offset) > 0.8 * lost_at_ && path_.lower_bound(std::abs(offset)) != path_.begin()) {
      if (profile_point found = along_the_path(offset); found.converged) return found;
    }
    real_vector z(normal_.size());
    if (offset * last_offset_ > 0) add_scaled(z, square(offset / last_offset_), last_bend_);  // a valley bends as t²
    add_scaled(z, error_ > 0 ? offset / error_ : 0, normal_);
    sample_point best{z, {}};
    // What remains is estimated from the gradient, and that estimate is itself good to a fraction.
    const auto is_near = [&] { return std::isfinite(best.value) && best.edm < 3 * tolerance; };
    const auto descend_on = [&](objective& function, double goal) {
      best = evaluate(function, is_near() ? best.z : z, offset);
      if (std::isfinite(best.value) && !(best.edm < goal)) descend_from(best, function, offset, std::sqrt(2 * goal));
    };
    // A valley that has turned is much softer than H says, and hides its depth from the gradient.
    if (estimate != nullptr) descend_on(*estimate, tolerance / 10);
    // Its error grows as the cube of the offset, since it is exact to second order.
    const double error = estimate_error_ * integer_power(std::abs(offset) / checked_offset_, 3);
    const bool has_proved = std::abs(offset) < 1.3 * checked_offset_ && error < 3 * tolerance && best.value > least_;
    if (!(is_trusted || has_proved) || !is_near()) {
      const double estimated = is_near() ? best.value - best.edm : NAN;
      descend_on(*function_, 3 * tolerance);
      estimate_error_ = std::abs(best.value - best.edm - estimated);
      checked_offset_ = std::abs(offset);
    }
    if (!is_near()) return off_the_plane(offset, best);
    last_offset_ = offset;
    last_bend_ = in_plane(best.z);
    return {best.value - best.edm, true, best.x};
  }

  /// By the full minimiser, from the best point that the plane gave.
  profile_point off_the_plane(double offset, const sample_point& best) {
    lost_at_ = std::min(lost_at_, std::abs(offset));
    const real_vector pinned{(*centre_)[index_] + offset};
    const std::vector<real_vector> starts = whole_.first_starts(pinned);
    const profile_point found = whole_.at(pinned, {std::isfinite(best.value) ? best.x : starts.front()});
    // The covariance may lead far into a wall, from where the way back is lost.
    const bool is_plausible = found.nll - least_ < square(offset / error_);
    return is_plausible ? found : whole_.at(pinned, {*centre_}, found);
  }

  /// By the full minimiser, from the last point before this offset, or from where the path leads beyond that.
  profile_point along_the_path(double offset) {
    const auto last = std::prev(path_.lower_bound(std::abs(offset)));
    const auto [earlier, from] = last == path_.begin()
                                     ? std::pair(0.0, centre_)
                                     : std::pair(std::prev(last)->first, &std::as_const(std::prev(last)->second));
    std::vector<real_vector> starts(2, last->second);
    const double stretch = (std::abs(offset) - last->first) / (last->first - earlier);
    add_scaled(starts[1], stretch, last->second);
    add_scaled(starts[1], -stretch, *from);
    for (real_vector& x : starts) x[index_] = (*centre_)[index_] + offset;
    const bool leads_on = whole_.is_within_bounds(starts[1]) && (*function_)(starts[1]) < (*function_)(starts[0]);
    return whole_.at({starts[0][index_]}, {starts[leads_on ? 1 : 0]});
  }

  static std::vector<coupling_pair> couplings_without(std::size_t index, const std::vector<parameter>& floating) {
    std::vector<coupling_pair> pairs = free_couplings(floating);
    std::erase_if(pairs, [&](const coupling_pair& pair) { return pair.magnitude == index || pair.phase == index; });
    return pairs;
  }

  [[nodiscard]] real_vector in_plane(real_vector v) const {
    add_scaled(v, -inner(v, normal_), normal_);
    return v;
  }

  /// NaN beyond a bound.
  sample_point evaluate(objective& function, const real_vector& z, double offset) {
    const real_vector step = times(*root_, z);
    sample_point point{z, chart_.after(step)};
    point.x[index_] = (*centre_)[index_] + offset;
    if (!whole_.is_within_bounds(point.x)) return point;
    const evaluation there = function.evaluate(point.x, derivative_order::gradient);
    if (!all_finite(there.gradient)) return point;
    point.value = there.value;
    point.gradient = in_plane(adjoint_times(*root_, chart_.by_step(step, there.gradient)));
    point.edm = 0.5 * inner(point.gradient, point.gradient);
    return point;
  }

  void descend_from(sample_point& best, objective& function, double offset, double gradient_goal) {
    const sample_point start = best;
    const double reach = length(start.gradient);
    const auto whitened = [&](const real_vector& step, real_vector& gradient) {
      real_vector z = start.z;
      add_scaled(z, reach, in_plane(step));
      const sample_point there = length(step) > 0 ? evaluate(function, z, offset) : start;
      if (there.value < best.value) best = there;
      gradient = there.gradient;
      for (double& slope : gradient) slope /= reach;
      return (there.value - start.value) / square(reach);
    };
    const auto is_done = [&](double /*value*/, double slope) { return slope * reach < gradient_goal; };
    descend({static_cast<int>(normal_.size()), whitened, is_done, 30});
  }

  fit_function* function_;
  const real_matrix* root_;
  const real_vector* centre_;
  std::size_t index_;
  double least_;
  profile whole_;
  coupling_chart chart_;
  real_vector normal_;
  double error_ = 0;
  double last_offset_ = 0;
  real_vector last_bend_;
  double checked_offset_ = 0;
  double estimate_error_ = NAN;         // there
  std::map<double, real_vector> path_;  // the points so far, by their distance
  double lost_at_ = HUGE_VAL;           // the least at which the plane was of no use
  std::unique_ptr<near_profile> condensed_;
  miss_record* record_ = nullptr;
};

}  // namespace amp::detail
