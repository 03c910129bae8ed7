#pragma once

#include <fstream>
#include <sstream>
#include <vector>

#include <amp/core/output_file.hpp>
#include <amp/report/report.hpp>

namespace amp {
namespace detail {

/// Those that the page of this name lists, if there is one.
inline std::vector<std::string> extras_of(const std::filesystem::path& page) {
  std::vector<std::string> names;
  if (std::error_code absent; !is_regular_file(page, absent)) return names;
  std::ifstream text(page);
  for (std::string line; std::getline(text, line) && line != "</head>";) {
    std::istringstream list(line.starts_with(file_list_start) ? line.substr(file_list_start.size()) : "");
    for (std::string name; std::getline(list, name, '/') && !list.eof();) names.push_back(name);
  }
  return names;
}

}  // namespace detail

AMP_INLINE void write_report(const std::filesystem::path& page, const report_files& files) {
  const auto folder = report_folder(page);
  std::error_code fault;
  for (const std::string& name : detail::extras_of(page)) {
    if (!files.extras.contains(name) && is_regular_file(folder / name, fault)) remove(folder / name);
  }
  detail::write_whole(page, files.page);
  if (!is_regular_file(page)) return;
  create_directory(folder, fault);
  if (fault) throw input_error("cannot make " + folder.string() + ": " + fault.message());
  for (const auto& [name, content] : files.extras) detail::write_whole(folder / name, content);
}

}  // namespace amp
