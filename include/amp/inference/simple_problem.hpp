// A problem that is one formula and one table of data. docs/problems.md has an example.
#pragma once

#include <memory>
#include <random>
#include <utility>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/core/local_jet.hpp>
#include <amp/inference/problem.hpp>

namespace amp {
namespace detail {

/// Differentiates the `nll` of a simple_problem with duals.
template <class Problem>
class formula_function final : public fit_function {
 public:
  explicit formula_function(std::shared_ptr<const Problem> model) : model_(std::move(model)) {}

  [[nodiscard]] std::vector<parameter> parameters() const override { return model_->floating_parameters(); }
  [[nodiscard]] std::unique_ptr<fit_function> clone(std::size_t /*threads*/) const override {
    return std::make_unique<formula_function>(model_);
  }
  [[nodiscard]] std::vector<std::string> notes() const override { return model_->table().notes; }

  evaluation evaluate(const real_vector& x, derivative_order order) override {
    const std::vector<parameter> floating = parameters();
    jet_request request{model_->values(), {}, order == derivative_order::hessian};
    for (std::size_t i = 0; i < x.size(); ++i) {
      request.values[model_->index_of(floating[i].name)] = x[i];
      if (order != derivative_order::value) request.moving.push_back(model_->index_of(floating[i].name));
    }
    const real_vector jet = jet_of([&](auto values) { return model_->nll(values); }, request);
    evaluation result = evaluation::zero(x.size(), order);
    result.value = jet[0];
    for (std::size_t i = 0; i < result.gradient.size(); ++i) {
      result.gradient[i] = jet[jet_request::first(i)];
      for (std::size_t j = 0; j < result.hessian.rows(); ++j) result.hessian(i, j) = jet[request.second(i, j)];
    }
    result.information = result.hessian;
    result.add_constraints(floating, x, 1);
    return result;
  }

 private:
  std::shared_ptr<const Problem> model_;
};

}  // namespace detail

/// The base of a problem of your own, `Self`, which has these members:
///
/// - `auto nll(auto p) const`: the negative log-likelihood of table(). `p` is a span of all parameters, in the order of
///   their declaration. They are doubles or duals, so the derivatives are exact. amp adds the constraints.
/// - `data_table simulate(random_stream&) const`, for toys and `generate`: data at the current parameters.
///
/// It may override any other virtual member, such as `quantities`.
template <class Self>
class simple_problem : public problem {
 public:
  /// `columns` are those that its data need.
  simple_problem(const std::vector<parameter>& declared, std::vector<std::string> columns)
      : problem(declared), columns_(std::move(columns)) {}

  /// The data. It throws if there are none yet.
  [[nodiscard]] const data_table& table() const {
    if (!table_) throw input_error("the model has no data; give them with --data or take_data");
    return *table_;
  }

  void take_data(const std::vector<table_source>& tables) override {
    if (tables.size() != 1) throw input_error("the model needs one table of data");
    table_ = std::make_shared<const data_table>(tables[0].read({columns_}));
  }
  [[nodiscard]] std::vector<data_table> data() const override { return {table()}; }

  [[nodiscard]] std::unique_ptr<problem> clone() const override { return std::make_unique<Self>(self()); }

  [[nodiscard]] std::unique_ptr<fit_function> function(const fit_options& /*options*/) const override {
    return std::make_unique<detail::formula_function<Self>>(std::make_shared<const Self>(self()));
  }

  [[nodiscard]] std::unique_ptr<problem> simulated(random_stream& random) const override {
    if constexpr (requires { self().simulate(random); }) {
      std::unique_ptr<problem> toy = clone();
      toy->take_data({self().simulate(random)});
      return toy;
    } else {
      return problem::simulated(random);
    }
  }

 private:
  [[nodiscard]] const Self& self() const { return static_cast<const Self&>(*this); }

  std::vector<std::string> columns_;
  std::shared_ptr<const data_table> table_;
};

}  // namespace amp
