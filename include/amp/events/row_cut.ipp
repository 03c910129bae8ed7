#pragma once

#include <amp/events/layout_search.hpp>
#include <amp/events/row_cut.hpp>

namespace amp::detail {

AMP_INLINE std::unique_ptr<row_source> rows_passing(std::unique_ptr<row_source> rows,
                                                    const std::vector<std::string>& cuts, const std::string& file,
                                                    const reaction& process, const event_format& format) {
  std::vector<std::string> names = rows->names;
  names.resize(2 * names.size());
  std::vector<condition> conditions;
  in_file(file, [&] {
    const bool is_of_a_line = !rows->particle_lines.empty() && format.columns.size() != rows->names.size();
    const column_names given = is_of_a_line ? column_names(rows->names) : names_after(format, rows->names);
    for (std::size_t c = 0; c < given.size(); ++c) names[given.size() + c] = given[c];
    for (const std::string& each : cuts) conditions.emplace_back(each, names, given.size(), process);
  });
  return std::make_unique<cut_rows>(std::move(rows), std::move(conditions), file);
}

}  // namespace amp::detail
