// The one forest type: parser output, binarisation, extraction and rule matching all use it.
#pragma once

#include <string>
#include <vector>

namespace f2s {

// A packed parse forest. A tree is a forest with one edge at each node.
//
// Node i, for i below `length`, is word i. The others are constituents. Tails come before their heads,
// every node can be reached from the root, and the root is last. An empty sentence has no nodes.
struct Forest {
  struct Edge {
    std::vector<int> tails;
    float score = 0;  // ln P(edge | head), so that a tree's scores add up to its log probability.

    template <class Archive>
    void fields(Archive& archive) {
      archive(tails, score);
    }
  };
  struct Node {
    std::string label;  // The word itself, for a word.
    int begin, end;     // The words covered, with `end` excluded.
    std::vector<Edge> edges;

    template <class Archive>
    void fields(Archive& archive) {
      archive(label, begin, end, edges);
    }
  };

  explicit Forest(const std::vector<std::string>& words = {});

  bool is_word(int node) const { return node < length; }
  int root() const { return int(nodes.size()) - 1; }
  std::vector<std::string> words() const;

  // Appends a constituent, whose edges all cover the same words, and returns its number.
  int add(std::string label, std::vector<Edge> edges);

  // Turns each node's edge scores from logs of any weights, such as posteriors, into ln P(edge | head).
  void normalise();

  // Removes the constituents that the root does not reach.
  void trim();

  template <class Archive>
  void fields(Archive& archive) {
    archive(length, nodes, fallback);
  }

  int length;
  std::vector<Node> nodes;
  bool fallback = false;  // Whether this stands in for a parse that failed.
};

// The tree for a sentence that has no parse: (ROOT (X (X word) (X word) ...)).
Forest fallback_tree(const std::vector<std::string>& words);

// The same forest with any number of words in place of each. A constituent that is left empty goes.
Forest respell(const Forest& forest, const std::vector<std::vector<std::string>>& words);

// The forest's most probable tree.
Forest best_tree(const Forest& forest);

// Splits each edge with more than two tails from the right. A new node has its parent's label and a prime.
// With `raise_punctuation`, which is Travatar's rightrp, a final comma or full stop is split off first.
Forest binarise(Forest forest, bool raise_punctuation = false);

}  // namespace f2s
