// Delimited text as a table. It is read forwards only, so a pipe will do.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <istream>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/events/joined_names.hpp>
#include <amp/events/marked_rows.hpp>
#include <amp/events/number_marks.hpp>
#include <amp/events/text_preamble.hpp>
#include <amp/events/unnamed_columns.hpp>

namespace amp::detail {

class text_rows final : public row_source {
 public:
  text_rows(std::unique_ptr<std::istream> stream, const std::string& file, const reaction& process,
            const event_format& format)
      : file_(file), reader_(std::move(stream), file) {
    const text_lines start = reader_.peek(limits::lines_before_the_events + 100);
    form_ = text_preamble(start, file, process, format).form();
    if (start.lines.empty() || trimmed(start.text).find_first_not_of("\"\r\n") == std::string_view::npos)
      throw empty_file(file + ": the file is empty");
    if (form_.lines.empty() && process.size() == 0)
      throw input_error(file + ": no header has the column '" + format.header_names.front() + "'");
    if (form_.lines.empty()) throw input_error(file + ": there are no events: no line holds a header or numbers");
    // The first row may look like a comment, or follow one that is a row.
    std::size_t first = form_.header_lines;
    while (first < form_.skipped_lines && (holds_values(start[first]) || marked(start[first]) == marked_line::comment))
      ++first;
    reader_.take(std::min(first, form_.skipped_lines), [](std::string_view) { return true; });
    first_ = take();
    std::vector<std::string_view> fields;
    for (std::size_t i = 0; i < first_->lines.size() && !marks_.is_certain(); ++i) {
      split_fields((*first_)[i], form_.delimiter, fields);
      marks_.see(fields, process.size() > 0 ? 2 : 1);
    }
    gives_labels = true;
    names = form_.names;
    if (form_.lines.size() > 1)
      join_lines(format.columns.size() == form_.names.size() ? format.columns : form_.names, process.size());
    for (std::size_t i = form_.lines.size() - 1; i + 1 < first_->lines.size(); i += form_.lines.size())
      last_field_lengths_.insert(last_field_length((*first_)[i]));
  }

  raw_rows first_rows(const column_list& columns, std::size_t most) override {
    return decode(*first_, columns, false, most);
  }

  row_decoder next(const column_list& columns) override {
    text_lines text = first_ ? std::move(*first_) : take();
    first_.reset();
    // The other shares' lines are only counted, for the rows' numbers.
    while (!text.lines.empty() && !share.has(chunks_++)) text = take();
    const std::size_t commented = share.index == 0 ? std::exchange(commented_, 0) : 0;
    if (text.lines.empty() && commented == 0) return {};
    return [this, &columns, commented, text = std::move(text)] {
      raw_rows raw = decode(text, columns, true);
      raw.commented_rows = commented;
      return raw;
    };
  }

 private:
  text_lines take() {
    return reader_.take(chunk_size * form_.lines.size(), [&](std::string_view line) {
      if (line == form_.header) return false;
      if (holds_values(line) || reorders_the_header(line)) return true;
      const marked_line kind = marked(line);
      commented_ += kind == marked_line::commented_row ? 1 : 0;
      return kind == marked_line::row || kind == marked_line::doubtful;
    });
  }

  [[nodiscard]] marked_line marked(std::string_view line) const {
    return kind_of_marked(line, form_.delimiter, std::ranges::max(form_.lines));
  }

  /// As the header of another file does that was joined to this one. It may look like a comment.
  [[nodiscard]] bool reorders_the_header(std::string_view line) const {
    if (line.size() != form_.header.size()) return false;
    std::string letters(line);
    std::string wanted = form_.header;
    std::ranges::sort(letters);
    std::ranges::sort(wanted);
    return letters == wanted;
  }

  void join_lines(const std::vector<std::string>& line, std::size_t particles) {
    names = joined_names(line, particles);
    take_particle_lines(line.size(), particles, form_.lines.front() == 1 ? 1 : 0);
    if (form_.lines.size() > particles) name_the_single_number(particles);
    std::vector<std::string_view> fields;
    if (first_->lines.size() > 1) split_fields((*first_)[1], form_.delimiter, fields);
    for (std::size_t field = 0; field < std::min(fields.size(), line.size()); ++field) {
      if (fields[field].empty() || std::isalpha(static_cast<unsigned char>(fields[field][0])) == 0 ||
          parse_number(fields[field]))
        continue;
      for (const column_list& columns : particle_lines) name_columns_.push_back(columns[field]);
    }
  }

  /// Without its sign.
  [[nodiscard]] std::size_t last_field_length(std::string_view line) const {
    std::vector<std::string_view> fields;
    split_fields(line, form_.delimiter, fields);
    return fields.back().size() - (fields.back().starts_with('-') ? 1 : 0);
  }

