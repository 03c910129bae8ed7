#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/parallel.hpp>
#include <amp/events/event_faults.hpp>
#include <amp/events/event_source.hpp>

namespace amp::detail {

/// The one way in for events: whatever their source, they are decoded in parallel and checked.
class event_reader {
 public:
  event_reader(const event_source& source, reaction process, const optional_columns& wanted)
      : name_(source.name), processes_(source.processes), process_(std::move(process)) {
    if (!source.open)
      throw input_error("a sample needs both data and Monte Carlo events, or an efficiency in their place");
    stream_ = source.open(process_, wanted);
    for (const std::string& name : wanted.may_lack_named ? std::vector<std::string>{} : wanted.named) {
      if (!contains(stream_.has.named, name)) throw input_error(name_ + ": there is no column '" + name + "'");
    }
    // Arrays without events do not show their columns.
    stream_.has.weight = processes_.any(stream_.has.weight);
    stream_.has.background = processes_.any(stream_.has.background);
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const process_group& processes() const { return processes_; }
  [[nodiscard]] const optional_columns& has() const { return stream_.has; }
  [[nodiscard]] const std::vector<std::string>& labels() const { return stream_.labels; }
  [[nodiscard]] const cut_region& region() const { return stream_.region; }
  [[nodiscard]] bool has_conjugate_labels() const { return stream_.has_conjugate_labels; }
  [[nodiscard]] const std::string& square_pair() const { return stream_.square_pair; }
  /// These two are complete once the events are read.
  [[nodiscard]] bool is_folded() const { return stream_.is_folded; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return stream_.notes; }

  /// Also sees each chunk, from several threads at once.
  std::function<void(const event_chunk&)> observer;
  block_inputs inputs;  ///< For whatever caches the events.

  /// Calls `use` on each chunk in parallel, and the steps that it returns in order. Gives the number of events,
  /// those of the other processes included.
  std::size_t read(thread_team& team, const std::function<commit_step(std::size_t worker, const event_chunk&)>& use) {
    std::vector<event_chunk> chunks(team.size());
    tally all;
    std::size_t issued = 0;
    try {
      pipeline::run(team, [&]() -> parallel_step {
        chunk_filler fill = stream_.next();
        if (!fill) return {};
        return [&, index = issued++, fill = std::move(fill)](std::size_t worker) -> commit_step {
          event_chunk& chunk = chunks[worker];
          chunk.source = name_;
          fill(chunk);
          chunk.index = index;
          const tally own = checked(chunk);
          const bool is_wanted = chunk.size() > 0 && (stream_.drops_bad_events || own.bad.count == 0);
          if (is_wanted && stream_.observer) stream_.observer(chunk);
          if (is_wanted && observer) observer(chunk);
          return [&, own, notes = std::exchange(chunk.notes, {}),
                  commit = is_wanted ? use(worker, chunk) : commit_step([] {})] {
            all += own;
            if (all.bad.count > std::max(all.events, chunk_size / 2)) throw all.bad.error(all.events, false);
            stream_.notes.insert(stream_.notes.end(), notes.begin(), notes.end());
            commit();
          };
        };
      });
    } catch (const input_error&) {
      // The reading only went on to count the bad events.
      if (all.bad.count > 0 && !stream_.drops_bad_events) throw all.bad.error(all.events, false);
      throw;
    }
    return conclude(all);
  }

 private:
  struct tally {
    std::size_t events = 0;
    std::size_t conjugated = 0;
    std::size_t commented = 0;
    std::array<long double, 2> off_mass{};
    event_faults bad = {};

    tally& operator+=(const tally& more) {
      events += more.events;
      conjugated += more.conjugated;
      commented += more.commented;
      off_mass = {off_mass[0] + more.off_mass[0], off_mass[1] + more.off_mass[1]};
      bad += more.bad;
      return *this;
    }
  };

  [[nodiscard]] tally checked(event_chunk& chunk) const {
    if (chunk.size() > 0) chunk.blocks.back().pad();
    const event_faults bad = event_faults::removed_from(chunk, process_);
    const auto off = mass_offsets(chunk);
    return {chunk.size(),
            static_cast<std::size_t>(std::ranges::count(chunk.is_conjugated, 1)),
            chunk.commented_rows,
            {off[0], off[1]},
            bad};
  }

  /// Over all the processes. Gives the number of events.
  std::size_t conclude(tally all) {
    for (std::size_t* count : {&all.events, &all.conjugated, &all.commented, &all.bad.count})
      *count = processes_.sum(*count);
    processes_.sum(all.off_mass);
    if (!all.bad.first.empty() && (!stream_.drops_bad_events || all.bad.count > all.events))
      throw all.bad.error(all.events, true);
    pool_notes();
    if (all.events == 0)
      throw input_error(name_ +
                        (stream_.cut.empty() ? ": there are no events" : ": no event passes the cut " + stream_.cut));
    std::vector<std::string>& notes = stream_.notes;
    stream_.is_folded = stream_.is_folded || all.conjugated > 0;
    if (all.commented > 0) notes.push_back(commented_note(name_, all.commented));
    if (all.bad.count > 0) {
      notes.push_back(
          fmt::format("{} of the {} events of {} fail the checks of their masses or charges, and are left out",
                      all.bad.count, all.bad.count + all.events, name_));
    }
    if (all.conjugated > 0 && !stream_.was_checked)
      notes.push_back(fmt::format("{} of the {} events of {} are of the conjugate decay, and are conjugated",
                                  all.conjugated, all.events, name_));
    if (all.off_mass[0] > 0) {
      notes.push_back(
          fmt::format("{} of the {} events of {} are off the parent's mass, by {:.2g} MeV rms, and are used as they "
                      "are; --mass-constraint would put them onto it",
                      static_cast<std::size_t>(all.off_mass[0]), all.events, name_,
                      1000 * std::sqrt(all.off_mass[1] / all.off_mass[0])));
    }
    return all.events;
  }

  /// A file's notes come with its first chunk in each share, and a share may have none.
  void pool_notes() {
    if (processes_.is_alone()) return;
    std::vector<char> own;
    for (const std::string& note : std::exchange(stream_.notes, {}))
      own.insert(own.end(), note.c_str(), note.c_str() + note.size() + 1);
    for (const auto& bytes : processes_.gather(own)) {
      std::istringstream text(std::string(bytes.begin(), bytes.end()));
      for (std::string note; std::getline(text, note, '\0');) {
        if (std::ranges::count(stream_.notes, note) == 0) stream_.notes.push_back(note);
      }
    }
  }

  /// The number of events that are more than 1 MeV off, and the sum of their squared offsets.
  [[nodiscard]] std::array<double, 2> mass_offsets(const event_chunk& chunk) const {
    const double mass = process_.parent.mass;
    std::array<double, 2> sums{};
    for (const event_block& block :
         process_.mass_range || stream_.was_checked ? std::span<const event_block>{} : std::span(chunk.blocks)) {
      column offsets{};
      pack count_off = 0.0;
      for (std::size_t i = 0; i < packs_per_block; ++i) {
        offsets.store(i, abs(mass2(block.total(process_.all(), i)) - mass * mass) * (0.5 / mass));
        count_off += select(offsets.load(i) > 1e-3, 1.0, 0.0);
      }
      for (std::size_t lane = 0; lane_sum(count_off) > 0 && lane < block.size; ++lane) {
        if (offsets.lanes[lane] > 1e-3) sums = {sums[0] + 1, sums[1] + square(offsets.lanes[lane])};
      }
    }
    return sums;
  }

  std::string name_;
  process_group processes_;
  reaction process_;
  event_stream stream_;
};

}  // namespace amp::detail
