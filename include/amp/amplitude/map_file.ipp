#pragma once

#include <cstddef>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/map_file.hpp>
#include <amp/amplitude/root_map.hpp>
#include <amp/core/json_file.hpp>
#include <amp/core/named_files.hpp>

namespace amp {
namespace detail {

/// `key` names the nested lists, of which `lists` is one at this level.
inline void append_entries(std::vector<double>& entries, const json& lists, const char* key, const binned_map& map,
                           std::size_t level = 0) {
  if (level == map.axes.size()) return entries.push_back(lists.get<double>());
  const map_axis& axis = map.axes[level];
  if (!lists.is_array() || lists.size() + 1 != axis.edges.size()) {
    throw input_error(fmt::format("the axis {} has {} edges, so level {} of '{}' needs lists of {}", axis.variable,
                                  axis.edges.size(), level + 1, key, std::ssize(axis.edges) - 1));
  }
  for (const json& inner : lists) append_entries(entries, inner, key, map, level + 1);
}

AMP_INLINE binned_map json_map(const std::filesystem::path& path, const std::string* text) {
  binned_map map;
  const auto take = [&](const json& saved) {
    for (const auto& axis : saved.at("axes"))
      map.axes.push_back({axis.at("variable").get<std::string>(), axis.at("edges").get<std::vector<double>>()});
    append_entries(map.values, saved.at("values"), "values", map);
    if (saved.contains("variances")) append_entries(map.variances, saved["variances"], "variances", map);
    map.order = saved.value("order", "");
    map.interpolate = saved.value("interpolate", true);
  };
  read_json(path, "a map with 'axes' and 'values'", take, text);
  return map;
}

}  // namespace detail

AMP_INLINE binned_map map_file(const std::filesystem::path& path) {
  detail::named_files::add(path.string());
  if (path.extension() == ".root" || path.string().find(".root:") != std::string::npos) {
    const std::vector<detail::listed_file> files = detail::files_in(path.string());
    if (files.size() > 1) throw input_error(path.string() + ": a map is one histogram of one file");
    return detail::root_map(files[0]);
  }
  return detail::json_map(path, nullptr);
}

}  // namespace amp
