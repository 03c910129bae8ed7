// What the first lines of a text file say about its form: where the events begin, how their fields are separated, what
// the columns are called, and how many lines an event takes. For a table without momenta the reaction has no particles,
// and the header is the line that has one of the format's `header_names`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <amp/core/limits.hpp>
#include <amp/events/event_checks.hpp>
#include <amp/events/event_format.hpp>
#include <amp/events/joined_names.hpp>
#include <amp/events/line_reader.hpp>
#include <amp/events/particle_names.hpp>

namespace amp::detail {

struct text_form {
  char delimiter = ',';
  std::size_t skipped_lines = 0;        ///< Before the first event.
  std::size_t header_lines = 0;         ///< Up to its end.
  std::string header = {};              ///< Its line, which files that were joined repeat.
  std::vector<std::string> names = {};  ///< Of one line's fields.
  std::vector<std::size_t> lines = {};  ///< The number of fields in each line of an event.
};

class text_preamble {
 public:
  text_preamble(const text_lines& text, const std::string& file, const reaction& process, const event_format& format)
      : text_(text), file_(file), process_(process), format_(format) {}

  /// Without `lines` if there are neither names nor numbers.
  text_form form() {
    std::optional<std::size_t> first_numbers;
    std::optional<std::size_t> header;
    for (std::size_t i = 0; i < std::min(text_.lines.size(), limits::lines_before_the_events); ++i) {
      const auto numbers = holds_values(text_[i]) ? numbers_in(text_[i]) : std::nullopt;
      // A comment may list the columns too, above the header itself.
      if (header && (numbers || holds_values(text_[*header]))) break;
      if (!numbers && find_header(i, header.has_value())) header = i;
      if (numbers && !first_numbers) first_numbers = i;
      // One or two numbers may still be part of a title, and so may whole ones.
      if (numbers && numbers->fields > 2 && !is_a_count(i)) return without_header(i);
    }
    if (header) return with_header(*header);
    return first_numbers ? without_header(*first_numbers) : form_;
  }

 private:
  struct number_line {
    char delimiter;
    std::size_t fields;
  };

  static bool is_number(std::string_view field) {
    return parse_number(field) || (!field.ends_with(',') && parse_number(field, ','));
  }

  /// Under the first delimiter by which three quarters of the fields are numbers.
  std::optional<number_line> numbers_in(std::string_view line) {
    for (const char delimiter : {';', '|', blanks, '\t', ','}) {
      split_fields(line, delimiter, fields_);
      while (fields_.size() > 1 && fields_.back().empty()) fields_.pop_back();
      const bool may_be_several = fields_.size() == 1 && delimiter != ',' && line.find(',') != std::string_view::npos &&
                                  line.find('.') != std::string_view::npos;
      if (fields_.size() == 1 && (may_be_several || !is_number(fields_[0]))) continue;
      if (4 * std::ranges::count_if(fields_, is_number) >= 3 * std::ssize(fields_))
        return number_line{delimiter, fields_.size()};
    }
    return {};
  }

  /// The number of fields that the two lines of values after line i agree on; otherwise 0.
  std::size_t fields_after(std::size_t i) {
    const std::size_t next = next_values(i + 1);
    const std::size_t last = next_values(next + 1);
    const auto first = last < text_.lines.size() ? numbers_in(text_[next]) : std::nullopt;
    const auto second = first ? numbers_in(text_[last]) : std::nullopt;
    return second && first->fields == second->fields ? first->fields : 0;
  }

  /// A line of whole numbers, such as those of the events and the particles, above rows of another length.
  bool is_a_count(std::size_t i) {
    if (trimmed(text_[i]).find_first_not_of("0123456789 \t") != std::string_view::npos) return false;
    const std::size_t following = fields_after(i);
    return following > 2 && following != numbers_in(text_[i]).value().fields;
  }

  [[nodiscard]] std::string_view uncommented(std::size_t i) const {
    const std::string_view line = trimmed(text_[i]);
    if (line.starts_with("//")) return line.substr(2);
    return line.starts_with('#') || line.starts_with('%')
               ? line.substr(std::min(line.find_first_not_of("#%"), line.size()))
               : text_[i];
  }

