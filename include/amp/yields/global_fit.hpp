// CLEO's fit of all single and double tags (Phys. Rev. D 88 (2013) 032009). Of N pairs, a final state i is seen in the
// share s_i± = B_i ε_i± + Σ_k B_k p(k → i) on each side, so that
//
//   Y_i± = N s_i± + peaking,   Y_ij = N s_i⁺ s_j⁻ ε_ij / (ε_i⁺ ε_j⁻) + peaking.
//
// The 2M single tags have Gaussian errors, and the M² double tags are Poisson counts. The two are taken as independent.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <amp/yields/parts.hpp>

namespace amp {

/// A final state that is reconstructed alone, and in pairs with every other.
struct tagged_state {
  std::string name;
  quantity branching_fraction;            ///< With those of its daughters. Several states may share a parameter.
  std::array<measurement, 2> efficiency;  ///< Of its single tag, for the positive and the negative charge.
  measurement peaking = 0;                ///< In the single-tag yield of each charge.
  double single_tag_error = 0;            ///< Of each yield, for simulations without data.
};

/// A decay to one state that is reconstructed as another, with this probability.
struct cross_feed {
  std::string from;
  std::string to;
  measurement probability;
};

/// All that global_fit needs besides the counts.
struct global_fit_inputs {
  /// Of the positive state i with the negative state j, by their indices.
  template <class Number>
  using of_pairs = std::function<Number(std::size_t i, std::size_t j)>;

  quantity pairs;
  std::vector<tagged_state> states;
  of_pairs<measurement> double_tag_efficiency = {};  ///< By default the product of the two.
  std::vector<cross_feed> cross_feeds = {};
  of_pairs<measurement> peaking = {};
  double sideband = 0;               ///< As for `counts`.
  of_pairs<double> background = {};  ///< For simulations without data.
};

/// The parts "single_tags", with the rows "NAME+" and "NAME-", and "double_tags", with the rows "NAME/NAME". The errors
/// of the measurements among the inputs become the result's systematic errors, with all their correlations.
AMP_INLINE yield_terms global_fit(const global_fit_inputs& inputs);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/global_fit.ipp>
#endif
