// One sample's part of the likelihood.
//
// With N = ⟨|M|²⟩, ℓ = ln N and the quadratic form X of the data (event_sums.hpp):
//   ∂_i NLL     = X ℓ_i − X_i
//   ∂_i ∂_j NLL = Σ w (∂_i ln p)(∂_j ln p) − X_ij + X_i ℓ_j + X_j ℓ_i + X (N_ij/N − 2 ℓ_i ℓ_j)
// A floating purity ω has the score t = ∂ ln p/∂ω, and ∂_i ∂_ω NLL = Σ w t ∂_i ln p + (∂_i NLL)/ω.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <amp/amplitude/condensed_events.hpp>
#include <amp/amplitude/coverage.hpp>
#include <amp/amplitude/histogram_noise.hpp>
#include <amp/amplitude/jacobian_check.hpp>
#include <amp/amplitude/normalisation.hpp>
#include <amp/amplitude/quadratic_form.hpp>
#include <amp/amplitude/sample.hpp>
#include <amp/amplitude/sample_checks.hpp>
#include <amp/amplitude/weight_floor.hpp>
#include <amp/inference/objective.hpp>

namespace amp::detail {

/// The lists of events that a background's estimate brings: the two means of kernel_correction.hpp, and a histogram's
/// representatives.
enum class estimate_events : std::uint8_t { observed, drawn, of_bins };

/// What the estimate of one background's shape adds to a sample.
struct background_term {
  std::array<std::shared_ptr<const event_cache>, 3> lists = {};  ///< By estimate_events.
  double share = 0;  ///< Of the data. It gives the N_b of kernel_correction.hpp.
  std::shared_ptr<const histogram_noise> histogram = {};

  /// Null if it has none.
  [[nodiscard]] const event_cache* events(estimate_events which) const {
    return lists[static_cast<std::size_t>(which)].get();
  }
};

struct sample_term {
  std::shared_ptr<const event_cache> data;
  normalisation norm;
  factor_argument purity;
  bool has_background_column;
  bool has_floor;
  std::shared_ptr<const event_cache> mc;  ///< Kept for pairs, and for a floor: with `columns` its own events.
  std::size_t view = 0;                   ///< Which of the likelihood's models it has.
  std::vector<sample_term> tag = {};  ///< The other side, if the events are one of resolved pairs: see pair_term.hpp.
  const pair_code* pairs = nullptr;   ///< Set with a tag.
  c_parity pair_state = c_parity::odd;
  bool is_evenly_simulated = false;  ///< The Monte Carlo events are quasi-random points on a Dalitz plot.
  bool has_conjugate_labels = false;
  std::vector<background_term> backgrounds = std::vector<background_term>(1);  ///< Only `columns` may have several.
  std::shared_ptr<const column_term> columns = {};                             ///< If there is one, it makes the sums.
  std::shared_ptr<const redrawn_samples> redrawn = {};                         ///< A toy's templates in those columns.
  std::shared_ptr<const loaded_events> partners = {};  ///< Of a tag: its Monte Carlo, to pair those events with.
  double allowed_error = 0;
  std::shared_ptr<const linear_part> linear = {};  ///< Of a condensed sample, beside its `data`.

  /// An error δ in ln N moves the NLL by δ Σw, which is δ (Σw)²/Σw² in the unit of the errors.
  static double leverage_of(const weight_totals& data) { return std::max(data.weight, data.effective_events()); }

