// A list of complex sums of products, each of earlier ones. Equal sums are made once, and zeros not at all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/core/functions.hpp>

namespace amp::detail {

/// A real constant times one of a program's numbers. Slot 0 holds 1.
struct scaled_slot {
  std::uint32_t slot = 0;
  double factor = 0;

  bool operator==(const scaled_slot&) const = default;
  [[nodiscard]] scaled_slot times(double scale) const { return {slot, factor * scale}; }
};

class product_program {
 public:
  using product_list = std::vector<std::pair<scaled_slot, scaled_slot>>;

  /// A slot that the caller fills, and knows by `source`.
  struct input {
    std::uint32_t slot;
    std::size_t source;
  };

  std::vector<input> inputs;

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] std::size_t products() const { return terms_.size(); }

  /// One that the caller fills too, and keeps as a result.
  scaled_slot new_slot() { return {size_++, 1}; }

  AMP_INLINE scaled_slot input_from(std::size_t source);

  AMP_INLINE scaled_slot sum(const product_list& products);

  /// Drops what these results do not need, and numbers the slots anew. No sum may be added after it.
  AMP_INLINE void keep_only(std::span<scaled_slot> results);

  /// The number of sums that come before a slot.
  [[nodiscard]] std::size_t steps_before(std::uint32_t slot) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(steps_, slot, {}, &step::result) - steps_.begin());
  }

  /// The sums from `first` to before `last`, after keep_only. Their inputs are in their slots.
  template <real_number T>
  void run(complex<T>* slots, std::size_t first = 0, std::size_t last = SIZE_MAX) const {
    slots[0] = 1.0;
    if (first >= steps_.size()) return;
    const term* next = &terms_[steps_[first].first_term];
    for (const step& each : std::span(steps_).subspan(first, std::min(last, steps_.size()) - first)) {
      complex<T> total = slots[next->a] * slots[next->b];  // the first has the factor 1
      for (const term* end = next++ + each.terms; next != end; ++next) {
        const complex<T> a = slots[next->a] * next->factor;
        const complex<T>& b = slots[next->b];
        total = {total.re + a.re * b.re - a.im * b.im, total.im + a.re * b.im + a.im * b.re};
      }
      slots[each.result] = total;
    }
  }

 private:
  struct term {
    std::uint32_t a;
    std::uint32_t b;
    double factor;
  };

  struct step {
    std::uint32_t result;
    std::uint32_t terms;
    std::uint32_t first_term = 0;
  };

  using sum_key = std::vector<std::tuple<std::uint32_t, std::uint32_t, long long>>;

  std::uint32_t size_ = 1;
  std::vector<term> terms_;
  std::vector<step> steps_;
  std::map<sum_key, std::uint32_t> known_;
};

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/model/product_program.ipp>
#endif