  /// Whether this line names momenta, Dalitz variables or a column that the user renames. With `must_fit`, it must
  /// have the fields of the rows too.
  bool find_header(std::size_t i, bool must_fit) {
    for (const char delimiter : {',', ';', '\t', '|', blanks}) {
      split_fields(uncommented(i), delimiter, fields_);
      try {
        limits::require(fields_.size(), limits::columns, "columns");
        std::vector<std::string> written(fields_.begin(), fields_.end());
        number_repeated_names(written, process_.size());
        const column_names names(written);
        const auto has = [&](const std::string& name) {
          return (fields_.size() > 1 || process_.size() == 0) &&
                 std::ranges::count(fields_, lower_case(name), [](auto field) {
                   return lower_case(without_per_cent(without_unit(text_in(field))));
                 }) != 0;
        };
        if (names.momentum_groups(std::min<std::size_t>(process_.size(), 1)).empty() &&
            dalitz_columns(names, process_).size() < 2 &&
            std::ranges::none_of(format_.renamed, has, [](const auto& entry) { return entry.first; }) &&
            std::ranges::none_of(format_.header_names, has))
          continue;
      } catch (const input_error& error) {
        if (!holds_values(text_[i]) || !describes_the_next_line(i, delimiter)) continue;
        throw error_at_row(file_, text_.lines[i].number, error.what());
      }
      // A title may list the components too, but it does not have the fields of the rows.
      const bool may_be_a_title =
          process_.size() > 0 ? fields_.size() < 3 * process_.size() : next_values(i + 1) < text_.lines.size();
      if ((must_fit || may_be_a_title) && !describes_the_next_line(i, delimiter)) continue;
      form_.delimiter = fields_.size() == 1 ? ';' : delimiter;  // a comma in a single column is a decimal mark
      return true;
    }
    return false;
  }

