// What a model's factors see of the width that a state's decays imply. decay_width.hpp integrates it.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <amp/model/jets.hpp>
#include <amp/physics/decay_rate.hpp>

namespace amp::detail {

/// ln R, and its derivatives by the floating parameters.
struct rate_jet {
  double threshold = 0;
  std::map<derivative, std::shared_ptr<const cubic_spline>> splines = {};

  /// For a kernel that differentiates by the floating parameters a < b, either of which may be −1 for none.
  [[nodiscard]] decay_rate along(int a, int b) const {
    const auto entry = [&](bool wanted, derivative by) {
      const auto found = splines.find(by);
      return wanted && found != splines.end() ? found->second : nullptr;
    };
    return {threshold,
            {entry(true, {}), entry(a >= 0, {a}), entry(b >= 0, {b}), entry(a >= 0, {a, a}), entry(b >= 0, {a, b}),
             entry(b >= 0, {b, b})}};
  }

  /// By Taylor's series, after these steps of the floating parameters.
  [[nodiscard]] rate_jet after(std::span<const double> steps) const {
    std::map<derivative, cubic_spline> moved;
    for (const auto& [by, spline] : splines) moved.emplace(by, *spline);
    for (const auto& [by, spline] : splines) {
      const auto [i, j] = by;
      if (by.order() == 1) moved.at({}).add_scaled(steps[i], *spline);
      if (by.order() < 2) continue;
      moved.at({}).add_scaled((i == j ? 0.5 : 1) * steps[i] * steps[j], *spline);
      moved.at({i}).add_scaled(steps[j], *spline);
      if (i != j) moved.at({j}).add_scaled(steps[i], *spline);
    }
    rate_jet result{threshold};
    for (auto& [by, spline] : moved) result.splines[by] = std::make_shared<const cubic_spline>(std::move(spline));
    return result;
  }
};

/// For an estimate: widths that would be integrated anew follow their Taylor series about these values, to this order.
struct held_widths {
  std::vector<double> values = {};  ///< Empty if none is held.
  derivative_order order = derivative_order::value;
};

/// Several threads may share one.
class implied_width {
 public:
  implied_width() = default;
  implied_width(const implied_width&) = delete;
  implied_width& operator=(const implied_width&) = delete;
  virtual ~implied_width() = default;

  /// The indices, among the model's parameters, of those that R depends on.
  [[nodiscard]] virtual std::span<const std::size_t> parameters() const = 0;
  /// Those among them whose change means a new integration.
  [[nodiscard]] virtual std::span<const std::size_t> shape_parameters() const { return {}; }
  [[nodiscard]] virtual rate_jet at(std::span<const double> values, const floating_set& floating,
                                    derivative_order order) const = 0;
};

using width_pointer = std::shared_ptr<const implied_width>;

/// Another width, with its parameters fixed at some values.
class fixed_implied_width final : public implied_width {
 public:
  fixed_implied_width(const implied_width& width, std::span<const double> values)
      : rate_(width.at(values, {}, derivative_order::value)) {}

  [[nodiscard]] std::span<const std::size_t> parameters() const override { return {}; }
  [[nodiscard]] rate_jet at(std::span<const double> /*values*/, const floating_set& /*floating*/,
                            derivative_order /*order*/) const override {
    return rate_;
  }

 private:
  rate_jet rate_;
};

}  // namespace amp::detail
