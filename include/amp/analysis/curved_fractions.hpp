// The fraction of several couplings is a sum of squares. One that is near 0 has no slope, and so adds nothing to the
// propagated error, however poorly it is known. The greatest value on the ellipsoid of one standard deviation shows it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <amp/analysis/fraction_layout.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/inference/coupling_chart.hpp>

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

  /// How far the fraction rises on it, by steps towards the gradient. It is taken as linear in all but the couplings.
  [[nodiscard]] double greatest_rise(const fraction& f) const {
    constexpr int steps = 20;
    real_vector z(root_.cols());
    const double centre = at(f, chart_.after(z)).value;
    double greatest = 0;
    for (int k = 0; k < steps; ++k) {
      const real_vector step = times(root_, z);
      evaluation there = at(f, chart_.after(step));
      greatest = std::fmax(greatest, there.value - centre);
      const real_vector uphill = adjoint_times(root_, chart_.by_step(step, std::move(there.gradient)));
      if (!(length(uphill) > 0)) break;
      add_scaled(z, 1 / length(uphill), uphill);
      for (std::size_t e = 0; k == 0 && e < z.size(); ++e) z[e] += 0.1 / std::sqrt(z.size());  // off any saddle
      z = mapped(z, [size = length(z)](double entry) { return entry / size; });
    }
    return greatest;
  }

 private:
  [[nodiscard]] evaluation norm_at_centre() const {
    const evaluation norm = layout_.value_of("", values_, integrals_);
    return {.scales = real_vector(indices_.size(), 1),
            .log_norm_gradient = mapped(norm.gradient, [&](double slope) { return slope / norm.value; })};
  }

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

/// Where the ellipsoid reaches much further up than a fraction's interval, it takes its place. A smaller difference is
/// within what the likelihood's own shape does to either.
inline void allow_for_curvature(fraction_table& table, const fraction_layout& layout, const complex_matrix& integrals,
                                const fit_result& result) {
  constexpr double much_further = 1.4;
  if (result.floating.empty()) return;
  const error_ellipsoid ellipsoid(layout, integrals, result);
  const auto components_in = [&](const std::vector<std::size_t>& terms) {
    return components_of(result.model.structure(), terms).size();
  };
  const auto widen = [&](fraction& f) {
    const bool has_interval = f.upper_error > 0;
    const double rise = ellipsoid.greatest_rise(f);
    if (!(f.total_error > 0 && rise > much_further * (has_interval ? f.upper_error : f.total_error))) return;
    if (!has_interval) f.lower_error = f.total_error;
    f.upper_error = rise;
  };
  for (fraction& f : table.terms) {
    if (components_in({index_in(result.model.term_names(), f.name)}) > 1) widen(f);
  }
  std::ranges::for_each(table.groups, widen);
}

}  // namespace amp::detail
