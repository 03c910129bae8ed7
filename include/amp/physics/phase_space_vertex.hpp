// One two-body decay in a map of phase space: how its daughters' masses are drawn, and its factor of the density.
#pragma once

#include <bit>
#include <compare>
#include <cstddef>
#include <numbers>

#include <amp/physics/event_block.hpp>
#include <amp/physics/square_plot.hpp>
#include <amp/physics/two_body.hpp>

namespace amp::detail {

/// Where a state's squared mass is drawn. A width of 0 stands for a uniform draw.
struct mass_peak {
  double mass = 0;
  double width = 0;

  auto operator<=>(const mass_peak&) const = default;
};

/// A peak's distribution between two squared masses.
class mass_distribution {
 public:
  mass_distribution(const mass_peak& peak, double low, pack high)
      : centre_(peak.mass * peak.mass), scale_(peak.mass * peak.width), start_(low), span_(high - low) {
    if (scale_ == 0) return;
    const double a = (low - centre_) / scale_;
    const pack b = (high - centre_) / scale_;
    start_ = a;
    span_ = 0.5 * std::numbers::pi - atan((1.0 + a * b) / (b - a));  // atan b − atan a
  }

  [[nodiscard]] pack draw(pack uniform) const {
    if (scale_ == 0) return start_ + uniform * span_;
    const pack t = tan(uniform * span_);
    return centre_ + scale_ * (start_ + t) / (1.0 - start_ * t);  // tan(atan a + u span)
  }

  [[nodiscard]] pack inverse_density(pack s) const {
    return scale_ == 0 ? span_ : span_ * (scale_ + square(s - centre_) * (1 / scale_));
  }

 private:
  double centre_;
  double scale_;
  double start_;
  pack span_;
};

/// One vertex of the tree: `first | second` decays into these two, whose masses have these peaks.
struct phase_space_split {
  particle_set first = 0;
  particle_set second = 0;
  mass_peak first_peak = {};
  mass_peak second_peak = {};
  bool is_square = false;  ///< It is even in the m′ of `first` for the parent of three bodies, and else in θ′.

  auto operator<=>(const phase_space_split&) const = default;
};

class phase_space_vertex {
 public:
  phase_space_vertex(const reaction& process, const phase_space_split& split)
      : split_(split),
        first_threshold_(process.threshold(split.first)),
        second_threshold_(process.threshold(split.second)),
        first_is_fixed_(process.has_fixed_mass(split.first)),
        second_is_fixed_(process.has_fixed_mass(split.second)),
        fixed_mass_((split.first | split.second) == process.all() ? process.parent.mass : 0),
        first_limit_(process.limit(split.first)),
        others_(process.all() & ~(split.first | split.second)),
        outermost_(split.first_peak, square(first_threshold_), square(first_limit_)) {}

  bool operator==(const phase_space_vertex& other) const { return split_ == other.split_; }

  [[nodiscard]] const phase_space_split& split() const { return split_; }
  [[nodiscard]] double first_threshold() const { return first_threshold_; }
  [[nodiscard]] double second_threshold() const { return second_threshold_; }

  [[nodiscard]] mass_distribution first_mass(pack mass) const {
    if (fixed_mass_ > 0) return outermost_;
    return {split_.first_peak, square(first_threshold_), square(mass - second_threshold_)};
  }

  [[nodiscard]] pack draw_first_mass(pack mass, pack uniform) const {
    if (!split_.is_square) return sqrt(first_mass(mass).draw(uniform));
    return first_threshold_ + (first_limit_ - first_threshold_) * square(cos(0.5 * std::numbers::pi * uniform));
  }

  [[nodiscard]] pack draw_cosine(pack uniform) const {
    return split_.is_square && others_ != 0 ? cos(std::numbers::pi * uniform) : 2.0 * uniform - 1.0;
  }

  [[nodiscard]] mass_distribution second_mass(pack mass, pack first) const {
    return {split_.second_peak, square(second_threshold_), square(mass - first)};
  }

  /// p(s_a) p(s_b) m/2q at the events.
  [[gnu::flatten]] void density(const event_block& block, column& result) const {
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const pack s = fixed_mass_ > 0 ? square(fixed_mass_) : mass2(block.total(split_.first | split_.second, i));
      const pack first = first_is_fixed_ ? square(first_threshold_) : mass2(block.total(split_.first, i));
      const pack second = second_is_fixed_ ? square(second_threshold_) : mass2(block.total(split_.second, i));
      pack below = sqrt(at_least(square(s - first - second) - 4.0 * first * second, 1e-30));  // 2qm
      if (split_.is_square) below *= inverse_square_density(block, i, first);
      if (!first_is_fixed_ && !split_.is_square) below *= first_mass(sqrt(s)).inverse_density(first);
      if (!second_is_fixed_) below *= second_mass(sqrt(s), sqrt(first)).inverse_density(second);
      result.store(i, s / abs(below));
    }
  }

 private:
  /// ds/dm′ for the parent, and else |d cos θ/dθ′| over that of an isotropic decay.
  [[nodiscard]] pack inverse_square_density(const event_block& block, std::size_t i, pack s) const {
    using std::numbers::pi;
    if (others_ == 0)
      return 2 * pi * sqrt(at_least(s * (sqrt(s) - first_threshold_) * (first_limit_ - sqrt(s)), 1e-30));
    const pack cosine =
        helicity_cosine(block.total(split_.first, i), block.total(split_.second, i), block.total(others_, i));
    return 0.5 * pi * sqrt(at_least(1.0 - square(cosine), 1e-30));
  }

  phase_space_split split_;
  double first_threshold_;
  double second_threshold_;
  bool first_is_fixed_;
  bool second_is_fixed_;
  double fixed_mass_;  // 0 unless this is the parent's vertex
  double first_limit_;
  particle_set others_;
  mass_distribution outermost_;  // of its first daughter, whose range is then the same in every event
};

}  // namespace amp::detail
