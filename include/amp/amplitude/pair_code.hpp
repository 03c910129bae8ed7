// All that samples of resolved pairs need beyond other samples. It comes with a sample's `tag_data`.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/core/matrix.hpp>

namespace amp {

class amplitude_model;
struct evaluation;
struct sample;

namespace detail {

class parallel_summer;
class thread_team;
struct factor_argument;
struct influence_list;
struct loaded_events;
struct model_point;
struct sample_term;

/// A sample_term that has a tag, with the points of its two sides.
struct pairs_at {
  sample_term& term;
  const model_point& signal;
  const model_point& tag;
  parallel_summer& summer;
  const std::array<factor_argument, 2>& mixing;  ///< x and y.
};

/// See pair_term.hpp and paired_means.hpp.
struct pair_code {
  sample (*load)(const amplitude_model&, sample, thread_team&);
  void (*add_to)(const pairs_at&, evaluation&);
  real_matrix (*gradient_covariance)(const pairs_at&);
  void (*add_influences)(const pairs_at&, std::vector<influence_list>&, std::size_t);
  std::array<loaded_events, 2> (*paired_among_themselves)(const loaded_events&);
  std::array<loaded_events, 2> (*paired_with)(const loaded_events&, const loaded_events&);
};

AMP_INLINE const pair_code& code_of_pairs();

}  // namespace detail
}  // namespace amp
