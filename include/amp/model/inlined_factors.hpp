// The factors of a model at some parameters, for single events: a Hana tuple with one list for each kind. So the code
// grows with the kinds, and every formula is inlined in one loop.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>

#include <amp/language/kinds.hpp>
#include <amp/language/tree.hpp>
#include <amp/model/evaluation_plan.hpp>

namespace amp::detail {

/// In three bodies, all masses and spin factors follow from the products of the momenta.
template <real_number T>
struct three_body_table {
  std::array<std::array<T, 4>, 3> products;
  std::array<T, 8> masses;    ///< Squared, by particle_set.
  std::array<T, 8> inverses;  ///< Of those of two or three particles.

  void fill(const four_vector<T>* p) {
    const auto product = [&](std::size_t i, std::size_t j) {
      return products[i][j] = products[j][i] = dot(p[i], p[j]);
    };
    const std::array alone{product(0, 0), product(1, 1), product(2, 2)};
    const std::array crossed{2.0 * product(0, 1), 2.0 * product(0, 2), 2.0 * product(1, 2)};
    const T first_pair = alone[0] + alone[1] + crossed[0];
    masses = {0.0,
              alone[0],
              alone[1],
              first_pair,
              alone[2],
              alone[0] + alone[2] + crossed[1],
              alone[1] + alone[2] + crossed[2],
              first_pair + (alone[2] + crossed[1] + crossed[2])};
    // One division serves all four.
    const T first = masses[3] * masses[5];
    const T second = masses[6] * masses[7];
    const T all = 1.0 / (first * second);
    inverses[3] = all * (second * masses[5]);
    inverses[5] = all * (second * masses[3]);
    inverses[6] = all * (first * masses[7]);
    inverses[7] = all * (first * masses[6]);
  }
};

/// An event, or a pack of them, as factors read it.
template <real_number T>
struct event_kinematics {
  const four_vector<T>* momenta;
  const three_body_table<T>* table;
  const basic_vertex_point<T>* vertices;
};

/// An event's momenta in the order of a chain's leaves.
template <real_number T>
struct ordered_momenta {
  const four_vector<T>* momenta;
  const three_body_table<T>* table;
  const factor_place* place;

  const four_vector<T>& operator[](std::size_t k) const { return momenta[place->order[k]]; }
  [[nodiscard]] const T& dot(std::size_t i, std::size_t j) const {
    return table->products[place->order[i]][place->order[j]];
  }
  [[nodiscard]] const T& inverse_s() const { return table->inverses[7 - only_particle(place->order[2])]; }
  [[nodiscard]] const T& inverse_total() const { return table->inverses[7]; }
};

/// What a formula in this frame takes.
template <class Frame, real_number T>
auto input_of(const event_kinematics<T>& event, const factor_place& place) {
  if constexpr (std::same_as<Frame, momenta_frame>) {
    return basic_chain_momenta(ordered_momenta<T>{event.momenta, event.table, &place}, place.leaves);
  } else {
    return basic_vertex_point<T>(place.wave, event.vertices[place.vertex]);
  }
}

/// A factor's arguments, and the table of its width.
template <real_number Parameter>
struct factor_values {
  std::vector<Parameter> arguments;
  std::shared_ptr<const decay_rate> rate = {};
};

template <class Kind, real_number Parameter>
class inlined_factor {
 public:
  /// The model and the values outlive it.
  inlined_factor(const model_factor& factor, const factor_place& place, const factor_values<Parameter>& values)
      : place_(place),
        formula_(&Kind::kernel::formula_of(*factor.kernel)),
        bound_(Kind::frame::bind(*formula_, with_rate(factor.setting, values.rate.get()),
                                 std::span<const Parameter>(values.arguments))) {}

  [[nodiscard]] const factor_place& place() const { return place_; }

  template <real_number T>
  auto operator()(const event_kinematics<T>& event) const {
    std::array<T, value_cache<T>::most> cached;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const value_cache<T> cache{cached.data()};
    const auto x = input_of<typename Kind::frame>(event, place_);
    formula_->fill_cache(x, cache);
    return for_events<T>(as_number(bound_(x, cache)));
  }

 private:
  static vertex_setting with_rate(vertex_setting setting, const decay_rate* rate) {
    setting.rate = rate;
    return setting;
  }

  /// A user's lambda may make a pack of one event, as by starting a sum with one.
  template <real_number T>
  static auto for_events(const number auto& value) {
    if constexpr (any_pack<T>) {
      return value;
    } else {
      return first_lane(value);
    }
  }

  factor_place place_;
  const Kind::formula_type* formula_;
  decltype(Kind::frame::bind(std::declval<const typename Kind::formula_type&>(), vertex_setting{},
                             std::span<const Parameter>{})) bound_;
};

/// A factor of a kind that the model's type lacks, as after `+=`. It is a call of the block code, for one pack.
class called_factor {
 public:
  static constexpr std::size_t most_columns = 4 * limits::final_particles + value_cache<double>::most;

  template <real_number Parameter>
  called_factor(const model_factor& factor, const factor_place& place, const factor_values<Parameter>& values)
      : factor_(&factor), place_(place) {
    kernel_arguments arguments{
        is_dual<Parameter> ? derivative_order::gradient : derivative_order::value, factor.inputs(), {}, {}};
    for (const Parameter& each : values.arguments) {
      arguments.values.push_back(value_of(each));
      if constexpr (is_dual<Parameter>) arguments.seeds.push_back(each.d);
    }
    vertex_setting setting = factor.setting;
    setting.rate = values.rate.get();
    bound_ = factor.kernel->bind(setting, arguments);
  }

