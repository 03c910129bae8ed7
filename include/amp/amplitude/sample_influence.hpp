// How single events of a sample's Monte Carlo move the gradient of its NLL.
//
// With I = |M|², N = Σ w I over the Monte Carlo, ℓ = ln N, and the score s = ∂ ln p, a Monte Carlo event gives
//
//   w [(X/N) (∂I − I ∂ℓ) + c (I/N − B/ΣwB)].
//
// X = Σ w r and c are sums over the data, with r the signal's share of p at an event. c is the gradient's derivative by
// ℓ: Σ w (1 − r) s, and for the purity Σ w r (1 − r)/(ω (1 − ω)).
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <amp/amplitude/estimate_influence.hpp>

namespace amp::detail {

class sample_influence {
 public:
  /// The point has the gradient's order.
  sample_influence(sample_term& term, const model_point& point, parallel_summer& summer)
      : term_(term), point_(point), scratch_(point.expansion->basis) {
    const event_sums simulated = term.norm.sums(request_at(point), point.values, summer);
    norm_ = quadratic_form(point, simulated);
    log_slopes_ = norm_.log_gradient();
    mix_ = term.mix_at(point, simulated);
  }

  /// The lists have `size` columns: the gradient's, and in column `own`, if they have it, the influence on ln ⟨I⟩.
  void add_to(std::vector<influence_list>& lists, std::size_t size, std::size_t own) {
    const auto spread = term_.norm.spread(point_);
    lists.push_back(of_monte_carlo(*spread, size, own));
    add_estimate_influences(lists, term_, [&](estimate_events which, double scale) {
      return of_mean(*term_.events(which), {}, scale, size);
    });
    if (term_.has_floor) lists.push_back(of_mean(spread->events, spread->chances, term_.floor_scale(), size));
  }

 private:
  /// A pack of events.
  struct event_values {
    std::size_t first_lane;
    pack weight;
    pack background;
    pack intensity;
    std::vector<pack> slopes;  ///< ∂I − I ∂ℓ
  };

  void for_each_pack(const event_cache& events, const std::invocable<const event_values&> auto& use) {
    const amplitude_basis& basis = point_.expansion->basis;
    std::vector<complex<pack>> amplitudes(basis.coherent_sums());
    event_values at{0, 0.0, 0.0, 0.0, std::vector<pack>(log_slopes_.size())};
    for (const cached_block& block : events.blocks) {
      const auto functions = basis.functions(point_.shapes, block, scratch_);
      for (std::size_t i = 0; i < packs_per_block; ++i, at.first_lane += pack::size) {
        at.weight = or_one(block.weight, i);
        at.background = or_one(block.background, i);
        at.intensity = 0.0;
        std::ranges::fill(at.slopes, pack(0.0));
        for (std::size_t state = 0; state < basis.states(); ++state) {
          const auto term = [&](std::size_t coefficient, std::size_t function) {
            return broadcast(point_.coefficients[coefficient]) * functions[function][state].load(i);
          };
          std::ranges::fill(amplitudes, complex<pack>(0.0));
          for (std::size_t k = 0; k < point_.expansion->components(); ++k) amplitudes[basis.sum_of(k)] += term(k, k);
          for (const auto& amplitude : amplitudes) at.intensity += amp::norm(amplitude);
          for (const auto& [by, coefficient, function] : point_.expansion->first_derivatives)
            at.slopes[by.first] += 2.0 * real_overlap(amplitudes[basis.sum_of(function)], term(coefficient, function));
        }
        for (std::size_t p = 0; p < at.slopes.size(); ++p) at.slopes[p] -= log_slopes_[p] * at.intensity;
        use(at);
      }
    }
  }

  [[nodiscard]] bool is_purity(std::size_t p) const { return std::cmp_equal(p, term_.purity_index(point_)); }

  [[nodiscard]] pack density(const event_values& at) const {
    return mix_.signal * at.intensity + mix_.background() * at.background;
  }

  /// p s.
  [[nodiscard]] pack density_slope(const event_values& at, std::size_t p) const {
    return is_purity(p) ? mix_.signal / mix_.purity * at.intensity - mix_.background_norm * at.background
                        : mix_.signal * at.slopes[p];
  }

  /// c, and then X.
  real_vector data_sums() {
    const std::size_t count = log_slopes_.size();
    real_vector totals(count + 1);
    if (mix_.purity == 1 && term_.purity_index(point_) < 0) {
      totals.back() = term_.data->totals.weight;
      return totals;
    }
    term_.for_each_fitted([&](const event_cache& events, double scale) {
      std::vector<pack> sums(count + 1, 0.0);
      for_each_pack(events, [&](const event_values& at) {
        const pack inverse = 1.0 / density(at);
        const pack signal = mix_.signal * at.intensity * inverse;
        const pack background = at.weight * mix_.background_norm * at.background * inverse;  // w (1 − r)/(1 − ω)
        for (std::size_t p = 0; p < count; ++p)
          sums[p] +=
              background * (is_purity(p) ? signal / mix_.purity : (1 - mix_.purity) * inverse * density_slope(at, p));
        sums.back() += at.weight * signal;
      });
      for (std::size_t p = 0; p <= count; ++p) totals[p] += scale * lane_sum(sums[p]);
    });
    return term_.data->processes.added(totals);
  }

  influence_list of_monte_carlo(const spread_sample& spread, std::size_t size, std::size_t own) {
    const real_vector sums = data_sums();
    const weight_totals& totals = term_.norm.totals();
    const double evenness = std::sqrt(term_.variance_share(spread));
    influence_list list = influence_list::blank(spread.events, spread.chances, size);
    for_each_pack(spread.events, [&](const event_values& at) {
      const pack weight = evenness * at.weight;
      const pack share = at.intensity / norm_.value;
      const pack excess = share - at.background / totals.background;
      for (std::size_t p = 0; p < at.slopes.size(); ++p)
        list.store(at.first_lane, p, weight * (sums.back() / norm_.value * at.slopes[p] + sums[p] * excess));
      if (own < size) list.store(at.first_lane, own, weight * (share - 1 / totals.weight));
    });
    return std::move(list).gathered(spread.events.processes);
  }

  /// Of events whose weights are multiplied by `scale`.
  influence_list of_mean(const event_cache& events, const real_vector& chances, double scale, std::size_t size) {
    const std::size_t count = log_slopes_.size();
    influence_list list = influence_list::blank(events, chances, size);
    for_each_pack(events, [&](const event_values& at) {
      const pack inverse = 1.0 / density(at);
      for (std::size_t p = 0; p < count; ++p) list.store(at.first_lane, p, inverse * density_slope(at, p));
    });
    return influence_on_mean(std::move(list), count, events, scale);
  }

  sample_term& term_;
  const model_point& point_;
  amplitude_basis::workspace scratch_;
  quadratic_form norm_;
  real_vector log_slopes_;
  density_mix mix_{1};
};

}  // namespace amp::detail
