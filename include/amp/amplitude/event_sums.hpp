// The loop over events on the CPU, for the sums of sum_request.hpp.
//
// The next block is fetched while this one is summed from the first-level cache: its real parts during the first loop
// over the functions, and its imaginary parts during the second, so that the memory is never idle.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <amp/amplitude/angular_table.hpp>
#include <amp/amplitude/device_summer.hpp>
#include <amp/amplitude/event_cache.hpp>
#include <amp/amplitude/interpolated_shapes.hpp>
#include <amp/amplitude/spin_summer.hpp>
#include <amp/amplitude/sum_request.hpp>
#include <amp/amplitude/tiles.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/log_sum.hpp>
#include <amp/core/shared_passes.hpp>
#include <amp/model/gram.hpp>
#include <amp/model/model_point.hpp>

namespace amp::detail {

/// One thread's share of the loop.
class event_summer {
 public:
  explicit event_summer(const amplitude_basis& basis)
      : directions_(basis.coherent_sums()),
        scratch_(basis),
        first_order_(basis.layout().size(derivative_order::gradient)),
        scores_(first_order_ + 1) {
    for (const auto& score : scores_) score_columns_.push_back(&score);
    scores_.back().im.lanes.fill(1);
    if (basis.spin() == nullptr) return;
    spin_.emplace(basis);
    tabulated_spin_.emplace(basis);
  }

  /// Null unless the cache has spin, and is small.
  [[nodiscard]] std::shared_ptr<const angular_table> table_of(const event_cache& cache, const spin_basis* basis) const {
    if (!tabulated_spin_ || !tabulated_spin_->suits(cache.blocks.size())) return nullptr;
    return cache.tabulated.of(
        basis, [&] { return std::make_shared<const angular_table>(*basis, tabulated_spin_->layout(), cache.blocks); });
  }

  /// `angular` is the part of any angular_table from the first of these blocks on.
  event_sums sum(const sum_request& request, std::span<const cached_block> blocks,
                 const complex<pack>* angular = nullptr) {
    angular_ = angular;
    const derivative_order order = request.shapes->order;
    const bool hessian = order == derivative_order::hessian;
    const bool data = request.density.has_value();
    const bool with_scores = hessian && data;
    const bool own_hermitian = hessian && !scores_give_hermitian(request);
    start(request);
    if (own_hermitian) hermitian_.reset(first_order_);
    if (with_scores) score_products_.reset(first_order_ + (request.by_purity ? 1 : 0));

    pack purity_score = 0.0;
    pack intensities = 0.0;
    intensity_ = 0.0;
    log_sum logs;
    for (const cached_block& block : blocks) {
      const cached_block& next = &block == &blocks.back() ? block : *(&block + 1);
      const function_columns functions = add_amplitudes(request, block, next);
      data ? logs.add(density_, block.weight) : static_cast<void>(intensities += weighted_sum(density_, block.weight));
      if (data && request.by_purity)
        purity_score += weighted_sum(fill_last_score(*request.density, block), block.weight);
      if (own_hermitian) hermitian_.add(functions, data ? &u_ : block.weight, request.basis->states());
      if (with_scores) add_scores(request, functions, block.weight);
    }

    event_sums sums{lane_sum(data ? logs.total() : intensities),
                    lane_sum(intensity_),
                    overlap_totals(),
                    {},
                    {},
                    lane_sum(purity_score)};
    if (request.interpolated != nullptr && !overlaps_.empty())
      sums.overlaps = interpolator_.overlaps(sums.overlaps, order);
    if (with_scores) sums.scores = score_products_.total();
    if (hessian) sums.hermitian = hermitian_part(own_hermitian ? hermitian_.total() : sums.scores);
    return sums;
  }

 private:
  void start(const sum_request& request) {
    const derivative_order order = request.shapes->order;
    const bool interpolates = request.interpolated != nullptr;
    terms_ = interpolates ? interpolator_.start(*request.interpolated, request.coefficients)
                          : amplitude_terms{{request.coefficients.begin(), request.coefficients.end()},
                                            request.basis->members(),
                                            request.first_overlap};
    const std::size_t columns = interpolates ? terms_.coefficients.size() : request.basis->layout().size(order);
    overlaps_.assign(order == derivative_order::value ? 0 : columns, 0.0);
    keeps_directions_ = order == derivative_order::hessian || interpolates;
  }

