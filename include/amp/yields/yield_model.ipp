#pragma once

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include <amp/core/limits.hpp>
#include <amp/yields/model_checks.hpp>
#include <amp/yields/quantity_values.hpp>
#include <amp/yields/redrawn_samples.hpp>
#include <amp/yields/yield_model.hpp>

namespace amp {
namespace detail {

AMP_INLINE std::vector<std::string> part_names(const yield_model& model) {
  std::vector<std::string> names(model.parts().size());
  std::ranges::transform(model.parts(), names.begin(), name_of);
  return names;
}

AMP_INLINE wanted_columns columns_of(const fitted_part& part) {
  if (const auto* events = std::get_if<spectrum>(&part)) {
    wanted_columns wanted{names_in<observable>(events->axes()), {"weight", "count", "variance"}, false, {"count"}};
    for (const observable& axis : events->axes()) wanted.ranges.emplace_back(axis.low, axis.high);
    return wanted;
  }
  if (const auto* cells = std::get_if<counts>(&part))
    return cells->sideband > 0 ? wanted_columns{{"count", "sideband"}, {}, true, {"count", "sideband"}}
                               : wanted_columns{{"count"}, {}, true, {"count"}};
  const auto& values = std::get<gaussian_values>(part);
  wanted_columns wanted{{"value"}, names_in(values.expected), true};
  (values.covariance.rows() > 0 ? wanted.optional : wanted.needed).emplace_back("error");
  return wanted;
}

AMP_INLINE std::vector<named_quantity> expected_of(const fitted_part& part) {
  if (const auto* cells = std::get_if<counts>(&part)) return cells->expected;
  if (const auto* values = std::get_if<gaussian_values>(&part)) return values->expected;
  std::vector<named_quantity> yields;
  for (const component& each : std::get<spectrum>(part).parts()) yields.push_back({each.name, each.yield});
  return yields;
}

AMP_INLINE std::vector<error_source> sources_of(const quantity& q) {
  quantity_leaves leaves;
  leaves.add(q);
  return {leaves.sources.begin(), leaves.sources.end()};
}

inline std::string part_text(const fitted_part& part, const yield_model& model) {
  const auto* events = std::get_if<spectrum>(&part);
  if (events == nullptr)
    return fmt::format("{}: {} {}\n", name_of(part), expected_of(part).size(),
                       std::holds_alternative<counts>(part) ? "Poisson counts" : "values with Gaussian errors");
  std::vector<std::string> ranges;
  for (std::size_t a = 0; const observable& axis : events->axes()) {
    ranges.push_back(fmt::format("{} from {} to {}, {}", axis.name, axis.low, axis.high,
                                 events->bins().empty() ? "unbinned" : fmt::format("in {} bins", events->bins()[a++])));
  }
  for (const observable& range : events->vetoes())
    ranges.push_back(fmt::format("without {} from {} to {}", range.name, range.low, range.high));
  std::string text = events->name() + ": " + joined(ranges, "; ") + '\n';
  for (const auto& [yield, form, name] : events->parts())
    text += fmt::format("  {}: {:.6g} × {}\n", name, model.value_of(yield), form.description());
  return text;
}

}  // namespace detail

AMP_INLINE yield_model::yield_model(const yield_terms& terms) {
  using namespace detail;
  if (terms.parts.empty()) throw input_error("a yield fit needs a spectrum, counts or values");
  quantity_leaves leaves;
  std::vector<std::string> names;
  for (const fitted_part& part : terms.parts) {
    std::visit([](const auto& each) { check_part(each); }, part);
    names.push_back(name_of(part));
    for (const named_quantity& each : expected_of(part)) leaves.add(each.value);
    if (!std::holds_alternative<spectrum>(part)) continue;
    for (const component& each : std::get<spectrum>(part).parts()) {
      for (const shape_term& term : each.form.terms()) leaves.add(term.weight);
    }
  }
  require_distinct(names, "parts of the fit");
  const std::size_t fitted = leaves.parameters.size();
  for (const derived& each : terms.results) leaves.add(each.value);
  names = names_in(terms.results);
  for (const parameter& p : leaves.parameters) {
    if (p.is_floating && parameters_.size() >= fitted)
      throw input_error("'" + p.name + "' floats, but no data depend on it");
    names.push_back(parameters_.emplace_back(checked(p)).name);
  }
  require_distinct(names, "parameters or derived quantities");
  limits::require(fitted, limits::floating_parameters, "parameters");
  structure_ = std::make_shared<const structure>(
      structure{terms, parameters_, fitted, {leaves.sources.begin(), leaves.sources.end()}});
}

AMP_INLINE std::vector<std::size_t> yield_model::floating_parameters() const {
  std::vector<std::size_t> floating;
  for (std::size_t p = 0; p < structure_->fitted_parameters; ++p) {
    if (parameters_[p].is_floating) floating.push_back(p);
  }
  return floating;
}

AMP_INLINE double yield_model::value_of(const quantity& q) const {
  return at({}, detail::derivative_order::value)(q).value;
}

AMP_INLINE std::vector<std::string> yield_model::yield_parameters() const {
  const auto floating = floating_parameters();
  std::vector<bool> raises(floating.size());
  std::vector<bool> lowers(floating.size());
  auto values = at({}, detail::derivative_order::gradient);
  for (const fitted_part& part : parts()) {
    for (const named_quantity& each : detail::expected_of(part)) {
      const detail::jet& found = values(each.value);
      for (std::size_t k = 0; k < found.indices.size() && !std::holds_alternative<gaussian_values>(part); ++k)
        (found.gradient[k] >= 0 ? raises : lowers)[found.indices[k]] = true;
    }
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < floating.size(); ++i) {
    if (raises[i] && !lowers[i] && declared()[floating[i]].value >= 0) names.push_back(parameters_[floating[i]].name);
  }
  return names;
}

AMP_INLINE yield_model& yield_model::continue_from(const yield_model& other) {
  for (std::size_t p = 0; p < parameters_.size(); ++p) {
    const auto alike = std::ranges::find(other.declared(), declared()[p]);
    if (alike != other.declared().end()) parameters_[p] = other.parameters_[alike - other.declared().begin()];
  }
  return *this;
}

AMP_INLINE detail::quantity_values yield_model::at(const real_vector& x, detail::derivative_order order,
                                                   const detail::source_offset& offset) const {
  std::unordered_map<std::string, detail::parameter_value> all;
  for (const parameter& p : parameters_) all[p.name] = {p.value};
  for (std::size_t i = 0; const std::size_t p : floating_parameters()) {
    all[parameters_[p].name] = {x.empty() ? parameters_[p].value : x.at(i), i};
    ++i;
  }
  return {std::move(all), order, offset, redrawn_.get()};
}

AMP_INLINE yield_model yield_model::with_samples_redrawn(std::uint64_t seed) const {
  yield_model other = *this;
  other.redrawn_ = std::make_shared<const detail::redrawn_samples>(seed);
  return other;
}

AMP_INLINE std::string describe(const yield_model& model) {
  std::string text;
  for (const fitted_part& part : model.parts()) text += detail::part_text(part, model);
  text += detail::parameters_text(model.parameters());
  for (const auto& [name, value] : model.results())
    text += fmt::format("  {} = {:.6g}, derived\n", name, model.value_of(value));
  return text;
}

}  // namespace amp
