// Coarse-to-fine parsing: an exhaustive pass with the unsplit grammar, and then one pass for each level over
// the edges that the last one left.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "f2s/native/containers.hpp"
#include "f2s/syntax/forests/forest.hpp"
#include "f2s/syntax/parser/chart.hpp"

namespace f2s::syntax {

struct Share {
  int key;
  float weight;
};

struct Sentence {
  std::vector<std::string> words;
  // For each word, keys of the lexicon and their weights. Its scores are that mixture of their entries.
  std::vector<Span<Share>> mixtures;
  Brackets brackets;  // They are kept if any parse keeps them.
};

struct ParseOptions {
  float first_threshold;  // The posterior that an edge needs to outlive the first pass,
  float threshold;        // and each later one.
  float edges_per_word;   // 0 asks for the best tree.
  std::vector<char> is_hidden;
};

class Parser {
 public:
  explicit Parser(Grammar grammar);

  std::vector<Forest> parse(const std::vector<Sentence>& sentences, const ParseOptions& options) const;

 private:
  class Worker;

  Grammar grammar_;
  CoarseGrammar coarse_;
  std::vector<int> tags_;
};

}  // namespace f2s::syntax
