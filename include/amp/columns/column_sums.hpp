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
    curvatures_.assign(bound.variables() * bound.variables(), 0.0);
    crossed_.assign(request_->scalars() * request_->amplitude_indices.size(), 0.0);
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
    const bound_graph& bound = request_->bound;
    const std::size_t count = request_->chain.rows();
    scores_.assign((count + 1) / 2, complex_column{});
    const auto score = [&](std::size_t r) -> column& { return r % 2 == 0 ? scores_[r / 2].re : scores_[r / 2].im; };
    score_columns_.resize(count);
    for (std::size_t r = 0; r < count; ++r) score_columns_[r] = &score(r);
    column inverse;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t i = 0; i < packs_per_block; ++i) inverse.store(i, 1.0 / graph_.value(request_->root).load(i));
    graph_.find_slopes();
    slopes_ = products_.slopes(request_->amplitude_indices);
    for (const std::size_t v : bound.variables_of[request_->root]) {
      column own{};
      add_product(v < bound.products ? own : score(v - bound.products), 1, inverse, graph_.slope(request_->root, v));
      for (std::size_t j = 0; v < bound.products && j < request_->amplitude_indices.size(); ++j)
        add_product(score(request_->scalars() + j), 1, own, slopes_[j * bound.products + v]);
    }
  }

  [[gnu::flatten]] void add_second_order(const cached_block& block, std::size_t place) {
    const bound_graph& bound = request_->bound;
    find_scores();
    const bool is_squared = request_->wanted == second_order::squared_scores;
    column squares{};
    if (is_squared && block.weight != nullptr) add_product(squares, 1, *block.weight, *block.weight);
    const auto pairs = mapped(scores_, [](const complex_column& each) { return &each; });
    if (!pairs.empty()) gram_.add(pairs, is_squared && block.weight != nullptr ? &squares : block.weight);
    if (is_squared) return;
    mixed_.assign(bound.products * bound.variables(), column{});
    graph_.add_curvatures(curvatures_, mixed_);
    for (std::size_t j = 0, entry = 0; j < request_->amplitude_indices.size(); ++j) {
      for (std::size_t v = bound.products; v < bound.variables(); ++v, ++entry) {
        for (std::size_t k = 0; k < bound.products; ++k)
          crossed_[entry] += pack_product(mixed_[k * bound.variables() + v], slopes_[j * bound.products + k]);
      }
    }
    // Σ u_k product_k, as a sum over the flavour_mixtures.
    for (std::size_t k = 0; k < request_->mixtures.size(); ++k) {
      column& weight = weights_[place * request_->mixtures.size() + k] = *adjoints_[k];
      for (std::size_t other = 2; k < 2 && other < adjoints_.size(); ++other)
        add_product(weight, -0.5, *adjoints_[other], graph_.value(0));
    }
  }

  void finish_second_order(column_sums& sums, std::span<const cached_block> blocks) {
    const bound_graph& bound = request_->bound;
    const std::size_t count = request_->chain.rows();
    const std::size_t scalars = request_->scalars();
    const real_matrix gram = gram_.total();
    sums.scores = sums.curvature = real_matrix(count, count);
    for (std::size_t c = 0; c < count; ++c) {
      std::ranges::copy(gram.col(c).first(count), sums.scores.col(c).begin());
      for (std::size_t r = 0; r < scalars; ++r) {
        sums.curvature(r, c) =
            lane_sum(c < scalars ? curvatures_[(bound.products + r) * bound.variables() + bound.products + c]
                                 : crossed_[(c - scalars) * scalars + r]);
      }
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
  graph_evaluator graph_;
  std::vector<const column*> adjoints_;  // of the products, if they move
  std::vector<complex<pack>> overlaps_;
  std::span<const column> slopes_;
  std::vector<complex_column> scores_;
  std::vector<const column*> score_columns_;
  gram_sum gram_;
  std::vector<pack> curvatures_;
  std::vector<column> mixed_;
  std::vector<pack> crossed_;  // by an amplitude's parameter and a scalar
  std::vector<column> weights_;
  std::optional<event_summer> of_mixtures_;
};

/// −Σ w ln p over this process's share, by all parameters.
inline evaluation chained(const column_sums& sums, const column_request_at& request) {
  const std::size_t size = request.chain.cols();
  const bool with_hessian = request.order() == derivative_order::hessian;
  evaluation total = evaluation::zero(size, request.order());
  total.value = -static_cast<double>(sums.value);
  if (with_hessian) {
    real_matrix local = sums.scores;
    as_eigen(local) -= as_eigen(sums.curvature) + as_eigen(sums.curvature).transpose();
    total.hessian = congruence(local, request.chain);
    total.information = congruence(sums.scores, request.chain);
  }
  for (std::size_t v = 0; const jet* scalar : request.bound.moving)
    scalar->add_to(-sums.by_scalar[v++], scalar->indices, total.gradient, total.hessian.data());
  for (std::size_t k = 0; k < sums.forms.size(); ++k) {
    const quadratic_form form(with_hessian ? request.mixtures[k] : *request.point, sums.forms[k]);
    add_scaled(total.gradient, -1, form.gradient);
    for (std::size_t c = 0; c < form.hessian.cols(); ++c) add_scaled(total.hessian.col(c), -1, form.hessian.col(c));
  }
  return total;
}

/// Adds `scale` times −Σ w ln p over the events of all processes.
inline void add_sum(evaluation& total, const column_request_at& request, const event_cache& events, double scale,
                    thread_team& team) {
  const auto runs = runs_of(events, 256);
  std::vector<column_sums> parts(runs.size());
  std::vector<std::optional<column_summer>> summers(team.size());
  const std::size_t bytes =
      events.blocks.size() * request.point->expansion->basis.stored_columns() * sizeof(complex_column);
  (bytes > shared_passes::least_bytes ? shared_passes::pass : for_each_index)(
      team, runs.size(), [&](std::size_t worker, std::size_t r) {
        parts[r] = (summers[worker] ? *summers[worker] : summers[worker].emplace(request)).sum(runs[r]);
      });
  for (std::size_t r = 1; r < parts.size(); ++r) parts[0] += parts[r];
  evaluation own = chained(parts[0], request);
  const auto spans_of = [](evaluation& at) {
    return std::array{std::span(&at.value, 1), std::span(at.gradient),
                      std::span(at.hessian.data(), at.hessian.entries().size()),
                      std::span(at.information.data(), at.information.entries().size())};
  };
  std::vector<long double> all;
  for (const std::span<double> part : spans_of(own)) {
    for (const double entry : part) all.push_back(entry * events.scale);
  }
  events.processes.sum(all);
  for (auto next = all.begin(); const std::span<double> part : spans_of(total)) {
    for (double& entry : part) entry += scale * static_cast<double>(*next++);
  }
}

}  // namespace amp::detail
