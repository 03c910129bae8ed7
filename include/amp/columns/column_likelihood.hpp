// One sample's part of the likelihood: −Σ w ln p with the p of event_density.hpp, plus the sum of the yields if those
// are fitted.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include <amp/amplitude/estimate_influence.hpp>
#include <amp/columns/column_pass.hpp>
#include <amp/columns/estimate_columns.hpp>
#include <amp/columns/mistag_range.hpp>
#include <amp/columns/template_influence.hpp>
#include <amp/yields/shape_walls.hpp>

namespace amp::detail {

class column_likelihood final : public column_term {
 public:
  column_likelihood(std::shared_ptr<const column_plan> plan, const sample& group, const amplitude_model& model)
      : plan_(std::move(plan)),
        model_(model),
        density_(*plan_, group, model),
        addend_(plan_->is_extended() ? (1 + density_.floor_share) * sum_of(density_.parts.yields) : 0) {
    std::vector<shape_wall> walls;
    for (const planned_component& each : plan_->components) {
      if (each.shape)
        add_walls(walls, spectrum(each.name, quantity(1) * *each.shape),
                  static_cast<double>(group.data.loaded->size()));
    }
    for (const shape_wall& wall : walls)
      walls_.push_back({"the shape of '" + wall.component + "' is kept from going negative", wall.penalty});
    if (plan_->times) {
      const mistag_range range(*plan_->times, *group.data.loaded);
      range.require_reachable(model);
      walls_.push_back(
          {"the mistag of some events is on the edge of its range, 0 to 1, and is held there", range.penalty(model)});
    }
    for (const named_quantity& wall : walls_) addend_ = addend_ + wall.value;
  }

  [[nodiscard]] block_inputs data_inputs() const override { return density_.graph.inputs(); }

  [[nodiscard]] block_inputs mc_inputs() const override {
    const std::size_t count = density_.background_means.size();
    return {count, [count](const event_block& block, column* out) {
              for (std::size_t b = 0; b < count; ++b) out[b] = block[shape_column(b + 1)];
            }};
  }

  [[nodiscard]] std::vector<correction_events> corrections(const sample& group) const override {
    return corrections_of(*plan_, group, model_);
  }

  [[nodiscard]] event_source representatives(const sample& group, std::size_t background) const override {
    return representatives_of(*plan_, group, model_, background + 1);
  }

  [[nodiscard]] event_source floor_events(const sample& group) const override {
    return density_.floor ? density_.floor->companions(group) : event_source{};
  }

  [[nodiscard]] bool suits_a_device() const override { return density_.graph.suits_a_device(); }

  void add_to(evaluation& total, const term_at& at) const override {
    const std::vector<quadratic_form> norms = norms_at(at);
    quantity_values values = values_at(at, norms, false);
    const column_request_at request(density_.graph, density_.root, values, at.point,
                                    at.point.expansion->floating.size());
    evaluation own = evaluation::zero(request.chain.cols(), request.order());
    at.term.for_each_fitted([&](const event_cache& events, double scale) {
      if (scale != 0) add_sum(own, request, events, scale, at.summer.team(), &at.summer.on_device);
    });
    const jet& addend = values(addend_);
    own.value += addend.value;
    addend.add_to(1, addend.indices, own.gradient, own.hessian.data());
    total.value += own.value;
    add_scaled(total.gradient, 1, own.gradient);
    if (request.order() != derivative_order::hessian) return;
    total.hessian += own.hessian;
    total.information += own.information;
    add_scales(total, own.information, norms, at);
  }

  [[nodiscard]] real_matrix gradient_covariance(const term_at& at) const override {
    quantity_values values = values_at(at, norms_at(at), false);
    const column_request_at request(density_.graph, density_.root, values, at.point,
                                    at.point.expansion->floating.size(), second_order::squared_scores);
    if (has_floor(at.term)) return with_companions(request, at.term);
    evaluation own = evaluation::zero(request.chain.cols(), request.order());
    add_sum(own, request, *at.term.data, 1, at.summer.team(), &at.summer.on_device);
    return own.information;
  }

