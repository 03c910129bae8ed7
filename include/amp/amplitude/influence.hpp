// The error that a finite sample gives a sum: each event moves it by its influence v, so its covariance is Σ v vᵀ.
// An event that is in several lists, as when two samples share their Monte Carlo, moves them together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/amplitude/event_cache.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/process_group.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/model/gram.hpp>

namespace amp::detail {

struct influence_list {
  real_matrix values;      ///< A row for each event.
  real_vector identities;  ///< As in event_identity.hpp. Where a row is a pair, those of the tags follow.
  /// Below 1 for an event that also stands for others. Every list takes an event if its one lot is below its chance.
  real_vector chances;
  std::string band = {};  ///< If the rows are the slices of a band in a background's histogram: where that is.
  double shared = 1;      ///< It multiplies the covariance with other lists.

  /// Without its values. `chances` is empty if the events stand for no others.
  static influence_list blank(const event_cache& events, const real_vector& chances, std::size_t size) {
    influence_list list{real_matrix(events.blocks.size() * block_size, size), {}, chances};
    for (const cached_block& block : events.blocks) {
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        const bool counts = block.weight == nullptr || block.weight->lanes[lane] != 0;
        list.identities.push_back(counts ? block.identity->lanes[lane] : 0);
      }
    }
    list.chances.resize(list.identities.size(), 1);
    return list;
  }

  void store(std::size_t first_row, std::size_t col, pack value) {
    value.lanes.store_unaligned(&values(first_row, col));
  }

  /// With the events of all the processes.
  [[nodiscard]] influence_list gathered(const process_group& processes) && {
    if (processes.is_alone()) return std::move(*this);
    const auto of_all = [&](real_span own) {
      real_vector all;
      for (const real_vector& share : processes.gather(real_vector(own.begin(), own.end())))
        all.insert(all.end(), share.begin(), share.end());
      return all;
    };
    influence_list whole{{}, of_all(identities), of_all(chances)};
    whole.values = real_matrix(whole.chances.size(), values.cols());
    for (std::size_t c = 0; c < values.cols(); ++c)
      std::ranges::copy(of_all(values.col(c)), whole.values.col(c).begin());
    return whole;
  }
};

using row_pairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// Σ v_a v_bᵀ over these pairs of rows, each over the chance that both lists have it.
inline real_matrix influence_products(const influence_list& a, const influence_list& b, const row_pairs& pairs) {
  constexpr std::size_t batch = 120;  // stays in the cache
  const std::size_t size = a.values.cols();
  real_matrix total(size, size);
  real_matrix left;
  real_matrix right;
  real_vector stands_for(batch);
  for (std::size_t first = 0; first < pairs.size(); first += batch) {
    const auto some = std::span(pairs).subspan(first, std::min(batch, pairs.size() - first));
    if (left.rows() != some.size()) right = left = real_matrix(some.size(), size);
    for (std::size_t r = 0; r < some.size(); ++r)
      stands_for[r] = 1 / std::min(a.chances[some[r].first], b.chances[some[r].second]);
    for (std::size_t c = 0; c < size; ++c) {
      for (std::size_t r = 0; r < some.size(); ++r) {
        left(r, c) = stands_for[r] * a.values(some[r].first, c);
        right(r, c) = b.values(some[r].second, c);
      }
    }
    as_eigen(total).noalias() += as_eigen(left).transpose().lazyProduct(as_eigen(right));
  }
  return total;
}

/// Σ v vᵀ over the rows, each over its chance.
inline real_matrix own_products(const influence_list& list) {
  const std::size_t size = list.values.cols();
  std::vector<complex_column> columns((size + 1) / 2);
  const auto pointers = mapped(columns, [](const complex_column& each) { return &each; });
  gram_sum gram;
  gram.reset(columns.size());
  for (std::size_t first = 0; size > 0 && first < list.chances.size(); first += block_size) {
    const std::size_t count = std::min(block_size, list.chances.size() - first);
    column stands_for{};
    for (std::size_t lane = 0; lane < count; ++lane) stands_for.lanes[lane] = 1 / list.chances[first + lane];
    for (std::size_t c = 0; c < size; ++c)
      std::copy_n(&list.values.col(c)[first], count,
                  (c % 2 == 0 ? columns[c / 2].re : columns[c / 2].im).lanes.begin());
    gram.add(pointers, &stands_for);
  }
  std::vector<std::size_t> wanted(size);
  std::iota(wanted.begin(), wanted.end(), 0);
  return submatrix(gram.total(), wanted);
}

/// The rank and the row of each event that has an influence, in the order of the ranks.
inline std::vector<std::pair<std::uint64_t, std::size_t>> by_identity(const influence_list& list) {
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  for (std::size_t e = 0; e < list.identities.size(); ++e) {
    if (list.identities[e] != 0) order.emplace_back(rank_of(list.identities[e]), e % list.chances.size());
  }
  if (!std::ranges::is_sorted(order)) std::ranges::sort(order);  // a spread_sample is
  return order;
}

/// The covariance of a sum of `size` numbers.
inline real_matrix covariance_of(const std::vector<influence_list>& lists, std::size_t size) {
  real_matrix total(size, size);
  std::vector<std::vector<std::pair<std::uint64_t, std::size_t>>> orders;
  for (const influence_list& list : lists) {
    total += own_products(list);
    if (lists.size() == 1) break;

    orders.push_back(by_identity(list));
    for (std::size_t earlier = 0; earlier + 1 < orders.size(); ++earlier) {
      row_pairs pairs;
      auto own = orders.back().begin();
      for (const auto& [identity, row] : orders[earlier]) {
        while (own != orders.back().end() && own->first < identity) ++own;
        if (own != orders.back().end() && own->first == identity) pairs.emplace_back(row, (own++)->second);
      }
      if (pairs.empty()) continue;
      real_matrix shared = influence_products(lists[earlier], list, pairs);
      as_eigen(shared) *= lists[earlier].shared * list.shared;
      (total += shared) += transposed(shared);
    }
  }
  if (lists.size() < 2) return total;
  // Where the lists' influences cancel, the estimate can fall just below 0.
  const real_matrix root = root_of(total);
  return product(root, transposed(root));
}

}  // namespace amp::detail
