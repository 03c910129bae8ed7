// Gzipped bytes as a stream, and back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <istream>
#include <memory>
#include <streambuf>
#include <string>
#include <string_view>
#include <utility>

#include <zlib.h>

#include <amp/core/limits.hpp>

namespace amp::detail {

/// Bytes that are read forwards only. What `fill` throws reaches the reader.
class unpacked_stream : private std::streambuf, public std::istream {
 public:
  unpacked_stream() : std::istream(this) { exceptions(badbit); }

 private:
  /// Gives the number of bytes; 0 at the end.
  virtual std::size_t fill(char* bytes, std::size_t most) = 0;

  std::streambuf::int_type underflow() override {
    const std::size_t count = fill(buffer_.data(), buffer_.size());
    setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
    return count > 0 ? std::char_traits<char>::to_int_type(buffer_[0]) : std::char_traits<char>::eof();
  }

  std::string buffer_ = std::string(std::size_t{1} << 16U, '\0');
};

inline constexpr int gzip_first_byte = 0x1F;
inline constexpr int gzip_window = 16 + MAX_WBITS;

/// Files that were gzipped and then joined are read one after another.
class gzip_stream final : public unpacked_stream {
 public:
  gzip_stream(std::unique_ptr<std::istream> packed, std::string file)
      : packed_(std::move(packed)), file_(std::move(file)) {
    if (inflateInit2(&state_, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  gzip_stream(const gzip_stream&) = delete;
  gzip_stream& operator=(const gzip_stream&) = delete;
  ~gzip_stream() override { inflateEnd(&state_); }

 private:
  std::size_t fill(char* bytes, std::size_t most) override {
    state_.next_out = reinterpret_cast<Bytef*>(bytes);
    state_.avail_out = most;
    while (state_.avail_out > 0 && has_input()) {
      const int status = inflate(&state_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END)
        throw input_error(file_ + ": its compressed data are damaged: " + (state_.msg != nullptr ? state_.msg : "?"));
      is_whole_ = status == Z_STREAM_END;
      if (is_whole_) inflateReset(&state_);
    }
    if (state_.avail_out > 0 && !is_whole_) throw input_error(file_ + ": its compressed data are cut short");
    limits::require_expansion(taken_ - state_.avail_in, given_ += most - state_.avail_out, file_);
    return most - state_.avail_out;
  }

  bool has_input() {
    if (state_.avail_in > 0) return true;
    taken_ += state_.avail_in = packed_->read(input_.data(), std::ssize(input_)).gcount();
    state_.next_in = reinterpret_cast<Bytef*>(input_.data());
    return state_.avail_in > 0;
  }

  std::unique_ptr<std::istream> packed_;
  std::string file_;
  std::string input_ = std::string(std::size_t{1} << 16U, '\0');
  z_stream state_{};
  std::size_t taken_ = 0;
  std::size_t given_ = 0;
  bool is_whole_ = false;
};

/// A whole gzip file. Such files may be joined, so threads can each pack a part.
inline std::string gzipped(std::string text) {
  z_stream state{};
  if (deflateInit2(&state, 1, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&state, text.size()), '\0');
  state.next_in = reinterpret_cast<Bytef*>(text.data());
  state.avail_in = text.size();
  state.next_out = reinterpret_cast<Bytef*>(packed.data());
  state.avail_out = packed.size();
  deflate(&state, Z_FINISH);
  packed.resize(state.total_out);
  deflateEnd(&state);
  return packed;
}

}  // namespace amp::detail
