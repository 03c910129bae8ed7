// An event_graph on blocks of events, or on the symbols of one.
//
// The gradient takes one sweep backwards, which gives each node its adjoint. The Hessian takes a sweep forwards too,
// for each node's slopes by the variables, and is then Σ_steps adjoint · ∂²step/∂a∂b · slopes(a) slopes(b)ᵀ.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <amp/columns/column_arithmetic.hpp>
#include <amp/columns/event_graph.hpp>
#include <amp/yields/quantity_values.hpp>

namespace amp::detail {

/// A graph at one point of the parameters. Threads share it.
struct bound_graph {
  const event_graph* graph;
  std::size_t products;             ///< The variables are the products, if they move, and then these scalars.
  std::vector<const jet*> moving;   ///< They are valid while the quantity_values live.
  std::vector<std::size_t> leaves;  ///< The node of each variable.
  real_vector constants;            ///< By node: the value of a scalar.
  std::vector<std::vector<std::size_t>> variables_of;  ///< By node.
  std::vector<jet_request> requests;                   ///< By step,
  std::vector<node_kernel> kernels;                    ///< and likewise.

  bound_graph(const event_graph& of, quantity_values& values, bool products_move)
      : graph(&of),
        products(products_move ? of.products() : 0),
        leaves(products),
        constants(of.nodes().size(), 1),
        variables_of(of.nodes().size()) {
    for (std::size_t n = 0; const auto& [type, index] : of.nodes()) {
      if (type == event_graph::kind::product && products_move) leaves[variables_of[n].emplace_back(index)] = n;
      if (type == event_graph::kind::scalar) add_scalar(n, values(of.scalars()[index]));
      ++n;
    }
    for (const event_graph::step& each : of.steps()) add_step(each, values);
  }

  [[nodiscard]] std::size_t variables() const { return leaves.size(); }
  [[nodiscard]] bool moves(std::size_t node) const { return !variables_of[node].empty(); }

 private:
  void add_scalar(std::size_t node, const jet& found) {
    constants[node] = found.value;
    if (found.indices.empty()) return;
    variables_of[node] = {leaves.size()};
    leaves.push_back(node);
    moving.push_back(&found);
  }

  void add_step(const event_graph::step& step, const quantity_values& values) {
    std::vector<std::size_t> all;
    for (const graph_term& term : step.terms) {
      for (const std::size_t node : {term.first, term.second}) append(all, variables_of[node]);
    }
    jet_request& request = requests.emplace_back(jet_request{entries_at(constants, step.arguments)});
    for (std::size_t a = 0; a < step.arguments.size(); ++a) {
      if (moves(step.arguments[a])) request.moving.push_back(a);
      append(all, variables_of[step.arguments[a]]);
    }
    request.with_second = values.order() == derivative_order::hessian && !request.moving.empty();
    request.redrawn = values.redrawn();
    kernels.push_back(step.bind ? step.bind(request) : node_kernel{});
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    std::fill_n(&variables_of[step.first_output], step.outputs, all);
  }
};

/// One for each thread. The calls are of the block of the last `forward`.
template <column_or_symbol Column = column>
class graph_evaluator {
 public:
  explicit graph_evaluator(const bound_graph& bound) : graph_evaluator(bound, filled(bound.constants)) {}

  /// `constants` are the bound graph's.
  graph_evaluator(const bound_graph& bound, std::vector<Column> constants)
      : bound_(&bound), graph_(bound.graph), own_(std::move(constants)), adjoints_(own_.size()) {
    for (const Column& each : own_) values_.push_back(&each);
    for (std::size_t s = 0; const event_graph::step& step : graph_->steps()) {
      const std::size_t size = bound.requests[s++].size();
      const auto& jets = local_jets_.emplace_back(step.bind ? step.outputs * size : 0);
      for (std::size_t o = 0; step.bind && o < step.outputs; ++o) values_[step.first_output + o] = &jets[o * size];
    }
  }

  [[nodiscard]] const Column& value(std::size_t node) const { return *values_[node]; }
  /// That of a scalar is summed over all blocks since the last `take_scalar_slopes`.
  [[nodiscard]] const Column& adjoint(std::size_t node) const { return adjoints_[node]; }
  /// For a node that depends on that variable, after `find_slopes`.
  [[nodiscard]] const Column& slope(std::size_t node, std::size_t variable) const {
    return slopes_[places_[node * bound_->variables() + variable]];
  }

  [[gnu::flatten]] void forward(std::span<const Column> inputs, std::span<const Column> products) {
    for (std::size_t n = 0; const auto& [type, index] : graph_->nodes()) {
      if (type == event_graph::kind::input) values_[n] = &inputs[index];
      if (type == event_graph::kind::product) values_[n] = &products[index];
      ++n;
    }
    for (std::size_t s = 0; const event_graph::step& step : graph_->steps()) {
      step.bind ? run_function(s) : add_up(step.terms, values_, own_[step.first_output]);
      ++s;
    }
  }

  /// `seed` is the adjoint of `root`.
  [[gnu::flatten]] void backward(std::size_t root, const Column& seed) {
    for (std::size_t n = 0; n < values_.size(); ++n) {
      if (bound_->moves(n) && graph_->nodes()[n].type != event_graph::kind::scalar) adjoints_[n] = {};
    }
    add_product(adjoints_[root], 1, seed, own_[0]);
    for (std::size_t s = graph_->steps().size(); s-- > 0;) {
      for_each_partial(s, [&](std::size_t output, std::size_t argument, double factor, const Column& partial) {
        add_product(adjoints_[argument], factor, adjoints_[output], partial);
      });
    }
  }

