#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <amp/amplitude/function_values.hpp>
#include <amp/analysis/amplitude_problem.hpp>
#include <amp/analysis/variations.hpp>

namespace amp {
namespace detail {

inline bool change_amplitudes(amplitude_problem& fitted, const alternative& change) {
  amplitude_model model = fitted.model();
  const reaction process = model.process();
  bool applies = change.change_model && change.change_model(model);
  if (model.process().text() != process.text())
    throw input_error("a model of " + model.process().text() + " cannot replace one of " + process.text());
  if (applies) fitted.set_model(model);
  if (change.change_sample)
    applies |=
        fitted.change_samples([&](sample& group, std::size_t k) { return change.change_sample(group, k, process); });
  return applies;
}

/// In each mode that is an amplitude fit. A mode that lacks what the change names is passed
/// over, unless all do.
inline bool apply_alternative(problem& whole, const alternative& change) {
  std::optional<input_error> fault;
  bool is_known = false;
  const bool applies = whole.change_modes([&](problem& mode, const std::string& /*name*/) {
    auto* fitted = dynamic_cast<amplitude_problem*>(&mode);
    if (fitted == nullptr) return false;
    try {
      const bool has_changed = change_amplitudes(*fitted, change);
      is_known = true;
      return has_changed;
    } catch (const input_error& error) {
      fault = error;
      return false;
    }
  });
  if (!is_known && fault) throw input_error(*fault);
  return (change.change_problem && change.change_problem(whole)) || applies;
}

inline variation switching(const std::vector<std::string>& terms, bool on) {
  variation all;
  for (const auto& term : terms) {
    const auto change = [term, on](problem& model) {
      const std::vector<term_state> known = model.terms();
      const bool was_on = entry_named(term, "term", {&known}).is_on;
      model.switch_term(term, on);
      return was_on != on || mapped(known, &term_state::is_on) != mapped(model.terms(), &term_state::is_on);
    };
    all.alternatives.push_back({.name = (on ? "with " : "without ") + term, .change_problem = change});
  }
  return all;
}

inline alternative of_kernels(std::string name, const std::function<void(kernel_estimate&)>& change) {
  return {.name = std::move(name),
          .change_sample = [change](sample& group, std::size_t /*number*/, const reaction& /*process*/) {
            auto* estimate = std::get_if<kernel_estimate>(&group.background);
            if (estimate == nullptr || !group.has_background()) return false;
            change(*estimate);
            return true;
          }};
}

/// False if no map of its efficiency has errors.
inline bool redraw_efficiency(sample& group, std::uint64_t draw, const reaction& process) {
  event_function& efficiency = group.origin.efficiency;
  if (std::ranges::all_of(efficiency.maps(), [](const auto& map) { return map->variances.empty(); })) return false;
  const event_function redrawn = efficiency.redrawn(draw);
  const auto ratio = [before = efficiency.bind(process), after = redrawn.bind(process)](const event_block& block) {
    column values = after(block);
    const column old = before(block);
    for (std::size_t i = 0; i < packs_per_block; ++i)
      values.store(i, select(old.load(i) > 0.0, values.load(i) / old.load(i), 0.0));
    return values;
  };
  thread_team alone(1);
  group.mc = source_of(reweighted(*group.mc.loaded, with_columns(efficiency.columns(), as_function(ratio)),
                                  "efficiency", process, alone));
  efficiency = redrawn;
  return true;
}

}  // namespace detail

AMP_INLINE variation::operator systematic_source() const {
  const auto as_change = [](const alternative& each) {
    return problem_change{each.name, [each](problem& whole) { return detail::apply_alternative(whole, each); },
                          each.parameter};
  };
  return {detail::mapped(alternatives, as_change), toys, are_draws};
}

namespace vary {

AMP_INLINE variation parameter(const std::string& name, double error) { return parameter(name, error, error); }

AMP_INLINE variation parameter(const std::string& name, double lower_error, double upper_error) {
  variation both;
  for (const double shift : {-std::abs(lower_error), std::abs(upper_error)}) {
    const auto change = [name, shift](problem& model) {
      if (model[name].is_floating || !model.in_use()[model.index_of(name)]) return false;
      model.set(name, model[name].value + shift);
      return true;
    };
    both.alternatives.push_back(
        {.name = fmt::format("{} {:+}", name, shift), .change_problem = change, .parameter = name});
  }
  return both;
}

AMP_INLINE variation model(const std::string& name, const amplitude_model& other) {
  return {{{name, [other](amplitude_model& nominal) {
              nominal = amplitude_model(other).continue_from(nominal);
              return true;
            }}}};
}

AMP_INLINE variation replacing(const std::string& name, const detail::model_declaration& terms) {
  return {{{name, [terms](amplitude_model& model) {
              model = model.with_replaced(terms);
              return true;
            }}}};
}

AMP_INLINE variation adding(const std::vector<std::string>& terms) { return detail::switching(terms, true); }
AMP_INLINE variation removing(const std::vector<std::string>& terms) { return detail::switching(terms, false); }

AMP_INLINE variation purities(const std::vector<double>& errors) {
  variation both;
  for (const double sign : {-1, 1}) {
    both.alternatives.push_back(
        {.name = sign < 0 ? "purities down" : "purities up",
         .change_sample = [errors, sign](sample& group, std::size_t number, const reaction& /*process*/) {
           if (number >= errors.size() || group.purity.is_floating || !group.has_background()) return false;
           group.purity.value = std::min(group.purity.value + sign * errors[number], 1.0);
           return true;
         }});
  }
  return both;
}

AMP_INLINE variation background(const std::string& name, const background_shape& shape) {
  return {{{.name = name, .change_sample = [shape](sample& group, std::size_t /*number*/, const reaction& /*process*/) {
              group.background = shape;
              return group.has_background();
            }}}};
}

AMP_INLINE variation smoothing(const std::vector<double>& factors) {
  variation all;
  for (const double factor : factors) {
    all.alternatives.push_back(
        detail::of_kernels(fmt::format("smoothing times {}", factor),
                           [factor](kernel_estimate& estimate) { estimate.smoothing *= factor; }));
  }
  return all;
}

AMP_INLINE variation kernel_variables(const std::vector<std::string>& variables) {
  return {{detail::of_kernels("kernels in " + detail::joined(variables, ", "),
                              [variables](kernel_estimate& estimate) { estimate.variables = variables; })}};
}

AMP_INLINE variation monte_carlo_weights(const std::string& name, const event_function& error) {
  variation both;
  for (const double sign : {-1, 1}) {
    both.alternatives.push_back(
        {.name = name + (sign < 0 ? " down" : " up"),
         .change_sample = [factor = 1 + sign * error](sample& group, std::size_t /*number*/, const reaction& process) {
           detail::thread_team alone(1);
           group.mc = source_of(reweighted(*group.mc.loaded, factor, "factor of the weight", process, alone));
           return true;
         }});
  }
  return both;
}

AMP_INLINE variation efficiency_maps(std::size_t count) {
  if (count < 2) throw input_error("the spread of redrawn efficiencies needs at least two of them");
  variation all{.alternatives = {}, .are_draws = true};
  for (std::size_t draw = 1; draw <= count; ++draw) {
    all.alternatives.push_back(
        {.name = fmt::format("efficiency map {}", draw),
         .change_sample = [draw](sample& group, std::size_t /*number*/, const reaction& process) {
           return detail::redraw_efficiency(group, draw, process);
         }});
  }
  return all;
}

AMP_INLINE variation toy_bias(std::size_t count) { return {{}, count}; }

AMP_INLINE variation only_in(const std::string& mode, const variation& source) {
  const auto restricted = [&](const problem_change& each) {
    const problem_change own = detail::within_mode(mode, each);
    return alternative{.name = own.name, .change_problem = own.apply};
  };
  return {detail::mapped(systematic_source(source).changes, restricted), source.toys, source.are_draws};
}

AMP_INLINE variation largest_of(const std::vector<variation>& variations) {
  variation all;
  for (const auto& each : variations) {
    if (each.are_draws) throw input_error("a variation whose error is a spread cannot be part of largest_of");
    all.alternatives.insert(all.alternatives.end(), each.alternatives.begin(), each.alternatives.end());
    all.toys = std::max(all.toys, each.toys);
  }
  return all;
}

}  // namespace vary
}  // namespace amp
