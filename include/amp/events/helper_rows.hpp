// A ROOT tree, an RNTuple or a Parquet file as a table. Rows are its entries, counted from 0 as ROOT and pandas do.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include <amp/events/helper_process.hpp>
#include <amp/events/row_source.hpp>
#include <amp/physics/event_block.hpp>

namespace amp::detail {

class helper_rows final : public row_source {
 public:
  /// It takes out of `cuts` those that the helper applies. With `tolerates_lengths`, or any cut that is left, an array
  /// of another length gives NaN.
  helper_rows(const helper& kind, const std::string& file, const std::string& table, std::vector<std::string>& cuts,
              bool tolerates_lengths)
      : process_(kind, file, arguments_for(file, table, cuts)) {
    names = process_.receive().names();
    may_be_sorted = std::ranges::is_sorted(names);
    cuts = process_.receive().names();
    own_weight = process_.receive().numbers().at(0);
    leniency_ = tolerates_lengths || !cuts.empty() ? leniency::lengths : leniency::none;
  }

  raw_rows first_rows(const column_list& columns, std::size_t most) override {
    request(static_cast<double>(most), {}, leniency::all, columns);
    const auto first = process_.receive();
    if (!first.content.empty()) static_cast<void>(process_.receive());
    return decode(first, columns);
  }

  row_decoder next(const column_list& columns) override {
    if (!std::exchange(has_begun_, true)) {
      if (label_column) {
        process_.send(helper_protocol::kind::labels, helper_protocol::bytes_of({static_cast<double>(*label_column)}));
        labels_ = process_.receive().names();
      }
      request(HUGE_VAL, share, leniency_, columns);
    }
    auto rows = process_.receive();
    if (rows.content.empty()) return {};
    return [this, &columns, rows = std::move(rows)] { return decode(rows, columns); };
  }

 private:
  using leniency = helper_protocol::leniency;
  static_assert(helper_protocol::rows_per_message == chunk_size);

  static std::vector<std::string> arguments_for(const std::string& file, const std::string& table,
                                                std::vector<std::string> cuts) {
    cuts.insert(cuts.begin(), {"read", file, table});
    return cuts;
  }

  void request(double most_entries, event_share part, leniency allowed, const column_list& columns) const {
    std::vector<double> numbers{most_entries, static_cast<double>(part.index), static_cast<double>(part.count),
                                static_cast<double>(allowed)};
    numbers.insert(numbers.end(), columns.begin(), columns.end());
    process_.send(helper_protocol::kind::request, helper_protocol::bytes_of(numbers));
  }

  [[nodiscard]] raw_rows decode(const helper_protocol::message& rows, const column_list& columns) const {
    const std::size_t bytes = rows.content.size() / (columns.size() + 1);
    raw_rows raw(bytes / sizeof(double), 0, names.size(), columns);
    if (bytes == 0) return raw;
    std::vector<double> entries(raw.size());
    std::memcpy(entries.data(), rows.content.data(), bytes);
    std::ranges::transform(entries, raw.rows.begin(), [](double entry) { return static_cast<std::size_t>(entry); });
    for (std::size_t k = 0; k < columns.size(); ++k)
      std::memcpy(raw.columns[columns[k]].data(), &rows.content[(k + 1) * bytes], bytes);
    for (std::size_t r = 0; !labels_.empty() && r < raw.size(); ++r) raw.labels.push_back(labels_.at(raw.rows[r]));
    return raw;
  }

  helper_process process_;
  leniency leniency_ = leniency::none;
  bool has_begun_ = false;
  std::vector<std::string> labels_;  // of every entry
};

}  // namespace amp::detail