  /// The sample's background is a column or flat. `allowed_error` is its share of the error that interpolation may
  /// put into the NLL, once through the normalisation and once through the data. With 0 there is none.
  static sample_term read(const sample& group, factor_argument purity, const model_expansion& expansion,
                          const amplitude_model& model, bool of_pairs, double allowed_error, thread_team& team,
                          std::vector<std::string>& notes, const std::shared_ptr<const column_term>& columns) {
    const optional_columns wanted = columns_of(group);
    event_reader data_reader(group.data, model.process(), wanted);
    event_reader mc_reader(group.mc, model.process(), wanted);
    if (columns)
      std::tie(data_reader.inputs, mc_reader.inputs) = std::pair(columns->data_inputs(), columns->mc_inputs());
    check_columns(data_reader, mc_reader, wanted.background);
    occupancy in_data(model.process());
    occupancy in_mc(model.process());
    jacobian_check jacobians(model.process(), !group.origin.mc_is_simulated);
    data_reader.observer = [&](const event_chunk& chunk) { in_data.add(chunk); };
    mc_reader.observer = [&](const event_chunk& chunk) {
      in_mc.add(chunk);
      jacobians.add(chunk);
    };
    auto data = read_data(data_reader, expansion, model, team);
    check_folding(data_reader, model);
    const double leverage = leverage_of(data->totals);
    const grid_needs needs{allowed_error / leverage, allowed_error / std::sqrt(leverage), data->ranges};
    const bool needs_floor =
        data->totals.negative_weight < 0 && !group.has_background() && !group.plain_weights && !columns;
    std::shared_ptr<const event_cache> mc;
    if (needs_floor || of_pairs || expansion.basis.has_floating_shapes())
      mc = std::make_shared<const event_cache>(cache_events(mc_reader, expansion, model, team, true));
    normalisation norm =
        mc ? normalisation(mc, expansion.basis, model, needs, team) : normalisation(mc_reader, expansion, model, team);
    jacobians.require_once(mc_reader.name(), mc_reader.processes());
    for (auto& note : check_totals(data_reader, data->totals, mc_reader, norm.totals())) find_or_add(notes, note);
    in_data.add_over(data_reader.processes());
    in_mc.add_over(mc_reader.processes());
    in_data.require_within(in_mc, data_reader.name(), mc_reader.name());
    if (data->totals.negative_weight < 0 && group.has_background()) {
      notes.push_back(data_reader.name() +
                      " has negative weights and a purity below 1; if the weights subtract the background, it is now "
                      "taken away twice");
    }
    if (needs_floor) notes.push_back(floor_note(data_reader.name(), data->totals));
    sample_term term{std::move(data),   std::move(norm), purity,
                     wanted.background, needs_floor,     needs_floor || of_pairs ? mc : nullptr};
    term.allowed_error = allowed_error;
    term.columns = columns;
    term.has_conjugate_labels = data_reader.has_conjugate_labels();
    return term;
  }

  static std::shared_ptr<const event_cache> read_data(event_reader& reader, const model_expansion& expansion,
                                                      const amplitude_model& model, thread_team& team) {
    auto data = std::make_shared<const event_cache>(cache_events(reader, expansion, model, team, false));
    require_positive(data->totals.weight, reader, "the weights sum to");
    return data;
  }

  void read_events(std::size_t background, estimate_events which, const event_source& source,
                   const model_expansion& expansion, const amplitude_model& model, thread_team& team) {
    event_reader reader(source, model.process(), {.weight = true, .background = has_background_column});
    if (columns) reader.inputs = columns->data_inputs();
    backgrounds[background].lists[static_cast<std::size_t>(which)] =
        std::make_shared<const event_cache>(cache_events(reader, expansion, model, team, true));
  }

  void read_floor(const event_source& source, const model_expansion& expansion, const amplitude_model& model,
                  thread_team& team) {
    event_reader reader(source, model.process(), {.weight = true});
    reader.inputs = columns->data_inputs();
    mc = read_data(reader, expansion, model, team);
    has_floor = true;
  }

  /// Of its first background. Null if it has none.
  [[nodiscard]] const event_cache* events(estimate_events which) const { return backgrounds[0].events(which); }

  /// Whether the data's floating shapes are evaluated at each event, and not interpolated.
  [[nodiscard]] bool takes_exact_shapes() const { return !tag.empty() || columns; }

