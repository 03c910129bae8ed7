// Draws events of a Monte Carlo sample by their weights, from all of it or from a random half.
//
// It is Walker's alias method (ACM Trans. Math. Softw. 3 (1977) 253). Boost has that too, but a draw from a large
// sample then waits for memory twice. Here all that a draw needs is in one slot, which is fetched ahead.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <amp/amplitude/event_identity.hpp>
#include <amp/core/linear_algebra.hpp>

namespace amp::detail {

/// It says which halves an event is in.
inline std::uint32_t ticket_of(double identity) { return static_cast<std::uint32_t>(0x1p32 * lot_of(identity, 1)); }

/// The half 0 stands for the whole.
inline bool is_in_half(std::uint32_t ticket, std::uint64_t half) { return (ticket * half) >> 63U == 0; }

struct lottery_slot {
  std::uint32_t threshold;  ///< The chance of its own event, in units of 2⁻³². The rest goes to the alias.
  std::uint32_t alias;
  std::array<std::uint32_t, 2> tickets;  ///< Of those two.
};

class event_lottery {
 public:
  /// Without identities every half is the whole. Weights that are all 0 count as equal.
  event_lottery(real_span weights, real_span identities) : slots_(weights.size()) {
    const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(weights.size());
    real_vector left;
    std::array<std::vector<std::uint32_t>, 2> by_size;  // below the mean, and the others
    for (std::uint32_t e = 0; e < weights.size(); ++e) {
      const std::uint32_t ticket = identities.empty() ? 0 : ticket_of(identities[e]);
      slots_[e] = {UINT32_MAX, e, {ticket, ticket}};
      by_size[left.emplace_back(mean > 0 ? weights[e] / mean : 1) < 1 ? 0 : 1].push_back(e);
    }
    for (auto& [light, heavy] = by_size; !light.empty() && !heavy.empty();) {
      const std::uint32_t e = light.back();
      const std::uint32_t alias = heavy.back();
      slots_[e] = {
          static_cast<std::uint32_t>(0x1p32 * left[e]), alias, {slots_[e].tickets[0], slots_[alias].tickets[0]}};
      light.pop_back();
      left[alias] = (left[alias] + left[e]) - 1;
      if (left[alias] >= 1) continue;
      heavy.pop_back();
      light.push_back(alias);
    }
  }

  /// The draws of one toy. The lottery and the stream outlive it.
  class drawer {
   public:
    drawer(const event_lottery& lottery, random_stream& random, std::uint64_t half)
        : slots_(lottery.slots_), random_(&random), half_(half) {}

    std::size_t operator()() {
      constexpr int most_batches = 4;  // a half of a few events may be empty
      for (int batch = 1; count_ == 0; ++batch) refill(batch < most_batches ? half_ : 0);
      return ready_[--count_];
    }

   private:
    void refill(std::uint64_t half) {
      for (std::size_t& index : ready_) {
        index = static_cast<std::size_t>(random_->uniform() * static_cast<double>(slots_.size()));
        __builtin_prefetch(&slots_[index]);
      }
      for (const std::size_t index : ready_) {
        const auto& [threshold, alias, tickets] = slots_[index];
        const std::size_t which = random_->bits() >> 32U < threshold ? 0 : 1;
        ready_[count_] = std::array<std::size_t, 2>{index, alias}[which];
        count_ += is_in_half(tickets[which], half) ? 1 : 0;
      }
    }

    std::span<const lottery_slot> slots_;
    random_stream* random_;
    std::uint64_t half_;
    std::array<std::size_t, 64> ready_{};
    std::size_t count_ = 0;
  };

 private:
  std::vector<lottery_slot> slots_;
};

}  // namespace amp::detail
