#pragma once

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace amp::detail {

/// For the start of a program that is amp's own. Buffers of megabytes come and go as a file is read, and glibc would
/// hand them back to the system and fetch fresh pages, for up to a third of the time. These are the thresholds that it
/// reaches by itself once a large block has been freed.
inline void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 1 << 25);  // NOLINT(concurrency-mt-unsafe)
  mallopt(M_TRIM_THRESHOLD, 1 << 26);  // NOLINT(concurrency-mt-unsafe)
#endif
}

}  // namespace amp::detail
