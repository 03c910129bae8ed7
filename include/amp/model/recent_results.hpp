// Keeps the latest results of a costly function, for several threads.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>

namespace amp::detail {

template <std::equality_comparable Key, class Result>
class recent_results {
 public:
  /// make() must depend on the key alone. A thread that asks for a result in the making waits for it.
  std::shared_ptr<const Result> find_or_make(const Key& key, const std::invocable auto& make) {
    const std::shared_ptr<entry> found = entry_for(key);
    const std::scoped_lock lock(found->making);
    if (!found->result) found->result = std::make_shared<const Result>(make());
    return found->result;
  }

 private:
  static constexpr std::size_t capacity = 16;

  struct entry {
    Key key;
    std::mutex making;
    std::shared_ptr<const Result> result;
  };

  std::shared_ptr<entry> entry_for(const Key& key) {
    const std::scoped_lock lock(searching_);
    const auto found = std::ranges::find_if(entries_, [&](const auto& each) { return each->key == key; });
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
    } else {
      entries_.emplace_front(std::make_shared<entry>())->key = key;
      if (entries_.size() > capacity) entries_.pop_back();
    }
    return entries_.front();
  }

  std::mutex searching_;
  std::list<std::shared_ptr<entry>> entries_;  // the latest first
};

}  // namespace amp::detail
