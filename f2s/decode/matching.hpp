// Which rules apply where in a forest. This does not depend on the weights, so tuning does it once.
#pragma once

#include <array>
#include <vector>

#include "f2s/decode/guard.hpp"
#include "f2s/syntax/forests/forest.hpp"

namespace f2s {

constexpr int kMaxSentenceWords = 2000;

// The nodes of a binarised forest, with an edge for each place where a source side matches.
struct RuleGraph {
  enum Kind : uint8_t {
    kRules,  // The table's rules for `source`.
    kGlue,   // Where no rule applies: the tails' translations, in order.
    kCopy,   // At a word: one of its `outputs`.
  };
  struct Edge {
    Kind kind;
    uint8_t arity;
    Fragment source;
    float parse;  // The sum of the forest's edge scores under the source side.
    std::array<int, kMaxVariables> tails;
    int ban = -1;  // Among the graph's bans.
  };
  struct Node {
    std::string label;
    int begin, end;
    uint32_t first_edge, end_edge;  // No edges, where no derivation reaches the node.
    std::vector<Words> outputs;     // For a word: those of its mark, or else itself.
    bool counted = false;           // Whether their words count in the feature w, as a rule's would.
  };

  const RuleTable* table;
  std::vector<Node> nodes;  // As in a Forest: the words first, and the root last.
  std::vector<Edge> edges;
  std::vector<std::vector<bool>> bans;  // For each rule of a source side, whether it may not be used.
};

// Sets `places` to the words under a node that an edge's variables do not cover.
template <class Nodes>
void own_words(const Nodes& nodes, int head, const RuleGraph::Edge& edge, std::vector<int>& places) {
  places.clear();
  for (int at = nodes[head].begin, i = 0; at < nodes[head].end;) {
    if (i < edge.arity && at == nodes[edge.tails[i]].begin)
      at = nodes[edge.tails[i++]].end;
    else
      places.push_back(at++);
  }
}

RuleGraph match_rules(const RuleTable& table, const Guard& guard, const Forest& forest, const Marks& marks);

}  // namespace f2s
