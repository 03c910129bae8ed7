// How much of each component a sample has, at each value of the columns on which the densities are conditional.
//
// A background's errors, tags and mistags are seldom distributed as the signal's, and a fit that ignored that would be
// biased (Punzi, eConf C030908 (2003) WELT002). So its odds against the signal are multiplied by e^t, with t = Σ_j β_j
// φ_j over the functions of tilts.hpp, and the tilts β are fitted. With D = Σ_k N_k e^{t_k}, the weights are
//
//   N_k e^{t_k}/D                   beside a signal probability π, with N = (π, 1 − π), and
//   N_k (e^{t_k}/D)/⟨e^{t_k}/D⟩     in an extended fit, where ⟨ ⟩ is the mean over the data.
//
// The second has the mean N_k, whatever the tilts are. Its constant tilt is the freedom that gives N_k its whole error.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include <amp/amplitude/sample.hpp>
#include <amp/columns/column_plan.hpp>
#include <amp/columns/graph_evaluator.hpp>
#include <amp/columns/tilts.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp::detail {

/// Of each component of an extended fit. `flavour` is +1 or −1 for one of two samples, and 0 for both together.
inline std::vector<quantity> yields_of(const column_plan& plan, int flavour) {
  return mapped(plan.components, [&](const planned_component& each) -> quantity {
    if (flavour == 0 || !each.cp_asymmetry) return *each.yield;
    return quantity(*each.yield) * (0.5 - 0.5 * flavour * quantity(*each.cp_asymmetry));
  });
}

inline int flavour_of(const sample& group, const amplitude_model& model) {
  if (!model.splits_yields()) return 0;
  return group.conjugate != model.structure().declaration.channel.conjugated ? -1 : 1;
}

/// Calls use(evaluator, block, first event) for a graph without products, or with products of 1.
void for_each_evaluated(const bound_graph& bound, const loaded_events& events, graph_evaluator<>& evaluator,
                        const std::invocable<const event_block&, std::size_t> auto& use) {
  const block_inputs inputs = bound.graph->inputs();
  std::vector<column> filled(inputs.count);
  const std::vector<column> products(bound.graph->products(), evaluator.value(0));
  thread_team alone(1);
  events.for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t first) {
    inputs.fill(block, filled.data());
    evaluator.forward(filled, products);
    use(block, first);
  });
}

/// The plan outlives it.
class composition {
 public:
  composition(const column_plan& plan, const sample& group, const amplitude_model& model) : plan_(&plan) {
    const loaded_events& data = *group.data.loaded;
    if (!plan.components.back().tilts.empty()) tilts_ = std::make_shared<const tilt_functions>(plan.conditionals, data);
    if (plan.is_extended()) {
      yields = yields_of(plan, flavour_of(group, model));
      return;
    }
    const real_vector* probabilities =
        plan.request.probability.empty() ? nullptr : &data.table[plan.request.probability];
    std::array<double, 2> sums{};
    for (std::size_t e = 0; e < data.size(); ++e) {
      const double chance = probabilities != nullptr ? (*probabilities)[e] : 1;
      sums = {sums[0] + chance * data.weight(e), sums[1] + (1 - chance) * data.weight(e)};
    }
    yields.assign(sums.begin(), sums.begin() + std::ssize(plan.components));
  }

  std::vector<quantity> yields;  ///< Unless the fit is extended they are constants.

  /// What multiplies each component's density.
  std::vector<graph_value> weights(event_graph& graph) const {
    std::vector<graph_value> all = mapped(yields, [&](const quantity& each) { return graph(each); });
    if (!plan_->is_extended() && plan_->request.probability.empty()) return {1};
    if (!plan_->is_extended())
      all = {graph.input(plan_->request.probability), 1 - graph.input(plan_->request.probability)};
    if (!tilts_) return all;
    const std::vector<graph_value> functions = graph.add_inputs(tilts_->inputs());
    graph_value total = all[0];
    for (std::size_t k = 1; k < all.size(); ++k) {
      graph_value tilt;
      for (std::size_t j = 0; j < functions.size(); ++j)
        tilt = tilt + graph(plan_->components[k].tilts[j]) * functions[j];
      all[k] = all[k] * exponential_of(tilt);
      total = total + all[k];
    }
    const graph_value inverse = reciprocal(total);
    for (std::size_t k = 0; k < all.size(); ++k) {
      all[k] = all[k] * inverse;
      if (plan_->is_extended()) all[k] = all[k] * graph(1 / mean_odds(k));
    }
    return all;
  }

  /// For each component, the events of it that each row of the data stands for, before its fitted columns are seen.
  [[nodiscard]] std::vector<real_vector> by_row(const loaded_events& data, const amplitude_model& model) const {
    event_graph graph;
    const auto nodes = mapped(weights(graph), [&](const graph_value& each) { return graph.node_of(each); });
    quantity_values values = plan_->values_at(model, model.values());
    const bound_graph bound(graph, values, false);
    graph_evaluator<> evaluator(bound);
    std::vector<real_vector> rows(nodes.size(), real_vector(data.size()));
    for_each_evaluated(bound, data, evaluator, [&](const event_block& block, std::size_t first) {
      for (std::size_t k = 0; k < nodes.size(); ++k) {
        for (std::size_t lane = 0; lane < block.size; ++lane)
          rows[k][first + lane] = block.weight.lanes[lane] * evaluator.value(nodes[k]).lanes[lane];
      }
    });
    for (std::size_t k = 0; plan_->is_extended() && k < rows.size(); ++k) {
      const double sum = std::accumulate(rows[k].begin(), rows[k].end(), 0.0);
      for (double& row : rows[k]) row *= sum > 0 ? values(yields[k]).value / sum : 0;
    }
    return rows;
  }

 private:
  /// ⟨e^{t_k}/D⟩.
  [[nodiscard]] quantity mean_odds(std::size_t k) const {
    std::vector<quantity> arguments = yields;
    for (const planned_component& each : plan_->components)
      arguments.insert(arguments.end(), each.tilts.begin(), each.tilts.end());
    return {[tilts = tilts_, count = yields.size(), k](const jet_request& request) {
              return tilts->mean_odds(k, count, request);
            },
            arguments};
  }

  const column_plan* plan_;
  std::shared_ptr<const tilt_functions> tilts_;
};

}  // namespace amp::detail
