// Events that were read and checked once, and stay in memory for work that goes over them many times.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/events/event_reader.hpp>

namespace amp::detail {

struct loaded_events {
  std::string name;
  event_table table = {};
  std::vector<std::size_t> rows = {};  ///< In their file; empty for simulated events.
  std::vector<std::string> labels = {};
  std::vector<std::string> notes = {};
  bool is_folded = false;
  process_group processes = {};  ///< With several, these are the share of one.
  cut_region region = {};
  bool has_conjugate_labels = false;
  row_mask is_conjugated = {};   ///< As read from a source that tells the flavours.
  std::string square_pair = {};  ///< As in their stream.
  /// Of accepted events that amp has simulated: the factor of their weights that is not phase space.
  std::function<column(const event_block&)> efficiency = {};

  /// Reads the source, unless it is loaded already.
  static std::shared_ptr<const loaded_events> of(const event_source& source, const reaction& process,
                                                 const optional_columns& wanted, thread_team& team) {
    return source.loaded ? source.loaded : std::make_shared<const loaded_events>(read(source, process, wanted, team));
  }

  static loaded_events read(const event_source& source, const reaction& process, const optional_columns& wanted,
                            thread_team& team) {
    event_reader reader(source, process, wanted);
    loaded_events all{source.name,
                      {process.size()},
                      {},
                      reader.labels(),
                      {},
                      false,
                      source.processes,
                      reader.region(),
                      reader.has_conjugate_labels()};
    reader.read(team, [&](std::size_t /*worker*/, const event_chunk& chunk) -> commit_step {
      return [&all, &reader, chunk] { all.append(chunk, reader.has()); };
    });
    all.notes = reader.notes();
    all.square_pair = reader.square_pair();
    all.is_folded = reader.is_folded();
    if (!all.is_conjugated.empty()) all.is_conjugated.resize(all.size());
    return all;
  }

  [[nodiscard]] std::size_t size() const { return table.size(); }
  [[nodiscard]] double weight(std::size_t e) const { return table.weights.empty() ? 1 : table.weights[e]; }
  [[nodiscard]] double background(std::size_t e) const { return table.background.empty() ? 1 : table.background[e]; }
  [[nodiscard]] std::size_t row(std::size_t e) const { return rows.empty() ? e + 1 : rows[e]; }

  [[nodiscard]] event_spans spans() const {
    return {table.particles, table.momenta, table.weights, table.background, rows, {}, is_conjugated, table.columns};
  }

  void append(const event_chunk& chunk, const optional_columns& kept) {
    rows.insert(rows.end(), chunk.rows.begin(), chunk.rows.end());
    if (!chunk.is_conjugated.empty()) is_conjugated.resize(size());
    is_conjugated.insert(is_conjugated.end(), chunk.is_conjugated.begin(), chunk.is_conjugated.end());
    table.generator_density.insert(table.generator_density.end(), chunk.generator_density.begin(),
                                   chunk.generator_density.end());
    for (const auto& block : chunk.blocks) {
      // A later file may have a weight as a whole.
      const bool has_weight = kept.weight || !table.weights.empty() || block.weight.lanes[0] != 1;
      table.columns.resize(block.named.size());
      for (auto to = table.columns.begin(); const auto& [called, values] : block.named) {
        to->name = called;
        to->values.insert(to->values.end(), values.lanes.begin(), values.lanes.begin() + block.size);
        ++to;
      }
      if (has_weight) table.weights.resize(size(), 1);
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        for (const auto& p : block.momenta) {
          table.momenta.insert(table.momenta.end(),
                               {p.E.lanes[lane], p.px.lanes[lane], p.py.lanes[lane], p.pz.lanes[lane]});
        }
        if (has_weight) table.weights.push_back(block.weight.lanes[lane]);
        if (kept.background) table.background.push_back(block.background.lanes[lane]);
      }
    }
  }

