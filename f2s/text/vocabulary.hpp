// Tokens and their numbers.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace f2s {

// Splits a line of a token file: at ASCII spaces and tabs only, as f2s.text.lines.split_tokens does.
inline std::vector<std::string_view> split_tokens(std::string_view line) {
  std::vector<std::string_view> tokens;
  for (size_t begin = line.find_first_not_of(" \t"); begin != line.npos;) {
    const size_t end = line.find_first_of(" \t", begin);
    tokens.push_back(line.substr(begin, end - begin));
    begin = line.find_first_not_of(" \t", end);
  }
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
    if (const uint32_t id = find(word); id != kMissing) return id;
    const uint32_t id = size();
    ids_.emplace(words_.emplace_back(word), id);
    return id;
  }
  uint32_t find(std::string_view word) const {
    const auto found = ids_.find(word);
    return found == ids_.end() ? kMissing : found->second;
  }
  const std::string& operator[](uint32_t id) const { return words_[id]; }
  uint32_t size() const { return words_.size(); }

  template <class Archive>
  void fields(Archive& archive) {
    archive(words_);
    if (archive.is_reading)
      for (uint32_t id = 0; id < size(); ++id) ids_.emplace(words_[id], id);
  }

 private:
  std::deque<std::string> words_;  // A deque never moves them, so the keys below stay valid.
  std::unordered_map<std::string_view, uint32_t> ids_;
};

}  // namespace f2s
