// y_CP from semileptonic decays beside CP tags in C-odd pairs. The CP-even and
// CP-odd D have one semileptonic width, and so the branching fractions B± = B/(1 ± y_CP). For a tag of CP-even fraction
// F₊ with S single tags, the double tags are
//
//   D = S (ε_double/ε_single) B/(1 − (2F₊ − 1) y_CP) + peaking.
//
// The single tags have Gaussian errors, and the double tags are Poisson counts. The two are taken as independent.
#pragma once

#include <string>
#include <vector>

#include <amp/yields/parts.hpp>

namespace amp {

/// A decay to a CP eigenstate, or to a known mixture, that is counted alone and beside the semileptonic decays.
struct cp_tag_mode {
  std::string name;
  quantity even_fraction;       ///< F₊: 1 for K⁺K⁻, and 0 for K_S π⁰.
  double single_tags;           ///< Where the parameter "NAME.single_tags" starts.
  measurement efficiency;       ///< Of its single tag.
  double single_tag_error = 0;  ///< For simulations without data; by default the root of the yield.
};

/// A semileptonic decay, with one entry of each list for each tag.
struct semileptonic_mode {
  std::string name;
  quantity branching_fraction;            ///< B.
  std::vector<measurement> efficiencies;  ///< Of the double tags.
  std::vector<measurement> peaking = {};  ///< The background that is expected among them.
};

/// The parts "single_tags", with a row for each tag, and "double_tags", with the rows "TAG/DECAY". The errors of the
/// measurements among the inputs become the result's systematic errors.
AMP_INLINE yield_terms cp_tagged_yields(const quantity& y_cp, const std::vector<cp_tag_mode>& tags,
                                        const std::vector<semileptonic_mode>& decays);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/y_cp.ipp>
#endif
