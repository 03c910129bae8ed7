// Accept-reject that never needs to know the maximum weight: see weight_envelope.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <amp/analysis/trials.hpp>
#include <amp/core/parallel.hpp>
#include <amp/events/event_source.hpp>

namespace amp::detail {

struct accepted_trials {
  std::vector<double> momenta;
  std::vector<envelope_hit> hits;

  void add(const trial_block& trials) {
    std::array<std::size_t, block_size + 1> passed{};  // listed without a branch, which would be a coin toss
    std::size_t count = 0;
    for (std::size_t lane = 0; lane < trials.events.size; ++lane) {
      passed[count] = lane;
      count += static_cast<std::size_t>(trials.heights.lanes[lane] < trials.weights.lanes[lane]);
    }
    momenta.resize(momenta.size() + 4 * trials.events.momenta.size() * count);
    auto next = momenta.end() - 4 * trials.events.momenta.size() * count;
    for (const std::size_t lane : std::span(passed).first(count)) {
      envelope_hit& hit = hits.emplace_back(envelope_hit{trials.layers[lane]->index, trials.weights.lanes[lane], {}});
      for (std::size_t d = 0; d < trials.within.size(); ++d)
        hit.within[d] = static_cast<float>(trials.within[d].lanes[lane]);
      for (const auto& p : trials.events.momenta) {
        for (const column* component : {&p.E, &p.px, &p.py, &p.pz}) *next++ = component->lanes[lane];
      }
    }
  }
};

/// Makes events in rounds. Within one the envelope stands still, so that the threads cannot change the events.
class unweighter {
 public:
  /// The target and the team outlive it.
  unweighter(phase_space_mixture mixture, const target_density& target, std::size_t wanted, std::uint64_t seed,
             random_purpose purpose, thread_team& team)
      : mixture_(std::move(mixture)),
        particles_((mixture_.maps().front().dimensions() + 4) / 3),
        wanted_(wanted),
        seed_(seed),
        purpose_(purpose),
        team_(&team),
        envelope_(first_envelope(target)),
        makers_(one_for_each<trial_maker>(team.size(), mixture_, target)) {
    momenta_.reserve(4 * particles_ * (wanted + wanted / 32 + 4 * trial_plan::batch));
  }

  /// on_progress(events) is called from one thread at a time.
  event_table run(const std::function<void(std::size_t)>& on_progress) && {
    for (double exposure = 0; size() < wanted_; envelope_.refine()) {
      std::vector<trial_layer> layers = envelope_.layers();
      const double step = next_exposure(exposure, layers);
      for (trial_layer& each : layers) each.exposure = step;
      fill(trial_plan(std::move(layers)), false, on_progress);
      envelope_.expose(step);
      exposure += step;
      while (!(layers = envelope_.raise()).empty()) fill(trial_plan(std::move(layers)), true, on_progress);
    }
    momenta_.resize(4 * particles_ * wanted_);
    return {.particles = particles_, .momenta = std::move(momenta_)};
  }

 private:
  [[nodiscard]] std::size_t size() const { return momenta_.size() / (4 * particles_); }

  /// A cell may miss a small part of one event, so their number grows only as the root of the sample's size.
  weight_envelope first_envelope(const target_density& target) {
    const double ceiling = tune_for_generation(mixture_, target, seed_);
    const auto evidence = static_cast<std::size_t>(std::max(100.0, std::sqrt(static_cast<double>(wanted_)) / 4));
    return {mixture_.shares, ceiling, 3 * particles_ - 7, evidence};
  }

  /// Of the next round: a share of that so far, but at least a batch of trials and no more than is needed.
  [[nodiscard]] double next_exposure(double so_far, const std::vector<trial_layer>& layers) const {
    const double of_batch = trial_plan::batch / trial_plan(layers).trials();
    if (size() == 0) return std::max(so_far, of_batch);
    const auto lacking = static_cast<double>(wanted_ - size());
    const double needed = so_far * (lacking + 3 * std::sqrt(lacking)) / static_cast<double>(size());
    return std::min(std::max(0.2 * so_far, 2 * of_batch), needed);
  }

  /// A batch comes cell by cell. Shuffled, its events are independent in their order too. Those of a layer that is
  /// filled in `is_late` belong anywhere among the earlier ones.
  void fill(const trial_plan& plan, bool is_late, const std::function<void(std::size_t)>& on_progress) {
    pipeline::run(*team_, [&, left = plan.batches()]() mutable -> parallel_step {
      if (left-- == 0) return {};
      return [&, index = batches_++](std::size_t worker) -> commit_step {
        random_stream random(seed_, purpose_, index);
        accepted_trials found;
        makers_[worker].make_batch(plan, random, [&](const trial_block& trials) { found.add(trials); });
        auto order = shuffled_order(found.hits.size(), random);
        return [&, random, found = std::move(found), order = std::move(order)]() mutable {
          for (const envelope_hit& hit : found.hits) envelope_.note(hit);
          for (const std::size_t e : order)
            keep(std::span(found.momenta).subspan(4 * particles_ * e, 4 * particles_), is_late, random);
          on_progress(std::min(size(), wanted_));
        };
      };
    });
  }

  void keep(std::span<const double> event, bool is_late, random_stream& random) {
    momenta_.insert(momenta_.end(), event.begin(), event.end());
    if (!is_late) return;
    const auto place = static_cast<std::size_t>(random.uniform() * static_cast<double>(size()));
    if (place + 1 < size())
      std::ranges::swap_ranges(std::span(momenta_).last(event.size()),
                               std::span(momenta_).subspan(event.size() * place));
  }

  phase_space_mixture mixture_;
  std::size_t particles_;
  std::size_t wanted_;
  std::uint64_t seed_;
  random_purpose purpose_;
  thread_team* team_;
  weight_envelope envelope_;
  std::vector<trial_maker> makers_;
  std::uint64_t batches_ = 0;
  std::vector<double> momenta_;
};

}  // namespace amp::detail
