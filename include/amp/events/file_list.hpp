#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <glob.h>

#include <amp/core/error.hpp>

namespace amp::detail {

struct listed_file {
  std::string path;
  std::string tree = {};
};

/// The files of "a.csv", "a.root:tree", "a.npz:array", "a.root,b.root" or "run*.root". A file that has the very name
/// comes first.
inline std::vector<listed_file> files_in(const std::string& list) {
  std::error_code ignored;
  if (std::filesystem::exists(list, ignored)) return {{list}};
  std::vector<listed_file> files;
  for (std::size_t start = 0, end = 0; start <= list.size(); start = end + 1) {
    end = std::min(list.find(',', start), list.size());
    listed_file entry{list.substr(start, end - start)};
    for (const std::string_view mark : {".root:", ".npz:"}) {
      if (const std::size_t at = entry.path.rfind(mark); at != std::string::npos)
        entry = {entry.path.substr(0, at + mark.size() - 1), entry.path.substr(at + mark.size())};
    }
    glob_t matches{};
    glob(entry.path.c_str(), GLOB_NOCHECK, nullptr, &matches);  // NOLINT(concurrency-mt-unsafe)
    for (std::size_t k = 0; k < matches.gl_pathc; ++k) files.push_back({matches.gl_pathv[k], entry.tree});
    globfree(&matches);
  }
  std::vector<std::string> seen;
  for (const auto& [path, tree] : files)
    seen.push_back(std::filesystem::weakly_canonical(path, ignored).string() + ':' + tree);
  std::ranges::sort(seen);
  if (const auto twice = std::ranges::adjacent_find(seen); twice != seen.end())
    throw input_error(list + ": it names " + twice->substr(0, twice->rfind(':')) + " twice");
  if (files.empty()) files.push_back({list});
  return files;
}

}  // namespace amp::detail
