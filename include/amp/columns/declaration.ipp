#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <utility>

#include <amp/amplitude/column_density.hpp>
#include <amp/amplitude/gauge.hpp>
#include <amp/columns/column_likelihood.hpp>
#include <amp/columns/column_plots.hpp>
#include <amp/columns/declaration.hpp>
#include <amp/columns/tag_mirror.hpp>
#include <amp/model/conjugation.hpp>

namespace amp {
namespace detail {

/// The column_density of a plan.
class planned_density final : public column_density {
 public:
  explicit planned_density(std::shared_ptr<const column_plan> of) : plan(std::move(of)) {}

  std::shared_ptr<const column_plan> plan;

  [[nodiscard]] bool is_extended() const override { return plan->is_extended(); }
  [[nodiscard]] bool has_backgrounds() const override { return plan->components.size() > 1; }
  [[nodiscard]] bool is_private(const std::string& name) const override { return contains(plan->private_names, name); }

  /// (x, y, φ) and (−x, −y, φ + π) have the same rates. This takes cos φ > 0, where the parameters are free to.
  void to_preferred_form(amplitude_model& model) const override {
    if (!plan->times) return;
    const meson_mixing& mixing = plan->times->mixing;
    const parameter phi = model[mixing.phi.name];
    if (!is_unhindered(phi)) return;
    std::vector<parameter> splittings;
    for (const auto& each : {mixing.x, mixing.y, mixing.delta_m, mixing.delta_gamma}) {
      if (each) splittings.push_back(model[each->name]);
    }
    const auto can_turn = [](const parameter& p) {
      return p.value == 0 || (p.is_floating && !p.constraint && p.low == -p.high);
    };
    const bool turns = std::cos(phi.value) < 0 && std::ranges::all_of(splittings, can_turn);
    for (const parameter& p : splittings) model.set(p.name, turns ? -p.value : p.value);
    if (turns || std::abs(phi.value) > std::numbers::pi)
      model.set(phi.name, std::remainder(phi.value + (turns ? std::numbers::pi : 0), full_turn));
  }

  void to_conventional_side(amplitude_model& model) const override {
    if (plan->times) mirror_mistags(*plan->times, model);
  }

  [[nodiscard]] std::vector<std::string> notes_on(const fit_summary& fit) const override {
    return plan->times ? notes_on_mistags(*plan->times, fit) : std::vector<std::string>{};
  }

  void check(const std::vector<sample>& samples) const override {
    for (const sample& group : samples) {
      if (group.has_background())
        throw input_error(
            "a purity says nothing of a background's other columns; declare it in the model's file, by `extended` or "
            "`with_signal_probability`");
      if (group.tag_data.open || (plan->times && !group.tag.empty()))
        throw input_error("a model of decay times takes no --tag, and one of other columns no pairs of events");
      const auto alike = std::ranges::count(samples, group.conjugate, &sample::conjugate);
      if (is_extended() && (alike > 1 || (samples.size() > 1 && !plan->components[0].cp_asymmetry)))
        throw input_error(
            "an extended fit has one sample of each flavour, which its yields count; join files by commas, or make "
            "each sample a mode of a joint fit");
    }
  }

