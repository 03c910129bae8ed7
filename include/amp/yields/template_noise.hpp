// What the finite size of the simulated samples does to a yield fit.
//
// A sample's cell j gives the share r_j of its term's expected events μ_t at each cell, and its weight has the
// relative error ε_j. With μ the whole expectation and s = ∂ ln μ, one standard deviation of that cell moves the
// gradient of the NLL by
//
//   ε_j Σ μ_t r_j (s − s̄),   where s̄ is the mean of s over the term, which stays normalised.
//
// The noise also raises the mean of the NLL, by ½ Σ ρ μ_t²/μ with ρ = Σ_j (ε_j r_j)², so a fit takes events from a
// noisy template. The slope of that rise is the bias of the gradient. All sums are over a grid, and not over the data.
//
// A smoothed template also differs from the truth by its smoothing, which its own events show. The bias then gets
// −Σ (raw − μ_t) s, where raw is μ_t from the unsmoothed events. Those take the place of r_j in the error, and of one
// r_j in the bias's ρ.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/yields/model_checks.hpp>
#include <amp/yields/quantity_values.hpp>
#include <amp/yields/sample_spread.hpp>
#include <amp/yields/yield_model.hpp>

namespace amp::detail {

struct template_noise {
  /// By a sample's identity: the gradient's shift for each cell, as a column.
  std::map<std::uint64_t, real_matrix> shifts = {};
  real_vector bias = {};        ///< Of the gradient.
  real_matrix bias_slope = {};  ///< Of its part from smoothing: Σ (raw − μ_t) s sᵀ. Empty without any.
};

/// One cell of a sample, as a statistical error of a measurement.
inline error_source source_of_cell(std::uint64_t identity, std::size_t cell) { return {"", identity, cell}; }

inline std::vector<placed_sample> samples_in(const spectrum& part, const yield_model& model) {
  std::vector<placed_sample> all;
  quantity_values values = model.at({}, derivative_order::value);
  for (const component& each : part.parts()) {
    for (const shape_term& term : each.form.terms()) {
      for (const placed_sample& sample : term.kernel->samples(values(term.arguments).request)) all.push_back(sample);
    }
  }
  return all;
}

/// raw/μ_t − 1 at each cell. A toy's data follow the smooth original, so only what its own events add counts.
inline real_vector raw_excess(const placed_sample& sample, const sample_spread& raw, const regular_cells& grid) {
  real_vector excess = raw.excess_over_estimate();
  if (sample.original != nullptr)
    add_scaled(excess, -1,
               sample_spread(sample.original->samples({sample.resolution}).front().raw(), grid).excess_over_estimate());
  return excess;
}

/// The gradient's shift for each of a sample's cells. `scores` are Σ μ_t (s − s̄) on the grid, and `factors` multiply
/// them.
inline real_matrix cell_shifts(const sample_cells& cells, const sample_spread& of_estimate, const sample_spread& spread,
                               const real_matrix& scores, const real_vector& factors) {
  // Weights of both signs may cancel at a cell, whose relative error is then 100 %.
  real_vector weights = of_estimate.weights();
  for (std::size_t j = 0; const sample_cell& cell : cells.list) {
    of_estimate.for_each_cell(j++, [&](std::size_t grid_cell, double share) {
      weights[grid_cell] = std::max(weights[grid_cell], std::sqrt(cell.variance) * share);
    });
  }
  real_matrix shifts(scores.rows(), cells.list.size());
  for (std::size_t j = 0; j < shifts.cols(); ++j) {
    const double error = std::sqrt(cells.list[j].variance);
    spread.for_each_cell(j, [&](std::size_t grid_cell, double share) {
      if (weights[grid_cell] > 0)
        add_scaled(shifts.col(j), factors[grid_cell] * error * share / weights[grid_cell], scores.col(grid_cell));
    });
  }
  return shifts;
}

/// Of one spectrum on one grid, at the model's parameters. The model outlives it.
class spectrum_noise {
 public:
  spectrum_noise(const spectrum& part, const yield_model& model, regular_cells grid, derivative_order order)
      : part_(&part),
        grid_(std::move(grid)),
        size_(order == derivative_order::value ? 0 : model.floating_parameters().size()),
        total_{real_vector(grid_.size()), real_matrix(size_, grid_.size())} {
    quantity_values values = model.at({}, order);
    for (const component& each : part.parts()) {
      for (const shape_term& term : each.form.terms()) {
        const argument_jets arguments = values(term.arguments);
        const expectation own = expectation_of(*term.kernel, arguments, values(each.yield), values(term.weight));
        add_scaled(total_.events, 1, own.events);
        total_.slopes += own.slopes;
        for (const placed_sample& sample : term.kernel->samples(arguments.request))
          terms_.push_back(noisy_term_of(sample, own));
      }
    }
  }
  spectrum_noise(const spectrum_noise&) = delete;
  spectrum_noise& operator=(const spectrum_noise&) = delete;
  ~spectrum_noise() = default;

