// A line that starts as a comment does may still be a row: "# of single tags,3.0,1", or one whose first cell is "#1".
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <amp/core/fields.hpp>

namespace amp::detail {

enum class marked_line : std::uint8_t {
  comment,
  commented_row,  ///< Numbers that someone has switched off.
  row,
  doubtful
};

/// Of a line without values, in a table whose rows have `count` fields.
inline marked_line kind_of_marked(std::string_view line, char delimiter, std::size_t count) {
  line = trimmed(line);
  const bool is_quoted = line.starts_with('"');
  const std::size_t mark = is_quoted ? 1 : 0;
  if (count < 2 || line.find_first_of("#%") != mark) return marked_line::comment;
  const std::string_view rest = line.substr(std::min(line.find_first_not_of("#%", mark), line.size()));
  std::vector<std::string_view> fields;
  split_fields(delimiter == blanks && rest.starts_with(' ') && !is_quoted ? rest : line, delimiter, fields);
  while (fields.size() > count && fields.back().empty()) fields.pop_back();
  const auto is_number = [](std::string_view field) { return parse_number(field) || parse_number(field, ','); };
  if (fields.size() != count ||
      2 * std::ranges::count_if(std::span(fields).subspan(1), is_number) < std::ssize(fields) - 1)
    return marked_line::comment;
  if (is_quoted || rest.starts_with(" of ")) return marked_line::row;
  const std::string_view first =
      trimmed(fields[0].substr(std::min(fields[0].find_first_not_of("#%"), fields[0].size())));
  const bool is_switched_off =
      is_number(first) && (rest.starts_with(' ') || first.find_first_of(".,") != std::string_view::npos);
  return is_switched_off ? marked_line::commented_row : marked_line::doubtful;
}

}  // namespace amp::detail
