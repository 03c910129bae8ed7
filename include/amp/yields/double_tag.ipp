#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include <amp/yields/double_tag.hpp>

namespace amp {
namespace detail {

/// A paper's table often ends in one, which would count everything twice.
inline void refuse_totals(const data_table& rows) {
  for (std::size_t r = 0; r < rows.labels.size(); ++r) {
    std::string first_word = rows.labels[r].substr(0, rows.labels[r].find_first_of(" :("));
    for (char& c : first_word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (first_word == "total" || first_word == "subtotal" || first_word == "sum")
      throw rows.error_at(r, "'" + rows.labels[r] + "' seems to be a sum of other rows; remove it, or rename it");
  }
}

/// A total of any name stands first or last, and is (Σ xᵖ)^(1/p) of the other rows. A named row of
/// no more than `round_digits` may be that by chance.
inline void refuse_total_in(const data_table& rows, const std::string& column, double power, double tolerance,
                            int round_digits) {
  const real_vector& values = rows[column];
  double all = 0;
  for (const double x : values) all += std::pow(std::abs(x), power);
  for (const std::size_t r : {values.size() - 1, std::size_t{0}}) {
    if (std::ssize(values) - std::ranges::count(values, 0) < 4 - (power == 1 ? 1 : 0)) return;
    const double others = std::pow(all - std::pow(std::abs(values[r]), power), 1 / power);
    const bool is_round = std::stod(fmt::format("{:.{}g}", values[r], round_digits)) == values[r];
    if (std::abs(values[r] - others) < tolerance * others &&
        (!is_round || (!rows.labels.empty() && rows.labels[r].empty())))
      throw rows.error_at(
          r, fmt::format("its '{}' is the sum of the other rows; remove it, or if it is no total move it between them",
                         column));
  }
}

inline bool is_in_per_cent(const data_table& rows, const std::string& column) {
  return std::ranges::count(rows.in_per_cent, column) != 0;
}

}  // namespace detail

AMP_INLINE std::vector<tag_mode> read_tags(const table_source& table, const tag_columns& columns) {
  const bool has_ratios = !columns.signal.empty();
  const std::string& of_signal = has_ratios ? columns.signal : columns.double_tag;
  wanted_columns wanted{{"st_yield", of_signal}, {}, true, {"st_yield", "st_yield_error"}, has_ratios, true};
  if (!has_ratios) wanted.needed.emplace_back("st_efficiency");
  for (const std::string& name : wanted.needed) wanted.optional.push_back(name + "_error");
  const data_table rows = table.read(wanted);
  detail::refuse_totals(rows);
  detail::refuse_total_in(rows, "st_yield", 1, 1e-4, 2);
  const bool has_marks = !rows.in_per_cent.empty();
  std::vector<tag_mode> tags;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const auto cell = [&](const std::string& name) {
      const double error = rows.has(name + "_error") ? rows[name + "_error"][r] : 0;
      if (error < 0) throw rows.error_at(r, "an error is negative");
      if (error > rows[name][r] && rows[name][r] > 0)
        throw rows.error_at(r, "the error of '" + name + "' is larger than its value; both need one unit");
      // Beside one efficiency that is marked as per cent, another above 1 is so too.
      const bool is_per_cent =
          name != "st_yield" && (detail::is_in_per_cent(rows, name) || (has_marks && !has_ratios && rows[name][r] > 1));
      return measured(rows[name][r], error) / (is_per_cent ? 100 : 1);
    };
    if (!has_ratios && !detail::is_in_per_cent(rows, of_signal) && rows["st_efficiency"][r] > 1 &&
        rows[of_signal][r] > 0 && 100 * rows[of_signal][r] <= rows["st_efficiency"][r]) {
      throw rows.error_at(
          r, fmt::format("st_efficiency is in per cent, and {0} = {1} could be a fraction; give both in one unit, "
                         "and if it is per cent call the column '{0} [%]'",
                         of_signal, rows[of_signal][r]));
    }
    const bool has_name = !rows.labels.empty() && !rows.labels[r].empty();
    tags.push_back({has_name ? rows.labels[r] : fmt::format("{} of {}", r + 1, rows.source), cell("st_yield"),
                    has_ratios ? 1 : cell("st_efficiency"), cell(of_signal)});
  }
  return tags;
}

AMP_INLINE measurement effective_tags(const std::vector<tag_mode>& tags) {
  if (tags.empty()) throw input_error("a branching fraction needs at least one tag mode");
  measurement total;
  for (const auto& [name, yield, single, both] : tags) {
    if (!(yield.value > 0 && both.value >= 0 && both.value <= single.value && single.value > 0 &&
          single.value <= 100)) {
      throw input_error(
          fmt::format("the tag mode {} has the yield {}, the efficiency {} and the double-tag efficiency {}; the last "
                      "is the least, in the same unit",
                      name, yield.value, single.value, both.value));
    }
    total = total + yield.as_systematic("single-tag yields") * (both / single).as_systematic("the simulation's size");
  }
  return total;
}

AMP_INLINE measurement mean_efficiency(const std::vector<tag_mode>& tags) {
  measurement yields;
  for (const tag_mode& each : tags) yields = yields + each.yield.as_systematic("single-tag yields");
  return effective_tags(tags) / yields;
}

AMP_INLINE measurement branching_fraction(const measurement& signal_yield, const std::vector<tag_mode>& tags,
                                          const measurement& daughters) {
  if (!(daughters.value > 0 && daughters.value <= 1))
    throw input_error(fmt::format("the daughters' branching fraction is {}, and must lie in (0, 1]", daughters.value));
  return signal_yield / (effective_tags(tags) * daughters.as_systematic("quoted branching fractions"));
}

AMP_INLINE measurement systematic_factors(const table_source& table, const std::string& column) {
  const data_table rows = table.read({{column}, {"correlated"}, true, {}, true});
  if (rows.labels.empty()) throw input_error(rows.source + ": there is no column 'name', or there are no rows");
  detail::refuse_totals(rows);
  detail::refuse_total_in(rows, column, 2, 0.015, 1);
  const double largest = std::abs(std::ranges::max(rows[column], {}, [](double size) { return std::abs(size); }));
  if (largest > 0 && largest < 0.2 && rows.size() > 1 && !detail::is_in_per_cent(rows, column)) {
    throw input_error(
        fmt::format("{0}: the sizes in '{1}' are all below 0.2, and could be fractions; give them in per cent, and if "
                    "they are, call the column '{1} [%]'",
                    rows.source, column));
  }
  measurement product = 1;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const double size = rows[column][r] / 100;
    if (rows.labels[r].empty() || std::ranges::count(rows.labels, rows.labels[r]) > 1 || !(std::abs(size) < 1))
      throw rows.error_at(r, "a source needs a name of its own, and a size below 100 %");
    const bool is_shared = !rows.has("correlated") || rows["correlated"][r] != 0;
    product = product * (is_shared ? systematic_factor(rows.labels[r], size)
                                   : measured(1, std::abs(size)).as_systematic(rows.labels[r]));
  }
  return product;
}

}  // namespace amp
