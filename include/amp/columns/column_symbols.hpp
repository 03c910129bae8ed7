// The sums of column_sums.hpp for a device: what one event adds to each, in symbols.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <amp/amplitude/device_summer.hpp>
#include <amp/columns/column_sums.hpp>

namespace amp::detail {

/// As amplitude_products, for one event.
class symbolic_products {
 public:
  /// It takes all the point's coefficients from the numbers that are given.
  symbolic_products(const event_symbols& event, const model_point& point, std::size_t count)
      : values(count),
        expansion_(point.expansion),
        parts_(*expansion_, count),
        coefficients_(event.writer->next_given(point.coefficients.size())),
        functions_(event.by_state()),
        amplitudes_(functions_.size() * parts_.members.size(), 0.0) {
    for (std::size_t k = 0; k < expansion_->components(); ++k) add_term(amplitudes_, k, k);
    add_changes(amplitudes_, 0.5, values.data());
  }

  std::vector<symbol> values;

  [[nodiscard]] complex_symbols overlaps(const std::vector<symbol>& adjoints) const {
    complex_symbols all(parts_.part_of.size(), 0.0);
    for (std::size_t a = 0; a < amplitudes_.size(); ++a) {
      const complex<symbol> d = parts_.direction(
          a, [&](std::size_t b) { return amplitudes_[b]; }, [&](std::size_t k) { return adjoints[k]; });
      for (const std::size_t c : parts_.members[a % parts_.members.size()])
        all[c] = multiply_add(d, functions_[a / parts_.members.size()][c], all[c]);
    }
    return all;
  }

  [[nodiscard]] std::vector<symbol> slopes(const std::vector<std::size_t>& parameters) const {
    std::vector<symbol> all(parameters.size() * values.size());
    for (std::size_t j = 0; j < parameters.size(); ++j) {
      complex_symbols changes(amplitudes_.size(), 0.0);
      for (const auto& [by, coefficient, function] : expansion_->first_derivatives) {
        if (std::cmp_equal(by.first, parameters[j])) add_term(changes, coefficient, function);
      }
      add_changes(changes, 1, &all[j * values.size()]);
    }
    return all;
  }

 private:
  void add_term(complex_symbols& sums, std::size_t coefficient, std::size_t function) const {
    for (std::size_t state = 0; state < functions_.size(); ++state) {
      complex<symbol>& sum = sums[state * parts_.members.size() + parts_.part_of[function]];
      sum = multiply_add(coefficients_[coefficient], functions_[state][function], sum);
    }
  }

  void add_changes(const complex_symbols& changes, double share, symbol* products) const {
    for (std::size_t a = 0; a < changes.size(); ++a)
      parts_.for_each_change(
          a, [&](std::size_t b) { return amplitudes_[b]; }, changes[a],
          [&](std::size_t k, const symbol& more) { products[k] += share * more; });
  }

  const model_expansion* expansion_;
  flavour_parts parts_;
  complex_symbols coefficients_;
  std::vector<complex_symbols> functions_;  // by spin state
  complex_symbols amplitudes_;
};

/// As column_summer, for one event.
class symbolic_column_sums {
 public:
  symbolic_column_sums(kernel_writer& writer, const device_layout& layout, const column_request_at& request,
                       const device_request& amplitudes)
      : request_(&request),
        event_(writer, amplitudes, layout),
        products_(event_, *request.point, request.bound.graph->products()),
        graph_(request.bound, given_scalars(writer, request.bound)) {
    for (std::size_t c = layout.inputs; c < layout.width; ++c) inputs_.push_back(writer.column(c));
  }

  static real_vector given(const column_request_at& request) {
    real_vector all;
    append_parts(all, request.point->coefficients);
    for (std::size_t n = 0; const event_graph::node& each : request.bound.graph->nodes()) {
      if (each.type == event_graph::kind::scalar) all.push_back(request.bound.constants[n]);
      ++n;
    }
    for (const model_point& mixture : request.mixtures) symbolic_sums::give(all, request_at(mixture));
    return all;
  }