  /// A file that ends within a number lacks its last line break, and that number is shorter than the ones above it.
  void check_the_end(const text_lines& text, const column_list& columns) const {
    if (text.lines.empty() || text.lines.back().start + text.lines.back().size < text.text.size() ||
        last_field_lengths_.size() < 4 || std::ranges::count(columns, names.size() - 1) == 0)
      return;
    const std::size_t shortest = *last_field_lengths_.begin();
    const std::size_t slack = shortest == *last_field_lengths_.rbegin() ? 0 : 1;
    if (last_field_length(text[text.lines.size() - 1]) + slack < shortest)
      throw error_at_row(
          file_, text.lines.back().number,
          "the file seems to be cut off within its last number; if it is whole, end it with a line break");
  }

  [[nodiscard]] std::optional<double> value_in(std::string_view field, std::size_t c) const {
    const auto printed = printed_columns.find(c);
    if (const auto value =
            printed == printed_columns.end() ? marks_.plain(field) : marks_.printed(field, printed->second))
      return value;
    if (std::ranges::count(name_columns_, c) != 0) return charge_of_name(field);
    const std::string word = lower_case(field.substr(0, 6));
    return word == "true" || word == "false" ? std::optional<double>(word == "true") : std::nullopt;
  }

  /// Of a particle's name, such as "pi-".
  static double charge_of_name(std::string_view name) {
    return (name.ends_with('+') ? 1 : 0) - (name.ends_with('-') ? 1 : 0);
  }

  /// A line of its own is the event's weight, unless it counts the events or their particles. Large whole numbers could
  /// be either, and get no name.
  void name_the_single_number(std::size_t particles) {
    const std::size_t position = form_.lines.front() == 1 ? 0 : names.size();
    names.insert(names.begin() + static_cast<std::ptrdiff_t>(position), "weight");
    const auto values = first_rows({position}, chunk_size).columns[position];
    if (!values.empty() && is_whole(values) && std::ranges::max(values) > 20) names[position].clear();
    if (values.size() > 1 && (is_index(values) || (is_constant(values) && values[0] == static_cast<double>(particles))))
      names[position] = "_";
  }

  [[nodiscard]] raw_rows decode(const text_lines& text, const column_list& columns, bool strict,
                                std::size_t most = chunk_size) const {
    const std::size_t lines = form_.lines.size();
    raw_rows raw(std::min(text.lines.size() / lines, most), 0, names.size(), columns);
    std::vector<std::string_view> fields;
    for (std::size_t i = 0, first_column = 0; i < std::min(text.lines.size(), most * lines); ++i) {
      const std::size_t event = i / lines;
      const std::size_t expected = form_.lines[i % lines];
      const std::size_t row = text.lines[i].number;
      if (reorders_the_header(text[i]))
        throw error_at_row(
            file_, row, "a second header has the columns in another order; give the files that were joined one by one");
      if (strict && !holds_values(text[i]) && marked(text[i]) == marked_line::doubtful)
        throw error_at_row(
            file_, row, "it starts as a comment does, and is a full row; delete it, or put its first cell in quotes");
      split_fields(text[i], form_.delimiter, fields);
      check_field_count(fields, expected, row);
      if (event == raw.size()) continue;
      if (i % lines == 0) {
        raw.rows[event] = row;
        first_column = 0;
        if (label_column) raw.labels.push_back(text_in(fields[*label_column]));
      }
      for (const std::size_t c : columns) {
        if (c - first_column >= expected) continue;  // in another line
        const auto value = value_in(fields[c - first_column], c);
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
    if (strict) check_the_end(text, columns);
    return raw;
  }

  /// Empty fields at the end of a line do not count.
  void check_field_count(const std::vector<std::string_view>& fields, std::size_t expected, std::size_t row) const {
    std::size_t filled = fields.size();
    while (filled > expected && fields[filled - 1].empty()) --filled;
    if (filled == expected) return;
    const bool has_names = !form_.names[0].empty() || !form_.names.back().empty();
    const char* of_one_line = has_names ? "the header" : "a whole row";
    const char* pattern = form_.lines.size() > 1 ? "this line of an event" : of_one_line;
    throw error_at_row(file_, row, fmt::format("there are {} fields, and {} has {}", filled, pattern, expected));
  }

  [[noreturn]] void refuse_field(std::string_view field, std::size_t c, std::size_t row) const {
    const std::string column = names[c].empty() ? fmt::format("column {}", c + 1) : "the column '" + names[c] + "'";
    if (printed_columns.contains(c) && parse_grouped(field, ','))
      throw error_at_row(
          file_, row,
          fmt::format(
              "the comma of '{}' in {} could group thousands or be a decimal mark; write it without, or with a point",
              field, column));
    throw error_at_row(
        file_, row,
        field.empty() ? column + " is empty" : fmt::format("'{:.40}' in {} is not a number", field, column));
  }

  std::string file_;
  line_reader reader_;
  std::size_t chunks_ = 0;
  text_form form_;
  std::optional<text_lines> first_;
  number_marks marks_;
  std::size_t commented_ = 0;                      // full rows behind a comment's mark, since the last chunk
  std::multiset<std::size_t> last_field_lengths_;  // of the first rows
  column_list name_columns_;                       // those that hold a particle's name, such as "pi-"
};

}  // namespace amp::detail
