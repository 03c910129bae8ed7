// The density ρ(s) of one channel of a K-matrix.
#pragma once

#include <concepts>
#include <memory>
#include <typeinfo>
#include <utility>
#include <vector>

#include <amp/physics/flatte.hpp>

namespace amp {

/// A density of your own.
template <class Function>
concept channel_function = !std::same_as<Function, channel_density> && std::invocable<const Function&, pack>;

/// `phase_space(a, b)` converts to it, and so does a lambda of s.
class scattering_channel {
 public:
  scattering_channel(channel_density density) : density_(std::move(density)) {}

  /// Below s = 1 GeV² it is Σ_k series[k] s^(k − 2).
  scattering_channel(channel_density density, std::vector<double> series)
      : density_(std::move(density)), series_(std::move(series)) {}

  template <channel_function Function>
  scattering_channel(Function function)
      : function_(std::make_shared<const Function>(std::move(function))),
        type_(&typeid(Function)),
        call_([](const void* own, pack s) -> complex<pack> { return (*static_cast<const Function*>(own))(s); }) {}

  template <channel_function Function>
  [[nodiscard]] bool is() const {
    return type_ != nullptr && *type_ == typeid(Function);
  }

  /// Null for a lambda.
  [[nodiscard]] const channel_density* density() const { return function_ ? nullptr : &density_; }
  [[nodiscard]] const std::vector<double>& series() const { return series_; }

  /// A lambda of one of these types is inlined, and any other is called.
  template <class Inlined = void, class... More, real_number T>
  [[nodiscard]] complex<T> at(const T& s) const {
    if constexpr (!std::is_void_v<Inlined>) {
      return is<Inlined>() ? of_function(*static_cast<const Inlined*>(function_.get()), s) : at<More...>(s);
    } else {
      if (function_) return of_function([this](pack each) { return call_(function_.get(), each); }, s);
      if (series_.empty()) return density_(s);
      T sum = 0.0;
      for (std::size_t k = series_.size(); k-- > 0;) sum = sum * s + series_[k];
      return select(s > 1.0, density_(s), sum / (s * s));
    }
  }

 private:
  template <channel_function Function, real_number T>
  [[nodiscard]] static complex<T> of_function(const Function& function, const T& s) {
    if constexpr (!std::invocable<const Function&, T>) {
      throw input_error(
          "a K-matrix channel that is a lambda has a derivative by the momenta only if it takes auto, and the "
          "matrix's inlining() names it");
    } else if constexpr (any_pack<T>) {
      return function(s);
    } else {
      return detail::first_lane(detail::as_number(function(s)));
    }
  }

  channel_density density_;
  std::vector<double> series_;
  std::shared_ptr<const void> function_;
  const std::type_info* type_ = nullptr;
  complex<pack> (*call_)(const void*, pack) = nullptr;
};

}  // namespace amp
