#pragma once

#include <algorithm>
#include <memory>

#include <amp/events/event_columns.hpp>
#include <amp/events/table_stream.hpp>

namespace amp {
namespace detail {

class memory_rows final : public row_source {
 public:
  explicit memory_rows(std::vector<event_column> columns) : columns_(std::move(columns)) {
    if (columns_.empty()) throw input_error("events in memory: there are no columns");
    for (const auto& each : columns_) {
      if (each.size != columns_[0].size)
        throw input_error(fmt::format("events in memory: '{}' has {} numbers, and '{}' has {}", each.name, each.size,
                                      columns_[0].name, columns_[0].size));
      names.push_back(each.name);
    }
  }

  raw_rows first_rows(const column_list& wanted, std::size_t most) override { return rows_from(0, wanted, most); }

  row_decoder next(const column_list& wanted) override {
    while (!share.has(taken_ / chunk_size)) taken_ += chunk_size;
    if (taken_ >= columns_[0].size) return {};
    return [this, &wanted, first = std::exchange(taken_, taken_ + chunk_size)] { return rows_from(first, wanted); };
  }

 private:
  [[nodiscard]] raw_rows rows_from(std::size_t first, const column_list& wanted, std::size_t most = chunk_size) const {
    raw_rows raw(std::min(most, columns_[0].size - first), first + 1, names.size(), wanted);
    for (const std::size_t c : wanted) {
      const auto copy = [&](const auto* values) {
        for (std::size_t r = 0; r < raw.size(); ++r)
          raw.columns[c][r] = values[static_cast<std::ptrdiff_t>(first + r) * columns_[c].stride];
      };
      std::visit(copy, columns_[c].first);
    }
    return raw;
  }

  std::vector<event_column> columns_;
  std::size_t taken_ = 0;
};

}  // namespace detail

AMP_INLINE event_source event_columns(const std::vector<event_column>& columns, const event_format& format) {
  constexpr auto name = "events in memory";
  const auto open = [columns, format](const reaction& process, const detail::optional_columns& wanted) {
    const auto rows = [=](std::size_t /*table*/) {
      return detail::with_cuts(std::make_unique<detail::memory_rows>(columns), detail::conditions_of(format.cut), name,
                               process, format);
    };
    return detail::table_stream::of({name}, rows, process, format, wanted);
  };
  return {.name = name,
          .open = open,
          .refuses_repeats = !format.allow_repeats,
          .may_cut_phase_space = detail::may_name_invariants(format.cut)};
}

}  // namespace amp
