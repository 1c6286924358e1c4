#pragma once

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace rosenblatt {

/// Returns freed memory to the system. glibc seldom reuses large aligned blocks, so without this
/// the peak memory of consecutive stages would add up.
inline void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace rosenblatt
