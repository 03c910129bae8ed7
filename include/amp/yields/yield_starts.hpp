// Where a yield fit's starts lie. Start 0 is the model as it stands.
//
// Random starts would miss a narrow peak. So each parameter of a shape is walked through the values that keep the
// shape's width, in steps that the shape just notices, and the yields are fitted at each. The best positions on those
// walks come first, and random positions on them follow.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <amp/inference/search.hpp>
#include <amp/yields/yield_minima.hpp>

namespace amp::detail {

/// The points of a yield fit's start_plan, and the review of their ends.
class yield_starts : public start_plan {
 public:
  /// The function outlives it.
  yield_starts(yield_likelihood& function, std::uint64_t seed)
      : function_(&function),
        shapes_(moving_shapes(function.model())),
        parameters_(function.parameters()),
        seed_(seed) {
    const std::vector<std::string> yields = function.model().yield_parameters();
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const bool is_a_yield = std::ranges::count(yields, parameters_[i].name) != 0 && shape_with(i) == nullptr;
      (is_a_yield ? yields_ : others_).push_back(i);
    }
  }

  const minimum_judge& judge() { return judge_ ? *judge_ : judge_.emplace(*function_); }

  /// Just one, with the shapes as the model's file has them.
  real_vector profile_point(std::size_t k) override {
    if (k > 1 || shapes_.empty()) return {};
    real_vector x = function_->start();
    const auto floating = function_->model().floating_parameters();
    for (const moving_shape& each : shapes_) {
      for (const std::size_t i : each.indices) x[i] = function_->model().declared()[floating[i]].value;
    }
    return x;
  }

  real_vector point(std::size_t k) override {
    if (k == 0) return function_->start();
    if (walks_.empty()) explore();
    return k <= promising_.size() ? promising_[k - 1] : random_point(k);
  }

  [[nodiscard]] std::vector<std::size_t> coefficients() const override { return yields_; }

  const fit_function* first_stage(std::size_t k) override {
    if (k == 0 || yields_.empty() || others_.empty()) return nullptr;
    return &first_stages_.emplace(k, function_->with(yields_alone(point(k)))).first->second;
  }

  void review(local_result& end) override {
    judge().review(end);
    if (!first_end_)
      first_end_ = end.handicap < HUGE_VAL && end.status == outcome::converged ? end.x : function_->start();
  }

 private:
  [[nodiscard]] const moving_shape* shape_with(std::size_t i) const {
    const auto found = std::ranges::find_if(shapes_, [&](const moving_shape& each) { return each.has(i); });
    return found == shapes_.end() ? nullptr : &*found;
  }

  /// At x, with only the yields floating, and those positive.
  [[nodiscard]] yield_model yields_alone(const real_vector& x) const {
    yield_model model = moved_to(function_->model(), x);
    for (const std::size_t i : others_) model.fix(parameters_[i].name);
    for (const parameter& p : entries_at(parameters_, yields_)) {
      if (p.high > 0) model.set(p.name, std::abs(model[p.name].value)).release(p.name, std::max(p.low, 0.0), p.high);
    }
    return model;
  }

  /// The values of parameter i, from its start to one side.
  [[nodiscard]] real_vector walk(std::size_t i, const moving_shape& form, double side) const {
    constexpr std::size_t most_steps = 300;
    constexpr std::size_t most_tries = 40;  // in a row, to find a step's length
    const parameter& p = parameters_[i];
    real_vector x = function_->start();
    sampled_shape last = form.sampled_at(function_->model(), x);
    const double first_sharpness = last.sharpness();
    const double bound = side < 0 ? p.low : p.high;
    const double least_change = last.is_peak() ? 0.35 : 0.1;
    real_vector values;
    double here = p.value;
    double step =
        std::min(std::isfinite(scales_[i]) && scales_[i] > 0 ? scales_[i] : 1, std::max(std::abs(p.value), 1.0));
    for (std::size_t tries = 0; tries < most_tries && values.size() < most_steps && here != bound; ++tries) {
      // It stays just inside a bound, on which the minimiser would have no slope to follow.
      const bool arrives = step >= std::abs(bound - here);
      x[i] = arrives ? std::lerp(here, bound, 0.95) : here + side * step;
      sampled_shape next = form.sampled_at(function_->model(), x);
      const double change = next.distance_to(last);
      if (!(change < 2 * least_change)) {
        step = std::abs(x[i] - here) / 2;
      } else if (change < least_change && !arrives) {
        step *= 1.5;
      } else if (std::abs(std::log(next.sharpness() / first_sharpness)) > std::log(3)) {
        break;
      } else {
        values.push_back(x[i]);
        here = arrives ? bound : x[i];
        last = std::move(next);
        tries = 0;
      }
    }
    return values;
  }

