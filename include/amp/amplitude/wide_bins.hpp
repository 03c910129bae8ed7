// Whether a background's histogram has bins too wide for a fit to be trusted. The error that a narrow band gives
// (narrow_bands.hpp) is that of a band anywhere in its bins. But a real one sits at a resonance, where it moves the fit
// always the same way, so that error must stay a small part of the whole.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/influence.hpp>
#include <amp/core/parameter.hpp>

namespace amp::detail {

/// The cause, or nothing. `lists` are the influences on the gradient, and `unit` is that of the likelihood.
inline std::string too_wide_bins(std::vector<influence_list> lists, const real_matrix& hessian, double unit,
                                 const std::vector<parameter>& floating) {
  constexpr double limit = 0.5;  // of a parameter's other errors; the total is then 12 % larger
  const real_matrix inverse = scaled_eigensystem(hessian).pseudo_inverse();
  const auto of_parameters = [&](const std::vector<influence_list>& some) {
    return congruence(covariance_of(some, hessian.rows()), inverse);
  };
  const auto is_band = [](const influence_list& each) { return !each.band.empty(); };
  std::vector<influence_list> bands;
  std::ranges::copy_if(lists, std::back_inserter(bands), is_band);
  std::erase_if(lists, is_band);
  const real_matrix of_bands = of_parameters(bands);
  const real_matrix of_others = of_parameters(lists);
  real_vector ratios;
  for (std::size_t i = 0; i < floating.size(); ++i)
    ratios.push_back(inverse(i, i) > 0 ? std::sqrt(of_bands(i, i) / (unit * inverse(i, i) + of_others(i, i))) : 0);
  const std::size_t worst = std::ranges::max_element(ratios) - ratios.begin();
  if (!(ratios[worst] > limit)) return {};
  const auto cause = std::ranges::max_element(
      bands, {}, [&](const influence_list& each) { return of_parameters({each})(worst, worst); });
  return fmt::format(
      "the bins of the background's histogram are too wide for its band in {}: where in them it lies could move {} by "
      "{:.1f} errors. Give finer bins there, or the events themselves for a kernel estimate{}",
      cause->band, floating[worst].name, ratios[worst],
      cause->band.find("prime") == std::string::npos
          ? ". At the edges of a Dalitz plot, bins in the square plot (mprime, thetaprime) are the finer ones"
          : "");
}

}  // namespace amp::detail
