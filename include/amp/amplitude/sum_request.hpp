// What is asked of the loop over events. That knows nothing of parameters: it sums over the functions f_c of a basis,
// and the chain rule is applied to the sums afterwards (quadratic_form.hpp).
//
// With the event's weight w, each event has a number u:
//   for a normalisation   u = w;
//   for data              u = w a/p, where p = a |M|² + b B is the event's density.
//
// With several coherent sums, the M beside a function f_c is that of its own sum.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <amp/amplitude/node_grid.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/model/model_point.hpp>

namespace amp::detail {

struct event_sums {
  long double value = 0;          ///< Σ w |M|², or Σ w ln p.
  double intensity = 0;           ///< From the gradient on: Σ u |M|².
  complex_vector overlaps = {};   ///< From the gradient on: Σ u conj(M) f_c, for the functions that a derivative holds.
  complex_matrix hermitian = {};  ///< For the Hessian: Σ u conj(f_c) f_d, over the functions up to first order.
  real_matrix scores = {};        ///< For the Hessian of data: the gram_sum of (a/p) conj(M) f_c. See sum_request.
  double purity_score = 0;        ///< With `by_purity`: Σ w t, where t = ∂ ln p/∂ω.

  event_sums& operator+=(const event_sums& other) {
    value += other.value;
    intensity += other.intensity;
    add_scaled(overlaps, 1.0, other.overlaps);
    hermitian += other.hermitian;
    scores += other.scores;
    purity_score += other.purity_score;
    return *this;
  }

  /// For a normalisation whose overlaps include those with all the components.
  void take_value_from_overlaps(complex_span coefficients) {
    for (std::size_t k = 0; k < coefficients.size(); ++k) value = intensity += (coefficients[k] * overlaps[k]).real();
  }

  /// Makes them the sums over all the processes' events.
  void add_over(const process_group& processes) {
    if (processes.is_alone()) return;
    const auto parts_of = [](std::complex<double>* first, std::size_t count) {
      return std::span(reinterpret_cast<double*>(first), 2 * count);
    };
    const std::array<std::span<double>, 5> parts{
        std::span(&intensity, 1), std::span(&purity_score, 1), parts_of(overlaps.data(), overlaps.size()),
        parts_of(hermitian.data(), hermitian.entries().size()), std::span(scores.data(), scores.entries().size())};
    std::vector<long double> all{value};
    for (const auto part : parts) all.insert(all.end(), part.begin(), part.end());
    processes.sum(all);
    auto next = all.begin();
    value = *next++;
    for (const auto part : parts) std::ranges::generate(part, [&] { return static_cast<double>(*next++); });
  }

  event_sums& operator*=(double factor) {
    if (factor == 1) return *this;
    value *= factor;
    intensity *= factor;
    purity_score *= factor;
    for (auto& overlap : overlaps) overlap *= factor;
    for (auto& entry : std::span(hermitian.data(), hermitian.entries().size())) entry *= factor;
    for (auto& entry : std::span(scores.data(), scores.entries().size())) entry *= factor;
    return *this;
  }
};

struct density_mix {
  double signal;               ///< a = ω/⟨|M|²⟩
  double purity = 1;           ///< ω
  double background_norm = 1;  ///< 1/⟨B⟩

  [[nodiscard]] double background() const { return (1 - purity) * background_norm; }  ///< b
};

struct sum_request {
  const amplitude_basis* basis;
  const bound_factors* shapes;                         ///< Their order is that of the sums.
  std::span<const std::complex<double>> coefficients;  ///< The values C_k.
  std::size_t first_overlap = 0;  ///< No derivative holds the functions before it, such as the reference term.
  std::optional<density_mix> density = {};  ///< Set for data.
  bool squared_weights = false;             ///< Weighs the scores by w², for the errors of a weighted fit.
  /// The scores get one more complex column. Its real part is t = ∂ ln p/∂ω, and its imaginary part is 1.
  bool by_purity = false;
  const node_functions* interpolated = nullptr;  ///< It stands in for `shapes` wherever its grid covers the events.
  bool prefers_formulas = false;                 ///< Then it does so only on a device.
};

inline sum_request request_at(const model_point& point) {
  return {&point.expansion->basis, &point.shapes, point.plain_coefficients(), point.expansion->first_differentiated};
}

/// Without background, |M|² a/p = 1, and the Hermitian sum of one amplitude follows from the scores.
inline bool scores_give_hermitian(const sum_request& request) {
  return request.basis->coherent_sums() == 1 && request.basis->spin() == nullptr && request.density &&
         request.density->purity == 1 && !request.squared_weights && !request.by_purity;
}

}  // namespace amp::detail
