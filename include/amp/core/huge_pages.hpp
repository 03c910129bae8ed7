#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#ifdef __linux__
#include <linux/mman.h>
#include <sys/mman.h>
#endif

namespace amp::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// For an array that is read at random places, which would otherwise miss the address cache each time. It is only a
/// hint, and changes no value.
template <class T>
void move_to_huge_pages([[maybe_unused]] const std::vector<T>& values) {
#ifdef MADV_COLLAPSE
  void* first = const_cast<T*>(values.data());  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  std::size_t bytes = values.size() * sizeof(T);
  if (std::align(huge_page, huge_page, first, bytes) != nullptr)
    madvise(first, bytes - bytes % huge_page, MADV_COLLAPSE);
#endif
}

}  // namespace amp::detail
