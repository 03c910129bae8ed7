// An event_graph on blocks of events.
//
// The gradient takes one sweep backwards, which gives each node its adjoint. The Hessian takes a sweep forwards too,
// for each node's slopes by the variables, and is then Σ_steps adjoint · ∂²step/∂a∂b · slopes(a) slopes(b)ᵀ.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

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

/// y += factor · a · b.
inline void add_product(column& y, double factor, const column& a, const column& b) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < packs_per_block; ++i) y.store(i, multiply_add(factor * a.load(i), b.load(i), y.load(i)));
}

/// Lane by lane, the sum of a · b over a block's packs.
inline pack pack_product(const column& a, const column& b) {
  std::array<pack, 2> sums{0.0, 0.0};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < packs_per_block; ++i) sums[i % 2] = multiply_add(a.load(i), b.load(i), sums[i % 2]);
  return sums[0] + sums[1];
}

/// One for each thread. The calls are of the block of the last `forward`.
class graph_evaluator {
 public:
  explicit graph_evaluator(const bound_graph& bound)
      : bound_(&bound),
        graph_(bound.graph),
        values_(bound.constants.size()),
        own_(values_.size()),
        adjoints_(values_.size()) {
    for (std::size_t n = 0; n < values_.size(); ++n) {
      own_[n].lanes.fill(bound.constants[n]);
      values_[n] = &own_[n];
    }
    for (std::size_t s = 0; const event_graph::step& step : graph_->steps()) {
      const std::size_t size = bound.requests[s++].size();
      const auto& jets = local_jets_.emplace_back(step.bind ? step.outputs * size : 0);
      for (std::size_t o = 0; step.bind && o < step.outputs; ++o) values_[step.first_output + o] = &jets[o * size];
    }
  }

  [[nodiscard]] const column& value(std::size_t node) const { return *values_[node]; }
  /// That of a scalar is summed over all blocks since the last `take_scalar_slopes`.
  [[nodiscard]] const column& adjoint(std::size_t node) const { return adjoints_[node]; }
  /// For a node that depends on that variable, after `find_slopes`.
  [[nodiscard]] const column& slope(std::size_t node, std::size_t variable) const {
    return slopes_[places_[node * bound_->variables() + variable]];
  }

  [[gnu::flatten]] void forward(std::span<const column> inputs, std::span<const column> products) {
    for (std::size_t n = 0; const auto& [type, index] : graph_->nodes()) {
      if (type == event_graph::kind::input) values_[n] = &inputs[index];
      if (type == event_graph::kind::product) values_[n] = &products[index];
      ++n;
    }
    for (std::size_t s = 0; const event_graph::step& step : graph_->steps()) {
      step.bind ? bound_->kernels[s](values_, local_jets_[s].data()) : add_up(step);
      ++s;
    }
  }

  /// `seed` is the adjoint of `root`.
  [[gnu::flatten]] void backward(std::size_t root, const column& seed) {
    for (std::size_t n = 0; n < values_.size(); ++n) {
      if (bound_->moves(n) && graph_->nodes()[n].type != event_graph::kind::scalar) adjoints_[n] = {};
    }
    add_product(adjoints_[root], 1, seed, own_[0]);
    for (std::size_t s = graph_->steps().size(); s-- > 0;) {
      for_each_partial(s, [&](std::size_t output, std::size_t argument, double factor, const column& partial) {
        add_product(adjoints_[argument], factor, adjoints_[output], partial);
      });
    }
  }

  /// The sums of their adjoints, by variable from the first scalar on.
  real_vector take_scalar_slopes() {
    real_vector sums;
    for (const std::size_t node : std::span(bound_->leaves).subspan(bound_->products))
      sums.push_back(lane_sum(pack_product(std::exchange(adjoints_[node], {}), own_[0])));
    return sums;
  }

  [[gnu::flatten]] void find_slopes() {
    if (places_.empty()) make_room_for_slopes();
    std::fill(slopes_.begin() + 1, slopes_.end(), column{});
    for (std::size_t s = 0; s < graph_->steps().size(); ++s) {
      for_each_partial(s, [&](std::size_t output, std::size_t argument, double factor, const column& partial) {
        for (const std::size_t v : bound_->variables_of[argument])
          add_product(slopes_[places_[output * bound_->variables() + v]], factor, partial, slope(argument, v));
      });
    }
  }

  /// Adds the seed times the root's second derivatives to C, so that C + Cᵀ is whole. Those by two scalars u and v are
  /// summed over the block, into `sums` at u · variables + v. Those by a product u and a scalar v are kept for each
  /// event, in `mixed` at the same place. It follows `backward` and `find_slopes`.
  [[gnu::flatten]] void add_curvatures(std::vector<pack>& sums, std::vector<column>& mixed) const {
    const std::size_t count = bound_->variables();
    const auto add = [&](std::size_t a, std::size_t b, double factor, const column& adjoint, const column& partial) {
      if (!bound_->moves(a) || !bound_->moves(b)) return;
      column weight{};
      add_product(weight, factor, adjoint, partial);
      for (const std::size_t u : bound_->variables_of[a]) {
        column left{};
        add_product(left, 1, weight, slope(a, u));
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
  void add_up(const event_graph::step& step) {
    std::array<pack, packs_per_block> sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    sums.fill(0.0);
    for (const auto& [factor, first, second] : step.terms) {
      const column& a = *values_[first];
      const column& b = *values_[second];
#pragma GCC unroll 32
      for (std::size_t i = 0; i < packs_per_block; ++i) sums[i] = multiply_add(factor * a.load(i), b.load(i), sums[i]);
    }
#pragma GCC unroll 32
    for (std::size_t i = 0; i < packs_per_block; ++i) own_[step.first_output].store(i, sums[i]);
  }

  /// Calls use(output, argument, factor, partial) with ∂output/∂argument = factor · partial, where the argument moves.
  void for_each_partial(std::size_t s,
                        const std::invocable<std::size_t, std::size_t, double, const column&> auto& use) const {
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
  std::vector<const column*> values_;
  std::vector<column> own_;
  std::vector<column> adjoints_;
  std::vector<std::vector<column>> local_jets_;  // by step
  std::vector<column> slopes_;
  std::vector<std::size_t> places_;  // in those, by node and variable
};

}  // namespace amp::detail
