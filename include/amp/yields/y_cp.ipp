#pragma once

#include <cstddef>

#include <fmt/format.h>

#include <amp/core/error.hpp>
#include <amp/yields/global_fit.ipp>
#include <amp/yields/y_cp.hpp>

namespace amp {
namespace detail {

inline void check_cp_tag(const cp_tag_mode& mode) {
  const quantity_node& fraction = mode.even_fraction.node();
  const double value = fraction.variable ? fraction.variable->value : fraction.constant.value;
  if (!(value >= 0 && value <= 1 && mode.single_tags > 0))
    throw input_error("the tag '" + mode.name + "' needs a CP-even fraction from 0 to 1, and a positive yield");
}

inline void check_lists(const semileptonic_mode& mode, std::size_t tags) {
  if (mode.efficiencies.size() != tags || (!mode.peaking.empty() && mode.peaking.size() != tags))
    throw input_error(
        fmt::format("'{}' needs an efficiency, and any background, for each of the {} tags", mode.name, tags));
}

}  // namespace detail

AMP_INLINE yield_terms cp_tagged_yields(const quantity& y_cp, const std::vector<cp_tag_mode>& tags,
                                        const std::vector<semileptonic_mode>& decays) {
  if (tags.empty() || decays.empty()) throw input_error("y_CP needs CP tags and a semileptonic decay");
  gaussian_values single{"single_tags", {}, real_matrix(tags.size(), tags.size())};
  counts both{"double_tags", {}};
  for (std::size_t k = 0; k < tags.size(); ++k) {
    const cp_tag_mode& mode = tags[k];
    detail::check_cp_tag(mode);
    const quantity seen = param(mode.name + ".single_tags", mode.single_tags).floating();
    single.expected.push_back({mode.name, seen});
    single.covariance(k, k) = mode.single_tag_error > 0 ? square(mode.single_tag_error) : mode.single_tags;
    const quantity partners = seen / (1 - (2 * mode.even_fraction.within(0, 1) - 1) * y_cp.within(-1, 1));
    for (const semileptonic_mode& decay : decays) {
      detail::check_lists(decay, tags.size());
      const std::string name = mode.name + "/" + decay.name;
      const quantity expected = partners * decay.branching_fraction *
                                (detail::probability(decay.efficiencies[k], "the efficiency of " + name) /
                                 detail::probability(mode.efficiency, "the efficiency of " + mode.name));
      both.expected.push_back({name, decay.peaking.empty() ? expected : expected + decay.peaking[k]});
    }
  }
  return single + both;
}

}  // namespace amp
