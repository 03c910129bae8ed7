#pragma once

#include <algorithm>

#include <amp/report/page.hpp>
#include <amp/report/result_json.hpp>
#include <amp/report/section.hpp>

namespace amp::detail {

AMP_INLINE std::string terminal_text(const std::vector<section>& sections) {
  std::string text;
  for (const section& each : sections) {
    text += each.lead;
    for (const table& content : each.tables) text += content.text();
    text += notes_text(each.notes);
  }
  return text;
}

AMP_INLINE std::string json_text(const document& content) {
  json out{{"format", result_format}, {"amp_version", version}};
  std::vector<std::string> notes;
  for (const section& each : content.sections) {
    if (each.write) each.write(out);
    for (const std::string& note : each.notes) find_or_add(notes, note);
  }
  if (!out.contains("title")) out["notes"] = notes;  // a sheet of measurements has none
  return text_of(out);
}

inline void add_to_page(report_page& page, const section& each) {
  if (!each.title.empty()) page.heading(each.title);
  for (const std::string& line : lines_in(each.lead)) page.paragraph(line, each.is_failure ? "failure" : "plain");
  for (const std::string& note : each.notes) page.paragraph("Note: " + note + ".", "note");
  for (const table& own : each.tables) page.add(own);
  if (each.figures) page.add(each.figures());
  if (!each.caption.empty()) page.paragraph(each.caption, "caption");
  if (each.listing) page.listing(each.listing());
}

AMP_INLINE report_files page_of(const document& content) {
  report_page page;
  json histograms{{"format", 1}};
  for (const bool is_appendix : {false, true}) {
    for (const section& each : content.sections) {
      if (static_cast<bool>(each.listing) != is_appendix) continue;
      add_to_page(page, each);
      if (each.histograms) each.histograms(histograms);
    }
  }
  if (histograms.size() > 1) page.attach("histograms.json", text_of(histograms, -1));
  return std::move(page).finish(content.title);
}

}  // namespace amp::detail
