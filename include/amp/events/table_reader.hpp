// Finds the wanted columns in one file, and judges the others.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/core/utf8.hpp>
#include <amp/events/file_rows.hpp>
#include <amp/events/table_checks.hpp>

namespace amp::detail {

class table_reader {
 public:
  table_reader(const listed_file& file, const event_format& format, const wanted_columns& wanted)
      : file_(file.path),
        format_(format),
        wanted_(wanted),
        rows_(rows_of(file, {}, expecting(format, wanted))),
        names_(named(format)) {}

  data_table read() {
    data_table table{.source = file_};
    take_wanted(table);
    refuse_relative_errors(table);
    refuse_cuts_within_ranges();
    const bool is_printed = wanted_.labels || table.has("count");
    for (std::size_t k = 0; is_printed && k < taken_.size(); ++k)
      rows_->printed_columns[taken_[k]] =
          std::ranges::count(wanted_.counting, table.columns[k].name) != 0 && !table.has("variance");
    column_list others = other_columns();
    const raw_rows first = rows_->first_rows(others, 64);
    const auto holds_text = [&](std::size_t c) {
      return first.size() > 0 && std::ranges::any_of(first.columns[c], [](double x) { return std::isnan(x); });
    };
    if (wanted_.labels) take_labels(others, holds_text);
    column_list numbers = others;
    // pandas and R write an index without being asked.
    std::erase_if(numbers, [&](std::size_t c) {
      return first.size() == 0 || std::ranges::all_of(first.columns[c], [](double x) { return std::isnan(x); }) ||
             ((names_[c].empty() || name_words(names_[c]).contain({"index", "unnamed"})) && is_index(first.columns[c]));
    });
    refuse_unknown(table, numbers, is_printed);
    fill(table, numbers);
    check(table, numbers);
    std::erase_if(others, [&](std::size_t c) { return std::ranges::count(rows_->cut_columns, c) != 0; });
    if (!others.empty()) table.notes.push_back(unused_note(file_, names_, others));
    return table;
  }

 private:
  /// A header is known by the columns that the format renames.
  static event_format expecting(event_format format, const wanted_columns& wanted) {
    for (const std::string& name : wanted.needed) {
      format.header_names.push_back(name);
      std::ranges::copy(spellings_of(name), std::back_inserter(format.header_names));
    }
    return format;
  }

  /// A file without a header may have just the needed column.
  [[nodiscard]] column_names named(const event_format& format) const {
    const bool has_names =
        !format.columns.empty() || std::ranges::any_of(rows_->names, [](const auto& name) { return !name.empty(); });
    if (!has_names && (rows_->names.size() != 1 || wanted_.needed.size() != 1))
      throw input_error(fmt::format("{}: no header names its {} columns, and {} needed; name them with --columns",
                                    file_, rows_->names.size(),
                                    joined(wanted_.needed, ", ") + (wanted_.needed.size() == 1 ? " is" : " are")));
    std::vector<std::string> written = has_names ? rows_->names : wanted_.needed;
    for (std::string& name : written) name = std::string(without_per_cent(name));
    return in_file(file_, [&] { return names_after(format, written); });
  }

  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
    for (std::size_t c = 0; c < names_.size(); ++c) {
      if (names_[c] == name && std::ranges::count(rows_->names, name) == 1) return c;  // M beside m
    }
    auto found = in_file(file_, [&] { return names_.find(lower_case(without_unit(trimmed(name)))); });
    for (const std::string& other : spellings_of(name)) found = found ? found : names_.find(other);
    return found;
  }

  void take_wanted(data_table& table) {
    for (const auto* list : {&wanted_.needed, &wanted_.optional}) {
      for (const std::string& name : *list) {
        const auto found = find(name);
        if (!found && list == &wanted_.needed) throw missing(name);
        if (!found || (list == &wanted_.optional && std::ranges::count(taken_, *found) != 0)) continue;
        table.columns.push_back({name, {}});
        if (without_per_cent(rows_->names[*found]) != rows_->names[*found]) table.in_per_cent.push_back(name);
        taken_.push_back(*found);
      }
    }
  }

