// A yield likelihood with all that the search and the errors of any problem ask of it.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/yields/sparse_templates.hpp>
#include <amp/yields/template_bias.hpp>
#include <amp/yields/yield_search.hpp>

namespace amp::detail {

class yield_function final : public yield_likelihood {
 public:
  explicit yield_function(yield_likelihood plain) : yield_likelihood(std::move(plain)) {}

  [[nodiscard]] std::unique_ptr<fit_function> clone(std::size_t count) const override {
    return std::make_unique<yield_function>(copy(count));
  }
  std::unique_ptr<start_plan> starts(const fit_options& options) override {
    return std::make_unique<plan>(*this, options);
  }

  const template_noise& noise_at(const real_vector& x) {
    if (!noise_ || noise_->first != x) noise_.emplace(x, noise_of(moved_to(model(), x)));
    return noise_->second;
  }

  std::string sparseness(const real_vector& x, const std::vector<std::string>& /*rough*/) override {
    return sparse_template_at(*this, x).value_or("");
  }

  real_matrix monte_carlo_covariance(const real_vector& x) override {
    real_matrix total;
    for (const auto& [identity, shifts] : noise_at(x).shifts) total += product(shifts, transposed(shifts));
    return total;
  }

  real_matrix correction_slope(const real_vector& x) override { return noise_at(x).bias_slope; }

  /// As a mode of a joint fit, it adds the term against the templates' bias once. Its own data need not determine every
  /// parameter.
  bool settle(const real_vector& x, bool /*is_final*/) override {
    if (std::exchange(is_settled_, true) || noise_at(x).shifts.empty()) return false;
    yield_likelihood plain = tilted({});
    local_result here{outcome::converged, x, plain.evaluate(x, derivative_order::hessian)};
    here.at.hessian = here.at.information;
    for (std::size_t i = 0; i < x.size(); ++i) here.at.hessian(i, i) = here.at.hessian(i, i) * (1 + 1e-6) + 1e-100;
    static_cast<yield_likelihood&>(*this) = plain.tilted(tilt_against(noise_at(x), here, plain));
    return true;
  }

  bool settles() override { return !noise_at(start()).shifts.empty(); }

 private:
  class plan final : public yield_starts {
   public:
    plan(yield_function& function, const fit_options& options)
        : yield_starts(function, options.seed), own_(&function), is_toy_(!options.truth.empty()) {}

    [[nodiscard]] bool judges_first_start() const override { return true; }
    bool is_beyond_doubt(const local_result& end) override { return leaves_no_doubt(end, *own_, judge(), is_toy_); }
    bool has_negative_density(const local_result& end, std::size_t /*i*/) override {
      return judge().has_negative_density(end);
    }
    std::optional<added_bound> bound_against_spike(const start_results& found) override {
      return bound_on_width(*own_, found, judge());
    }

    std::string objection_to(const local_result& end, const fit_options& options) override {
      if (end.handicap == HUGE_VAL) return all_finite(end.x) ? judge().objection_to(end).value_or("") : "";
      const bool may_escape = end.status == outcome::converged && options.monte_carlo_errors && !end.x.empty();
      return may_escape ? judge().escape_at(end).value_or("") : "";
    }

    bool correct(local_result& minimum) override {
      template_noise noise = allow_for_templates(minimum, *own_);
      own_->noise_.emplace(minimum.x, std::move(noise));
      return true;
    }

   private:
    yield_function* own_;
    bool is_toy_;
  };

  std::optional<std::pair<real_vector, template_noise>> noise_;  // the last that was found, and where
  bool is_settled_ = false;
};

}  // namespace amp::detail
