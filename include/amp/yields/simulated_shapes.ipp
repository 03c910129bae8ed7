#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <amp/yields/sample_kernel.hpp>
#include <amp/yields/simulated_shapes.hpp>

namespace amp {
namespace detail {

inline shape shape_of_sample(const std::string& kind, const observables& of, const table_source& sample,
                             double smoothing,
                             const std::function<sample_density(const density_estimator&)>& estimate) {
  const auto read = [=] {
    if (of.empty() || of.size() > 2) throw input_error("a shape from a sample has one or two observables");
    if (!(smoothing >= 0 && smoothing < 100) || (smoothing == 0 && kind != "histogram"))
      throw input_error(fmt::format("the smoothing of a shape is {}, and must be positive and below 100", smoothing));
    return std::make_unique<const density_estimator>(sample, of);
  };
  const std::string origin = sample.files().empty() ? "" : " of " + joined(sample.files(), ",");
  return {std::make_shared<const sample_kernel>(of, std::make_shared<const lazy_density>(read, estimate)),
          {},
          fmt::format("{}{} with the smoothing {}", shape_text(kind, of, {}), origin, smoothing)};
}

}  // namespace detail

namespace shapes {

AMP_INLINE shape histogram(const observables& of, const table_source& sample, const std::vector<std::size_t>& bins,
                           double smoothing) {
  return detail::shape_of_sample("histogram", of, sample, smoothing, [=](const detail::density_estimator& events) {
    const std::size_t most = of.size() == 1 ? 10'000 : 1000;
    if (bins.size() != of.size() || std::ranges::min(bins) == 0 || std::ranges::max(bins) > most)
      throw input_error(fmt::format("a histogram needs a number of bins, from 1 to {}, for each observable", most));
    return events.histogram(bins, smoothing);
  });
}

AMP_INLINE shape kernel_estimate(const observables& of, const table_source& sample, double smoothing) {
  return detail::shape_of_sample(
      "kernel_estimate", of, sample, smoothing,
      [=](const detail::density_estimator& events) { return events.kernel_estimate(smoothing); });
}

}  // namespace shapes
}  // namespace amp
