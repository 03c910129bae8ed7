// A source hands its events over chunk by chunk, so that a large sample never has to be in memory at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/data_table.hpp>
#include <amp/core/indexing.hpp>
#include <amp/core/process_group.hpp>
#include <amp/physics/event_block.hpp>
#include <amp/physics/reaction.hpp>

namespace amp {
namespace detail {

/// The columns beside the momenta: those that a reader wants, or those that a stream has.
struct optional_columns {
  bool weight = false;
  bool background = false;
  bool generator_density = false;       ///< AmpGen's genPdf: see as_monte_carlo.
  std::vector<std::string> named = {};  ///< Any others. A source that lacks one is an error, unless it may.
  bool may_lack_named = false;
  bool is_from_b = false;  ///< The parent is the D of a B± decay, so the B's charge tells its flavour.
};

/// The part of phase space that a source's cut has left.
struct cut_region {
  std::function<column(const event_block&)> passes = {};  ///< 1 inside and 0 outside. Null for all of it.
  bool depends_on_columns = false;                        ///< The cut also removes a part that this does not tell.
  std::vector<std::string> columns = {};                  ///< The named ones that it reads.
};

/// Columns that are made of each block of events, and cached with it.
struct block_inputs {
  std::size_t count = 0;
  std::function<void(const event_block&, column* out)> fill = {};
};

/// Decodes one chunk. Several may run at once.
using chunk_filler = std::function<void(event_chunk&)>;

/// One of `count` parts of some events. Together the parts have each event once.
struct event_share {
  std::size_t index = 0;
  std::size_t count = 1;

  [[nodiscard]] bool has(std::size_t chunk) const { return chunk % count == index; }
};

struct event_stream {
  optional_columns has;
  /// Takes the next chunk_size events, or fewer at the end, with as little work as it can. Empty after the last.
  std::function<chunk_filler()> next;
  std::vector<std::string> labels = {};  ///< What the source calls its particles, in the order in which they are taken.
  std::vector<std::string> notes = {};   ///< For the user.
  bool is_folded = false;                ///< Events of the conjugate decay were turned into events of this one.
  bool was_checked = false;              ///< It has been read before, and its notes say what was found.
  /// Called before `next`, it makes that pass over the other shares. Only tables have it.
  std::function<void(event_share)> keep_to = {};
  bool drops_bad_events = false;
  cut_region region = {};
  std::string cut = {};                                   ///< For the message if no event is left.
  bool has_conjugate_labels = false;                      ///< Its particles are called as those of the conjugate decay.
  std::function<void(const event_chunk&)> observer = {};  ///< Sees each checked chunk, from several threads at once.
  std::string square_pair = {};                           ///< Of a square Dalitz plot that its source is given in.
};

/// Events as arrays: see event_arrays. An optional column that is not wanted is empty.
struct event_spans {
  std::size_t particles;
  std::span<const double> momenta;
  std::span<const double> weights;
  std::span<const double> background;
  std::span<const std::size_t> rows = {};  ///< If empty, the events are numbered from 1.
  std::span<const double> generator_density = {};
  std::span<const char> is_conjugated = {};
  std::span<const data_column> named = {};
  /// If there are any, just these are taken, in this order. The weights and the rows then go by that order.
  std::span<const std::size_t> chosen = {};

  [[nodiscard]] std::size_t size() const { return chosen.empty() ? momenta.size() / (4 * particles) : chosen.size(); }

  void fill(std::size_t first, event_chunk& chunk) const {
    chunk.resize(std::min(chunk_size, size() - first), particles);
    std::iota(chunk.rows.begin(), chunk.rows.end(), first + 1);
    if (!rows.empty()) std::copy_n(&rows[first], chunk.size(), chunk.rows.begin());
    const auto copy = [&](const auto& from, std::size_t count, auto to) {
      if (chosen.empty()) return static_cast<void>(std::copy_n(&from[first], count, to));
      std::ranges::transform(chosen.subspan(first, count), to, [&](std::size_t e) { return from[e]; });
    };
    if (!generator_density.empty()) {
      chunk.generator_density.resize(chunk.size());
      copy(generator_density, chunk.size(), chunk.generator_density.begin());
    }
    if (!is_conjugated.empty()) {
      chunk.is_conjugated.resize(chunk.size());
      copy(is_conjugated, chunk.size(), chunk.is_conjugated.begin());
    }
    for (auto& block : chunk.blocks) {
      fill_momenta(first, block);
      if (!weights.empty()) std::copy_n(&weights[first], block.size, block.weight.lanes.begin());
      if (!background.empty()) copy(background, block.size, block.background.lanes.begin());
      for (const auto& [name, values] : named)
        copy(values, block.size, block.named.emplace_back(named_column{name}).values.lanes.begin());
      first += block.size;
    }
  }

