// Shapes that are taken from a simulated sample, in one or two observables. The sample has a column for each, and
// perhaps `weight`.
#pragma once

#include <cstddef>
#include <vector>

#include <amp/core/data_table.hpp>
#include <amp/yields/shape.hpp>

namespace amp::shapes {

/// With this many bins over the range of each observable. `smoothing` blurs it by a Gaussian of so many bins.
AMP_INLINE shape histogram(const observables& of, const table_source& sample, const std::vector<std::size_t>& bins,
                           double smoothing = 0);

/// Adaptive Gaussian kernels. `smoothing` multiplies their widths, and is RooFit's ρ.
AMP_INLINE shape kernel_estimate(const observables& of, const table_source& sample, double smoothing = 1.5);

}  // namespace amp::shapes

#ifndef AMP_COMPILED
#include <amp/yields/simulated_shapes.ipp>
#endif
