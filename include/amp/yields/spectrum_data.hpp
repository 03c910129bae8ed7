// The events of a spectrum that lie within its ranges, or the bins that they fill, in blocks.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/core/bucket_sort.hpp>
#include <amp/core/data_table.hpp>
#include <amp/yields/parts.hpp>

namespace amp::detail {

/// Equal cells over the ranges of some observables. The first axis runs fastest.
struct regular_cells {
  observables axes;
  std::vector<std::size_t> counts;

  [[nodiscard]] std::size_t size() const {
    std::size_t all = 1;
    for (const std::size_t count : counts) all *= count;
    return all;
  }

  [[nodiscard]] double volume_of_one() const {
    double volume = 1 / static_cast<double>(size());
    for (const observable& axis : axes) volume *= axis.width();
    return volume;
  }

  [[nodiscard]] std::size_t index_along(std::size_t a, std::size_t cell) const {
    for (std::size_t before = 0; before < a; ++before) cell /= counts[before];
    return cell % counts[a];
  }

  /// `share` is 0 at the cell's lower edge, and 1 at its upper one.
  [[nodiscard]] double position(std::size_t a, std::size_t cell, double share) const {
    return std::lerp(axes[a].low, axes[a].high,
                     (static_cast<double>(index_along(a, cell)) + share) / static_cast<double>(counts[a]));
  }

  /// A value on an edge, as one of few digits often is, belongs to the bin above it whatever its rounding.
  [[nodiscard]] std::size_t bin_along(std::size_t a, double x) const {
    const double position = (x - axes[a].low) / axes[a].width() * static_cast<double>(counts[a]) + 1e-9;
    return std::min(static_cast<std::size_t>(position), counts[a] - 1);
  }

  /// Of the cells from `first` on. Beyond the last one it repeats.
  [[nodiscard]] coordinate_block block(std::size_t first, double share) const {
    coordinate_block x;
    for (std::size_t k = 0; k < axes.size() * block_size; ++k)
      x.columns[k / block_size].lanes[k % block_size] =
          position(k / block_size, std::min(first + k % block_size, size() - 1), share);
    return x;
  }
};

/// Fine enough to see the form of a shape. Their number is a multiple of a block.
inline regular_cells fine_cells(const observables& axes) {
  return {axes, std::vector<std::size_t>(axes.size(), std::array<std::size_t, 3>{1024, 64, 16}[axes.size() - 1])};
}

/// `x(a)` is the position along observable a.
bool is_vetoed(const spectrum& part, const std::invocable<std::size_t> auto& x) {
  return std::ranges::any_of(part.vetoes(), [&](const observable& range) {
    const double value = x(std::ranges::find(part.axes(), range.name, &observable::name) - part.axes().begin());
    return value >= range.low && value < range.high;
  });
}

/// A spectrum's table, row by row.
class spectrum_rows {
 public:
  spectrum_rows(const spectrum& part, const data_table& table)
      : part_(&part),
        axes_(&part.axes()),
        weights_(table.has("weight") ? &table["weight"] : nullptr),
        counts_(table.has("count") ? &table["count"] : nullptr),
        variances_(table.has("variance") ? &table["variance"] : nullptr) {
    if (variances_ != nullptr && (counts_ == nullptr || weights_ != nullptr))
      throw input_error(table.source + ": its column 'variance' is that of a histogram's 'count', without a 'weight'");
    for (const observable& axis : part.axes()) x_.push_back(&table[axis.name]);
  }

  [[nodiscard]] double x(std::size_t a, std::size_t r) const { return (*x_[a])[r]; }
  /// The effective events of a weighted histogram's bin.
  [[nodiscard]] double count(std::size_t r) const {
    if (variances_ != nullptr) return variance(r) > 0 ? square(weight(r)) / variance(r) : 0;
    return counts_ != nullptr ? (*counts_)[r] : 1;
  }
  [[nodiscard]] double weight(std::size_t r) const {
    return (counts_ != nullptr ? (*counts_)[r] : 1) * (weights_ != nullptr ? (*weights_)[r] : 1);
  }
  [[nodiscard]] double variance(std::size_t r) const {
    return variances_ != nullptr ? (*variances_)[r] : weight(r) * (weights_ != nullptr ? (*weights_)[r] : 1);
  }

  /// Of the rows from `first` on. Beyond the last one it repeats.
  [[nodiscard]] coordinate_block block(std::size_t first) const {
    coordinate_block found;
    for (std::size_t k = 0; k < x_.size() * block_size; ++k)
      found.columns[k / block_size].lanes[k % block_size] =
          x(k / block_size, std::min(first + k % block_size, x_[0]->size() - 1));
    return found;
  }

