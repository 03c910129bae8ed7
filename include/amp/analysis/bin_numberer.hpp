// The signed number of an event's bin (phase_bins.hpp).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <amp/analysis/phase_bins.hpp>
#include <amp/core/complex.hpp>
#include <amp/model/flavours.hpp>

namespace amp::detail {

class bin_numberer {
 public:
  bin_numberer(const amplitude_model& model, const phase_binning& binning)
      : count_(static_cast<double>(binning.count)) {
    require_self_conjugate(model);
    indices_ = conjugate_indices(model.process()).value();
    if (binning.count < 1 || binning.count > 1000) throw input_error("a binning has from 1 to 1000 pairs of bins");
    if (binning.numbers) numbers_ = binning.numbers.bind(model.process(), /*as_labels=*/true);
    if (indices_.size() != 3) return;
    const auto& final_state = model.process().final_state;
    std::size_t first = 0;
    while (first < 3 && indices_[first] == first) ++first;
    if (first == 3) throw input_error("each event of " + model.process().text() + " is its own mirror image");
    const std::size_t positive = final_state[first].charge < 0 ? indices_[first] : first;
    const particle_set third = only_particle(3 - first - indices_[first]);
    halves_ = {third | only_particle(indices_[positive]), third | only_particle(positive)};
  }

  /// With A and Ā at the events.
  column operator()(const event_block& block, const complex_column& own, const complex_column& other) const {
    column sides{};
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      sides.store(i, halves_ ? mass2(block.total(halves_->second, i)) - mass2(block.total(halves_->first, i))
                             : norm(own.load(i)) - norm(other.load(i)));
    }
    return numbers_ ? users_bins(block, sides) : equal_phase_bins(own, other, sides);
  }

 private:
  [[nodiscard]] column equal_phase_bins(const complex_column& own, const complex_column& other,
                                        const column& sides) const {
    column bins{};
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const complex<pack> product = own.load(i) * conj(other.load(i));
      bins.store(i, atan2(product.im, product.re) * (count_ / (2 * std::numbers::pi)));
    }
    for (std::size_t lane = 0; lane < block_size; ++lane) {
      const double sign = sides.lanes[lane] > 0 ? 1 : -1;
      bins.lanes[lane] = sign * (1 + std::fmod(std::round(sign * bins.lanes[lane]) + count_, count_));
    }
    return bins;
  }

  [[nodiscard]] column users_bins(const event_block& block, const column& sides) const {
    event_block image = block;
    for (std::size_t k = 0; k < indices_.size(); ++k) {
      for (std::size_t i = 0; i < packs_per_block; ++i) {
        const four_vector<pack> p = load(block.momenta[indices_[k]], i);
        store(image.momenta[k], i, {p.E, -p.px, -p.py, -p.pz});
      }
    }
    column bins = numbers_(block);
    const column of_image = numbers_(image);
    for (std::size_t lane = 0; lane < block.size; ++lane) {
      const double here = std::max(bins.lanes[lane], 0.0);
      const double there = std::max(of_image.lanes[lane], 0.0);
      for (const double bin : {here, there}) {
        if (bin != std::floor(bin) || bin > count_)
          throw input_error(fmt::format("the binning gives {}, and its bins are numbered from 1 to {}", bin, count_));
      }
      bins.lanes[lane] = there == 0 || (here > 0 && sides.lanes[lane] > 0) ? here : -there;
    }
    return bins;
  }

  exchange indices_;
  double count_;
  event_function::bound numbers_;
  // The lighter and the heavier pair in the positive half.
  std::optional<std::pair<particle_set, particle_set>> halves_;
};

}  // namespace amp::detail