  /// Expected in each cell of the grid.
  [[nodiscard]] const real_vector& events() const { return total_.events; }

  /// Of those events.
  [[nodiscard]] real_vector variances() const {
    real_vector all(grid_.size());
    for (const noisy_term& term : terms_) {
      for (std::size_t k = 0; k < all.size(); ++k)
        all[k] += term.relative_variances[term.spread.index_of(k)] * square(term.own.events[k]);
    }
    return all;
  }

  /// ½ Σ ρ μ_t²/μ.
  [[nodiscard]] double mean_rise() const {
    double sum = 0;
    for (const noisy_term& term : terms_) {
      for (std::size_t k = 0; k < grid_.size(); ++k)
        sum += term.relative_variances[term.spread.index_of(k)] * term.own.events[k] * share_of(term, k) / 2;
    }
    return sum;
  }

  void add_to(template_noise& noise) const {
    for (const noisy_term& term : terms_) {
      const auto raw =
          term.sample.is_smoothed() ? std::optional(sample_spread(term.sample.raw(), grid_)) : std::nullopt;
      noise.shifts[term.cells->identity] += shifts_of(term, raw ? *raw : term.spread);
      const real_vector rho = raw ? term.spread.relative_covariances(*raw, term.weights) : term.relative_variances;
      const real_vector excess = raw ? raw_excess(term.sample, *raw, grid_) : real_vector(rho.size());
      if (raw) noise.bias_slope += real_matrix(size_, size_);
      for (std::size_t k = 0; k < grid_.size(); ++k) {
        const std::size_t grid_cell = term.spread.index_of(k);
        const double share = share_of(term, k);
        add_scaled(noise.bias, rho[grid_cell] * share, term.own.slopes.col(k));
        add_scaled(noise.bias, -share * (rho[grid_cell] * share + excess[grid_cell]), total_.slopes.col(k));
        for (std::size_t i = 0; raw && share != 0 && i < size_; ++i)
          add_scaled(noise.bias_slope.col(i), share * excess[grid_cell] * total_.slopes(i, k) / total_.events[k],
                     total_.slopes.col(k));
      }
    }
  }

 private:
  /// In each cell of the grid.
  struct expectation {
    real_vector events;
    real_matrix slopes;  ///< By the floating parameters, as columns.
  };

  struct noisy_term {
    placed_sample sample;
    const sample_cells* cells;
    sample_spread spread;
    expectation own;
    real_vector weights;             ///< Of the sample, at each cell.
    real_vector relative_variances;  ///< ρ.
  };

