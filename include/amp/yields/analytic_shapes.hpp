// The shapes with closed forms. Their parameters mean what RooFit's do.
#pragma once

#include <vector>

#include <amp/yields/shape.hpp>

namespace amp::shapes {

/// The normal distribution.
AMP_INLINE shape gaussian(const observable& x, const quantity& mean, const quantity& sigma);

/// A Gaussian that turns into the power law t^(−n) at α standard deviations below its mean, or above it for α < 0.
AMP_INLINE shape crystal_ball(const observable& x, const quantity& mean, const quantity& sigma, const quantity& alpha,
                              const quantity& n);

/// 1 + c₁ T₁(u) + c₂ T₂(u) + …, where u runs from −1 to 1 over the range. Without coefficients it is flat.
AMP_INLINE shape chebyshev(const observable& x, const std::vector<quantity>& coefficients = {});

/// exp(slope x).
AMP_INLINE shape exponential(const observable& x, const quantity& slope);

/// x uᵖ exp(slope u) below the endpoint, with u = 1 − (x/endpoint)².
AMP_INLINE shape argus(const observable& x, const quantity& endpoint, const quantity& slope,
                       const quantity& power = 0.5);

/// Two Gaussians with a common mean. `share` is that of the first.
inline shape double_gaussian(const observable& x, const quantity& mean, const quantity& first_sigma,
                             const quantity& second_sigma, const quantity& share) {
  return sum(share, gaussian(x, mean, first_sigma), gaussian(x, mean, second_sigma));
}

}  // namespace amp::shapes

#ifndef AMP_COMPILED
#include <amp/yields/analytic_shapes.ipp>
#endif
