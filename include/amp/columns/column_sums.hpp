// The loop over events whose density is a graph. It sums by the graph's scalars and the amplitudes' parameters, and the
// chain rule is applied to the sums.
//
// With s = ∂ ln p, the Hessian of −Σ w ln p is Σ w s sᵀ − Σ w ∂²p/p. The part of the latter in which a product of
// amplitudes is differentiated twice is that of a normalisation with other weights, and event_sums.hpp gives it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <amp/amplitude/flavour_sums.hpp>
#include <amp/columns/amplitude_products.hpp>
#include <amp/columns/graph_evaluator.hpp>
#include <amp/inference/objective.hpp>

namespace amp::detail {

/// What a request of the Hessian's order needs.
enum class second_order : std::uint8_t {
  all,
  but_amplitudes,  ///< Not the products' own second derivatives.
  squared_scores   ///< Just Σ w² s sᵀ.
};

/// Threads share it. The values and the point outlive it.
struct column_request_at {
  const model_point* point;
  std::size_t root;
  second_order wanted;
  std::vector<std::size_t> amplitude_indices;
  bound_graph bound;
  std::vector<model_point> mixtures = {};  ///< For the products' second derivatives.
  /// How the scalars, and then the amplitudes' parameters, follow all parameters.
  real_matrix chain = {};

  /// `size` is the number of those.
  column_request_at(const event_graph& graph, std::size_t node, quantity_values& values, const model_point& at,
                    std::size_t size, second_order kind = second_order::all)
      : point(&at),
        root(node),
        wanted(kind),
        amplitude_indices(order() == derivative_order::value ? std::vector<std::size_t>{}
                                                             : amplitude_parameters(*at.expansion)),
        bound(graph, values, !amplitude_indices.empty()),
        chain(scalars() + amplitude_indices.size(), size) {
    for (std::size_t v = 0; v < scalars(); ++v) {
      for (std::size_t k = 0; k < bound.moving[v]->indices.size(); ++k)
        chain(v, bound.moving[v]->indices[k]) = bound.moving[v]->gradient[k];
    }
    for (std::size_t j = 0; j < amplitude_indices.size(); ++j) chain(scalars() + j, amplitude_indices[j]) = 1;
    if (order() != derivative_order::hessian || wanted != second_order::all || bound.products == 0) return;
    if (bound.products == 1) mixtures = {at};
    for (std::size_t k = 0; bound.products > 1 && k < 4; ++k)
      mixtures.push_back(at.with_flavours_scaled(flavour_mixtures()[k][0], flavour_mixtures()[k][1]));
  }

  [[nodiscard]] derivative_order order() const { return point->shapes.order; }
  [[nodiscard]] std::size_t scalars() const { return bound.moving.size(); }
};

/// Over one run of blocks.
struct column_sums {
  long double value = 0;          ///< Σ w ln p
  real_vector by_scalar = {};     ///< Σ w s
  real_matrix scores = {};        ///< Σ w s sᵀ
  real_matrix curvature = {};     ///< With its transpose, Σ w ∂²p/p.
  std::vector<event_sums> forms;  ///< For the gradient the overlaps; for the Hessian the sums of each mixture.

  void operator+=(const column_sums& more) {
    value += more.value;
    add_scaled(by_scalar, 1, more.by_scalar);
    scores += more.scores;
    curvature += more.curvature;
    for (std::size_t k = 0; k < forms.size(); ++k) forms[k] += more.forms[k];
  }
};

/// What the Hessian needs of a graph beside the scores' products. `slopes` are those of amplitude_products.
template <column_or_symbol Column>
class density_derivatives {
 public:
  explicit density_derivatives(const column_request_at& request)
      : request_(&request),
        bound_(&request.bound),
        curvatures_(bound_->variables() * bound_->variables()),
        crossed_(request.scalars() * request.amplitude_indices.size()) {}