  [[nodiscard]] bool is_inside(std::size_t r) const {
    for (std::size_t a = 0; a < x_.size(); ++a) {
      if (x(a, r) < (*axes_)[a].low || x(a, r) > (*axes_)[a].high) return false;
    }
    return !is_vetoed(*part_, [&](std::size_t a) { return x(a, r); });
  }

 private:
  const spectrum* part_;
  const observables* axes_;
  const real_vector* weights_;
  const real_vector* counts_;
  const real_vector* variances_;
  std::vector<const real_vector*> x_;
};

struct data_totals {
  double events = 0;
  double weight = 0;
  double variance = 0;
  double left_out = 0;  ///< Events outside the ranges.
};

class spectrum_data {
 public:
  /// With a stride, of every so many events from `first` on, which then count for all.
  spectrum_data(const spectrum& part, const data_table& table, std::size_t stride = 1, std::size_t first = 0)
      : dimensions_(part.axes().size()),
        is_binned_(!part.bins().empty()),
        has_weights_(is_binned_ || table.has("weight") || stride > 1) {
    if (table.has("count") && !is_binned_)
      throw input_error(table.source + ": its column 'count' makes it a histogram, and '" + part.name() +
                        "' is not binned");
    is_binned_ ? fill_bins(part, table) : fill_events(part, table, stride, first);
    if (totals.events == 0 && totals.left_out > 0 && !table.has("count")) refuse_range(part, table);
    for (std::size_t entry = size_; entry % block_size != 0; ++entry) pad(entry);
  }

  data_totals totals;

  [[nodiscard]] bool is_binned() const { return is_binned_; }
  [[nodiscard]] std::size_t blocks() const { return (size_ + block_size - 1) / block_size; }

  /// The events, or the bins' lower edges.
  [[nodiscard]] axis_values low(std::size_t block) const { return pointers(low_, block); }
  [[nodiscard]] axis_values high(std::size_t block) const { return pointers(high_, block); }
  /// Null where all are 1.
  [[nodiscard]] const column* weights(std::size_t block) const { return of_block(weights_, block); }
  [[nodiscard]] const column* variances(std::size_t block) const { return of_block(variances_, block); }

 private:
  using axis_columns = std::array<std::vector<column>, most_observables>;

  static double& entry_in(std::vector<column>& columns, std::size_t entry) {
    if (entry / block_size == columns.size()) columns.emplace_back();
    return columns[entry / block_size].lanes[entry % block_size];
  }

  [[nodiscard]] axis_values pointers(const axis_columns& all, std::size_t block) const {
    axis_values x{};
    for (std::size_t a = 0; a < dimensions_; ++a) x[a] = &all[a][block];
    return x;
  }

  [[nodiscard]] const column* of_block(const std::vector<column>& all, std::size_t block) const {
    if (has_weights_) return &all[block];
    return (block + 1) * block_size > size_ ? &last_weights_ : nullptr;
  }

  void add(double weight, double variance) {
    if (has_weights_) {
      entry_in(weights_, size_) = weight;
      entry_in(variances_, size_) = variance;
    }
    ++size_;
  }

  /// The lanes beyond the last entry repeat it, with a weight of 0.
  void pad(std::size_t entry) {
    for (std::size_t a = 0; a < dimensions_; ++a) {
      entry_in(low_[a], entry) = entry_in(low_[a], size_ - 1);
      if (is_binned_) entry_in(high_[a], entry) = entry_in(high_[a], size_ - 1);
    }
    std::fill_n(last_weights_.lanes.begin(), size_ % block_size, 1);
  }

  /// False for a row that adds nothing.
  bool count(const spectrum_rows& rows, std::size_t r) {
    const bool is_inside = rows.is_inside(r);
    (is_inside ? totals.events : totals.left_out) += rows.count(r);
    totals.weight += is_inside ? rows.weight(r) : 0;
    totals.variance += is_inside ? rows.variance(r) : 0;
    return is_inside && rows.weight(r) != 0;
  }

