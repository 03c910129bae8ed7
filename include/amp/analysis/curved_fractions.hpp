// The fraction of several couplings is a sum of squares. One that is near 0 has no slope, and so adds nothing to the
// propagated error, however poorly it is known. The greatest value on the ellipsoid of one standard deviation shows it.
// But that also overshoots where the valley bends, as when the data fix the sum alone, so the likelihood must confirm
// it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <amp/analysis/fraction_layout.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/inference/coupling_chart.hpp>
#include <amp/inference/descent.hpp>

namespace amp::detail {

/// That of the total covariance, in the couplings' chart. The layout and the integrals outlive it.
class error_ellipsoid {
 public:
  error_ellipsoid(const fraction_layout& layout, const complex_matrix& integrals, const fit_result& result)
      : layout_(layout),
        integrals_(integrals),
        values_(result.model.values()),
        indices_(result.model.floating_parameters()),
        floating_(entries_at(result.model.parameters(), indices_)),
        root_(root_of(result.total_covariance())),
        chart_(free_couplings(floating_), entries_at(values_, indices_), norm_at_centre()) {}

  /// How far the fraction rises before the NLL has risen by `allowed`. It is 0 unless that is over `least`.
  [[nodiscard]] double confirmed_rise(const fraction& f, double least, objective& function, double allowed) const {
    constexpr int most_rounds = 4;
    const real_vector centre = chart_.after(real_vector(root_.cols()));
    auto [z, rise] = greatest_on_it(f);
    if (!(rise > least)) return 0;
    const double base = at(f, centre).value;
    const double lowest = function.evaluate(centre, derivative_order::value).value;
    for (int round = 0; round < most_rounds && rise > least; ++round) {
      z = lowest_near(z, f, base + rise, 0.15 * rise, function, 2 * allowed);
      const real_vector x = within_bounds(chart_.after(times(root_, z)));
      const double share = (function.evaluate(x, derivative_order::value).value - lowest) / allowed;
      rise = (at(f, x).value - base) / std::sqrt(std::max(share, 0.7));
      if (std::abs(share - 1) < 0.1) break;
    }
    return rise > least ? rise : 0;
  }

 private:
  /// Where the fraction is greatest, by steps towards its gradient, and its rise there.
  [[nodiscard]] std::pair<real_vector, double> greatest_on_it(const fraction& f) const {
    constexpr int steps = 20;
    real_vector z(root_.cols());
    const double centre = at(f, chart_.after(z)).value;
    std::pair greatest{z, 0.0};
    for (int k = 0; k < steps; ++k) {
      const real_vector step = times(root_, z);
      evaluation there = at(f, chart_.after(step));
      if (there.value - centre > greatest.second) greatest = {z, there.value - centre};
      const real_vector uphill = adjoint_times(root_, chart_.by_step(step, std::move(there.gradient)));
      if (!(length(uphill) > 0)) break;
      add_scaled(z, 1 / length(uphill), uphill);
      for (std::size_t e = 0; k == 0 && e < z.size(); ++e) z[e] += 0.1 / std::sqrt(z.size());  // off any saddle
      z = mapped(z, [size = length(z)](double entry) { return entry / size; });
    }
    return greatest;
  }

  /// From z, downhill in NLL/scale + ½ ((F − target)/slack)².
  [[nodiscard]] real_vector lowest_near(real_vector z, const fraction& f, double target, double slack,
                                        objective& function, double scale) const {
    const auto penalised = [&](const real_vector& point) {
      const real_vector step = times(root_, point);
      const real_vector x = within_bounds(chart_.after(step));
      const evaluation nll = function.evaluate(x, derivative_order::gradient);
      const evaluation share = at(f, x);
      const double pull = (share.value - target) / slack;
      real_vector slopes = mapped(nll.gradient, [&](double slope) { return slope / scale; });
      add_scaled(slopes, pull / slack, share.gradient);
      return evaluation{nll.value / scale + 0.5 * square(pull), adjoint_times(root_, chart_.by_step(step, slopes))};
    };
    constexpr double flat = 0.2;
    for (int round = 0; round < 3; ++round) {
      const evaluation origin = penalised(z);
      const double reach = length(origin.gradient);
      if (!(reach > flat && reach < HUGE_VAL)) break;
      const double stride = std::min(reach, 0.3);
      const auto whitened = [&](const real_vector& step, real_vector& gradient) {
        real_vector point = z;
        add_scaled(point, stride, step);
        const evaluation there = length(step) > 0 ? penalised(point) : origin;
        gradient = mapped(there.gradient, [&](double slope) { return slope / reach; });
        return (there.value - origin.value) / (reach * stride);
      };
      const auto is_done = [&](double /*value*/, double slope) { return slope * reach < flat; };
      add_scaled(z, stride, descend({static_cast<int>(z.size()), whitened, is_done, 25}));
    }
    return z;
  }

  [[nodiscard]] real_vector within_bounds(real_vector x) const {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::clamp(x[i], floating_[i].low, floating_[i].high);
    return x;
  }

  [[nodiscard]] evaluation norm_at_centre() const {
    const evaluation norm = layout_.value_of("", values_, integrals_);
    return {.scales = real_vector(indices_.size(), 1),
            .log_norm_gradient = mapped(norm.gradient, [&](double slope) { return slope / norm.value; })};
  }

  /// It is taken as linear in all but the couplings.
  [[nodiscard]] evaluation at(const fraction& f, const real_vector& x) const {
    const auto is_linear = [&](std::size_t i) { return floating_[i].role == parameter_role::shape; };
    real_vector values = values_;
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!is_linear(i)) values[indices_[i]] = std::clamp(x[i], floating_[i].low, floating_[i].high);
    }
    evaluation there = layout_.value_of(f.name, values, integrals_);
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!is_linear(i)) continue;
      there.value += f.slopes[i] * (x[i] - floating_[i].value);
      there.gradient[i] = f.slopes[i];
    }
    return there;
  }

  const fraction_layout& layout_;
  const complex_matrix& integrals_;
  real_vector values_;
  std::vector<std::size_t> indices_;
  std::vector<parameter> floating_;
  real_matrix root_;
  coupling_chart chart_;
};

/// The terms of several couplings, and the groups.
inline std::vector<fraction*> sums_of_squares(fraction_table& table, const amplitude_model& model) {
  std::vector<fraction*> all;
  for (fraction& f : table.terms) {
    if (components_of(model.structure(), {index_in(model.term_names(), f.name)}).size() > 1) all.push_back(&f);
  }
  for (fraction& f : table.groups) all.push_back(&f);
  return all;
}

/// Of those that reach much further up than their intervals. A smaller difference is within what the likelihood's own
/// shape does to either.
inline std::map<std::string, double> confirmed_rises(fraction_table table, const error_ellipsoid& ellipsoid,
                                                     const fit_result& result, objective& function) {
  constexpr double much_further = 1.4;
  std::map<std::string, double> rises;
  for (const fraction* f : sums_of_squares(table, result.model)) {
    const double allowed = 0.5 * square(f->total_error) / inner(f->slopes, times(result.inverse_hessian, f->slopes));
    if (!(allowed > 0 && allowed < HUGE_VAL)) continue;
    const double least = much_further * std::max(f->upper_error, f->total_error);
    if (const double rise = ellipsoid.confirmed_rise(*f, least, function, allowed); rise > 0) rises[f->name] = rise;
  }
  return rises;
}

}  // namespace amp::detail
