// Tokens and their numbers.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "f2s/native/containers.hpp"

namespace f2s {

// Visits the tokens of a line of a token file, which end at ASCII spaces and tabs only, as in
// f2s.text.lines.split_tokens.
template <class Visit>
void for_each_token(std::string_view line, Visit visit) {
  for (size_t begin = 0, end = 0; begin < line.size(); begin = ++end) {
    while (end < line.size() && line[end] != ' ' && line[end] != '\t') ++end;
    if (begin < end) visit(line.substr(begin, end - begin));
  }
}

inline std::vector<std::string_view> split_tokens(std::string_view line) {
  std::vector<std::string_view> tokens;
  tokens.reserve(line.size() / 4 + 1);
  for_each_token(line, [&](std::string_view token) { tokens.push_back(token); });
  return tokens;
}

// Numbers strings from 0, in order of first appearance. No string is reserved.
class Vocabulary {
 public:
  static constexpr uint32_t kMissing = UINT32_MAX;

  Vocabulary() = default;
  Vocabulary(Vocabulary&&) = default;
  Vocabulary& operator=(Vocabulary&&) = default;

  uint32_t add(std::string_view word) {
    if (size_t(size_) * 2 >= slots_.size()) grow();
    const uint32_t hash = std::hash<std::string_view>()(word);
    Slot& slot = slots_[place(word, hash)];
    if (slot.id == kMissing) slot = {hash, size_++}, words_.emplace_back(word);
    return slot.id;
  }
  uint32_t find(std::string_view word) const {
    return slots_.empty() ? kMissing : slots_[place(word, std::hash<std::string_view>()(word))].id;
  }
  const std::string& operator[](uint32_t id) const { return words_[id]; }
  uint32_t size() const { return size_; }

  template <class Archive>
  void fields(Archive& archive) {
    archive(words_, slots_, size_);
  }

 private:
  struct Slot {
    uint32_t hash, id;
  };

  size_t place(std::string_view word, uint32_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at].id != kMissing && (slots_[at].hash != hash || words_[slots_[at].id] != word))
      at = (at + 1) & mask;
    return at;
  }
  void grow() {
    const size_t size = slots_.empty() ? 16 : slots_.size() * 2;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size, {0, kMissing})))
      if (slot.id != kMissing) slots_[place(words_[slot.id], slot.hash)] = slot;
  }

  std::deque<std::string> words_;  // A deque never moves them, so views of them stay valid.
  std::vector<Slot> slots_;
  uint32_t size_ = 0;  // A deque is slow to give it.
};

}  // namespace f2s
