#pragma once

#include <amp/amplitude/pair_code.hpp>
#include <amp/amplitude/pair_term.hpp>
#include <amp/amplitude/paired_means.hpp>

namespace amp::detail {

AMP_INLINE const pair_code& code_of_pairs() {
  static constexpr pair_code code{loaded_pairs,
                                  [](const pairs_at& at, evaluation& total) { pair_term(at).add_to(total); },
                                  [](const pairs_at& at) { return pair_term(at).gradient_covariance(); },
                                  [](const pairs_at& at, std::vector<influence_list>& lists, std::size_t size) {
                                    pair_term(at).add_influences(lists, size);
                                  },
                                  paired_among_themselves,
                                  paired_with};
  return code;
}

}  // namespace amp::detail
