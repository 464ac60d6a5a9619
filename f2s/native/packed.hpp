// Arrays of integers in few bits, which are read in place.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "f2s/native/containers.hpp"

namespace f2s {

// In each block of 64, the numbers are stored less their least. All have a low part. If that saves room, a
// mask then says which have a high part too, and those follow (Zukowski et al. 2006).
class Packed {
 public:
  static constexpr size_t kBlock = 64;
  struct __attribute__((packed)) Block {
    uint32_t least;
    uint32_t word;      // Its first.
    uint8_t low, high;  // The bits in each part.
  };

  class Builder {
   public:
    void add(uint32_t number) {
      waiting_[size++ % kBlock] = number;
      if (size % kBlock == 0) flush(kBlock);
    }
    // Call it once. It ends with a word to spare.
    void finish() {
      if (size % kBlock) flush(size % kBlock);
      words.push_back(0);
    }

    uint64_t size = 0;
    std::vector<Block> blocks;
    std::vector<uint64_t> words;

   private:
    void flush(size_t count) {
      const uint32_t least = *std::min_element(waiting_, waiting_ + count);
      size_t widths[33] = {}, most = 0;
      for (uint32_t* number = waiting_; number < waiting_ + count; ++number) {
        const size_t width = 63 - __builtin_clzll(2 * uint64_t(*number -= least) + 1);
        ++widths[width], most = std::max(most, width);
      }
      size_t low = most, length = most;
      for (size_t bits = most, above = 0; bits-- > 0;)
        if (const size_t own = words_for(bits, most - bits, above += widths[bits + 1]); own < length)
          low = bits, length = own;

      blocks.push_back({least, uint32_t(words.size()), uint8_t(low), uint8_t(most - low)});
      words.resize(words.size() + length);
      uint64_t* const first = words.data() + blocks.back().word;
      for (size_t i = 0, highs = 0; i < count; ++i) {
        write(first, i, low, waiting_[i] & ((uint64_t(1) << low) - 1));
        if (const uint64_t high = uint64_t(waiting_[i]) >> low)
          first[low] |= uint64_t(1) << i, write(first + low + 1, highs++, most - low, high);
      }
    }
    static void write(uint64_t* words, size_t i, size_t bits, uint64_t number) {
      const size_t at = i * bits;
      if (bits) words[at / 64] |= number << at % 64;
      if (at % 64 + bits > 64) words[at / 64 + 1] |= number >> (64 - at % 64);
    }

    uint32_t waiting_[kBlock];
  };

  Packed() = default;
  Packed(size_t size, Span<Block> blocks, Span<uint64_t> words)
      : size_(size), blocks_(blocks.begin()), words_(words.begin()) {
    is_sound = size / kBlock + (size % kBlock > 0) == blocks.size();
    // Whatever its mask says, no block may lead past the end.
    for (const Block& block : blocks) {
      const size_t mask = size_t(block.word) + block.low;
      is_sound &= block.low + block.high <= 32 && mask < words.size();
      if (is_sound && block.high && mask + 1 + block.high >= words.size())
        is_sound = block.word + words_for(block.low, block.high, count_ones(words[mask])) < words.size();
    }
  }
  // Numbers that are not packed: one field of each record, where a record is `stride` numbers.
  Packed(Span<uint32_t> records, size_t field = 0, size_t stride = 1)
      : size_(records.size() / stride), stride_(stride), plain_(records.begin() + field) {}

  size_t size() const { return size_; }
  uint32_t operator[](size_t i) const {
    if (!blocks_) return plain_[i * stride_];
    return at(blocks_[i / kBlock], i % kBlock);
  }
  // Calls visit(number) for each of these places.
  template <class Visit>
  void each(size_t begin, size_t end, Visit visit) const {
    for (; !blocks_ && begin < end; ++begin) visit(plain_[begin * stride_]);
    while (begin < end) {
      const Block block = blocks_[begin / kBlock];
      do visit(at(block, begin % kBlock));
      while (++begin < end && begin % kBlock);
    }
  }

  // The first place from `begin` whose number is not below this one, or `end`. Those between must be sorted.
  size_t lower_bound(size_t begin, size_t end, uint32_t number) const {
    while (begin < end) {
      const size_t middle = (begin + end) / 2;
      (*this)[middle] < number ? begin = middle + 1 : end = middle;
    }
    return begin;
  }

  bool is_sound = true;  // Whether every place below size() can be read.

 private:
  static size_t words_for(size_t low, size_t high, size_t highs) {
    return low + 1 + (highs * high + 63) / 64;
  }
  static uint64_t read(const uint64_t* words, size_t i, size_t bits) {
    uint64_t window;
    std::memcpy(&window, reinterpret_cast<const char*>(words) + i * bits / 8, 8);
    return window >> i * bits % 8 & ((uint64_t(1) << bits) - 1);
  }
  // A portable build would call a library for the builtin.
  static size_t count_ones(uint64_t mask) {
    mask -= mask >> 1 & 0x5555555555555555;
    mask = (mask & 0x3333333333333333) + (mask >> 2 & 0x3333333333333333);
    return ((mask + (mask >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
  }

  uint32_t at(const Block& block, size_t i) const {
    const uint64_t* const first = words_ + block.word;
    uint64_t number = read(first, i, block.low);
    if (block.high) {  // Whether this one has a high part is too hard to predict to branch on.
      const uint64_t mask = first[block.low], before = count_ones(mask & ((uint64_t(1) << i) - 1));
      number |= (read(first + block.low + 1, before, block.high) & -(mask >> i & 1)) << block.low;
    }
    return block.least + number;
  }

  size_t size_ = 0, stride_ = 0;
  const Block* blocks_ = nullptr;
  const uint64_t* words_ = nullptr;
  const uint32_t* plain_ = nullptr;
};

}  // namespace f2s