  /// Each mean over the Monte Carlo is taken as one more parameter. The Hessian then says how the gradient follows it.
  void add_influences(std::vector<influence_list>& lists, const term_at& at, std::size_t size,
                      std::size_t own) const override {
    constexpr std::size_t enough_events = 50'000;
    const std::vector<quadratic_form> norms = norms_at(at);
    quantity_values values = values_at(at, norms, true);
    const std::size_t count = parameters_with_means(at);
    const column_request_at request(density_.graph, density_.root, values, at.point, count,
                                    second_order::but_amplitudes);
    evaluation by_means = evaluation::zero(count, request.order());
    add_sum(by_means, request, at.term.data->subsampled(enough_events, 0), 1, at.summer.team());
    if (has_floor(at.term))
      add_sum(by_means, request, at.term.mc->subsampled(enough_events, 0), at.term.floor_scale(), at.summer.team());
    lists.push_back(of_monte_carlo(at, norms, by_means, size, own));
    for (std::size_t b = 0; b < at.term.backgrounds.size(); ++b) add_estimate(lists, at, request, b, size);
    for_each_template(at, [&](const template_influence& each) { lists.push_back(each.list(size)); });
  }

  [[nodiscard]] std::string sparseness(const term_at& at) const override {
    std::string cause;
    for_each_template(at, [&](const template_influence& each) { cause = std::max(cause, each.sparseness()); });
    return cause;
  }

  [[nodiscard]] std::vector<evaluation> yields(const model_point& point) const override {
    const derivative_order order = std::min(point.shapes.order, derivative_order::gradient);
    quantity_values values = plan_->values_at(model_, point.values, point.expansion->floating, order);
    return mapped(density_.parts.yields, [&](const quantity& each) {
      const jet& found = values(each);
      evaluation own{found.value, real_vector(point.expansion->floating.size())};
      found.add_to(1, found.indices, own.gradient, nullptr);
      return own;
    });
  }

  [[nodiscard]] std::vector<holding_wall> walls(const model_point& point) const override {
    const derivative_order order = point.shapes.order;
    quantity_values values = plan_->values_at(model_, point.values, point.expansion->floating, order);
    std::vector<holding_wall> holding;
    for (const auto& [note, penalty] : walls_) {
      const jet& found = values(penalty);
      if (!(found.value > 0 && length(found.gradient) > 0)) continue;
      evaluation own = evaluation::zero(point.expansion->floating.size(), order);
      own.value = found.value;
      found.add_to(1, found.indices, own.gradient, own.hessian.data());
      holding.push_back({note, std::move(own)});
    }
    return holding;
  }

 private:
  /// A toy has no weights, and so no floor.
  static bool has_floor(const sample_term& term) { return term.has_floor && term.floor_scale() > 0; }

  /// Σ w² s sᵀ, where s is an event's score plus δ times that of its companion in the floor.
  static real_matrix with_companions(const column_request_at& request, const sample_term& term) {
    const std::size_t count = request.chain.cols();
    column_summer summer(request);
    real_matrix sum(count, count);
    real_matrix scores(block_size, count);
    for (std::size_t b = 0; b < term.data->blocks.size(); ++b) {
      const cached_block& block = term.data->blocks[b];
      const std::vector<column> own = summer.by_parameter(block);
      const std::vector<column> other = summer.by_parameter(term.mc->blocks.at(b));
      for (std::size_t p = 0; p < count; ++p) {
        for (std::size_t lane = 0; lane < block_size; ++lane)
          scores(lane, p) = (block.weight != nullptr ? block.weight->lanes[lane] : 1) *
                            (own[p].lanes[lane] + term.floor_scale() * other[p].lanes[lane]);
      }
      sum += product(transposed(scores), scores);
    }
    std::ranges::copy(term.data->processes.added(real_vector(sum.entries().begin(), sum.entries().end())), sum.data());
    return sum;
  }

  /// The floating ones, the means, and the templates' scales.
  [[nodiscard]] std::size_t parameters_with_means(const term_at& at) const {
    return at.point.expansion->floating.size() + density_.means.size() + density_.templates.size();
  }

