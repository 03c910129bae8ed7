// A NumPy array as a table: a row, or an element with named fields, for each event or for each particle.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <istream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/events/event_checks.hpp>
#include <amp/events/event_format.hpp>
#include <amp/events/joined_names.hpp>
#include <amp/events/npy_header.hpp>
#include <amp/events/particle_names.hpp>
#include <amp/events/row_source.hpp>

namespace amp::detail {

using stream_opener = std::function<std::unique_ptr<std::istream>()>;

class npy_rows final : public row_source {
 public:
  /// A stream that cannot seek is read forwards. `reopen` then gives another for each column that is stored apart.
  npy_rows(std::unique_ptr<std::istream> stream, stream_opener reopen, const std::string& file, const reaction& process,
           const event_format& format)
      : file_(file), reopen_(std::move(reopen)), header_(header_of(*stream, file)), can_seek_(stream->tellg() >= 0) {
    if (header_.is_scalar) throw input_error(file + ": it holds a single number");
    if (can_seek_) check_size(static_cast<std::size_t>(stream->seekg(0, std::ios::end).tellg()) - header_.bytes);
    cursors_.resize(can_seek_ || !header_.by_columns ? 1 : header_.fields.size());
    if (cursors_.size() > 1 && !reopen_)
      throw input_error(file + ": an array in Fortran order cannot be read from a pipe");
    limits::require(cursors_.size(), limits::zip_members, "columns in the packed array " + file);
    cursors_[0] = {std::move(stream), 0};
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

  raw_rows first_rows(const column_list& columns, std::size_t most) override {
    if (first_bytes_.empty()) first_bytes_ = read(0);
    raw_rows raw = decode(first_bytes_, 0, columns);
    raw.shorten(most);
    return raw;
  }

  row_decoder next(const column_list& columns) override {
    while (taken_ < header_.rows && !share.has(taken_ / (chunk_size * lines_))) taken_ += count_from(taken_);
    if (taken_ == header_.rows) return {};
    const std::size_t first = std::exchange(taken_, taken_ + count_from(taken_));
    return [this, &columns, first, bytes = first == 0 && !first_bytes_.empty() ? first_bytes_ : read(first)] {
      return decode(bytes, first, columns);
    };
  }

 private:
  struct cursor {
    std::unique_ptr<std::istream> stream;
    std::size_t position;  ///< In the array's bytes.
  };

  static npy_header header_of(std::istream& stream, const std::string& file) {
    stream.peek();  // a packed stream's errors name the file themselves
    return in_file(file, [&] { return npy_header(stream); });
  }

  void check_size(std::size_t bytes) const {
    if (bytes < header_.rows * header_.row_bytes) {
      throw error_at_row(file_, bytes / header_.row_bytes + 1,
                         fmt::format("the file ends here, and its header promises {} rows", header_.rows));
    }
    if (bytes > header_.rows * header_.row_bytes)
      throw input_error(file_ + ": more follows its first array; join the arrays before you save them");
  }

  void copy(cursor& source, std::size_t from, char* to, std::size_t length) {
    if (!source.stream) source = {reopen_(), 0 - header_.bytes};
    std::istream& stream = *source.stream;
    can_seek_ ? stream.seekg(static_cast<std::streamoff>(header_.bytes + from))
              : stream.ignore(static_cast<std::streamsize>(from - source.position));
    source.position = from + stream.read(to, static_cast<std::streamsize>(length)).gcount();
    if (source.position < from + length) check_size(source.position);
    if (source.position == header_.rows * header_.row_bytes && !can_seek_ && stream.peek() != EOF)
      check_size(source.position + 1);
  }

  [[nodiscard]] std::size_t count_from(std::size_t first) const {
    return std::min(chunk_size * lines_, header_.rows - first);
  }

  /// In the order of the file.
  std::string read(std::size_t first) {
    const std::size_t count = count_from(first);
    std::string bytes(count * header_.row_bytes, '\0');
    if (!header_.by_columns) copy(cursors_[0], first * header_.row_bytes, bytes.data(), bytes.size());
    for (std::size_t c = 0; header_.by_columns && c < header_.fields.size(); ++c) {
      const npy_field& field = header_.fields[c];
      copy(cursors_[c % cursors_.size()], field.offset * header_.rows + first * field.bytes,
           &bytes[field.offset * count], count * field.bytes);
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
      field.read(bytes.data() + start, static_cast<std::ptrdiff_t>(lines_ * step), raw.columns[c]);
    }
    return raw;
  }

  std::string file_;
  stream_opener reopen_;
  npy_header header_;
  bool can_seek_;
  std::vector<cursor> cursors_;
  std::string first_bytes_;
  std::size_t lines_ = 1;
  std::size_t taken_ = 0;
};

}  // namespace amp::detail
