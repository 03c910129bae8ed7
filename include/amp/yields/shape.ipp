#pragma once

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <amp/core/error.hpp>
#include <amp/yields/box_quadrature.hpp>
#include <amp/yields/convolved_kernel.hpp>
#include <amp/yields/product_kernel.hpp>
#include <amp/yields/quantity_values.hpp>
#include <amp/yields/sample_kernel.hpp>
#include <amp/yields/shape.hpp>

namespace amp {
namespace detail {

AMP_INLINE bound_shape integrated_numerically(std::function<void(const axis_values&, column*)> density,
                                              const observables& axes, std::size_t entries) {
  box_quadrature integral(density, axes, entries);
  return {std::move(density), std::move(integral)};
}

AMP_INLINE std::string text_of(const quantity& q) {
  const quantity_node& node = q.node();
  if (node.variable) return node.variable->name;
  if (!node.function) return fmt::format("{}", node.constant.value);
  std::vector<std::string> parts(node.arguments.size());
  std::ranges::transform(node.arguments, parts.begin(), [](const quantity& each) { return text_of(each); });
  const std::string text = joined(parts, ", ");
  return "f(" + (text.size() > 100 ? "…" : text) + ")";
}

AMP_INLINE std::string shape_text(const std::string& kind, const observables& axes,
                                  const std::vector<quantity>& arguments) {
  std::vector<std::string> words;
  for (const observable& axis : axes) words.push_back(axis.name);
  for (const quantity& each : arguments) words.push_back(text_of(each));
  return kind + "(" + joined(words, ", ") + ")";
}

AMP_INLINE void check_window(const observables& window, const observables& axes) {
  for (const observable& side : window) {
    const observable& axis = entry_named(side.name, "observable", {&axes});
    if (!(side.low >= axis.low && side.low < side.high && side.high <= axis.high)) {
      throw input_error(fmt::format("the window {}:{} of '{}' is empty, or leaves its range {}:{}", side.low, side.high,
                                    side.name, axis.low, axis.high));
    }
  }
}

inline quantity integral_of(const shape_term& term, const observables& window) {
  const auto over = std::make_shared<const shape_window>(shape_window{term.kernel, window});
  const auto local = [kernel = term.kernel, over](const jet_request& request) {
    check_window(over->sides, kernel->axes());
    coordinate_block low;
    coordinate_block high;
    for (std::size_t a = 0; const observable& axis : kernel->axes()) {
      low.columns.at(a).lanes.fill(over->along(axis).low);
      high.columns.at(a++).lanes.fill(over->along(axis).high);
    }
    std::vector<column> out(request.size());
    kernel->bind(request).integral(low, high, 1, out.data());
    real_vector jet(out.size());
    std::ranges::transform(out, jet.begin(), [](const column& each) { return each.lanes[0]; });
    return jet;
  };
  return {local, term.arguments, over};
}

/// `resolutions` has a shift and a width for each of `axes`. A simulated sample has a convolution of its own, and a
/// product in different observables is that of its convolved factors.
inline shape_term convolved_term(shape_term term, const observables& axes, const std::vector<quantity>& resolutions) {
  const auto* product = dynamic_cast<const product_kernel*>(term.kernel.get());
  if (product != nullptr && product->factorises()) {
    const auto split = term.arguments.begin() + static_cast<std::ptrdiff_t>(product->first_arguments());
    shape_term first = convolved_term({1, product->first(), {term.arguments.begin(), split}}, axes, resolutions);
    const shape_term second = convolved_term({1, product->second(), {split, term.arguments.end()}}, axes, resolutions);
    const auto kernel = std::make_shared<const product_kernel>(first.kernel, second.kernel, first.arguments.size());
    append(first.arguments, second.arguments);
    return {term.weight, kernel, first.arguments};
  }
  const bool is_a_plain_sample =
      dynamic_cast<const sample_kernel*>(term.kernel.get()) != nullptr && term.arguments.empty();
  if (!is_a_plain_sample) term.kernel = std::make_shared<const convolved_kernel>(term.kernel, term.arguments.size());
  for (const observable& axis : term.kernel->axes()) {
    const std::size_t a = index_in(axes, axis.name, &observable::name);
    append(term.arguments, {resolutions[2 * a], resolutions[2 * a + 1]});
  }
  return term;
}

}  // namespace detail

AMP_INLINE shape::shape(const detail::shape_pointer& kernel, const std::vector<quantity>& arguments,
                        std::string description)
    : terms_{{1, kernel, arguments}}, description_(std::move(description)) {
  terms_[0].weight = 1 / detail::integral_of(terms_[0], {});
}

AMP_INLINE void shape::normalise() {
  const quantity total = share_in({});
  for (auto& term : terms_) term.weight = term.weight / total;
}

AMP_INLINE quantity shape::share_in(const observables& window) const {
  std::vector<quantity> parts;
  for (const auto& term : terms_) parts.push_back(term.weight * detail::integral_of(term, window));
  return sum_of(parts);
}

AMP_INLINE double shape::operator()(const real_vector& point) const {
  using namespace detail;
  if (point.size() != axes().size()) throw input_error("a point needs one number for each observable of its shape");
  coordinate_block x;
  for (std::size_t a = 0; a < point.size(); ++a) {
    if (point[a] < axes()[a].low || point[a] > axes()[a].high) return 0;
    x.columns.at(a).lanes.fill(point[a]);
  }
  quantity_values values({}, derivative_order::value);
  double total = 0;
  for (const auto& [weight, kernel, arguments] : terms_) {
    column out{};
    kernel->bind(values(arguments).request).density(axis_choice(kernel->axes(), axes())(x), &out);
    total += values(weight).value * out.lanes[0];
  }
  return total;
}

AMP_INLINE shape shape::operator*(const shape& other) const {
  shape result = *this;
  result.terms_.clear();
  result.description_ += " × " + other.description_;
  bool factorises = true;
  for (const auto& a : terms_) {
    for (const auto& b : other.terms_) {
      const auto kernel = std::make_shared<const detail::product_kernel>(a.kernel, b.kernel, a.arguments.size());
      factorises = factorises && kernel->factorises();
      auto& arguments =
          result.terms_.emplace_back(detail::shape_term{a.weight * b.weight, kernel, a.arguments}).arguments;
      arguments.insert(arguments.end(), b.arguments.begin(), b.arguments.end());
    }
  }
  if (!factorises) result.normalise();
  return result;
}

AMP_INLINE shape shape::convolved(const std::vector<resolution>& along) const {
  if (along.size() != axes().size())
    throw input_error("a convolution needs a shift and a width for each observable of " + description());
  std::vector<quantity> arguments;
  for (const auto& [shift, width] : along) {
    const double reach = axes()[arguments.size() / 2].width() / 2;  // of the shape, beyond the range
    arguments.insert(arguments.end(), {shift.within(-reach, reach), width.within(0, unbounded)});
  }
  shape result = *this;
  result.description_ += " ⊗ " + detail::shape_text("gaussian", {}, arguments);
  for (detail::shape_term& term : result.terms_) term = detail::convolved_term(term, axes(), arguments);
  if (terms_.size() == 1) return {result.terms_[0].kernel, result.terms_[0].arguments, result.description_};
  result.normalise();
  return result;
}

AMP_INLINE shape shape::mixed(const quantity& share, const shape& other) const {
  const quantity first = share.within(0, 1);
  const quantity rest = 1 - first;
  shape result = *this;
  for (auto& term : result.terms_) term.weight = first * term.weight;
  for (const auto& term : other.terms_) result.terms_.push_back({rest * term.weight, term.kernel, term.arguments});
  result.description_ = fmt::format("sum({}, {}, {})", detail::text_of(share), description_, other.description_);
  return result;
}

}  // namespace amp