  void refuse_relative_errors(const data_table& table) const {
    for (const std::string& name : table.in_per_cent) {
      const std::string of = name == "error" ? "value" : name.substr(0, name.rfind("_error"));
      if (std::ranges::count(table.in_per_cent, of) == 0)
        throw input_error(fmt::format(
            "{0}: '{1}' is in per cent and '{2}' is not, so it could be relative; give it in the unit of '{2}'", file_,
            name, of));
    }
  }

  void refuse_cuts_within_ranges() const {
    const std::size_t axes = wanted_.ranges.size();
    if (axes == 0 || format_.cut.empty()) return;
    std::vector<std::string> names = wanted_.needed;
    column_list columns;
    for (std::size_t a = 0; a < axes; ++a) names.push_back(rows_->names[taken_[columns.emplace_back(a)]]);
    raw_rows probes(chunk_size, 1, axes, columns);
    for (std::size_t a = 0; a < axes; ++a) {
      const double step = std::sqrt(std::array{2, 3, 5}.at(a));
      for (double position = 0; double& x : probes.columns[a])
        x = std::lerp(wanted_.ranges[a].first, wanted_.ranges[a].second, position = std::fmod(position + step, 1));
    }
    row_mask passes(probes.size(), 1);
    for (const std::string& text : conditions_of(format_.cut)) {
      try {
        condition(text, names, axes, {}).apply(probes, {}, file_, passes);
      } catch (const input_error&) {
        continue;  // it has other columns
      }
    }
    if (std::ranges::count(passes, 0) > 0)
      throw input_error(file_ +
                        ": the cut removes a part of the fitted range, which the normalisation would not know; use "
                        "--veto NAME=LOW:HIGH");
  }

  [[nodiscard]] input_error missing(const std::string& name) const {
    if (std::ranges::count(rows_->names, name) != 0)
      return input_error{file_ + ": its column '" + name + "' is needed, and was given another name"};
    return input_error{file_ + ": " + unknown_name("column", name, rows_->names).what()};
  }

  [[nodiscard]] column_list other_columns() const {
    column_list others;
    for (std::size_t c = 0; c < names_.size(); ++c) {
      if (names_[c] != "_" && std::ranges::count(taken_, c) == 0) others.push_back(c);
    }
    return others;
  }

  /// The column `name`, or else the only one of text.
  void take_labels(column_list& others, const std::predicate<std::size_t> auto& holds_text) {
    column_list texts = others;
    std::erase_if(texts, [&](std::size_t c) {
      return !holds_text(c) || name_words(names_[c]).contain({"comment", "note", "remark", "unit"});
    });
    rows_->label_column = find("name");
    if (!rows_->label_column && texts.size() > 1)
      throw input_error(fmt::format("{}: any of {} could name its rows; choose with --rename {}=name", file_,
                                    column_list_text(names_, texts), names_[texts[0]]));
    if (!rows_->label_column && !texts.empty()) rows_->label_column = texts[0];
    if (rows_->label_column) std::erase(others, *rows_->label_column);
  }

  /// A table whose columns are all known has no others. In any other, one must not look like a wanted one that is
  /// absent.
  void refuse_unknown(const data_table& table, const column_list& numbers, bool is_printed) const {
    std::vector<std::string> absent = wanted_.optional;
    std::erase_if(absent, [&](const std::string& name) { return table.has(name); });
    if (wanted_.labels && !rows_->label_column) absent.emplace_back("name");
    for (const std::size_t c : is_printed ? numbers : column_list{}) {
      const auto is_near = [&](const std::string& name) {
        const std::string stem = lower_case(name.substr(0, name.size() - (name.ends_with("_error") ? 5 : 0)));
        return edit_distance(names_[c], name) <= 2 || names_.folded(c).starts_with(stem) ||
               (names_[c].size() > 3 && stem.starts_with(names_.folded(c)));
      };
      if (std::ranges::count(rows_->cut_columns, c) != 0 ||
          (wanted_.allows_others && std::ranges::none_of(absent, is_near)))
        continue;
      const std::string name = column_list_text(names_, {c});
      if (table.has("count") && !wanted_.labels && name_words(name).contain({"err", "unc", "sigma"}))
        throw input_error(
            fmt::format("{0}: a histogram's errors are given by their squares, in a column 'variance'; if they are "
                        "those of the counts, give --rename {1}=_",
                        file_, name));
      const std::string nearest = absent.empty() ? "" : std::ranges::min(absent, {}, [&](const std::string& each) {
        return edit_distance(name, each);
      });
      throw input_error(fmt::format("{}: its column '{}' is unknown; {}remove it, or leave it out with --rename {}=_",
                                    file_, name,
                                    nearest.empty() ? "" : "if it is '" + nearest + "', call it so; otherwise ", name));
    }
  }

