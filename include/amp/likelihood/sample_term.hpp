// One sample's part of the likelihood.
//
// With N = ⟨|M|²⟩, ℓ = ln N and the quadratic form X of the data (event_sums.hpp):
//   ∂_i NLL     = X ℓ_i − X_i
//   ∂_i ∂_j NLL = Σ w (∂_i ln p)(∂_j ln p) − X_ij + X_i ℓ_j + X_j ℓ_i + X (N_ij/N − 2 ℓ_i ℓ_j)
#pragma once

#include <memory>
#include <string>
#include <utility>

#include <fmt/core.h>

#include <amp/likelihood/normalisation.hpp>
#include <amp/likelihood/objective.hpp>
#include <amp/likelihood/quadratic_form.hpp>
#include <amp/likelihood/sample.hpp>
#include <amp/likelihood/sample_checks.hpp>

namespace amp::detail {

/// What all samples share at one point.
struct model_point {
  const model_expansion* expansion;
  std::vector<double> values;
  complex_vector coefficients;
  bound_factors shapes;
  real_matrix jacobian;  ///< For the Hessian.

  model_point(const model_expansion& of, std::vector<double> at, derivative_order order)
      : expansion(&of),
        values(std::move(at)),
        coefficients(of.coefficients.evaluate(values, order)),
        shapes(of.basis.shapes().bind(values, order)) {
    if (order == derivative_order::hessian) jacobian = of.jacobian(coefficients);
  }

  [[nodiscard]] sum_request request() const {
    return {&expansion->basis, &shapes, std::span(coefficients).first(expansion->components()),
            expansion->first_differentiated};
  }
};

struct sample_term {
  std::shared_ptr<const event_cache> data;
  normalisation norm;
  double purity;
  bool conjugate;
  double scale = 1;  ///< The events that each cached one stands for.

  /// `allowed_error` is this sample's share of the error that an approximate normalisation may put into the NLL.
  static sample_term read(const sample& group, const model_expansion& expansion, const amplitude_model& model,
                          double allowed_error, thread_team& team, std::vector<std::string>& notes) {
    if (!(group.purity > 0 && group.purity <= 1)) {
      throw input_error(
          fmt::format("{}: the purity is {}, and must be above 0 and at most 1", group.data.name, group.purity));
    }
    const optional_columns wanted{.weight = true, .background = group.purity < 1 && !group.flat_background};
    event_reader data_reader(group.data, model.process(), wanted);
    event_reader mc_reader(group.mc, model.process(), wanted);
    check_columns(data_reader, mc_reader, wanted.background);
    auto data = std::make_shared<const event_cache>(cache_events(data_reader, expansion, model, true, team));
    require_positive(data->totals.weight, data_reader, "the weights sum to");
    // An error δ in ln N moves the NLL by δ Σw, which is δ (Σw)²/Σw² in the unit of the errors.
    const double leverage = std::max(data->totals.weight, data->totals.effective_events());
    normalisation norm(mc_reader, expansion, model, allowed_error / leverage, team);
    for (auto& note : check_totals(data_reader, data->totals, mc_reader, norm.totals())) place_in(notes, note);
    return {std::move(data), std::move(norm), group.purity, group.conjugate};
  }

  /// With every `stride`-th block of the data.
  [[nodiscard]] sample_term thinned(std::size_t stride, std::size_t offset) const {
    if (data->blocks.size() < 4 * stride) return *this;
    event_cache some{{}, data->totals, data->memory};
    for (std::size_t b = offset % stride; b < data->blocks.size(); b += stride) some.blocks.push_back(data->blocks[b]);
    const double share = static_cast<double>(some.blocks.size()) / static_cast<double>(data->blocks.size());
    return {std::make_shared<const event_cache>(std::move(some)), norm, purity, conjugate, 1 / share};
  }

  /// Adds this sample's part to `total`.
  void add_to(evaluation& total, const model_point& point, parallel_summer& summer, bool squared_weights) {
    sum_request request = point.request();
    const event_sums mc = norm.sums(request, point.values, summer);
    const weight_totals& mc_totals = norm.totals();
    const auto mc_sum = static_cast<double>(mc.value);
    request.density = {.signal = mc_sum > 0 ? purity * mc_totals.weight / mc_sum : NAN,
                       .background = (1 - purity) * mc_totals.weight / mc_totals.background};
    request.squared_weights = squared_weights;
    const event_sums events = summer.sum(request, *data);
    total.value -= scale * static_cast<double>(events.value);
    if (point.shapes.order == derivative_order::value) return;

    const bool hessian = point.shapes.order == derivative_order::hessian;
    const quadratic_form n(*point.expansion, point.coefficients, mc, hessian ? &point.jacobian : nullptr);
    const quadratic_form x(*point.expansion, point.coefficients, events, hessian ? &point.jacobian : nullptr);
    real_vector l = n.gradient;
    for (std::size_t i = 0; i < l.size(); ++i) {
      l[i] /= n.value;
      total.gradient[i] += scale * (x.value * l[i] - x.gradient[i]);
    }
    if (!hessian) return;

    const real_matrix scores = score_products(request.coefficients, point.jacobian, l, events.scores);

    for (std::size_t j = 0; j < l.size(); ++j) {
      total.scales[j] = std::min(total.scales[j], std::sqrt(n.value / std::abs(n.slopes2[j])));
      for (std::size_t i = 0; i <= j; ++i) {
        total.hessian(i, j) += scale * (scores(i, j) - x.hessian(i, j) + x.gradient[i] * l[j] + x.gradient[j] * l[i] +
                                        x.value * (n.hessian(i, j) / n.value - 2 * l[i] * l[j]));
        total.information(j, i) = total.information(i, j) += scale * scores(i, j);
        total.hessian(j, i) = total.hessian(i, j);
      }
    }
  }
};

}  // namespace amp::detail
