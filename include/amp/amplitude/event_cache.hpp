// A sample as the likelihood reads it: the stored and kinematic columns of a basis, block by block.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/amplitude/event_identity.hpp>
#include <amp/core/column_arena.hpp>
#include <amp/core/functions.hpp>
#include <amp/events/event_reader.hpp>
#include <amp/model/block_evaluator.hpp>
#include <amp/model/expansion.hpp>

namespace amp::detail {

struct cached_block : stored_block {
  const column* weight = nullptr;       ///< None if every lane has weight 1.
  const column* background = nullptr;   ///< None if it is 1.
  const column* identity = nullptr;     ///< Not of data: see event_identity.hpp.
  std::span<const column> inputs = {};  ///< See block_inputs.
};

struct weight_totals {
  std::size_t events = 0;
  double weight = 0;           ///< Σ w
  double squared_weight = 0;   ///< Σ w²
  double background = 0;       ///< Σ w B
  double negative_weight = 0;  ///< Σ min(w, 0)
  double least_background = HUGE_VAL;
  double greatest_background = 0;

  weight_totals() = default;
  explicit weight_totals(const event_chunk& chunk) : events(chunk.size()) {
    std::array<pack, 4> sums{};
    column least = chunk.blocks[0].background;
    column greatest = least;
    for (const auto& block : chunk.blocks) {
      for (std::size_t i = 0; i < packs_per_block; ++i) {
        const pack w = block.weight.load(i);
        least.store(i, min(least.load(i), block.background.load(i)));
        greatest.store(i, max(greatest.load(i), block.background.load(i)));
        sums = {sums[0] + w, sums[1] + w * w, sums[2] + w * block.background.load(i), sums[3] + min(w, 0.0)};
      }
    }
    least_background = std::ranges::min(least.lanes);
    greatest_background = std::ranges::max(greatest.lanes);
    weight = lane_sum(sums[0]);
    squared_weight = lane_sum(sums[1]);
    background = lane_sum(sums[2]);
    negative_weight = lane_sum(sums[3]);
  }

  bool operator==(const weight_totals&) const = default;

  /// As many unweighted events would have the same relative error.
  [[nodiscard]] double effective_events() const { return weight * weight / squared_weight; }

  [[nodiscard]] weight_totals added_over(const process_group& processes) const {
    return processes.added(std::vector{*this}).front();
  }

  weight_totals& operator+=(const weight_totals& other) {
    events += other.events;
    weight += other.weight;
    squared_weight += other.squared_weight;
    background += other.background;
    negative_weight += other.negative_weight;
    least_background = std::min(least_background, other.least_background);
    greatest_background = std::max(greatest_background, other.greatest_background);
    return *this;
  }
};

/// The least and the greatest square of each mass that floating factors read.
struct mass_ranges {
  std::vector<std::pair<double, double>> each = {};

  mass_ranges() = default;
  mass_ranges(std::span<const cached_block> blocks, std::size_t masses) {
    for (std::size_t m = 0; m < masses; ++m) {
      pack lowest = HUGE_VAL;
      pack highest = -HUGE_VAL;
      for (const cached_block& block : blocks) {
        for (std::size_t i = 0; i < packs_per_block; ++i) {
          lowest = min(block.kinematics[m].load(i), lowest);
          highest = max(block.kinematics[m].load(i), highest);
        }
      }
      each.emplace_back(std::ranges::min(lanes_of(lowest)), std::ranges::max(lanes_of(highest)));
    }
  }

  mass_ranges& operator+=(const mass_ranges& other) {
    if (each.empty()) return *this = other;
    for (std::size_t m = 0; m < other.each.size(); ++m)
      each[m] = {std::min(each[m].first, other.each[m].first), std::max(each[m].second, other.each[m].second)};
    return *this;
  }
};

class device_queue;
struct resident_columns;
class angular_table;

/// What is made of a cache for one owner, when it is first needed. A copy of the cache is made to be changed, and so
/// starts without it.
template <class Owner, class Form>
class other_form {
 public:
  other_form() = default;
  other_form(const other_form& /*other*/) {}
  other_form& operator=(const other_form& other) {
    if (&other != this) owner_ = nullptr;
    return *this;
  }
  ~other_form() = default;

  /// Several threads may call it.
  std::shared_ptr<const Form> of(const Owner& owner, const std::invocable auto& make) const {
    const std::scoped_lock lock(mutex_);
    if (owner_ != owner) std::tie(form_, owner_) = std::pair(make(), owner);
    return form_;
  }

 private:
  mutable std::mutex mutex_;
  mutable Owner owner_ = nullptr;
  mutable std::shared_ptr<const Form> form_;
};

struct event_cache {
  std::vector<cached_block> blocks;
  weight_totals totals;  ///< Of all the processes' blocks.
  std::vector<std::shared_ptr<column_arena>> memory;
  process_group processes = {};  ///< With several, the blocks are the share of one.
  double scale = 1;              ///< The events that each cached one stands for.
  mass_ranges ranges = {};
  other_form<std::shared_ptr<device_queue>, resident_columns> on_device = {};
  other_form<const spin_basis*, angular_table> tabulated = {};

