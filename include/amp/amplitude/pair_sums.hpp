// The loop over correlated pairs whose two decays are both resolved (language/tag.hpp). It is that of event_sums.hpp
// with Ψ = A B̄ + C Ā B for M. Ψ is not linear in one basis, so the derivatives are taken event by event.
// With mixing, the rate of pair_weights.hpp stands for |Ψ|².
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <vector>

#include <amp/amplitude/pair_weights.hpp>

namespace amp::detail {

/// A and Ā of one decay, block by block.
class decay_jets {
 public:
  /// The point is one of a model of both flavours.
  explicit decay_jets(const model_point& both)
      : points_{both.with_flavours_scaled(1, 0), both.with_flavours_scaled(0, 1)}, scratch_(both.expansion->basis) {}

  amplitude_jet own;
  amplitude_jet other;

  void go_to_block(const cached_block& block) {
    functions_ = points_[0].expansion->basis.functions(points_[0].shapes, block, scratch_);
  }

  void go_to_pack(std::size_t i) {
    pack_ = i;
    own.fill(points_[0], functions_, i);
    other.fill(points_[1], functions_, i);
  }

  /// Adds Re(of_own ∂_i∂_j A + of_other ∂_i∂_j Ā) to sums[j n + i], for i ≤ j.
  void add_curvatures(const complex<pack>& of_own, const complex<pack>& of_other, std::vector<pack>& sums) const {
    if (points_[0].shapes.order != derivative_order::hessian) return;
    for (const auto& [by, coefficient, function] : points_[0].expansion->second_derivatives) {
      const complex<pack> factor = of_own * broadcast(points_[0].coefficients[coefficient]) +
                                   of_other * broadcast(points_[1].coefficients[coefficient]);
      sums[by.second * own.slopes.size() + by.first] += (factor * functions_[function]->load(pack_)).re;
    }
  }

 private:
  std::array<model_point, 2> points_;
  amplitude_basis::workspace scratch_;
  function_columns functions_;
  std::size_t pack_ = 0;
};

/// Σ w v vᵀ over packs of events.
class outer_sum {
 public:
  explicit outer_sum(std::size_t size) : entries(size * size, 0.0), size_(size) {}

  std::vector<pack> entries;  ///< Entry (i, j) is at j · size + i, for i ≤ j.

  void add(const pack& weight, const std::vector<pack>& v) {
    for (std::size_t j = 0; j < size_; ++j) {
      const pack weighted = weight * v[j];
      for (std::size_t i = 0; i <= j; ++i) entries[j * size_ + i] += weighted * v[i];
    }
  }

  [[nodiscard]] real_matrix total(double factor = 1) const {
    real_matrix sums(size_, size_);
    for (std::size_t j = 0; j < size_; ++j) {
      for (std::size_t i = 0; i <= j; ++i) sums(i, j) = sums(j, i) = factor * lane_sum(entries[j * size_ + i]);
    }
    return sums;
  }

 private:
  std::size_t size_;
};

struct pair_request {
  const model_point* signal;
  const model_point* tag;
  const pair_weights* weights;
  double parity;  ///< C
  density_mix density;
  real_vector log_norm_gradient;  ///< It is empty for the value alone.
  int purity_index;
  bool squared_weights = false;
};

struct pair_sums {
  long double value = 0;    ///< Σ w ln p
  quadratic_form form;      ///< Σ u |Ψ|²
  double purity_score = 0;  ///< Σ w t
  real_matrix scores;       ///< For the Hessian: Σ w s sᵀ with s = ∂ ln p,
  real_vector by_log_norm;  ///< and the gradient's derivative by ln N (sample_influence.hpp).

