// Steps along which an amplitude's likelihood is nearly a parabola.
//
// The density depends on the direction of M alone, and M is linear in the couplings c. So a straight step δc is best
// taken with the reference term free as well, and at right angles to M. With the reference scaled back, that is
//
//   c → c + δc/(1 − μ),   μ = ⟨M, δM⟩/⟨M, M⟩.
//
// A valley that bends in magnitudes and phases, or in real and imaginary parts, is then straight. A weak reference term
// is no obstacle, and a coupling passes through 0 like through any other point.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/inference/objective.hpp>

namespace amp::detail {

/// The indices of a coupling's two parameters.
struct coupling_pair {
  std::size_t magnitude;
  std::size_t phase;
  bool is_cartesian = false;  ///< They are x and y, or Δx and Δy.
};

/// Those of which both float without bounds.
inline std::vector<coupling_pair> free_couplings(const std::vector<parameter>& floating) {
  const auto is_free = [&](std::size_t i) { return floating[i].low <= -unbounded && floating[i].high >= unbounded; };
  std::vector<coupling_pair> pairs;
  for (std::size_t i = 0; i < floating.size(); ++i) {
    const std::string& name = floating[i].name;
    const bool is_cartesian = floating[i].role != parameter_role::magnitude;
    if (!scales_a_term(floating[i].role) || !name.ends_with(is_cartesian ? "x" : ".magnitude")) continue;
    const std::string partner =
        is_cartesian ? name.substr(0, name.size() - 1) + 'y' : name.substr(0, name.rfind('.')) + ".phase";
    const std::size_t phase = index_in(floating, partner, &parameter::name);
    if (phase < floating.size() && is_free(i) && is_free(phase)) pairs.push_back({i, phase, is_cartesian});
  }
  return pairs;
}

/// To first order a step is the change of the parameters. All but those of the couplings just add.
class coupling_chart {
 public:
  /// `there` is the function at the origin. Without its `log_norm_gradient`, every parameter just adds.
  coupling_chart(const std::vector<coupling_pair>& couplings, real_vector origin, const evaluation& there)
      : origin_(std::move(origin)), overlaps_(origin_.size()) {
    const real_vector& slopes = there.log_norm_gradient;
    for (const coupling_pair& pair : couplings) {
      const auto& [m, phase, is_cartesian] = pair;
      if (slopes.empty() || !(is_cartesian || std::abs(origin_[m]) > 1e-9 * std::fmin(there.scales[m], 1e9))) continue;
      pairs_.push_back(pair);
      overlaps_[m] = 0.5 * std::complex(slopes[m], -slopes[phase] / unit_of(pair));
      overlaps_[phase] = overlaps_[m] * std::complex(0.0, unit_of(pair));
    }
  }

  [[nodiscard]] bool has_phase(std::size_t i) const {
    return std::ranges::any_of(pairs_,
                               [&](const coupling_pair& pair) { return pair.phase == i && !pair.is_cartesian; });
  }

  [[nodiscard]] real_vector after(const real_vector& step) const {
    real_vector x = origin_;
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += step[i];
    const std::complex<double> gain = gain_of(step);
    for (const coupling_pair& pair : pairs_) {
      const std::complex<double> change = relative(pair, step) * gain;
      const double origin = origin_[pair.magnitude];
      x[pair.magnitude] = pair.is_cartesian ? origin + change.real() : origin * std::sqrt(std::norm(1.0 + change));
      x[pair.phase] = origin_[pair.phase] + (pair.is_cartesian ? change.imag() : std::arg(1.0 + change));
    }
    return x;
  }

  /// To first order.
  [[nodiscard]] real_vector step_to(real_vector x) const {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] -= origin_[i];
    for (const auto& [m, phase, is_cartesian] : pairs_) {
      if (is_cartesian) continue;
      const double ratio = 1 + x[m] / origin_[m];
      x[m] = origin_[m] * (ratio * std::cos(x[phase]) - 1);
      x[phase] = ratio * std::sin(x[phase]);
    }
    return x;
  }

