#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <amp/core/named_files.hpp>
#include <amp/events/event_writers.hpp>
#include <amp/events/loaded_events.hpp>
#include <amp/events/repeat_watch.hpp>
#include <amp/events/table_file.hpp>
#include <amp/events/table_reader.hpp>

namespace amp {
namespace detail {

inline void append(data_table& all, const data_table& more) {
  const auto is_alike = [](const data_column& a, const data_column& b) { return a.name == b.name; };
  if (!std::ranges::equal(all.columns, more.columns, is_alike))
    throw input_error(all.source + " and " + more.source + " are one sample, and only one has a weight or a count");
  for (std::size_t c = 0; c < all.columns.size(); ++c)
    all.columns[c].values.insert(all.columns[c].values.end(), more.columns[c].values.begin(),
                                 more.columns[c].values.end());
  all.labels.insert(all.labels.end(), more.labels.begin(), more.labels.end());
  all.rows.insert(all.rows.end(), more.rows.begin(), more.rows.end());
  all.notes.insert(all.notes.end(), more.notes.begin(), more.notes.end());
}

inline data_table table_in(const std::string& list, const event_format& format, const wanted_columns& wanted) {
  std::optional<data_table> all;
  std::vector<empty_file> passed_over;
  for (const listed_file& file : files_in(list)) {
    try {
      data_table own = table_reader(file, format, wanted).read();
      all ? append(*all, own) : static_cast<void>(all = std::move(own));
    } catch (const empty_file& fault) {
      passed_over.push_back(fault);
    }
  }
  if (!all) throw input_error(passed_over.front().what());
  all->source = list;
  for (const empty_file& fault : passed_over) all->notes.push_back(passed_over_note(fault));
  const bool holds_events = std::ranges::count(wanted.optional, "weight") != 0 && !all->has("count");
  if (const double share = holds_events && !format.allow_repeats ? share_of_repeats(*all) : 0; share > 0)
    throw repeats_fault(list, share, "are repeats, as when files overlap");
  return *std::move(all);
}

}  // namespace detail

AMP_INLINE table_source table_file(const std::filesystem::path& path, const event_format& format) {
  using namespace detail;
  const auto read = [path, format, is_the_models = named_files::add(path.string())](const wanted_columns& wanted) {
    data_table table = table_in(path.string(), format, wanted);
    if (is_the_models) std::ranges::for_each(table.notes, named_files::add_note);
    return table;
  };
  return {{path.string()}, read};
}

AMP_INLINE void write_table(const std::filesystem::path& path, const data_table& table) {
  detail::write_by_extension(path, detail::written(table), 1);
}

namespace detail {

AMP_INLINE std::vector<std::size_t> uncut_rows(const std::string& list, const reaction& process, event_format format) {
  const std::vector<listed_file> files = files_in(list);
  std::vector<std::size_t> all;
  std::error_code absent;
  if (files.size() != 1 || std::filesystem::is_other(files[0].path, absent)) return all;
  format.cut.clear();
  const std::unique_ptr<row_source> rows = rows_of(files[0], process, format);
  const column_list none;
  while (const row_decoder decode = rows->next(none)) append(all, decode().rows);
  return all;
}

/// Those of the events that are left, if there is a weight for each of the rows that they were among.
inline std::optional<real_vector> weights_by_row(const real_vector& weights, const std::vector<std::size_t>& rows,
                                                 const loaded_events& events) {
  if (weights.size() != rows.size()) return {};
  real_vector left;
  for (std::size_t r = 0; r < rows.size() && left.size() < events.size(); ++r) {
    if (rows[r] == events.row(left.size())) left.push_back(weights[r]);
  }
  return left.size() == events.size() ? std::optional(left) : std::nullopt;
}

}  // namespace detail

AMP_INLINE event_source with_weights(const event_source& events, const table_source& weights, const std::string& column,
                                     const detail::row_lister& uncut) {
  using namespace detail;
  const auto open = [=](const reaction& process, const optional_columns& wanted) {
    thread_team alone(1);
    const data_table table = weights.read({{column}});
    optional_columns others = wanted;
    others.weight = others.generator_density = false;
    loaded_events all = loaded_events::read(events, process, others, alone);
    std::optional<real_vector> own = table[column];
    if (table.size() != all.size()) own = uncut ? weights_by_row(*own, uncut(process), all) : std::nullopt;
    if (!own)
      throw input_error(fmt::format("{} has {} events, and {} has weights for {}; both need the same cuts", events.name,
                                    all.size(), table.source, table.size()));
    all.table.weights = *std::move(own);
    all.notes.insert(all.notes.end(), table.notes.begin(), table.notes.end());
    std::vector<std::size_t> weighted;
    for (std::size_t e = 0; e < all.size(); ++e) {
      if (all.weight(e) != 0) weighted.push_back(e);
    }
    const event_source in_memory = source_of(all.chosen(weighted));
    event_stream stream = in_memory.open(process, wanted);
    stream.next = [in_memory, next = stream.next] { return next(); };  // which keeps the events alive
    return stream;
  };
  return events.opened_by(open);
}

}  // namespace amp