  void fill_events(const spectrum& part, const data_table& table, std::size_t stride, std::size_t first) {
    const spectrum_rows rows(part, table);
    const auto scale = static_cast<double>(stride);
    std::vector<std::size_t> kept;
    for (std::size_t r = first; r < table.size(); r += stride) {
      if (count(rows, r)) kept.push_back(r);
    }
    // Neighbours share the nodes of a template's spline.
    if (dimensions_ == 1 && kept.size() > 2000) {
      const regular_cells fine{part.axes(), {8192}};
      sort_by_bucket(kept, fine.size(), [&](std::size_t r) { return fine.bin_along(0, rows.x(0, r)); });
    }
    for (std::size_t a = 0; a < dimensions_; ++a) low_[a].reserve(kept.size() / block_size + 1);
    for (const std::size_t r : kept) {
      for (std::size_t a = 0; a < dimensions_; ++a) entry_in(low_[a], size_) = rows.x(a, r);
      add(scale * rows.weight(r), scale * rows.variance(r));
    }
  }

  void fill_bins(const spectrum& part, const data_table& table) {
    const spectrum_rows rows(part, table);
    const regular_cells cells{part.axes(), part.bins()};
    const bool is_histogram = table.has("count");
    std::vector<std::array<double, 2>> sums(cells.size());
    for (std::size_t r = 0; r < table.size(); ++r) {
      if (table.has("variance") && (rows.variance(r) < 0 || (rows.variance(r) == 0 && rows.weight(r) != 0)))
        throw table.error_at(r, "the variance of a bin with events must be positive");
      if (!table.has("variance") && (rows.count(r) < 0 || rows.count(r) != std::floor(rows.count(r))))
        throw table.error_at(
            r, fmt::format("{} is no count; a weighted histogram needs a column 'variance'", rows.count(r)));
      if (!count(rows, r)) continue;
      std::size_t cell = 0;
      for (std::size_t a = dimensions_; a-- > 0;) cell = cell * cells.counts[a] + cells.bin_along(a, rows.x(a, r));
      for (std::size_t a = 0; is_histogram && a < dimensions_; ++a) {
        const double centre = cells.position(a, cell, 0.5);
        if (std::abs(rows.x(a, r) - centre) > 0.1 * (centre - cells.position(a, cell, 0)))
          throw table.error_at(r, fmt::format("{} = {} is not the centre of a bin; the nearest is {:.8g}",
                                              part.axes()[a].name, rows.x(a, r), centre));
      }
      sums[cell] = {sums[cell][0] + rows.weight(r), sums[cell][1] + rows.variance(r)};
    }
    if (is_histogram && dimensions_ == 1) require_no_gap(part, table, cells);
    // An empty bin adds only its expected count, which the yields hold.
    for (std::size_t cell = 0; cell < sums.size(); ++cell) {
      if (sums[cell][1] == 0) continue;
      for (std::size_t a = 0; a < dimensions_; ++a) {
        entry_in(low_[a], size_) = cells.position(a, cell, 0);
        entry_in(high_[a], size_) = cells.position(a, cell, 1);
      }
      add(sums[cell][0], sums[cell][1]);
    }
  }

  /// A bin without a row is empty, which it cannot be beside a full one.
  static void require_no_gap(const spectrum& part, const data_table& table, const regular_cells& cells) {
    constexpr double full = 25;
    const spectrum_rows rows(part, table);
    std::vector<double> counts(cells.size(), -1);
    for (std::size_t r = 0; r < table.size(); ++r) {
      if (rows.is_inside(r)) counts[cells.bin_along(0, rows.x(0, r))] = rows.count(r);
    }
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      const double centre = cells.position(0, cell, 0.5);
      if (counts[cell] < 0 &&
          !is_vetoed(
              part, [&](std::size_t /*a*/) { return centre; }) &&
          std::max(counts[std::max<std::size_t>(cell, 1) - 1], counts[std::min(cell + 1, counts.size() - 1)]) > full)
        throw input_error(fmt::format(
            "{}: it has no row for the bin at {} = {:.8g}; give it a count of 0, or leave it out with --veto",
            table.source, part.axes()[0].name, centre));
    }
  }

  [[noreturn]] static void refuse_range(const spectrum& part, const data_table& table) {
    std::vector<std::string> found;
    for (const observable& axis : part.axes()) {
      const auto [least, greatest] = std::ranges::minmax(table[axis.name]);
      found.push_back(fmt::format("'{}' is fitted from {} to {}, and its values are from {:.6g} to {:.6g}", axis.name,
                                  axis.low, axis.high, least, greatest));
    }
    throw input_error(table.source + ": no event lies within the range: " + joined(found, "; "));
  }

  std::size_t dimensions_;
  bool is_binned_;
  bool has_weights_;
  std::size_t size_ = 0;
  axis_columns low_;
  axis_columns high_;
  std::vector<column> weights_;
  std::vector<column> variances_;
  column last_weights_{};
};

}  // namespace amp::detail
