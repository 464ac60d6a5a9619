// The counts of one source unit with each target unit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace f2s::align {

// A hash table whose buckets are cache lines. A look-up reads a whole bucket and hardly ever branches, so the
// processor overlaps the cache misses of many. Look-ups are most of the aligner's work.
class CountRow {
 public:
  float operator[](uint32_t unit) const {
    for (size_t at = home(unit);; at = next(at)) {
      const Bucket& bucket = buckets_[at];
      const int32_t key = unit + 1;
      const Ints found = ((bucket.keys[0] == key) & Ints(bucket.counts[0])) |
                         ((bucket.keys[1] == key) & Ints(bucket.counts[1]));
      const Floats count = Floats(fold(found));
      if (!bucket.full() || count[0] != 0) return count[0];
    }
  }

  // `count` must be above 0.
  void add(uint32_t unit, float count) {
    for (size_t at = home(unit);; at = next(at)) {
      Bucket& bucket = buckets_[at];
      const int32_t key = unit + 1;
      const Ints low = bucket.keys[0] == key, high = bucket.keys[1] == key, bits = Ints(Floats{} + count);
      bucket.counts[0] += Floats(low & bits);
      bucket.counts[1] += Floats(high & bits);
      if (fold(low | high)[0]) return;
      if (bucket.full()) continue;
      const Ints taken = (bucket.keys[0] != 0) + (bucket.keys[1] != 0);
      const int slot = -(taken[0] + taken[1] + taken[2] + taken[3]);
      bucket.keys[slot / 4][slot % 4] = key;
      bucket.counts[slot / 4][slot % 4] = count;
      if (++used_ > kLoad * buckets_.size()) rebuild(2 * buckets_.size(), 0);
      return;
    }
  }

  // Drops the counts below `least`, and the room that they took.
  void prune(float least) {
    size_t kept = 0;
    for (const Bucket& bucket : buckets_)
      for (int slot = 0; slot < 8; ++slot) kept += bucket.counts[slot / 4][slot % 4] > least;
    rebuild(kept / (kLoad - 1) + 1, least);
  }

  void prefetch(uint32_t unit) const { __builtin_prefetch(&buckets_[home(unit)]); }

  template <class Archive>
  void fields(Archive& archive) {
    archive(buckets_, used_);
  }

 private:
  static constexpr size_t kLoad = 5;  // The most entries for each bucket.

  typedef int32_t Ints __attribute__((vector_size(16)));
  typedef float Floats __attribute__((vector_size(16)));

  // Eight slots, which fill in order. A key is its unit plus 1, and 0 marks a free slot.
  struct alignas(64) Bucket {
    Ints keys[2];
    Floats counts[2];
    bool full() const { return keys[1][3] != 0; }
  };

  // Puts the bitwise or of all lanes in the first.
  static Ints fold(Ints v) {
    v |= Ints{v[2], v[3], v[0], v[1]};
    return v | Ints{v[1], v[0], v[3], v[2]};
  }

  size_t home(uint32_t unit) const { return uint64_t(unit * 0x9e3779b1u) * buckets_.size() >> 32; }
  size_t next(size_t at) const { return at + 1 == buckets_.size() ? 0 : at + 1; }

  void rebuild(size_t buckets, float least) {
    used_ = 0;
    for (const Bucket& old : std::exchange(buckets_, std::vector<Bucket>(buckets)))
      for (int slot = 0; slot < 8; ++slot)
        if (const float count = old.counts[slot / 4][slot % 4]; count > least)
          add(old.keys[slot / 4][slot % 4] - 1, count);
  }

  std::vector<Bucket> buckets_ = std::vector<Bucket>(1);
  size_t used_ = 0;
};

}  // namespace f2s::align
