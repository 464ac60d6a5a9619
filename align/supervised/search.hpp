// The best alignment, searched bottom-up over one side's tree with cube pruning (after Riesa and Marcu 2010).
#pragma once

#include "align/supervised/pair.hpp"

namespace f2s::supervised {

// Counts that describe an alignment. "Word" and "node" mean those of the tree; a "partner" is a word of the
// other sentence, and a node's "span" runs from the first of its words' partners to the last.
enum Feature {
  kLinks,
  kLinkedWords,
  kLinkedPartners,
  kWordGaps,     // Breaks in a word's partners.
  kPartnerGaps,  // Breaks in a partner's words.
  kCrossings,    // Nodes whose children's spans overlap.
  kAdjacent,     // Nodes whose children's spans meet, with nothing between.
  kMatches,      // Nodes with two linked children, whose span is a constituent of the other tree.
  kBlocked,      // Linked nodes whose span holds a partner of a word outside: GHKM cannot cut a rule there.
  kFeatures
};
using Features = std::array<float, kFeatures>;

struct Alignment {
  std::vector<std::pair<int, int>> links;  // Source and target, sorted.
  Features features;
};

// Maximises the sum of the links' `scores` and the weighted features, over the tree of `side`.
// Only a word's few best links are tried, and none that scores far below 0.
Alignment search(const Pair& pair, int side, const Grid& scores, const Features& weights, int beam);

}  // namespace f2s::supervised