  void for_each_template(const term_at& at, const std::invocable<const template_influence&> auto& use) const {
    if (density_.templates.empty()) return;
    quantity_values values = values_at(at, norms_at(at), true);
    const column_request_at request(density_.graph, density_.root, values, at.point, parameters_with_means(at),
                                    second_order::squared_scores);
    const std::size_t count = at.point.expansion->floating.size();
    for (std::size_t own = count + density_.means.size(); const template_term& each : density_.templates) {
      for (const placed_sample& sample : each.term.kernel->samples(values(each.term.arguments).request))
        use(template_influence(each, sample, request, *at.term.data, count, own));
      ++own;
    }
  }

  /// The products' means.
  [[nodiscard]] std::vector<quadratic_form> norms_at(const term_at& at) const {
    normalisation& norm = at.term.norm;
    std::vector<quadratic_form> sums;
    if (plan_->times) {
      std::ranges::copy(flavour_sums_of(norm, at.point, at.summer), std::back_inserter(sums));
    } else {
      sums.emplace_back(at.point, norm.sums(request_at(at.point), at.point.values, at.summer));
    }
    return mapped(sums, [&](const quadratic_form& sum) {
      quadratic_form mean = quadratic_form::zero(at.point.expansion->floating.size(), at.point.shapes.order);
      mean.add_scaled(1 / norm.totals().weight, sum);
      mean.slopes2 = mapped(sum.slopes2, [&](double x) { return x / norm.totals().weight; });
      return mean;
    });
  }

  /// With `as_parameters`, mean k also has the slope 1 by a parameter k places past the floating ones, and the
  /// templates' scales follow.
  [[nodiscard]] quantity_values values_at(const term_at& at, const std::vector<quadratic_form>& norms,
                                          bool as_parameters) const {
    const model_expansion& expansion = *at.point.expansion;
    const derivative_order order = at.point.shapes.order;
    quantity_values values =
        plan_->values_at(model_, at.point.values, expansion.floating, order, at.term.redrawn.get());
    if (at.term.has_floor) values.define(density_.floor_share, {floor_share(at.term.data->totals)});
    for (std::size_t k = 0; k < density_.means.size(); ++k) {
      jet mean{k < norms.size() ? norms[k].value : density_.background_means[k - norms.size()]};
      if (k < norms.size() && order != derivative_order::value) {
        mean.indices = amplitude_parameters(expansion);
        mean.gradient = entries_at(norms[k].gradient, mean.indices);
      }
      if (k < norms.size() && order == derivative_order::hessian && !as_parameters) {
        const real_matrix own = submatrix(norms[k].hessian, mean.indices);
        mean.hessian.assign(own.entries().begin(), own.entries().end());
      }
      if (as_parameters) {
        mean.indices.push_back(expansion.floating.size() + k);
        mean.gradient.push_back(1);
      }
      values.define(density_.means[k], std::move(mean));
    }
    for (std::size_t t = 0; as_parameters && t < density_.templates.size(); ++t)
      values.define(density_.templates[t].scale, {1, {expansion.floating.size() + density_.means.size() + t}, {1}});
    return values;
  }

  /// Any parameter but an amplitude's changes the model by its own size where it changes one event's density by half.
  static void add_scales(evaluation& total, const real_matrix& information, const std::vector<quadratic_form>& norms,
                         const term_at& at) {
    const double weight = at.term.data->totals.weight;
    const quadratic_form& other = norms[norms.size() > 1 ? 1 : 0];
    const double norm = norms[0].value + other.value;
    const std::vector<std::size_t> of_amplitudes = amplitude_parameters(*at.point.expansion);
    total.log_norm_gradient.resize(total.scales.size());
    for (std::size_t i = 0; i < total.scales.size(); ++i) {
      total.log_norm_gradient[i] += weight * (norms[0].gradient[i] + other.gradient[i]) / norm;
      const double scale = contains(of_amplitudes, i)
                               ? std::sqrt(norm / std::abs(norms[0].slopes2[i] + other.slopes2[i]))
                               : 0.5 * std::sqrt(weight / std::abs(information(i, i)));
      total.scales[i] = std::min(total.scales[i], scale);
    }
  }

