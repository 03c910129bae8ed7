// The part of the likelihood that a sample of correlated pairs has, when both decays are resolved.
//
// The efficiency is the product of the two decays' own, so the normalisation needs no Monte Carlo pairs. With
// N = Σw|A|², N̄ = Σw|Ā|² and X = Σw conj(A) Ā over the events of each side, it is N₁ N̄₂ + N̄₁ N₂ + 2 C Re(X₁ conj(X₂)).
// Mixing makes it another bilinear form of the same sums.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include <amp/amplitude/estimate_influence.hpp>
#include <amp/amplitude/flavour_sums.hpp>
#include <amp/amplitude/pair_sums.hpp>

namespace amp::detail {

/// Of a sample_term that has a tag, at one point.
class pair_term {
 public:
  explicit pair_term(const pairs_at& at)
      : sides_{&at.term, at.term.tag.data()},
        points_{&at.signal, &at.tag},
        summer_(at.summer),
        weights_(at.mixing, at.signal, at.term.pair_state) {
    const flavour_sums sums = flavour_sums_of(at.term.norm, at.signal, summer_);
    partners_[1] = weights_.partners_of(sums);
    partners_[0] =
        shares_events() ? partners_[1] : weights_.partners_of(flavour_sums_of(sides_[1]->norm, at.tag, summer_));
    norm_ = quadratic_form::zero(at.signal.expansion->floating.size(), at.signal.shapes.order);
    for (std::size_t k = 0; k < 4; ++k) norm_.add_product(1, sums[k], partners_[0][k]);
    for (const double slope2 : sums[0].slopes2) norm_.slopes2.push_back(slope2 * norm_.value / sums[0].value);
  }

  void add_to(evaluation& total) const {
    const pair_sums data = fitted_sums();
    total.value -= static_cast<double>(data.value);
    sides_[0]->add_derivatives(total, *points_[0], norm_, data.form, data.purity_score, data.scores);
  }

  [[nodiscard]] real_matrix gradient_covariance() const {
    return sum_pairs(request(true), *sides_[0]->data, *sides_[1]->data, summer_.team()).scores;
  }

  /// Those of each side's Monte Carlo events and of the background's estimate on the gradient, as in
  /// sample_influence.hpp, in lists of `size` columns. For |M|² stands |Ψ|², summed over the other side's events.
  void add_influences(std::vector<influence_list>& lists, std::size_t size) const {
    const pair_sums data = fitted_sums();
    for (const std::size_t side : {0, 1}) lists.push_back(influence_of(side, data, size));
    add_estimate_influences(lists, *sides_[0],
                            [&](estimate_events which, double scale) { return of_mean(which, scale, size); });
  }

 private:
  [[nodiscard]] bool shares_events() const { return sides_[0]->mc == sides_[1]->mc; }

  [[nodiscard]] pair_request request(bool squared_weights) const {
    const weight_totals& first = sides_[0]->norm.totals();
    const weight_totals& second = sides_[1]->norm.totals();
    const double omega = sides_[0]->purity.value(points_[0]->values);
    return {points_[0],
            points_[1],
            &weights_,
            static_cast<double>(sides_[0]->pair_state),
            {.signal = norm_.value > 0 ? omega * first.weight * second.weight / norm_.value : NAN,
             .purity = omega,
             .background_norm = first.weight * second.weight / (first.background * second.background)},
            norm_.log_gradient(),
            sides_[0]->purity_index(*points_[0]),
            squared_weights};
  }

  /// Over the data, and the means that correct a background's estimate.
  [[nodiscard]] pair_sums fitted_sums() const {
    const pair_request wanted = request(false);
    pair_sums sums = sum_pairs(wanted, *sides_[0]->data, *sides_[1]->data, summer_.team());
    for (const estimate_events mean : {estimate_events::observed, estimate_events::drawn}) {
      if (sides_[0]->events(mean) == nullptr) continue;
      sums.add(sides_[0]->correction_scale(),
               sum_pairs(wanted, *sides_[0]->events(mean), *sides_[1]->events(mean), summer_.team()));
    }
    return sums;
  }

  [[nodiscard]] influence_list of_mean(estimate_events which, double scale, std::size_t size) const {
    const event_cache& signal = *sides_[0]->events(which);
    const event_cache& tag = *sides_[1]->events(which);
    influence_list list = influence_list::blank(signal, {}, size);
    if (sides_[0]->has_estimate_on_both_sides())
      std::ranges::copy(influence_list::blank(tag, {}, 0).identities, std::back_inserter(list.identities));
    const pair_request wanted = request(false);
    pair_summer summer(wanted);
    for (std::size_t b = 0, row = 0; b < signal.blocks.size(); ++b) {
      summer.add(signal.blocks[b], tag.blocks[b], [&](const std::vector<pack>& scores) {
        for (std::size_t p = 0; p < scores.size(); ++p) list.store(row, p, scores[p]);
        row += pack::size;
      });
    }
    return influence_on_mean(std::move(list), wanted.log_norm_gradient.size(), signal, scale);
  }

  [[nodiscard]] influence_list influence_of(std::size_t side, const pair_sums& data, std::size_t size) const {
    const real_vector l = norm_.log_gradient();
    const flavour_sums& others = partners_[side];
    const auto products = [](const complex<pack>& a, const complex<pack>& b, const complex<pack>& c,
                             const complex<pack>& d) {
      const complex<pack> crossed = conj(a) * d;
      return std::array{real_overlap(a, c), real_overlap(b, d), crossed.re, crossed.im};
    };
    decay_jets jets(*points_[side]);
    const auto spread = sides_[side]->norm.spread(*points_[side]);
    const double evenness = std::sqrt(sides_[0]->variance_share(*spread));
    influence_list list = influence_list::blank(spread->events, spread->chances, size);
    for (std::size_t row = 0; const cached_block& block : spread->events.blocks) {
      jets.go_to_block(block);
      for (std::size_t i = 0; i < packs_per_block; ++i, row += pack::size) {
        jets.go_to_pack(i);
        const auto parts = products(jets.own.value, jets.other.value, jets.own.value, jets.other.value);
        pack share = 0.0;  // of the normalisation
        for (std::size_t k = 0; k < 4; ++k) share += others[k].value / norm_.value * parts[k];
        const pack excess = share - or_one(block.background, i) / sides_[side]->norm.totals().background;
        for (std::size_t p = 0; p < l.size(); ++p) {
          const auto left = products(jets.own.slope(p), jets.other.slope(p), jets.own.value, jets.other.value);
          const auto right = products(jets.own.value, jets.other.value, jets.own.slope(p), jets.other.slope(p));
          pack rise = 0.0;
          for (std::size_t k = 0; k < 4; ++k)
            rise += others[k].value * (left[k] + right[k]) + others[k].slope(p) * parts[k];
          const pack influence = data.form.value * (rise / norm_.value - l[p] * share) + data.by_log_norm[p] * excess;
          list.store(row, p, evenness * or_one(block.weight, i) * influence);
        }
      }
    }
    return list;
  }

  std::array<sample_term*, 2> sides_;
  std::array<const model_point*, 2> points_;
  parallel_summer& summer_;
  pair_weights weights_;
  std::array<flavour_sums, 2> partners_;  // of each side's sums
  quadratic_form norm_;
};

}  // namespace amp::detail