  /// As add_block. For the Hessian it gives the block's functions.
  function_columns add_amplitudes(const sum_request& request, const cached_block& block, const cached_block& next) {
    const bool interpolates = request.interpolated != nullptr;
    request.basis->products().prefetch_kinematics(next);
    if (spin_) return add_spin_block(request, block, next);
    const function_columns columns =
        interpolates ? interpolator_.columns(block) : request.basis->functions(*request.shapes, block, scratch_);
    directions_.size() == 1 ? add_block(request, columns, block, next)
                            : add_incoherent_block(request, columns, block, next);
    if (!interpolates || overlaps_.empty()) return columns;
    interpolator_.add(block, directions_);
    return request.shapes->order == derivative_order::hessian ? interpolator_.functions(block) : columns;
  }

  /// The same with spin. It fills the scores too.
  [[gnu::flatten]] function_columns add_spin_block(const sum_request& request, const cached_block& block,
                                                   const cached_block& next) {
    const amplitude_basis& basis = *request.basis;
    const derivative_order order = request.shapes->order;
    const bool hessian = order == derivative_order::hessian;
    const density_mix mix = request.density.value_or(density_mix{1});
    const function_columns radial = basis.products().functions(*request.shapes, block, scratch_.products);
    spin_summer<pack>& chains = spin_.value();
    tabulated_spin_summer& tables = tabulated_spin_.value();
    const complex_column* const rotations = basis.spin()->rotation_columns(block).data();
    const auto coefficient = [&](std::size_t k, double factor) { return broadcast(request.coefficients[k] * factor); };
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const std::size_t needed = angular_ != nullptr ? basis.products().stored_columns() : basis.stored_columns();
      for (const complex_column& ahead : std::span(next.stored, needed)) {
        ahead.re.prefetch(i);
        ahead.im.prefetch(i);
      }
      const auto radial_at = [=](std::size_t r) { return radial[r]->load(i); };
      const complex<pack>* const entries = angular_;
      if (entries != nullptr) angular_ += tables.layout().entries.size();
      const pack m2 = entries != nullptr ? tables.intensity(request.coefficients, radial_at, entries)
                                         : chains.intensity(coefficient, radial_at,
                                                            [=](std::size_t c) { return rotations[c].load(i); });
      const auto pass_back = [&](const pack& scale, const auto& add) {
        entries != nullptr ? tables.pass_back(scale, order, radial_at, entries, add)
                           : chains.pass_back(scale, order, radial_at, add);
      };
      const pack p = mix.signal * m2 + mix.background() * or_one(block.background, i);
      density_.store(i, p);
      if (overlaps_.empty()) continue;
      const pack slope = request.density ? mix.signal / p : 1.0;
      const pack weight = or_one(block.weight, i);
      u_.store(i, slope * weight);
      intensity_ += slope * weight * m2;
      if (!hessian) {
        pass_back(slope * weight, [&](std::size_t c, const complex<pack>& z) { overlaps_[c] += z; });
        continue;
      }
      for (std::size_t c = 0; c < first_order_; ++c) scores_[c].store(i, 0.0);
      pass_back(slope, [&](std::size_t c, const complex<pack>& z) {
        overlaps_[c] += z * weight;
        if (c < first_order_) scores_[c].store(i, scores_[c].load(i) + z);
      });
    }
    return hessian ? basis.expanded(derivative_order::gradient, radial, block, scratch_) : function_columns{};
  }

  static complex_tile amplitude_tile(complex_span coefficients, function_columns functions, std::size_t i,
                                     std::span<const complex_column> next) {
    complex_tile m{};
    for (std::size_t k = 0; k < coefficients.size(); ++k) {
      if (k < next.size()) prefetch_tile(next[k].re, i);
      add_to_tile(m, coefficients[k], *functions[k], i);
    }
    return m;
  }

  /// Adds to the overlaps, and leaves p (or |M|²), u and (a/p) conj(M) in their columns.
  [[gnu::flatten]] void add_block(const sum_request& request, function_columns functions, const cached_block& block,
                                  const cached_block& next) {
    const bool data = request.density.has_value();
    const density_mix mix = request.density.value_or(density_mix{1});
    const double b = mix.background();
    const bool keeps_directions = keeps_directions_;
    const bool value_only = overlaps_.empty();
    const std::size_t stored = request.basis->stored_columns();
    for (std::size_t i = 0; i < packs_per_block; i += tile_size) {
      complex_tile m = amplitude_tile(terms_.coefficients, functions, i, {next.stored, stored});
      pack intensity = intensity_;
#pragma GCC unroll 8
      for (std::size_t t = 0; t < tile_size; ++t) {
        const pack background = block.background != nullptr ? b * block.background->load(i + t) : b;
        const pack m2 = norm(m[t]);
        const pack p = multiply_add(pack(mix.signal), m2, background);
        density_.store(i + t, p);
        if (value_only) continue;
        const pack slope = data ? mix.signal / p : 1.0;
        const pack u = block.weight != nullptr ? slope * block.weight->load(i + t) : slope;
        if (keeps_directions) {
          u_.store(i + t, u);
          directions_[0].store(i + t, conj(m[t]) * slope);
        }
        intensity = multiply_add(u, m2, intensity);
        m[t] = conj(m[t]) * u;
      }
      intensity_ = intensity;
      add_overlaps(m, functions, i, terms_.first_overlap, {next.stored, stored});
    }
  }

