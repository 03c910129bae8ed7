// The density ρ(s) of one channel of a K-matrix.
#pragma once

#include <concepts>
#include <functional>
#include <utility>
#include <vector>

#include <amp/physics/flatte.hpp>

namespace amp {

/// `phase_space(a, b)` converts to it, and so does a lambda of s.
class scattering_channel {
 public:
  scattering_channel(channel_density density) : density_(std::move(density)) {}

  /// Below s = 1 GeV² it is Σ_k series[k] s^(k − 2).
  scattering_channel(channel_density density, std::vector<double> series)
      : density_(std::move(density)), series_(std::move(series)) {}

  template <std::invocable<pack> Function>
    requires(!std::same_as<Function, scattering_channel> && !std::same_as<Function, channel_density>)
  scattering_channel(Function function) : own_(std::move(function)) {}

  template <real_number T>
  complex<T> operator()(const T& s) const {
    if (own_) return of_function(s);
    if (series_.empty()) return density_(s);
    T sum = 0.0;
    for (std::size_t k = series_.size(); k-- > 0;) sum = sum * s + series_[k];
    return select(s > 1.0, density_(s), sum / (s * s));
  }

 private:
  template <real_number T>
  [[nodiscard, gnu::noinline]] complex<T> of_function(const T& s) const {
    if constexpr (std::same_as<T, pack>) {
      return own_(s);
    } else if constexpr (builtin_number<T>) {
      return detail::first_lane(own_(s));
    } else {
      throw input_error("a K-matrix channel that is a lambda has no derivative by the momenta");
    }
  }

  channel_density density_;
  std::vector<double> series_;
  std::function<complex<pack>(pack)> own_;
};

}  // namespace amp
