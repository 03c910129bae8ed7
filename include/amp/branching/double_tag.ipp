#pragma once

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include <amp/branching/double_tag.hpp>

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

}  // namespace detail

AMP_INLINE std::vector<tag_mode> read_tags(const table_source& table, const tag_columns& columns) {
  const bool has_ratios = !columns.signal.empty();
  const std::string& of_signal = has_ratios ? columns.signal : columns.double_tag;
  wanted_columns wanted{{"st_yield", of_signal}, {}, true};
  if (!has_ratios) wanted.needed.emplace_back("st_efficiency");
  for (const std::string& name : wanted.needed) wanted.optional.push_back(name + "_error");
  const data_table rows = table.read(wanted);
  detail::refuse_totals(rows);
  std::vector<tag_mode> tags;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const auto cell = [&](const std::string& name) {
      const double error = rows.has(name + "_error") ? rows[name + "_error"][r] : 0;
      if (error < 0) throw rows.error_at(r, "an error is negative");
      return measured(rows[name][r], error);
    };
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

AMP_INLINE std::vector<named_measurement> intermediate_branching_fractions(const measurement& whole,
                                                                           const fraction_table& fractions,
                                                                           const systematics_table* of_fractions) {
  std::vector<named_measurement> all;
  for (const auto* list : {&fractions.terms, &fractions.groups}) {
    for (const fraction& each : *list) {
      measurement share = measured(each.value, each.error);
      if (of_fractions != nullptr) {
        const auto row = std::ranges::find(of_fractions->fractions, each.name, &systematic_row::name);
        for (std::size_t g = 0; row != of_fractions->fractions.end() && g < row->groups.size(); ++g)
          share = share + measured(0, row->groups[g]).as_systematic(of_fractions->groups[g]);
      }
      all.push_back({each.name, whole * share});
    }
  }
  return all;
}

AMP_INLINE measurement systematic_factors(const table_source& table, const std::string& column) {
  const data_table rows = table.read({{column}, {"correlated"}, true});
  if (rows.labels.empty()) throw input_error(rows.source + ": there is no column 'name', or there are no rows");
  detail::refuse_totals(rows);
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
