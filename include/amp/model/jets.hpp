// The bookkeeping of sparse derivatives. A quantity's jet is its value, and its first and second derivatives by the
// floating parameters that it depends on. The product rule is worked out here once, as lists of indices; evaluating it
// later is only multiplication.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include <amp/language/factor_kernel.hpp>

namespace amp::detail {

/// By no, one or two floating parameters, each given by its index among those that float. With two, first ≤ second.
struct derivative {
  int first = -1;
  int second = -1;

  auto operator<=>(const derivative&) const = default;

  [[nodiscard]] int order() const { return static_cast<int>(first >= 0) + static_cast<int>(second >= 0); }
};

/// Which of a model's parameters float.
class floating_set {
 public:
  floating_set() = default;
  explicit floating_set(std::vector<std::size_t> parameters) : parameters_(std::move(parameters)) {}

  [[nodiscard]] int size() const { return static_cast<int>(parameters_.size()); }
  [[nodiscard]] const std::vector<std::size_t>& parameters() const { return parameters_; }

  /// −1 for a fixed parameter, and for none.
  [[nodiscard]] int index_of(std::optional<std::size_t> parameter) const {
    const auto found = std::ranges::find(parameters_, parameter);
    return found == parameters_.end() ? -1 : static_cast<int>(found - parameters_.begin());
  }

 private:
  std::vector<std::size_t> parameters_;
};

/// A sorted set of floating parameters.
using dependencies = std::vector<int>;

inline void add_dependency(dependencies& set, int parameter) {
  const auto index = std::ranges::lower_bound(set, parameter);
  if (parameter >= 0 && (index == set.end() || *index != parameter)) set.insert(index, parameter);
}

/// Where each entry of a jet is kept.
struct jet_indices {
  dependencies parameters;
  std::map<derivative, std::size_t> indices = {};
};

/// The indices of several jets in one array: all values first, in order, then all first derivatives, then all second.
struct jet_layout {
  struct entry {
    std::size_t quantity;
    derivative by;
  };

  std::vector<jet_indices> jets;
  std::vector<entry> entries;

  jet_layout() = default;
  explicit jet_layout(const std::vector<dependencies>& quantities) {
    for (const auto& parameters : quantities) jets.push_back({parameters});
    const auto add = [&](std::size_t q, derivative by) {
      jets[q].indices[by] = entries.size();
      entries.push_back({q, by});
    };
    for (std::size_t q = 0; q < jets.size(); ++q) add(q, {});
    ends_[0] = entries.size();
    for (std::size_t q = 0; q < jets.size(); ++q) {
      for (const int i : quantities[q]) add(q, {i});
    }
    ends_[1] = entries.size();
    for (std::size_t q = 0; q < jets.size(); ++q) {
      for (auto i = quantities[q].begin(); i != quantities[q].end(); ++i) {
        for (auto j = i; j != quantities[q].end(); ++j) add(q, {*i, *j});
      }
    }
    ends_[2] = entries.size();
  }

  /// The number of entries up to this order.
  [[nodiscard]] std::size_t size(derivative_order order) const { return ends_[static_cast<std::size_t>(order)]; }

 private:
  std::array<std::size_t, 3> ends_{};
};

/// A product of jet entries, one from each factor.
using monomial = std::vector<std::size_t>;

/// The monomials that sum to a derivative of the product of `factors`.
inline std::vector<monomial> product_rule(const std::vector<const jet_indices*>& factors, derivative by) {
  std::vector<monomial> terms;
  // Factor f takes the first derivative and factor g the second; where there is none to take, one pass serves.
  for (std::size_t f = 0; f < (by.first < 0 ? 1 : factors.size()); ++f) {
    for (std::size_t g = 0; g < (by.second < 0 ? 1 : factors.size()); ++g) {
      monomial term;
      for (std::size_t k = 0; k < factors.size(); ++k) {
        derivative share{k == f ? by.first : -1, k == g ? by.second : -1};
        if (share.first < 0) share = {share.second};
        const auto found = factors[k]->indices.find(share);
        if (found != factors[k]->indices.end()) term.push_back(found->second);
      }
      if (term.size() == factors.size()) terms.push_back(term);
    }
  }
  return terms;
}

inline dependencies dependencies_of(const std::vector<const jet_indices*>& factors) {
  dependencies all;
  for (const auto* factor : factors) {
    for (const int i : factor->parameters) add_dependency(all, i);
  }
  return all;
}

}  // namespace amp::detail
