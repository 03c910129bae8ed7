#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <amp/spectrum/sample_kernel.hpp>
#include <amp/spectrum/simulated_shapes.hpp>

namespace amp {
namespace detail {

inline simulated_shape shape_of_sample(const std::string& kind, const observables& of, const table_source& sample,
                                       double smoothing,
                                       const std::function<sample_density(const density_estimator&)>& estimate) {
  const auto read = [=] {
    if (of.empty() || of.size() > 2) throw input_error("a shape from a sample has one or two observables");
    if (!(smoothing >= 0 && smoothing < 100) || (smoothing == 0 && kind != "histogram"))
      throw input_error(fmt::format("the smoothing of a shape is {}, and must be positive and below 100", smoothing));
    return std::make_unique<const density_estimator>(sample, of);
  };
  const std::string origin = sample.files().empty() ? "" : " of " + joined(sample.files(), ",");
  return {of, std::make_shared<const lazy_density>(read, estimate),
          fmt::format("{}{} with the smoothing {}", shape_text(kind, of, {}), origin, smoothing)};
}

}  // namespace detail

AMP_INLINE simulated_shape::simulated_shape(const observables& of,
                                            const std::shared_ptr<const detail::lazy_density>& density,
                                            const std::string& description, const std::vector<quantity>& arguments)
    : shape(std::make_shared<const detail::sample_kernel>(of, density), arguments, description), density_(density) {}

AMP_INLINE shape simulated_shape::convolved(const std::vector<resolution>& along) const {
  if (along.size() != axes().size())
    throw input_error("a convolution needs a shift and a width for each observable of " + description());
  std::vector<quantity> arguments;
  for (const auto& [shift, width] : along) {
    const double reach = axes()[arguments.size() / 2].width() / 2;  // of the sample, beyond the range
    arguments.insert(arguments.end(), {shift.within(-reach, reach), width.within(0, unbounded)});
  }
  const simulated_shape result(axes(), density_, description() + " ⊗ " + detail::shape_text("gaussian", {}, arguments),
                               arguments);
  return static_cast<const shape&>(result);
}

namespace shapes {

AMP_INLINE simulated_shape histogram(const observables& of, const table_source& sample,
                                     const std::vector<std::size_t>& bins, double smoothing) {
  return detail::shape_of_sample("histogram", of, sample, smoothing, [=](const detail::density_estimator& events) {
    const std::size_t most = of.size() == 1 ? 10'000 : 1000;
    if (bins.size() != of.size() || std::ranges::min(bins) == 0 || std::ranges::max(bins) > most)
      throw input_error(fmt::format("a histogram needs a number of bins, from 1 to {}, for each observable", most));
    return events.histogram(bins, smoothing);
  });
}

AMP_INLINE simulated_shape kernel_estimate(const observables& of, const table_source& sample, double smoothing) {
  return detail::shape_of_sample(
      "kernel_estimate", of, sample, smoothing,
      [=](const detail::density_estimator& events) { return events.kernel_estimate(smoothing); });
}

}  // namespace shapes
}  // namespace amp
