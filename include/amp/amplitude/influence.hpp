// The error that a finite sample gives a sum: each event moves it by its influence v, so its covariance is Σ v vᵀ.
// An event that is in several lists, as when two samples share their Monte Carlo, moves them together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/amplitude/event_cache.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/process_group.hpp>
#include <amp/core/scaled_eigensystem.hpp>

namespace amp::detail {

struct influence_list {
  real_matrix values;      ///< A row for each event.
  real_vector identities;  ///< As in event_identity.hpp. Where a row is a pair, those of the tags follow.
  /// Below 1 for an event that also stands for others. Every list takes an event if its one lot is below its chance.
  real_vector chances;
  std::string band = {};  ///< If the rows are the slices of a band in a background's histogram: where that is.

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

/// The identity and the row of each event that has an influence, in the order of the identities.
inline std::vector<std::pair<double, std::size_t>> by_identity(const influence_list& list) {
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t e = 0; e < list.identities.size(); ++e) {
    if (list.identities[e] != 0) order.emplace_back(list.identities[e], e % list.chances.size());
  }
  std::ranges::sort(order);
  return order;
}

/// The covariance of a sum of `size` numbers.
inline real_matrix covariance_of(const std::vector<influence_list>& lists, std::size_t size) {
  real_matrix total(size, size);
  std::vector<std::vector<std::pair<double, std::size_t>>> orders;
  for (const influence_list& list : lists) {
    row_pairs pairs(list.chances.size());
    for (std::size_t e = 0; e < pairs.size(); ++e) pairs[e] = {e, e};
    total += influence_products(list, list, pairs);
    if (lists.size() == 1) break;

    orders.push_back(by_identity(list));
    for (std::size_t earlier = 0; earlier + 1 < orders.size(); ++earlier) {
      pairs.clear();
      auto own = orders.back().begin();
      for (const auto& [identity, row] : orders[earlier]) {
        while (own != orders.back().end() && own->first < identity) ++own;
        if (own != orders.back().end() && own->first == identity) pairs.emplace_back(row, (own++)->second);
      }
      const real_matrix shared = influence_products(lists[earlier], list, pairs);
      (total += shared) += transposed(shared);
    }
  }
  if (lists.size() < 2) return total;
  // Where the lists' influences cancel, the estimate can fall just below 0.
  const real_matrix root = root_of(total);
  return product(root, transposed(root));
}

}  // namespace amp::detail
