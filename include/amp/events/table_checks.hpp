// What makes a table mean something else than its reader would take it for.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/core/data_table.hpp>
#include <amp/events/column_meanings.hpp>

namespace amp::detail {

/// Other usual names of a wanted column, in lower case.
inline std::vector<std::string> spellings_of(const std::string& name) {
  if (name == "weight") return {"weights"};
  if (name == "count") return {"counts", "entries"};
  if (name == "variance") return {"variances", "sumw2"};
  if (!name.ends_with("error")) return {};
  const std::string stem = lower_case(name.substr(0, name.size() - 5));
  std::vector<std::string> all;
  for (const std::string word : {"err", "errors", "unc", "uncertainty"}) {
    all.push_back(stem + word);
    if (!stem.empty()) all.push_back(word + '_' + stem.substr(0, stem.size() - 1));
  }
  return all;
}

/// Whether each row is a point of one even lattice in these columns, as the centres of a histogram's bins are.
inline bool is_a_lattice(const data_table& table, const std::vector<std::string>& axes) {
  constexpr std::size_t fewest_points = 5;
  double cells = 1;
  for (const std::string& axis : axes) {
    const real_vector& values = table[axis];
    const auto is_even = [](const std::set<double>& points) {
      const double step = (*points.rbegin() - *points.begin()) / static_cast<double>(points.size() - 1);
      return std::ranges::adjacent_find(
                 points, [&](double a, double b) { return std::abs(b - a - step) > 0.1 * step; }) == points.end();
    };
    // A few rows rule out events, so that a large sample is never sorted.
    if (values.size() < fewest_points || values.size() > 1'000'000) return false;
    const std::set<double> first(values.begin(), values.begin() + std::min<std::ptrdiff_t>(std::ssize(values), 64));
    if (!is_even(first)) return false;
    const std::set<double> points(values.begin(), values.end());
    if (!is_even(points)) return false;
    cells *= static_cast<double>(points.size());
  }
  return cells == static_cast<double>(table.size());
}

/// Throws if two rows have the same label and the same numbers in these columns.
inline void refuse_repeated_rows(const data_table& table, const std::vector<std::string>& columns) {
  std::map<std::pair<std::string, real_vector>, std::size_t> seen;
  for (std::size_t r = 0; r < table.size(); ++r) {
    real_vector numbers;
    for (const std::string& name : columns) numbers.push_back(table[name][r]);
    const auto [first, is_new] = seen.try_emplace({table.labels.empty() ? "" : table.labels[r], numbers}, r);
    if (!is_new) throw table.error_at(r, fmt::format("it repeats row {}", table.rows[first->second]));
  }
}

/// The share of a table's events that repeat another; 0 unless that is over 1 % beyond what rounding explains. Rounding
/// makes two events equal as often as it puts them one last digit apart, to either side. It looks at a few thousand
/// events around the median of the first column.
inline double share_of_repeats(const data_table& table) {
  constexpr std::size_t looked_at = 4096;
  constexpr double most_copies = 8;  // more are a marker such as −999, or very coarse rounding
  if (table.size() < 20) return 0;
  const real_vector& x = table.columns[0].values;
  real_vector some;
  for (std::size_t r = 0; r < x.size(); r += x.size() / looked_at + 1) some.push_back(x[r]);
  std::ranges::sort(some);
  const std::size_t reach = std::min(some.size() * looked_at / x.size() / 2 + 1, (some.size() - 1) / 2);
  std::map<real_vector, double> copies;
  std::map<double, double> at_value;
  for (std::size_t r = 0; r < x.size() && copies.size() < 16 * looked_at; ++r) {
    if (x[r] < some[some.size() / 2 - reach] || x[r] > some[some.size() / 2 + reach]) continue;
    real_vector row;
    for (const data_column& each : table.columns) row.push_back(each.values[r]);
    ++copies[row];
    ++at_value[x[r]];
  }
  double digit = HUGE_VAL;
  for (auto b = at_value.begin(), a = b++; b != at_value.end(); a = b++) digit = std::min(digit, b->first - a->first);
  double chance = 0;
  for (auto b = at_value.begin(), a = b++; b != at_value.end(); a = b++)
    chance += b->first - a->first < 2.5 * digit ? a->second * b->second / 2 : 0;
  double events = 0;
  double pairs = 0;
  for (const auto& [row, count] : copies) {
    events += count;
    pairs += count <= most_copies ? count * (count - 1) / 2 : 0;
  }
  const bool is_too_many = at_value.size() >= 10 && pairs > 0.01 * events + 1.5 * chance + 4 * std::sqrt(chance);
  return is_too_many ? 1 - static_cast<double>(copies.size()) / events : 0;
}

}  // namespace amp::detail
