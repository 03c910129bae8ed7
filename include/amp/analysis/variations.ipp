#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <amp/analysis/variations.hpp>
#include <amp/density/function_values.hpp>

namespace amp {
namespace detail {

inline variation switching(const std::vector<std::string>& terms, bool on) {
  variation all;
  for (const auto& term : terms) {
    all.alternatives.push_back({(on ? "with " : "without ") + term, [term, on](amplitude_model& model) {
                                  if (model.is_on(term) == on) return false;
                                  on ? model.switch_on(term) : model.switch_off(term);
                                  return true;
                                }});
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

}  // namespace detail

namespace vary {

AMP_INLINE variation parameter(const std::string& name, double error) { return parameter(name, error, error); }

AMP_INLINE variation parameter(const std::string& name, double lower_error, double upper_error) {
  variation both;
  for (const double shift : {-std::abs(lower_error), std::abs(upper_error)}) {
    both.alternatives.push_back({fmt::format("{} {:+}", name, shift), [name, shift](amplitude_model& model) {
                                   if (model[name].is_floating ||
                                       std::ranges::count(model.active_parameters(), model.index_of(name)) == 0)
                                     return false;
                                   model.set(name, model[name].value + shift);
                                   return true;
                                 }});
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
           const detail::held_events& mc = *group.mc.held;
           group.mc = source_of(reweighted(mc, values_of(factor, "factor of the weight", mc, process, alone)));
           return true;
         }});
  }
  return both;
}

AMP_INLINE variation toy_bias(std::size_t count) { return {{}, count}; }

AMP_INLINE variation largest_of(const std::vector<variation>& variations) {
  variation all;
  for (const auto& each : variations) {
    all.alternatives.insert(all.alternatives.end(), each.alternatives.begin(), each.alternatives.end());
    all.toys = std::max(all.toys, each.toys);
  }
  return all;
}

}  // namespace vary
}  // namespace amp
