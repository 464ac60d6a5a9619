// Long arrays that move to disk once they pass a memory budget.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace f2s {

// While one lives, this thread's columns take at most `bytes` of memory. Further ones are maps of nameless
// files in `folder`, of which the system keeps in memory only what it has room for.
class ColumnBudget {
 public:
  ColumnBudget(int64_t bytes, std::string folder);
  ~ColumnBudget();

  static void* allocate(size_t bytes);
  static void deallocate(void* memory, size_t bytes);

 private:
  int64_t room_;
  const std::string folder_;
};

template <class T>
struct ColumnAllocator {
  using value_type = T;
  ColumnAllocator() = default;
  template <class U>
  ColumnAllocator(const ColumnAllocator<U>&) {}
  T* allocate(size_t n) { return static_cast<T*>(ColumnBudget::allocate(n * sizeof(T))); }
  void deallocate(T* memory, size_t n) { ColumnBudget::deallocate(memory, n * sizeof(T)); }
  bool operator==(const ColumnAllocator&) const { return true; }
  bool operator!=(const ColumnAllocator&) const { return false; }
};

template <class T>
using Column = std::vector<T, ColumnAllocator<T>>;

}  // namespace f2s