  /// About so many events, in evenly spaced blocks that stand for all. `offset` chooses which.
  [[nodiscard]] event_cache subsampled(std::size_t events, std::size_t offset) const {
    std::size_t stride = std::max<std::size_t>(totals.events / std::max(events, 4 * block_size), 1);
    if (!processes.is_alone()) stride = std::clamp<std::size_t>(blocks.size() / 4, 1, stride);  // many small shares
    if (stride == 1 || blocks.size() < 4 * stride) return *this;
    event_cache some{{}, totals, memory, processes, 1, ranges};
    for (std::size_t b = offset % stride; b < blocks.size(); b += stride) some.blocks.push_back(blocks[b]);
    some.scale = static_cast<double>(blocks.size()) / static_cast<double>(some.blocks.size());
    return some;
  }
};

/// Throws unless every component is finite on block b of a chunk.
inline void require_finite(function_columns functions, const model_expansion& expansion, const amplitude_model& model,
                           const event_chunk& chunk, std::size_t b) {
  for (std::size_t k = 0; k < expansion.components(); ++k) {
    if (const auto lane = first_not_finite(*functions[k])) {
      const auto& term = model.structure().terms[expansion.terms[expansion.term_of_component[k]]];
      throw error_at_row(chunk.source, chunk.rows[b * block_size + *lane],
                         "the term '" + term.name + "' is not finite");
    }
  }
}

inline event_cache cache_events(event_reader& reader, const model_expansion& expansion, const amplitude_model& model,
                                thread_team& team, bool with_identities) {
  const amplitude_basis& basis = expansion.basis;
  const auto arena = std::make_shared<column_arena>();
  const auto shapes = basis.shapes().bind(model.values(), derivative_order::value);
  auto scratch = one_for_each<amplitude_basis::workspace>(team.size(), basis);
  event_cache cache{{}, {}, {arena}, reader.processes()};
  reader.read(team, [&](std::size_t worker, const event_chunk& chunk) -> commit_step {
    const std::size_t count = chunk.blocks.size();
    stored_block next{arena->allocate<complex_column>(count * basis.stored_columns()),
                      arena->allocate<column>(count * basis.kinematic_columns())};
    const auto keep = [&](const column& values) { return &(*arena->allocate<column>(1) = values); };
    std::vector<cached_block> blocks;
    for (const auto& block : chunk.blocks) {
      basis.store(block, next, scratch[worker]);
      require_finite(basis.functions(shapes, next, scratch[worker]), expansion, model, chunk, blocks.size());
      const bool weighted = std::ranges::any_of(block.weight.lanes, [](double w) { return w != 1; });
      blocks.push_back({next, weighted ? keep(block.weight) : nullptr,
                        reader.has().background ? keep(block.background) : nullptr,
                        with_identities ? keep(identities_of(block)) : nullptr});
      if (const std::size_t inputs = reader.inputs.count; inputs > 0) {
        auto* own = arena->allocate<column>(inputs);
        reader.inputs.fill(block, own);
        blocks.back().inputs = {own, inputs};
      }
      next.stored += basis.stored_columns();
      next.kinematics += basis.kinematic_columns();
    }
    const mass_ranges ranges(blocks, basis.shapes().masses().size());
    return [&cache, blocks = std::move(blocks), totals = weight_totals(chunk), ranges] {
      cache.ranges += ranges;
      cache.blocks.insert(cache.blocks.end(), blocks.begin(), blocks.end());
      cache.totals += totals;
    };
  });
  cache.totals = cache.totals.added_over(cache.processes);
  return cache;
}

/// The cache that the same events would have in `fixed_basis`, which has every shape fixed as in `shapes`.
inline event_cache with_shapes_fixed(const event_cache& source, const amplitude_basis& basis,
                                     const bound_factors& shapes, const amplitude_basis& fixed_basis) {
  event_cache fixed = source;
  const auto& pieces = fixed_basis.products().pieces();
  const bool is_shared = contains(pieces, true, &product_basis::piece::repeats_column);
  const auto& arena = fixed.memory.emplace_back(std::make_shared<column_arena>());
  amplitude_basis::workspace scratch(basis);
  for (auto& block : fixed.blocks) {
    const auto functions = basis.with_shapes_fixed(shapes, block, scratch);
    auto* stored = arena->allocate<complex_column>(fixed_basis.stored_columns());
    for (std::size_t k = 0; k < functions.size(); ++k) stored[is_shared ? pieces[k].column : k] = *functions[k];
    block.stored = stored;
  }
  return fixed;
}

/// The cache of just these components of a basis without floating shapes.
inline event_cache of_components(event_cache events, const std::vector<std::size_t>& components) {
  const auto& arena = events.memory.emplace_back(std::make_shared<column_arena>());
  for (auto& block : events.blocks) {
    auto* stored = arena->allocate<complex_column>(components.size());
    std::ranges::transform(components, stored, [&](std::size_t k) { return block.stored[k]; });
    block.stored = stored;
  }
  return events;
}

}  // namespace amp::detail
