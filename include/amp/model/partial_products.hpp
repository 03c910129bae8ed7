// The jets of products of floating factors, built up one factor at a time. Where k factors share a parameter, as
// barriers share a radius, the product rule at once would take k³ multiplications for a Hessian, and this takes 6 k.
// Products that begin alike share those steps.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <amp/core/column.hpp>
#include <amp/core/functions.hpp>
#include <amp/model/factor_set.hpp>

namespace amp::detail {

class partial_products {
 public:
  /// One entry of a jet, as a sum of products of two earlier ones.
  struct step {
    std::size_t target;
    std::vector<monomial> terms;
    std::size_t real_sides;  ///< Of a term. With one it is the first.
  };

  partial_products() = default;
  /// The entries follow the columns of that set.
  explicit partial_products(const factor_set& factors) : columns_(factors.jet_columns()) {}

  /// The jet of the product of these factors of the set, of which there is at least one.
  jet_indices add(const factor_set& set, std::vector<std::size_t> factors) {
    const auto is_real = [&](std::size_t f) { return set.factors()[f].kernel->is_real(); };
    std::ranges::sort(factors, {}, [&](std::size_t f) { return std::pair(!is_real(f), f); });
    jet_indices so_far = set.layout().jets[factors[0]];
    for (std::size_t k = 1; k < factors.size(); ++k) {
      const auto [known, is_new] = products_.try_emplace({factors.data(), factors.data() + k + 1});
      const std::size_t real_sides = (is_real(factors[k - 1]) ? 1 : 0) + (is_real(factors[k]) ? 1 : 0);
      if (is_new) known->second = add_steps({&so_far, &set.layout().jets[factors[k]]}, real_sides);
      so_far = known->second;
    }
    return so_far;
  }

  /// Of the factors' jets and these together.
  [[nodiscard]] std::size_t columns() const { return columns_; }

  void for_each_step(derivative_order order, const std::invocable<const step&> auto& use) const {
    for (const std::vector<step>& list : std::span(steps_).first(static_cast<std::size_t>(order) + 1))
      std::ranges::for_each(list, use);
  }

  /// `jets` has those of the factors, up to this order.
  [[gnu::flatten]] void run(derivative_order order, complex_column* jets) const {
    for_each_step(order, [=](const step& each) {
      if (each.real_sides == 2) {
        sum(each, jets,
            [](auto& total, const auto& a, const auto& b) { total.re = multiply_add(a.re, b.re, total.re); });
      } else if (each.real_sides == 1) {
        sum(each, jets, [](auto& total, const auto& a, const auto& b) { total += a.re * b; });
      } else {
        sum(each, jets, [](auto& total, const auto& a, const auto& b) { total = multiply_add(a, b, total); });
      }
    });
  }

 private:
  jet_indices add_steps(const std::vector<const jet_indices*>& sides, std::size_t real_sides) {
    jet_indices product{dependencies_of(sides)};
    for (const jet_layout layout({product.parameters}); const auto& [quantity, by] : layout.entries) {
      product.indices[by] = columns_;
      steps_[by.order()].push_back({columns_++, product_rule(sides, by), real_sides});
    }
    return product;
  }

  static void sum(const step& each, complex_column* jets,
                  const std::invocable<complex<pack>&, complex<pack>, complex<pack>> auto& add_product) {
    constexpr std::size_t tile = 4;
    for (std::size_t i = 0; i < packs_per_block; i += tile) {
      std::array<complex<pack>, tile> totals{};
      for (const monomial& term : each.terms) {
        const complex_column& a = jets[term[0]];
        const complex_column& b = jets[term[1]];
#pragma GCC unroll 4
        for (std::size_t t = 0; t < tile; ++t) add_product(totals[t], a.load(i + t), b.load(i + t));
      }
#pragma GCC unroll 4
      for (std::size_t t = 0; t < tile; ++t) jets[each.target].store(i + t, totals[t]);
    }
  }

  std::size_t columns_ = 0;
  std::map<std::vector<std::size_t>, jet_indices> products_;
  std::array<std::vector<step>, 3> steps_;  // by order
};

}  // namespace amp::detail
