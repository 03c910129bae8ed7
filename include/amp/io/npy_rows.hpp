// A NumPy array as a table: a row, or an element with named fields, for each event or for each particle.
#pragma once

#include <algorithm>
#include <cstddef>
#include <istream>
#include <memory>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <amp/io/event_format.hpp>
#include <amp/io/joined_names.hpp>
#include <amp/io/npy_header.hpp>
#include <amp/io/particle_names.hpp>
#include <amp/io/row_source.hpp>
#include <amp/kinematics/event_checks.hpp>

namespace amp::detail {

class npy_rows final : public row_source {
 public:
  npy_rows(std::unique_ptr<std::istream> stream, const std::string& file, const reaction& process,
           const event_format& format)
      : file_(file),
        stream_(std::move(stream)),
        header_(in_file(file, [&] { return npy_header(*stream_); })),
        start_(stream_->tellg()) {
    if (start_ < 0) throw input_error(file + ": a .npy file cannot be read from a pipe");
    const auto bytes = static_cast<std::size_t>(stream_->seekg(0, std::ios::end).tellg() - start_);
    if (bytes < header_.rows * header_.row_bytes) {
      throw error_at_row(file, bytes / header_.row_bytes + 1,
                         fmt::format("the file ends here, and its header promises {} rows", header_.rows));
    }
    if (bytes > header_.rows * header_.row_bytes)
      throw input_error(file + ": more follows its first array; join the arrays before you save them");
    for (const auto& field : header_.fields) names.push_back(field.name);
    const auto& line = format.columns.size() == names.size() ? format.columns : names;
    const bool has_a_particle_a_row =
        names.size() > 2 && names.size() < 3 * process.size() && dalitz_columns(column_names(line), process).size() < 2;
    if (!has_a_particle_a_row) return;
    lines_ = process.size();
    if (header_.rows % lines_ != 0)
      throw error_at_row(
          file, header_.rows,
          fmt::format(
              "with one particle a row, the last event lacks some of its {}; otherwise name the columns with --columns",
              lines_));
    take_particle_lines(line.size(), lines_, 0);
    names = joined_names(line, lines_);
  }

  raw_rows first_rows(const column_list& columns) override { return decode(read(0), 0, columns); }

  row_decoder next(const column_list& columns) override {
    while (taken_ < header_.rows && !share.has(taken_ / (chunk_size * lines_))) taken_ += count_from(taken_);
    if (taken_ == header_.rows) return {};
    const std::size_t first = std::exchange(taken_, taken_ + count_from(taken_));
    return [this, &columns, first, bytes = read(first)] { return decode(bytes, first, columns); };
  }

 private:
  [[nodiscard]] std::size_t count_from(std::size_t first) const {
    return std::min(chunk_size * lines_, header_.rows - first);
  }

  /// In the order of the file.
  std::string read(std::size_t first) {
    const std::size_t count = count_from(first);
    std::string bytes(count * header_.row_bytes, '\0');
    const auto copy = [&](std::size_t from, std::size_t to, std::size_t length) {
      if (!stream_->seekg(start_ + static_cast<std::streamoff>(from))
               .read(&bytes[to], static_cast<std::streamsize>(length)))
        throw error_at_row(file_, first + 1, "it cannot be read");
    };
    if (!header_.by_columns) copy(first * header_.row_bytes, 0, bytes.size());
    for (std::size_t c = 0; header_.by_columns && c < header_.fields.size(); ++c) {
      const npy_field& field = header_.fields[c];
      copy(field.offset * header_.rows + first * field.bytes, field.offset * count, count * field.bytes);
    }
    return bytes;
  }

  [[nodiscard]] raw_rows decode(const std::string& bytes, std::size_t first, const column_list& columns) const {
    const std::size_t count = count_from(first);
    raw_rows raw(count / lines_, 0, names.size(), columns);
    for (std::size_t& row : raw.rows) row = first + row * lines_ + 1;
    for (const std::size_t c : columns) {
      const npy_field& field = header_.fields[c % header_.fields.size()];
      const std::size_t step = header_.by_columns ? field.bytes : header_.row_bytes;
      const std::size_t start =
          (header_.by_columns ? field.offset * count : field.offset) + c / header_.fields.size() * step;
      for (std::size_t e = 0; e < raw.size(); ++e)
        raw.columns[c][e] = field.value_at(&bytes[start + e * lines_ * step]);
    }
    return raw;
  }

  std::string file_;
  std::unique_ptr<std::istream> stream_;
  npy_header header_;
  std::streamoff start_;
  std::size_t lines_ = 1;
  std::size_t taken_ = 0;
};

}  // namespace amp::detail
