// Floating factors at events that no node_grid serves: with spin, in pairs, beside further columns, or where one term
// floats in several masses. Each factor of one mass is a polynomial of its own, and so is each of its derivatives. So
// it costs the same whatever it is. The plain formulas are left as they are, since they cost less than that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <amp/amplitude/factor_grid.hpp>
#include <amp/amplitude/plain_factors.hpp>

namespace amp::detail {

/// The jets of some factors of a set, at some parameters.
class factor_polynomials final : public factor_stand_in {
 public:
  /// Where a function goes among the set's jets, and whose it is.
  struct target {
    std::size_t jet;
    std::size_t factor;
  };

  /// `kept` has the kept column of each of the functions' masses.
  factor_polynomials(piecewise_functions functions, std::vector<target> targets, std::vector<std::size_t> kept)
      : functions_(std::move(functions)), targets_(std::move(targets)), kept_(std::move(kept)) {}

  [[nodiscard]] bool serves(std::size_t factor) const override { return contains(targets_, factor, &target::factor); }

  [[nodiscard]] bool covers(const column* kept) const override {
    for (std::size_t m = 0; m < kept_.size(); ++m) {
      const auto [low, high] = std::ranges::minmax(kept[kept_[m]].lanes);
      if (!functions_.panel_sets[m].covers(low, high)) return false;
    }
    return true;
  }

  [[gnu::flatten]] void run(const column* kept, complex_column* jets, scale_columns scales) const override {
    panel_positions at;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t m = 0; m < kept_.size(); ++m) {
      functions_.panel_sets[m].locate(kept[kept_[m]], at);
      for (std::size_t c = 0; c < functions_.masses.size(); ++c) {
        if (functions_.masses[c] != m) continue;
        const std::optional<std::size_t> scale = scales[targets_[c].factor];
        for (std::size_t i = 0; i < packs_per_block; ++i) {
          const complex<pack> value = at.values(functions_.polynomials[c].data(), i);
          jets[targets_[c].jet].store(i, scale ? value * kept[*scale].load(i) : value);
        }
      }
    }
  }

 private:
  piecewise_functions functions_;
  std::vector<target> targets_;
  std::vector<std::size_t> kept_;
};

/// Copies adapt independently.
class factor_interpolator {
 public:
  explicit factor_interpolator(const factor_set& shapes) : all_(&shapes) {
    std::vector<model_factor> costly;
    for (std::size_t f = 0; const model_factor& factor : shapes.factors()) {
      if (factor_grid::mass_of(factor, shapes) && !is_plain(factor)) {
        costly.push_back(factor);
        chosen_.push_back(f);
      }
      ++f;
    }
    own_ = std::make_shared<const factor_set>(std::move(costly), shapes.floating());
  }

  [[nodiscard]] bool has_factors() const { return !chosen_.empty(); }

  /// Null where no panels follow them. `ranges` are by the whole set's masses, and the rest is as in factor_set::bind.
  std::shared_ptr<const factor_stand_in> at(const mass_ranges& ranges, std::span<const double> values,
                                            derivative_order order, const held_widths& held) {
    const auto kept = mapped(own_->masses(), [&](particle_set mass) { return index_in(all_->masses(), mass); });
    mass_ranges own_ranges;
    own_ranges.each = entries_at(ranges.each, kept);
    auto functions = grid_.follow(*own_, own_ranges, own_->bind(values, order, held));
    if (!functions) return nullptr;
    auto targets = mapped(own_->layout().entries, [&](const jet_layout::entry& entry) {
      const std::size_t f = chosen_[entry.quantity];
      return factor_polynomials::target{all_->layout().jets[f].indices.at(entry.by), f};
    });
    return std::make_shared<const factor_polynomials>(*std::move(functions), std::move(targets), kept);
  }

 private:
  const factor_set* all_;
  std::shared_ptr<const factor_set> own_;
  std::vector<std::size_t> chosen_;
  moving_grid grid_{1e-8};
};

}  // namespace amp::detail
