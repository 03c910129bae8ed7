// A table of numbers with a row for each event, whatever holds it. What its columns mean is found elsewhere
// (layout_search.hpp).
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/kinematics/event_source.hpp>

namespace amp::detail {

using column_list = std::vector<std::size_t>;

struct raw_rows {
  std::vector<std::size_t> rows;             ///< Their numbers in the file.
  std::vector<std::vector<double>> columns;  ///< One for each of the table's; empty unless it was asked for.

  std::vector<std::string> labels;

  /// For `count` rows, numbered from `first_row`.
  raw_rows(std::size_t count, std::size_t first_row, std::size_t width, const column_list& wanted)
      : rows(count), columns(width) {
    std::iota(rows.begin(), rows.end(), first_row);
    for (const std::size_t c : wanted) columns[c].resize(count);
  }

  [[nodiscard]] std::size_t size() const { return rows.size(); }
};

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

class row_source {
 public:
  row_source() = default;
  row_source(const row_source&) = delete;
  row_source& operator=(const row_source&) = delete;
  virtual ~row_source() = default;

  std::vector<std::string> names;  ///< Of the columns; empty for one that has none.
  /// If the file has a line for each particle, and a row joins those of an event: the columns of each line.
  std::vector<column_list> particle_lines;

  /// If it is set, text gives that column's words as the rows' labels.
  std::optional<std::size_t> label_column;

  event_share share;  ///< The rows that `next` gives.

  /// Up to chunk_size rows from the start, which `next` will give again. A cell that is no number is NaN.
  virtual raw_rows first_rows(const column_list& columns) = 0;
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
