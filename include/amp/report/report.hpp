// One HTML page that needs nothing beside itself, and its plots and tables as files of their own.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <amp/core/config.hpp>

namespace amp {

/// A report, not yet written.
struct report_files {
  std::string page;
  /// By file name: an SVG for each plot, a LaTeX `tabular` for each table, and histograms.json.
  std::map<std::string, std::string> extras;
};

/// Where the extras of "fit.html" go: "fit-files".
inline std::filesystem::path report_folder(std::filesystem::path page) { return page.replace_extension() += "-files"; }

/// It removes the extras of an earlier report of this name that the new one lacks.
AMP_INLINE void write_report(const std::filesystem::path& page, const report_files& files);

namespace detail {

/// In a page's head. The names of its extras follow, each with a / behind it.
inline constexpr std::string_view file_list_start = R"(<meta name="amp-files" content=")";

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/report/report.ipp>
#endif
