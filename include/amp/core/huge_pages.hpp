#pragma once

#include <cstddef>
#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace amp::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// Where Linux offers them, filling this memory then takes few page faults, and reading it few misses of the address
/// cache.
inline void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace amp::detail
