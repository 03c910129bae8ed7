// Delimited text as a table. It is read forwards only, so a pipe will do.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <amp/io/joined_names.hpp>
#include <amp/io/text_preamble.hpp>
#include <amp/io/unnamed_columns.hpp>

namespace amp::detail {

class text_rows final : public row_source {
 public:
  text_rows(std::unique_ptr<std::istream> stream, const std::string& file, const reaction& process,
            const event_format& format)
      : file_(file), reader_(std::move(stream), file) {
    const text_lines start = reader_.peek(limits::lines_before_the_events + 100);
    form_ = text_preamble(start, file, process, format).form();
    if (form_.lines.empty())
      throw input_error(file + (start.lines.empty() ? ": the file is empty"
                                                    : ": there are no events: no line holds a header or numbers"));
    reader_.take(form_.skipped_lines, [](std::string_view) { return true; });
    first_ = take();
    settle_decimal_mark();
    joins_particles = form_.lines.size() > 1;
    names = joins_particles ? joined_names(format.columns.size() == form_.names.size() ? format.columns : form_.names,
                                           process.size())
                            : form_.names;
    if (form_.lines.size() > process.size()) name_the_single_number(process.size());
  }

  raw_rows first_rows(const column_list& columns) override { return decode(*first_, columns, false); }

  row_decoder next(const column_list& columns) override {
    text_lines text = first_ ? std::move(*first_) : take();
    first_.reset();
    if (text.lines.empty()) return {};
    return [this, &columns, text = std::move(text)] { return decode(text, columns, true); };
  }

 private:
  text_lines take() {
    return reader_.take(chunk_size * form_.lines.size(),
                        [&](std::string_view line) { return holds_values(line) && line != form_.header; });
  }

  /// A line of its own is the event's weight, unless it counts the events or their particles.
  void name_the_single_number(std::size_t particles) {
    const std::size_t place = form_.lines.front() == 1 ? 0 : names.size();
    names.insert(names.begin() + static_cast<std::ptrdiff_t>(place), "weight");
    const auto values = first_rows({place}).columns[place];
    if (values.size() > 1 && (is_index(values) || (is_constant(values) && values[0] == static_cast<double>(particles))))
      names[place] = "_";
  }

  /// The first line with several fractions settles it for the whole file: a comma in a weight alone could group
  /// thousands.
  void settle_decimal_mark() {
    std::vector<std::string_view> fields;
    for (std::size_t i = 0; i < first_->lines.size(); ++i) {
      split_fields((*first_)[i], form_.delimiter, fields);
      const auto count = [&](char mark) {
        return std::ranges::count_if(fields, [&](std::string_view field) {
          return field.find(mark) != std::string_view::npos && parse_number(field, mark);
        });
      };
      if (count('.') + count(',') < 2) continue;
      decimal_mark_ = count(',') > count('.') ? ',' : '.';
      return;
    }
  }

  [[nodiscard]] raw_rows decode(const text_lines& text, const column_list& columns, bool strict) const {
    const std::size_t lines = form_.lines.size();
    raw_rows raw(text.lines.size() / lines, 0, names.size(), columns);
    std::vector<std::string_view> fields;
    for (std::size_t i = 0, first_column = 0; i < text.lines.size(); ++i) {
      const std::size_t event = i / lines;
      const std::size_t expected = form_.lines[i % lines];
      const std::size_t row = text.lines[i].number;
      split_fields(text[i], form_.delimiter, fields);
      check_field_count(fields, expected, row);
      if (event == raw.size()) continue;
      if (i % lines == 0) {
        raw.rows[event] = row;
        first_column = 0;
      }
      for (const std::size_t c : columns) {
        if (c - first_column >= expected) continue;  // in another line
        const auto value = parse_number(fields[c - first_column], decimal_mark_);
        if (!value && strict) refuse_field(fields[c - first_column], c, row);
        raw.columns[c][event] = value.value_or(NAN);
      }
      first_column += expected;
    }
    if (const std::size_t left = text.lines.size() % lines; left > 0) {
      throw error_at_row(file_, text.lines.back().number,
                         fmt::format("the file ends after {} of an event's {} lines, taken as one particle a line; "
                                     "otherwise name its columns with --columns",
                                     left, lines));
    }
    return raw;
  }

  /// Empty fields at the end of a line do not count.
  void check_field_count(const std::vector<std::string_view>& fields, std::size_t expected, std::size_t row) const {
    std::size_t filled = fields.size();
    while (filled > expected && fields[filled - 1].empty()) --filled;
    if (filled == expected) return;
    const bool has_names = !form_.names[0].empty() || !form_.names.back().empty();
    const char* of_one_line = has_names ? "the header" : "the first row";
    const char* pattern = form_.lines.size() > 1 ? "this line of an event" : of_one_line;
    throw error_at_row(file_, row, fmt::format("there are {} fields, and {} has {}", filled, pattern, expected));
  }

  [[noreturn]] void refuse_field(std::string_view field, std::size_t c, std::size_t row) const {
    const std::string column = names[c].empty() ? fmt::format("column {}", c + 1) : "the column '" + names[c] + "'";
    throw error_at_row(
        file_, row,
        field.empty() ? column + " is empty" : fmt::format("'{}' in {} is not a number", field.substr(0, 40), column));
  }

  std::string file_;
  line_reader reader_;
  text_form form_;
  std::optional<text_lines> first_;
  char decimal_mark_ = '.';
};

}  // namespace amp::detail