  [[nodiscard]] sample selected(sample group, const amplitude_model& model) const override {
    return within_ranges(*plan, std::move(group), model);
  }
  [[nodiscard]] sample with_backgrounds(sample loaded, const amplitude_model& model,
                                        std::size_t threads) const override {
    return with_shape_columns(*plan, std::move(loaded), model, threads);
  }
  [[nodiscard]] std::shared_ptr<const column_term> term(const sample& group,
                                                        const amplitude_model& model) const override {
    return std::make_shared<const column_likelihood>(plan, group, model);
  }
  [[nodiscard]] sample integrated(sample group, const amplitude_model& model, thread_team& team) const override {
    return of_momenta_alone(*plan, std::move(group), model, team);
  }
  [[nodiscard]] std::vector<column_projection> projections(const std::vector<sample>& samples,
                                                           const amplitude_model& model,
                                                           thread_team& team) const override {
    return column_plotter(*plan, samples, model_for(samples, model), team).all();
  }
  [[nodiscard]] event_table generate(const amplitude_model& model, std::size_t count,
                                     const generate_options& options) const override {
    return generated_events(*plan, model, count, options);
  }
  [[nodiscard]] std::vector<toy_source> toys(const amplitude_model& truth, std::vector<sample>& samples,
                                             std::size_t events, thread_team& team) const override {
    return toy_sources(plan, truth, samples, events, team);
  }
};

inline std::string description_of(const column_plan& plan) {
  std::string text = "\nColumns\n  " + joined(plan.columns, ", ") + '\n';
  if (const auto& times = plan.times) {
    text += fmt::format(
        "  {} times from {} to {}, with {} Gaussian{} of resolution{}\n", times->two_sided ? "two-sided" : "one-sided",
        times->range->first, times->range->second, times->resolution.size(), times->resolution.size() == 1 ? "" : "s",
        times->acceptance.knots.empty()
            ? ""
            : fmt::format(" and an acceptance with the knots {}", fmt::join(times->acceptance.knots, ", ")));
  }
  for (const planned_component& each : plan.components) {
    constexpr std::array kinds{"the model", "a function of the momenta", "a kernel estimate", "a histogram",
                               "a density in the square plot"};
    const auto* function = std::get_if<event_function>(&each.phase_space);
    text += fmt::format(
        "  {}: {}{}{}\n", each.name,
        function != nullptr && function->is_constant() ? "flat phase space" : kinds.at(each.phase_space.index()),
        each.shape ? " × " + each.shape->description() : "", each.times ? " × its own times" : "");
  }
  return text;
}

inline column_request request_of(const amplitude_model& model) {
  return model.columns() != nullptr ? static_cast<const planned_density*>(model.columns())->plan->request
                                    : column_request{};
}

/// `declaration` is the model's own, perhaps with more terms.
inline amplitude_model with_request(const amplitude_model& model, model_declaration declaration,
                                    column_request request) {
  declaration.channel.process.mixes = request.times.has_value();
  const auto plan = std::make_shared<const column_plan>(std::move(request), declaration.channel.process);
  declaration.columns = {std::make_shared<const planned_density>(plan), plan->columns, plan->parameters(),
                         description_of(*plan)};
  amplitude_model changed = model.declared_anew(declaration);
  plan->check_values(changed);
  if (plan->times) static_cast<void>(both_flavours(changed));  // for its checks
  return changed;
}

inline column_request with_times(const amplitude_model& model, const decay_times& times) {
  column_request request = request_of(model);
  if (model.columns() != nullptr)
    throw input_error("time_dependent takes a plain model; make the result extended afterwards");
  request.times = times;
  return request;
}

inline column_request with_backgrounds(const amplitude_model& model,
                                       const std::vector<background_component>& backgrounds) {
  column_request request = request_of(model);
  if (request.signal || !request.probability.empty()) throw input_error("this model has its backgrounds already");
  for (const background_component& each : backgrounds) {
    if (each.times && !request.times)
      throw input_error("'" + each.name + "' has times, and the model is not time_dependent");
  }
  request.backgrounds = backgrounds;
  return request;
}

}  // namespace detail

AMP_INLINE amplitude_model time_dependent(const amplitude_model& model, const decay_times& times) {
  return detail::with_request(model, model.structure().declaration, detail::with_times(model, times));
}

AMP_INLINE amplitude_model time_dependent(const amplitude_model& model, const amplitude_model& of_antiparticle,
                                          const decay_times& times) {
  using namespace detail;
  model_declaration both = model.structure().declaration;
  const model_declaration& other = of_antiparticle.structure().declaration;
  const reaction& process = model.process();
  const auto is_same = [](const particle_properties& a, const particle_properties& b) {
    return a.name == b.name && a.mass == b.mass;
  };
  if (of_antiparticle.process().parent.name != process.parent.antiparticle ||
      !std::ranges::is_permutation(process.final_state, of_antiparticle.process().final_state, is_same))
    throw input_error(fmt::format("beside {} the other model must be of {} to the same particles, and it is of {}",
                                  process.text(), process.parent.antiparticle, of_antiparticle.process().text()));
  if (both.channel.conventions != other.channel.conventions)
    throw input_error("the models of both flavours need the same conventions");
  for (std::size_t t = 0; declared_term & term : both.terms) {
    term.name = model.structure().terms[t++].name;
    term.groups.emplace_back(process.parent.name);
  }
  for (std::size_t t = 0; declared_term term : other.terms) {
    term.name = of_antiparticle.structure().terms[t++].name;
    term.on = of_antiparticle.is_on(term.name);
    term.groups.emplace_back(process.parent.antiparticle);
    term.coherence.sum = std::string(process.parent.antiparticle);
    term.is_other_flavour = true;
    term.is_conjugated = other.channel.conjugated != both.channel.conjugated;
    both.terms.push_back(std::move(term));
  }
  amplitude_model joint = with_request(model, both, with_times(model, times)).take_states(of_antiparticle.parameters());
  for (const declared_term& term : both.terms) {
    for (const std::string& name : term.groups) joint.group(name, {term.name});
  }
  return joint;
}

AMP_INLINE amplitude_model extended(const amplitude_model& model, const signal_component& signal,
                                    const std::vector<background_component>& backgrounds) {
  detail::column_request request = detail::with_backgrounds(model, backgrounds);
  request.signal = signal;
  return detail::with_request(model, model.structure().declaration, request);
}

AMP_INLINE amplitude_model with_signal_probability(const amplitude_model& model, const std::string& column,
                                                   const background_component& background) {
  if (column.empty()) throw input_error("a signal probability needs the name of its column");
  detail::column_request request = detail::with_backgrounds(model, {background});
  request.probability = column;
  return detail::with_request(model, model.structure().declaration, request);
}

}  // namespace amp