  /// An event of weight w moves each mean by w (its own value − the mean)/Σw, and the means' gradients alike.
  [[nodiscard]] influence_list of_monte_carlo(const term_at& at, const std::vector<quadratic_form>& norms,
                                              const evaluation& by_means, std::size_t size, std::size_t own) const {
    const std::size_t count = at.point.expansion->floating.size();
    const std::vector<std::size_t> of_amplitudes = amplitude_parameters(*at.point.expansion);
    const auto spread = at.term.norm.spread(at.point);
    const double scale = std::sqrt(at.term.variance_share(*spread)) / at.term.norm.totals().weight;
    influence_list list = influence_list::blank(spread->events, spread->chances, size);
    amplitude_products amplitudes(at.point, norms.size());
    std::vector<pack> excess(density_.means.size());
    for (std::size_t row = 0; const cached_block& block : spread->events.blocks) {
      const std::span<const column> products = amplitudes.evaluate(block, block);
      const std::span<const column> slopes = amplitudes.slopes(of_amplitudes);
      for (std::size_t i = 0; i < packs_per_block; ++i, row += pack::size) {
        const pack weight = scale * or_one(block.weight, i);
        for (std::size_t k = 0; k < norms.size(); ++k) excess[k] = products[k].load(i) - norms[k].value;
        for (std::size_t b = 0; b < block.inputs.size(); ++b)
          excess[norms.size() + b] = block.inputs[b].load(i) - density_.background_means[b];
        for (std::size_t p = 0; p < count; ++p) {
          pack influence = 0.0;
          for (std::size_t k = 0; k < excess.size(); ++k) influence += by_means.hessian(p, count + k) * excess[k];
          const std::size_t j = index_in(of_amplitudes, p);
          for (std::size_t k = 0; j < of_amplitudes.size() && k < norms.size(); ++k)
            influence += by_means.gradient[count + k] * (slopes[j * norms.size() + k].load(i) - norms[k].gradient[p]);
          list.store(row, p, weight * influence);
        }
        if (own < size) list.store(row, own, weight * excess[0] / norms[0].value);
      }
    }
    return std::move(list).gathered(spread->events.processes);
  }

  /// As add_estimate_influences. The events of the two means that share their columns count as one.
  static void add_estimate(std::vector<influence_list>& lists, const term_at& at, const column_request_at& request,
                           std::size_t background, std::size_t size) {
    using enum estimate_events;
    const background_term& estimate = at.term.backgrounds[background];
    const double scale = at.term.correction_scale(background);
    const std::size_t count = at.point.expansion->floating.size();
    const auto of = [&](estimate_events which, double by) {
      return of_mean(*estimate.events(which), request, by, count, size);
    };
    if (estimate.histogram) return add_cell_influences(lists, of(of_bins, -scale), *estimate.histogram);
    if (estimate.events(observed) == nullptr) return;
    const std::size_t rows = std::min(estimate.events(observed)->totals.events, estimate.events(drawn)->totals.events);
    influence_list joint{real_matrix(rows, size), {}, real_vector(rows, 1)};
    for (const influence_list& each : {of(drawn, scale), of(observed, scale)}) {
      joint.identities = mapped(real_vector(each.identities.begin(), each.identities.begin() + rows), std::negate{});
      for (std::size_t p = 0; p < count; ++p) {
        for (std::size_t e = 0; e < each.values.rows(); ++e) joint.values(e % rows, p) += each.values(e, p);
      }
    }
    lists.push_back(std::move(joint));
  }

  static influence_list of_mean(const event_cache& events, const column_request_at& request, double scale,
                                std::size_t count, std::size_t size) {
    influence_list list = influence_list::blank(events, {}, size);
    column_summer summer(request);
    for (std::size_t row = 0; const cached_block& block : events.blocks) {
      const std::vector<column> scores = summer.by_parameter(block);
      for (std::size_t p = 0; p < count; ++p) std::ranges::copy(scores[p].lanes, &list.values(row, p));
      row += block_size;
    }
    return influence_on_mean(std::move(list), count, events, scale);
  }

  std::shared_ptr<const column_plan> plan_;
  amplitude_model model_;
  event_density density_;
  quantity addend_;                    // to the NLL: the sum of the yields, and the walls
  std::vector<named_quantity> walls_;  // each penalty, named by its note
};

}  // namespace amp::detail
