#pragma once

#include <amp/core/thread_team.hpp>
#include <amp/inference/objective.hpp>
#include <amp/yields/quantity_values.hpp>

namespace amp::detail {

struct part_request {
  quantity_values& values;
  thread_team& team;
  bool with_variances;  ///< `information` gets w² in place of w.
};

/// One part of a yield fit with its data. Several threads may use it.
class likelihood_part {
 public:
  likelihood_part() = default;
  likelihood_part(const likelihood_part&) = delete;
  likelihood_part& operator=(const likelihood_part&) = delete;
  virtual ~likelihood_part() = default;

  virtual void add_to(evaluation& total, const part_request& request) const = 0;
};

/// Adds `scale` times a jet's derivatives.
inline void add_derivatives(evaluation& total, double scale, const jet& term) {
  term.add_to(scale, term.indices, total.gradient, total.hessian.data());
}

/// matrix += scale ∇a ∇bᵀ.
inline void add_outer(real_matrix& matrix, double scale, const jet& a, const jet& b) {
  add_outer(matrix.data(), matrix.rows(), scale, a, a.indices, b, b.indices);
}

}  // namespace amp::detail
