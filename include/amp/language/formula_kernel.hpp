// Makes a kernel of a formula: one loop over a block each for values, gradients and Hessians.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <amp/language/factor_kernel.hpp>
#include <amp/language/frames.hpp>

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

template <class Frame, formula Formula>
class formula_kernel final : public factor_kernel {
 public:
  explicit formula_kernel(Formula f) : formula_(std::move(f)) {}

  [[nodiscard]] kernel_pointer with_masses(const reaction& process) const override {
    Formula changed = formula_;
    return changed.take_masses(process) ? std::make_shared<const formula_kernel>(std::move(changed)) : nullptr;
  }

  [[nodiscard]] bool is_real() const override {
    using bound = decltype(Frame::bind(formula_, vertex_setting{}, std::span<const double>{}));
    return real_number<std::invoke_result_t<bound, decltype(Frame::point({}, {}, 0)), cache_reader>>;
  }

  [[nodiscard]] std::size_t cache_size() const override { return formula_.cache_size(); }

  [[gnu::flatten]] void fill_cache(const vertex_setting& setting, column* columns, std::size_t inputs) const override {
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      formula_.fill_cache(Frame::point(setting, {columns, i}, inputs), cache_writer{columns + inputs, i});
    }
  }

  [[nodiscard]] bound_kernel bind(const vertex_setting& setting, const kernel_arguments& arguments) const override {
    if constexpr (Formula::has_parameters) {
      if (arguments.order == derivative_order::gradient) return bind_as<dual<double, 1>>(setting, arguments);
      if (arguments.order == derivative_order::hessian) return bind_as<dual<double, 2>>(setting, arguments);
    }
    return bind_as<double>(setting, arguments);
  }

 private:
  template <class Parameter>
  [[nodiscard]] bound_kernel bind_as(const vertex_setting& setting, const kernel_arguments& arguments) const {
    // Shared, since a bound formula may keep a view of them.
    const auto values = std::make_shared<std::vector<Parameter>>(arguments.values.begin(), arguments.values.end());
    if constexpr (is_dual<Parameter>) {
      for (std::size_t k = 0; k < values->size(); ++k) std::ranges::copy(arguments.seeds[k], (*values)[k].d.begin());
    }
    return [values, setting, inputs = arguments.inputs, width = arguments.inputs + cache_size(),
            bound = Frame::bind(formula_, setting, std::span<const Parameter>(*values))](
               const column* columns, const column* next, const kernel_outputs& outputs) {
      run<complex<common_number<Parameter, pack>>>(bound, setting, columns, inputs, {next, next != nullptr ? width : 0},
                                                   outputs);
    };
  }

  // The copies tell the compiler that no store to a column can change them.
  template <class Result>
  [[gnu::flatten]] static void run(const auto bound, const vertex_setting setting, const column* columns,
                                   std::size_t inputs, std::span<const column> next, const kernel_outputs outputs) {
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      for (const column& ahead : next) ahead.prefetch(i);
      const auto x = Frame::point(setting, {columns, i}, inputs);
      const Result result = bound(x, cache_reader{columns + inputs, i});
      store_outputs(outputs, i, outputs.scale != nullptr ? result * outputs.scale->load(i) : result);
    }
  }

  Formula formula_;
};

/// Formulas without state share one kernel, by which a model sees that two factors are the same.
template <class Frame, formula Formula>
kernel_pointer make_kernel(const Formula& f) {
  if constexpr (std::is_empty_v<Formula>) {
    static const kernel_pointer shared = std::make_shared<const formula_kernel<Frame, Formula>>(f);
    return shared;
  } else {
    return std::make_shared<const formula_kernel<Frame, Formula>>(f);
  }
}

}  // namespace amp::detail
