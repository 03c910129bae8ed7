#pragma once

#include <cstddef>

#include <amp/core/column.hpp>

namespace amp::detail {

/// Pack i of a column, which is 1 if there is none.
inline pack or_one(const column* values, std::size_t i) { return values != nullptr ? values->load(i) : 1.0; }

/// Σ w ln p. Without weights one logarithm serves a long product of densities. A block whose product is NaN, 0 or near
/// the limits of a double goes the slow way, so nothing is hidden.
class log_sum {
 public:
  void add(const column& densities, const column* weight) {
    if (weight == nullptr && multiply(densities)) return;
    for (std::size_t i = 0; i < packs_per_block; ++i) sum_ += log(densities.load(i)) * or_one(weight, i);
  }

  [[nodiscard]] pack total() const { return sum_ + log(product_); }

 private:
  static pack::mask is_moderate(pack x) { return (x > 1e-140) & (x < 1e140); }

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
    if (!all(is_moderate(product_))) {
      sum_ = total();
      product_ = 1.0;
    }
    return true;
  }

  pack sum_ = 0.0;
  pack product_ = 1.0;
};

}  // namespace amp::detail
