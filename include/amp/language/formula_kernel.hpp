// A formula in its frame, with its type erased.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <amp/language/factor_kernel.hpp>
#include <amp/language/frames.hpp>

namespace amp::detail {

template <formula Formula>
void add_parts(const Formula& f, std::vector<formula_part>& parts) {
  parts.push_back({&typeid(Formula), &f});
}

template <class Operation, formula Left, formula Right>
void add_parts(const binary_formula<Operation, Left, Right>& f, std::vector<formula_part>& parts) {
  parts.push_back({&typeid(Operation), nullptr, f.left_parameters});
  add_parts(f.left, parts);
  add_parts(f.right, parts);
}

template <class Frame, formula Formula>
class formula_kernel final : public factor_kernel {
 public:
  formula_kernel(Formula f, const block_code* attached) : factor_kernel(attached), formula_(std::move(f)) {}

  [[nodiscard]] static const Formula& formula_of(const factor_kernel& kernel) {
    return static_cast<const formula_kernel&>(kernel).formula_;
  }

  [[nodiscard]] kernel_pointer with_masses(const reaction& process) const override {
    if constexpr (std::is_empty_v<Formula>) {
      return nullptr;
    } else {
      Formula changed = formula_;
      return changed.take_masses(process) ? owned(new formula_kernel(std::move(changed), code())) : nullptr;
    }
  }

  [[nodiscard]] std::size_t cache_size() const override { return formula_.cache_size(); }

  [[nodiscard]] kernel_family family() const override {
    if constexpr (std::same_as<Frame, pair_frame> && requires { formula_.family(); }) {
      return {formula_.family().first, formula_.family().second};
    } else {
      return {};
    }
  }

  void list_parts(std::vector<formula_part>& parts) const override { add_parts(formula_, parts); }

 private:
  Formula formula_;
};

/// Formulas without state share one kernel, by which a model sees that two factors are the same.
template <class Frame, formula Formula>
kernel_pointer make_kernel(const Formula& f) {
  if constexpr (std::is_empty_v<Formula>) {
    static const kernel_pointer shared = owned(new formula_kernel<Frame, Formula>(f, nullptr));
    return shared;
  } else {
    return owned(new formula_kernel<Frame, Formula>(f, nullptr));
  }
}

}  // namespace amp::detail
