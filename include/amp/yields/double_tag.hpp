// Branching fractions by the double-tag method (BESIII, JHEP 08 (2022) 196, Eq. 36):
//
//   B = N_DT / (B_daughters Σ_tags N_ST ε_DT / ε_ST).
#pragma once

#include <string>
#include <vector>

#include <amp/core/data_table.hpp>
#include <amp/core/measurement.hpp>

namespace amp {

/// One tag mode in one group of energies. The two efficiencies are both fractions, or both per cent.
struct tag_mode {
  std::string name;
  measurement yield;
  measurement efficiency;             ///< Of the tag alone,
  measurement double_tag_efficiency;  ///< and of the tag with the signal.
};

/// Which columns of a table of tags are read.
struct tag_columns {
  std::string double_tag = "dt_efficiency";
  std::string signal = {};  ///< In place of both efficiencies: their ratio, as a fraction of 1.
};

/// From the columns st_yield and st_efficiency, and one for the signal. Each may have errors, as in st_yield_error.
AMP_INLINE std::vector<tag_mode> read_tags(const table_source& table, const tag_columns& columns = {});

/// Σ N_ST ε_DT / ε_ST: the double tags that a branching fraction of 1 would give. The statistical errors of its inputs
/// become the systematic errors of the "single-tag yields" and "the simulation's size".
AMP_INLINE measurement effective_tags(const std::vector<tag_mode>& tags);

/// The signal's efficiency, averaged over the tags by their yields.
AMP_INLINE measurement mean_efficiency(const std::vector<tag_mode>& tags);

/// Its statistical error is that of the signal's yield. `daughters` is the product of the branching fractions that the
/// efficiencies leave out.
AMP_INLINE measurement branching_fraction(const measurement& signal_yield, const std::vector<tag_mode>& tags,
                                          const measurement& daughters = 1);

/// (B − B̄)/(B + B̄). Systematic errors that the two share cancel.
inline measurement cp_asymmetry(const measurement& of_decay, const measurement& of_conjugate) {
  return (of_decay - of_conjugate) / (of_decay + of_conjugate);
}

/// 1 with the relative errors of a table that has a row for each source: its `name`, and its size in per cent in
/// `column`. Sources of one name are fully correlated, unless the column `correlated` has a 0.
AMP_INLINE measurement systematic_factors(const table_source& table, const std::string& column);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/double_tag.ipp>
#endif