  void fill_momenta(std::size_t first, event_block& block) const {
    constexpr std::size_t ahead = 24;
    const auto event = [&](std::size_t k) { return &momenta[4 * particles * (chosen.empty() ? k : chosen[k])]; };
    for (std::size_t lane = 0, last = size() - 1; lane < block.size; ++lane) {
      const double* later = event(std::min(first + lane + ahead, last));
      const double* next = event(first + lane);
      for (auto& p : block.momenta) {
        __builtin_prefetch(std::exchange(later, later + 4));
        p.E.lanes[lane] = *next++;
        p.px.lanes[lane] = *next++;
        p.py.lanes[lane] = *next++;
        p.pz.lanes[lane] = *next++;
      }
      __builtin_prefetch(later - 1);
    }
  }

  [[nodiscard]] event_stream stream(const optional_columns& wanted) const {
    event_spans spans = *this;
    if (!wanted.weight) spans.weights = {};
    if (!wanted.background) spans.background = {};
    if (!wanted.generator_density) spans.generator_density = {};
    auto next = [spans, taken = std::size_t{0}]() mutable -> chunk_filler {
      if (taken >= spans.size()) return {};
      return [spans, first = std::exchange(taken, taken + chunk_size)](auto& chunk) { spans.fill(first, chunk); };
    };
    optional_columns has{!spans.weights.empty(), !spans.background.empty(), !spans.generator_density.empty()};
    for (const data_column& each : named) has.named.push_back(each.name);
    return {.has = has, .next = next};
  }
};

struct loaded_events;

}  // namespace detail

/// Made by event_file and event_arrays, or from an event_table.
struct event_source {
  std::string name;
  std::function<detail::event_stream(const reaction&, const detail::optional_columns& wanted)> open;
  std::shared_ptr<const detail::loaded_events> loaded = {};  ///< Set once the events are read and checked: see `load`.
  process_group processes = {};      ///< With several, each gets only its own share of the events.
  bool refuses_repeats = false;      ///< See repeat_watch.hpp.
  bool may_cut_phase_space = false;  ///< Its streams may have a `region`.

