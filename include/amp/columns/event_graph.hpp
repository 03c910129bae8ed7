// A formula for each event, built at run time: of the event's columns, of quantities that no event changes, and of the
// products of its amplitudes. graph_evaluator.hpp gives its value and its exact derivatives, a block at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/core/symbol.hpp>
#include <amp/events/event_reader.hpp>
#include <amp/yields/quantity.hpp>

namespace amp::detail {

class event_graph;

/// factor · first · second, of two nodes. Node 0 is the number 1.
struct graph_term {
  double factor;
  std::size_t first = 0;
  std::size_t second = 0;

  bool operator==(const graph_term&) const = default;
};

/// A sum of terms. It becomes a node of its graph only when it is a factor or an argument.
struct graph_value {
  event_graph* graph = nullptr;
  std::vector<graph_term> terms = {};

  graph_value() = default;
  graph_value(double constant) : terms{{constant}} {}
  graph_value(event_graph* of, std::size_t node) : graph(of), terms{{1, node}} {}
};

/// Writes the local jet of each output in turn, from the values of all nodes.
using node_kernel = std::function<void(std::span<const column* const> nodes, column* out)>;

/// The same for a device, from the symbols of all nodes.
using node_writer = std::function<void(const jet_request&, std::span<const symbol* const> nodes, symbol* out)>;

class event_graph {
 public:
  enum class kind : std::uint8_t { one, input, scalar, product, computed };

  struct node {
    kind type;
    std::size_t index = 0;  ///< Among those of its kind.
  };

  /// It makes the nodes from `first_output` on: a sum of terms, or the outputs of a function.
  struct step {
    std::size_t first_output;
    std::vector<graph_term> terms = {};
    std::vector<std::size_t> arguments = {};
    std::size_t outputs = 1;
    /// The request has the values of those arguments that are scalars.
    std::function<node_kernel(const jet_request&)> bind = {};
    node_writer write = {};  ///< A function without one is for the CPU alone.
  };

  event_graph() = default;
  event_graph(const event_graph&) = delete;
  event_graph& operator=(const event_graph&) = delete;
  ~event_graph() = default;

  [[nodiscard]] const std::vector<node>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<step>& steps() const { return steps_; }
  [[nodiscard]] const std::vector<quantity>& scalars() const { return scalars_; }
  [[nodiscard]] std::size_t products() const { return products_; }

  [[nodiscard]] bool suits_a_device() const {
    return std::ranges::all_of(steps_, [](const step& each) { return !each.bind || each.write; });
  }

  /// All its inputs. They are valid while the graph lives.
  [[nodiscard]] block_inputs inputs() const {
    return {inputs_, [this](const event_block& block, column* out) {
              for (const block_inputs& each : sources_) each.fill(block, std::exchange(out, out + each.count));
            }};
  }

  /// Columns that no parameter changes.
  std::vector<graph_value> add_inputs(block_inputs source) {
    std::vector<graph_value> added;
    while (added.size() < source.count) added.push_back(add({kind::input, inputs_++}));
    sources_.push_back(std::move(source));
    return added;
  }

  /// One of the events' own.
  graph_value input(const std::string& name) {
    if (const std::size_t known = index_in(names_, name); known < names_.size()) return named_[known];
    names_.push_back(name);
    return named_.emplace_back(
        add_inputs({1, [name](const event_block& block, column* out) { *out = block[name]; }})[0]);
  }

  graph_value operator()(const quantity& q) {
    const quantity_node& own = q.node();
    const auto is_same = [&](const quantity& known) {
      const auto& p = known.node().variable;
      return &known.node() == &own || (p && own.variable && p->name == own.variable->name);
    };
    if (const auto known = std::ranges::find_if(scalars_, is_same); known != scalars_.end())
      return of_scalars_[known - scalars_.begin()];
    scalars_.push_back(q);
    return of_scalars_.emplace_back(add({kind::scalar, scalars_.size() - 1}));
  }

