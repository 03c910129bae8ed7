// A list of complex sums of products, each of earlier ones. Equal sums are made once, and zeros not at all.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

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

  /// One that the caller fills too, and keeps as a result.
  scaled_slot new_slot() { return {size_++, 1}; }

  scaled_slot input_from(std::size_t source) {
    const auto known = std::ranges::find(inputs, source, &input::source);
    return {known != inputs.end() ? known->slot : inputs.emplace_back(input{size_++, source}).slot, 1};
  }

  scaled_slot sum(const product_list& products) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, double> merged;
    for (const auto& [a, b] : products) merged[std::minmax(a.slot, b.slot)] += a.factor * b.factor;
    std::erase_if(merged, [](const auto& entry) { return std::abs(entry.second) < 1e-13; });
    if (merged.empty()) return {};
    const auto [first, scale] = *merged.begin();
    if (merged.size() == 1 && first.first == 0) return {first.second, scale};
    sum_key key;
    for (const auto& [slots, factor] : merged)
      key.emplace_back(slots.first, slots.second, std::llround(0x1p42 * factor / scale));
    const auto [known, is_new] = known_.try_emplace(key, size_);
    if (is_new) {
      for (const auto& [slots, factor] : merged) terms_.push_back({slots.first, slots.second, factor / scale});
      steps_.push_back({size_++, static_cast<std::uint32_t>(merged.size())});
    }
    return {known->second, scale};
  }

  /// Drops what these results do not need, and numbers the slots anew. No sum may be added after it.
  void keep_only(std::span<scaled_slot> results) {
    std::vector<std::uint32_t> places(size_);
    for (const scaled_slot& result : results) places[result.slot] = 1;
    auto last = terms_.rbegin();
    for (std::size_t s = steps_.size(); s-- > 0;) {
      for (std::uint32_t k = 0; k < steps_[s].terms; ++k, ++last) {
        if (places[steps_[s].result] == 0) last->factor = 0;
        if (last->factor != 0) places[last->a] = places[last->b] = 1;
      }
    }
    size_ = 1;
    for (std::size_t slot = 1; slot < places.size(); ++slot) places[slot] = places[slot] != 0 ? size_++ : 0;
    places[0] = 0;
    for (scaled_slot& result : results) result.slot = places[result.slot];
    for (term& each : terms_) each = {places[each.a], places[each.b], each.factor};
    for (step& each : steps_) each.result = places[each.result];
    for (input& each : inputs) each.slot = places[each.slot];
    std::erase_if(terms_, [](const term& each) { return each.factor == 0; });
    std::erase_if(steps_, [](const step& each) { return each.result == 0; });
    std::erase_if(inputs, [](const input& each) { return each.slot == 0; });
    for (std::uint32_t next = 0; step & each : steps_) each.first_term = std::exchange(next, next + each.terms);
    known_.clear();
  }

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
