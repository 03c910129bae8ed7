// The tables and figures of a result as JSON, for a host that shows them in its own way.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include <amp/report/section.hpp>

namespace amp::detail {

inline json tables_json(const document& content) {
  json all{{"title", content.title}, {"sections", json::array()}};
  for (const section& each : content.sections) {
    json tables = json::array();
    for (const table& own : each.tables) {
      if (!own.rows.empty() && own.where != shown::on_the_page) tables.push_back(own.html());
    }
    all["sections"].push_back(
        {{"lead", each.lead}, {"is_failure", each.is_failure}, {"notes", each.notes}, {"tables", tables}});
  }
  return all;
}

inline json frame_json(const framed_area& frame) {
  const auto axis_json = [](const framed_axis& axis) -> json {
    return {{"low", axis.low},
            {"high", axis.high},
            {"title", axis.title},
            {"has_ticks", axis.has_ticks},
            {"numbered", axis.numbered}};
  };
  const auto [left, top, width, height] = frame.area;
  return {{"area", std::array{left, top, width, height}}, {"x", axis_json(frame.x)}, {"y", axis_json(frame.y)}};
}

inline json mark_json(const mark& each) {
  return {{"kind", std::array{"curve", "dots", "cell", "text"}.at(static_cast<std::size_t>(each.kind))},
          {"points", each.points},
          {"colour", each.colour},
          {"size", each.size},
          {"dashes", each.dashes},
          {"fill", each.fill},
          {"words", each.words},
          {"anchor", each.anchor},
          {"angle", each.angle},
          {"is_clipped", each.is_clipped}};
}

inline json figures_json(const document& content) {
  json all = json::array();
  for (const section& each : content.sections) {
    for (const figure& own : each.figures ? each.figures() : std::vector<figure>{}) {
      all.push_back({{"name", own.file_name},
                     {"title", own.title},
                     {"width", own.parts.width},
                     {"height", own.parts.height},
                     {"frames", mapped(own.parts.frames, frame_json)},
                     {"marks", mapped(own.parts.marks, mark_json)},
                     {"outline", own.parts.outline}});
    }
  }
  return all;
}

}  // namespace amp::detail
