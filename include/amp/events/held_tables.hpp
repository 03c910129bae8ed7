// Tables in a caller's memory that stand in for files, under names such as "<data>". They are read in place.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/events/npy_header.hpp>
#include <amp/events/row_source.hpp>

namespace amp::detail {

/// Numbers of one type at equal distances.
struct held_piece {
  const char* first;
  std::size_t size;
  std::ptrdiff_t step;  ///< In bytes.
  npy_field type;
};

struct held_column {
  std::string name;                     ///< It may be empty.
  std::vector<held_piece> pieces;       ///< One after another.
  std::vector<std::string> words = {};  ///< Of a column of text, whose numbers are NaN.

  [[nodiscard]] std::size_t size() const {
    std::size_t sum = 0;
    for (const held_piece& piece : pieces) sum += piece.size;
    return sum;
  }

  void read(std::size_t first, std::span<double> values) const {
    for (const held_piece& piece : pieces) {
      const std::size_t skipped = std::min(first, piece.size);
      const std::size_t taken = std::min(values.size(), piece.size - skipped);
      piece.type.read(piece.first + static_cast<std::ptrdiff_t>(skipped) * piece.step, piece.step, values.first(taken));
      first -= skipped;
      values = values.subspan(taken);
    }
  }
};

struct held_tables {
  std::map<std::string, std::vector<held_column>> by_name;
};

class held_rows final : public row_source {
 public:
  /// Messages count the rows from `first_row`.
  held_rows(std::vector<held_column> columns, const std::string& table, std::size_t first_row)
      : columns_(std::move(columns)), first_row_(first_row) {
    if (columns_.empty()) throw input_error(table + ": there are no columns");
    size_ = columns_[0].size();
    for (const held_column& each : columns_) {
      if (each.size() != size_)
        throw input_error(fmt::format("{}: '{}' has {} numbers, and '{}' has {}", table, each.name, each.size(),
                                      columns_[0].name, size_));
      names.push_back(each.name);
    }
  }

  raw_rows first_rows(const column_list& wanted, std::size_t most) override { return rows_from(0, wanted, most); }

  row_decoder next(const column_list& wanted) override {
    while (!share.has(taken_ / chunk_size)) taken_ += chunk_size;
    if (taken_ >= size_) return {};
    return [this, &wanted, first = std::exchange(taken_, taken_ + chunk_size)] { return rows_from(first, wanted); };
  }

 private:
  [[nodiscard]] raw_rows rows_from(std::size_t first, const column_list& wanted, std::size_t most = chunk_size) const {
    raw_rows raw(std::min(most, size_ - first), first + first_row_, names.size(), wanted);
    for (const std::size_t c : wanted) columns_[c].read(first, raw.columns[c]);
    if (label_column && columns_[*label_column].words.size() == size_) {
      const auto words = std::span(columns_[*label_column].words).subspan(first, raw.size());
      raw.labels.assign(words.begin(), words.end());
    }
    return raw;
  }

  std::vector<held_column> columns_;
  std::size_t first_row_;
  std::size_t size_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace amp::detail