  void add(double factor, const pair_sums& more) {
    value += factor * more.value;
    form.add_scaled(factor, more.form);
    purity_score += factor * more.purity_score;
    for (std::size_t c = 0; c < scores.cols(); ++c) add_scaled(scores.col(c), factor, more.scores.col(c));
    add_scaled(by_log_norm, factor, more.by_log_norm);
  }
};

/// One run of blocks.
class pair_summer {
 public:
  explicit pair_summer(const pair_request& request)
      : request_(request),
        a_(*request.signal),
        b_(*request.tag),
        size_(request.log_norm_gradient.size()),
        hessian_(request.signal->shapes.order == derivative_order::hessian),
        slopes_(size_),
        scores_(size_),
        gradient_(size_, 0.0),
        by_log_norm_(size_, 0.0),
        curvature_(hessian_ ? size_ : 0),
        score_products_(hessian_ ? size_ : 0) {}

  /// Hands `use` the scores ∂ ln p of each pack.
  void add(const cached_block& signal, const cached_block& tag,
           const std::invocable<const std::vector<pack>&> auto& use) {
    a_.go_to_block(signal);
    b_.go_to_block(tag);
    column densities{};
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      a_.go_to_pack(i);
      b_.go_to_pack(i);
      densities.store(i, add_pack(or_one(signal.weight, i), or_one(signal.background, i) * or_one(tag.background, i)));
      use(scores_);
    }
    logs_.add(densities, signal.weight);
  }

  [[nodiscard]] pair_sums total() {
    pair_sums sums{lane_sum(logs_.total()), {}, lane_sum(purity_score_), score_products_.total(), {}};
    sums.form.value = lane_sum(intensity_);
    for (const pack& slope : gradient_) sums.form.gradient.push_back(lane_sum(slope));
    for (const pack& slope : by_log_norm_) sums.by_log_norm.push_back(lane_sum(slope));
    sums.form.hessian = curvature_.total(2);
    return sums;
  }

 private:
  /// A first + C Ā second: Ψ or Φ.
  [[nodiscard]] complex<pack> product(const amplitude_jet& first, const amplitude_jet& second) const {
    return a_.own.value * first.value + a_.other.value * second.value * pack(request_.parity);
  }

  [[nodiscard]] complex<pack> product_slope(const amplitude_jet& first, const amplitude_jet& second,
                                            std::size_t k) const {
    return a_.own.slope(k) * first.value + a_.own.value * first.slope(k) +
           (a_.other.slope(k) * second.value + a_.other.value * second.slope(k)) * pack(request_.parity);
  }

  /// Returns the density.
  pack add_pack(const pack& weight, const pack& background) {
    const density_mix& mix = request_.density;
    const pair_weights& weights = *request_.weights;
    const pair_amplitudes both{product(b_.other, b_.own), product(b_.own, b_.other)};
    const pair_amplitudes weighted = weights.times(both);
    const pack m2 = real_overlap(both, weighted);
    const pack p = mix.signal * m2 + mix.background() * background;
    const pack slope = mix.signal / p;
    const pack of_background = mix.background_norm * background / p;
    intensity_ += weight * slope * m2;
    for (std::size_t k = 0; k < size_; ++k) {
      slopes_[k] = {product_slope(b_.other, b_.own, k), weights.mixes ? product_slope(b_.own, b_.other, k) : 0.0};
      pack rise = 2.0 * slope * real_overlap(weighted, slopes_[k]);
      for (const auto& [d, i] : weights.moving) {
        if (i == k) rise += slope * real_overlap(both, weights.slope_times(d, both));
      }
      gradient_[k] += weight * rise;
      scores_[k] = rise - slope * m2 * request_.log_norm_gradient[k];
      by_log_norm_[k] += weight * (1 - mix.purity) * of_background * scores_[k];
    }
    if (const int k = request_.purity_index; k >= 0 && size_ > 0) {
      scores_[k] = (1.0 - of_background) / mix.purity;
      purity_score_ += weight * scores_[k];
      by_log_norm_[k] += weight * of_background * slope * m2 / mix.purity;
    }
    if (hessian_) {
      score_products_.add(request_.squared_weights ? weight * weight : weight, scores_);
      add_slope_products(weight * slope);
      add_curvature(conj(weighted.psi) * (weight * slope), true);
      if (weights.mixes) add_curvature(conj(weighted.phi) * (weight * slope), false);
      add_mixing_curvature(weight * slope, both);
    }
    return p;
  }

