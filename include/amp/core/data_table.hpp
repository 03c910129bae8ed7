// Named columns of numbers: the masses of a yield fit, counts, or a paper's table.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/core/matrix.hpp>

namespace amp {

/// One column of a table.
struct data_column {
  std::string name;
  real_vector values;
};

/// A small table in memory, as named columns of numbers.
struct data_table {
  std::vector<data_column> columns = {};
  std::vector<std::string> labels = {};  ///< Of the rows, if they have any: a file's column `name`.
  std::string source = "a table in memory";
  std::vector<std::size_t> rows = {};         ///< Their numbers in the file. If empty, they count from 1.
  std::vector<std::string> notes = {};        ///< Of the reading, for the user.
  std::vector<std::string> in_per_cent = {};  ///< The columns whose names in the file end in [%].

  [[nodiscard]] std::size_t size() const { return columns.empty() ? labels.size() : columns[0].values.size(); }
  [[nodiscard]] bool has(const std::string& name) const {
    return std::ranges::count(columns, name, &data_column::name) != 0;
  }

  [[nodiscard]] const real_vector& operator[](const std::string& name) const {
    return detail::entry_named(name, "column", {&columns}).values;
  }

  [[nodiscard]] input_error error_at(std::size_t r, const std::string& cause) const {
    return input_error{source + ", row " + std::to_string(rows.empty() ? r + 1 : rows[r]) + ": " + cause};
  }
};

/// What a reader of a table asks for.
struct wanted_columns {
  std::vector<std::string> needed;
  std::vector<std::string> optional = {};
  bool labels = false;
  std::vector<std::string> counting = {};  ///< Those that count events, so that 31,957 is no fraction.
  bool allows_others = false;              ///< Otherwise a table with labels or counts may have no other numbers.
  bool has_distinct_rows = false;
  /// Of the needed columns, if a density is normalised over them. A cut on those alone must leave them whole.
  std::vector<std::pair<double, double>> ranges = {};
};

/// Made by table_file, or from a data_table. It is read when it is needed.
class table_source {
 public:
  using reader = std::function<data_table(const wanted_columns&)>;

  table_source(std::vector<std::string> files, reader read) : files_(std::move(files)), read_(std::move(read)) {}
  table_source(data_table table)
      : read_([kept = std::make_shared<const data_table>(std::move(table))](const wanted_columns&) { return *kept; }) {}

  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

  /// The needed columns are there, and all that were asked for are finite and of one length.
  [[nodiscard]] data_table read(const wanted_columns& wanted) const {
    data_table table = read_(wanted);
    std::erase_if(table.columns, [&](const data_column& each) {
      return std::ranges::count(wanted.needed, each.name) + std::ranges::count(wanted.optional, each.name) == 0;
    });
    for (const auto& name : wanted.needed) {
      if (!table.has(name)) throw input_error(table.source + ": there is no column '" + name + "'");
    }
    for (const auto& [name, values] : table.columns) {
      if (values.size() != table.size() || (!table.labels.empty() && table.labels.size() != values.size()))
        throw input_error(table.source + ": its columns differ in length");
      const auto bad = std::ranges::find_if(values, [](double x) { return !std::isfinite(x); });
      if (bad != values.end()) throw table.error_at(bad - values.begin(), "'" + name + "' is not a finite number");
    }
    return table;
  }

 private:
  std::vector<std::string> files_;
  reader read_;
};

}  // namespace amp
