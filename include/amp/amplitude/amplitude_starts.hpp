// Where an amplitude fit's starts lie. Start 0 is the model as it stands; start k > 0 depends on the seed and on k
// alone.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numbers>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/amplitude/likelihood.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/random.hpp>
#include <amp/inference/local_result.hpp>
#include <amp/model/floating_density.hpp>

namespace amp::detail {

/// The shape parameters of a start.
enum class start_shapes {
  current,   ///< As they stand.
  declared,  ///< As the model's file has them, which rescues a poor choice on the command line.
  random
};

/// Whether the parent mixes within its lifetime, as a B does. Each term then has a twofold ambiguity in the phase
/// between its flavours, which only its interference with the others resolves.
inline bool oscillates(const amplitude_model& model) {
  return model.has_parameter("mixing.delta_m") ||
         (model.has_parameter("mixing.x") && std::abs(model["mixing.x"].value) > 0.5);
}

inline bool is_weak_phase(const parameter& p) { return p.name == "mixing.phi" || p.name.ends_with(".cp_phase"); }

/// The start, with its floating yields in the scale of the data. With s that scale, the NLL is about A s − N ln s.
inline real_vector with_scaled_yields(likelihood& function) {
  const std::vector<parameter> floating = function.parameters();
  real_vector x = function.start();
  const real_vector yields = mapped(
      floating, [](const parameter& p) { return p.role == parameter_role::yield && !p.constraint ? p.value : 0; });
  if (length(yields) == 0) return x;
  const double slope = inner(yields, function.evaluate(x, derivative_order::gradient).gradient);
  if (!(std::abs(slope) > 0.2 * function.data_weight())) return x;
  const evaluation at = function.evaluate(x, derivative_order::hessian);
  const double events = inner(yields, times(at.hessian, yields));
  real_vector scaled = x;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double value = x[i] * events / (slope + events);
    if (yields[i] != 0 && value > floating[i].low && value < floating[i].high) scaled[i] = value;
  }
  return events > 0 && slope + events > 0 && function(scaled) < at.value ? scaled : x;
}

class start_points {
 public:
  start_points(likelihood& function, real_vector first, std::uint64_t seed)
      : parameters_(function.parameters()),
        seed_(seed),
        oscillates_(oscillates(function.model())),
        current_(std::move(first)),
        declared_(current_) {
    const amplitude_model& model = function.model();
    for (std::size_t i = 0; i < current_.size(); ++i) {
      const parameter& p = parameters_[i];
      const bool of_a_sample = model.index_of(p.name) >= model.structure().parameters.size();
      if (p.role != parameter_role::shape || of_a_sample) continue;
      declared_[i] = std::clamp(model.structure().parameters[model.index_of(p.name)].value, p.low, p.high);
    }
    if (!std::isfinite(function.mean_intensity(declared_))) declared_ = current_;
    find_typical_sizes(function);
  }

  [[nodiscard]] start_shapes shapes_of(std::size_t k) const {
    if (k % 4 == 0) return k == 0 ? start_shapes::current : start_shapes::random;
    return k % 4 == 2 || declared_ == current_ ? start_shapes::current : start_shapes::declared;
  }

  [[nodiscard]] const real_vector& anchor(start_shapes shapes) const {
    return shapes == start_shapes::current ? current_ : declared_;
  }

  /// A random asymmetry α may have either sign.
  real_vector operator()(std::size_t k) const {
    real_vector x = anchor(shapes_of(k));
    if (k == 0) return x;
    random_stream random(seed_, random_purpose::start, k);
    const double strength = std::exp(random.uniform(-1, 1));  // the reference term may be strong or weak
    for (std::size_t i = 0; i < x.size(); ++i) {
      const parameter& p = parameters_[i];
      const double u = random.uniform();
      if (p.role == parameter_role::magnitude) {
        x[i] = strength * sizes_[i] * (0.1 + u);
      } else if (p.role == parameter_role::coordinate) {
        x[i] = strength * sizes_[i] * 1.6 * (u - 0.5);
      } else if (p.role == parameter_role::phase) {
        x[i] = p.high - p.low < unbounded ? p.low + u * (p.high - p.low) : 2 * std::numbers::pi * u;
      } else if (oscillates_ && is_weak_phase(p)) {
        x[i] += (p.name == "mixing.phi" ? full_turn : std::numbers::pi) * (u - 0.5);
      } else if (shapes_of(k) == start_shapes::random) {
        if (p.name == "mixing.phi") x[i] += full_turn * u;
        x[i] = is_asymmetry(p) ? 1.8 * (u - 0.5) : x[i] + (u - 0.5) * sizes_[i];
      }
      if (!(x[i] > p.low && x[i] < p.high))
        x[i] = p.high - p.low < unbounded ? p.low + u * (p.high - p.low) : declared_[i];
    }
    return x;
  }

