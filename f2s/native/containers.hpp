// Compact containers for inner loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "f2s/native/pages.hpp"

namespace f2s {

// A view of an array that something else owns.
template <class T>
class Span {
 public:
  Span() = default;
  Span(const T* data, size_t size) : data_(data), size_(size) {}
  Span(const std::vector<T>& values) : Span(values.data(), values.size()) {}

  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](size_t i) const { return data_[i]; }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

template <class To, class From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

inline uint64_t pack(uint32_t high, uint32_t low) { return uint64_t(high) << 32 | low; }

inline uint64_t mix(uint64_t key) {
  key = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
  key = (key ^ key >> 29) * 0xbf58476d1ce4e5b9;
  return key ^ key >> 32;
}

// Numbers 64-bit keys from 0, in order of first appearance.
class KeyIndex {
 public:
  static constexpr uint32_t kMissing = UINT32_MAX;

  uint32_t add(uint64_t key) {
    if (keys_.size() * 2 >= slots_.size()) grow();
    uint32_t& id = slots_[slot(key)];
    if (id == kMissing) id = keys_.size(), keys_.push_back(key);
    return id;
  }
  // Adds the key, and says whether it was new.
  bool insert(uint64_t key) {
    const uint32_t next = size();
    return add(key) == next;
  }
  uint32_t find(uint64_t key) const { return slots_.empty() ? kMissing : slots_[slot(key)]; }
  uint64_t operator[](uint32_t id) const { return keys_[id]; }
  uint32_t size() const { return keys_.size(); }

  template <class Archive>
  void fields(Archive& archive) {
    archive(slots_, keys_);
  }

 private:
  size_t slot(uint64_t key) const {
    const size_t mask = slots_.size() - 1;
    size_t at = mix(key) & mask;
    while (slots_[at] != kMissing && keys_[slots_[at]] != key) at = (at + 1) & mask;
    return at;
  }
  void grow() {
    const size_t slots = slots_.empty() ? 64 : slots_.size() * 2;
    (slots_ = roomy<uint32_t>(slots)).assign(slots, kMissing);
    const std::vector<uint64_t> keys = std::exchange(keys_, roomy<uint64_t>(slots / 2));
    keys_.assign(keys.begin(), keys.end());
    const size_t mask = slots_.size() - 1;
    for (uint32_t id = 0; id < size(); ++id) {
      size_t at = mix(keys_[id]) & mask;
      while (slots_[at] != kMissing) at = (at + 1) & mask;
      slots_[at] = id;
    }
  }

  std::vector<uint32_t> slots_;
  std::vector<uint64_t> keys_;
};

// Numbers sequences of integers, and stores each once. A 64-bit hash stands for a sequence.
class SequenceIndex {
 public:
  uint32_t add(Span<uint32_t> sequence) {
    uint64_t hash = sequence.size();
    for (uint32_t item : sequence) hash = mix(hash * 0x100000001b3 + item + 1);
    const uint32_t id = hashes_.add(hash);
    if (id + 1 == begins.size()) {
      items.insert(items.end(), sequence.begin(), sequence.end());
      begins.push_back(items.size());
    }
    return id;
  }
  Span<uint32_t> operator[](uint32_t id) const {
    return {items.data() + begins[id], begins[id + 1] - begins[id]};
  }
  uint32_t size() const { return hashes_.size(); }

  std::vector<uint32_t> items, begins{0};

 private:
  KeyIndex hashes_;
};

}  // namespace f2s
