// One part of a result. The JSON, the terminal, the LaTeX tables and the page are all made from a list of these.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <amp/core/json_file.hpp>
#include <amp/report/report.hpp>
#include <amp/report/svg.hpp>
#include <amp/report/table.hpp>

namespace amp::detail {

/// What takes time to make is a function, and is called only for the outputs that need it. Those functions may refer to
/// the results that the section was made from, which must then outlive it.
struct section {
  std::string title = {};                 ///< Its heading on the page. Without one it goes on under the last.
  std::function<void(json&)> write = {};  ///< Adds its keys to the result file.
  std::vector<table> tables = {};
  std::vector<std::string> notes = {};
  std::function<std::vector<figure>()> figures = {};
  std::string caption = {};                    ///< Of the figures.
  std::function<void(json&)> histograms = {};  ///< Adds the numbers behind them to histograms.json.
  std::string lead = {};                       ///< Lines that come before all else.
  bool is_failure = false;                     ///< The lead says that something went wrong.
  bool takes_systematics = false;              ///< Its tables will change once the systematic errors are known.
  std::function<std::string()> listing = {};   ///< Plain text, which moves the section to the end of the page.
};

struct document {
  std::string title;
  std::vector<section> sections;
};

/// A line for each.
inline std::string notes_text(const std::vector<std::string>& notes) {
  std::string text;
  for (const auto& note : notes) text += "Note: " + note + ".\n";
  return text;
}

AMP_INLINE std::string terminal_text(const std::vector<section>& sections);
AMP_INLINE std::string json_text(const document& content);
AMP_INLINE report_files page_of(const document& content);

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/report/section.ipp>
#endif
