// The likelihood of a spectrum. With f = Σ_t c_t g_t(x; a_t), where each g is one kernel and c holds its yield, share
// and normalisation,
//
//   NLL = ν − Σ w ln f,   ∂NLL = ∂ν − Σ (w/f) ∂f,   ∂²NLL = ∂²ν − Σ (w/f) ∂²f + Σ (w/f²) ∂f ∂f.
//
// The loop over the events sums only the local jets of the kernels, and their products. The chain rule to the
// parameters comes after it. For a bin, g is its integral.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include <amp/core/log_sum.hpp>
#include <amp/core/parallel.hpp>
#include <amp/yields/likelihood_part.hpp>
#include <amp/yields/spectrum_data.hpp>

namespace amp::detail {

class spectrum_part final : public likelihood_part {
 public:
  spectrum_part(const spectrum& part, spectrum_data data) : axes_(part.axes()), data_(std::move(data)) {
    for (const component& each : part.parts()) {
      if (part.vetoes().empty()) yields_.push_back(each.yield);
      for (const observables& box : part.vetoes().empty() ? std::vector<observables>{} : part.fitted_boxes())
        yields_.push_back(part.yield_in(each.name, box));
      for (const auto& [weight, kernel, arguments] : each.form.terms())
        terms_.push_back({each.yield * weight, kernel, arguments});
    }
  }

  [[nodiscard]] const data_totals& totals() const { return data_.totals; }

  void add_to(evaluation& total, const part_request& request) const override {
    const plan work = plan_at(request);
    constexpr std::size_t blocks_a_task = 256;
    std::vector<real_vector> partial((data_.blocks() + blocks_a_task - 1) / blocks_a_task);
    for_each_index(request.team, partial.size(), [&](std::size_t /*worker*/, std::size_t task) {
      partial[task] = sums_over(work, task * blocks_a_task, std::min((task + 1) * blocks_a_task, data_.blocks()));
    });
    real_vector sums(work.sums());
    for (const real_vector& each : partial) add_scaled(sums, 1, each);
    total.value -= sums.back();
    for (const quantity& yield : yields_) {
      total.value += request.values(yield).value;
      add_derivatives(total, 1, request.values(yield));
    }
    if (work.order != derivative_order::value) add_linear_terms(total, work, sums);
    if (work.order == derivative_order::hessian) add_products(total, work, sums);
  }

 private:
  struct bound_term {
    const jet* coefficient;
    argument_jets arguments;
    bound_shape form;
    axis_choice axes;
    std::size_t first_column;
  };

  /// ∂f is the sum over these of column × scale × ∇by.
  struct slope {
    std::size_t column;
    double scale;
    const jet* by;
  };

  struct plan {
    derivative_order order;
    bool with_variances;
    std::vector<bound_term> terms = {};
    std::size_t columns = 0;
    std::vector<slope> slopes = {};  ///< Only for the Hessian.

    /// Σ (w/f) of each column, Σ (w/f²) of each pair of slopes, and Σ w ln f.
    [[nodiscard]] std::size_t sums() const { return columns + slopes.size() * (slopes.size() + 1) / 2 + 1; }
  };

  [[nodiscard]] plan plan_at(const part_request& request) const {
    plan work{request.values.order(), request.with_variances};
    for (const auto& [coefficient, kernel, arguments] : terms_) {
      const argument_jets found = request.values(arguments);
      const jet& c = request.values(coefficient);
      if (work.order == derivative_order::hessian) {
        if (!c.indices.empty()) work.slopes.push_back({work.columns, 1, &c});
        for (std::size_t i = 0; i < found.moving.size(); ++i)
          work.slopes.push_back({work.columns + jet_request::first(i), c.value, found.moving[i]});
      }
      work.terms.push_back({&c, found, kernel->bind(found.request), {kernel->axes(), axes_}, work.columns});
      work.columns += found.request.size();
    }
    return work;
  }

  [[nodiscard]] column densities_in(std::size_t block, const plan& work, std::vector<column>& local) const {
    column f{};
    for (const bound_term& term : work.terms) {
      column* const out = &local[term.first_column];
      if (data_.is_binned()) {
        term.form.integral(term.axes(data_.low(block)), term.axes(data_.high(block)), block_size, out);
      } else {
        term.form.density(term.axes(data_.low(block)), out);
      }
      for (std::size_t i = 0; i < packs_per_block; ++i)
        f.store(i, multiply_add(term.coefficient->value, out->load(i), f.load(i)));
    }
    return f;
  }