  /// These of the events, in this order.
  [[nodiscard]] loaded_events chosen(const std::vector<std::size_t>& events) const {
    loaded_events some{name, {table.particles}, {}, labels, notes, is_folded, processes, region, has_conjugate_labels};
    some.square_pair = square_pair;
    some.efficiency = efficiency;
    const std::size_t width = 4 * table.particles;
    some.table.momenta.reserve(width * events.size());
    for (const std::size_t& e : events) {
      // They may lie anywhere in a large sample.
      const double* ahead = &table.momenta[width * (&e)[std::min<std::ptrdiff_t>(12, &events.back() - &e)]];
      for (std::size_t k = 0; k < width + 7; k += 8) __builtin_prefetch(ahead + std::min(k, width - 1));
      some.table.momenta.insert(some.table.momenta.end(), &table.momenta[width * e], &table.momenta[width * e] + width);
    }
    const auto gather = [&](const auto& from, auto& to) {
      to.resize(from.empty() ? 0 : events.size());
      for (std::size_t k = 0; k < to.size(); ++k) to[k] = from[events[k]];
    };
    gather(table.weights, some.table.weights);
    gather(table.background, some.table.background);
    gather(is_conjugated, some.is_conjugated);
    for (const auto& [called, values] : table.columns)
      gather(values, some.table.columns.emplace_back(data_column{called, {}}).values);
    some.rows.resize(events.size());
    std::ranges::transform(events, some.rows.begin(), [&](std::size_t e) { return row(e); });
    return some;
  }

  /// Calls use(worker, block, first) in parallel, where `first` is the number of the block's first event.
  void for_each_block(thread_team& team,
                      const std::function<void(std::size_t worker, const event_block&, std::size_t first)>& use) const {
    std::vector<event_chunk> chunks(team.size());
    for_each_index(team, (size() + chunk_size - 1) / chunk_size, [&](std::size_t worker, std::size_t c) {
      event_chunk& chunk = chunks[worker];
      spans().fill(c * chunk_size, chunk);
      chunk.blocks.back().pad();
      for (std::size_t b = 0; b < chunk.blocks.size(); ++b)
        use(worker, chunk.blocks[b], c * chunk_size + b * block_size);
    });
  }
};

/// Of some spans of loaded events, without their notes.
inline event_stream stream_of(const loaded_events& events, const event_spans& spans, const reaction& process,
                              const optional_columns& wanted) {
  if (process.size() != events.table.particles)
    throw input_error(events.name + ": these events are not of " + process.text());
  event_stream stream = spans.stream(wanted);
  stream.labels = events.labels;
  stream.is_folded = events.is_folded;
  stream.region = events.region;
  stream.has_conjugate_labels = events.has_conjugate_labels;
  stream.square_pair = events.square_pair;
  stream.was_checked = true;
  return stream;
}

inline event_source source_of(const std::shared_ptr<const loaded_events>& kept) {
  const auto open = [kept](const reaction& process, const optional_columns& wanted) {
    event_stream stream = stream_of(*kept, kept->spans(), process, wanted);
    stream.notes = kept->notes;
    return stream;
  };
  return {.name = kept->name, .open = open, .loaded = kept, .processes = kept->processes};
}

/// These of the events, which are not copied, with weights of their own or none. The source outlives its streams.
inline event_source source_of_rows(const std::shared_ptr<const loaded_events>& kept, std::vector<std::size_t> chosen,
                                   std::vector<double> weights) {
  const auto own = std::make_shared<const std::pair<std::vector<std::size_t>, std::vector<double>>>(std::move(chosen),
                                                                                                    std::move(weights));
  const auto open = [kept, own](const reaction& process, const optional_columns& wanted) {
    event_spans spans = kept->spans();
    spans.chosen = own->first;
    spans.weights = own->second;
    spans.rows = {};
    if (spans.chosen.empty()) spans.momenta = {};
    return stream_of(*kept, spans, process, wanted);
  };
  return {.name = kept->name, .open = open, .processes = kept->processes};
}

inline event_source source_of(loaded_events events) {
  return source_of(std::make_shared<const loaded_events>(std::move(events)));
}

}  // namespace amp::detail
