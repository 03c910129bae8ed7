// The integrals of a smeared decay over the times that are accepted, in closed form.
//
// An acceptance that is a cubic spline within its range, and 0 outside, is Σ_edges Σ_m jump (t − edge)₊^m/m!, where the
// jumps are those of its derivatives. So its integral with f is a sum of the tails of smeared_decay.hpp.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <amp/columns/declaration.hpp>
#include <amp/columns/smeared_decay.hpp>
#include <amp/core/cubic_spline.hpp>

namespace amp::detail {

/// e^{−rt} for t > 0, or for the `side` −1 its mirror image. Without a rate it is prompt, and has the integral 1.
struct decay_law {
  std::optional<quantity> rate = {};
  std::optional<quantity> frequency = {};  ///< Im r.
  double side = 1;
};

class time_window {
 public:
  time_window(std::pair<double, double> range, const time_acceptance& acceptance)
      : values_(acceptance.values.begin(), acceptance.values.end()) {
    auto made = std::make_shared<edges>(edges{range.first <= -unbounded, range.second >= unbounded});
    if (!made->is_open_below) made->list.push_back({range.first});
    for (const double knot : acceptance.knots) {
      if (knot > range.first && knot < range.second) made->list.push_back({knot});
    }
    if (!made->is_open_above) made->list.push_back({range.second});
    for (std::size_t j = 0; j < values_.size(); ++j) {
      real_vector unit(values_.size());
      unit[j] = 1;
      add_jumps(splines_.emplace_back(acceptance.knots, unit), made->list);
    }
    if (values_.empty()) {
      values_ = {1};
      for (edge& each : made->list) each.jumps = {{each.time == range.first ? 1.0 : -1.0, 0, 0, 0}};
    }
    edges_ = std::move(made);
  }

  /// Whether all times count alike, so that the resolution changes no integral.
  [[nodiscard]] bool is_whole() const { return edges_->list.empty(); }
  /// The acceptance is the sum of these, each times its value. None for a constant one.
  [[nodiscard]] const std::vector<cubic_spline>& splines() const { return splines_; }
  [[nodiscard]] const std::vector<quantity>& values() const { return values_; }

  /// Its real or its imaginary part, for one Gaussian.
  [[nodiscard]] quantity integral(const decay_law& law, const quantity& bias, const quantity& width,
                                  bool imaginary) const {
    std::vector<quantity> arguments{law.rate.value_or(0), law.frequency.value_or(0), is_whole() ? 0 : bias,
                                    is_whole() ? 0 : width};
    append(arguments, values_);
    return function_of_all(
        [own = edges_, is_prompt = !law.rate, side = law.side, imaginary](auto numbers) {
          const auto sum = own->integral(numbers, is_prompt, side);
          return imaginary ? sum.im : sum.re;
        },
        std::move(arguments));
  }

 private:
  struct edge {
    double time;
    std::vector<std::array<double, 4>> jumps = {};  ///< For each of the acceptance's values.
  };

  struct edges {
    bool is_open_below;
    bool is_open_above;
    std::vector<edge> list = {};

    /// The numbers are r, the bias, s and the acceptance's values.
    template <real_number Number>
    [[nodiscard]] complex<Number> integral(std::span<const Number> numbers, bool is_prompt, double side) const {
      const complex<Number> r(numbers[0], numbers[1]);
      complex<Number> sum = 0.0;
      if (side > 0 ? is_open_below : is_open_above) sum = is_prompt ? complex<Number>(1.0) : 1.0 / r;
      for (const auto& [time, jumps] : list) {
        const Number u = side * (time - numbers[2]);
        std::array<complex<Number>, 4> tails{};
        is_prompt ? static_cast<void>(std::ranges::copy(gaussian_tails(u, numbers[3]), tails.begin()))
                  : static_cast<void>(tails = decay_tails(r, u, numbers[3]));
        for (std::size_t m = 0; m < 4; ++m) {
          Number jump = 0.0;
          for (std::size_t j = 0; j < jumps.size(); ++j) jump = jump + jumps[j][m] * numbers[4 + j];
          sum += (m % 2 == 0 ? side : 1.0) * jump * tails[m];
        }
      }
      return sum;
    }
  };

  static void add_jumps(const cubic_spline& spline, std::vector<edge>& list) {
    const auto at = [&](std::size_t e) { return spline(dual<double, 2>(list[e].time, {1, 0, 0, 0, 0})); };
    double third_before = 0;
    for (std::size_t e = 0; e < list.size(); ++e) {
      const bool is_last = e + 1 == list.size();
      const double third = is_last ? 0 : (at(e + 1).d[2] - at(e).d[2]) / (list[e + 1].time - list[e].time);
      const double step = static_cast<int>(e == 0) - static_cast<int>(is_last);
      list[e].jumps.push_back(
          {step * at(e).value, step * at(e).d[0], step * at(e).d[2], third - std::exchange(third_before, third)});
    }
  }

  std::vector<quantity> values_;
  std::vector<cubic_spline> splines_;
  std::shared_ptr<const edges> edges_;
};

}  // namespace amp::detail
