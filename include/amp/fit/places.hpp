#pragma once

#include <cstddef>
#include <vector>

namespace amp::detail {

/// The entries at these places, in their order.
template <class T>
std::vector<T> entries_at(const std::vector<T>& all, const std::vector<std::size_t>& places) {
  std::vector<T> some;
  some.reserve(places.size());
  for (const std::size_t i : places) some.push_back(all[i]);
  return some;
}

}  // namespace amp::detail
