// The approximations of a likelihood: how they are checked, and the cheaper functions that a fit asks for.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <tuple>
#include <utility>

#include <amp/amplitude/likelihood_state.ipp>

namespace amp {

AMP_INLINE bool likelihood::confirm(const real_vector& x) {
  if (state_->is_estimate()) return true;
  check_device(x);
  if (!state_->interpolators.empty() && !state_->confirm_factors(x, detail::usual_error * unit())) return false;
  if (!processes().any(is_compressed())) return true;
  const auto at = state_->point(x, derivative_order::value);
  bool holds = true;
  for (auto& term : state_->samples) {
    holds &= term.confirm(at[term], term.takes_exact_shapes(), state_->summer);
    for (auto& tag : term.tag) holds &= tag.confirm(at[tag], true, state_->summer);
  }
  return holds;
}

AMP_INLINE void likelihood::centre_on(const real_vector& x) {
  if (!is_compressed()) return;
  const auto at = state_->point(x, derivative_order::value);
  for (auto* side : state_->sides()) side->norm.centre_on(at[*side], state_->summer.team());
}

AMP_INLINE void likelihood::refine_tables() {
  const auto at = state_->point(start(), derivative_order::value);
  for (auto* side : state_->sides()) side->norm.refine(at[*side], state_->summer.team());
}

AMP_INLINE void likelihood::tolerate(double error) {
  for (auto* side : state_->sides()) side->norm.tolerate(error / (detail::usual_error * unit()));
}

AMP_INLINE bool likelihood::is_dear() const { return !state_->cheaper(&detail::sample_term::thinned, false).empty(); }

AMP_INLINE bool likelihood::thin(bool is_on) {
  if (!state_->unthinned.empty()) {
    state_->samples = std::exchange(state_->unthinned, {});
    state_->held = {};
  }
  if (!is_on || state_->is_estimate()) return false;
  auto fewer = state_->cheaper(&detail::sample_term::thinned, true);
  if (fewer.empty()) return false;
  state_->unthinned = std::exchange(state_->samples, std::move(fewer));
  state_->held = {state_->values_at(state_->last_x), derivative_order::gradient};
  return true;
}

AMP_INLINE std::unique_ptr<fit_function> likelihood::subsample(std::size_t events, std::size_t offset) const {
  const auto share = [&](const detail::sample_term& term) {
    return term.subsampled(events * term.data->totals.events / data_events(), offset);
  };
  auto fewer = state_->cheaper(share, false);
  if (fewer.empty()) return {};
  likelihood rough = copy(1);
  rough.state_->samples = std::move(fewer);
  if (!rough.state_->is_estimate()) rough.state_->held = {model().values()};
  constexpr std::size_t worth_a_launch = 100'000;
  if (events < worth_a_launch) rough.state_->summer.on_device.device = {};
  return std::make_unique<likelihood>(std::move(rough));
}

AMP_INLINE std::unique_ptr<fit_function> likelihood::of_couplings(const real_vector& x) const {
  const auto has_shapes = [](const auto& view) { return view->expansion.basis.has_floating_shapes(); };
  if (state_->is_estimate() || std::ranges::none_of(state_->views, has_shapes)) return {};
  return std::make_unique<likelihood>(with_shapes_fixed(x));
}

AMP_INLINE bool likelihood::condenses() const {
  constexpr std::size_t least_gain = 3;
  if (!processes().is_alone() || is_on_device() || state_->is_estimate()) return false;
  // A pass over plain terms costs so little that an estimate would take too many to repay.
  const auto is_plain = [&](const detail::sample_term& term) {
    const detail::amplitude_basis& basis = state_->views[term.view]->expansion.basis;
    return !basis.has_floating_shapes() && basis.spin() == nullptr && !term.has_floor;
  };
  if (std::ranges::all_of(state_->samples, is_plain)) return false;
  std::size_t before = state_->integration_cost();
  std::size_t after = 0;
  for (const detail::sample_term& term : state_->samples) {
    if (!term.tag.empty()) return false;
    before += term.cost();
    after += term.condensed_cost(state_->condensed_events(term));
  }
  return before > least_gain * after;
}

AMP_INLINE std::unique_ptr<fit_function> likelihood::condensed_at(const real_vector& x) const {
  if (!condenses()) return {};
  likelihood rough = copy(threads());
  const auto at = state_->point(x, derivative_order::value);
  for (detail::sample_term& term : rough.state_->samples)
    term = term.condensed(state_->condensed_events(term), at[term], rough.state_->summer);
  if (state_->integration_cost() == 0 && rough.condenses()) return {};
  state& own = *rough.state_;
  own.kept = nullptr;
  own.held = {own.values_at(x), derivative_order::gradient};
  const auto is_exact_at_x = [](const detail::sample_term& term) {
    return term.linear && !term.norm.is_near_snapshots();
  };
  if (std::ranges::all_of(own.samples, is_exact_at_x)) return rough.clone(1);
  evaluation lack = copy(threads()).evaluate(x, derivative_order::gradient);
  const evaluation estimated = rough.evaluate(x, derivative_order::gradient);
  lack.value -= estimated.value;
  detail::add_scaled(lack.gradient, -1, estimated.gradient);
  std::tie(own.tilt, own.anchor) = std::tie(lack, x);
  return std::isfinite(lack.value) ? rough.clone(1) : nullptr;
}

AMP_INLINE void likelihood::keep_curvatures() {
  constexpr double share = 0.3;  // of a parameter's own size, or of a radian
  const evaluation at = evaluate(start(), derivative_order::hessian);
  real_vector reach = at.scales;
  for (std::size_t i = 0; const parameter& p : parameters()) {
    reach[i] = share * (p.role == parameter_role::phase ? 1 : std::min(std::abs(p.value), reach[i]));
    ++i;
  }
  state_->kept = std::make_shared<const detail::kept_curvatures>(
      detail::kept_curvatures{at, monte_carlo_covariance(start()), start(), reach});
}

AMP_INLINE const evaluation* likelihood::known_near(const real_vector& x) const {
  return state_->kept && state_->kept->holds_at(x) ? &state_->kept->with_hessian : nullptr;
}

}  // namespace amp
