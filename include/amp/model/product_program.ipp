#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include <amp/model/product_program.hpp>

namespace amp::detail {

AMP_INLINE scaled_slot product_program::input_from(std::size_t source) {
  const auto known = std::ranges::find(inputs, source, &input::source);
  return {known != inputs.end() ? known->slot : inputs.emplace_back(input{size_++, source}).slot, 1};
}

AMP_INLINE scaled_slot product_program::sum(const product_list& products) {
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

AMP_INLINE void product_program::keep_only(std::span<scaled_slot> results) {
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

}  // namespace amp::detail
