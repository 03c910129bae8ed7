// One HTML page that needs nothing beside itself, and its plots and tables as files of their own.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <amp/io/result_parts.hpp>

namespace amp {

struct report_files {
  std::string page;
  /// By file name: an SVG for each plot, a LaTeX `tabular` for each table, and histograms.json.
  std::map<std::string, std::string> extras;
};

AMP_INLINE report_files make_report(const amplitude_model& model, const result_parts& parts);

/// Where the extras of "fit.html" go: "fit-files".
inline std::filesystem::path report_folder(std::filesystem::path page) { return page.replace_extension() += "-files"; }

/// It removes the extras of an earlier report of this name that the new one lacks.
AMP_INLINE void write_report(const std::filesystem::path& page, const report_files& files);

inline void write_report(const std::filesystem::path& page, const amplitude_model& model, const result_parts& parts) {
  write_report(page, make_report(model, parts));
}

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/report/report.ipp>
#endif