  /// The same for several coherent sums, whose amplitudes wait in their columns until p is known.
  [[gnu::flatten]] void add_incoherent_block(const sum_request& request, function_columns functions,
                                             const cached_block& block, const cached_block& next) {
    const density_mix mix = request.density.value_or(density_mix{1});
    const std::span<const complex_column> ahead{next.stored, request.basis->stored_columns()};
    for (std::size_t i = 0; i < packs_per_block; i += tile_size) {
      real_tile slopes = incoherent_tile(functions, i, ahead);  // |M|² at first
#pragma GCC unroll 8
      for (std::size_t t = 0; t < tile_size; ++t) {
        const pack m2 = slopes[t];
        const pack p = mix.signal * m2 + mix.background() * or_one(block.background, i + t);
        density_.store(i + t, p);
        slopes[t] = request.density && !overlaps_.empty() ? mix.signal / p : 1.0;
        u_.store(i + t, slopes[t] * or_one(block.weight, i + t));
        intensity_ += u_.load(i + t) * m2;
      }
      for (std::size_t c = overlaps_.size(); c < ahead.size(); ++c) prefetch_tile(ahead[c].im, i);
      if (!overlaps_.empty()) add_incoherent_overlaps(functions, i, ahead, slopes);
    }
  }

  /// Gives |M|², and leaves each sum's amplitude in its column.
  real_tile incoherent_tile(function_columns functions, std::size_t i, std::span<const complex_column> ahead) {
    real_tile intensity{};
    for (std::size_t s = 0; s < directions_.size(); ++s) {
      complex_tile m{};
      for (const std::size_t k : terms_.members[s]) {
        if (k >= terms_.coefficients.size()) break;
        if (k < ahead.size()) prefetch_tile(ahead[k].re, i);
        add_to_tile(m, terms_.coefficients[k], *functions[k], i);
      }
#pragma GCC unroll 8
      for (std::size_t t = 0; t < tile_size; ++t) {
        intensity[t] += norm(m[t]);
        directions_[s].store(i + t, m[t]);
      }
    }
    return intensity;
  }

  void add_incoherent_overlaps(function_columns functions, std::size_t i, std::span<const complex_column> ahead,
                               const real_tile& slopes) {
    for (std::size_t s = 0; s < directions_.size(); ++s) {
      complex_tile m;  // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 8
      for (std::size_t t = 0; t < tile_size; ++t) {
        const complex<pack> amplitude = conj(directions_[s].load(i + t));
        if (keeps_directions_) directions_[s].store(i + t, amplitude * slopes[t]);
        m[t] = amplitude * u_.load(i + t);
      }
      for (const std::size_t c : terms_.members[s]) {
        if (c >= overlaps_.size()) break;
        if (c < ahead.size()) prefetch_tile(ahead[c].im, i);
        if (c >= terms_.first_overlap) add_overlap(overlaps_[c], m, *functions[c], i);
      }
    }
  }

  /// `m` is u conj(M).
  void add_overlaps(const complex_tile& m, function_columns functions, std::size_t i, std::size_t first,
                    std::span<const complex_column> next) {
    const std::span<complex<pack>> overlaps = overlaps_;
    for (std::size_t c = overlaps.size(); c < next.size(); ++c) prefetch_tile(next[c].im, i);
    for (std::size_t c = 0; c < overlaps.size(); ++c) {
      if (c < next.size()) prefetch_tile(next[c].im, i);
      if (c >= first) add_overlap(overlaps[c], m, *functions[c], i);
    }
  }

  [[nodiscard]] complex_vector overlap_totals() const {
    complex_vector totals;
    totals.reserve(overlaps_.size());
    for (const auto& overlap : overlaps_) totals.emplace_back(lane_sum(overlap.re), lane_sum(overlap.im));
    return totals;
  }

  static pack weighted_sum(const column& values, const column* weight) {
    pack sum = 0.0;
    for (std::size_t i = 0; i < packs_per_block; ++i) sum += values.load(i) * or_one(weight, i);
    return sum;
  }

  /// t = (1 − B/(⟨B⟩ p))/ω, which stays finite at ω = 1.
  const column& fill_last_score(const density_mix& mix, const cached_block& block) {
    column& score = scores_.back().re;
    for (std::size_t i = 0; i < packs_per_block; ++i)
      score.store(i, (1.0 - mix.background_norm * or_one(block.background, i) / density_.load(i)) / mix.purity);
    return score;
  }

