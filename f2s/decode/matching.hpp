// Which rules apply where in a forest. This does not depend on the weights, so tuning does it once.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "f2s/decode/bonuses.hpp"
#include "f2s/decode/context.hpp"
#include "f2s/decode/guard.hpp"
#include "f2s/syntax/forests/brackets.hpp"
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
    uint8_t layer = 0;
  };
  struct Node {
    std::string label;
    int begin, end;
    uint32_t first_edge, end_edge;  // No edges, where no derivation reaches the node.
    std::vector<Words> outputs;     // For a word: those of its mark, or else itself.
    bool counted = false;           // Whether their words count in the feature w, as a rule's would.
    std::vector<std::vector<float>> guesses;  // For each output, if they compete with the rules.
  };

  const RuleTable* table;
  std::vector<Node> nodes;  // As in a Forest: the words first, and the root last.
  std::vector<Edge> edges;
  std::vector<std::vector<bool>> bans;  // For each rule of a source side, whether it may not be used.
  Bonuses bonuses;                      // From the sentence's near matches.
  Context context;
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

RuleGraph match_rules(const Layers& layers, const Forest& forest, const Marks& marks);
// The same where any short span is a constituent, unless it crosses a bracket. It reads only the forest's
// words.
RuleGraph match_spans(const Layers& layers, const Forest& forest, const Marks& marks,
                      const Brackets& brackets);

// What follows is shared by those two.

using Edges = std::vector<RuleGraph::Edge>;

// A word's number in the table, or Vocabulary::kMissing if no rule may touch it.
uint32_t rule_word(const RuleTable& table, const Forest& forest, const Marks& marks, int place);
bool has_guesses(const Marks& marks, int place);

// The match with one more child, if the table has that. The caller sets a variable's tail.
std::optional<RuleGraph::Edge> extended(const RuleTable& table, RuleGraph::Edge match, Fragment child);

// The same forest, with no constituent before a shorter one.
Forest shortest_first(const Forest& forest);

// Finds where a table's rules with no labels apply in a forest whose shortest nodes come first.
class PhraseMatcher {
 public:
  PhraseMatcher(const RuleTable& table, const Forest& forest, const Marks& marks);
  Edges matches(int node) const;

 private:
  // The words under one or more constituents.
  struct Stretch {
    int node = -1;     // The likeliest of those, which fills a gap.
    double share = 0;  // The probability that a tree has any of them.
    Edges matches;
  };
  void grow(const RuleGraph::Edge& match, int begin, int end);

  const RuleTable& table_;
  const Forest& forest_;
  const uint32_t label_;
  std::vector<uint32_t> words_;
  std::map<std::pair<int, int>, Stretch> stretches_;
  std::vector<std::vector<const Stretch*>> starting_;  // At each word.
};

// Keeps the matches that have a rule which keeps the meaning.
class Sieve {
 public:
  Sieve(const Layers& layers, const Marks& marks, int length);
  Edges with_rules(const std::vector<Forest::Node>& nodes, int head, const Edges& matches);

  std::vector<std::vector<bool>> bans;

 private:
  // Bans the rules that would swap two variables with words that keep their order. Says if there are two.
  bool keep_order(const std::vector<Forest::Node>& nodes, const RuleGraph::Edge& match,
                  std::vector<bool>& banned) const;

  const Layers& layers_;
  std::vector<Judge> judges_;
  std::vector<int> ordered_;
  std::vector<int> places_;
  std::unordered_map<const void*, int> ban_numbers_;
};

// The graph, but for its bans. It asks for the edges of each node that the root reaches.
RuleGraph gather(const RuleTable& table, const std::vector<Forest::Node>& nodes, const Marks& marks,
                 const std::function<Edges(int)>& edges_of);

}  // namespace f2s
