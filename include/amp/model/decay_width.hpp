// The width that a resonance's decays imply: R(s) = Σ_productions Σ_jk conj(C_j) C_k R_jk(s).
//
// The C_k hold the couplings, and all that no event changes. The R_jk are kept, and integrated anew only when the shape
// of a daughter changes.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/model/coefficients.hpp>
#include <amp/model/decay_integrals.hpp>
#include <amp/model/implied_width.hpp>
#include <amp/model/recent_results.hpp>

namespace amp::detail {

class decay_width final : public implied_width {
 public:
  /// Each production is a structure of lowering::of_decays. The table ends at the mass `top`.
  decay_width(std::vector<model_structure> productions, double top) : productions_(std::move(productions)), top_(top) {
    for (const model_structure& decays : productions_) {
      for (const model_factor& factor : decays.factors) {
        factor.for_each_parameter([&](std::size_t p) {
          find_or_add(parameters_, p);
          if (factor.depends_on_event()) find_or_add(shape_parameters_, p);
        });
      }
      for (const model_component& component : decays.components) {
        for (const coupling_slots& c : component.weight.couplings) {
          find_or_add(parameters_, c.magnitude);
          find_or_add(parameters_, c.phase);
        }
      }
    }
    std::ranges::sort(parameters_);
  }

  [[nodiscard]] std::span<const std::size_t> parameters() const override { return parameters_; }
  [[nodiscard]] std::span<const std::size_t> shape_parameters() const override { return shape_parameters_; }

  [[nodiscard]] rate_jet at(std::span<const double> values, const floating_set& floating,
                            derivative_order order) const override {
    const auto integrals = integrals_at(values, floating, order);
    rate_table rate;
    for (std::size_t p = 0; p < productions_.size(); ++p) {
      const coefficient_set coefficients(productions_[p], {0}, values, floating);
      add_production(rate, coefficients.layout(), coefficients.evaluate(values, order), integrals->productions[p],
                     order);
    }
    take_logarithm(rate);
    real_vector knots;
    for (const double mass : integrals->masses) knots.push_back(std::log(mass - integrals->threshold));
    rate_jet result{integrals->threshold};
    for (const auto& [by, entries] : rate) result.splines[by] = std::make_shared<const cubic_spline>(knots, entries);
    return result;
  }

 private:
  using rate_table = std::map<derivative, real_vector>;  // at each mass
  using integrals_key = std::tuple<real_vector, std::vector<int>, derivative_order>;

  [[nodiscard]] std::shared_ptr<const decay_integrals> integrals_at(std::span<const double> values,
                                                                    const floating_set& floating,
                                                                    derivative_order order) const {
    real_vector shape_values;
    std::vector<int> indices;
    for (const std::size_t p : shape_parameters_) {
      shape_values.push_back(values[p]);
      indices.push_back(order == derivative_order::value ? -1 : floating.index_of(p));
    }
    const bool differentiate = std::ranges::any_of(indices, [](int index) { return index >= 0; });
    const derivative_order needed = differentiate ? order : derivative_order::value;
    return integrals_.find_or_make({shape_values, indices, needed}, [&] {
      return decay_integrals(productions_, top_, values, differentiate ? floating : floating_set{}, needed);
    });
  }

  /// With M = Σ C_k A_k and ⟨x, y⟩ = Re Σ_spins ∫ conj(x) y dΦ: R = ⟨M, M⟩, ∂_i R = 2 ⟨M, ∂_i M⟩ and
  /// ∂_ij R = 2 ⟨M, ∂_ij M⟩ + 2 ⟨∂_i M, ∂_j M⟩.
  static void add_production(rate_table& rate, const jet_layout& layout, const complex_vector& coefficients,
                             const decay_integrals::of_production& integrals, derivative_order order) {
    using combination = std::vector<std::pair<std::complex<double>, std::size_t>>;  // of the functions
    std::map<derivative, combination> amplitude;
    dependencies all;
    for (std::size_t k = 0; k < layout.jets.size(); ++k) {
      const std::vector<const jet_indices*> sides{&layout.jets[k], &integrals.functions.jets[k]};
      const jet_layout product({dependencies_of(sides)});
      for (const auto& [quantity, by] : std::span(product.entries).first(product.size(order))) {
        add_dependency(all, by.first);
        for (const monomial& term : product_rule(sides, by)) amplitude[by].emplace_back(coefficients[term[0]], term[1]);
      }
    }
    const jet_layout wanted({all});
    for (const auto& [quantity, by] : std::span(wanted.entries).first(wanted.size(order))) {
      real_vector& entries = rate[by];
      entries.resize(integrals.products.size());
      const auto add = [&](double factor, const combination& left, const combination& right) {
        for (const auto& [x, j] : left) {
          for (const auto& [y, k] : right) {
            const std::complex<double> weight = factor * std::conj(x) * y;
            for (std::size_t m = 0; m < entries.size(); ++m)
              entries[m] += (weight * integrals.products[m](j, k)).real();
          }
        }
      };
      add(by.order() == 0 ? 1 : 2, amplitude[{}], amplitude[by]);
      if (by.order() == 2) add(2, amplitude[{by.first}], amplitude[{by.second}]);
    }
  }

  /// Where the decays cancel, or every coupling is 0, the terms vanish whatever the width is. It is then constant.
  static void take_logarithm(rate_table& rate) {
    real_vector value = rate.at({});
    const double largest = std::ranges::max(value);
    if (largest < 1e-200) {
      rate = {{{}, real_vector(value.size())}};
      return;
    }
    for (double& r : value) r = std::abs(r) + 1e-60 * largest;
    dependencies all;
    for (auto& [by, entries] : rate) {
      for (std::size_t m = 0; m < value.size(); ++m)
        entries[m] = by.order() == 0 ? std::log(value[m]) : entries[m] / value[m];
      if (by.order() == 1) all.push_back(by.first);
    }
    if (std::ranges::none_of(rate, [](const auto& entry) { return entry.first.order() == 2; })) return;
    for (auto i = all.begin(); i != all.end(); ++i) {
      for (auto j = i; j != all.end(); ++j) {
        real_vector& entries = rate[{*i, *j}];
        entries.resize(value.size());
        const real_vector& first = rate[{*i}];
        const real_vector& second = rate[{*j}];
        for (std::size_t m = 0; m < value.size(); ++m) entries[m] -= first[m] * second[m];
      }
    }
  }

  std::vector<model_structure> productions_;
  double top_;
  std::vector<std::size_t> parameters_;
  std::vector<std::size_t> shape_parameters_;
  mutable recent_results<integrals_key, decay_integrals> integrals_;
};

}  // namespace amp::detail
