// The n-grams of a text, with their counts.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "f2s/text/vocabulary.hpp"
#include "lm/column.hpp"

namespace f2s {

// Sentences end to end, each between <s> and </s>. The vocabulary holds words as lm_spelling gives them.
struct LmText {
  static constexpr uint32_t kUnknown = 0, kBegin = 1, kEnd = 2;

  LmText();
  // A blank line adds nothing, and returns false.
  bool add(std::string_view line);
  // Call this after each corpus's lines, the last too.
  void end_corpus() { corpus_ends.push_back(tokens.size()); }

  Vocabulary vocabulary;
  Column<uint32_t> tokens, corpus_ends;
};

// The distinct n-grams of one length, sorted by their words' numbers. Unigram i is word i, so the unigrams'
// columns are empty.
struct Ngrams {
  Column<uint32_t> position;  // Where one occurrence begins in the text.
  Column<uint32_t> context;   // The n-gram less its last word, as an index into the next shorter ones.
  Column<uint32_t> suffix;    // The n-gram less its first word, likewise.
};

// How often one corpus has each n-gram of the whole text. Element n - 1 is for the n-grams.
using Counts = std::vector<Column<uint32_t>>;

struct CountedNgrams {
  std::vector<Ngrams> ngrams;  // Element n - 1 holds the n-grams. None crosses the end of a sentence.
  std::vector<Counts> corpora;
};

CountedNgrams count_ngrams(const LmText& text, int order);

}  // namespace f2s
