// The energy test with a Gaussian weight ψ (Aslan and Zech, NIM A 537 (2005) 626): T = ∫∫ Δ(x) ψ(x − y) Δ(y), where Δ
// is the difference of the two normalised densities.
//
// ψ is a mean of waves e^{iω·x} with Gaussian frequencies, so T is the mean of |⟨e^{iω·x}⟩_data − ⟨e^{iω·x}⟩_model|².
// That takes one pass over the events and no pairs. The differences are Gaussian, with a covariance Σ that the same
// events give. So T is a quadratic form in Gaussians, whose tail is that of the scaled χ² with the same first three
// moments.
//
// A fit makes the data's mean scores those of the model. So Σ is that of the waves less their regression on the scores.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

#include <boost/random/normal_distribution.hpp>

#include <amp/analysis/point_cloud.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/random.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/core/statistics.hpp>
#include <amp/model/gram.hpp>

namespace amp::detail {

/// Events, and a share of them whose scores follow their coordinates.
struct scored_cloud {
  point_cloud all;
  point_cloud scored;
};

class energy_test {
 public:
  /// The coordinates have a spread of about 1, and lie on a surface with `freedom` dimensions.
  energy_test(const scored_cloud& data, const scored_cloud& model, std::size_t freedom) : frequencies_(waves) {
    random_stream random(0, random_purpose::frequencies, 0);
    // The widths of ψ run from a narrow band to a third of phase space. Distances grow with the dimension.
    const double unit = std::sqrt(static_cast<double>(data.all.dimensions * freedom) / 6);
    for (std::size_t w = 0; w < waves; ++w) {
      const double width = 0.15 * unit * std::pow(6, static_cast<double>(w) / waves);
      for (std::size_t d = 0; d < data.all.dimensions; ++d)
        frequencies_[w].push_back(boost::random::normal_distribution<>(0, 1 / width)(random));
    }
    const complex_vector expected = means(model.all);
    complex_vector difference = means(data.all);
    add_scaled(difference, -1.0, expected);
    statistic = inner(difference, difference).real() / waves;

    const real_matrix of_one_event = mean_products(model.scored, expected, false);
    // Unweighted data have the model's spread, which is known better than their own.
    const bool weighted = std::ranges::any_of(data.all.weights, [&](double w) { return w != data.all.weights[0]; });
    real_matrix spread = weighted ? mean_products(data.scored, expected, true) : of_one_event;
    as_eigen(spread) /= data.all.effective_size();
    const real_matrix of_mc = mean_products(model.scored, expected, true);
    as_eigen(spread) += as_eigen(of_mc) / model.all.effective_size();
    const real_matrix covariance = congruence(spread, residual_map(of_one_event));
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

  /// Calls use(values, weights) for each block. The values are the waves, and then any scores, two to a column.
  void for_each_block(const point_cloud& events,
                      const std::function<void(std::vector<complex_column>&, column&)>& use) const {
    std::vector<column> x(frequencies_[0].size());
    std::vector<complex_column> values(waves + (events.dimensions - x.size() + 1) / 2);
    for (std::size_t first = 0; first < events.size(); first += block_size) {
      column weights{};
      for (std::size_t lane = 0, e = first; lane < block_size && e < events.size(); ++lane, ++e) {
        for (std::size_t d = 0; d < x.size(); ++d) x[d].lanes[lane] = events[e][d];
        for (std::size_t s = 0; x.size() + s < events.dimensions; ++s) {
          complex_column& pair = values[waves + s / 2];
          (s % 2 == 0 ? pair.re : pair.im).lanes[lane] = events[e][x.size() + s];
        }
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
    for_each_block(events, [&, total = events.total()](auto& values, column& weights) {
      for (std::size_t w = 0; w < waves; ++w)
        sums[w] +=
            std::complex(inner(values[w].re.lanes, weights.lanes), inner(values[w].im.lanes, weights.lanes)) / total;
    });
    return sums;
  }

  /// The mean of v vᵀ, where v holds the waves less their centre, and the scores.
  [[nodiscard]] real_matrix mean_products(const point_cloud& events, const complex_vector& centre,
                                          bool squared_weights) const {
    gram_sum gram;
    std::vector<const complex_column*> columns;
    for_each_block(events, [&](auto& values, column& weights) {
      if (columns.empty()) gram.reset(values.size());
      while (columns.size() < values.size()) columns.push_back(&values[columns.size()]);
      for (std::size_t w = 0; w < waves; ++w) {
        for (std::size_t i = 0; i < packs_per_block; ++i)
          values[w].store(i, values[w].load(i) - complex<double>(centre[w].real(), centre[w].imag()));
      }
      for (double& weight : weights.lanes) weight *= squared_weights ? weight : 1;
      gram.add(columns, &weights);
    });
    real_matrix result = gram.total();
    as_eigen(result) /= squared_weights ? events.total_of_squares() : events.total();
    return result;
  }

  /// Makes of v the waves less their regression on the scores.
  static real_matrix residual_map(const real_matrix& products) {
    std::vector<std::size_t> scores(products.rows() - 2 * waves);
    std::iota(scores.begin(), scores.end(), 2 * waves);
    const real_matrix inverse = scaled_eigensystem(submatrix(products, scores)).pseudo_inverse();
    real_matrix map(products.rows(), 2 * waves);
    for (std::size_t w = 0; w < 2 * waves; ++w) {
      map(w, w) = 1;
      add_scaled(map.col(w).subspan(2 * waves), -1, times(inverse, products.col(w).subspan(2 * waves)));
    }
    return map;
  }

  std::vector<real_vector> frequencies_;
};

}  // namespace amp::detail
