// How a background's shape varies within each bin of its histogram.
//
// Along each axis it is a polynomial of degree 4 in the offset from the bin's centre. Together they are fitted to the
// means of the bin and of its two neighbours each way, and they leave the bin's own mean as it is. All means are over
// the accepted events, so a bin that the boundary or a veto cuts counts where its events are. The result is linear in
// the counts, so their noise does not bias it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <amp/amplitude/event_function.hpp>
#include <amp/amplitude/histogram_bins.hpp>
#include <amp/core/linear_algebra.hpp>

namespace amp::detail {

class bin_interpolation {
 public:
  explicit bin_interpolation(const histogram_bins& bins)
      : find_(bins.find),
        polynomials_(bins.size() * bins.map.axes.size()),
        positive_shares_(bins.size()),
        slopes_(bins.size()) {
    const std::size_t rank = bins.map.axes.size();
    std::vector<polynomial> moments(polynomials_.size());
    bins.for_each_event([&](const binned_event& each) {
      for (std::size_t a = 0; a < rank && bins.is_reached(each.bin); ++a) {
        double term = each.weight / bins.weights[each.bin];
        for (double& moment : moments[rank * each.bin + a]) moment += std::exchange(term, term * each.offsets[a]);
      }
    });
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      if (!bins.is_reached(bin)) continue;
      slopes_[bin] = fitted_around(bin, bins, moments);
      real_vector coefficients(1 + degree * rank);
      for (const auto& [other, slopes] : slopes_[bin]) add_scaled(coefficients, bins.map.values[other], slopes);
      double deepest = 0;
      for (std::size_t a = 0; a < rank; ++a) {
        polynomial& own = polynomials_[rank * bin + a];
        std::copy_n(&coefficients[1 + degree * a], degree, &own[1]);
        own[0] = -inner(own, moments[rank * bin + a]);
        deepest -= least_value(own);
      }
      positive_shares_[bin] = deepest > 0 ? std::min(1.0, 0.9 * bins.density(bin) / deepest) : 1;
    }
  }

  /// What is to be added to the bins' means. If `keeps_positive`, it is scaled down in a bin where the sum would fall
  /// below a tenth of the mean.
  [[nodiscard]] event_function departure(bool keeps_positive) const {
    const auto function = [own = std::make_shared<const bin_interpolation>(*this),
                           keeps_positive](const event_block& block) { return own->at(block, keeps_positive); };
    return event_function::of_blocks(
        [function](const reaction& /*process*/) -> event_function::bound { return function; });
  }

  /// Calls use(event, bin, the slope of `departure` by that bin's count), but for a constant in the event's own bin.
  void for_each_slope(const loaded_events& events, bool keeps_positive,
                      const std::invocable<std::size_t, std::size_t, double> auto& use) const {
    thread_team alone(1);
    events.for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t first) {
      find_.locate(block, [&](std::size_t lane, std::size_t bin, double share, std::span<const double> offsets) {
        for (const auto& [other, slopes] : slopes_[bin]) {
          double slope = 0;
          for (std::size_t a = 0; a < offsets.size(); ++a) {
            polynomial along{};
            std::copy_n(&slopes[1 + degree * a], degree, &along[1]);
            slope += value_of(along, offsets[a]);
          }
          use(first + lane, other, (keeps_positive ? positive_shares_[bin] : 1) * share * slope);
        }
      });
    });
  }

 private:
  /// Some bins, each with the derivatives of one bin's coefficients by its count.
  using count_slopes = std::vector<std::pair<std::size_t, real_vector>>;

  static constexpr std::size_t degree = 4;
  using polynomial = std::array<double, degree + 1>;
  /// Of the coefficients, for a shape whose mean is 1 and which changes over 2/3 of a bin: 1.5^k/k!. They decide what
  /// missing or noisy neighbours leave open.
  static constexpr polynomial typical_sizes{10, 1.5, 1.125, 0.5625, 0.211};

  static double value_of(const polynomial& p, double offset) {
    double sum = 0;
    for (std::size_t k = p.size(); k-- > 0;) sum = sum * offset + p[k];
    return sum;
  }

  static double least_value(const polynomial& p) {
    constexpr int steps = 32;
    double least = HUGE_VAL;
    for (int k = 0; k <= steps; ++k) least = std::min(least, value_of(p, static_cast<double>(k) / steps - 0.5));
    return least;
  }

  /// The means of (offset + shift)^k, from those of offset^k.
  static polynomial shifted(polynomial moments, double shift) {
    for (std::size_t round = 1; round <= degree; ++round) {
      for (std::size_t k = degree; k >= round; --k) moments[k] += shift * moments[k - 1];
    }
    return moments;
  }

  /// A constant, and then the coefficients of each axis: least squares with Gaussian priors, updated by a bin at a
  /// time. They are the sum of each count times its slopes.
  [[nodiscard]] count_slopes fitted_around(std::size_t bin, const histogram_bins& bins,
                                           const std::vector<polynomial>& moments) const {
    const std::size_t rank = bins.map.axes.size();
    const std::size_t size = 1 + degree * rank;
    count_slopes slopes{{bin, real_vector(size)}};
    real_matrix covariance(size, size);
    for (std::size_t c = 0; c < size; ++c) covariance(c, c) = square(typical_sizes[c == 0 ? 0 : 1 + (c - 1) % degree]);
    real_vector means(size, 1);
    const auto observe = [&](std::size_t other, std::size_t axis, int steps) {
      for (std::size_t a = 0; a < rank; ++a)
        std::copy_n(&shifted(moments[rank * other + a], a == axis ? steps : 0)[1], degree, &means[1 + degree * a]);
      const double noise = (bins.is_exact() ? 0 : 1 / bins.flat_count(other)) +
                           bins.squared_weights[other] / square(bins.weights[other]);
      const real_vector response = times(covariance, means);
      const double variance = inner(means, response) + noise;
      // The residual is the other's density less this one's, and less what the coefficients so far expect.
      for (auto& [source, own] : slopes) add_scaled(own, -inner(means, own) / variance, response);
      if (other != bin) {
        add_scaled(slopes.front().second, -1 / (variance * bins.flat_count(bin)), response);
        add_scaled(slopes.emplace_back(other, real_vector(size)).second, 1 / (variance * bins.flat_count(other)),
                   response);
      }
      for (std::size_t c = 0; c < response.size(); ++c)
        add_scaled(covariance.col(c), -response[c] / variance, response);
    };
    observe(bin, 0, 0);
    for (std::size_t a = 0; a < rank; ++a) {
      for (const int steps : {-1, 1, -2, 2}) {
        if (const auto other = find_.neighbour(bin, a, steps); other && bins.is_reached(*other))
          observe(*other, a, steps);
      }
    }
    return slopes;
  }

  [[nodiscard]] column at(const event_block& block, bool keeps_positive) const {
    column values{};
    find_.locate(block, [&](std::size_t lane, std::size_t bin, double share, std::span<const double> offsets) {
      const double scale = keeps_positive ? share * positive_shares_[bin] : share;
      for (std::size_t a = 0; a < offsets.size(); ++a)
        values.lanes[lane] += scale * value_of(polynomials_[offsets.size() * bin + a], offsets[a]);
    });
    return values;
  }

  bin_finder find_;
  std::vector<polynomial> polynomials_;  ///< For each bin, one for each axis.
  real_vector positive_shares_;
  std::vector<count_slopes> slopes_;  ///< For each bin.
};

}  // namespace amp::detail
