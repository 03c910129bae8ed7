#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <vector>

namespace amp::detail {

/// A counting sort of indices, in linear time. Those of one bucket keep their order.
void sort_by_bucket(std::vector<std::size_t>& indices, std::size_t buckets,
                    const std::invocable<std::size_t> auto& bucket_of) {
  std::vector<std::size_t> own(indices.size());
  std::ranges::transform(indices, own.begin(), bucket_of);
  std::vector<std::size_t> starts(buckets + 1);
  for (const std::size_t bucket : own) ++starts[bucket + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::size_t k = 0; const std::size_t index : std::vector(indices)) indices[starts[own[k++]]++] = index;
}

}  // namespace amp::detail
