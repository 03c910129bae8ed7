// Hands a text file over in runs of whole lines. It reads forwards only, so a pipe will do.
#pragma once

#include <cerrno>
#include <cstddef>
#include <istream>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <amp/core/fields.hpp>
#include <amp/core/limits.hpp>

namespace amp::detail {

/// Some lines of a file.
struct text_lines {
  struct line {
    std::size_t start;
    std::size_t size;
    std::size_t number;  ///< In the file, from 1.
  };

  std::string text;
  std::vector<line> lines;

  [[nodiscard]] std::string_view operator[](std::size_t i) const { return {&text[lines[i].start], lines[i].size}; }
};

class line_reader {
 public:
  line_reader(std::unique_ptr<std::istream> stream, std::string name)
      : name_(std::move(name)), file_(std::move(stream)) {
    read_more();
    if (buffer_.find('\0') != std::string::npos) {
      throw input_error(
          name_ +
          ": this is not plain text (it may be UTF-16, HDF5, or packed other than by gzip); save it as UTF-8 "
          "text, .npy, .npz, Parquet or ROOT");
    }
    if (buffer_.starts_with("\xEF\xBB\xBF")) buffer_.erase(0, 3);
    if (buffer_.find('\n') == std::string::npos && buffer_.find('\r') != std::string::npos) newline_ = '\r';
  }

  /// Up to `count` lines, which stay to be taken.
  text_lines peek(std::size_t count) {
    const std::size_t number = number_;
    text_lines ahead = take(count, [](std::string_view) { return true; });
    buffer_ = ahead.text;
    number_ = number;
    return ahead;
  }

  /// The next `count` lines that `wanted` accepts, or as many as are left.
  text_lines take(std::size_t count, const std::predicate<std::string_view> auto& wanted) {
    text_lines taken;
    taken.lines.reserve(count);
    std::size_t start = 0;
    while (taken.lines.size() < count) {
      std::size_t end = buffer_.find(newline_, start);
      if (end == std::string::npos) {
        if (buffer_.size() - start > limits::line_bytes) {
          throw input_error(name_ + ", row " + std::to_string(number_ + 1) + ": the line is longer than 16 MB");
        }
        // Lines that were passed over need not stay in memory.
        const std::size_t used = taken.lines.empty() ? 0 : taken.lines.back().start + taken.lines.back().size + 1;
        if (used < start) buffer_.erase(used, std::exchange(start, used) - used);
        if (read_more()) continue;
        if (start >= buffer_.size()) break;
        end = buffer_.size();
      }
      ++number_;
      if (wanted(std::string_view(buffer_).substr(start, end - start)))
        taken.lines.push_back({start, end - start, number_});
      start = std::min(end + 1, buffer_.size());
    }
    taken.text = std::move(buffer_);
    buffer_ = {};
    buffer_.reserve(taken.text.size() + read_size);
    buffer_.append(taken.text, start);
    return taken;
  }

 private:
  static constexpr std::size_t read_size = std::size_t{1} << 16U;

  bool read_more() {
    const std::size_t old_size = buffer_.size();
    buffer_.resize(old_size + read_size);
    file_->read(&buffer_[old_size], read_size);
    if (file_->bad()) throw input_error(name_ + ": " + std::generic_category().message(errno));
    buffer_.resize(old_size + file_->gcount());
    return file_->gcount() > 0;
  }

  std::string name_;
  std::unique_ptr<std::istream> file_;
  std::string buffer_;
  std::size_t number_ = 0;
  char newline_ = '\n';
};

}  // namespace amp::detail
