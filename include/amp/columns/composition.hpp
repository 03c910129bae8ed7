// How much of each component a sample has, at each value of the columns on which the densities are conditional.
//
// A background's errors, tags and mistags are seldom distributed as the signal's, and a fit that ignored that would be
// biased (Punzi, eConf C030908 (2003) WELT002). So each component has the density 1 + Σ_j β_j φ_j in those columns,
// relative to that of all the data, and its tilts β are fitted. The φ have the mean 0. They are Legendre polynomials of
// a column's rank, and for a discrete column they tell all its values apart.
//
// Beside a signal probability π, the background's odds are (1 − π)/π · exp(β₀ + Σ_j β_j φ_j).
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include <boost/math/special_functions/legendre.hpp>

#include <amp/columns/column_plan.hpp>
#include <amp/columns/graph_evaluator.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp::detail {

/// So many values, evenly spaced in rank.
inline real_vector quantiles_of(const real_vector& values, std::size_t count) {
  real_vector some;
  for (std::size_t e = 0; e < values.size(); e += 1 + values.size() / 20'000) some.push_back(values[e]);
  std::ranges::sort(some);
  real_vector found(count);
  for (std::size_t k = 0; k < count; ++k) found[k] = some[(2 * k + 1) * some.size() / (2 * count)];
  return found;
}

/// The φ of one column. Each is a table by the column's level: its value if that is whole, or else its rank.
class tilt_functions {
 public:
  tilt_functions(const conditional_column& column, const loaded_events& data)
      : name_(column.name), is_discrete_(name_ == "flavour" || name_ == "category") {
    const real_vector& values = data.table[name_];
    if (!is_discrete_) cuts_ = quantiles_of(values, 255);
    const std::size_t levels = is_discrete_ ? column.functions + 1 : cuts_.size() + 1;
    real_vector weights(levels);
    for (std::size_t e = 0; e < values.size(); ++e) weights[level_of(values[e])] += data.weight(e);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t j = 1; j <= column.functions; ++j) {
      real_vector& table = tables_.emplace_back(levels);
      for (std::size_t level = 0; level < levels; ++level) table[level] = value_at(j, level, levels);
      const double mean = inner(table, weights) / total;
      for (double& entry : table) entry -= mean;
    }
  }

  [[nodiscard]] block_inputs inputs() const {
    return {tables_.size(), [own = *this](const event_block& block, column* out) {
              const column& values = block[own.name_];
              for (std::size_t lane = 0; lane < block_size; ++lane) {
                const std::size_t level = own.level_of(values.lanes[lane]);
                for (std::size_t j = 0; j < own.tables_.size(); ++j) out[j].lanes[lane] = own.tables_[j][level];
              }
            }};
  }

 private:
  [[nodiscard]] std::size_t level_of(double value) const {
    if (is_discrete_) return static_cast<std::size_t>(name_ == "flavour" ? value + 1 : value);
    return std::ranges::upper_bound(cuts_, value) - cuts_.begin();
  }

  [[nodiscard]] double value_at(std::size_t j, std::size_t level, std::size_t levels) const {
    const auto place = static_cast<double>(level);
    if (name_ == "category") return level == j ? 1 : 0;
    if (name_ == "flavour") return integer_power(place - 1, static_cast<int>(j));
    return boost::math::legendre_p(static_cast<int>(j), (2 * place + 1) / static_cast<double>(levels) - 1);
  }

  std::string name_;
  bool is_discrete_;
  real_vector cuts_;
  std::vector<real_vector> tables_;
};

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
void for_each_evaluated(const bound_graph& bound, const loaded_events& events, graph_evaluator& evaluator,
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
    if (!plan.components.back().tilts.empty())
      tilts_ = mapped(plan.conditionals, [&](const conditional_column& each) { return tilt_functions(each, data); });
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
    std::vector<graph_value> functions;
    for (const tilt_functions& each : tilts_) append(functions, graph.add_inputs(each.inputs()));
    const auto tilt_of = [&](std::size_t k) {
      graph_value sum;
      for (std::size_t j = 0; const parameter& tilt : plan_->components[k].tilts) {
        sum = sum + graph(tilt) * (j < functions.size() ? functions[j] : 1);
        ++j;
      }
      return sum;
    };
    std::vector<graph_value> all;
    for (std::size_t k = 0; plan_->is_extended() && k < yields.size(); ++k)
      all.push_back(graph(yields[k]) * (1 + tilt_of(k)));
    if (plan_->is_extended()) return all;
    if (plan_->request.probability.empty()) return {1};
    const graph_value signal = graph.input(plan_->request.probability);
    if (functions.empty()) return {signal, 1 - signal};
    const graph_value background = (1 - signal) * exponential_of(tilt_of(1));
    return {signal * reciprocal(signal + background), background * reciprocal(signal + background)};
  }

  /// For each component, the events of it that each row of the data stands for, before its fitted columns are seen.
  [[nodiscard]] std::vector<real_vector> by_row(const loaded_events& data, const amplitude_model& model) const {
    event_graph graph;
    const auto nodes = mapped(weights(graph), [&](const graph_value& each) { return graph.node_of(each); });
    quantity_values values = plan_->values_at(model, model.values());
    const bound_graph bound(graph, values, false);
    graph_evaluator evaluator(bound);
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
  const column_plan* plan_;
  std::vector<tilt_functions> tilts_;
};

}  // namespace amp::detail
