// The fields of a line of delimited text.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace amp::detail {

/// As a delimiter, any run of spaces and tabs.
inline constexpr char blanks = ' ';

constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Those that end in a line break, without it.
inline std::vector<std::string> lines_in(const std::string& text) {
  std::vector<std::string> lines;
  for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1)
    lines.push_back(text.substr(start, end - start));
  return lines;
}

/// Splits a line into `fields`, without their outer spaces and quotes. A quoted field may hold the delimiter.
inline void split_fields(std::string_view line, char delimiter, std::vector<std::string_view>& fields) {
  fields.clear();
  if (delimiter == blanks) line = trimmed(line);
  for (std::size_t start = 0; start <= line.size();) {
    while (start < line.size() && is_space(line[start]) && (delimiter == blanks || line[start] != delimiter)) ++start;
    std::size_t unquoted = start;
    while (unquoted < line.size() && line[unquoted] == '"')
      unquoted = std::min(line.find('"', unquoted + 1), line.size() - 1) + 1;
    const std::size_t end = std::min(
        delimiter == blanks ? line.find_first_of(" \t", unquoted) : line.find(delimiter, unquoted), line.size());
    std::string_view field = trimmed(line.substr(start, end - start));
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
      field = trimmed(field.substr(1, field.size() - 2));
    fields.push_back(field);
    start = end + 1;
  }
}

/// Such as #DIV/0! or #N/A, also in the usual other languages.
constexpr bool is_spreadsheet_error(std::string_view cell) {
  constexpr std::array<std::string_view, 7> without_mark{"#N/A",  "#NV",    "#N/D",     "#NAME?",
                                                         "#NOM?", "#NOME?", "#¿NOMBRE?"};
  const bool shouts =
      cell.size() > 3 && cell.ends_with('!') && std::ranges::none_of(cell, [](char c) { return c >= 'a' && c <= 'z'; });
  return shouts || std::ranges::count(without_mark, cell) != 0;
}

/// A line that starts with #, % or // is a comment, unless # starts a spreadsheet's error (#N/A, #DIV/0!, ####) in the
/// first cell of a row of numbers. Skipping such a row would lose an event unnoticed.
constexpr bool is_comment(std::string_view line) {
  if (line.starts_with("//") || line.starts_with("```") || line.starts_with('%')) return true;
  if (!line.starts_with('#')) return false;
  constexpr std::string_view number_starts = "0123456789+-.";
  const std::size_t cell_end = line.find_first_of(",;|\t\r \"");
  if (is_spreadsheet_error(line.substr(0, cell_end))) return false;
  if (cell_end == 1 || cell_end == std::string_view::npos || number_starts.find(line[1]) != std::string_view::npos)
    return true;
  const std::string_view rest = line.substr(cell_end);
  const auto digits = std::ranges::count_if(rest, [](char c) { return c >= '0' && c <= '9'; });
  return digits < 11 || 3 * digits < std::ssize(rest);
}

/// Blank lines, lines of empty fields, and comments hold no event.
constexpr bool holds_values(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t\r,;|\"");
  return first != std::string_view::npos && !is_comment(line.substr(first));
}

/// The whole field as a number, with a point or a comma as its decimal mark.
inline std::optional<double> parse_number(std::string_view field, char decimal_mark = '.') {
  std::array<char, 64> copy;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  if (decimal_mark != '.') {
    if (field.size() > copy.size() || field.find('.') != std::string_view::npos) return {};
    field = {copy.begin(), std::ranges::replace_copy(field, copy.begin(), decimal_mark, '.').out};
  }
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error == std::errc{} && end == field.data() + field.size()) return value;
  // Fortran writes 1.5D-01, and typeset tables have a minus sign of their own.
  constexpr std::string_view minus = "−";
  if (field.size() > copy.size()) return {};
  if (field.starts_with(minus)) return parse_number("-" + std::string(field.substr(minus.size())));
  if (error != std::errc{} || (*end != 'D' && *end != 'd')) return {};
  return parse_number(std::string(field).replace(end - field.data(), 1, "e"));
}

/// A user's text as one CSV field. A leading apostrophe keeps a spreadsheet from running it as a formula, and amp from
/// trimming it. Quotes keep it from being a comment.
inline std::string csv_field(std::string text) {
  if (text.find_first_of("=+-@\t\r' ") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos && text.find_first_of("#%/`;|") != 0) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

/// The text of a field that split_fields has found: without that apostrophe, and with single quotation marks.
inline std::string text_in(std::string_view field) {
  if (field.starts_with('\'') && field.find_first_of("=+-@\t\r' ", 1) == 1) field.remove_prefix(1);
  std::string text;
  for (std::size_t k = 0; k < field.size(); k += field.substr(k, 2) == R"("")" ? 2 : 1) text += field[k];
  return text;
}

}  // namespace amp::detail
