// The analyses of a sentence that are still in play, and inside-outside over their substates.
//
// Parsing runs it once for each level, on fewer edges each time. Training runs it on treebank trees.
#pragma once

#include <vector>

#include "f2s/syntax/parser/grammar.hpp"

namespace f2s::syntax {

// Tails come before their heads, and the root is last.
struct Hypergraph {
  static constexpr int kUnit = 0;  // An item of probability 1, which is the right tail of unary edges.

  struct Item {
    int symbol;
    int first_edge, end_edge;
  };
  struct Edge {
    int rule;         // kNone where a tag yields a word.
    int left, right;  // Items. Where a tag yields a word: the number of its vector of scores, and kUnit.
    float posterior;  // 0 marks an edge as pruned.
    float votes = 0;  // The sum of its log posteriors under the grammars that judge the parse.

    bool is_lexical() const { return rule == kNone; }
  };

  std::vector<Item> items;
  std::vector<Edge> edges;

  int root() const { return int(items.size()) - 1; }

  void clear() { items.assign(1, {kNone, 0, 0}), edges.clear(); }

  // Makes an item of the edges appended since the last one, and returns its number.
  int add_item(int symbol) {
    items.push_back({symbol, items.back().end_edge, int(edges.size())});
    return root();
  }

  // Removes pruned edges, and the items left with none. No other edge may lead to such an item.
  void compact();
};

class InsideOutside {
 public:
  // Where outside() adds expected counts, each still to be multiplied by its weight. Shaped as in Level.
  struct Counts {
    float* rows;
    float* words;
  };

  // `words` holds the vectors that lexical edges name. Returns ln P(sentence), which may be -infinity.
  double inside(const Hypergraph& graph, const Level& level, const float* words);

  // Follows an inside() that found a parse, and sets each edge's posterior. An edge below `threshold` is
  // pruned and passes nothing down, unless it is the best of an item that is still reached.
  void outside(Hypergraph& graph, const Level& level, float threshold, const Counts* counts = nullptr);

  // Vectors over substates, scaled so that their product is the posterior.
  const float* inside_of(int item) const { return &tables_.inside[size_t(item) * width_]; }
  const float* outside_of(int item) const { return &tables_.outside[size_t(item) * width_]; }

  struct Tables {
    Floats inside, outside;      // A vector for each item.
    std::vector<int> exponents;  // Of each item's inside vector.
    std::vector<char> reached;
    Floats terms;               // For each edge, a vector: its tails' inside vectors, through its rule.
    std::vector<float> shares;  // For each edge, what scales its term to its head's exponent.
  };

 private:
  Tables tables_;
  int width_ = 0;
};

}  // namespace f2s::syntax