 private:
  /// For a magnitude, the value at which its term is as strong as the fixed terms, however its lineshape is
  /// normalised. For a shape parameter, a step that changes its term visibly.
  void find_typical_sizes(likelihood& function) {
    real_vector x = declared_;
    const auto set_magnitudes = [&](const auto& value) {
      for (std::size_t i = 0; i < x.size(); ++i) {
        if (scales_a_term(parameters_[i].role)) x[i] = parameters_[i].role == parameter_role::shift ? 0 : value(i);
      }
    };
    set_magnitudes([](std::size_t) { return 0.0; });
    const double fixed_intensity = function.mean_intensity(x);
    set_magnitudes([](std::size_t) { return 1.0; });
    const auto subsample = function.subsample(2000, 0);
    for (int pass = 0; pass < 2; ++pass) {  // the second settles couplings that multiply each other
      sizes_ = (subsample ? *subsample : function).evaluate(x, derivative_order::hessian).scales;
      const double share = fixed_intensity > 0 ? std::sqrt(fixed_intensity / function.mean_intensity(x)) : 1;
      for (std::size_t i = 0; i < x.size(); ++i) {
        sizes_[i] *= share;
        if (!(sizes_[i] > 0 && sizes_[i] < unbounded)) sizes_[i] = 1;
        if (parameters_[i].role == parameter_role::shape && x[i] != 0)
          sizes_[i] = std::min(sizes_[i], std::abs(x[i]) / 2);
      }
      set_magnitudes([&](std::size_t i) { return sizes_[i]; });
    }
  }

  std::vector<parameter> parameters_;
  std::uint64_t seed_;
  bool oscillates_;
  real_vector current_;
  real_vector declared_;
  real_vector sizes_;
};

/// The start_plan of an amplitude fit.
class amplitude_starts final : public start_plan {
 public:
  amplitude_starts(likelihood& function, std::uint64_t seed) : function_(&function), seed_(seed) {
    for (std::size_t i = 0; const auto& p : function.parameters()) {
      if (p.role != parameter_role::shape) couplings_.push_back(i);
      ++i;
    }
  }

  real_vector point(std::size_t k) override { return k == 0 ? first() : points()(k); }

  /// With the ambiguities of an oscillating parent, as few as one start in ten may find the lowest minimum.
  [[nodiscard]] std::size_t least_starts() const override {
    const bool has_couplings =
        contains(function_->parameters(), true, [](const parameter& p) { return scales_a_term(p.role); });
    return oscillates(function_->model()) && has_couplings ? 60 : 0;
  }

  /// The likelihood rises without end as a peak shrinks on to one event of the data.
  bool is_singular(const local_result& end) override {
    const std::vector<parameter> floating = function_->parameters();
    for (std::size_t i = 0; end.status != outcome::converged && i < end.x.size(); ++i) {
      const std::string& name = floating[i].name;
      if (!name.ends_with(".width") || !(std::abs(end.x[i]) < 1e-6 * floating[i].value)) continue;
      const std::size_t mass = index_in(floating, name.substr(0, name.rfind('.')) + ".mass", &parameter::name);
      if (mass < end.at.hessian.rows() && !(std::abs(end.at.hessian(mass, mass)) < 1e16)) return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<std::size_t> coefficients() const override { return couplings_; }

  const fit_function* first_stage(std::size_t k) override {
    const amplitude_model& model = function_->model();
    // With its polarisation held at 0, a model may not determine its couplings.
    if (k == 0 || couplings_.empty() ||
        has_floating_density(model.structure(), floating_set(model.floating_parameters())))
      return nullptr;
    if (oscillates(model) && contains(function_->parameters(), true, is_weak_phase)) return nullptr;
    const start_shapes shapes = points().shapes_of(k);
    const real_vector& anchor = points().anchor(shapes);
    if (anchor.size() == couplings_.size() || shapes == start_shapes::random) return nullptr;
    if (!first_stages_.contains(shapes)) first_stages_.emplace(shapes, function_->with_shapes_fixed(anchor));
    return &first_stages_.at(shapes);
  }

 private:
  const real_vector& first() { return first_ ? *first_ : first_.emplace(with_scaled_yields(*function_)); }
  const start_points& points() { return points_ ? *points_ : points_.emplace(*function_, first(), seed_); }

  likelihood* function_;
  std::uint64_t seed_;
  std::vector<std::size_t> couplings_;
  std::optional<real_vector> first_;
  std::optional<start_points> points_;
  std::map<start_shapes, likelihood> first_stages_;
};

}  // namespace amp::detail
