// The integrals ∫ conj(f_c) f_d dΦ of a basis over flat phase space, by randomised quasi-Monte Carlo. The spread of the
// replicas is an honest estimate of the error.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/core/parallel.hpp>
#include <amp/model/block_evaluator.hpp>
#include <amp/model/gram.hpp>
#include <amp/model/quasi_random_events.hpp>

namespace amp::detail {

class flat_integrals {
 public:
  static constexpr std::size_t replicas = 8;

  /// Of the functions up to the order of `shapes`, in a common and arbitrary normalisation. It starts with `batch`
  /// points.
  flat_integrals(const amplitude_model& model, const amplitude_basis& basis, const bound_factors& shapes,
                 std::uint64_t seed, std::size_t threads, std::size_t batch)
      : basis_(&basis),
        source_(phase_space_mixture(model), random_stream(seed, random_purpose::integration, 0), replicas),
        functions_(basis.layout().size(shapes.order)),
        batch_(batch),
        team_(threads),
        evaluators_(one_for_each<block_evaluator>(team_.size(), basis, shapes)) {}

  [[nodiscard]] std::size_t events() const { return points_ * replicas * source_.events_per_point(); }

  /// They sum to the means over the events. Products that do not interfere are 0.
  [[nodiscard]] std::vector<complex_matrix> by_replica() const {
    std::vector<complex_matrix> all;
    for (real_matrix sum : sums_) {
      as_eigen(sum) /= static_cast<double>(events());
      all.push_back(basis_->interfering(hermitian_part(sum)));
    }
    return all;
  }

  void double_the_points() {
    const std::size_t end = std::max(2 * points_, batch_);
    std::size_t replica = 0;
    pipeline::run(team_, [&]() -> parallel_step {
      if (points_ == end) return {};
      const parallel_step task = [this, first = points_, replica](std::size_t worker) -> commit_step {
        gram_sum gram;
        gram.reset(functions_);
        source_.for_each_block(
            first, batch_,
            [&](const event_block& block) { gram.add(evaluators_[worker](block), &block.weight, basis_->states()); },
            replica);
        return [this, replica, part = gram.total()] { sums_[replica] += part; };
      };
      replica = (replica + 1) % replicas;
      if (replica == 0) points_ += batch_;
      return task;
    });
  }

 private:
  const amplitude_basis* basis_;
  quasi_random_events source_;
  std::size_t functions_;
  std::size_t batch_;
  thread_team team_;
  std::vector<block_evaluator> evaluators_;
  std::array<real_matrix, replicas> sums_;
  std::size_t points_ = 0;
};

}  // namespace amp::detail
