// What mixing makes of resolved pairs (physics/pair_rates.hpp), with its derivatives by x and y.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <amp/amplitude/flavour_sums.hpp>
#include <amp/physics/pair_rates.hpp>

namespace amp::detail {

/// Ψ and Φ, or a derivative of both.
struct pair_amplitudes {
  complex<pack> psi;
  complex<pack> phi;
};

inline pack real_overlap(const pair_amplitudes& a, const pair_amplitudes& b) {
  return real_overlap(a.psi, b.psi) + real_overlap(a.phi, b.phi);
}

/// The Hermitian matrix W of the rate (Ψ, Φ)† W (Ψ, Φ).
class pair_weights {
 public:
  pair_weights(const std::array<factor_argument, 2>& mixing, const model_point& at, c_parity state)
      : mixes(mixing[0].parameter.has_value()),
        rates_(jet(mixing[0].value(at.values), {1, 0, 0, 0, 0}), jet(mixing[1].value(at.values), {0, 1, 0, 0, 0}),
               static_cast<int>(state)),
        zero_(quadratic_form::zero(at.expansion->floating.size(), at.shapes.order)) {
    for (std::size_t d = 0; d < mixing.size() && at.shapes.order != derivative_order::value; ++d) {
      if (const int i = at.expansion->floating.index_of(mixing[d].parameter); i >= 0) moving.emplace_back(d, i);
    }
  }

  bool mixes;  ///< Otherwise the rate is |Ψ|².
  /// Those of x and y that float: 0 or 1, and the index among the floating parameters.
  std::vector<std::pair<std::size_t, std::size_t>> moving;

  [[nodiscard]] pair_amplitudes times(const pair_amplitudes& v) const {
    return apply(v, [](const jet& w) { return w.value; });
  }
  /// With the derivative of W by x (0) or y (1).
  [[nodiscard]] pair_amplitudes slope_times(std::size_t d, const pair_amplitudes& v) const {
    return apply(v, [&](const jet& w) { return w.d[d]; });
  }
  [[nodiscard]] pair_amplitudes curvature_times(std::size_t d, std::size_t e, const pair_amplitudes& v) const {
    return apply(v, [&](const jet& w) { return w.d[2 + d + e]; });
  }

  /// What multiplies each of one side's sums in the normalisation, from the sums of the other side.
  [[nodiscard]] flavour_sums partners_of(const flavour_sums& other) const {
    flavour_sums partners{zero_, zero_, zero_, zero_};
    for (std::size_t l = 0; l < other.size(); ++l) {
      const flavour_form<jet> form = rates_.beside(unit(l));
      for (std::size_t k = 0; k < partners.size(); ++k) {
        const jet factor = form.rate(unit(k));
        if (mixes) partners[k].add_product(1, as_form(factor), other[l]);
        if (!mixes && factor.value != 0) partners[k].add_scaled(factor.value, other[l]);
      }
    }
    return partners;
  }

 private:
  using jet = dual<double, 2>;

  /// The moments at which entry k of some flavour_sums is 1, and the others are 0.
  static flavour_moments<jet> unit(std::size_t k) {
    return {k == 0 ? 1.0 : 0.0, k == 1 ? 1.0 : 0.0, k == 2 ? 1.0 : 0.0, k == 3 ? -1.0 : 0.0};
  }

  [[nodiscard]] pair_amplitudes apply(const pair_amplitudes& v, const std::invocable<jet> auto& part) const {
    const complex<pack> zeta(pack(part(rates_.zeta_re)), pack(part(rates_.zeta_im)));
    return {v.psi * pack(part(rates_.alpha)) + zeta * v.phi, conj(zeta) * v.psi + v.phi * pack(part(rates_.beta))};
  }

  [[nodiscard]] quadratic_form as_form(const jet& w) const {
    quadratic_form form = zero_;
    form.value = w.value;
    for (const auto& [d, i] : moving) {
      form.gradient[i] = w.d[d];
      for (const auto& [e, j] : moving) {
        if (form.hessian.rows() > 0) form.hessian(i, j) = w.d[2 + d + e];
      }
    }
    return form;
  }

  pair_rates<jet> rates_;
  quadratic_form zero_;
};

}  // namespace amp::detail