  /// Adds s to score(r), for each row of the request's chain. `inverse` is 1/p.
  void fill_scores(graph_evaluator<Column>& graph, const Column& inverse, std::span<const Column> slopes,
                   const std::invocable<std::size_t> auto& score) const {
    const std::size_t products = bound_->products;
    graph.find_slopes();
    for (const std::size_t v : bound_->variables_of[request_->root]) {
      Column own{};
      add_product(v < products ? own : score(v - products), 1, inverse, graph.slope(request_->root, v));
      for (std::size_t j = 0; v < products && j < request_->amplitude_indices.size(); ++j)
        add_product(score(request_->scalars() + j), 1, own, slopes[j * products + v]);
    }
  }

  /// After that, and the sweep backwards.
  void add_curvatures(const graph_evaluator<Column>& graph, std::span<const Column> slopes) {
    const std::size_t products = bound_->products;
    mixed_.assign(products * bound_->variables(), Column{});
    graph.add_curvatures(curvatures_, mixed_);
    for (std::size_t j = 0, entry = 0; j < request_->amplitude_indices.size(); ++j) {
      for (std::size_t v = products; v < bound_->variables(); ++v, ++entry) {
        for (std::size_t k = 0; k < products; ++k)
          crossed_[entry] += pack_product(mixed_[k * bound_->variables() + v], slopes[j * products + k]);
      }
    }
  }

  /// Of column_sums, in the row of a scalar.
  [[nodiscard]] const sum_over_events<Column>& curvature(std::size_t r, std::size_t c) const {
    const std::size_t scalars = request_->scalars();
    return c < scalars ? curvatures_[(bound_->products + r) * bound_->variables() + bound_->products + c]
                       : crossed_[(c - scalars) * scalars + r];
  }

  /// Σ adjoint_k product_k is a sum over the flavour_mixtures, with these weights.
  [[nodiscard]] Column mixture_weight(const graph_evaluator<Column>& graph, std::size_t k) const {
    Column weight = graph.adjoint(bound_->leaves[k]);
    for (std::size_t other = 2; k < 2 && other < bound_->products; ++other)
      add_product(weight, -0.5, graph.adjoint(bound_->leaves[other]), graph.value(0));
    return weight;
  }

 private:
  const column_request_at* request_;
  const bound_graph* bound_;
  std::vector<sum_over_events<Column>> curvatures_;
  std::vector<sum_over_events<Column>> crossed_;  // by an amplitude's parameter and a scalar
  std::vector<Column> mixed_;
};

/// One for each thread.
class column_summer {
 public:
  explicit column_summer(const column_request_at& request)
      : request_(&request), products_(*request.point, request.bound.graph->products()), graph_(request.bound) {}

  column_sums sum(std::span<const cached_block> blocks) {
    const derivative_order order = request_->order();
    start(blocks);
    log_sum logs;
    for (const cached_block& block : blocks) {
      const cached_block& next = &block == &blocks.back() ? block : *(&block + 1);
      for (const column& input : next.inputs) {
        for (std::size_t i = 0; i < packs_per_block; ++i) input.prefetch(i);
      }
      graph_.forward(block.inputs, products_.evaluate(block, next));
      logs.add(graph_.value(request_->root), block.weight);
      if (order != derivative_order::value) pass_back(block);
      if (order == derivative_order::gradient && !adjoints_.empty()) products_.add_overlaps(adjoints_, overlaps_);
      products_.fetch_the_rest();
      if (order == derivative_order::hessian) add_second_order(block, &block - blocks.data());
    }
    column_sums sums{lane_sum(logs.total()), graph_.take_scalar_slopes(), {}, {}, {}};
    if (!overlaps_.empty()) {
      const auto total = [](const complex<pack>& z) { return std::complex(lane_sum(z.re), lane_sum(z.im)); };
      sums.forms.push_back({0, 0, mapped(overlaps_, total), {}, {}});
    }
    if (order == derivative_order::hessian) finish_second_order(sums, blocks);
    return sums;
  }

  /// ∂ ln p by each parameter.
  std::vector<column> by_parameter(const cached_block& block) {
    if (!second_) second_.emplace(*request_);
    graph_.forward(block.inputs, products_.evaluate(block, block));
    find_scores();
    std::vector<column> all(request_->chain.cols());
    for (std::size_t p = 0; p < all.size(); ++p) {
      for (std::size_t r = 0; r < score_columns_.size(); ++r) {
        if (request_->chain(r, p) != 0) add_product(all[p], request_->chain(r, p), *score_columns_[r], graph_.value(0));
      }
    }
    return all;
  }

