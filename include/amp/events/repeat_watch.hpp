// Refuses samples whose events repeat, which would make the errors too small.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/events/event_source.hpp>
#include <amp/events/repeat_sketch.hpp>

namespace amp::detail {

inline input_error repeats_fault(const std::string& name, double share, const std::string& what) {
  return input_error{fmt::format(
      "{}: about {:.0f} % of its events {}; the errors would be wrong. For a deliberate bootstrap give --allow-repeats",
      name, 100 * share, what)};
}

class repeat_watch {
 public:
  /// Data must not share events with any other sample. Others may among themselves.
  enum class role : std::uint8_t { data, other };

  /// Makes the source show its events to this watch when it is read, if it asks for that and has no other.
  void add(event_source& source, role kind) {
    if (!std::exchange(source.refuses_repeats, false)) return;
    const auto seen = watched_.emplace_back(std::make_shared<watched>(watched{source.name, kind}));
    source.open = [seen, open = source.open](const reaction& process, const optional_columns& wanted) {
      event_stream stream = open(process, wanted);
      seen->sketch = std::make_shared<repeat_sketch>();
      stream.observer = [sketch = seen->sketch](const event_chunk& chunk) { sketch->add(chunk); };
      if (stream.keep_to) {
        stream.keep_to = [seen, keep_to = stream.keep_to](event_share share) {
          seen->is_a_share = true;
          keep_to(share);
        };
      }
      return stream;
    };
  }

  /// Once the sources have been read.
  void require_none(const process_group& processes = {}) {
    std::erase_if(watched_, [](const auto& each) { return !each->sketch; });
    for (const auto& each : watched_) {
      if (each->is_a_share) each->sketch->pool(processes);
      each->sketch->settle();
      refuse_any(each->sketch->share_repeated(), each->name, "are repeats, as when files overlap");
    }
    for (const auto& one : watched_) {
      for (const auto& other : watched_) {
        const double share = one != other && one->kind == role::data ? one->sketch->share_in(*other->sketch) : 0;
        if (share > 0 && (other->kind == role::data || !other->sketch->may_have_yielded(*one->sketch)))
          refuse_any(share, one->name,
                     fmt::format("are in {} too, which is given as {}", other->name,
                                 other->kind == role::data ? "another sample" : "Monte Carlo or as background"));
      }
    }
  }

 private:
  struct watched {
    std::string name;
    role kind;
    std::shared_ptr<repeat_sketch> sketch = {};
    bool is_a_share = false;
  };

  static void refuse_any(double share, const std::string& name, const std::string& what) {
    if (share > 0) throw repeats_fault(name, share, what);
  }

  std::vector<std::shared_ptr<watched>> watched_;
};

}  // namespace amp::detail