  [[nodiscard]] expectation expectation_of(const shape_kernel& kernel, const argument_jets& arguments, const jet& yield,
                                           const jet& weight) const {
    expectation result{real_vector(grid_.size()), real_matrix(size_, grid_.size())};
    const bound_shape form = kernel.bind(arguments.request);
    const axis_choice axes(kernel.axes(), grid_.axes);
    const double coefficient = yield.value * weight.value;
    std::vector<column> g(arguments.request.size());
    for (std::size_t k = 0; k < grid_.size(); ++k) {
      const std::size_t lane = k % block_size;
      if (lane == 0)
        form.integral(axes(grid_.block(k, 0)), axes(grid_.block(k, 1)), std::min(block_size, grid_.size() - k),
                      g.data());
      const auto add = [&](double scale, const jet& by) {
        for (std::size_t i = 0; i < by.indices.size(); ++i) result.slopes(by.indices[i], k) += scale * by.gradient[i];
      };
      result.events[k] = coefficient * g[0].lanes[lane];
      add(weight.value * g[0].lanes[lane], yield);
      add(yield.value * g[0].lanes[lane], weight);
      for (std::size_t i = 0; i < arguments.moving.size(); ++i)
        add(coefficient * g[jet_request::first(i)].lanes[lane], *arguments.moving[i]);
    }
    return result;
  }

  [[nodiscard]] noisy_term noisy_term_of(const placed_sample& sample, const expectation& own) const {
    noisy_term term{sample, sample.cells, sample_spread(sample, grid_), own, {}, {}};
    term.weights = term.spread.weights();
    term.relative_variances = term.spread.relative_covariances(term.spread, term.weights);
    return term;
  }

  /// μ_t/μ, or 0 in a veto.
  [[nodiscard]] double share_of(const noisy_term& term, std::size_t k) const {
    constexpr double most = 3;  // beside a negative yield, where μ nearly vanishes
    if (is_vetoed(*part_, [&](std::size_t a) { return grid_.position(a, k, 0.5); })) return 0;
    return total_.events[k] > 0 ? std::clamp(term.own.events[k] / total_.events[k], -most, most) : 0;
  }

  /// The gradient goes as 1/(1 + f ε), where f = μ_t/μ and ε is the noise. For Poisson counts its variance is f² ρ
  /// (1 + 8 f² ρ − 2 f ρ), and the estimate of ρ is too large by the factor 1 + ρ. This is the root of what is lacking.
  [[nodiscard]] real_vector second_order_factors(const noisy_term& term) const {
    constexpr double most_rho = 0.1;  // beyond which the series does not hold
    real_vector events(term.spread.grid_cells());
    real_vector factors = events;
    for (std::size_t k = 0; k < grid_.size(); ++k) {
      events[term.spread.index_of(k)] += term.own.events[k];
      factors[term.spread.index_of(k)] += term.own.events[k] * std::clamp(share_of(term, k), 0.0, 1.0);
    }
    for (std::size_t grid_cell = 0; grid_cell < factors.size(); ++grid_cell) {
      const double f = events[grid_cell] > 0 ? factors[grid_cell] / events[grid_cell] : 0;
      factors[grid_cell] =
          std::sqrt(1 + std::max(8 * f * f - 2 * f - 1, 0.0) * std::min(term.relative_variances[grid_cell], most_rho));
    }
    return factors;
  }

  [[nodiscard]] real_matrix shifts_of(const noisy_term& term, const sample_spread& spread) const {
    real_matrix scores(size_, term.spread.grid_cells());  // Σ μ_t (s − s̄) at each cell
    real_vector sum(size_);
    double events = 0;
    for (std::size_t k = 0; k < grid_.size(); ++k) {
      add_scaled(scores.col(term.spread.index_of(k)), share_of(term, k), total_.slopes.col(k));
      add_scaled(sum, share_of(term, k), total_.slopes.col(k));
      events += term.own.events[k];
    }
    for (std::size_t k = 0; events != 0 && k < grid_.size(); ++k)
      add_scaled(scores.col(term.spread.index_of(k)), -term.own.events[k] / events, sum);
    return cell_shifts(*term.cells, term.spread, spread, scores, second_order_factors(term));
  }

