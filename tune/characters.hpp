// What chrF (Popović 2015) needs to know of a hypothesis: n-grams of its characters, and for chrF++ (2017) of
// its words too. In a text, a space follows each word.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "f2s/native/containers.hpp"

namespace f2s {

template <int kWordOrder>
class ChrfStatistics {
 public:
  static constexpr int kCharacterOrder = 6, kOrders = kCharacterOrder + kWordOrder;
  // Of each order: the matched n-grams, then the hypothesis's, then those of the reference that suits it
  // best.
  static constexpr int kSize = 3 * kOrders;

  explicit ChrfStatistics(const std::vector<std::u32string>& references);
  void operator()(const std::u32string& hypothesis, double* statistics);

 private:
  struct Ngrams {
    size_t length;
    KeyIndex index;  // An n-gram is its prefix's number and its last unit.
    std::vector<int> counts;
  };

  // Fills units_.
  void split(const std::u32string& text);

  std::vector<std::array<Ngrams, 2>> references_;
  KeyIndex words_;  // Numbers each word, likewise by its prefix.
  // Working space.
  std::array<std::vector<uint32_t>, 2> units_;  // A text's characters, and its words.
  std::vector<int> left_;
};

}  // namespace f2s
