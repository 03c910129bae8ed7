#pragma once

#include <cstddef>

#include <fmt/format.h>

#include <amp/io/json_file.hpp>
#include <amp/io/map_file.hpp>

namespace amp {
namespace detail {

inline void append_values(binned_map& map, const json& values, std::size_t level) {
  if (level == map.axes.size()) return map.values.push_back(values.get<double>());
  const map_axis& axis = map.axes[level];
  if (!values.is_array() || values.size() + 1 != axis.edges.size()) {
    throw input_error(fmt::format("the axis {} has {} edges, so level {} of 'values' needs lists of {}", axis.variable,
                                  axis.edges.size(), level + 1, std::ssize(axis.edges) - 1));
  }
  for (const json& inner : values) append_values(map, inner, level + 1);
}

}  // namespace detail

AMP_INLINE binned_map map_file(const std::filesystem::path& path) {
  binned_map map;
  detail::read_json(path, "a map with 'axes' and 'values'", [&](const detail::json& saved) {
    for (const auto& axis : saved.at("axes"))
      map.axes.push_back({axis.at("variable").get<std::string>(), axis.at("edges").get<std::vector<double>>()});
    detail::append_values(map, saved.at("values"), 0);
  });
  return map;
}

}  // namespace amp
