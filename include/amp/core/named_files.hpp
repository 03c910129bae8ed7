// The files that a program's own source has named, so that `run` lists them among the inputs and overwrites none. A map
// or a table has become plain numbers by then, which is why the names are kept here.
#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace amp::detail {

class named_files {
 public:
  /// While one lives, the files of its thread are those of a command line, and are not kept.
  class pause {
   public:
    pause() { ++pauses; }
    pause(const pause&) = delete;
    pause& operator=(const pause&) = delete;
    ~pause() { --pauses; }
  };

  /// False during a pause. With a `holder` the name counts only as long as that lives.
  static bool add(const std::string& list, const std::shared_ptr<const void>& holder = {}) {
    named_files& all = instance();
    const std::scoped_lock lock(all.mutex_);
    if (pauses > 0) return false;
    std::erase_if(all.held_, [](const auto& entry) { return entry.second.expired(); });
    holder ? static_cast<void>(all.held_.emplace_back(list, holder)) : static_cast<void>(all.lasting_.insert(list));
    return true;
  }

  /// For a process that starts one program after another.
  static void forget() {
    const std::scoped_lock lock(instance().mutex_);
    instance().lasting_.clear();
    instance().held_.clear();
  }

  /// Each is a file, a list or a pattern.
  static std::set<std::string> lists() {
    named_files& all = instance();
    const std::scoped_lock lock(all.mutex_);
    std::set<std::string> found = all.lasting_;
    for (const auto& [list, holder] : all.held_) {
      if (!holder.expired()) found.insert(list);
    }
    return found;
  }

  /// What the reading of such a file has to tell the user.
  static void add_note(const std::string& note) {
    const std::scoped_lock lock(instance().mutex_);
    instance().notes_.insert(note);
  }

  static std::vector<std::string> take_notes() {
    const std::scoped_lock lock(instance().mutex_);
    const std::set<std::string> all = std::exchange(instance().notes_, {});
    return {all.begin(), all.end()};
  }

 private:
  static named_files& instance() {
    static named_files all;
    return all;
  }

  static inline thread_local int pauses = 0;

  std::mutex mutex_;
  std::set<std::string> lasting_;
  std::vector<std::pair<std::string, std::weak_ptr<const void>>> held_;
  std::set<std::string> notes_;
};

}  // namespace amp::detail