  void write() {
    kernel_writer& writer = *event_.writer;
    const bound_graph& bound = request_->bound;
    graph_.forward(inputs_, products_.values);
    const symbol p = graph_.value(request_->root);
    writer.add_result(event_.weight * log(p));
    if (request_->order() == derivative_order::value) return;
    graph_.backward(request_->root, event_.weight / p);
    for (const symbol& each : graph_.take_scalar_adjoints()) writer.add_result(each);
    if (request_->order() == derivative_order::hessian) return write_second_order(1.0 / p);
    if (bound.products == 0) return;
    const auto adjoints = mapped(bound.leaves, [&](std::size_t n) { return graph_.adjoint(n); });
    for (const complex<symbol>& each : products_.overlaps(adjoints)) {
      writer.add_result(each.re);
      writer.add_result(each.im);
    }
  }

  static column_sums read(result_reader results, const column_request_at& request) {
    column_sums sums{results.next(), real_vector(request.scalars()), {}, {}, {}};
    if (request.order() == derivative_order::value) return sums;
    for (double& slope : sums.by_scalar) slope = results.next();
    if (request.order() == derivative_order::gradient) {
      if (request.bound.products == 0) return sums;
      complex_vector& overlaps = sums.forms.emplace_back().overlaps;
      while (overlaps.size() < request.point->expansion->basis.layout().size(derivative_order::gradient))
        overlaps.push_back(results.next_complex());
      return sums;
    }
    sums.scores = results.next_symmetric(request.chain.rows());
    sums.curvature = real_matrix(request.chain.rows(), request.chain.rows());
    if (request.wanted == second_order::squared_scores) return sums;
    for (std::size_t c = 0; c < request.chain.rows(); ++c) {
      for (std::size_t r = 0; r < request.scalars(); ++r) sums.curvature(r, c) = results.next();
    }
    for (const model_point& mixture : request.mixtures)
      sums.forms.push_back(symbolic_sums::read(results, request_at(mixture)));
    return sums;
  }

 private:
  static std::vector<symbol> given_scalars(kernel_writer& writer, const bound_graph& bound) {
    std::vector<symbol> all;
    for (const event_graph::node& each : bound.graph->nodes())
      all.push_back(each.type == event_graph::kind::scalar ? writer.next_given() : 1.0);
    return all;
  }

  void write_second_order(const symbol& inverse) {
    kernel_writer& writer = *event_.writer;
    const std::vector<symbol> slopes = products_.slopes(request_->amplitude_indices);
    density_derivatives<symbol> second(*request_);
    std::vector<symbol> scores(request_->chain.rows());
    second.fill_scores(graph_, inverse, slopes, [&](std::size_t r) -> symbol& { return scores[r]; });
    const bool is_squared = request_->wanted == second_order::squared_scores;
    const symbol weight = is_squared ? event_.weight * event_.weight : event_.weight;
    writer.add_symmetric(scores.size(),
                         [&](std::size_t r, std::size_t c) { return product_sums{{{weight, scores[r], scores[c]}}}; });
    if (is_squared) return;
    second.add_curvatures(graph_, slopes);
    for (std::size_t c = 0; c < scores.size(); ++c) {
      for (std::size_t r = 0; r < request_->scalars(); ++r) writer.add_result(second.curvature(r, c));
    }
    for (std::size_t k = 0; const model_point& mixture : request_->mixtures)
      symbolic_sums(writer, request_at(mixture)).write(event_, second.mixture_weight(graph_, k++));
  }

  const column_request_at* request_;
  event_symbols event_;
  symbolic_products products_;
  graph_evaluator<symbol> graph_;
  std::vector<symbol> inputs_;
};

/// Over some blocks. The summer has taken the request of the `amplitudes`, and the graph suits a device.
inline column_sums device_sums(const column_request_at& request, const device_request& amplitudes,
                               const event_cache& events, const device_summer& summer, thread_team& team) {
  std::vector<std::size_t> choices{static_cast<std::size_t>(request.order()), static_cast<std::size_t>(request.wanted),
                                   request.root};
  append(choices, request.bound.leaves);
  const auto write = [&](kernel_writer& writer, const device_layout& layout) {
    symbolic_column_sums(writer, layout, request, amplitudes).write();
  };
  return symbolic_column_sums::read(
      summer.run(amplitudes, {request.bound.graph, choices}, write, events, symbolic_column_sums::given(request), team),
      request);
}

}  // namespace amp::detail
