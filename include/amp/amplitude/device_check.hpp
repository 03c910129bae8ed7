// Whether a device's evaluations are the CPU's. Rounding usually leaves them about 1e-14 apart.
//
// A derivative is a sum that cancels, so it is compared with the size of its terms: the data's weight, times what a
// unit of each parameter does to one event's ln p. At some points, such as |q/p| = 100, far more cancels within each
// event. The CPU shows that itself, when only the last digits of x change.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/inference/objective.hpp>

namespace amp::detail {

class device_check {
 public:
  /// `on_cpu` gives an evaluation with its Hessian.
  device_check(std::function<evaluation(const real_vector&)> on_cpu, real_vector x, double weight)
      : on_cpu_(std::move(on_cpu)), x_(std::move(x)) {
    constexpr double of_values = 1e-11;
    constexpr double of_derivatives = 1e-8;
    const evaluation at = on_cpu_(x_);
    expected_ = entries_of(at);
    real_vector sizes;
    for (std::size_t i = 0; i < x_.size(); ++i) {
      const double curvature = std::max(std::abs(at.information(i, i)), std::abs(at.hessian(i, i)));
      sizes.push_back(std::max({std::sqrt(curvature / weight), 1 / at.scales[i], 0.1 / (1 + std::abs(x_[i]))}));
    }
    tolerances_ = {of_values * (std::abs(at.value) + weight)};
    for (const double size : sizes) tolerances_.push_back(of_derivatives * weight * size);
    for (std::size_t k = 0; k < 2 * at.hessian.entries().size(); ++k)
      tolerances_.push_back(of_derivatives * weight * sizes[k % sizes.size()] * sizes[k / sizes.size() % sizes.size()]);
  }

  /// What differs in an evaluation at x, of any order; or nothing.
  std::string fault_in(const evaluation& found) {
    const real_vector entries = entries_of(found);
    for (std::size_t k = 0; k < (std::isfinite(expected_[0]) ? entries.size() : 1); ++k) {
      if (!agrees(entries[k], k) && !std::exchange(knows_rounding_, true)) allow_for_rounding();
      if (agrees(entries[k], k)) continue;
      const char* derivative = k <= x_.size() ? "a derivative" : "a second derivative";
      return fmt::format("{} is {} there and {} on the CPU", k == 0 ? "the NLL" : derivative, entries[k], expected_[k]);
    }
    return {};
  }

 private:
  static real_vector entries_of(const evaluation& at) {
    real_vector all{at.value};
    append(all, at.gradient);
    for (const real_matrix* part : {&at.hessian, &at.information})
      all.insert(all.end(), part->entries().begin(), part->entries().end());
    return all;
  }

  [[nodiscard]] bool agrees(double found, std::size_t k) const {
    if (!std::isfinite(found) || !std::isfinite(expected_[k]))
      return std::isfinite(found) == std::isfinite(expected_[k]);
    return !(std::abs(found - expected_[k]) > tolerances_[k]);
  }

  void allow_for_rounding() {
    constexpr double margin = 100;
    for (double angle = 0; [[maybe_unused]] const int trial : {1, 2, 3, 4}) {
      const real_vector near =
          entries_of(on_cpu_(mapped(x_, [&](double each) { return each * (1 + 1e-14 * std::sin(++angle)); })));
      for (std::size_t k = 0; k < near.size(); ++k)
        tolerances_[k] = std::fmax(tolerances_[k], margin * std::abs(near[k] - expected_[k]));
    }
  }

  std::function<evaluation(const real_vector&)> on_cpu_;
  real_vector x_;
  real_vector expected_;  // the value, the gradient, the Hessian and the information
  real_vector tolerances_;
  bool knows_rounding_ = false;
};

}  // namespace amp::detail
