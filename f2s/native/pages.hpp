// Large tables that are read at random spend much of their time finding their pages.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace f2s {

// Call it before the memory is first touched. It is only advice.
inline void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t kHuge = 2 << 20;
  const uintptr_t begin = (uintptr_t(memory) + kHuge - 1) & -kHuge,
                  end = (uintptr_t(memory) + bytes) & -kHuge;
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
#endif
}

// An empty vector with room for `size` items.
template <class T>
std::vector<T> roomy(size_t size) {
  std::vector<T> items;
  items.reserve(size);
  prefer_huge_pages(items.data(), size * sizeof(T));
  return items;
}

}  // namespace f2s
