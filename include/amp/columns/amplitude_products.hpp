// What a density needs of the amplitudes on a block: |M|², or for a meson that mixes |A|², |Ā|² and the two parts of
// conj(A) Ā. Each is summed over the coherent sums and the spin states.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <amp/amplitude/event_cache.hpp>
#include <amp/amplitude/tiles.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/log_sum.hpp>
#include <amp/model/model_point.hpp>

namespace amp::detail {

/// The indices, among those that float, of the parameters that the amplitudes depend on.
inline std::vector<std::size_t> amplitude_parameters(const model_expansion& expansion) {
  std::vector<std::size_t> all;
  for (const auto& link : expansion.first_derivatives) find_or_add<std::size_t>(all, link.by.first);
  std::ranges::sort(all);
  return all;
}

/// A part is one flavour of a coherent sum. Amplitude a is that of part a % parts, in spin state a / parts.
struct flavour_parts {
  std::size_t flavours;
  std::vector<std::vector<std::size_t>> members;  ///< The functions of each part, up to the first order.
  std::vector<std::size_t> part_of;               ///< By function.

  flavour_parts(const model_expansion& expansion, std::size_t products)
      : flavours(products == 1 ? 1 : 2), members(flavours * expansion.basis.coherent_sums()) {
    const amplitude_basis& basis = expansion.basis;
    for (std::size_t c = 0; c < basis.layout().size(derivative_order::gradient); ++c) {
      const bool is_other = flavours == 2 && expansion.is_other_flavour[basis.layout().entries[c].quantity];
      members[part_of.emplace_back(flavours * basis.sum_of(c) + (is_other ? 1 : 0))].push_back(c);
    }
  }

  /// The d for which Σ_k adjoint(k) δproduct_k = 2 Re(d δM), where amplitude a changes by δM.
  [[nodiscard]] auto direction(std::size_t a, const std::invocable<std::size_t> auto& amplitude,
                               const std::invocable<std::size_t> auto& adjoint) const {
    const auto own = conj(amplitude(a)) * adjoint(a % flavours);
    if (flavours == 1) return own;
    return multiply_add(complex(0.5 * adjoint(2), (a % 2 == 0 ? 0.5 : -0.5) * adjoint(3)), conj(amplitude(a ^ 1U)),
                        own);
  }

  /// Calls add(k, δproduct_k) for this change of amplitude a. The products are half of what all amplitudes do with
  /// themselves as the changes.
  template <real_number Real>
  void for_each_change(std::size_t a, const std::invocable<std::size_t> auto& amplitude, const complex<Real>& change,
                       const std::invocable<std::size_t, Real> auto& add) const {
    add(a % flavours, 2.0 * (conj(change) * amplitude(a)).re);
    if (flavours == 1) return;
    const complex<Real> crossed = conj(change) * amplitude(a ^ 1U);
    add(2, crossed.re);
    add(3, a % 2 == 0 ? crossed.im : -crossed.im);
  }
};

/// One for each thread. The calls are of the block of the last `evaluate`.
class amplitude_products {
 public:
  amplitude_products(const model_point& point, std::size_t count)
      : point_(&point),
        basis_(&point.expansion->basis),
        parts_(*point.expansion, count),
        scratch_(*basis_),
        products_(count),
        amplitudes_(parts_.members.size() * basis_->states()) {}

  /// It fetches the `next` block meanwhile.
  [[gnu::flatten]] std::span<const column> evaluate(const cached_block& block, const cached_block& next) {
    functions_ = basis_->functions(point_->shapes, block, scratch_);
    basis_->products().prefetch_kinematics(next);
    ahead_ = {next.stored, basis_->stored_columns()};
    const complex_span coefficients = point_->plain_coefficients();
    for (std::size_t a = 0; a < amplitudes_.size(); ++a) {
      for (std::size_t i = 0; i < packs_per_block; i += tile_size) {
        complex_tile m{};
        for (const std::size_t k : parts_.members[a % parts_.members.size()]) {
          if (k >= coefficients.size()) break;
          fetch_ahead();
          add_to_tile(m, coefficients[k], functions_[k][a / parts_.members.size()], i);
        }
#pragma GCC unroll 8
        for (std::size_t t = 0; t < tile_size; ++t) amplitudes_[a].store(i + t, m[t]);
      }
    }
    std::ranges::fill(products_, column{});
    for (std::size_t a = 0; a < amplitudes_.size(); ++a) add_changes(a, amplitudes_[a], 0.5, products_.data());
    return products_;
  }

  /// Adds Σ_events d f_c, with the directions d: the overlaps of sum_request.hpp.
  [[gnu::flatten]] void add_overlaps(std::span<const column* const> adjoints, std::span<complex<pack>> overlaps) {
    for (std::size_t a = 0; a < amplitudes_.size(); ++a) {
      for (std::size_t i = 0; i < packs_per_block; i += tile_size) {
        complex_tile d;  // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 8
        for (std::size_t t = 0; t < tile_size; ++t) {
          d[t] = parts_.direction(
              a, [&](std::size_t b) { return amplitudes_[b].load(i + t); },
              [&](std::size_t k) { return adjoints[k]->load(i + t); });
        }
        for (const std::size_t c : parts_.members[a % parts_.members.size()]) {
          fetch_ahead();
          add_overlap(overlaps[c], d, functions_[c][a / parts_.members.size()], i);
        }
      }
    }
  }

  /// Whatever of the next block has not been fetched yet.
  void fetch_the_rest() {
    while (!ahead_.empty()) fetch_ahead();
  }

  /// The derivative of product k by parameters[j] is at j · products + k.
  [[gnu::flatten]] std::span<const column> slopes(const std::vector<std::size_t>& parameters) {
    slopes_.assign(parameters.size() * products_.size(), column{});
    for (const auto& [by, coefficient, function] : point_->expansion->first_derivatives) {
      const complex<pack> factor = broadcast(point_->coefficients[coefficient]);
      column* own = &slopes_[index_in(parameters, static_cast<std::size_t>(by.first)) * products_.size()];
      for (std::size_t state = 0; state < basis_->states(); ++state) {
        complex_column change;  // NOLINT(cppcoreguidelines-pro-type-member-init)
        for (std::size_t i = 0; i < packs_per_block; ++i) change.store(i, factor * functions_[function][state].load(i));
        add_changes(state * parts_.members.size() + parts_.part_of[function], change, 1, own);
      }
    }
    return slopes_;
  }

 private:
  /// Adds `share` times what this change of amplitude a does to the products.
  void add_changes(std::size_t a, const complex_column& change, double share, column* products) const {
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      parts_.for_each_change(
          a, [&](std::size_t b) { return amplitudes_[b].load(i); }, change.load(i),
          [&](std::size_t k, pack more) { products[k].store(i, products[k].load(i) + share * more); });
    }
  }

  /// A tile of the next block's columns, so that the memory is never idle for long.
  void fetch_ahead() {
    if (ahead_.empty()) return;
    prefetch_tile(fetched_ < packs_per_block ? ahead_.front().re : ahead_.front().im, fetched_ % packs_per_block);
    fetched_ = (fetched_ + tile_size) % (2 * packs_per_block);
    if (fetched_ == 0) ahead_ = ahead_.subspan(1);
  }

  const model_point* point_;
  const amplitude_basis* basis_;
  flavour_parts parts_;
  amplitude_basis::workspace scratch_;
  function_columns functions_;
  std::vector<column> products_;
  std::vector<complex_column> amplitudes_;
  std::vector<column> slopes_;
  std::span<const complex_column> ahead_;
  std::size_t fetched_ = 0;  // packs of its first column
};

}  // namespace amp::detail
