// The energy test with a Gaussian weight ψ (Aslan and Zech, NIM A 537 (2005) 626): T = ∫∫ Δ(x) ψ(x − y) Δ(y), where Δ
// is the difference of the two normalised densities.
//
// ψ is a mean of waves e^{iω·x} with Gaussian frequencies, so T is the mean of |⟨e^{iω·x}⟩_data − ⟨e^{iω·x}⟩_model|².
// That takes one pass over the events and no pairs. The differences are Gaussian, with a covariance Σ that the same
// events give. So T is a quadratic form in Gaussians, whose tail is that of the scaled χ² with the same first three
// moments.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <boost/random/normal_distribution.hpp>

#include <amp/analysis/point_cloud.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/random.hpp>
#include <amp/core/statistics.hpp>
#include <amp/model/gram.hpp>

namespace amp::detail {

class energy_test {
 public:
  /// The coordinates have a spread of about 1.
  energy_test(const point_cloud& data, const point_cloud& model, std::size_t freedom, std::uint64_t seed)
      : frequencies_(waves) {
    random_stream random(seed, random_purpose::frequencies, 0);
    // The widths of ψ run from a narrow band to a third of phase space. Distances grow with the dimension.
    const double unit = std::sqrt(static_cast<double>(data.dimensions * freedom) / 6);
    for (std::size_t w = 0; w < waves; ++w) {
      const double width = 0.15 * unit * std::pow(6, static_cast<double>(w) / waves);
      for (std::size_t d = 0; d < data.dimensions; ++d)
        frequencies_[w].push_back(boost::random::normal_distribution<>(0, 1 / width)(random));
    }
    const complex_vector expected = means(model);
    complex_vector difference = means(data);
    add_scaled(difference, -1.0, expected);
    statistic = inner(difference, difference).real() / waves;

    real_matrix covariance = spread(model, expected, false);
    // Unweighted data have the model's spread, which is known better than their own.
    const bool weighted = std::ranges::any_of(data.weights, [&](double w) { return w != data.weights[0]; });
    covariance += weighted ? spread(data, expected, false) : spread(model, expected, true, data.effective_size());
    const real_matrix squared = product(covariance, covariance);
    double first = 0;
    for (std::size_t k = 0; k < covariance.rows(); ++k) first += covariance(k, k);
    const double second = inner(covariance.entries(), covariance.entries());
    const double third = inner(squared.entries(), covariance.entries());
    const double degrees = std::pow(second, 3) / square(third);
    p_value = chi2_probability(degrees + (waves * statistic - first) * second / third, degrees);
  }

  double statistic = 0;
  double p_value = 0;

 private:
  static constexpr std::size_t waves = 96;

  /// Calls use(waves, weights) for blocks of every `stride`-th event.
  void for_each_block(const point_cloud& events, std::size_t stride,
                      const std::function<void(std::vector<complex_column>&, column&)>& use) const {
    std::vector<column> x(events.dimensions);
    std::vector<complex_column> values(waves);
    for (std::size_t first = 0; first < events.size(); first += stride * block_size) {
      column weights{};
      for (std::size_t lane = 0, e = first; lane < block_size && e < events.size(); ++lane, e += stride) {
        for (std::size_t d = 0; d < x.size(); ++d) x[d].lanes[lane] = events[e][d];
        weights.lanes[lane] = events.weights[e];
      }
      for (std::size_t w = 0; w < waves; ++w) {
        for (std::size_t i = 0; i < packs_per_block; ++i) {
          pack phase = 0.0;
          for (std::size_t d = 0; d < x.size(); ++d) phase += frequencies_[w][d] * x[d].load(i);
          values[w].store(i, {cos(phase), sin(phase)});
        }
      }
      use(values, weights);
    }
  }

  [[nodiscard]] complex_vector means(const point_cloud& events) const {
    complex_vector sums(waves);
    for_each_block(events, 1, [&, total = events.total()](auto& values, column& weights) {
      for (std::size_t w = 0; w < waves; ++w)
        sums[w] +=
            std::complex(inner(values[w].re.lanes, weights.lanes), inner(values[w].im.lanes, weights.lanes)) / total;
    });
    return sums;
  }

  /// The covariance of the events' weighted mean of the waves or, `as_density`, of the mean over `draws` from them.
  [[nodiscard]] real_matrix spread(const point_cloud& events, const complex_vector& centre, bool as_density,
                                   double draws = 0) const {
    constexpr std::size_t enough = 30'000;
    gram_sum gram;
    gram.reset(waves);
    double used = 0;
    for_each_block(events, 1 + events.size() / enough, [&](auto& values, column& weights) {
      std::vector<const complex_column*> columns;
      for (std::size_t w = 0; w < waves; ++w) {
        for (std::size_t i = 0; i < packs_per_block; ++i)
          values[w].store(i, values[w].load(i) - complex<double>(centre[w].real(), centre[w].imag()));
        columns.push_back(&values[w]);
      }
      for (double& weight : weights.lanes) used += weight = as_density ? weight : weight * weight;
      gram.add(columns, &weights);
    });
    real_matrix result = gram.total();
    as_eigen(result) /= used * (as_density ? draws : events.effective_size());
    return result;
  }

  std::vector<real_vector> frequencies_;
};

}  // namespace amp::detail