  static pack add_product(pack sum, const column& a, const column& b) {
    for (std::size_t i = 0; i < packs_per_block; ++i) sum = multiply_add(a.load(i), b.load(i), sum);
    return sum;
  }

  [[nodiscard]] real_vector sums_over(const plan& work, std::size_t first_block, std::size_t end_block) const {
    std::vector<column> local(work.columns);
    std::vector<pack> sums(work.sums(), 0.0);
    log_sum logs;
    for (std::size_t block = first_block; block < end_block; ++block) {
      const column f = densities_in(block, work, local);
      logs.add(f, data_.weights(block));
      if (work.order == derivative_order::value) continue;
      const column* const w = work.with_variances ? data_.variances(block) : data_.weights(block);
      column inverse;  // NOLINT(cppcoreguidelines-pro-type-member-init)
      column ratio;    // NOLINT(cppcoreguidelines-pro-type-member-init)
      for (std::size_t i = 0; i < packs_per_block; ++i) {
        inverse.store(i, 1.0 / f.load(i));
        ratio.store(i, w != nullptr ? w->load(i) * inverse.load(i) : inverse.load(i));
      }
      pack* next = sums.data();
      for (std::size_t c = 0; c < local.size(); ++c, ++next) *next = add_product(*next, ratio, local[c]);
      for (std::size_t u = 0; u < work.slopes.size(); ++u) {
        column scaled;  // NOLINT(cppcoreguidelines-pro-type-member-init)
        for (std::size_t i = 0; i < packs_per_block; ++i)
          scaled.store(i, ratio.load(i) * (inverse.load(i) * local[work.slopes[u].column].load(i)));
        for (std::size_t v = 0; v <= u; ++v, ++next) *next = add_product(*next, scaled, local[work.slopes[v].column]);
      }
    }
    sums.back() = logs.total();
    real_vector result(sums.size());
    std::ranges::transform(sums, result.begin(), [](pack x) { return lane_sum(x); });
    return result;
  }

  static void add_linear_terms(evaluation& total, const plan& work, std::span<const double> sums) {
    for (const bound_term& term : work.terms) {
      const jet& c = *term.coefficient;
      const jet g = term.arguments.chained(sums.subspan(term.first_column));
      add_derivatives(total, -g.value, c);
      add_derivatives(total, -c.value, g);
      if (work.order != derivative_order::hessian) continue;
      add_outer(total.hessian, -1, c, g);
      add_outer(total.hessian, -1, g, c);
    }
  }

  void add_products(evaluation& total, const plan& work, std::span<const double> sums) const {
    real_vector diagonal(total.gradient.size());
    for (std::size_t i = 0; i < diagonal.size(); ++i) diagonal[i] = total.information(i, i);
    std::size_t next = work.columns;
    for (const slope& u : work.slopes) {
      for (const slope* v = work.slopes.data(); v <= &u; ++v, ++next) {
        for (real_matrix* matrix : {&total.hessian, &total.information}) {
          add_outer(*matrix, sums[next] * u.scale * v->scale, *u.by, *v->by);
          if (v != &u) add_outer(*matrix, sums[next] * u.scale * v->scale, *v->by, *u.by);
        }
      }
    }
    // A parameter of a shape has changed it by its own size when that shape's events alone have noticed.
    const auto limit_scales = [&](const jet& by, double events) {
      for (const std::size_t i : by.indices)
        total.scales[i] = std::min(total.scales[i],
                                   std::sqrt(std::max(events, 1.0) / std::abs(total.information(i, i) - diagonal[i])));
    };
    for (const bound_term& term : work.terms) {
      limit_scales(*term.coefficient, data_.totals.weight);
      for (const jet* argument : term.arguments.moving)
        limit_scales(*argument, std::abs(term.coefficient->value * sums[term.first_column]));
    }
  }

  observables axes_;
  spectrum_data data_;
  std::vector<quantity> yields_;   // they sum to ν
  std::vector<shape_term> terms_;  // whose weights are the c
};

}  // namespace amp::detail
