// A table of numbers with a row for each event, whatever holds it. What its columns mean is found elsewhere
// (layout_search.hpp).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/events/event_source.hpp>

namespace amp::detail {

using column_list = std::vector<std::size_t>;

struct raw_rows {
  std::vector<std::size_t> rows;             ///< Their numbers in the file.
  std::vector<std::vector<double>> columns;  ///< One for each of the table's; empty unless it was asked for.

  std::vector<std::string> labels;
  std::size_t commented_rows = 0;  ///< Rows of numbers before or among them that were passed over as comments.

  /// For `count` rows, numbered from `first_row`.
  raw_rows(std::size_t count, std::size_t first_row, std::size_t width, const column_list& wanted)
      : rows(count), columns(width) {
    std::iota(rows.begin(), rows.end(), first_row);
    for (const std::size_t c : wanted) columns[c].resize(count);
  }

  [[nodiscard]] std::size_t size() const { return rows.size(); }

  void keep(const row_mask& kept) {
    if (std::ranges::count(kept, 0) == 0) return;
    keep_entries(rows, kept);
    keep_entries(labels, kept);
    for (std::vector<double>& values : columns) keep_entries(values, kept);
  }

  void shorten(std::size_t most) {
    row_mask kept(size());
    std::fill_n(kept.begin(), std::min(most, size()), 1);
    keep(kept);
  }
};

/// A file with nothing in it, as a job leaves that found no event. Among several it is passed over.
class empty_file : public input_error {
 public:
  using input_error::input_error;
};

inline std::string passed_over_note(const empty_file& fault) {
  return std::string(fault.what()) + ", so it is passed over";
}

/// Puts the file's name before any error.
template <std::invocable Work>
std::invoke_result_t<Work> in_file(const std::string& file, const Work& work) {
  try {
    return work();
  } catch (const input_error& error) {
    throw input_error(file + ": " + error.what());
  }
}

/// Several may run at once.
using row_decoder = std::function<raw_rows()>;

/// What a table says of itself.
struct row_facts {
  std::vector<std::string> names;  ///< Of the columns; empty for one that has none.
  /// If the file has a line for each particle, and a row joins those of an event: the columns of each line.
  std::vector<column_list> particle_lines;
  double own_weight = 1;       ///< Of every row, as a ROOT tree may have.
  bool gives_labels = false;   ///< For any `label_column`. Otherwise only for one of text, if at all.
  bool may_be_sorted = false;  ///< Its writer may have put the columns into alphabetical order, as uproot does.
  column_list cut_columns;     ///< Those that a cut has used.
};

/// What its reader asks of it, before the first call of `next`.
struct row_requests {
  std::optional<std::size_t> label_column;  ///< Its words become the rows' labels.
  /// Those whose numbers may have thousands separators, and whether each counts events.
  std::map<std::size_t, bool> printed_columns;
  event_share share;  ///< The rows that `next` gives.
};

class row_source : public row_facts, public row_requests {
 public:
  row_source() = default;
  row_source(const row_source&) = delete;
  row_source& operator=(const row_source&) = delete;
  virtual ~row_source() = default;

  /// Up to `most` rows from the start, and at most chunk_size, which `next` will give again. A cell that is no number
  /// is NaN.
  virtual raw_rows first_rows(const column_list& columns, std::size_t most) = 0;
  /// The next chunk_size rows, or fewer at the end, with as little work as it can. Empty after the last. The columns
  /// are the same in each call, and they and this object outlive the decoder.
  virtual row_decoder next(const column_list& columns) = 0;

 protected:
  void take_particle_lines(std::size_t fields, std::size_t particles, std::size_t first_column) {
    particle_lines.assign(particles, column_list(fields));
    for (std::size_t k = 0; k < particles; ++k)
      std::iota(particle_lines[k].begin(), particle_lines[k].end(), first_column + k * fields);
  }
};

}  // namespace amp::detail