  const spectrum* part_;
  regular_cells grid_;
  std::size_t size_;
  expectation total_;
  std::vector<noisy_term> terms_;
};

inline constexpr std::size_t most_noise_cells = 1'000'000;

/// Fine cells that subdivide the finest histogram.
inline regular_cells subdividing_cells(const observables& axes, const std::vector<placed_sample>& samples) {
  regular_cells grid = fine_cells(axes);
  for (std::size_t a = 0; a < grid.axes.size(); ++a) {
    std::size_t finest = 1;
    for (const placed_sample& sample : samples) {
      for (std::size_t own = 0; own < sample.cells->bins.size(); ++own)
        finest = std::max(finest, (*sample.axes)[own].name == grid.axes[a].name ? sample.cells->bins[own] : 1);
    }
    grid.counts[a] = (grid.counts[a] + finest - 1) / finest * finest;
  }
  return grid.size() <= most_noise_cells ? grid : fine_cells(axes);
}

/// The bins of a binned spectrum, unless they are very many.
inline regular_cells noise_grid(const spectrum& part, const std::vector<placed_sample>& samples) {
  const regular_cells bins{part.axes(), part.bins()};
  return !part.bins().empty() && bins.size() <= most_noise_cells ? bins : subdividing_cells(part.axes(), samples);
}

/// Of each spectrum that has templates, at the model's parameters.
inline void for_each_noise(const yield_model& model, derivative_order order,
                           const std::invocable<const spectrum_noise&> auto& use) {
  for (const fitted_part& each : model.parts()) {
    const auto* part = std::get_if<spectrum>(&each);
    const auto samples = part != nullptr ? samples_in(*part, model) : std::vector<placed_sample>{};
    if (!samples.empty()) use(spectrum_noise(*part, model, noise_grid(*part, samples), order));
  }
}

inline template_noise noise_of(const yield_model& model) {
  template_noise noise{.bias = real_vector(model.floating_parameters().size())};
  for_each_noise(model, derivative_order::gradient, [&](const spectrum_noise& each) { each.add_to(noise); });
  return noise;
}

/// What the templates' noise adds to the NLL on average.
inline double rise_from_noise(const yield_model& model) {
  double sum = 0;
  for_each_noise(model, derivative_order::value, [&](const spectrum_noise& each) { sum += each.mean_rise(); });
  return sum;
}

/// The variance of the data about the templates, over that of the data alone: the largest of any spectrum.
inline double overdispersion_of(const yield_model& model, double unit) {
  double largest = 0;
  for (const fitted_part& fitted : model.parts()) {
    const auto* part = std::get_if<spectrum>(&fitted);
    if (part == nullptr) continue;
    double events = 0;
    double variance = 0;
    for (const component& each : part->parts()) {
      const double yield = std::abs(model.value_of(each.yield)) / unit;
      events += yield;
      for (const placed_sample& sample : samples_in(spectrum("", each), model))
        variance += square(yield) / effective_events_of(*sample.cells);
    }
    if (events > 0) largest = std::max(largest, variance / events);
  }
  return 1 + largest;
}

/// Adds what the samples do to a quantity at fixed parameters, through the shares of their shapes in windows.
inline void add_noise_of_windows(measurement& result, const quantity& q, const yield_model& model) {
  quantity_leaves leaves;
  leaves.add(q);
  quantity_values values = model.at({}, derivative_order::value);
  for (const quantity_node* node : leaves.windows) {
    for (const placed_sample& sample : node->window->kernel->samples(values(node->arguments).request)) {
      const auto scaled = [&](double by) { return model.at({}, derivative_order::value, {{}, by, node})(q).value; };
      real_vector inside;
      double weight = 0;
      for (const sample_cell& cell : sample.cells->list) {
        double& share = inside.emplace_back(1);
        for (std::size_t a = 0; a < sample.axes->size(); ++a) {
          const observable& side = node->window->along((*sample.axes)[a]);
          share *= sample.share_below(cell, a, side.high) - sample.share_below(cell, a, side.low);
        }
        weight += cell.weight * share;
      }
      const double slope = weight > 0 ? (scaled(1e-4) - scaled(-1e-4)) / 2e-4 / weight : 0;
      for (std::size_t j = 0; j < inside.size(); ++j)
        result.shifts[source_of_cell(sample.cells->identity, j)] +=
            slope * inside[j] * std::sqrt(sample.cells->list[j].variance);
    }
  }
}

}  // namespace amp::detail