  /// What it has that no device sums, or nothing. The model is the one that it sees.
  [[nodiscard]] std::string beyond_a_device(const amplitude_basis& basis, const amplitude_model& model) const {
    if (!tag.empty()) return "pairs whose two decays are both resolved";
    if (columns && !columns->suits_a_device()) return "a shape in a further column, such as a mass peak";
    const model_factor* factor = device_summer::beyond_polynomials(basis);
    if (factor == nullptr) return {};
    std::vector<std::string> names;
    factor->for_each_parameter([&](std::size_t p) {
      if (model.parameters()[p].is_floating) find_or_add(names, model.parameters()[p].name);
    });
    return "the floating " + joined(names, " and ") + ", in a factor that depends on more than one mass or on momenta";
  }

  /// Whether a device gets polynomials for its data's floating shapes at this point.
  [[nodiscard]] bool is_taken_by(device_summer& summer, const model_point& point) const {
    const amplitude_basis& basis = point.expansion->basis;
    const bool is_exact = columns || device_summer::needs_own_grid(basis);
    return !basis.has_floating_shapes() ||
           (is_exact ? summer.taken(request_at(point), *data, true).has_value() : norm.has_grid());
  }

  /// Whether it is of pairs whose two decays have the same background.
  [[nodiscard]] bool has_estimate_on_both_sides() const { return !tag.empty() && tag[0].has_background_column; }

  /// With each of its caches of events changed.
  [[nodiscard]] sample_term with_caches(const std::invocable<const event_cache&> auto& change) const {
    sample_term other = *this;
    std::vector caches{&other.data, &other.mc};
    for (background_term& each : other.backgrounds) append(caches, {each.lists.data(), &each.lists[1]});
    for (auto* cache : caches) {
      if (*cache) *cache = std::make_shared<const event_cache>(change(**cache));
    }
    return other;
  }

  /// That of just these components, where no shape floats.
  [[nodiscard]] sample_term of_components(const std::vector<std::size_t>& components) const {
    const auto fewer_of = [&](const event_cache& all) { return detail::of_components(all, components); };
    sample_term fewer = with_caches(fewer_of);
    for (background_term& each : fewer.backgrounds) {
      if (auto& of_bins = each.lists.back()) of_bins = std::make_shared<const event_cache>(fewer_of(*of_bins));
    }
    fewer.norm = norm.of_components(components);
    return fewer;
  }

  /// The events that one evaluation loops over in this process, or what a table costs in their place.
  [[nodiscard]] std::size_t cost(bool stays_near = false) const {
    std::size_t count = norm.cost(stays_near);
    for_each_fitted([&](const event_cache& fitted, double /*scale*/) { count += fitted.blocks.size() * block_size; });
    return count;
  }

  /// See objective::thin.
  [[nodiscard]] sample_term thinned() const {
    sample_term rough = subsampled(data->totals.events / 3, 0, true);
    rough.data = data;
    return rough;
  }

