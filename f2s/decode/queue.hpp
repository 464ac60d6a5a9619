// A priority queue that gives up exact order for constant time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace f2s {

// Numbers wait in buckets by cost, and a bucket gives its newest first. Cube pruning's order is a guess
// anyway. No number may be in it twice.
class BucketQueue {
 public:
  bool empty() const { return !rows_; }
  void clear() { rows_ = 0, filled_ = {}; }

  // Costs below 0 share a bucket, and so do those beyond kBuckets.
  void push(float cost, uint32_t number) {
    const uint32_t bucket = cost > 0 ? uint32_t(std::min<float>(cost, kBuckets - 1)) : 0;
    if (number >= next_.size()) next_.resize(2 * number + 1);
    uint64_t& row = filled_[bucket / 64];
    next_[number] = row >> bucket % 64 & 1 ? heads_[bucket] : kNone, heads_[bucket] = number;
    row |= uint64_t(1) << bucket % 64, rows_ |= 1u << bucket / 64;
  }

  uint32_t pop() {
    const uint32_t row = __builtin_ctz(rows_), bucket = 64 * row + __builtin_ctzll(filled_[row]),
                   number = heads_[bucket];
    filled_[row] &= filled_[row] - ((heads_[bucket] = next_[number]) == kNone);
    rows_ &= rows_ - !filled_[row];
    return number;
  }

 private:
  static constexpr uint32_t kBuckets = 2048, kNone = UINT32_MAX;

  std::vector<uint32_t> next_;  // In each number's bucket.
  std::array<uint32_t, kBuckets> heads_;
  std::array<uint64_t, kBuckets / 64> filled_;  // A bit for each bucket.
  uint32_t rows_;                               // A bit for each of those words.
};

}  // namespace f2s
