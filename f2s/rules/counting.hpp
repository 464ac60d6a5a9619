// Counting the hashes of one part.
#pragma once

#include <array>
#include <vector>

#include "f2s/native/containers.hpp"

namespace f2s {

// How often each hash of a part was seen. Most were seen once, and those take no room.
class HashCounts {
 public:
  HashCounts() = default;
  // Without `look_up`, it keeps only the totals.
  HashCounts(std::vector<uint64_t> hashes, bool look_up) {
    // Such a part fits in the cache, where this is much faster than sorting.
    KeyIndex all;
    std::vector<uint32_t> counts;
    for (const uint64_t hash : hashes) {
      const uint32_t id = all.add(hash);
      if (id == counts.size()) counts.push_back(0);
      ++counts[id];
    }
    distinct = all.size();
    for (uint32_t id = 0; id < all.size(); ++id) {
      if (counts[id] < seen.size()) ++seen[counts[id]];
      if (look_up && counts[id] > 1) repeated_.add(all[id]), counts_.push_back(counts[id]);
    }
  }

  uint32_t operator[](uint64_t hash) const {
    const uint32_t id = repeated_.find(hash);
    return id == KeyIndex::kMissing ? 1 : counts_[id];
  }

  size_t distinct = 0;
  std::array<uint64_t, 5> seen{};  // Element k is how many hashes were seen k times.

 private:
  KeyIndex repeated_;
  std::vector<uint32_t> counts_;
};

}  // namespace f2s
