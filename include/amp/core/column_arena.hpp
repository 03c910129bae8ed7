#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <new>
#include <type_traits>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace amp::detail {

/// Memory for the caches of a sample, which all end together. It comes in huge pages where Linux offers them: filling
/// a large cache then takes few page faults, and reading it few misses of the address cache.
class column_arena {
 public:
  /// Uninitialised. Several threads may call it.
  template <class Column>
    requires std::is_trivial_v<Column>
  Column* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(Column);
    const std::scoped_lock lock(mutex_);
    if (bytes > left_) add_slab(bytes);
    auto* start = static_cast<Column*>(next_);
    next_ = start + count;
    left_ -= bytes;
    return start;
  }

 private:
  static constexpr std::size_t huge_page = std::size_t{2} << 20U;

  void add_slab(std::size_t bytes) {
    // A small sample gets just what it asks for. After that each slab doubles the total, up to a limit.
    const bool huge = total_ + bytes > huge_page / 2;
    const std::size_t alignment = huge ? huge_page : 64;
    left_ = huge ? std::max(bytes, std::min(total_, 16 * huge_page)) : bytes;
    left_ = (left_ + alignment - 1) / alignment * alignment;
    next_ = slabs_.emplace_back(std::aligned_alloc(alignment, left_), &std::free).get();
    if (next_ == nullptr) {
      left_ = 0;
      throw std::bad_alloc();
    }
    total_ += left_;
#ifdef __linux__
    if (huge) madvise(next_, left_, MADV_HUGEPAGE);
#endif
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<void, void (*)(void*)>> slabs_;
  void* next_ = nullptr;
  std::size_t left_ = 0;
  std::size_t total_ = 0;
};

}  // namespace amp::detail
