#pragma once

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <amp/core/error.hpp>
#include <amp/spectrum/product_kernel.hpp>
#include <amp/spectrum/quadrature.hpp>
#include <amp/spectrum/quantity_values.hpp>
#include <amp/spectrum/shape.hpp>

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
