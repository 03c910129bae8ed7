// A and Ā at some events, and what they give for correlated pairs (tag.hpp).
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <vector>

#include <amp/events/loaded_events.hpp>
#include <amp/model/fixed_model.hpp>
#include <amp/model/flavours.hpp>

namespace amp::detail {

struct fixed_flavours {
  fixed_model both;
  complex_vector of_own = both.expansion.with_flavours_scaled(both.coefficients, 1, 0);
  complex_vector of_other = both.expansion.with_flavours_scaled(both.coefficients, 0, 1);

  explicit fixed_flavours(const amplitude_model& model) : both(both_flavours(model)) {}

  /// A and Ā, from the functions of `both`.
  std::array<complex_column, 2> operator()(function_columns functions) const {
    return {coherent_sums(of_own, functions), coherent_sums(of_other, functions)};
  }
};

struct flavour_amplitudes {
  std::complex<double> own;
  std::complex<double> other;

  [[nodiscard]] double either() const { return std::norm(own) + std::norm(other); }
  [[nodiscard]] flavour_moments<double> moments() const {
    const std::complex<double> crossed = own * std::conj(other);
    return {std::norm(own), std::norm(other), crossed.real(), crossed.imag()};
  }
};

inline std::vector<flavour_amplitudes> flavour_amplitudes_at(const loaded_events& events, const amplitude_model& model,
                                                             thread_team& team) {
  const fixed_flavours flavours(model);
  auto evaluators = one_for_each<block_evaluator>(team.size(), flavours.both.expansion.basis, flavours.both.no_shapes);
  std::vector<flavour_amplitudes> all(events.size());
  events.for_each_block(team, [&](std::size_t worker, const event_block& block, std::size_t first) {
    const auto [own, other] = flavours(evaluators[worker](block));
    for (std::size_t lane = 0; lane < block.size; ++lane)
      all[first + lane] = {{own.re.lanes[lane], own.im.lanes[lane]}, {other.re.lanes[lane], other.im.lanes[lane]}};
  });
  return all;
}

/// The rate of a pair over (|A|² + |Ā|²)(|B|² + |B̄|²), scaled to be at most 1. Pairs of independent events that are
/// kept with this probability are correlated pairs.
class pair_acceptance {
 public:
  pair_acceptance(const amplitude_model& model, c_parity state)
      : pair_acceptance(model.structure().mixing_of_pairs[0].value(model.values()),
                        model.structure().mixing_of_pairs[1].value(model.values()), state) {}

  double operator()(const flavour_amplitudes& a, const flavour_amplitudes& b) const {
    return scale_ * rates_.beside(b.moments()).rate(a.moments()) / (a.either() * b.either());
  }

 private:
  pair_acceptance(double x, double y, c_parity state)
      : rates_(x, y, static_cast<int>(state)), scale_(square(1 - std::abs(y))) {}

  pair_rates<double> rates_;
  double scale_;  // no state lives longer than 1/(1 − |y|)
};

/// A self-conjugate tag after the sum over these Monte Carlo events of it.
inline resolved_tag summed_tag(const amplitude_model& model_of_tag, const loaded_events& mc, thread_team& team) {
  double own = 0;
  double other = 0;
  std::complex<double> overlap = 0;
  for (std::size_t e = 0; const flavour_amplitudes& b : flavour_amplitudes_at(mc, model_of_tag, team)) {
    const double weight = mc.weight(e++);
    own += weight * std::norm(b.own);
    other += weight * std::norm(b.other);
    overlap += weight * std::conj(b.other) * b.own;
  }
  return {.name = mc.name,
          .r = {.constant = std::sqrt(own / other)},
          .coherence = {.constant = std::min(std::abs(overlap) / std::sqrt(own * other), 1.0)},
          .delta = {.constant = -std::arg(overlap)}};
}

}  // namespace amp::detail
