#pragma once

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

AMP_INLINE quantity spectrum::yield_in(const std::string& component_name, const observables& window) const {
  const component& found = detail::entry_named(component_name, "component", {&parts_});
  return found.yield * found.form.share_in(window);
}

AMP_INLINE quantity spectrum::purity(const std::string& component_name, const observables& window) const {
  std::vector<quantity> all;
  for (const component& each : parts_) all.push_back(each.yield * each.form.share_in(window));
  return yield_in(component_name, window) / sum_of(all);
}

}  // namespace amp
