// Where no event lies under a peak, the likelihood gains without end from a negative yield. Such a yield is bounded at
// 0, and the search begins again. So is the width of a peak that would be lost as a spike.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/complex.hpp>
#include <amp/core/indexing.hpp>
#include <amp/inference/local_result.hpp>

namespace amp::detail {

class added_bounds {
 public:
  added_bounds(std::vector<parameter> floating, std::vector<std::string> yields)
      : given_(floating), floating_(std::move(floating)), yields_(std::move(yields)), notes_(given_.size()) {}

  /// As they stand now.
  [[nodiscard]] const std::vector<parameter>& floating() const { return floating_; }
  [[nodiscard]] const std::vector<std::string>& yields() const { return yields_; }

  void add(const added_bound& bound) {
    const std::size_t i = index_in(floating_, bound.narrowed.name, &parameter::name);
    floating_[i] = bound.narrowed;
    notes_[i] = bound.note;
  }

  /// Where no event bears on a yield at all, the NLL falls along a straight line, which no minimiser can follow back.
  /// False if there is none such.
  bool add_for_yields_without_events(fit_function& function) {
    std::vector<std::size_t> indices = open_yields();
    const auto keep_straight = [&](fit_function& each) {
      if (indices.empty()) return;
      const evaluation at = each.evaluate(each.start(), derivative_order::hessian);
      std::erase_if(indices, [&](std::size_t i) {
        return !(at.gradient[i] > 0 && std::abs(at.hessian(i, i)) < 1e-20 * square(at.gradient[i]));
      });
    };
    if (const auto subsample = indices.empty() ? nullptr : function.subsample(4000, 0)) keep_straight(*subsample);
    keep_straight(function);
    return keep_positive(indices);
  }

  /// For the yields that are negative at an end which is no minimum, or whose density is negative.
  bool add_for_runaways(const local_result& end, start_plan& plan) {
    std::vector<std::size_t> indices = open_yields();
    std::erase_if(indices, [&](std::size_t i) {
      return !(end.x[i] < 0) || (end.status == outcome::converged && !plan.has_negative_density(end, i));
    });
    return keep_positive(indices);
  }

  /// The parameters of a result. A yield that has not ended on its added bound loses it again.
  [[nodiscard]] std::vector<parameter> at(const local_result& end) const {
    std::vector<parameter> kept = floating_;
    for (std::size_t i = 0; i < kept.size(); ++i) {
      if (contains(yields_, kept[i].name) && !contains(end.on_bound, i)) kept[i] = given_[i];
    }
    return kept;
  }

  [[nodiscard]] std::vector<std::string> notes_at(const local_result& end) const {
    std::vector<std::string> notes = entries_at(notes_, end.on_bound);
    std::erase(notes, "");
    return notes;
  }

 private:
  /// The indices of those that may have either sign.
  [[nodiscard]] std::vector<std::size_t> open_yields() const {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < floating_.size(); ++i) {
      if (contains(yields_, floating_[i].name) && floating_[i].low < 0 && floating_[i].high > 0) indices.push_back(i);
    }
    return indices;
  }

  bool keep_positive(const std::vector<std::size_t>& indices) {
    for (const std::size_t i : indices) {
      parameter p = narrowed(floating_[i], 0, unbounded);
      p.value = std::min(std::abs(p.value), p.high);
      add({p, p.name + " is kept from going negative, since the density would be negative too"});
    }
    return !indices.empty();
  }

  std::vector<parameter> given_;
  std::vector<parameter> floating_;
  std::vector<std::string> yields_;
  std::vector<std::string> notes_;  // by parameter
};

}  // namespace amp::detail
