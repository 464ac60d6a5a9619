// The unsplit grammar, indexed for the first pass, and the part of it that one sentence can use.
#pragma once

#include <vector>

#include "f2s/syntax/parser/grammar.hpp"

namespace f2s::syntax {

struct CoarseGrammar {
  struct Pair {
    int left, right;
  };
  struct Production {
    int parent;
    int below;  // A pair, or the child of a unary rule.
    int rule;
    float probability;
  };
  struct Choice {
    int rule = kNone;
    float probability = 0;
  };

  explicit CoarseGrammar(const Grammar& grammar);

  int symbols;
  std::vector<char> is_wide;                  // Whether a symbol can cover more than one word.
  std::vector<Pair> pairs;                    // The children of binary rules, in order of left child.
  std::vector<Production> binaries, unaries;  // In order of parent.

  std::vector<int> pair_table;       // By left and right child: a pair, or kNone.
  std::vector<Choice> binary_table;  // By parent and pair.
  std::vector<Choice> unary_table;   // By parent and child.
};

// Leaves out the tags that none of the sentence's words can take, and numbers the remaining pairs afresh.
struct SentenceGrammar {
  // Pairs whose children are wide or narrow alike, and so meet at the same split points.
  struct PairGroup {
    struct Left {
      int symbol;
      int first_pair, end_pair;
    };
    std::vector<Left> lefts;
    std::vector<int> rights;  // Distinct symbols.
  };
  struct Parent {
    int symbol;
    int first_use, end_use;
  };
  struct Use {
    int pair;
    float probability;
  };

  // Takes each word's score for each symbol, word by word.
  void select(const CoarseGrammar& grammar, const std::vector<float>& word_scores);

  // The symbols and the unary rules that can cover this many words.
  const std::vector<int>& symbols(int width) const { return symbols_[width > 1]; }
  const std::vector<CoarseGrammar::Production>& unaries(int width) const { return unaries_[width > 1]; }

  PairGroup groups[2][2];        // By whether the left child is wide, and whether the right is.
  std::vector<int> right_slots;  // For each pair, its right child's place in its group's `rights`.
  std::vector<Parent> parents;
  std::vector<Use> uses;

 private:
  std::vector<int> symbols_[2];
  std::vector<CoarseGrammar::Production> unaries_[2];
};

}  // namespace f2s::syntax
