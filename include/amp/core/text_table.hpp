#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace amp::detail {

/// Not the bytes of their UTF-8.
inline std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

/// Rows of cells in aligned columns: the first few to the left, the others to the right.
class text_table {
 public:
  explicit text_table(std::size_t left_columns = 1) : left_columns_(left_columns) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }

  [[nodiscard]] std::string text() const {
    std::vector<std::size_t> widths;
    for (const auto& row : rows_) {
      widths.resize(std::max(widths.size(), row.size()));
      for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], characters_in(row[c]));
    }
    std::string result;
    for (const auto& row : rows_) {
      std::string line;
      for (std::size_t c = 0; c < row.size(); ++c) {
        const std::string gap(widths[c] - characters_in(row[c]), ' ');
        line += (c == 0 ? "" : "  ") + (c < left_columns_ ? row[c] + gap : gap + row[c]);
      }
      result += line.erase(line.find_last_not_of(' ') + 1) + '\n';
    }
    return result;
  }

 private:
  std::size_t left_columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace amp::detail
