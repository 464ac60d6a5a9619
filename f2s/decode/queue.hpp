// A priority queue that gives up exact order for constant time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace f2s {

// Values wait in buckets by cost, and a bucket gives its newest first. Cube pruning's order is a guess
// anyway.
template <class T>
class BucketQueue {
 public:
  bool empty() const { return size_ == 0; }

  void clear() {
    std::fill(heads_.begin(), heads_.begin() + used_, kNone);
    slots_.clear();
    free_ = kNone, size_ = used_ = 0, first_ = kBuckets;
  }

  // Costs below 0 share a bucket, and so do those beyond kBuckets.
  void push(float cost, const T& value) {
    const uint32_t bucket = cost > 0 ? uint32_t(std::min<float>(cost, kBuckets - 1)) : 0;
    uint32_t slot = free_;
    if (slot == kNone)
      slot = slots_.size(), slots_.push_back({value, kNone});
    else
      free_ = slots_[slot].next, slots_[slot].value = value;
    slots_[slot].next = heads_[bucket], heads_[bucket] = slot;
    first_ = std::min(first_, bucket), used_ = std::max(used_, bucket + 1), ++size_;
  }

  T pop() {
    while (heads_[first_] == kNone) ++first_;
    const uint32_t slot = heads_[first_];
    heads_[first_] = slots_[slot].next;
    slots_[slot].next = free_, free_ = slot, --size_;
    if (heads_[first_] != kNone) __builtin_prefetch(&slots_[heads_[first_]]);
    return slots_[slot].value;
  }

 private:
  static constexpr uint32_t kBuckets = 2048, kNone = UINT32_MAX;

  struct Slot {
    T value;
    uint32_t next;  // In its bucket, or among the free slots.
  };

  std::vector<Slot> slots_;
  std::array<uint32_t, kBuckets> heads_;
  uint32_t free_, size_, first_, used_ = kBuckets;
};

}  // namespace f2s
