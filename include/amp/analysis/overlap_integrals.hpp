// ∫|A|², ∫|Ā|² and ∫A conj(Ā) of two models, bin by bin and with their derivatives, by randomised quasi-Monte Carlo.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <amp/analysis/bin_numberer.hpp>
#include <amp/analysis/strong_phases.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/parallel.hpp>
#include <amp/model/model_point.hpp>
#include <amp/model/quasi_random_events.hpp>

namespace amp::detail {

struct overlaps {
  measurement own;
  measurement other;
  measurement real;
  measurement imaginary;
};

class overlap_integrals {
 public:
  /// Of each bin from 1 on, after those of the whole phase space.
  using by_bin = std::vector<overlaps>;

  /// Ā is `sign` times the second model, which has the first one's final state. Without `bins` there is only the whole.
  overlap_integrals(const known_model& own, const known_model& other, double sign, std::optional<bin_numberer> bins,
                    const phase_options& options)
      : sides_{side(own), side(other)},
        sign_(sign),
        bins_(std::move(bins)),
        efficiency_(options.efficiency.bind(own.model.process())),
        count_(bins_ ? options.binning.count : 0),
        options_(options),
        source_(phase_space_mixture(own.model).with_maps_of(phase_space_mixture(other.model)),
                random_stream(options.seed, random_purpose::integration, 0), replicas),
        team_(options.threads) {}

  /// Integrates until each of the `results` is precise enough, and gives them with the integration's error.
  std::vector<measurement> evaluate(const std::function<std::vector<measurement>(const by_bin&)>& results) {
    while (true) {
      double_the_points();
      real_matrix total;
      for (const real_matrix& sums : sums_) total += sums;
      std::vector<measurement> found = results(measured_from(total));
      real_vector variances(found.size());
      for (const real_matrix& sums : sums_) {
        const auto of_replica = results(measured_from(sums));
        for (std::size_t k = 0; k < found.size(); ++k)
          variances[k] += square(of_replica[k].value - found[k].value) / (replicas * (replicas - 1));
      }
      const bool is_last = 2 * points_ * replicas * source_.events_per_point() > options_.most_events;
      if (!is_last && !std::ranges::all_of(variances, [&](double v) { return v <= square(options_.precision); }))
        continue;
      for (std::size_t k = 0; k < found.size(); ++k)
        found[k] = found[k] + measured(0, std::sqrt(variances[k])).as_systematic("integration");
      return found;
    }
  }

 private:
  static constexpr std::size_t replicas = 8;
  static constexpr std::size_t batch = 1024;

  struct side {
    std::vector<measurement> floating;
    std::unique_ptr<const model_expansion> expansion;
    model_point point;

    explicit side(const known_model& known)
        : floating(known.floating),
          expansion(std::make_unique<const model_expansion>(
              known.model, floating.empty() ? std::vector<std::size_t>{} : known.model.floating_parameters())),
          point(*expansion, known.model.values(), derivative_order::gradient) {}
  };

  /// A bin's column has the four integrals, and then their derivatives by each parameter of A and of Ā.
  [[nodiscard]] std::size_t rows() const { return 4 * (1 + sides_[0].floating.size() + sides_[1].floating.size()); }

  [[nodiscard]] by_bin measured_from(const real_matrix& sums) const {
    by_bin all;
    for (std::size_t bin = 0; bin <= count_; ++bin) {
      std::array<measurement, 4> four;
      for (std::size_t q = 0; q < 4; ++q) {
        four[q] = sums(q, bin);
        for (std::size_t row = q; const side& each : sides_) {
          for (const measurement& parameter : each.floating) four[q].follow(parameter, sums(row += 4, bin));
        }
      }
      all.push_back({four[0], four[1], sign_ * four[2], sign_ * four[3]});
    }
    return all;
  }

  void double_the_points() {
    const std::size_t end = std::max(2 * points_, batch);
    std::vector<real_matrix> parts((end - points_) / batch * replicas);
    for_each_index(team_, parts.size(), [&](std::size_t /*worker*/, std::size_t task) {
      parts[task] = sums_over(points_ + task / replicas * batch, task % replicas);
    });
    for (std::size_t task = 0; task < parts.size(); ++task) sums_[task % replicas] += parts[task];
    points_ = end;
  }

  [[nodiscard]] real_matrix sums_over(std::size_t first, std::size_t replica) const {
    std::array evaluators{block_evaluator(sides_[0].expansion->basis, sides_[0].point.shapes),
                          block_evaluator(sides_[1].expansion->basis, sides_[1].point.shapes)};
    real_matrix sums(rows(), count_ + 1);
    std::vector<column> values(rows());
    const auto add_block = [&](const event_block& block) {
      const auto [own, other] = fill(values, {evaluators[0](block), evaluators[1](block)});
      const column bins = bins_ ? (*bins_)(block, own, other) : column{};
      const column efficiency = efficiency_(block);
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        const double weight = block.weight.lanes[lane] * efficiency.lanes[lane];
        const auto bin = static_cast<std::size_t>(std::fmax(bins.lanes[lane], 0.0));  // 0 for a NaN too
        for (std::size_t row = 0; weight != 0 && row < values.size(); ++row) {
          sums(row, 0) += weight * values[row].lanes[lane];
          if (bin > 0) sums(row, bin) += weight * values[row].lanes[lane];
        }
      }
    };
    source_.for_each_block(first, batch, add_block, replica);
    if (!all_finite(sums.entries())) throw input_error("the model is not finite somewhere in phase space");
    return sums;
  }

  /// Returns A and Ā.
  std::array<complex_column, 2> fill(std::vector<column>& values,
                                     const std::array<function_columns, 2>& functions) const {
    std::array<complex_column, 2> amplitudes{};
    amplitude_jet a;
    amplitude_jet b;
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      a.fill(sides_[0].point, functions[0], i);
      b.fill(sides_[1].point, functions[1], i);
      amplitudes[0].store(i, a.value);
      amplitudes[1].store(i, b.value * pack(sign_));
      auto next = values.begin();
      const auto put = [&](const pack& own, const pack& other, const complex<pack>& product) {
        for (const pack& value : {own, other, product.re, product.im}) (next++)->store(i, value);
      };
      put(norm(a.value), norm(b.value), a.value * conj(b.value));
      for (const auto& slope : a.slopes) put(2.0 * real_overlap(a.value, slope), 0.0, slope * conj(b.value));
      for (const auto& slope : b.slopes) put(0.0, 2.0 * real_overlap(b.value, slope), a.value * conj(slope));
    }
    return amplitudes;
  }

  std::array<side, 2> sides_;
  double sign_;
  std::optional<bin_numberer> bins_;
  event_function::bound efficiency_;
  std::size_t count_;
  phase_options options_;
  quasi_random_events source_;
  thread_team team_;
  std::array<real_matrix, replicas> sums_;
  std::size_t points_ = 0;
};

}  // namespace amp::detail
