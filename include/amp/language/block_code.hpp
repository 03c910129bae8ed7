// The loops of a formula over a block of events: one each for values, gradients and Hessians.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include <amp/language/formula_kernel.hpp>

namespace amp::detail {

inline void store_outputs(const kernel_outputs& outputs, std::size_t i, const complex<pack>& z) {
  outputs.columns[0]->store(i, z);
}

template <int Order>
void store_outputs(const kernel_outputs& outputs, std::size_t i, const complex<dual<pack, Order>>& z) {
  outputs.columns[0]->store(i, {z.re.value, z.im.value});
#pragma GCC unroll 5
  for (std::size_t k = 0; k < z.re.size; ++k) outputs.columns[k + 1]->store(i, {z.re.d[k], z.im.d[k]});
}

/// A bound function of s that is interpreted, and so is fastest on many events at once.
template <class Bound>
concept takes_whole_blocks = requires(const Bound& bound, const column& s) { bound.of_block(s, packs_per_block); };

/// Null for any other.
template <class Bound>
const auto* of_whole_block(const Bound& bound, const column& s, std::size_t packs) {
  if constexpr (takes_whole_blocks<Bound>) {
    return &bound.of_block(s, packs);
  } else {
    return static_cast<const void*>(nullptr);
  }
}

template <class Frame, formula Formula>
struct block_loops {
  using kernel_type = formula_kernel<Frame, Formula>;
  using bound_formula =
      decltype(Frame::bind(std::declval<const Formula&>(), vertex_setting{}, std::span<const double>{}));
  static constexpr bool is_real =
      real_number<std::invoke_result_t<bound_formula, decltype(Frame::point({}, {}, 0)), cache_reader>>;

  [[gnu::flatten]] static void fill_cache(const factor_kernel& kernel, const vertex_setting& setting, column* columns,
                                          std::size_t inputs, std::size_t packs) {
    for (std::size_t i = 0; i < packs; ++i)
      kernel_type::formula_of(kernel).fill_cache(Frame::point(setting, {columns, i}, inputs),
                                                 cache_writer{columns + inputs, i});
  }

  static bound_kernel bind(const factor_kernel& kernel, const vertex_setting& setting,
                           const kernel_arguments& arguments) {
    const Formula& f = kernel_type::formula_of(kernel);
    if constexpr (Formula::has_parameters) {
      if (arguments.order == derivative_order::gradient) return bind_as<dual<double, 1>>(f, setting, arguments);
      if (arguments.order == derivative_order::hessian) return bind_as<dual<double, 2>>(f, setting, arguments);
    }
    return bind_as<double>(f, setting, arguments);
  }

 private:
  template <class Parameter>
  static bound_kernel bind_as(const Formula& f, const vertex_setting& setting, const kernel_arguments& arguments) {
    // Shared, since a bound formula may keep a view of them.
    const auto values = std::make_shared<std::vector<Parameter>>(arguments.values.begin(), arguments.values.end());
    if constexpr (is_dual<Parameter>) {
      for (std::size_t k = 0; k < values->size(); ++k) std::ranges::copy(arguments.seeds[k], (*values)[k].d.begin());
    }
    return [values, setting, inputs = arguments.inputs,
            bound = Frame::bind(f, setting, std::span<const Parameter>(*values))](
               const column* columns, std::span<const kernel_outputs> outputs) {
      run<complex<common_number<Parameter, pack>>>(bound, setting, columns, inputs, outputs);
    };
  }

  // The copies tell the compiler that no store to a column can change them.
  template <class Result>
  [[gnu::flatten]] static void run(const auto bound, const vertex_setting setting, const column* columns,
                                   std::size_t inputs, std::span<const kernel_outputs> all) {
    const kernel_outputs first = all[0];
    [[maybe_unused]] const auto* const whole = of_whole_block(bound, columns[0], first.packs);
    for (std::size_t i = 0; i < first.packs; ++i) {
      const auto x = Frame::point(setting, {columns, i}, inputs);
      const cache_reader cache{columns + inputs, i};
      const auto store = [i](const kernel_outputs& outputs, const Result& result) {
        store_outputs(outputs, i, outputs.scale != nullptr ? result * outputs.scale->load(i) : result);
      };
      if constexpr (takes_whole_blocks<decltype(bound)>) {
        store(first, (*whole)[i]);
      } else if constexpr (requires { bound.common_part(x, cache); }) {
        const auto common = bound.common_part(x, cache);
        for (const kernel_outputs& outputs : all) store(outputs, bound.member(outputs.member, x, common));
      } else {
        store(first, bound(x, cache));
      }
    }
  }
};

template <class Frame, formula Formula>
const block_code& block_code_of() {
  using loops = block_loops<Frame, Formula>;
  static constexpr block_code code{&typeid(typename loops::kernel_type), loops::is_real, loops::fill_cache,
                                   loops::bind};
  return code;
}

/// A kernel that is ready for blocks.
template <class Frame, formula Formula>
kernel_pointer make_block_kernel(const Formula& f) {
  kernel_pointer kernel = make_kernel<Frame>(f);
  kernel->attach(block_code_of<Frame, Formula>());
  return kernel;
}

}  // namespace amp::detail