  bool describes_the_next_line(std::size_t i, char delimiter) {
    std::vector<std::string_view> row;
    for (std::size_t next = next_values(i + 1), tried = 0; next < text_.lines.size() && tried < 2;
         next = next_values(next + 1), ++tried) {
      for (const char between : {delimiter, ',', blanks}) {
        split_fields(text_[next], between, row);
        // In a small table "3.0%" and "6728 ± 144" show a row too, whose cell is then refused by name.
        const auto has_a_number = [&](std::string_view field) {
          return is_number(process_.size() == 0 ? field.substr(0, field.find_first_of("% ")) : field);
        };
        if (std::ranges::any_of(row, has_a_number) && row.size() + 1 >= fields_.size() &&
            row.size() <= fields_.size() + 1)
          return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::size_t next_values(std::size_t from) const {
    while (from < text_.lines.size() && !holds_values(text_[from])) ++from;
    return from;
  }

  std::size_t fields_in(std::size_t i) {
    if (i >= text_.lines.size()) return 0;
    split_fields(text_[i], form_.delimiter, fields_);
    while (fields_.size() > 1 && fields_.back().empty()) fields_.pop_back();
    return fields_.size();
  }

  void take_names(std::size_t i) {
    form_.header = text_[i];
    split_fields(uncommented(i), form_.delimiter, fields_);
    form_.names.clear();
    for (const std::string_view field : fields_) {
      // Between blanks, the unit of "px [GeV]" is a field of its own.
      const bool is_unit = form_.delimiter == blanks && !form_.names.empty() && field.find_first_of("[(") == 0 &&
                           without_unit("x " + std::string(field)) == "x";
      if (!is_unit) form_.names.push_back(text_in(field));
    }
    while (form_.names.size() > 1 && form_.names.back().empty()) form_.names.pop_back();
    number_repeated_names(form_.names, process_.size());
  }

  /// A title can have as many words as the rows have fields.
  [[nodiscard]] bool names_are_a_title() const {
    try {
      return !column_names(form_.names).momentum_groups(1).empty();
    } catch (const input_error&) {
      return true;
    }
  }

  /// Of a line above the first row of numbers: mostly numbers, all alike as in "NA NA NA", or the start of a row.
  bool is_a_spoilt_row(std::size_t i, std::size_t fields) {
    if (!holds_values(text_[i]) || fields <= 2 || fields_in(i) < 2) return false;
    const auto is_fraction = [](std::string_view field) {
      return is_number(field) && field.find_first_of(".,") != std::string_view::npos;
    };
    if (fields_.size() < fields) return std::ranges::all_of(fields_, is_fraction);
    return 3 * std::ranges::count_if(fields_, is_number) >= static_cast<std::ptrdiff_t>(fields) ||
           (!fields_[0].empty() && std::ranges::count(fields_, fields_[0]) == std::ssize(fields_));
  }

  text_form with_header(std::size_t header) {
    take_names(header);
    form_.header_lines = header + 1;
    std::size_t first = next_values(header + 1);
    const auto holds_units = [&](std::size_t i) {
      return fields_in(i) > 0 && std::ranges::none_of(fields_, is_number) &&
             lower_case(text_[i]).find("ev") != std::string::npos;
    };
    const auto is_rule = [&](std::size_t i) {
      return i < text_.lines.size() && text_[i].find_first_not_of("-=+|:,; \t\r") == std::string_view::npos;
    };
    while (holds_units(first) || is_rule(first)) first = next_values(first + 1);
    // NumPy writes any text as the header, whatever separates the numbers.
    const auto numbers = fields_in(first) == 1 ? numbers_in(text_[first]) : std::nullopt;
    if (numbers && numbers->fields > 1) form_.delimiter = numbers->delimiter;
    // R and pandas leave the name of their index out.
    if (fields_in(first) == form_.names.size() + 1 &&
        fields_[0].find_first_not_of("0123456789") == std::string_view::npos)
      form_.names.insert(form_.names.begin(), "_");
    const column_names names(form_.names);
    const bool one_particle =
        names.momentum_groups(process_.size()).size() == 1 && dalitz_columns(names, process_).size() < 2;
    return lay_out(first, form_.names.size(), one_particle);
  }

  text_form without_header(std::size_t first) {
    const number_line numbers = numbers_in(text_[first]).value();
    // A short first row is the fault, not the rows after it.
    const std::size_t fields = numbers.fields > 2 ? std::max(numbers.fields, fields_after(first)) : numbers.fields;
    limits::require(fields, limits::columns, "columns in " + file_);
    form_.delimiter = numbers.delimiter;
    form_.names.resize(fields);
    // A first row that is spoilt is no title.
    for (std::size_t i = first; i-- > 0;) {
      if (is_a_spoilt_row(i, fields)) first = i;
    }
    fields_in(first);
    // pandas numbers the columns that have no names.
    std::size_t expected = 0;
    if (fields > 2 && std::ranges::all_of(fields_, [&](std::string_view field) {
          return field.empty() || field == std::to_string(expected++);
        }))
      first = next_values(first + 1);
    std::size_t before = first;
    for (bool blank = true; blank && before > 0; blank = trimmed(text_[before]).empty()) --before;
    const bool follows_a_number =
        before < first && holds_values(text_[before]) && fields_in(before) == 1 && is_number(fields_[0]);
    if (before < first && !follows_a_number && !numbers_in(text_[before])) {
      take_names(before);
      // Names that tell nothing of the momenta still tell the weight. A title has other fields than the rows.
      if (form_.names.size() != fields || std::ranges::any_of(fields_, is_number) || names_are_a_title())
        form_.names.assign(fields, "");
    }
    if (follows_a_number && fields < 3 * process_.size() && has_single_number(first, process_.size(), true))
      first = before;
    return lay_out(first, fields, fields > 2 && fields < 3 * process_.size() && !names_a_row());
  }

  [[nodiscard]] bool names_a_row() const { return dalitz_columns(column_names(format_.columns), process_).size() >= 2; }

  /// Of the line that follows `count` lines of values from `first` on.
  bool has_single_number(std::size_t first, std::size_t count, bool at_the_end) {
    for (std::size_t k = 0; k < count; ++k) first = next_values(first + 1);
    return first < text_.lines.size() ? fields_in(first) == 1 : at_the_end;
  }

  text_form lay_out(std::size_t first, std::size_t fields, bool one_particle_a_line) {
    form_.skipped_lines = std::min(first, text_.lines.size());
    form_.lines.assign(one_particle_a_line ? process_.size() : 1, fields);
    if (!one_particle_a_line) return form_;
    if (fields_in(first) == 1) {
      form_.lines.insert(form_.lines.begin(), 1);
    } else if (has_single_number(first, process_.size(), false)) {
      form_.lines.push_back(1);
    }
    return form_;
  }

  const text_lines& text_;
  const std::string& file_;
  const reaction& process_;
  const event_format& format_;
  std::vector<std::string_view> fields_;
  text_form form_;
};

}  // namespace amp::detail
