#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <amp/io/event_writers.hpp>
#include <amp/io/file_rows.hpp>
#include <amp/io/table_file.hpp>
#include <amp/kinematics/held_events.hpp>

namespace amp {
namespace detail {

class table_reader {
 public:
  table_reader(const listed_file& file, const event_format& format, const wanted_columns& wanted)
      : file_(file.path), wanted_(wanted), rows_(rows_of(file, {}, expecting(format, wanted))), names_(named(format)) {}

  data_table read() {
    data_table table{.source = file_};
    column_list columns;
    for (const auto* list : {&wanted_.needed, &wanted_.optional}) {
      for (const std::string& name : *list) {
        const auto found = find(name);
        if (!found && list == &wanted_.needed) throw missing(name);
        if (found) table.columns.push_back({name, {}});
        if (found) columns.push_back(*found);
      }
    }
    if (wanted_.labels) rows_->label_column = find("name");
    const column_list doubtful = possible_weights(table, columns);
    columns.insert(columns.end(), doubtful.begin(), doubtful.end());
    std::vector<real_vector> values(columns.size());
    while (const row_decoder decode = rows_->next(columns)) {
      const raw_rows raw = decode();
      table.rows.insert(table.rows.end(), raw.rows.begin(), raw.rows.end());
      table.labels.insert(table.labels.end(), raw.labels.begin(), raw.labels.end());
      for (std::size_t c = 0; c < columns.size(); ++c)
        values[c].insert(values[c].end(), raw.columns[columns[c]].begin(), raw.columns[columns[c]].end());
    }
    for (std::size_t c = 0; c < columns.size(); ++c) {
      if (c < table.columns.size())
        table.columns[c].values = std::move(values[c]);
      else if (!is_constant(values[c]))
        throw input_error(file_ + ": " + possible_weight_fault(names_[columns[c]]));
    }
    return table;
  }

 private:
  /// A header is known by the columns that the format renames.
  static event_format expecting(event_format format, const wanted_columns& wanted) {
    for (const std::string& name : wanted.needed) format.renamed.emplace(name, name);
    return format;
  }

  /// A file without a header may have just the needed columns.
  [[nodiscard]] column_names named(const event_format& format) const {
    const bool has_names =
        !format.columns.empty() || std::ranges::any_of(rows_->names, [](const auto& name) { return !name.empty(); });
    if (!has_names && (rows_->names.size() != 1 || wanted_.needed.size() != 1))
      throw input_error(fmt::format("{}: no header names its {} columns, and {} needed; name them with --columns",
                                    file_, rows_->names.size(),
                                    joined(wanted_.needed, ", ") + (wanted_.needed.size() == 1 ? " is" : " are")));
    return in_file(file_, [&] { return names_after(format, has_names ? rows_->names : wanted_.needed); });
  }

  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
    for (std::size_t c = 0; c < names_.size(); ++c) {
      if (names_[c] == name && std::ranges::count(rows_->names, name) == 1) return c;  // M beside m
    }
    return in_file(file_, [&] { return names_.find(lower_case(name)); });
  }

  [[nodiscard]] input_error missing(const std::string& name) const {
    if (std::ranges::count(rows_->names, name) != 0)
      return input_error{file_ + ": its column '" + name + "' is needed, and was given another name"};
    return input_error{file_ + ": " + unknown_name("column", name, rows_->names).what()};
  }

  [[nodiscard]] column_list possible_weights(const data_table& table, const column_list& taken) const {
    column_list found;
    if (std::ranges::count(wanted_.optional, "weight") == 0 || table.has("weight")) return found;
    for (std::size_t c = 0; c < names_.size(); ++c) {
      if (may_name_a_weight(names_[c]) && std::ranges::count(taken, c) == 0) found.push_back(c);
    }
    return found;
  }

  std::string file_;
  const wanted_columns& wanted_;
  std::unique_ptr<row_source> rows_;
  column_names names_;
};

inline void append(data_table& all, const data_table& more) {
  const auto is_alike = [](const data_column& a, const data_column& b) { return a.name == b.name; };
  if (!std::ranges::equal(all.columns, more.columns, is_alike))
    throw input_error(all.source + " and " + more.source + " are one sample, and only one has a weight or a count");
  for (std::size_t c = 0; c < all.columns.size(); ++c)
    all.columns[c].values.insert(all.columns[c].values.end(), more.columns[c].values.begin(),
                                 more.columns[c].values.end());
  all.labels.insert(all.labels.end(), more.labels.begin(), more.labels.end());
  all.rows.insert(all.rows.end(), more.rows.begin(), more.rows.end());
}

}  // namespace detail

AMP_INLINE table_source table_file(const std::filesystem::path& path, const event_format& format) {
  using namespace detail;
  const auto read = [path, format](const wanted_columns& wanted) {
    std::optional<data_table> all;
    for (const listed_file& file : files_in(path.string())) {
      data_table own = table_reader(file, format, wanted).read();
      all ? append(*all, own) : static_cast<void>(all = std::move(own));
    }
    all.value().source = path.string();
    return std::move(all).value();
  };
  return {{path.string()}, read};
}

AMP_INLINE void write_table(const std::filesystem::path& path, const data_table& table) {
  detail::written_table written{{},
                                table.size(),
                                [&](std::size_t first) {
                                  real_vector numbers;
                                  for (std::size_t r = first; r < std::min(first + detail::chunk_size, table.size());
                                       ++r) {
                                    for (const data_column& each : table.columns) numbers.push_back(each.values.at(r));
                                  }
                                  return numbers;
                                },
                                table.labels};
  for (const data_column& each : table.columns) written.names.push_back(each.name);
  detail::write_by_extension(path, written, 1);
}

AMP_INLINE event_source with_weights(const event_source& events, const table_source& weights,
                                     const std::string& column) {
  using namespace detail;
  const auto open = [=](const reaction& process, optional_columns wanted) {
    thread_team alone(1);
    const data_table table = weights.read({{column}});
    held_events all = held_events::read(events, process, {.background = wanted.background}, alone);
    if (table.size() != all.size())
      throw input_error(fmt::format("{} has {} events, and {} has weights for {}", events.name, all.size(),
                                    table.source, table.size()));
    all.table.weights = table[column];
    std::vector<std::size_t> weighted;
    for (std::size_t e = 0; e < all.size(); ++e) {
      if (all.weight(e) != 0) weighted.push_back(e);
    }
    const event_source held = source_of(all.chosen(weighted));
    event_stream stream = held.open(process, wanted);
    stream.next = [held, next = stream.next] { return next(); };  // which keeps the events alive
    return stream;
  };
  return {.name = events.name, .open = open};
}

}  // namespace amp