  /// The same source with another way to open it.
  [[nodiscard]] event_source opened_by(decltype(open) other) const {
    return {name, std::move(other), {}, processes, refuses_repeats, may_cut_phase_space};
  }
};

namespace detail {

/// The same events, of which each process gets a share.
inline event_source shared_among(const process_group& processes, const event_source& source) {
  if (processes.is_alone() || !source.open || !source.processes.is_alone()) return source;
  const event_share share{processes.rank(), processes.size()};
  const auto open = [whole = source.open, share](const reaction& process, const optional_columns& wanted) {
    event_stream stream = whole(process, wanted);
    if (stream.keep_to) {
      stream.keep_to(share);
      return stream;
    }
    stream.next = [next = stream.next, share, chunk = std::size_t{0}]() mutable {
      chunk_filler fill = next();
      while (fill && !share.has(chunk++)) fill = next();
      return fill;
    };
    return stream;
  };
  event_source own = source.opened_by(open);
  own.processes = processes;
  return own;
}

/// The same events, each with its weight over the density at which it was generated. Data keep their weights, since
/// their density is what is measured.
inline event_source as_monte_carlo(const event_source& source) {
  if (!source.open || source.loaded) return source;
  return source.opened_by([open = source.open](const reaction& process, optional_columns wanted) {
    wanted.generator_density = wanted.weight;
    event_stream stream = open(process, wanted);
    if (!std::exchange(stream.has.generator_density, false)) return stream;
    stream.has.weight = true;
    stream.next = [next = stream.next]() -> chunk_filler {
      chunk_filler fill = next();
      if (!fill) return {};
      return [fill = std::move(fill)](event_chunk& chunk) {
        fill(chunk);
        for (std::size_t e = 0; const double density : std::exchange(chunk.generator_density, {})) {
          if (!(density > 0))
            throw input_error(chunk.source + ", row " + std::to_string(chunk.rows[e]) +
                              ": genPdf is not positive; if it means nothing, give --mc-rename genPdf=_");
          chunk.blocks[e / block_size].weight.lanes[e % block_size] /= density;
          ++e;
        }
      };
    };
    return stream;
  });
}

}  // namespace detail

/// Events in the caller's memory, which must outlive the source. `momenta` holds (E, px, py, pz) of each particle of
/// each event in turn. `weights` and `background` are empty, or have one number an event.
inline event_source event_arrays(std::span<const double> momenta, std::span<const double> weights = {},
                                 std::span<const double> background = {}) {
  const auto open = [=](const reaction& process, const detail::optional_columns& wanted) {
    const std::size_t particles = process.size();
    const std::size_t events = momenta.size() / (4 * particles);
    if (momenta.size() % (4 * particles) != 0 || (!weights.empty() && weights.size() != events) ||
        (!background.empty() && background.size() != events)) {
      throw input_error("events in memory: each event of " + process.text() + " needs " +
                        std::to_string(4 * particles) + " momentum components, and one weight or background if any");
    }
    return detail::event_spans{particles, momenta, weights, background}.stream(wanted);
  };
  return {.name = "events in memory", .open = open};
}

/// A temporary vector would be gone before its events are read. Name it, or move it into an event_table.
template <class... Arrays>
  requires(std::same_as<std::remove_const_t<Arrays>, std::vector<double>> || ...)
event_source event_arrays(Arrays&&... temporary_vector) = delete;

/// Events that own their memory, laid out as for event_arrays.
struct event_table {
  std::size_t particles = 0;
  std::vector<double> momenta = {};
  std::vector<double> weights = {};
  std::vector<double> background = {};
  /// If the events were not generated flat, their density, as AmpGen's genPdf. It divides the weights of Monte Carlo.
  std::vector<double> generator_density = {};
  std::vector<data_column> columns = {};  ///< Any others, such as a decay time.

  /// One of those.
  [[nodiscard]] const std::vector<double>& operator[](const std::string& name) const {
    return detail::entry_named(name, "column", {&columns}).values;
  }

  [[nodiscard]] std::size_t size() const { return particles == 0 ? 0 : momenta.size() / (4 * particles); }

  [[nodiscard]] four_vector<double> momentum(std::size_t event, std::size_t particle) const {
    const double* p = &momenta[4 * (event * particles + particle)];
    return {p[0], p[1], p[2], p[3]};
  }

  /// A named table is read in place, and must outlive the source.
  operator event_source() const& {
    event_source arrays = event_arrays(momenta, weights, background);
    if (generator_density.empty() && columns.empty()) return arrays;
    for (const auto& [name, values] : columns) {
      if (values.size() != size()) throw input_error("events in memory: each needs one value of '" + name + "'");
    }
    if (!generator_density.empty() && generator_density.size() != size())
      throw input_error("events in memory: each needs one generator's density");
    const detail::event_spans spans{particles, momenta, weights, background, {}, generator_density, {}, columns};
    return arrays.opened_by([arrays, spans](const reaction& process, const detail::optional_columns& wanted) {
      arrays.open(process, wanted);  // for its checks
      return spans.stream(wanted);
    });
  }

  /// A temporary table moves into the source.
  operator event_source() && {
    const auto kept = std::make_shared<const event_table>(std::move(*this));
    const event_source view = *kept;
    return {.name = view.name, .open = [kept, view](const reaction& process, const detail::optional_columns& wanted) {
              return view.open(process, wanted);
            }};
  }
};

}  // namespace amp
