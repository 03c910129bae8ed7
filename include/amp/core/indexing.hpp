// Looking things up in short lists.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace amp::detail {

/// The entries at these indices, in their order.
template <class T>
std::vector<T> entries_at(const std::vector<T>& all, const std::vector<std::size_t>& indices) {
  std::vector<T> some;
  some.reserve(indices.size());
  for (const std::size_t i : indices) some.push_back(all[i]);
  return some;
}

/// Of the first entry whose `key` equals `value`, or the list's size if there is none.
template <class T, class Key = std::identity>
std::size_t index_in(const std::vector<T>& list, const auto& value, Key key = {}) {
  return std::ranges::find(list, value, key) - list.begin();
}

template <class T, class Key = std::identity>
bool contains(const std::vector<T>& list, const auto& value, Key key = {}) {
  return index_in(list, value, key) < list.size();
}

/// The index of `item` in `list`, to which it is added if it is new.
template <class T>
std::size_t find_or_add(std::vector<T>& list, const T& item) {
  const std::size_t index = index_in(list, item);
  if (index == list.size()) list.push_back(item);
  return index;
}

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// What `function`, which may be a member, gives for each entry.
template <class T, std::invocable<const T&> Function>
auto mapped(const std::vector<T>& list, Function function) {
  std::vector<std::decay_t<std::invoke_result_t<Function, const T&>>> results;
  results.reserve(list.size());
  for (const T& entry : list) results.push_back(std::invoke(function, entry));
  return results;
}

}  // namespace amp::detail