  /// With about so many data events, and without the correction of its background's estimate. Flat events must be more,
  /// to find the peaks.
  [[nodiscard]] sample_term subsampled(std::size_t count, std::size_t offset, bool stays_near = false) const {
    sample_term rough = *this;
    if (linear) return rough;
    for (background_term& each : rough.backgrounds) each.lists = {};
    rough.norm = norm.subsampled(std::max<std::size_t>(count, 12'000), offset, stays_near);
    return rough.with_caches(
        [&](const event_cache& all) { return all.subsampled(&all == mc.get() ? 2 * count : count, offset); });
  }

  /// What an evaluation would cost after `condensed`.
  [[nodiscard]] std::size_t condensed_cost(std::size_t count) const {
    const sample_term rough = norm.is_near_snapshots() ? with_estimated_norm(count) : *this;
    return std::min(rough.cost_with_data_condensed(count), rough.cost());
  }

  /// An estimate from about so many events (condensed_events.hpp), or else from the snapshots alone.
  [[nodiscard]] sample_term condensed(std::size_t count, const model_point& point, parallel_summer& summer) const {
    if (2 * condensed_cost(count) > cost()) return *this;
    sample_term rough = with_estimated_norm(count);
    if (norm.is_near_snapshots() && 2 * rough.cost_with_data_condensed(count) > rough.cost()) return rough;
    const sum_request request =
        rough.data_request(point, rough.norm.sums(request_at(point), point.values, summer), false);
    event_condenser condenser(request, count);
    for_each_fitted([&](const event_cache& fitted, double scale) {
      if (norm.can_tabulate(fitted)) condenser.add(fitted, scale);
    });
    auto parts = std::move(condenser).finish(rough.norm, summer.team());
    if (!parts) return *this;
    rough = rough.with_caches(
        [&](const event_cache& all) { return norm.can_tabulate(all) ? event_cache{{}, all.totals, {}} : all; });
    parts->first.totals = data->totals;
    parts->first.ranges = norm.ranges();
    rough.data = std::make_shared<const event_cache>(std::move(parts->first));
    rough.linear = std::make_shared<const linear_part>(std::move(parts->second));
    return rough;
  }

  /// Checks the interpolation against the direct sums. If it is wrong, the answer is false and later sums are made
  /// another way.
  bool confirm(const model_point& point, bool has_exact_shapes, parallel_summer& summer) {
    double error = norm.error_at(request_at(point), summer) * leverage_of(data->totals);
    const bool keeps_formulas = norm.prefers_formulas() && !summer.on_device.device;
    if (!has_exact_shapes && data->processes.any(norm.interpolated() != nullptr && !keeps_formulas)) {
      sum_request request = data_request(point, norm.sums(request_at(point), point.values, summer), false);
      const long double interpolated = fitted_sums(request, summer).value;
      request.interpolated = nullptr;
      const auto difference = static_cast<double>(interpolated - fitted_sums(request, summer).value);
      error = std::fmax(error, std::abs(difference) * leverage_of(data->totals) / data->totals.weight);
    }
    if (error > allowed_error) norm.mend(point.expansion->basis, point.values, summer.team());
    return !(error > allowed_error);
  }

  /// Adds this sample's part to `total`.
  void add_to(evaluation& total, const model_point& point, parallel_summer& summer) {
    if (columns) return columns->add_to(total, {*this, point, summer});
    const int by_purity = purity_index(point);
    const auto [simulated, fitted] = sums_at(point, summer, by_purity >= 0);
    total.value -= static_cast<double>(fitted.value);
    if (point.shapes.order == derivative_order::value) return;
    const quadratic_form n(point, simulated);
    real_matrix scores;
    if (point.shapes.order == derivative_order::hessian) {
      real_matrix map = score_map(point.plain_coefficients(), point.jacobian, n.log_gradient(), fitted.scores.rows());
      if (by_purity >= 0) map(point.jacobian.rows(), by_purity) = 1;
      scores = congruence(fitted.scores, map);
    }
    add_derivatives(total, point, n, {point, fitted}, fitted.purity_score, scores);
  }

  /// From N, X, Σ w t and, for the Hessian, Σ w (∂ ln p)(∂ ln p)ᵀ.
  void add_derivatives(evaluation& total, const model_point& point, const quadratic_form& n, const quadratic_form& x,
                       double purity_score, const real_matrix& scores) const {
    if (point.shapes.order == derivative_order::value) return;
    const int by_purity = purity_index(point);
    const real_vector l = n.log_gradient();
    const auto slope = [&](std::size_t i) { return x.value * l[i] - x.gradient[i]; };
    for (std::size_t i = 0; i < l.size(); ++i) total.gradient[i] += slope(i);
    if (by_purity >= 0) total.gradient[by_purity] -= purity_score;
    if (point.shapes.order != derivative_order::hessian) return;

    total.log_norm_gradient.resize(l.size());
    add_scaled(total.log_norm_gradient, data->totals.weight, l);  // the likelihood divides by their sum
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
    if (columns) return columns->gradient_covariance({*this, point, summer});
    const event_sums simulated = norm.sums(request_at(point), point.values, summer);
    sum_request request = data_request(point, simulated, true);
    const real_vector l = quadratic_form(point, simulated).log_gradient();
    const std::size_t t = point.jacobian.rows();
    real_matrix map = score_map(request.coefficients, point.jacobian, l, t + 2);
    if (const int index = purity_index(point); index >= 0) map(t, index) = 1;
    if (has_floor) {
      const real_vector sums = adjoint_times(map, summer.sum(request, *data).scores.col(t + 1));
      for (std::size_t i = 0; i < sums.size(); ++i) map(t + 1, i) = -sums[i] / data->totals.weight;
    }
    request.squared_weights = true;
    return congruence(summer.sum(request, *data).scores, map);
  }

  [[nodiscard]] double floor_scale() const {
    return floor_share(data->totals) * data->totals.weight / mc->totals.weight;
  }
  [[nodiscard]] double correction_scale(std::size_t background = 0) const {
    return backgrounds[background].share * data->totals.weight;
  }

  /// Calls use(events, scale) for each sum of scale · w ln p in the likelihood, the data's first.
  void for_each_fitted(const std::invocable<const event_cache&, double> auto& use) const {
    use(*data, 1.0);
    if (has_floor) use(*mc, floor_scale());
    for (std::size_t b = 0; b < backgrounds.size(); ++b) {
      for (const estimate_events mean : {estimate_events::observed, estimate_events::drawn}) {
        if (backgrounds[b].events(mean) != nullptr) use(*backgrounds[b].events(mean), correction_scale(b));
      }
    }
  }

  /// The variance of the Monte Carlo's sums over that of random events.
  [[nodiscard]] double variance_share(const spread_sample& spread) const {
    double least = HUGE_VAL;
    for (const double count : spread.effective_events) least = count > 0 ? std::min(least, count) : least;
    return is_evenly_simulated ? even_variance_share(least) : 1;
  }

  [[nodiscard]] density_mix mix_at(const model_point& point, const event_sums& simulated) const {
    const weight_totals& totals = norm.totals();
    const double omega = has_floor ? 1 / (1 + floor_share(data->totals)) : purity.value(point.values);
    const auto mc_sum = static_cast<double>(simulated.value);
    return {.signal = mc_sum > 0 ? omega * totals.weight / mc_sum : NAN,
            .purity = omega,
            .background_norm = totals.weight / totals.background};
  }

  [[nodiscard]] int purity_index(const model_point& point) const {
    return point.expansion->floating.index_of(purity.parameter);
  }

 private:
  [[nodiscard]] std::size_t cost_with_data_condensed(std::size_t count) const {
    if (takes_exact_shapes() || linear || !norm.can_tabulate(*data) || data->scale != 1) return cost();
    std::size_t left = count + norm.cost() + norm.cost_of_another_table();
    for_each_fitted([&](const event_cache& fitted, double /*scale*/) {
      if (!norm.can_tabulate(fitted)) left += fitted.blocks.size() * block_size;
    });
    return left;
  }

  [[nodiscard]] sample_term with_estimated_norm(std::size_t count) const {
    sample_term rough = *this;
    rough.norm = norm.subsampled(count, 0, true);
    return rough;
  }

  [[nodiscard]] sum_request data_request(const model_point& point, const event_sums& simulated, bool by_purity) const {
    sum_request request = request_at(point);
    request.density = mix_at(point, simulated);
    request.by_purity = by_purity;
    request.interpolated = norm.interpolated();
    request.prefers_formulas = norm.prefers_formulas();
    return request;
  }

  /// Over the Monte Carlo events, and over all that are fitted.
  std::pair<event_sums, event_sums> sums_at(const model_point& point, parallel_summer& summer, bool by_purity) {
    event_sums simulated = norm.sums(request_at(point), point.values, summer);
    event_sums fitted = fitted_sums(data_request(point, simulated, by_purity), summer);
    return {std::move(simulated), std::move(fitted)};
  }

  event_sums fitted_sums(const sum_request& request, parallel_summer& summer) const {
    event_sums all;
    for_each_fitted([&](const event_cache& fitted, double scale) {
      if (linear && fitted.blocks.empty()) return;
      &fitted == data.get() ? all = summer.sum(request, fitted) : all += summer.sum(request, fitted) *= scale;
    });
    if (linear) all += linear->sums(request, norm);
    return all;
  }
};

}  // namespace amp::detail