  void add_scores(const sum_request& request, function_columns functions, const column* weight) {
    const bool squared = request.squared_weights;
    for (std::size_t c = 0; !spin_ && c < first_order_; ++c) {
      const complex_column& f = *functions[c];
      const complex_column& direction = directions_[request.basis->sum_of(c)];
      complex_column& score = scores_[c];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < packs_per_block; ++i) score.store(i, direction.load_once(i) * f.load_once(i));
    }
    for (std::size_t i = 0; squared && weight != nullptr && i < packs_per_block; ++i)
      squared_weights_.store(i, square(weight->load(i)));
    score_products_.add(score_columns_, squared && weight != nullptr ? &squared_weights_ : weight);
  }

  column density_{};
  column u_{};
  pack intensity_ = 0.0;
  column squared_weights_{};
  std::vector<complex_column> directions_;  // (a/p) conj(M) of each coherent sum
  amplitude_basis::workspace scratch_;
  shape_interpolator interpolator_;
  std::optional<spin_summer<pack>> spin_;
  std::optional<tabulated_spin_summer> tabulated_spin_;
  const complex<pack>* angular_ = nullptr;  // of the next pack
  amplitude_terms terms_;
  bool keeps_directions_ = false;
  std::size_t first_order_;
  std::vector<complex<pack>> overlaps_;
  std::vector<complex_column> scores_;
  std::vector<const complex_column*> score_columns_;
  gram_sum hermitian_;
  gram_sum score_products_;
};

/// Cuts a cache's blocks into at most `most` runs. The cut depends on their number alone, never on the threads. Short
/// runs let threads share a small sample, and long ones spare a large one the work that starts and ends each.
inline std::vector<std::span<const cached_block>> runs_of(const event_cache& cache, std::size_t most) {
  const std::size_t blocks = cache.blocks.size();
  const std::size_t count =
      std::clamp<std::size_t>(blocks / (blocks > 1000 ? 8 * blocks_per_chunk : 2 * blocks_per_chunk), 1, most);
  std::vector<std::span<const cached_block>> runs(count);
  for (std::size_t r = 0; r < count; ++r) {
    runs[r] = {cache.blocks.data() + r * blocks / count, cache.blocks.data() + (r + 1) * blocks / count};
  }
  return runs;
}

/// The loop on a team of threads, or on a device. The bases of its requests must outlive it.
class parallel_summer {
 public:
  explicit parallel_summer(std::size_t threads) : team_(threads) {}

  device_summer on_device;
  bool mimics_device = false;  ///< It takes polynomials wherever a device would, to be compared with one.

  [[nodiscard]] thread_team& team() { return team_; }

  event_sums sum(const sum_request& request, const event_cache& cache) {
    event_sums sums = own_sum(request, cache);
    sums.add_over(cache.processes);
    return sums;
  }

  /// Over this process's share.
  event_sums own_sum(sum_request request, const event_cache& cache) {
    if (request.interpolated != nullptr && !request.interpolated->grid->covers(cache.ranges))
      request.interpolated = nullptr;
    if (const auto taken = on_device.taken(request, cache))
      return std::move(on_device.sum(*taken, cache, team_) *= cache.scale);
    if (request.prefers_formulas && !mimics_device) request.interpolated = nullptr;
    auto& summers = summers_[request.basis];
    if (summers.empty()) summers = one_for_each<event_summer>(team_.size(), *request.basis);
    // A value or a Hessian may be asked for just once, which would not repay a table.
    const bool is_gradient = request.shapes->order == derivative_order::gradient;
    const auto table = is_gradient ? summers[0].table_of(cache, request.basis->spin()) : nullptr;
    const auto runs = runs_of(cache, 256);
    std::vector<event_sums> parts(runs.size());
    const std::size_t bytes = cache.blocks.size() * request.basis->stored_columns() * sizeof(complex_column);
    const bool is_shared = request.density && bytes > shared_passes::least_bytes;
    (is_shared ? shared_passes::pass : for_each_index)(team_, runs.size(), [&](std::size_t worker, std::size_t r) {
      const auto first = static_cast<std::size_t>(runs[r].data() - cache.blocks.data());
      parts[r] = summers[worker].sum(request, runs[r], table ? table->from_block(first) : nullptr);
    });
    for (std::size_t r = 1; r < parts.size(); ++r) parts[0] += parts[r];
    return std::move(parts[0] *= cache.scale);
  }

 private:
  thread_team team_;
  std::map<const amplitude_basis*, std::vector<event_summer>> summers_;
};

}  // namespace amp::detail
