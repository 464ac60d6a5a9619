// What BLEU and RIBES need to know of a hypothesis. Each class is built once for a sentence's references.
//
// Words are numbers. Those of the references run from 0, and any other word is negative.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace f2s {

using WordNumbers = std::vector<int32_t>;

class BleuStatistics {
 public:
  static constexpr int kOrder = 4;
  // Matched n-grams of each order, all n-grams of each order, and the length of the closest reference.
  static constexpr int kSize = 2 * kOrder + 1;

  BleuStatistics(const std::vector<WordNumbers>& references, int32_t words);
  void operator()(const WordNumbers& hypothesis, double* statistics);

 private:
  // A node in the trie of the references' n-grams. Node i is the unigram of word i.
  struct Ngram {
    std::vector<std::pair<int32_t, int32_t>> longer;  // The next word, and its node.
    int32_t limit = 0;                                // The most occurrences in one reference.
    int32_t seen = 0;                                 // Occurrences in sentence number `sentence`.
    size_t sentence = 0;
  };

  int32_t extend(int32_t node, int32_t word) const;
  int32_t count_again(int32_t node);

  std::vector<Ngram> trie_;
  std::vector<int64_t> lengths_;
  size_t sentence_ = 0;
};

// RIBES (Isozaki et al. 2010), as NTT's script defines it.
class RibesStatistics {
 public:
  // The score from 0 to 1 against the best reference, and 1 to count the sentence.
  static constexpr int kSize = 2;

  RibesStatistics(std::vector<WordNumbers> references, int32_t words);
  void operator()(const WordNumbers& hypothesis, double* statistics);

 private:
  // The two longest runs of words that end at a word of the hypothesis and also occur in another sentence.
  struct Runs {
    int32_t longest = 0, second = 0;
    int32_t position = -1;  // Where the longest ends in that sentence.
  };
  // The shortest n-gram that ends at a word and occurs once in both sentences, and the word's place by it.
  struct Placement {
    int32_t length = INT32_MAX, position = -1;
  };

  void find_runs(const WordNumbers& hypothesis, const WordNumbers& other, std::vector<Runs>& runs);
  void place(const WordNumbers& hypothesis, const WordNumbers& reference, std::vector<Placement>& placements);
  double score(const WordNumbers& hypothesis, size_t reference);

  std::vector<WordNumbers> references_, reversed_references_;
  // Working space.
  WordNumbers reversed_, order_, last_, previous_, run_;
  std::vector<Runs> in_reference_, in_hypothesis_;
  std::vector<Placement> left_, right_;
};

}  // namespace f2s
