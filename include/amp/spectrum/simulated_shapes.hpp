// Shapes that are taken from a simulated sample, in one or two observables. The sample has a column for each, and
// perhaps `weight`.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <amp/core/data_table.hpp>
#include <amp/spectrum/shape.hpp>

namespace amp {
namespace detail {
class lazy_density;
}

/// A Gaussian that makes up for what the simulation lacks.
struct resolution {
  quantity shift;
  quantity width;
};

class simulated_shape : public shape {
 public:
  AMP_INLINE simulated_shape(const observables& of, const std::shared_ptr<const detail::lazy_density>& density,
                             const std::string& description, const std::vector<quantity>& arguments = {});

  /// With a resolution for each observable.
  [[nodiscard]] AMP_INLINE shape convolved(const std::vector<resolution>& along) const;
  [[nodiscard]] shape convolved(const quantity& shift, const quantity& width) const {
    return convolved(std::vector<resolution>{{shift, width}});
  }

 private:
  std::shared_ptr<const detail::lazy_density> density_;
};

namespace shapes {

/// With this many bins over the range of each observable. `smoothing` blurs it by a Gaussian of so many bins.
AMP_INLINE simulated_shape histogram(const observables& of, const table_source& sample,
                                     const std::vector<std::size_t>& bins, double smoothing = 0);

/// Adaptive Gaussian kernels. `smoothing` multiplies their widths, and is RooFit's ρ.
AMP_INLINE simulated_shape kernel_estimate(const observables& of, const table_source& sample, double smoothing = 1.5);

}  // namespace shapes
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/spectrum/simulated_shapes.ipp>
#endif