  /// By variable, from the first scalar on.
  std::vector<Column> take_scalar_adjoints() {
    std::vector<Column> all;
    for (const std::size_t node : std::span(bound_->leaves).subspan(bound_->products))
      all.push_back(std::exchange(adjoints_[node], {}));
    return all;
  }

  /// Their sums over the events.
  real_vector take_scalar_slopes() {
    return mapped(take_scalar_adjoints(), [&](const Column& each) { return lane_sum(pack_product(each, own_[0])); });
  }

  [[gnu::flatten]] void find_slopes() {
    if (places_.empty()) make_room_for_slopes();
    std::fill(slopes_.begin() + 1, slopes_.end(), Column{});
    for (std::size_t s = 0; s < graph_->steps().size(); ++s) {
      for_each_partial(s, [&](std::size_t output, std::size_t argument, double factor, const Column& partial) {
        for (const std::size_t v : bound_->variables_of[argument])
          add_product(slopes_[places_[output * bound_->variables() + v]], factor, partial, slope(argument, v));
      });
    }
  }

  /// Adds the seed times the root's second derivatives to C, so that C + Cᵀ is whole. Those by two scalars u and v are
  /// summed over the block, into `sums` at u · variables + v. Those by a product u and a scalar v are kept for each
  /// event, in `mixed` at the same place. It follows `backward` and `find_slopes`.
  [[gnu::flatten]] void add_curvatures(std::vector<sum_over_events<Column>>& sums, std::vector<Column>& mixed) const {
    const std::size_t count = bound_->variables();
    const auto add = [&](std::size_t a, std::size_t b, double factor, const Column& adjoint, const Column& partial) {
      if (!bound_->moves(a) || !bound_->moves(b)) return;
      Column weight{};
      add_product(weight, factor, adjoint, partial);
      for (const std::size_t u : bound_->variables_of[a]) {
        const auto left = weighted_by(weight, slope(a, u));
        for (const std::size_t v : bound_->variables_of[b]) {
          if (std::min(u, v) < bound_->products) {
            add_product(mixed[std::min(u, v) * count + std::max(u, v)], 1, left, slope(b, v));
          } else {
            sums[u * count + v] += pack_product(left, slope(b, v));
          }
        }
      }
    };
    for (std::size_t s = 0; const event_graph::step& step : graph_->steps()) {
      const jet_request& request = bound_->requests[s];
      for (const auto& [factor, first, second] : step.terms)
        add(first, second, factor, adjoints_[step.first_output], own_[0]);
      for (std::size_t k = 0; k < step.outputs * request.moving.size(); ++k) {
        const std::size_t o = k / request.moving.size();
        const std::size_t i = k % request.moving.size();
        for (std::size_t j = 0; j <= i; ++j)
          add(step.arguments[request.moving[i]], step.arguments[request.moving[j]], i == j ? 0.5 : 1,
              adjoints_[step.first_output + o], local_jets_[s][o * request.size() + request.second(i, j)]);
      }
      ++s;
    }
  }

 private:
  static std::vector<column> filled(const real_vector& constants) {
    std::vector<column> all(constants.size());
    for (std::size_t n = 0; n < all.size(); ++n) all[n].lanes.fill(constants[n]);
    return all;
  }

  void run_function(std::size_t s) {
    if constexpr (std::same_as<Column, symbol>) {
      graph_->steps()[s].write(bound_->requests[s], values_, local_jets_[s].data());
    } else {
      bound_->kernels[s](values_, local_jets_[s].data());
    }
  }

  /// Calls use(output, argument, factor, partial) with ∂output/∂argument = factor · partial, where the argument moves.
  void for_each_partial(std::size_t s,
                        const std::invocable<std::size_t, std::size_t, double, const Column&> auto& use) const {
    const event_graph::step& step = graph_->steps()[s];
    for (const auto& [factor, first, second] : step.terms) {
      if (bound_->moves(first)) use(step.first_output, first, factor, *values_[second]);
      if (bound_->moves(second)) use(step.first_output, second, factor, *values_[first]);
    }
    const jet_request& request = bound_->requests[s];
    for (std::size_t o = 0; o < step.outputs; ++o) {
      for (std::size_t i = 0; i < request.moving.size(); ++i)
        use(step.first_output + o, step.arguments[request.moving[i]], 1,
            local_jets_[s][o * request.size() + jet_request::first(i)]);
    }
  }

  /// Column 0 holds the 1 of every leaf.
  void make_room_for_slopes() {
    places_.resize(values_.size() * bound_->variables() + 1);
    slopes_ = {own_[0]};
    for (std::size_t n = 0; n < values_.size(); ++n) {
      if (graph_->nodes()[n].type != event_graph::kind::computed) continue;
      for (const std::size_t v : bound_->variables_of[n]) {
        places_[n * bound_->variables() + v] = slopes_.size();
        slopes_.emplace_back();
      }
    }
  }

  const bound_graph* bound_;
  const event_graph* graph_;
  std::vector<const Column*> values_;
  std::vector<Column> own_;
  std::vector<Column> adjoints_;
  std::vector<std::vector<Column>> local_jets_;  // by step
  std::vector<Column> slopes_;
  std::vector<std::size_t> places_;  // in those, by node and variable
};

}  // namespace amp::detail
