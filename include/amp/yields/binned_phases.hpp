// The model-independent fit of c_i and s_i to the double-tag yields in bins (CLEO, Phys. Rev. D 82 (2010) 112006).
// With c₋ᵢ = cᵢ and s₋ᵢ = −sᵢ, and C as in language/tag.hpp, the expected yields are
//
//   beside a tag    h [Fᵢ + r² F₋ᵢ + 2 C r R √(Fᵢ F₋ᵢ) (cᵢ cos δ − sᵢ sin δ)]
//   of pairs        h [Fᵢ F′₋ⱼ + F₋ᵢ F′ⱼ + 2 C √(Fᵢ F₋ᵢ F′ⱼ F′₋ⱼ) (cᵢ c′ⱼ + sᵢ s′ⱼ)].
//
// With mixing they are those of physics/pair_rates.hpp. Pairs and CP tags leave the common sign of the sᵢ open. The fit
// keeps that of its start.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <amp/language/tag.hpp>
#include <amp/physics/pair_rates.hpp>
#include <amp/yields/parts.hpp>

namespace amp {

/// How the events of one tagged sample are seen in the bins.
struct binned_sample {
  c_parity pair_state = c_parity::odd;
  /// Entry (i, j) is the probability that a decay in row j is seen in row i, with the rows 1, −1, 2, −2, … It is the
  /// unit matrix by default.
  real_matrix efficiency = {};
  real_matrix tag_efficiency = {};           ///< The same for the second decay of a pair, if that is another.
  std::vector<measurement> background = {};  ///< Expected in each row.
  std::optional<pair_mixing> mixing = {};
};

/// Makes the parts of a fit of F_i, c_i and s_i to the counts of tagged events in bins.
class binned_phases {
 public:
  /// The starting values of one bin.
  struct bin_start {
    double F;
    double F_mirror;
    double c;
    double s;
  };

  /// The parameters float, and are called "F_1", "F_mirror_1", "c_1", "s_1", … after the `prefix`. The F sum to 1, so
  /// the first is a derived quantity.
  AMP_INLINE explicit binned_phases(const std::vector<bin_start>& start, const std::string& prefix = "");

  /// Counts with the rows "1", "-1", "2", … The default tag is a pure one of flavour, such as a semileptonic decay.
  /// Tags of the other flavour are counted in the mirrored bins.
  [[nodiscard]] AMP_INLINE counts beside(const std::string& name, const quantity& h,
                                         const tag& seen = {.name = "", .r = 0},
                                         const binned_sample& sample = {}) const;
  /// Of this decay on both sides. The rows are "1/1", "1/-1", … "-1/-1", "-1/2", …: each holds both orders.
  [[nodiscard]] AMP_INLINE counts pairs(const std::string& name, const quantity& h,
                                        const binned_sample& sample = {}) const;
  /// With another decay, such as K_L π⁺π⁻ beside K_S π⁺π⁻. There is a row for each of its bins with each of these.
  [[nodiscard]] AMP_INLINE counts pairs_with(const binned_phases& other, const std::string& name, const quantity& h,
                                             const binned_sample& sample = {}) const;

  [[nodiscard]] derived first_share() const { return {prefix_ + "F_1", rows_.front().share}; }

 private:
  /// F, √(F F_mirror) c and √(F F_mirror) s of a signed bin.
  using row = detail::flavour_moments<quantity>;
  using form = detail::flavour_form<quantity>;

  /// As they are seen: each is linear in the true ones.
  [[nodiscard]] AMP_INLINE std::vector<row> seen_rows(const real_matrix& efficiency) const;
  /// What is expected beside each of these rows of the other decay.
  AMP_INLINE static std::vector<form> forms_beside(const std::vector<row>& others, const binned_sample& sample);

  std::string prefix_;
  std::vector<row> rows_;
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/binned_phases.ipp>
#endif
