#pragma once

#include <cstddef>

#include <amp/core/column.hpp>

namespace amp::detail {

/// Pack i of a column, which is 1 if there is none.
inline pack or_one(const column* values, std::size_t i) { return values != nullptr ? values->load(i) : 1.0; }

/// Σ w ln p. One logarithm serves a long product of densities that have the same weight. A block whose product is NaN,
/// 0 or near the limits of a double goes the slow way, so nothing is hidden.
class log_sum {
 public:
  void add(const column& densities, const column* weight) {
    if (const double common = weight != nullptr ? weight->lanes[0] : 1; weight == nullptr || is_constant(*weight)) {
      if (common != weight_) start_product(common);
      if (multiply(densities)) return;
    }
    for (std::size_t i = 0; i < packs_per_block; ++i) sum_ += log(densities.load(i)) * or_one(weight, i);
  }

  [[nodiscard]] pack total() const { return sum_ + weight_ * log(product_); }

 private:
  static pack::mask is_moderate(pack x) { return (x > 1e-140) & (x < 1e140); }

  static bool is_constant(const column& values) {
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      if (!all(abs(values.load(i) - values.lanes[0]) <= 0.0)) return false;
    }
    return true;
  }

  void start_product(double weight) {
    sum_ = total();
    product_ = 1.0;
    weight_ = weight;
  }

  bool multiply(const column& densities) {
    pack product = densities.load(0);
    pack::mask safe = product > 1e-140;
#pragma GCC unroll 8
    for (std::size_t i = 1; i < packs_per_block; ++i) {
      product *= densities.load(i);
      safe = safe & (product > 1e-140);
    }
    if (!all(safe & is_moderate(product))) return false;
    product_ *= product;
    if (!all(is_moderate(product_))) start_product(weight_);
    return true;
  }

  pack sum_ = 0.0;
  pack product_ = 1.0;
  double weight_ = 1;  // of that product
};

}  // namespace amp::detail
