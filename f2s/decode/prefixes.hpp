// Beam search over a hypergraph from left to right, for a scorer that reads one word at a time.
//
// A prefix is a column of an Earley parser (Stolcke 1995). So it stands for all the derivations that begin
// with its words, and knows the decoder's score of the best of them. Its own score is that, plus the scorer's
// gains.
#pragma once

#include <queue>

#include "f2s/decode/hypergraph.hpp"

namespace f2s {

class PrefixSearch {
 public:
  static constexpr int32_t kEnd = -1;

  // It keeps up to `size` prefixes of each length, which score within `width` of the best.
  PrefixSearch(const Hypergraph& graph, size_t size, double width);

  // Takes a gain for each way on. Gives the ways that it took, which are the new prefixes.
  std::vector<int32_t> advance(Span<float> gains);
  // The best of those that have ended, best first. Their scores count from the decoder's best.
  Translations found(size_t count) const;
  // For each of those, how many ways to kEnd came before its own.
  std::vector<int32_t> ranking(size_t count) const;

  // The ways on: a prefix, and its next word or kEnd.
  std::vector<int32_t> prefixes, words;

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // A place in an edge, reached from the column in which the edge began.
  struct State {
    uint32_t symbol, edge, node, origin;
    float regret;                            // Of the best whole derivation through it.
    float own;                               // The part of that which is inside the edge, so far.
    uint32_t before = kNone, child = kNone;  // The state one symbol back, and the end of the node between.
  };
  using Keyed =
      std::vector<std::pair<int32_t, uint32_t>>;  // States by their next symbol, and then best first.
  struct Way {
    double gains;         // Of the prefix.
    uint32_t first, end;  // Among `reading_`.
  };

  void add_column(int32_t prefix, double gains, float limit);
  void complete(uint32_t waiting, uint32_t end, float limit);
  void push(const State& state, float limit);
  void write(uint32_t state, Translations& out) const;

  const Hypergraph& graph_;
  const size_t size_;
  const double width_;
  std::vector<State> states_;
  std::vector<Keyed> waiting_;  // For each column, the states that stand before a node.
  Keyed reading_;               // For each way on, those that stand before its word.
  std::vector<Way> ways_;
  std::vector<std::pair<double, uint32_t>> ended_;
  std::priority_queue<std::pair<float, uint32_t>> queue_;
};

}  // namespace f2s
