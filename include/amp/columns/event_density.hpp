// The density of one sample's events, as a graph:
//
//   p = Σ_k weight_k · shape_k(observables) · D_k,
//
// with the weights of composition.hpp. D is |M|²/⟨|M|²⟩ for the signal and B/⟨B⟩ for a background, where ⟨ ⟩ is the
// mean over the accepted Monte Carlo. With decay times each D has its density in those too.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <amp/columns/column_floor.hpp>
#include <amp/columns/composition.hpp>
#include <amp/columns/time_density.hpp>

namespace amp::detail {

/// ⟨B⟩ of component k.
inline double mean_shape(const loaded_events& mc, std::size_t k) {
  const real_vector& values = mc.table[shape_column(k)];
  std::array<double, 2> sums{};
  for (std::size_t e = 0; e < values.size(); ++e) sums = {sums[0] + mc.weight(e) * values[e], sums[1] + mc.weight(e)};
  return sums[0] / sums[1];
}

/// A term of a shape that is made from a simulated sample.
struct template_term {
  std::string component;
  shape_term term;
  std::map<std::string, std::size_t> inputs;  ///< Of the graph, by observable.
  quantity scale = 1;                         ///< It multiplies the term, so that its share can be asked for.
};

class event_density {
 public:
  /// The sample has all its data, and its backgrounds' columns. The plan outlives it.
  event_density(const column_plan& plan, const sample& group, const amplitude_model& model)
      : parts(plan, group, model) {
    while (means.size() < (plan.times ? 4 : 1)) means.emplace_back(static_cast<double>(means.size()));
    std::optional<time_density> times;
    if (plan.times) times.emplace(graph, *plan.times, nodes_for(plan, *group.data.loaded));
    graph_value sum;
    for (std::size_t k = 0; const graph_value& weight : parts.weights(graph)) {
      const planned_component& own = plan.components[k];
      graph_value density =
          k == 0 ? of_signal(times, is_antiparticle(model.process()) != group.conjugate) : of_background(k, group);
      if (times && own.times) density = density * times->of_background(*own.times);
      if (own.shape) density = density * of_shape(*own.shape, own.name);
      sum = sum + weight * density;
      ++k;
    }
    if (plan.components.size() == 1 && wants_floor(group)) {
      const graph_value q = graph.add_inputs(floor.emplace(plan, *group.data.loaded).density())[0];
      sum = sum + graph(plan.is_extended() ? floor_share * parts.yields[0] : floor_share) * q;
    }
    root = graph.node_of(sum);
  }

  composition parts;
  event_graph graph;
  std::size_t root = 0;
  std::size_t time_integral = 0;  ///< The node that the signal's rate is divided by.
  /// Those over the Monte Carlo: of each of the graph's products, and then of each background's B. Whoever evaluates
  /// the graph defines them.
  std::vector<quantity> means;
  real_vector background_means;
  std::vector<template_term> templates;
  std::optional<column_floor> floor;
  quantity floor_share = 0;  ///< δ. Whoever evaluates the graph may define it.

 private:
  static error_nodes nodes_for(const column_plan& plan, const loaded_events& data) {
    if (!plan.has_time_errors()) return {};
    const real_vector& errors = data.table["time_error"];
    auto [least, greatest] = std::ranges::minmax(errors);
    for (const observable& axis : plan.axes) {
      if (axis.name == "time_error") std::tie(least, greatest) = std::pair(std::max(axis.low, 0.0), axis.high);
    }
    return {least, quantiles_of(errors, 1)[0], greatest};
  }

  graph_value of_signal(std::optional<time_density>& times, bool is_mirrored) {
    if (!times) return graph.add_product() * graph(1 / means[0]);
    std::array<graph_value, 4> products;
    for (graph_value& product : products) product = graph.add_product();
    const auto [density, integral] = is_mirrored
                                         ? times->of_signal({products[1], products[0], products[2], -1 * products[3]},
                                                            {means[1], means[0], means[2], -1 * means[3]})
                                         : times->of_signal(products, {means[0], means[1], means[2], means[3]});
    time_integral = graph.node_of(integral);
    return density;
  }

  graph_value of_background(std::size_t k, const sample& group) {
    const double mean = background_means.emplace_back(mean_shape(*group.mc.loaded, k));
    if (!(mean > 0)) throw input_error(group.mc.name + ": a background's shape is 0 at all these events");
    return graph.input(shape_column(k)) * graph(1 / means.emplace_back(mean));
  }

  graph_value of_shape(const shape& form, const std::string& component) {
    graph_value sum;
    quantity_values declared({}, derivative_order::value);
    for (const shape_term& term : form.terms()) {
      const auto& [weight, kernel, arguments] = term;
      std::array<std::size_t, most_observables> axes{};
      template_term noisy{component, term, {}};
      for (std::size_t a = 0; const observable& axis : kernel->axes())
        noisy.inputs[axis.name] = graph.nodes()[axes.at(a++) = graph.node_of(graph.input(axis.name))].index;
      const bool is_template = !kernel->samples(declared(arguments).request).empty();
      const graph_value factor = graph(is_template ? weight * templates.emplace_back(noisy).scale : weight);
      const auto bind = [axes, own = kernel](const jet_request& request) -> node_kernel {
        return [axes, bound = own->bind(request)](std::span<const column* const> nodes, column* out) {
          bound.density({nodes[axes[0]], nodes[axes[1]], nodes[axes[2]]}, out);
        };
      };
      const auto scalars = mapped(arguments, [&](const quantity& each) { return graph(each); });
      sum = sum + factor * graph.add_function(scalars, 1, bind)[0];
    }
    return sum;
  }
};

}  // namespace amp::detail
