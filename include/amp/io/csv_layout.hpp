// How one text file holds its events, and the decoding of its lines.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <amp/io/column_names.hpp>
#include <amp/io/line_reader.hpp>
#include <amp/kinematics/event_checks.hpp>
#include <amp/kinematics/event_source.hpp>

namespace amp::detail {

class csv_layout {
 public:
  /// Reads up to and including the header: the first line that names momenta. Titles and comments may precede it.
  static csv_layout from_header(line_reader& reader, const std::string& file, const reaction& process,
                                const std::vector<std::string>& labels, optional_columns wanted) {
    std::vector<std::string_view> fields;
    for (std::size_t row = 1; row <= longest_preamble; ++row) {
      const text_lines taken = reader.take(1, [](std::string_view) { return true; });
      if (taken.lines.empty()) break;
      std::string_view line = trimmed(taken[0]).starts_with('#') ? trimmed(taken[0]).substr(1) : taken[0];
      try {
        for (const char delimiter : {',', ';', '\t', '|', blanks}) {
          split_fields(line, delimiter, fields);
          column_names names(fields);
          if (!names.momentum_groups().empty()) return {file, delimiter, std::move(names), process, labels, wanted};
          if (std::ranges::count_if(fields, [](auto field) { return parse_number(field).has_value(); }) >=
              4 * std::ssize(process.final_state)) {
            throw input_error(no_header);
          }
        }
      } catch (const input_error& error) {
        throw error_at_row(file, row, error.what());
      }
    }
    throw input_error(file + ": " + no_header);
  }

  [[nodiscard]] optional_columns has() const {
    return {.weight = weight_.has_value(), .background = background_.has_value()};
  }

  [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  /// The momenta settle the decimal mark for the whole file: a comma in a weight alone could group thousands.
  void settle_decimal_mark(const text_lines& first) {
    std::vector<std::string_view> fields;
    for (std::size_t i = 0; i < first.lines.size(); ++i) {
      split_fields(first[i], delimiter_, fields);
      for (const std::size_t column : momenta_) {
        const std::size_t mark = column < fields.size() ? fields[column].find_first_of(".,") : std::string_view::npos;
        if (mark == std::string_view::npos) continue;
        decimal_mark_ = fields[column][mark];
        return;
      }
    }
  }

  void decode(const text_lines& text, event_chunk& chunk) const {
    chunk.resize(text.lines.size(), momenta_.size() / 4);
    std::vector<std::string_view> fields;
    for (std::size_t i = 0; i < text.lines.size(); ++i) {
      const std::size_t row = chunk.rows[i] = text.lines[i].number;
      split_fields(text[i], delimiter_, fields);
      check_field_count(fields, row);
      event_block& block = chunk.blocks[i / block_size];
      const auto read = [&](std::size_t from, column& to) {
        const auto value = parse_number(fields[from], decimal_mark_);
        if (!value) refuse_field(fields[from], from, row);
        to.lanes[i % block_size] = *value;
      };
      for (std::size_t k = 0; k < momenta_.size(); ++k) read(momenta_[k], block.momenta[k / 4][k % 4]);
      if (weight_) read(*weight_, block.weight);
      if (background_) read(*background_, block.background);
    }
  }

 private:
  static constexpr std::size_t longest_preamble = 1000;
  static constexpr const char* no_header =
      "no header names the momenta; it needs columns such as K_E, K_px, K_py, K_pz for each particle";

  csv_layout(std::string file, char delimiter, column_names names, const reaction& process,
             const std::vector<std::string>& labels, optional_columns wanted)
      : file_(std::move(file)), delimiter_(delimiter), names_(std::move(names)), named_(names_.size()) {
    for (const auto& group : names_.particles_of(process, labels)) {
      for (const auto& column : group.columns) momenta_.push_back(column.value());
      labels_.push_back(lower_case(group.label));
    }
    if (wanted.weight) weight_ = names_.find("weight");
    if (wanted.background) background_ = names_.find("background");
    for (std::size_t column = 0; wanted.weight && !weight_ && column < names_.size(); ++column) {
      const std::string name = lower_case(names_[column]);
      if (name == "w" || name == "sw" || name.find("weight") != std::string::npos ||
          name.find("wgt") != std::string::npos) {
        notes_.push_back(file_ + " is taken as unweighted: its column '" + names_[column] + "' is not called 'weight'");
      }
    }
    while (names_[named_ - 1].empty()) --named_;
  }

  /// Empty fields at the end of a line or of the header do not count.
  void check_field_count(const std::vector<std::string_view>& fields, std::size_t row) const {
    std::size_t filled = fields.size();
    while (filled > names_.size() && fields[filled - 1].empty()) --filled;
    if (fields.size() < named_ || filled > names_.size()) {
      throw error_at_row(file_, row, fmt::format("there are {} fields, and the header has {}", filled, named_));
    }
  }

  [[noreturn]] void refuse_field(std::string_view field, std::size_t column, std::size_t row) const {
    throw error_at_row(
        file_, row,
        field.empty() ? fmt::format("the column '{}' is empty", names_[column])
                      : fmt::format("'{}' in the column '{}' is not a number", field.substr(0, 40), names_[column]));
  }

  std::string file_;
  char delimiter_;
  char decimal_mark_ = '.';
  column_names names_;
  std::size_t named_;
  std::vector<std::size_t> momenta_;  // the column of each component of each particle
  std::optional<std::size_t> weight_;
  std::optional<std::size_t> background_;
  std::vector<std::string> labels_;
  std::vector<std::string> notes_;
};

}  // namespace amp::detail
