// How amp talks to its helpers, amp-root and amp-parquet, over one socket. ROOT and Arrow stay in those processes: a
// model's program neither links them nor pays for their start, and no damaged file or other C++ runtime of theirs can
// bring a fit down.
//
// A message is its kind, its length in bytes, and its content. Names end in a newline, and numbers are doubles.
//
//   HELPER read FILE TABLE CUT...   sends the `names` of the columns, the `names` of the cuts that it leaves to amp,
//                                   and as `rows` the table's own weight. It then answers:
//       `request`                   (the most entries, a share's index, the number of shares, a `leniency`, and then
//                                   the columns) with `rows` until an empty one. Those hold the entries' numbers, and
//                                   then each column. A share is one run of entries, so that it needs few baskets.
//       `labels`                    (a column) with the `names` that a column of text holds.
//   HELPER histogram FILE NAME      sends the `names` of the axes, and as `rows` the edges of each, the values, and any
//                                   variances. The last axis runs fastest.
//   HELPER write FILE               takes `names`, and `rows` (row by row) until an empty one, which it answers.
//
// At a fault it sends `fault` with the cause, or `no_table` if the file merely lacks the table, and ends.
#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sys/socket.h>

namespace amp::detail::helper_protocol {

enum class kind : std::uint64_t { names, request, labels, rows, fault, no_table };

/// What becomes NaN, and is no fault: nothing, an array of another length than the first, or whatever cannot be read.
enum class leniency : std::uint8_t { none, lengths, all };

/// The socket's descriptor in a helper.
inline constexpr int descriptor = 3;
inline constexpr std::size_t rows_per_message = 2048;

struct message {
  helper_protocol::kind kind;
  std::string content;

  [[nodiscard]] std::vector<double> numbers() const {
    std::vector<double> all(content.size() / sizeof(double));
    if (!all.empty()) std::memcpy(all.data(), content.data(), all.size() * sizeof(double));
    return all;
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (std::size_t start = 0, end = 0; (end = content.find('\n', start)) != std::string::npos; start = end + 1)
      all.push_back(content.substr(start, end - start));
    return all;
  }
};

inline std::string_view bytes_of(const std::vector<double>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)};
}

inline std::string lines_of(const std::vector<std::string>& names) {
  std::string text;
  for (std::string name : names) {
    std::ranges::replace(name, '\n', ' ');
    text += name + '\n';
  }
  return text;
}

/// Repeats a call of send or recv until all the bytes are through. False if the other side is gone.
template <class Byte, class Call>
bool transfer(Byte* bytes, std::size_t count, const Call& call) {
  while (count > 0) {
    const ssize_t done = call(bytes, count);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    bytes += done;
    count -= done;
  }
  return true;
}

inline bool send(int socket, kind what, std::string_view content) {
  const std::array<std::uint64_t, 2> head{static_cast<std::uint64_t>(what), content.size()};
  const auto call = [&](const char* bytes, std::size_t count) { return ::send(socket, bytes, count, MSG_NOSIGNAL); };
  return transfer(reinterpret_cast<const char*>(head.data()), sizeof(head), call) &&
         transfer(content.data(), content.size(), call);
}

inline std::optional<message> receive(int socket) {
  std::array<std::uint64_t, 2> head{};
  const auto call = [&](char* bytes, std::size_t count) { return recv(socket, bytes, count, 0); };
  if (!transfer(reinterpret_cast<char*>(head.data()), sizeof(head), call)) return {};
  message result{static_cast<kind>(head[0]), std::string(head[1], '\0')};
  if (!transfer(result.content.data(), result.content.size(), call)) return {};
  return result;
}

}  // namespace amp::detail::helper_protocol
