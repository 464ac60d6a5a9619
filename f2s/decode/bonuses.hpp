// Values for n-grams of target words.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "f2s/native/containers.hpp"
#include "f2s/text/vocabulary.hpp"

namespace f2s {

class Bonuses {
 public:
  static constexpr int kOrder = 4;

  Bonuses() = default;
  // A line is a value and then words. An n-gram counts only if the shorter ones inside it are there too.
  // A value with no words is for every word.
  explicit Bonuses(const std::string& lines) {
    for (size_t begin = 0, end; (end = lines.find('\n', begin)) != lines.npos; begin = end + 1) {
      const auto fields = split_tokens(std::string_view(lines).substr(begin, end - begin));
      uint64_t key = 0;
      for (size_t at = fields.size(); at-- > 1;) key = longer(key, number(fields[at]));
      if (fields.size() == 1) each_word = std::strtof(fields[0].data(), nullptr);
      if (key && keys_.insert(key)) values_.push_back(std::strtof(fields[0].data(), nullptr));
    }
  }

  static uint32_t number(std::string_view word) { return std::hash<std::string_view>()(word) | 1; }
  // The key of an n-gram with one more word before it. That of no words is 0.
  static uint64_t longer(uint64_t key, uint32_t word) { return mix(key + word); }

  const float* find(uint64_t key) const {
    const uint32_t id = keys_.find(key);
    return id == KeyIndex::kMissing ? nullptr : &values_[id];
  }
  bool empty() const { return values_.empty(); }

  float each_word = 0;

 private:
  KeyIndex keys_;
  std::vector<float> values_;
};

}  // namespace f2s