  [[nodiscard]] const factor_place& place() const { return place_; }

  /// Its value, and for a gradient its two derivatives.
  template <plain_number T>
  [[gnu::noinline]] std::array<complex<T>, 3> operator()(const event_kinematics<T>& event) const {
    std::array<column, most_columns> columns;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::array<complex_column, 3> results;     // NOLINT(cppcoreguidelines-pro-type-member-init)
    if (!factor_->masses.empty()) {
      const basic_vertex_point<T>& x = event.vertices[place_.vertex];
      for (std::size_t k = 0; const T& s : {x.s, x.s_a, x.s_b}) columns[k++].store(0, s);
    }
    for (std::size_t k = 0; k < std::size_t{4} * place_.leaves; ++k)
      columns[k].store(0, event.momenta[place_.order[k / 4]][k % 4]);
    for (complex_column& each : results) each.store(0, 0.0);
    factor_->kernel->fill_cache(factor_->setting, columns.data(), factor_->inputs(), 1);
    const kernel_outputs outputs{
        {results.data(), &results[1], &results[2]}, nullptr, 1, factor_->kernel->family().member};
    bound_(columns.data(), {&outputs, 1});
    std::array<complex<T>, 3> found;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t k = 0; k < found.size(); ++k) {
      if constexpr (std::same_as<T, pack>) {
        found[k] = results[k].load(0);
      } else {
        found[k] = {results[k].re.lanes[0], results[k].im.lanes[0]};
      }
    }
    return found;
  }

 private:
  const model_factor* factor_;
  factor_place place_;
  bound_kernel bound_;
};

template <real_number Parameter, class Kinds>
class inlined_factors;

template <real_number Parameter, class... Kinds>
class inlined_factors<Parameter, kind_list<Kinds...>> {
 public:
  [[gnu::cold]] static kernel_form form_of(const model_factor& factor) {
    constexpr std::array<const std::type_info*, sizeof...(Kinds)> types{&typeid(typename Kinds::kernel)...};
    constexpr std::array<bool, sizeof...(Kinds)> are_real{
        real_number<std::invoke_result_t<inlined_factor<Kinds, double>, event_kinematics<double>>>...};
    const factor_kernel& kernel = *factor.kernel;
    if (kernel.cache_size() > value_cache<double>::most) throw error_saying({"a lineshape is made of too many others"});
    std::size_t index = 0;
    while (index < types.size() && *types[index] != typeid(kernel)) ++index;
    const bool is_one = is_of<momenta_frame, spin_formula<spin_leaf>>(kernel) ||
                        (is_of<momenta_frame, three_body_formula>(kernel) && factor.setting.wave == 0);
    const bool is_barrier = is_of<cascade_frame, barrier_formula>(kernel);
    return {index, is_one || (index < types.size() ? are_real[index] : kernel.is_real()), is_one, !is_barrier,
            is_barrier};
  }

  static constexpr bool needs_double = (Kinds::formula_type::needs_double || ...);
  [[nodiscard]] bool has_calls() const { return !called_.empty(); }

  /// The factor outlives it.
  [[gnu::cold]] void add(const model_factor& factor, std::size_t index, const factor_place& place,
                         factor_values<Parameter> values) {
    const factor_values<Parameter>& kept = values_.emplace_back(std::move(values));  // its arguments never move
    if (index == sizeof...(Kinds)) called_.emplace_back(factor, place, kept);
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      ((index == K ? static_cast<void>(hana::at_c<K>(lists_).emplace_back(factor, place, kept)) : void()), ...);
    }(std::index_sequence_for<Kinds...>{});
  }

  /// Calls store(place, value) for each. The value is real or complex, and has the derivatives of T and Parameter.
  template <real_number T>
  void evaluate(const event_kinematics<T>& event, const auto& store) const {
    const auto evaluate_all = [&](const auto& list) {
      for (const auto& factor : list) store(factor.place(), factor(event));
    };
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      (evaluate_all(hana::at_c<K>(lists_)), ...);
    }(std::index_sequence_for<Kinds...>{});
    if constexpr (!std::same_as<T, float_pack>) {  // a model with calls is left to doubles
      for (const called_factor& factor : called_) call(factor, event, store);
    }
  }

 private:
  template <class Frame, class Formula>
  static bool is_of(const factor_kernel& kernel) {
    return typeid(kernel) == typeid(formula_kernel<Frame, Formula>);
  }

  template <real_number T>
  static void call(const called_factor& factor, const event_kinematics<T>& event, const auto& store) {
    if constexpr (is_dual<T>) {
      throw error_saying(
          {"a factor that is not inlined, as after +=, has no derivative by the momenta; name it in inlining()"});
    } else if constexpr (const auto z = factor(event); is_dual<Parameter>) {
      store(factor.place(), complex<dual<T, 1>>({z[0].re, {z[1].re, z[2].re}}, {z[0].im, {z[1].im, z[2].im}}));
    } else {
      factor.place().is_real ? store(factor.place(), z[0].re) : store(factor.place(), z[0]);
    }
  }

  hana::basic_tuple<std::vector<inlined_factor<Kinds, Parameter>>...> lists_;
  std::vector<called_factor> called_;
  std::vector<factor_values<Parameter>> values_;
};

}  // namespace amp::detail
