// All that the supervised aligner knows about a sentence pair.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "f2s/syntax/forests/forest.hpp"
#include "f2s/text/vocabulary.hpp"

namespace f2s::supervised {

constexpr int kMaxLength = 400;  // As in AlignSettings.

// A number for each source word and target word. Up to kMargin places outside, it reads as 0.
class Grid {
 public:
  static constexpr int kMargin = 4;

  Grid() = default;
  Grid(int rows, int columns, float value = 0);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  float& operator()(int i, int j) { return values_[index(i, j)]; }
  float operator()(int i, int j) const { return values_[index(i, j)]; }

 private:
  int index(int i, int j) const { return (i + kMargin) * (columns_ + 2 * kMargin) + j + kMargin; }

  int rows_ = 0, columns_ = 0;
  std::vector<float> values_;
};

// A string, with a set that stands for its pairs of neighbouring letters.
struct Spelling {
  explicit Spelling(std::string text);

  std::string text;
  std::bitset<256> bigrams;
  int size;  // Of that set.
};

struct Word {
  uint64_t form, shape;  // Hashes, which are the same on every machine.
  Spelling sound, consonants;
  float rarity;  // 1 for a word that the corpus has once, falling to 0 for a common one.
};

// The words of one side of a corpus.
class Words {
 public:
  void add(std::string_view token, std::string_view form, std::string_view shape, std::string sound,
           std::string consonants, size_t count);
  const Word& operator[](std::string_view token) const;

 private:
  Vocabulary tokens_;
  std::vector<Word> words_;
};

// A sentence and its binary tree, without unary nodes. Node i, for i below the length, is word i.
// Children come before their parents, and the root is last.
struct Sentence {
  struct Node {
    int begin, end, left, right, parent;  // A word has children of -1. The root is its own parent.
    uint64_t label;                       // For a word, its tag.
  };

  // `lexicon` must outlive the sentence, and `tree` must have as many words as `line`.
  Sentence(const Words& lexicon, std::string_view line, const Forest& tree);
  int size() const { return words.size(); }

  std::vector<const Word*> words;
  std::vector<Node> nodes;
};

struct Pair {
  Pair(Sentence source, Sentence target, Grid of_source, Grid of_target);

  std::array<Sentence, 2> sides;
  std::array<Grid, 2> posteriors;  // Where source words choose, and where target words do.
  Grid likeness;                   // How far the shorter word's sound is found in the longer's, from 0 to 1.
};

// The share of both spellings' bigrams that they have in common.
float dice(const Spelling& a, const Spelling& b);

}  // namespace f2s::supervised