  void explore() {
    constexpr std::size_t most_promising = 10;
    scales_ = function_->evaluate(function_->start(), derivative_order::hessian).scales;
    walks_.resize(parameters_.size());
    const yield_likelihood rough = function_->subsampled().value_or(*function_);
    std::vector<rated_point> hollows;
    for (const std::size_t i : others_) {
      const moving_shape* const form = shape_with(i);
      if (form == nullptr) continue;
      real_vector& values = walks_[i] = walk(i, *form, -1);
      std::ranges::reverse(values);
      values.push_back(parameters_[i].value);
      for (const double value : walk(i, *form, 1)) values.push_back(value);
      // The other shapes are where the first start left them, which may be far from the model's values.
      real_vector x = first_end_.value_or(function_->start());
      for (const std::size_t own : form->indices) x[own] = parameters_[own].value;
      for (const std::size_t y : yields_) x[y] = parameters_[y].value;
      std::vector<rated_point> line;
      for (const double value : values) {
        x[i] = value;
        yield_likelihood of_yields = rough.with(yields_alone(x));
        evaluation at{minimiser(of_yields, of_yields.parameters()).from(of_yields.start()).at.value};
        at.add_constraints(entries_at(parameters_, others_), entries_at(x, others_), of_yields.unit());
        line.push_back({at.value, x});
      }
      add_hollows(hollows, line);
    }
    promising_ = lowest_of(hollows, most_promising);
  }

  /// Every other one is near a promising position, so that the lowest minimum is found several times.
  [[nodiscard]] real_vector random_point(std::size_t k) const {
    random_stream random(seed_, random_purpose::start, k);
    const bool is_near = k % 2 == 0 && !promising_.empty();
    real_vector x = is_near ? promising_[k / 2 % std::min<std::size_t>(promising_.size(), 3)] : function_->start();
    for (std::size_t i = 0; i < x.size(); ++i) {
      const parameter& p = parameters_[i];
      const double u = random.uniform(-1, 1);
      const real_vector& values = walks_[i];
      if (values.size() > 1) {
        const auto last = static_cast<double>(values.size() - 1);
        const auto here = static_cast<double>(std::ranges::lower_bound(values, x[i]) - values.begin());
        const double position = std::clamp(is_near ? here + u : last * (u + 1) / 2, 0.0, last - 1e-9);
        const auto below = static_cast<std::size_t>(position);
        x[i] = std::lerp(values[below], values[below + 1], position - std::floor(position));
        continue;
      }
      x[i] = random_value(p, scales_[i], u);
    }
    return x;
  }

  yield_likelihood* function_;
  std::vector<moving_shape> shapes_;
  std::optional<minimum_judge> judge_;
  std::vector<parameter> parameters_;
  std::uint64_t seed_;
  std::vector<std::size_t> yields_;
  std::vector<std::size_t> others_;
  std::optional<real_vector> first_end_;
  real_vector scales_;
  std::vector<real_vector> walks_;  // rising, for each parameter; empty if no shape has it
  std::vector<real_vector> promising_;
  std::map<std::size_t, yield_likelihood> first_stages_;
};

}  // namespace amp::detail
