#pragma once

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <amp/core/error.hpp>
#include <amp/yields/parts.hpp>

namespace amp {

AMP_INLINE spectrum::spectrum(std::string name, const component_sum& sum) : name_(std::move(name)), parts_(sum.list) {
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    if (parts_[k].name.empty()) parts_[k].name = "component" + std::to_string(k + 1);
  }
}

AMP_INLINE spectrum spectrum::binned(std::vector<std::size_t> bins) const {
  spectrum result = *this;
  result.bins_ = std::move(bins);
  return result;
}

AMP_INLINE spectrum spectrum::vetoed(const observable& range) const {
  const auto& axis = detail::entry_named<observable>(range.name, "observable", {&axes()});
  spectrum result = *this;
  result.vetoes_.push_back(range);
  if (!(range.low < range.high && range.low < axis.high && range.high > axis.low) || result.fitted_boxes().empty()) {
    throw input_error(fmt::format("the veto {}:{} removes nothing or everything: {} is fitted from {} to {}", range.low,
                                  range.high, axis.name, axis.low, axis.high));
  }
  return result;
}

AMP_INLINE std::vector<observables> spectrum::fitted_boxes() const {
  std::vector<observables> boxes{axes()};
  for (const observable& range : vetoes_) {
    const std::size_t a = std::ranges::find(axes(), range.name, &observable::name) - axes().begin();
    for (const observables& box : std::exchange(boxes, {})) {
      if (box[a].low < range.low) boxes.emplace_back(box)[a].high = std::min(box[a].high, range.low);
      if (box[a].high > range.high) boxes.emplace_back(box)[a].low = std::max(box[a].low, range.high);
    }
  }
  return boxes;
}

AMP_INLINE quantity spectrum::yield_in(const std::string& component_name, const observables& window) const {
  const component& found = detail::entry_named(component_name, "component", {&parts_});
  return found.yield * found.form.share_in(window);
}

AMP_INLINE quantity spectrum::purity(const std::string& component_name, const observables& window) const {
  std::vector<quantity> all;
  for (const component& each : parts_) all.push_back(each.yield * each.form.share_in(window));
  return yield_in(component_name, window) / sum_of(all);
}

AMP_INLINE yield_terms& yield_terms::operator+=(const yield_terms& more) {
  parts.insert(parts.end(), more.parts.begin(), more.parts.end());
  results.insert(results.end(), more.results.begin(), more.results.end());
  return *this;
}

}  // namespace amp
