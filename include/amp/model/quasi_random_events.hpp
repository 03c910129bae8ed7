// Weighted events that represent flat phase space far more evenly than random ones do. Every map of a model's mixture
// gets the same Sobol points, under a random digital shift.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <amp/core/random.hpp>
#include <amp/core/sobol.hpp>
#include <amp/model/mixture.hpp>

namespace amp::detail {

class quasi_random_events {
 public:
  /// Each replica has shifts of its own.
  quasi_random_events(phase_space_mixture mixture, random_stream random, std::size_t replicas = 1)
      : mixture_(std::move(mixture)) {
    for (std::size_t d = 0; d < mixture_.maps().front().dimensions(); ++d) sobol_.emplace_back(d);
    shifts_.resize(replicas * events_per_point() * sobol_.size());
    for (auto& shift : shifts_) shift = random.bits();
  }

  [[nodiscard]] std::size_t events_per_point() const { return mixture_.maps().size(); }

  /// The events of `count` points from number `first` on. Both are multiples of block_size.
  void for_each_block(std::size_t first, std::size_t count, const std::function<void(const event_block&)>& use,
                      std::size_t replica = 0) const {
    std::vector<std::array<std::uint64_t, block_size>> points(sobol_.size());
    std::vector<column> uniforms(sobol_.size());
    std::vector<column> densities;
    event_block block{.momenta = {}, .size = block_size};
    for (std::size_t start = first; start < first + count; start += block_size) {
      for (std::size_t d = 0; d < sobol_.size(); ++d) sobol_[d].fill(start, points[d]);
      const std::uint64_t* shift = &shifts_[replica * events_per_point() * sobol_.size()];
      for (const auto& map : mixture_.maps()) {
        for (std::size_t d = 0; d < sobol_.size(); ++d) {
          std::ranges::transform(points[d], uniforms[d].lanes.begin(),
                                 [by = *shift++](std::uint64_t x) { return random_stream::to_unit_interval(x ^ by); });
        }
        map.fill(uniforms, block);
        mixture_.weigh(block, densities);
        use(block);
      }
    }
  }

 private:
  phase_space_mixture mixture_;
  std::vector<sobol_coordinate> sobol_;
  std::vector<std::uint64_t> shifts_;
};

}  // namespace amp::detail
