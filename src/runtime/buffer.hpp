// Buffers that are aligned for vector loads and, if large, on huge pages for random access.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

namespace rosenblatt {

constexpr std::size_t cache_line_bytes = 64;

inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC would eliminate a function that only prefetches
}

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// Applies to the complete huge pages within `memory`, if the system supports them.
inline void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(huge_page_bytes, huge_page_bytes, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
  }
#endif
}

/// Prefaults the pages, so that another thread takes no page faults on them.
inline void populate_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  if (std::align(huge_page_bytes, huge_page_bytes, memory, bytes) != nullptr) {
    madvise(memory, bytes, MADV_POPULATE_WRITE);
  }
#endif
}

/// `reserve` for a large array that the caller will own, which fills faster on huge pages.
void reserve_large(auto& values, std::size_t count) {
  values.reserve(count);
  prefer_huge_pages(values.data(), values.capacity() * sizeof values[0]);
}

template <class T>
std::vector<T> make_large_vector(std::size_t count) {
  std::vector<T> zeros;
  reserve_large(zeros, count);
  zeros.resize(count);
  return zeros;
}

template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  static std::size_t get_alignment(std::size_t count) {
    return count * sizeof(T) >= huge_page_bytes / 2 ? huge_page_bytes : cache_line_bytes;
  }

  /// Low enough that the rounding in `allocate` cannot overflow.
  static constexpr std::size_t max_size() { return PTRDIFF_MAX / 2 / sizeof(T); }

  T* allocate(std::size_t count) {
    const std::size_t align = get_alignment(count);
    const std::size_t bytes = (count * sizeof(T) + align - 1) / align * align;
    void* memory = ::operator new(bytes, std::align_val_t{align});
    prefer_huge_pages(memory, bytes);
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, std::size_t count) {
    ::operator delete(memory, std::align_val_t{get_alignment(count)});
  }

  bool operator==(const BufferAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

/// A Buffer of these is not zeroed, so the thread that fills it takes the page faults.
struct UninitializedByte {
  UninitializedByte() {}  // NOLINT(modernize-use-equals-default)
  char value;
};

}  // namespace rosenblatt
