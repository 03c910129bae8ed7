// What the finite size of a template does to a fit with further columns, as in yields/template_noise.hpp. The sums are
// over the data: π is the share of the template's term in an event's density, and stands for μ_t/μ.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/influence.hpp>
#include <amp/columns/column_sums.hpp>
#include <amp/columns/event_density.hpp>
#include <amp/yields/template_noise.hpp>

namespace amp::detail {

class template_influence {
 public:
  /// The request has a parameter `own` that scales the term, and the model's are its first `count`.
  template_influence(const template_term& term, const placed_sample& sample, const column_request_at& request,
                     const event_cache& data, std::size_t count, std::size_t own)
      : component_(term.component),
        sample_(sample),
        grid_(subdividing_cells(*sample.axes, {sample})),
        spread_(sample, grid_),
        weights_(spread_.weights()),
        scores_(count, grid_.size()) {
    const std::vector<real_vector> sums = sums_by_cell(term, request, data, count, own);
    real_vector total(count + 3);
    for (const real_vector& cell : sums) add_scaled(total, 1, cell);
    const real_vector rho = spread_.relative_covariances(spread_, weights_);
    for (std::size_t k = 0; k < sums.size() && total[count] > 0; ++k) {
      for (std::size_t p = 0; p < count; ++p) scores_(p, k) = sums[k][p] - sums[k][count] * total[p] / total[count];
      bias_ += rho[k] * (sums[k][count + 1] - sums[k][count + 2]) / std::sqrt(total[count + 1]);
    }
  }
  template_influence(const template_influence&) = delete;
  template_influence& operator=(const template_influence&) = delete;
  ~template_influence() = default;

  /// A row for each cell of the sample. A smoothed template has one more, for what its smoothing does.
  [[nodiscard]] influence_list list(std::size_t size) const {
    const sample_spread raw(sample_.raw(), grid_);
    const real_matrix shifts = cell_shifts(*sample_.cells, spread_, raw, scores_, real_vector(grid_.size(), 1));
    const real_vector of_smoothing =
        sample_.is_smoothed() ? times(scores_, raw_excess(sample_, raw, grid_)) : real_vector(scores_.rows());
    influence_list made{real_matrix(shifts.cols() + 1, size), {}, real_vector(shifts.cols() + 1, 1)};
    for (std::size_t j = 0; j <= shifts.cols(); ++j) {
      made.identities.push_back(-static_cast<double>((sample_.cells->identity >> 12U) + j));
      for (std::size_t p = 0; p < shifts.rows(); ++p)
        made.values(j, p) = j < shifts.cols() ? shifts(p, j) : of_smoothing[p];
    }
    return made;
  }

  /// A fit takes events from a noisy template: Σ ρ π² (1 − π)/√(Σ π²) of its yield's error.
  [[nodiscard]] std::string sparseness() const {
    constexpr double most = 0.25;
    if (!(bias_ > most)) return {};
    return fmt::format(
        "the template of '{}' is so noisy that it biases that yield by {:.1g} errors; it needs {:.2g} times the "
        "events, or wider bins",
        component_, bias_, bias_ / most);
  }

 private:
  /// Σ w π s by each parameter, and then Σ w π, Σ w π² and Σ w π³.
  [[nodiscard]] std::vector<real_vector> sums_by_cell(const template_term& term, const column_request_at& request,
                                                      const event_cache& data, std::size_t count,
                                                      std::size_t own) const {
    real_vector sums((count + 3) * grid_.size());
    column_summer summer(request);
    for (const cached_block& block : data.blocks) {
      const std::vector<column> scores = summer.by_parameter(block);
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        std::size_t cell = 0;
        for (std::size_t a = grid_.axes.size(); a-- > 0;) {
          const std::size_t input = term.inputs.at(grid_.axes[a].name);
          cell = cell * grid_.counts[a] + grid_.bin_along(a, block.inputs[input].lanes[lane]);
        }
        const double share = scores[own].lanes[lane];
        const double events = share * (block.weight != nullptr ? block.weight->lanes[lane] : 1);
        double* row = &sums[(count + 3) * cell];
        for (std::size_t p = 0; p < count; ++p) row[p] += events * scores[p].lanes[lane];
        for (int power = 0; power < 3; ++power) row[count + power] += events * integer_power(share, power);
      }
    }
    sums = data.processes.added(sums);
    std::vector<real_vector> by_cell;
    for (auto first = sums.begin(); first != sums.end(); first += static_cast<std::ptrdiff_t>(count + 3))
      by_cell.emplace_back(first, first + static_cast<std::ptrdiff_t>(count + 3));
    return by_cell;
  }

  std::string component_;
  placed_sample sample_;
  regular_cells grid_;
  sample_spread spread_;
  real_vector weights_;
  real_matrix scores_;  // Σ w π (s − s̄) in each cell of the grid
  double bias_ = 0;
};

}  // namespace amp::detail
