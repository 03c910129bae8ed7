// The events at which a floating function is compared with its snapshots. They show every component's peaks.
//
// With spin it is enough to compare the radial functions, since no parameter changes the angular ones. Functions that
// differ only in those are twins, and just the first of them is evaluated.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <vector>

#include <amp/amplitude/spread_sample.hpp>

namespace amp::detail {

class snapshot_nodes {
 public:
  static constexpr std::size_t most_blocks = 16;

  snapshot_nodes(const amplitude_basis& basis, event_cache events, const bound_factors& shapes)
      : basis_(&basis), parts_(basis.layout().entries.size()) {
    events.processes = {};
    const spread_sample spread = spread_of(events, basis, shapes);
    const std::size_t stride = (spread.events.blocks.size() + most_blocks - 1) / most_blocks;
    events_.memory = spread.events.memory;
    for (std::size_t b = 0; b < spread.events.blocks.size(); b += stride) {
      const cached_block& block = events_.blocks.emplace_back(spread.events.blocks[b]);
      for (std::size_t lane = 0; lane < block_size; ++lane)
        scales_.push_back(std::sqrt(std::abs(block.weight->lanes[lane]) / spread.chances[b * block_size + lane]));
    }
    if (const spin_basis* spin = basis.spin()) {
      for (const auto& part : spin->summands(derivative_order::hessian)) parts_[part.function].push_back(part.radial);
    } else {
      for (std::size_t c = 0; c < parts_.size(); ++c) parts_[c] = {c};
    }
    first_twins_ = mapped(parts_, [&](const auto& own) { return index_in(parts_, own); });
  }

  /// Each function at each event, and with spin in each ordering. Their scales make a sum over them an estimate of that
  /// over all events. Those that are fixed or a later twin are empty.
  [[nodiscard]] std::vector<complex_vector> functions(const bound_factors& shapes) const {
    std::vector<complex_vector> all(basis_->layout().size(shapes.order));
    for (std::size_t c = 0; c < all.size(); ++c) {
      if (floats(c) && first_twins_[c] == c) all[c].resize(scales_.size() * parts_[c].size());
    }
    product_basis::workspace scratch(basis_->products());
    for (std::size_t first = 0; const cached_block& block : events_.blocks) {
      const function_columns products = basis_->products().functions(shapes, block, scratch);
      for (std::size_t c = 0; c < all.size(); ++c) {
        for (std::size_t part = 0; !all[c].empty() && part < parts_[c].size(); ++part) {
          const auto& [re, im] = *products[parts_[c][part]];
          std::complex<double>* rows = &all[c][part * scales_.size() + first];
          for (std::size_t lane = 0; lane < block_size; ++lane)
            rows[lane] = scales_[first + lane] * std::complex(re.lanes[lane], im.lanes[lane]);
        }
      }
      first += block_size;
    }
    return all;
  }

  [[nodiscard]] bool floats(std::size_t function) const {
    const jet_layout& layout = basis_->layout();
    return !layout.jets[layout.entries[function].quantity].parameters.empty();
  }

  /// It is the function itself if there is no earlier one.
  [[nodiscard]] std::size_t first_twin(std::size_t function) const { return first_twins_[function]; }

 private:
  const amplitude_basis* basis_;
  event_cache events_;
  real_vector scales_;
  std::vector<std::vector<std::size_t>> parts_;  // of each function, among those of the basis's products
  std::vector<std::size_t> first_twins_;
};

}  // namespace amp::detail
