#pragma once

#include <algorithm>
#include <memory>
#include <numeric>

#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <fmt/format.h>
#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

#include <amp/core/limits.hpp>
#include <amp/physics/event_block.hpp>
#include <amp/yields/count_parts.hpp>
#include <amp/yields/event_sampler.hpp>
#include <amp/yields/simulation.hpp>

namespace amp {
namespace detail {

using part_simulator = std::function<data_table(random_stream&)>;

inline real_vector poisson_counts(real_vector means, random_stream& random) {
  for (double& mean : means)
    mean = mean > 0 ? static_cast<double>(boost::random::poisson_distribution<std::int64_t>(mean)(random)) : 0;
  return means;
}

inline real_vector expected_values(const fitted_part& part, const yield_model& model) {
  quantity_values values = model.at({}, derivative_order::value);
  real_vector all;
  for (const named_quantity& each : expected_of(part)) all.push_back(values(each.value).value);
  const bool are_counts = !std::holds_alternative<gaussian_values>(part);
  if (!all_finite(all) || (are_counts && std::ranges::max(all) > 1e15))
    throw input_error("an expected value of '" + name_of(part) + "' is not finite, or too large to simulate");
  return all;
}

inline part_simulator part_simulator_of(const spectrum& part, const yield_model& model, const data_table* /*like*/) {
  const real_vector yields = expected_values(part, model);
  if (part.bins().empty()) {
    const double total = std::accumulate(yields.begin(), yields.end(), 0.0);
    limits::require_memory(total * 40, "this many events");
    if (!(total > 0)) throw input_error("'" + part.name() + "' expects no events");
    return [total, part, sampler = std::make_shared<const event_sampler>(part, model.at({}, derivative_order::value))](
               random_stream& random) {
      data_table table = (*sampler)(static_cast<std::size_t>(poisson_counts({total}, random)[0]), random);
      row_mask kept(table.size());
      for (std::size_t r = 0; r < kept.size(); ++r)
        kept[r] = is_vetoed(part, [&](std::size_t a) { return table.columns[a].values[r]; }) ? 0 : 1;
      for (data_column& each : table.columns) keep_entries(each.values, kept);
      return table;
    };
  }
  const regular_cells cells{part.axes(), part.bins()};
  const spectrum_density density(part, model.at({}, derivative_order::value));
  data_table centres{.source = "a simulated histogram of " + part.name()};
  for (std::size_t a = 0; a < cells.axes.size(); ++a) {
    real_vector& values = centres.columns.emplace_back(data_column{cells.axes[a].name, {}}).values;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) values.push_back(cells.position(a, cell, 0.5));
  }
  return [centres, means = density.total(density.shares(cells))](random_stream& random) {
    data_table table = centres;
    table.columns.push_back({"count", poisson_counts(means, random)});
    return table;
  };
}

inline part_simulator part_simulator_of(const counts& part, const yield_model& model, const data_table* like) {
  real_vector means = expected_values(part, model);
  real_vector sidebands(means.size());
  add_scaled(sidebands, part.sideband, part.background);
  if (like != nullptr && part.sideband > 0) sidebands = (*like)["sideband"];
  if (part.sideband > 0) add_scaled(means, 1 / part.sideband, sidebands);
  return [=](random_stream& random) {
    data_table table{
        {{"count", poisson_counts(means, random)}}, names_in(part.expected), "simulated counts of " + part.name};
    if (part.sideband > 0) table.columns.push_back({"sideband", poisson_counts(sidebands, random)});
    return table;
  };
}

inline part_simulator part_simulator_of(const gaussian_values& part, const yield_model& model, const data_table* like) {
  const real_matrix covariance = covariance_of(part, like != nullptr ? *like : data_table{});
  scaled_eigensystem axes(covariance);
  real_vector errors;
  for (double& scale : axes.scales) errors.push_back(scale = 1 / scale);
  const real_matrix root = axes.directions([&](std::size_t e) { return std::sqrt(axes.values[e]); });
  std::vector<data_column> correlations;
  for (const named_quantity& each : part.expected) {
    if (like != nullptr && like->has(each.name)) correlations.push_back({each.name, (*like)[each.name]});
  }
  return [=, means = expected_values(part, model)](random_stream& random) {
    real_vector values = means;
    for (std::size_t e = 0; e < values.size(); ++e)
      add_scaled(values, boost::random::normal_distribution<>()(random), root.col(e));
    data_table table{
        {{"value", values}, {"error", errors}}, names_in(part.expected), "simulated values of " + part.name};
    table.columns.insert(table.columns.end(), correlations.begin(), correlations.end());
    return table;
  };
}

AMP_INLINE simulator simulator_of(const yield_model& model, const std::vector<data_table>& like) {
  std::vector<part_simulator> parts;
  for (const fitted_part& part : model.parts()) {
    const data_table* const own = like.empty() ? nullptr : &like[parts.size()];
    parts.push_back(std::visit([&](const auto& each) { return part_simulator_of(each, model, own); }, part));
  }
  return [parts](random_stream& random) {
    std::vector<data_table> tables(parts.size());
    for (std::size_t k = 0; k < parts.size(); ++k) tables[k] = parts[k](random);
    return tables;
  };
}

/// Everything that tells one model from another, so that two never share random numbers. What is computed is rounded,
/// since its last digits depend on the processor.
inline std::string fingerprint_of(const yield_model& model) {
  std::string text = describe(model);
  for (const parameter& p : model.parameters()) text += fmt::format("{} ", p.value);
  for (const fitted_part& part : model.parts()) {
    for (const double expected : expected_values(part, model)) text += fmt::format("{:.9g} ", expected);
    const auto* events = std::get_if<spectrum>(&part);
    if (events == nullptr) continue;
    const regular_cells cells{events->axes(), std::vector<std::size_t>(events->axes().size(), 3)};
    for (const real_vector& shares : spectrum_density(*events, model.at({}, derivative_order::value)).shares(cells)) {
      for (const double share : shares) text += fmt::format("{:.6f} ", 1 + share);
    }
  }
  return text;
}

inline random_stream stream_for(const std::string& request, std::uint64_t seed) {
  return {XXH64(request.data(), request.size(), seed), random_purpose::generation, 0};
}

}  // namespace detail

AMP_INLINE std::vector<data_table> generate(const yield_model& model, std::uint64_t seed) {
  const detail::simulator simulate = detail::simulator_of(model);
  random_stream random = detail::stream_for(detail::fingerprint_of(model), seed);
  return simulate(random);
}

AMP_INLINE data_table generate(const shape& form, std::size_t count, std::uint64_t seed) {
  const spectrum alone("a shape", 1 * form);
  const yield_model model(alone);
  const detail::event_sampler sampler(alone, model.at({}, detail::derivative_order::value));
  random_stream random = detail::stream_for(detail::fingerprint_of(model) + std::to_string(count), seed);
  return sampler(count, random);
}

}  // namespace amp