  /// A column that could be the weight must be constant.
  void fill(data_table& table, const column_list& numbers) {
    column_list columns = taken_;
    if (std::ranges::count(wanted_.optional, "weight") != 0 && !(table.has("weight") && names_the_weight(format_)))
      std::ranges::copy_if(numbers, std::back_inserter(columns),
                           [&](std::size_t c) { return may_name_a_weight(names_[c]); });
    std::vector<real_vector> values(columns.size());
    if (rows_->label_column && !rows_->gives_labels) columns.push_back(*rows_->label_column);
    std::size_t commented = 0;
    while (const row_decoder decode = rows_->next(columns)) {
      const raw_rows raw = decode();
      commented += raw.commented_rows;
      table.rows.insert(table.rows.end(), raw.rows.begin(), raw.rows.end());
      for (std::size_t r = 0; rows_->label_column && r < raw.size(); ++r) table.labels.push_back(label_in(raw, r));
      for (std::size_t c = 0; c < values.size(); ++c)
        values[c].insert(values[c].end(), raw.columns[columns[c]].begin(), raw.columns[columns[c]].end());
    }
    for (std::size_t c = 0; c < values.size(); ++c) {
      if (c < table.columns.size())
        table.columns[c].values = std::move(values[c]);
      else if (!is_constant(values[c]))
        throw input_error(file_ + ": " + possible_weight_fault(names_[columns[c]]));
    }
    if (commented > 0) table.notes.push_back(commented_note(file_, commented));
    if (rows_->own_weight == 1 || std::ranges::count(wanted_.optional, "weight") == 0) return;
    if (!table.has("weight")) table.columns.push_back({"weight", real_vector(table.size(), 1)});
    for (double& weight : std::ranges::find(table.columns, "weight", &data_column::name)->values)
      weight *= rows_->own_weight;
  }

  [[nodiscard]] std::string label_in(const raw_rows& raw, std::size_t r) const {
    if (!raw.labels.empty() && !is_utf8(raw.labels[r]))
      throw error_at_row(file_, raw.rows[r], "its name is not in UTF-8; save the file in that encoding");
    if (!raw.labels.empty()) return raw.labels[r];
    const double number = raw.columns[rows_->label_column.value()][r];
    if (std::isnan(number))
      throw input_error(file_ + ": the names of its rows cannot be read from this format; save it as CSV");
    return fmt::format("{}", number);
  }

  void check(const data_table& table, const column_list& numbers) const {
    if (table.has("count") && !wanted_.labels && !table.has("weight")) refuse_repeated_rows(table, wanted_.needed);
    if (wanted_.has_distinct_rows) refuse_repeated_rows(table, wanted_.needed);
    if (!wanted_.ranges.empty() && !table.has("count") && table.has("weight") && is_a_lattice(table, wanted_.needed))
      throw input_error(file_ +
                        ": its rows are evenly spaced, as a histogram's bins are, and would be taken for single "
                        "weighted events; give --rename weight=count to a binned fit");
    if (wanted_.labels || table.has("count") || table.has("weight") || numbers.empty() ||
        std::ranges::count(wanted_.optional, "weight") == 0 || !is_a_lattice(table, wanted_.needed))
      return;
    throw input_error(
        fmt::format("{0}: its rows are evenly spaced, as a histogram's bins are, and would be taken for single events; "
                    "if '{1}' holds "
                    "the counts, give --rename {1}={2}, and otherwise --rename {1}=_",
                    file_, column_list_text(names_, {numbers[0]}),
                    std::ranges::count(wanted_.optional, "count") != 0 ? "count" : "weight"));
  }

  std::string file_;
  const event_format& format_;
  const wanted_columns& wanted_;
  std::unique_ptr<row_source> rows_;
  column_names names_;
  column_list taken_;  // for the table's columns in turn
};

}  // namespace amp::detail
