// A source hands its events over chunk by chunk, so that a large sample never has to be in memory at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/kinematics/event_block.hpp>
#include <amp/kinematics/reaction.hpp>

namespace amp {
namespace detail {

/// The columns beside the momenta: those that a reader wants, or those that a stream has.
struct optional_columns {
  bool weight = false;
  bool background = false;
};

/// Decodes one chunk. Several may run at once.
using chunk_filler = std::function<void(event_chunk&)>;

struct event_stream {
  optional_columns has;
  /// Takes the next chunk_size events, or fewer at the end, with as little work as it can. Empty after the last.
  std::function<chunk_filler()> next;
};

}  // namespace detail

/// Made by event_file and event_arrays, or from an event_table.
struct event_source {
  std::string name;
  std::function<detail::event_stream(const reaction&, detail::optional_columns wanted)> open;
};

/// Events in the caller's memory, which must outlive the source. `momenta` holds (E, px, py, pz) of each particle of
/// each event in turn. `weights` and `background` are empty, or have one number an event.
inline event_source event_arrays(std::span<const double> momenta, std::span<const double> weights = {},
                                 std::span<const double> background = {}) {
  const auto open = [=](const reaction& process, detail::optional_columns wanted) {
    const std::size_t particles = process.size();
    const std::size_t events = momenta.size() / (4 * particles);
    if (momenta.size() % (4 * particles) != 0 || (!weights.empty() && weights.size() != events) ||
        (!background.empty() && background.size() != events)) {
      throw input_error("events in memory: each event of " + process.text() + " needs " +
                        std::to_string(4 * particles) + " momentum components, and one weight or background if any");
    }
    const detail::optional_columns has{.weight = wanted.weight && !weights.empty(),
                                       .background = wanted.background && !background.empty()};
    const auto fill = [=](std::size_t first, detail::event_chunk& chunk) {
      chunk.resize(std::min(detail::chunk_size, events - first), particles);
      std::size_t event = first;
      for (auto& block : chunk.blocks) {
        for (std::size_t lane = 0; lane < block.size; ++lane, ++event) {
          for (std::size_t k = 0; k < particles; ++k) {
            for (std::size_t mu = 0; mu < 4; ++mu) {
              block.momenta[k][mu].lanes[lane] = momenta[4 * (event * particles + k) + mu];
            }
          }
          if (has.weight) block.weight.lanes[lane] = weights[event];
          if (has.background) block.background.lanes[lane] = background[event];
          chunk.rows[event - first] = event + 1;
        }
      }
    };
    auto next = [fill, events, taken = std::size_t{0}]() mutable -> detail::chunk_filler {
      if (taken >= events) return {};
      return std::bind_front(fill, std::exchange(taken, taken + detail::chunk_size));
    };
    return detail::event_stream{.has = has, .next = next};
  };
  return {.name = "events in memory", .open = open};
}

/// Events that own their memory, laid out as for event_arrays.
struct event_table {
  std::size_t particles = 0;
  std::vector<double> momenta = {};
  std::vector<double> weights = {};
  std::vector<double> background = {};

  [[nodiscard]] std::size_t size() const { return particles == 0 ? 0 : momenta.size() / (4 * particles); }

  [[nodiscard]] four_vector<double> momentum(std::size_t event, std::size_t particle) const {
    const double* p = &momenta[4 * (event * particles + particle)];
    return {p[0], p[1], p[2], p[3]};
  }

  /// A named table is read in place, and must outlive the source.
  operator event_source() const& { return event_arrays(momenta, weights, background); }

  /// A temporary table moves into the source.
  operator event_source() && {
    const auto kept = std::make_shared<const event_table>(std::move(*this));
    const event_source view = *kept;
    return {.name = view.name, .open = [kept, view](const reaction& process, detail::optional_columns wanted) {
              return view.open(process, wanted);
            }};
  }
};

}  // namespace amp
