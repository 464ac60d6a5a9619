// The n-grams of a text, with their counts, in the order of KenLM's trie.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "f2s/text/vocabulary.hpp"
#include "lm/column.hpp"

namespace f2s {

// Sentences end to end, each between <s> and </s>.
struct LmText {
  static constexpr uint32_t kUnknown = 0, kBegin = 1, kEnd = 2, kReserved = 3;

  // A blank line adds nothing, and returns false.
  bool add(std::string_view line);
  // Call this after each corpus's lines, the last too.
  void end_corpus() { corpus_ends.push_back(tokens.size()); }

  Vocabulary vocabulary;  // A token is a word's number here, plus kReserved.
  Column<uint32_t> tokens, corpus_ends;
};

// The distinct n-grams of one length, sorted by suffix and then by word. Unigram i is word i, so the
// unigrams' columns are empty.
struct Ngrams {
  Column<uint32_t> word;     // The first.
  Column<uint32_t> suffix;   // The n-gram less its first word, as an index into the next shorter ones.
  Column<uint32_t> context;  // The n-gram less its last word, likewise.
};

struct Trie {
  // The word's number, or 0. It is spelt as in the model.
  uint32_t number(std::string_view spelling) const;
  // Among the n-grams of `length` words, the one that has these parts, or Vocabulary::kMissing.
  uint32_t find(size_t length, uint32_t word, uint32_t suffix) const;
  size_t order() const { return ngrams.size(); }
  size_t size(size_t length) const { return length == 1 ? words.size() : ngrams[length - 1].word.size(); }

  std::vector<std::string> words;  // As lm_spelling gives them: <unk>, and then the rest by KenLM's hash.
  std::vector<Ngrams> ngrams;      // Element n - 1 holds the n-grams. None crosses the end of a sentence.
};

// How often one corpus has each n-gram of the whole text. Element n - 1 is for the n-grams.
using Counts = std::vector<Column<uint32_t>>;

// Fills the trie, and returns each corpus's counts. It uses up the text.
std::vector<Counts> count_ngrams(LmText text, int order, Trie& trie);

// How far ahead a loop asks for what it will read at random.
constexpr size_t kLookAhead = 16;

}  // namespace f2s
