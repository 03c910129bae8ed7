// The integrals ∫ conj(f_c) f_d dΦ of a basis over flat phase space, by randomised quasi-Monte Carlo.
//
// Every map of the model's mixture gets the same Sobol points, under a random digital shift. Each replica has other
// shifts, so the spread of the replicas is an honest estimate of the error.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <amp/core/parallel.hpp>
#include <amp/core/random.hpp>
#include <amp/core/sobol.hpp>
#include <amp/model/block_evaluator.hpp>
#include <amp/model/gram.hpp>
#include <amp/model/mixture.hpp>

namespace amp::detail {

class flat_integrals {
 public:
  static constexpr std::size_t replicas = 8;

  /// Of the functions up to the order of `shapes`, in a common and arbitrary normalisation.
  flat_integrals(const amplitude_model& model, const amplitude_basis& basis, const bound_factors& shapes,
                 std::uint64_t seed, std::size_t threads)
      : mixture_(model),
        functions_(basis.layout().size(shapes.order)),
        dimensions_(mixture_.maps().front().dimensions()),
        team_(threads),
        evaluators_(one_for_each<block_evaluator>(team_.size(), basis, shapes)),
        shifts_(replicas * mixture_.maps().size() * dimensions_) {
    random_stream random(seed, random_purpose::integration, 0);
    for (auto& shift : shifts_) shift = random.bits();
    for (std::size_t d = 0; d < dimensions_; ++d) sobol_.emplace_back(d);
  }

  [[nodiscard]] std::size_t events() const { return points_ * replicas * mixture_.maps().size(); }
  [[nodiscard]] complex_matrix replica(std::size_t r) const { return hermitian_part(sums_[r]); }

  void double_the_points() {
    const std::size_t end = std::max(2 * points_, batch);
    std::size_t replica = 0;
    pipeline::run(team_, [&]() -> parallel_step {
      if (points_ == end) return {};
      const parallel_step task = [this, first = points_, replica](std::size_t worker) -> commit_step {
        return [this, replica, part = sum_batch(first, replica, evaluators_[worker])] { sums_[replica] += part; };
      };
      replica = (replica + 1) % replicas;
      if (replica == 0) points_ += batch;
      return task;
    });
  }

 private:
  static constexpr std::size_t batch = 2048;

  real_matrix sum_batch(std::size_t first, std::size_t replica, block_evaluator& evaluate) const {
    std::vector<std::array<std::uint64_t, block_size>> points(dimensions_);
    std::vector<column> uniforms(dimensions_);
    std::vector<column> densities;
    event_block block;
    gram_sum gram;
    gram.reset(functions_);
    for (std::size_t start = first; start < first + batch; start += block_size) {
      for (std::size_t d = 0; d < dimensions_; ++d) sobol_[d].fill(start, points[d]);
      const std::uint64_t* shift = &shifts_[replica * mixture_.maps().size() * dimensions_];
      for (const auto& map : mixture_.maps()) {
        for (std::size_t d = 0; d < dimensions_; ++d) {
          std::ranges::transform(points[d], uniforms[d].lanes.begin(),
                                 [by = *shift++](std::uint64_t x) { return random_stream::to_unit_interval(x ^ by); });
        }
        map.fill(uniforms, block);
        mixture_.weigh(block, densities);
        gram.add(evaluate(block), &block.weight);
      }
    }
    return gram.total();
  }

  phase_space_mixture mixture_;
  std::size_t functions_;
  std::size_t dimensions_;
  thread_team team_;
  std::vector<block_evaluator> evaluators_;
  std::vector<sobol_coordinate> sobol_;
  std::vector<std::uint64_t> shifts_;
  std::array<real_matrix, replicas> sums_;
  std::size_t points_ = 0;
};

}  // namespace amp::detail
