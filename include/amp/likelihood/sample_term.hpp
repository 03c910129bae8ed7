// One sample's part of the likelihood.
//
// With N = ⟨|M|²⟩, ℓ = ln N and the quadratic form X of the data (event_sums.hpp):
//   ∂_i NLL     = X ℓ_i − X_i
//   ∂_i ∂_j NLL = Σ w (∂_i ln p)(∂_j ln p) − X_ij + X_i ℓ_j + X_j ℓ_i + X (N_ij/N − 2 ℓ_i ℓ_j)
// A floating purity ω has the score t = ∂ ln p/∂ω, and ∂_i ∂_ω NLL = Σ w t ∂_i ln p + (∂_i NLL)/ω.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include <fmt/core.h>

#include <amp/likelihood/coverage.hpp>
#include <amp/likelihood/normalisation.hpp>
#include <amp/likelihood/objective.hpp>
#include <amp/likelihood/quadratic_form.hpp>
#include <amp/likelihood/sample.hpp>
#include <amp/likelihood/sample_checks.hpp>
#include <amp/likelihood/weight_floor.hpp>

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
  factor_argument purity;
  bool conjugate;
  bool has_background_column;
  std::shared_ptr<const event_cache> floor = {};  ///< The Monte Carlo events, if the data need a floor.

  /// The sample's background is a column or flat. `allowed_error` is its share of the error that an approximate
  /// normalisation may put into the NLL.
  static sample_term read(const sample& group, factor_argument purity, const model_expansion& expansion,
                          const amplitude_model& model, double allowed_error, thread_team& team,
                          std::vector<std::string>& notes) {
    const optional_columns wanted{
        .weight = true,
        .background = group.has_background() && std::holds_alternative<std::monostate>(group.background)};
    event_reader data_reader(group.data, model.process(), wanted);
    event_reader mc_reader(group.mc, model.process(), wanted);
    check_columns(data_reader, mc_reader, wanted.background);
    check_folding(data_reader, model);
    occupancy in_data(model.process());
    occupancy in_mc(model.process());
    data_reader.observer = [&](const event_chunk& chunk) { in_data.add(chunk); };
    mc_reader.observer = [&](const event_chunk& chunk) { in_mc.add(chunk); };
    auto data = read_data(data_reader, expansion, model, team);
    // An error δ in ln N moves the NLL by δ Σw, which is δ (Σw)²/Σw² in the unit of the errors.
    const double leverage = std::max(data->totals.weight, data->totals.effective_events());
    const bool needs_floor = data->totals.negative_weight < 0 && !group.has_background() && !group.plain_weights;
    std::shared_ptr<const event_cache> mc;
    if (needs_floor || expansion.basis.has_floating_shapes())
      mc = std::make_shared<const event_cache>(cache_events(mc_reader, expansion, model, team));
    normalisation norm = mc ? normalisation(mc, expansion.basis, model, allowed_error / leverage, team)
                            : normalisation(mc_reader, expansion, model, team);
    for (auto& note : check_totals(data_reader, data->totals, mc_reader, norm.totals())) place_in(notes, note);
    in_data.require_within(in_mc, data_reader.name(), mc_reader.name());
    if (data->totals.negative_weight < 0 && group.has_background()) {
      notes.push_back(data_reader.name() +
                      " has negative weights and a purity below 1; if the weights subtract the background, it is now "
                      "taken away twice");
    }
    if (needs_floor) {
      notes.push_back(
          fmt::format("{} has negative weights, so its likelihood has a flat floor of {:.2g}, which keeps it bounded "
                      "and does not bias it",
                      data_reader.name(), floor_share(data->totals)));
    }
    return {std::move(data), std::move(norm), purity, group.conjugate, wanted.background, needs_floor ? mc : nullptr};
  }

  static std::shared_ptr<const event_cache> read_data(event_reader& reader, const model_expansion& expansion,
                                                      const amplitude_model& model, thread_team& team) {
    auto data = std::make_shared<const event_cache>(cache_events(reader, expansion, model, team));
    require_positive(data->totals.weight, reader, "the weights sum to");
    return data;
  }

  /// With each of its caches of events changed.
  [[nodiscard]] sample_term with_caches(const std::invocable<const event_cache&> auto& change) const {
    sample_term other = *this;
    for (auto* cache : {&other.data, &other.floor}) {
      if (*cache) *cache = std::make_shared<const event_cache>(change(**cache));
    }
    return other;
  }

  /// Adds this sample's part to `total`.
  void add_to(evaluation& total, const model_point& point, parallel_summer& summer) {
    const int by_purity = purity_place(point);
    const auto [mc, events] = sums_at(point, summer, by_purity >= 0);
    total.value -= static_cast<double>(events.value);
    if (point.shapes.order == derivative_order::value) return;

    const bool hessian = point.shapes.order == derivative_order::hessian;
    const quadratic_form n(*point.expansion, point.coefficients, mc, hessian ? &point.jacobian : nullptr);
    const quadratic_form x(*point.expansion, point.coefficients, events, hessian ? &point.jacobian : nullptr);
    const real_vector l = n.log_gradient();
    const auto slope = [&](std::size_t i) { return x.value * l[i] - x.gradient[i]; };
    for (std::size_t i = 0; i < l.size(); ++i) total.gradient[i] += slope(i);
    if (by_purity >= 0) total.gradient[by_purity] -= events.purity_score;
    if (!hessian) return;

    real_matrix map = score_map(point.request().coefficients, point.jacobian, l, events.scores.rows());
    if (by_purity >= 0) map(point.jacobian.rows(), by_purity) = 1;
    const real_matrix scores = congruence(events.scores, map);
    for (std::size_t j = 0; j < l.size(); ++j) {
      total.scales[j] = std::min(total.scales[j], std::sqrt(n.value / std::abs(n.slopes2[j])));
      for (std::size_t i = 0; i <= j; ++i) {
        total.hessian(i, j) += scores(i, j) - x.hessian(i, j) + x.gradient[i] * l[j] + x.gradient[j] * l[i] +
                               x.value * (n.hessian(i, j) / n.value - 2 * l[i] * l[j]);
        total.information(j, i) = total.information(i, j) += scores(i, j);
        total.hessian(j, i) = total.hessian(i, j);
      }
    }
    if (by_purity < 0) return;
    total.scales[by_purity] = 0.2;
    for (std::size_t i = 0; i < l.size(); ++i) {
      total.hessian(by_purity, i) = total.hessian(i, by_purity) += slope(i) / purity.value(point.values);
    }
  }

  /// The covariance of this sample's part of the gradient: Σ w² s sᵀ over the data, with s = ∂ ln p. A floor's part
  /// grows with Σw, which takes their mean out of the scores.
  real_matrix gradient_covariance(const model_point& point, parallel_summer& summer) {
    const event_sums mc = norm.sums(point.request(), point.values, summer);
    sum_request request = data_request(point, mc, true);
    const real_vector l = quadratic_form(*point.expansion, point.coefficients, mc, nullptr).log_gradient();
    const std::size_t t = point.jacobian.rows();
    real_matrix map = score_map(request.coefficients, point.jacobian, l, t + 2);
    if (const int place = purity_place(point); place >= 0) map(t, place) = 1;
    if (floor) {
      const real_vector sums = adjoint_times(map, summer.sum(request, *data).scores.col(t + 1));
      for (std::size_t i = 0; i < sums.size(); ++i) map(t + 1, i) = -sums[i] / data->totals.weight;
    }
    request.squared_weights = true;
    return congruence(summer.sum(request, *data).scores, map);
  }

  /// The matrix that makes, of a Monte Carlo event's score columns, the change in the gradient per unit of its weight:
  ///
  ///   (X/N) (∂_i |M|² − ℓ_i |M|²) + c_i (|M|²/N − B/ΣwB),   with N = Σw|M|².
  ///
  /// c_i is the gradient's derivative by ln N. With the background's share of an event, 1 − r = (1 − ω)(1 − ω t), it is
  /// Σ w (1 − r) ∂_i ln p, and for the purity Σ w r (1 − r)/(ω (1 − ω)).
  real_matrix influence(const model_point& point, parallel_summer& summer) {
    const auto [mc, events] = sums_at(point, summer, true);
    const real_vector l = quadratic_form(*point.expansion, point.coefficients, mc, nullptr).log_gradient();
    const complex_span values = point.request().coefficients;
    const real_matrix& sums = events.scores;
    const std::size_t t = sums.rows() - 2;
    const std::size_t one = t + 1;
    const double omega = purity_at(point);
    real_vector shares(sums.rows());
    add_scaled(shares, 1 - omega, sums.col(one));
    add_scaled(shares, -omega * (1 - omega), sums.col(t));
    real_vector c = adjoint_times(score_map(values, point.jacobian, l, sums.rows()), shares);
    if (const int place = purity_place(point); place >= 0) {
      c[place] = sums(one, one) + (1 - 2 * omega) * sums(t, one) - omega * (1 - omega) * sums(t, t);
    }
    real_vector shifted = l;
    add_scaled(shifted, -1 / events.intensity, c);
    real_matrix map = score_map(values, point.jacobian, shifted, sums.rows());
    for (std::size_t i = 0; i < c.size(); ++i) {
      for (double& entry : map.col(i)) entry *= events.intensity / mc.intensity;
      map(t, i) = -c[i] / norm.totals().background;
    }
    return map;
  }

 private:
  [[nodiscard]] int purity_place(const model_point& point) const {
    return point.expansion->floating.place_of(purity.parameter);
  }

  [[nodiscard]] double purity_at(const model_point& point) const {
    return floor ? 1 / (1 + floor_share(data->totals)) : purity.value(point.values);
  }

  [[nodiscard]] sum_request data_request(const model_point& point, const event_sums& mc, bool by_purity) const {
    const weight_totals& totals = norm.totals();
    const double omega = purity_at(point);
    const auto mc_sum = static_cast<double>(mc.value);
    sum_request request = point.request();
    request.density = {.signal = mc_sum > 0 ? omega * totals.weight / mc_sum : NAN,
                       .purity = omega,
                       .background_norm = totals.weight / totals.background};
    request.by_purity = by_purity;
    return request;
  }

  /// Over the Monte Carlo events, and over the data with their floor.
  std::pair<event_sums, event_sums> sums_at(const model_point& point, parallel_summer& summer, bool by_purity) {
    event_sums mc = norm.sums(point.request(), point.values, summer);
    const sum_request request = data_request(point, mc, by_purity);
    event_sums events = summer.sum(request, *data);
    if (floor)
      events += summer.sum(request, *floor) *= floor_share(data->totals) * data->totals.weight / floor->totals.weight;
    return {std::move(mc), std::move(events)};
  }
};

}  // namespace amp::detail
