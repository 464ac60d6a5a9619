// Which rules apply where in a forest. This does not depend on the weights, so tuning does it once.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "f2s/rules/table.hpp"
#include "f2s/syntax/forest.hpp"

namespace f2s {

constexpr int kMaxSentenceWords = 2000;

// The nodes of a binarised forest, with an edge for each place where a source side matches.
struct RuleGraph {
  enum Kind : uint8_t {
    kRules,  // The table's rules for `source`.
    kGlue,   // Where no rule applies: the tails' translations, in order.
    kCopy,   // At a word: its `output`.
  };
  struct Edge {
    Kind kind;
    uint8_t arity;
    Fragment source;
    float parse;  // The sum of the forest's edge scores under the source side.
    std::array<int, kMaxVariables> tails;
  };
  struct Node {
    std::string label;
    int begin, end;
    uint32_t first_edge, end_edge;    // No edges, where no derivation reaches the node.
    std::vector<std::string> output;  // For a word: what it was given, or else itself.
  };

  const RuleTable* table;
  std::vector<Node> nodes;  // As in a Forest: the words first, and the root last.
  std::vector<Edge> edges;
};

// The target words that must stand for the word at some positions. No rule may touch such a word.
using Given = std::map<int, std::vector<std::string>>;

RuleGraph match_rules(const RuleTable& table, const Forest& forest, const Given& given);

}  // namespace f2s
