// A formula is a function of an event and of parameters, written once for every number type, in three stages:
//
//   fill_cache(x, cache)   what depends on the event alone, computed once for a whole fit;
//   bind(vertex, values)   what depends on the parameters alone, computed once an evaluation. It returns
//   (x, cache) → number    the rest, for each event or pack of events.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <utility>

#include <amp/core/column.hpp>
#include <amp/physics/reaction.hpp>

namespace amp::detail {

/// The cached quantities of one pack of events.
template <class Column>
struct cache_view {
  Column* columns;
  std::size_t i;

  pack operator[](std::size_t k) const { return columns[k].load(i); }
  void set(std::size_t k, pack value) const { columns[k].store(i, value); }
  /// In the indices k and k + 1.
  void set_complex(std::size_t k, const complex<pack>& z) const {
    set(k, z.re);
    set(k + 1, z.im);
  }
  [[nodiscard]] cache_view from(std::size_t k) const { return {columns + k, i}; }
};
using cache_reader = cache_view<const column>;
using cache_writer = cache_view<column>;

/// The same quantities where they are used at once, and not kept.
template <real_number T>
struct value_cache {
  static constexpr std::size_t most = 64;

  T* values;

  const T& operator[](std::size_t k) const { return values[k]; }
  void set(std::size_t k, const T& value) const { values[k] = value; }
  void set_complex(std::size_t k, const complex<T>& z) const {
    set(k, z.re);
    set(k + 1, z.im);
  }
  [[nodiscard]] value_cache from(std::size_t k) const { return {values + k}; }
};

template <class T>
concept any_cache = requires(const T& cache) { cache.from(0); };

/// Sets `mass` to that of the channel's final particle of this name, or else of its antiparticle, if there is one. True
/// if it changed.
inline bool take_mass(double& mass, std::string_view name, const reaction& process) {
  for (const auto field : {&particle_properties::name, &particle_properties::antiparticle}) {
    const auto found = std::ranges::find(process.final_state, name, field);
    if (!name.empty() && found != process.final_state.end()) return std::exchange(mass, found->mass) != found->mass;
  }
  return false;
}

/// The defaults of a formula.
struct basic_formula {
  /// False if the formula is a function of s alone, whatever the daughters and the radius are.
  static constexpr bool uses_daughters = true;
  /// False if no derivative can ever be asked for.
  static constexpr bool has_parameters = true;
  /// False if it serves only the integrals of a model, and is no factor of its amplitude.
  static constexpr bool is_in_amplitudes = true;
  /// True if its cancellations would leave nothing of single precision.
  static constexpr bool needs_double = false;

  /// A formula that knows particles by name takes their masses from the channel, and says whether any changed.
  static bool take_masses(const auto& /*process*/) { return false; }

  static std::size_t cache_size() { return 0; }
  static void fill_cache(const auto& /*x*/, any_cache auto /*cache*/) {}
};

template <class F>
concept formula = std::derived_from<F, basic_formula> && std::copy_constructible<F>;

template <number T>
struct constant_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  T value;

  [[nodiscard]] auto bind(const auto& /*vertex*/, auto /*values*/) const {
    return [constant = value](const auto& /*x*/, any_cache auto /*cache*/) { return constant; };
  }
};

struct parameter_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return [value = values[0]](const auto& /*x*/, any_cache auto /*cache*/) { return value; };
  }
};

/// Operation(left, right). The parameters and the cache of `right` follow those of `left`.
template <class Operation, formula Left, formula Right>
struct binary_formula : basic_formula {
  static constexpr bool uses_daughters = Left::uses_daughters || Right::uses_daughters;
  static constexpr bool needs_double = Left::needs_double || Right::needs_double;
  Left left;
  Right right;
  std::size_t left_parameters;

  bool take_masses(const reaction& process) {
    const bool changed = left.take_masses(process);
    return right.take_masses(process) || changed;
  }

  [[nodiscard]] std::size_t cache_size() const { return left.cache_size() + right.cache_size(); }

  void fill_cache(const auto& x, any_cache auto cache) const {
    left.fill_cache(x, cache);
    right.fill_cache(x, cache.from(left.cache_size()));
  }

  [[nodiscard]] auto bind(const auto& vertex, auto values) const {
    return [a = left.bind(vertex, values.first(left_parameters)),
            b = right.bind(vertex, values.subspan(left_parameters)), offset = left.cache_size()](
               const auto& x, any_cache auto cache) { return Operation{}(a(x, cache), b(x, cache.from(offset))); };
  }
};

}  // namespace amp::detail