  /// The value and the gradient at x of the function that is ½ sᵀ H s in the step s.
  [[nodiscard]] evaluation parabola_at(const real_vector& x, const real_matrix& hessian) const {
    const real_vector straight = step_to(x);
    real_vector step = straight;
    for (double& each : step) each = -each;
    const std::complex<double> shrink = gain_of(step);  // 1/(1 + μ), which undoes the gain
    step = straight;
    for (const coupling_pair& pair : pairs_) {
      const std::complex<double> own = relative(pair, straight) * shrink;
      step[pair.magnitude] = unit_of(pair) * own.real();
      step[pair.phase] = own.imag();
    }
    evaluation result{0, times(hessian, step)};
    real_vector& slopes = result.gradient;
    result.value = 0.5 * inner(step, slopes);
    const auto by_relative = [&](const coupling_pair& pair) {
      return std::complex(slopes[pair.magnitude] * unit_of(pair), -slopes[pair.phase]);
    };
    std::complex<double> by_shrink = 0;
    for (const coupling_pair& pair : pairs_) by_shrink += by_relative(pair) * relative(pair, step);
    for (const coupling_pair& pair : pairs_) {
      const auto& [m, phase, is_cartesian] = pair;
      std::complex<double> slope = shrink * (by_relative(pair) - overlaps_[m] * unit_of(pair) * by_shrink);
      if (!is_cartesian) slope *= 1.0 + relative(pair, straight);  // by the logarithm
      slopes[m] = slope.real() / (is_cartesian ? 1 : x[m]);
      slopes[phase] = -slope.imag();
    }
    return result;
  }

  /// By the step, from the gradient by the parameters at its end.
  [[nodiscard]] real_vector by_step(const real_vector& step, real_vector gradient) const {
    const std::complex<double> gain = gain_of(step);
    std::complex<double> by_overlap = 0;
    for (const coupling_pair& pair : pairs_) {
      const auto& [m, phase, is_cartesian] = pair;
      const std::complex<double> change = relative(pair, step) * gain;
      const std::complex<double> ratio = is_cartesian ? 1.0 : 1.0 + change;
      const std::complex<double> by_logarithm(gradient[m] * unit_of(pair) * std::sqrt(std::norm(ratio)),
                                              -gradient[phase]);
      const std::complex<double> by_relative = by_logarithm * gain * std::conj(ratio) / std::norm(ratio);
      by_overlap += by_relative * change;
      gradient[m] = by_relative.real() / unit_of(pair);
      gradient[phase] = -by_relative.imag();
    }
    for (std::size_t i = 0; i < gradient.size() && !pairs_.empty(); ++i)
      gradient[i] += (by_overlap * overlaps_[i]).real();
    return gradient;
  }

  /// Makes the Hessian at the origin that by the step.
  void add_curvature(real_matrix& hessian, const real_vector& gradient) const {
    const auto add = [&](std::size_t i, std::size_t j, double product) {
      hessian(i, j) += product;
      hessian(j, i) += product;
    };
    for (const coupling_pair& pair : pairs_) {
      const auto& [m, phase, is_cartesian] = pair;
      const std::complex<double> by_logarithm(gradient[m] * unit_of(pair), -gradient[phase]);
      if (!is_cartesian) {
        hessian(phase, phase) += by_logarithm.real();
        add(m, phase, -gradient[phase] / origin_[m]);
      }
      for (std::size_t j = 0; j < overlaps_.size(); ++j) {
        add(m, j, (by_logarithm * overlaps_[j]).real() / unit_of(pair));
        add(phase, j, -(by_logarithm * overlaps_[j]).imag());
      }
    }
  }

 private:
  [[nodiscard]] double unit_of(const coupling_pair& pair) const {
    return pair.is_cartesian ? 1 : origin_[pair.magnitude];
  }

  /// δc/c, or δc itself for a Cartesian coupling.
  [[nodiscard]] std::complex<double> relative(const coupling_pair& pair, const real_vector& step) const {
    return {step[pair.magnitude] / unit_of(pair), step[pair.phase]};
  }

  /// 1/(1 − μ).
  [[nodiscard]] std::complex<double> gain_of(const real_vector& step) const {
    std::complex<double> rest = 1;
    for (std::size_t i = 0; i < step.size(); ++i) rest -= overlaps_[i] * step[i];
    return std::conj(rest) / std::norm(rest);
  }

  real_vector origin_;
  std::vector<coupling_pair> pairs_;
  complex_vector overlaps_;  // μ = Σ overlaps · step
};

/// What the likelihood of many events comes to near its minimum. It has no Hessian.
class chart_parabola final : public objective {
 public:
  /// `there` has the Hessian.
  chart_parabola(const std::vector<coupling_pair>& couplings, const real_vector& minimum, evaluation there)
      : chart_(couplings, minimum, there), there_(std::move(there)) {}

  evaluation evaluate(const real_vector& x, derivative_order /*order*/) override {
    evaluation result = chart_.parabola_at(x, there_.hessian);
    result.value += there_.value;
    return result;
  }

 private:
  coupling_chart chart_;
  evaluation there_;
};

}  // namespace amp::detail
