// What chrF (Popović 2015) needs to know of a hypothesis: character n-grams, with white space left out.
#pragma once

#include <string>
#include <vector>

#include "f2s/native/containers.hpp"

namespace f2s {

class ChrfStatistics {
 public:
  static constexpr int kOrder = 6;
  // Of each order: the matched n-grams, then the hypothesis's, then those of the reference that suits it
  // best.
  static constexpr int kSize = 3 * kOrder;

  explicit ChrfStatistics(const std::vector<std::u32string>& references);
  void operator()(const std::u32string& hypothesis, double* statistics);

 private:
  struct Reference {
    size_t length;
    KeyIndex ngrams;  // An n-gram is its prefix's number and its last character.
    std::vector<int> counts;
  };

  std::vector<Reference> references_;
  std::vector<int> left_;  // Working space.
};

}  // namespace f2s