  /// u Re(∂_i v† W ∂_j v), for v = (Ψ, Φ).
  void add_slope_products(const pack& u) {
    for (std::size_t j = 0; j < size_; ++j) {
      pack* sums = &curvature_.entries[j * size_];
      const pair_amplitudes weighted = request_.weights->times({slopes_[j].psi * u, slopes_[j].phi * u});
      for (std::size_t i = 0; i <= j; ++i) sums[i] += real_overlap(slopes_[i].psi, weighted.psi);
      for (std::size_t i = 0; i <= j && request_.weights->mixes; ++i)
        sums[i] += real_overlap(slopes_[i].phi, weighted.phi);
    }
  }

  /// Re(direction ∂_i∂_j Ψ), or else the same of Φ.
  void add_curvature(const complex<pack>& direction, bool of_psi) {
    const amplitude_jet& first = of_psi ? b_.other : b_.own;
    const amplitude_jet& second = of_psi ? b_.own : b_.other;
    const complex<pack> crossed = direction * pack(request_.parity);
    const complex<pack> of_first = direction * a_.own.value;
    const complex<pack> of_second = crossed * a_.other.value;
    a_.add_curvatures(direction * first.value, crossed * second.value, curvature_.entries);
    b_.add_curvatures(of_psi ? of_second : of_first, of_psi ? of_first : of_second, curvature_.entries);
    const bool tag_moves = !b_.own.slopes.empty();
    for (std::size_t j = 0; tag_moves && j < size_; ++j) {
      pack* sums = &curvature_.entries[j * size_];
      const auto add_products = [&](const amplitude_jet& by_i, const amplitude_jet& by_j, const complex<pack>& factor) {
        const complex<pack> partner = conj(factor * by_j.slopes[j]);
        for (std::size_t i = 0; i <= j; ++i) sums[i] += real_overlap(partner, by_i.slopes[i]);
      };
      add_products(a_.own, first, direction);
      add_products(first, a_.own, direction);
      add_products(a_.other, second, crossed);
      add_products(second, a_.other, crossed);
    }
  }

  /// The terms that have a derivative of W.
  void add_mixing_curvature(const pack& u, const pair_amplitudes& both) {
    const pair_weights& weights = *request_.weights;
    for (const auto& [d, i] : weights.moving) {
      const pair_amplitudes moved = weights.slope_times(d, both);
      for (std::size_t j = 0; j < size_; ++j)
        curvature_.entries[std::max(i, j) * size_ + std::min(i, j)] +=
            (i == j ? 2.0 : 1.0) * u * real_overlap(moved, slopes_[j]);
      for (const auto& [e, j] : weights.moving) {
        if (i <= j)
          curvature_.entries[j * size_ + i] += 0.5 * u * real_overlap(both, weights.curvature_times(d, e, both));
      }
    }
  }

  const pair_request& request_;
  decay_jets a_;
  decay_jets b_;
  std::size_t size_;
  bool hessian_;
  std::vector<pair_amplitudes> slopes_;
  std::vector<pack> scores_;
  log_sum logs_;
  pack intensity_ = 0.0;
  pack purity_score_ = 0.0;
  std::vector<pack> gradient_;
  std::vector<pack> by_log_norm_;
  outer_sum curvature_;
  outer_sum score_products_;
};

/// The two caches have the same blocks.
inline pair_sums sum_pairs(const pair_request& request, const event_cache& signal, const event_cache& tag,
                           thread_team& team) {
  const auto runs = runs_of(signal, 256);
  std::vector<pair_sums> parts(runs.size());
  for_each_index(team, runs.size(), [&](std::size_t /*worker*/, std::size_t r) {
    pair_summer summer(request);
    for (const cached_block& block : runs[r])
      summer.add(block, tag.blocks[&block - signal.blocks.data()], [](const auto& /*scores*/) {});
    parts[r] = summer.total();
  });
  for (std::size_t r = 1; r < parts.size(); ++r) parts[0].add(1, parts[r]);
  return parts[0];
}

}  // namespace amp::detail