 private:
  void start(std::span<const cached_block> blocks) {
    const bound_graph& bound = request_->bound;
    adjoints_.clear();
    for (std::size_t k = 0; k < bound.products; ++k) adjoints_.push_back(&graph_.adjoint(bound.leaves[k]));
    const bool has_overlaps = request_->order() == derivative_order::gradient && bound.products > 0;
    overlaps_.assign(has_overlaps ? request_->point->expansion->basis.layout().size(derivative_order::gradient) : 0,
                     0.0);
    if (request_->order() != derivative_order::hessian) return;
    gram_.reset((request_->chain.rows() + 1) / 2);
    second_.emplace(*request_);
    weights_.resize(request_->mixtures.size() * blocks.size());
  }

  void pass_back(const cached_block& block) {
    column seed;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t i = 0; i < packs_per_block; ++i)
      seed.store(i, or_one(block.weight, i) / graph_.value(request_->root).load(i));
    graph_.backward(request_->root, seed);
  }

  /// Two real columns share a complex one, for the gram_sum.
  void find_scores() {
    const std::size_t count = request_->chain.rows();
    scores_.assign((count + 1) / 2, complex_column{});
    const auto score = [&](std::size_t r) -> column& { return r % 2 == 0 ? scores_[r / 2].re : scores_[r / 2].im; };
    score_columns_.resize(count);
    for (std::size_t r = 0; r < count; ++r) score_columns_[r] = &score(r);
    column inverse;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t i = 0; i < packs_per_block; ++i) inverse.store(i, 1.0 / graph_.value(request_->root).load(i));
    slopes_ = products_.slopes(request_->amplitude_indices);
    second_.value().fill_scores(graph_, inverse, slopes_, score);
  }

  [[gnu::flatten]] void add_second_order(const cached_block& block, std::size_t place) {
    find_scores();
    const bool is_squared = request_->wanted == second_order::squared_scores;
    column squares{};
    if (is_squared && block.weight != nullptr) add_product(squares, 1, *block.weight, *block.weight);
    const auto pairs = mapped(scores_, [](const complex_column& each) { return &each; });
    if (!pairs.empty()) gram_.add(pairs, is_squared && block.weight != nullptr ? &squares : block.weight);
    if (is_squared) return;
    second_.value().add_curvatures(graph_, slopes_);
    for (std::size_t k = 0; k < request_->mixtures.size(); ++k)
      weights_[place * request_->mixtures.size() + k] = second_.value().mixture_weight(graph_, k);
  }

  void finish_second_order(column_sums& sums, std::span<const cached_block> blocks) {
    const std::size_t count = request_->chain.rows();
    const real_matrix gram = gram_.total();
    sums.scores = sums.curvature = real_matrix(count, count);
    for (std::size_t c = 0; c < count; ++c) {
      std::ranges::copy(gram.col(c).first(count), sums.scores.col(c).begin());
      for (std::size_t r = 0; r < request_->scalars(); ++r)
        sums.curvature(r, c) = lane_sum(second_.value().curvature(r, c));
    }
    std::vector<cached_block> weighted(blocks.begin(), blocks.end());
    for (std::size_t k = 0; const model_point& mixture : request_->mixtures) {
      if (!of_mixtures_) of_mixtures_.emplace(mixture.expansion->basis);
      for (std::size_t b = 0; b < weighted.size(); ++b)
        weighted[b].weight = &weights_[b * request_->mixtures.size() + k];
      sums.forms.push_back(of_mixtures_->sum(request_at(mixture), weighted));
      ++k;
    }
  }

  const column_request_at* request_;
  amplitude_products products_;
  graph_evaluator<> graph_;
  std::vector<const column*> adjoints_;  // of the products, if they move
  std::vector<complex<pack>> overlaps_;
  std::span<const column> slopes_;
  std::vector<complex_column> scores_;
  std::vector<const column*> score_columns_;
  gram_sum gram_;
  std::optional<density_derivatives<column>> second_;
  std::vector<column> weights_;
  std::optional<event_summer> of_mixtures_;
};

}  // namespace amp::detail
