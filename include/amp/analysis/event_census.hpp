// What `read` says of some events: their number, weights and masses. It keeps none of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/events/event_reader.hpp>
#include <amp/events/invariant.hpp>
#include <amp/report/table.hpp>

namespace amp::detail {

class event_census {
 public:
  std::vector<std::string> notes;

  static event_census of(const event_source& events, const reaction& process, std::size_t threads) {
    event_reader reader(events, process, {true, true, true});
    thread_team team(threads);
    event_census all(process);
    reader.read(team, [&](std::size_t /*worker*/, const event_chunk& chunk) -> commit_step {
      event_census own(process);
      own.add(chunk);
      return [&all, own] { all.add(own); };
    });
    all.has_ = reader.has();
    all.notes = reader.notes();
    return all;
  }

  [[nodiscard]] std::string text() const {
    const auto count = static_cast<double>(events_);
    table masses{
        "", fmt::format("{} events", events_), {"mass [GeV]", "expected", "mean", "spread", "least", "greatest"}};
    if (has_.weight || weight_ != count) masses.title += fmt::format(", whose weights sum to {:.8g}", weight_);
    if (has_.generator_density)
      masses.title += fmt::format(", or as Monte Carlo, over genPdf, to {:.8g}", simulated_weight_);
    if (has_.background) masses.title += ", with a background";
    for (std::size_t k = 0; k < masses_.size(); ++k) {
      const auto& [sum, squares, least, greatest] = masses_[k];
      const double expected = particle_at(k).mass;
      auto& row = masses.rows.emplace_back(1, std::string(particle_at(k).name));
      for (const double value :
           {expected, expected + sum / count, std::sqrt(std::abs(squares / count - square(sum / count))),
            expected + least, expected + greatest})
        row.push_back(fixed_point(value, 5));
    }
    return masses.text().substr(1);
  }

 private:
  /// Of a mass from its expected value.
  struct offsets {
    double sum = 0;
    double squares = 0;
    double least = HUGE_VAL;
    double greatest = -HUGE_VAL;

    void add(const offsets& more) {
      *this = {sum + more.sum, squares + more.squares, std::min(least, more.least), std::max(greatest, more.greatest)};
    }
  };

  explicit event_census(const reaction& process) : process_(&process), masses_(process.size() + 1) {}

  /// The parent comes last.
  [[nodiscard]] const particle_properties& particle_at(std::size_t k) const {
    return k < process_->size() ? process_->final_state[k] : process_->parent;
  }

  void add(const event_chunk& chunk) {
    for (const event_block& block : chunk.blocks) {
      for (std::size_t k = 0; k < masses_.size(); ++k) {
        const column found = invariant{k < process_->size() ? only_particle(k) : process_->all()}(block);
        offsets own;
        for (const double mass : std::span(found.lanes).first(block.size)) {
          const double offset = mass - particle_at(k).mass;
          own.add({offset, offset * offset, offset, offset});
        }
        masses_[k].add(own);
      }
      for (std::size_t lane = 0; lane < block.size; ++lane, ++events_) {
        weight_ += block.weight.lanes[lane];
        if (!chunk.generator_density.empty())
          simulated_weight_ += block.weight.lanes[lane] / chunk.generator_density[events_];
      }
    }
  }

  void add(const event_census& more) {
    events_ += more.events_;
    weight_ += more.weight_;
    simulated_weight_ += more.simulated_weight_;
    for (std::size_t k = 0; k < masses_.size(); ++k) masses_[k].add(more.masses_[k]);
  }

  const reaction* process_;
  std::vector<offsets> masses_;
  optional_columns has_;
  std::size_t events_ = 0;
  double weight_ = 0;
  double simulated_weight_ = 0;
};

}  // namespace amp::detail
