#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/parallel.hpp>
#include <amp/kinematics/event_checks.hpp>
#include <amp/kinematics/event_source.hpp>

namespace amp::detail {

/// The one way in for events: whatever their source, they are decoded in parallel and checked.
class event_reader {
 public:
  event_reader(const event_source& source, reaction process, optional_columns wanted)
      : name_(source.name), process_(std::move(process)) {
    if (!source.open) throw input_error("a sample needs both data and Monte Carlo events");
    stream_ = source.open(process_, wanted);
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] optional_columns has() const { return stream_.has; }
  [[nodiscard]] const std::vector<std::string>& labels() const { return stream_.labels; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return stream_.notes; }

  /// Calls `use` on each chunk in parallel, and the steps that it returns in order. Gives the number of events.
  std::size_t read(thread_team& team, const std::function<commit_step(std::size_t worker, const event_chunk&)>& use) {
    std::vector<event_chunk> chunks(team.size());
    std::size_t events = 0;
    std::size_t issued = 0;
    pipeline::run(team, [&]() -> parallel_step {
      chunk_filler fill = stream_.next();
      if (!fill) return {};
      return [&, index = issued++, fill = std::move(fill)](std::size_t worker) -> commit_step {
        event_chunk& chunk = chunks[worker];
        fill(chunk);
        chunk.index = index;
        chunk.blocks.back().pad();
        check_events(process_, chunk, name_);
        return [&events, count = chunk.size(), commit = use(worker, chunk)] {
          events += count;
          commit();
        };
      };
    });
    if (events == 0) throw input_error(name_ + ": there are no events");
    return events;
  }

 private:
  std::string name_;
  reaction process_;
  event_stream stream_;
};

}  // namespace amp::detail
