// A ROOT tree as a table. Rows are its entries, counted from 0 as ROOT does.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <amp/io/root_process.hpp>
#include <amp/io/row_source.hpp>
#include <amp/kinematics/event_block.hpp>

namespace amp::detail {

class root_rows final : public row_source {
 public:
  root_rows(const std::string& file, const std::string& tree, const std::string& cut)
      : root_(file, {"read", file, tree, cut}) {
    names = root_.receive().names();
  }

  raw_rows first_rows(const column_list& columns) override {
    request(chunk_size, {}, columns);
    const auto first = root_.receive();
    if (!first.content.empty()) static_cast<void>(root_.receive());
    return decode(first, columns);
  }

  row_decoder next(const column_list& columns) override {
    if (!std::exchange(has_begun_, true)) request(HUGE_VAL, share, columns);
    auto rows = root_.receive();
    if (rows.content.empty()) return {};
    return [this, &columns, rows = std::move(rows)] { return decode(rows, columns); };
  }

 private:
  static_assert(root_protocol::rows_per_message == chunk_size);

  void request(double most_entries, event_share part, const column_list& columns) const {
    std::vector<double> numbers{most_entries, static_cast<double>(part.index), static_cast<double>(part.count)};
    numbers.insert(numbers.end(), columns.begin(), columns.end());
    root_.send(root_protocol::kind::request, root_protocol::bytes_of(numbers));
  }

  [[nodiscard]] raw_rows decode(const root_protocol::message& rows, const column_list& columns) const {
    const std::vector<double> numbers = rows.numbers();
    raw_rows raw(numbers.size() / (columns.size() + 1), 0, names.size(), columns);
    for (std::size_t r = 0, next = 0; r < raw.size(); ++r) {
      raw.rows[r] = static_cast<std::size_t>(numbers[next++]);
      for (const std::size_t c : columns) raw.columns[c][r] = numbers[next++];
    }
    return raw;
  }

  root_process root_;
  bool has_begun_ = false;
};

}  // namespace amp::detail
