// The product of two shapes. Its arguments are those of the first, and then those of the second.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <amp/yields/formula_shape.hpp>

namespace amp::detail {

class product_kernel final : public shape_kernel {
 public:
  product_kernel(shape_pointer first, shape_pointer second, std::size_t first_arguments)
      : shape_kernel(joined_axes(first->axes(), second->axes())),
        first_(std::move(first)),
        second_(std::move(second)),
        first_arguments_(first_arguments) {}

  /// Whether the two have no observable in common, so that their integrals multiply.
  [[nodiscard]] bool factorises() const { return axes().size() == first_->axes().size() + second_->axes().size(); }

  [[nodiscard]] const shape_pointer& first() const { return first_; }
  [[nodiscard]] const shape_pointer& second() const { return second_; }
  [[nodiscard]] std::size_t first_arguments() const { return first_arguments_; }

  [[nodiscard]] bound_shape bind(const jet_request& request) const override {
    const product_rule rule{request, request.part(0, first_arguments_),
                            request.part(first_arguments_, request.values.size())};
    const bound_shape a = first_->bind(rule.first);
    const bound_shape b = second_->bind(rule.second);
    const axis_choice of_a(first_->axes(), axes());
    const axis_choice of_b(second_->axes(), axes());
    const auto density = [=](const axis_values& x, column* out) {
      rule.multiply([&](column* own) { a.density(of_a(x), own); }, [&](column* own) { b.density(of_b(x), own); }, out);
    };
    if (!factorises()) return integrated_numerically(density, axes(), request.size());
    return {density, [=](const axis_values& low, const axis_values& high, std::size_t count, column* out) {
              rule.multiply([&](column* own) { a.integral(of_a(low), of_a(high), count, own); },
                            [&](column* own) { b.integral(of_b(low), of_b(high), count, own); }, out);
            }};
  }

  [[nodiscard]] shape_hazards hazards() const override {
    return {first_->hazards().negative || second_->hazards().negative,
            first_->hazards().kinks || second_->hazards().kinks};
  }

  [[nodiscard]] std::vector<placed_sample> samples(const jet_request& request) const override {
    std::vector<placed_sample> all = first_->samples(request.part(0, first_arguments_));
    for (const placed_sample& each : second_->samples(request.part(first_arguments_, request.values.size())))
      all.push_back(each);
    return all;
  }

 private:
  struct product_rule {
    jet_request whole;
    jet_request first;
    jet_request second;

    void multiply(const std::invocable<column*> auto& fill_first, const std::invocable<column*> auto& fill_second,
                  column* out) const {
      std::vector<column> parts(first.size() + second.size());
      column* const a = parts.data();
      column* const b = a + first.size();
      fill_first(a);
      fill_second(b);
      const auto set = [&](std::size_t index, std::size_t in_a, std::size_t in_b) {
        for (std::size_t i = 0; i < packs_per_block; ++i) out[index].store(i, a[in_a].load(i) * b[in_b].load(i));
      };
      set(0, 0, 0);
      const std::size_t split = first.moving.size();
      for (std::size_t j = 0; j < whole.moving.size(); ++j) {
        j < split ? set(whole.first(j), first.first(j), 0) : set(whole.first(j), 0, second.first(j - split));
        for (std::size_t i = 0; whole.with_second && i <= j; ++i) {
          if (j < split) set(whole.second(i, j), first.second(i, j), 0);
          if (j >= split && i < split) set(whole.second(i, j), first.first(i), second.first(j - split));
          if (i >= split) set(whole.second(i, j), 0, second.second(i - split, j - split));
        }
      }
    }
  };

  /// One name with two ranges stays twice, and the model then refuses it.
  static observables joined_axes(observables all, const observables& more) {
    for (const observable& axis : more) {
      const auto is_same = [&](const observable& known) {
        return known.name == axis.name && known.low == axis.low && known.high == axis.high;
      };
      if (std::ranges::none_of(all, is_same)) all.push_back(axis);
    }
    return all;
  }

  shape_pointer first_;
  shape_pointer second_;
  std::size_t first_arguments_;
};

}  // namespace amp::detail