  /// The next product of amplitudes. The formula must be linear in those.
  graph_value add_product() { return add({kind::product, products_++}); }

  std::vector<graph_value> add_function(const std::vector<graph_value>& arguments, std::size_t outputs,
                                        std::function<node_kernel(const jet_request&)> bind, node_writer write = {}) {
    const std::vector<std::size_t> indices = mapped(arguments, [&](const graph_value& each) { return node_of(each); });
    steps_.push_back({nodes_.size(), {}, indices, outputs, std::move(bind), std::move(write)});
    std::vector<graph_value> added;
    while (added.size() < outputs) added.push_back(add({kind::computed}));
    return added;
  }

  /// `local` gives {f, f′, f″} of a pack or a symbol.
  graph_value apply(const graph_value& x, const std::invocable<pack> auto& local) {
    const std::size_t argument = node_of(x);
    const auto write = [=](const jet_request& request, std::span<const symbol* const> values, symbol* out) {
      std::copy_n(local(*values[argument]).begin(), request.size(), out);
    };
    const auto bind = [=](const jet_request& request) -> node_kernel {
      return [=, size = request.size()](std::span<const column* const> values, column* out) {
        for (std::size_t i = 0; i < packs_per_block; ++i) {
          const std::array<pack, 3> jet = local(values[argument]->load(i));
          for (std::size_t k = 0; k < size; ++k) out[k].store(i, jet[k]);
        }
      };
    };
    return add_function({x}, 1, bind, write)[0];
  }

  /// Equal sums share one.
  std::size_t node_of(const graph_value& value) {
    if (value.terms.size() == 1 && value.terms[0] == graph_term{1, value.terms[0].first}) return value.terms[0].first;
    const auto known =
        std::ranges::find_if(steps_, [&](const step& each) { return !each.bind && each.terms == value.terms; });
    if (known != steps_.end()) return known->first_output;
    steps_.push_back({nodes_.size(), value.terms});
    return add({kind::computed}).terms[0].first;
  }

 private:
  graph_value add(node made) {
    nodes_.push_back(made);
    return {this, nodes_.size() - 1};
  }

  std::vector<node> nodes_{{kind::one}};
  std::vector<step> steps_;
  std::vector<quantity> scalars_;
  std::vector<graph_value> of_scalars_;
  std::vector<block_inputs> sources_;
  std::vector<std::string> names_;
  std::vector<graph_value> named_;
  std::size_t inputs_ = 0;
  std::size_t products_ = 0;
};

inline graph_value operator+(graph_value a, const graph_value& b) {
  if (a.graph == nullptr) a.graph = b.graph;
  append(a.terms, b.terms);
  return a;
}

inline graph_value operator*(graph_value a, graph_value b) {
  const auto is_constant = [](const graph_value& x) {
    return x.terms.size() == 1 && x.terms[0] == graph_term{x.terms[0].factor};
  };
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(b)) {
    for (graph_term& term : a.terms) term.factor *= b.terms[0].factor;
    return a;
  }
  const auto as_factor = [&](const graph_value& x) {
    return x.terms.size() == 1 && x.terms[0].second == 0 ? x.terms[0] : graph_term{1, x.graph->node_of(x)};
  };
  const graph_term left = as_factor(a);
  const graph_term right = as_factor(b);
  a.terms = {{left.factor * right.factor, left.first, right.first}};
  return a;
}

inline graph_value operator-(const graph_value& a, const graph_value& b) { return a + graph_value(-1) * b; }

inline graph_value reciprocal(const graph_value& x) {
  return x.graph->apply(x, []<plain_number Real>(Real value) {
    const Real inverse = 1.0 / value;
    return std::array{inverse, -inverse * inverse, 2.0 * inverse * inverse * inverse};
  });
}

inline graph_value exponential_of(const graph_value& x) {
  return x.graph->apply(x, []<plain_number Real>(Real value) {
    const Real e = exp(value);
    return std::array{e, e, e};
  });
}

}  // namespace amp::detail
