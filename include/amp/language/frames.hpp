// A frame says what a kernel's input columns and leading arguments mean, and hands them to a formula.
//
//   frame      input columns                  arguments
//   pair       s                              radius, the formula's parameters
//   cascade    s, s_a, s_b                    radius, the daughters' pole masses, the formula's parameters
//   momenta    E, px, py, pz of each leaf     the formula's parameters
#pragma once

#include <cstddef>
#include <span>

#include <amp/physics/user_formula.hpp>

namespace amp::detail {

/// A vertex whose daughters are final particles, or do not matter. The formula is bound once for all events.
struct pair_frame {
  static vertex_point point(const vertex_setting& setting, cache_reader inputs, std::size_t /*count*/) {
    return {setting.wave, inputs[0], square(setting.first.low), square(setting.second.low)};
  }

  template <class Parameter>
  static auto bind(const formula auto& f, const vertex_setting& setting, std::span<const Parameter> arguments) {
    const vertex_pole<Parameter, double> vertex{setting, arguments[0], setting.first.low, setting.second.low};
    return f.bind(vertex, arguments.subspan(1));
  }
};

/// A vertex with a resonant daughter. Its pole may depend on the event, so the formula is bound anew for each.
struct cascade_frame {
  static vertex_point point(const vertex_setting& setting, cache_reader inputs, std::size_t /*count*/) {
    return {setting.wave, inputs[0], inputs[1], inputs[2]};
  }

  template <class Parameter>
  static auto bind(const formula auto& f, const vertex_setting& setting, std::span<const Parameter> arguments) {
    return [&f, setting, arguments]<real_number T>(const basic_vertex_point<T>& x, any_cache auto cache) {
      using mass = common_number<Parameter, T>;
      const bool nominal = setting.daughters == pole_daughters::nominal;
      const vertex_pole<Parameter, mass> vertex{setting, arguments[0], nominal ? mass(arguments[1]) : mass(sqrt(x.s_a)),
                                                nominal ? mass(arguments[2]) : mass(sqrt(x.s_b))};
      return f.bind(vertex, arguments.subspan(3))(x, cache);
    };
  }
};

struct momenta_frame {
  static chain_momenta point(const vertex_setting& /*setting*/, cache_reader inputs, std::size_t count) {
    return {{inputs}, count / 4};
  }

  template <class Parameter>
  static auto bind(const formula auto& f, const vertex_setting& setting, std::span<const Parameter> arguments) {
    return f.bind(setting, arguments);
  }
};

}  // namespace amp::detail
