// The first pass: exhaustive inside-outside with the unsplit grammar, on a register of spans of one width at
// a time.
//
// For each span, the products of its parts are summed over split points for each pair of children, and the
// rules are then applied once. Narrow symbols, such as tags, are tried only at a span's first and last word.
#pragma once

#include <vector>

#include "f2s/syntax/forests/brackets.hpp"
#include "f2s/syntax/parser/coarse.hpp"
#include "f2s/syntax/parser/hypergraph.hpp"

namespace f2s::syntax {

class Chart {
 public:
  explicit Chart(const CoarseGrammar& grammar) : grammar_(grammar) {}

  // Takes each word's score for each symbol, word by word. Returns whether the sentence has a parse in
  // which no constituent crosses the brackets.
  bool fill(const std::vector<float>& word_scores, const Brackets& brackets);

  // Lists the edges whose posteriors reach `threshold`. Fails if they hold no parse, or are too many.
  // A lexical edge names its score by its index in `word_scores`.
  bool harvest(const std::vector<float>& word_scores, float threshold, Hypergraph& graph);

 private:
  static constexpr int kMaxLanes = 16;
  Brackets brackets_;
  using PairGroup = SentenceGrammar::PairGroup;

  // The spans of one width from `start` on, one in each lane.
  struct Block {
    int width, start;
    const int* exponents;
  };
  enum Direction { kInside, kOutside };

  // L is the number of lanes.
  template <int L>
  void run_inside();
  template <int L>
  void run_outside();
  template <int L>
  void store_inside(const Block& block);
  template <int L, Direction direction>
  void visit_splits(const Block& block);
  template <int L, Direction direction, int N>
  void visit(const Block& block, const PairGroup& group, int first_split);

  // An item that harvest() has kept, and two of them that make up the span in hand.
  struct Kept {
    int symbol, item;
    float inside;
  };
  struct Candidate {
    int pair, left, right;
    float inside;
  };
  struct Cell {
    int first, end;  // In kept_.
    int exponent;
  };
  size_t list_candidates(int width, int start);

  // Scores lie by width, symbol and start.
  size_t stride(int width) const { return (length_ - width) / kMaxLanes * kMaxLanes + kMaxLanes; }
  size_t index(int width, int symbol, int start) const {
    return offsets_[width] + symbol * stride(width) + start;
  }
  int* exponents_at(int width, int start) {
    return &exponents_[(width - 1) * (length_ + 2 * kMaxLanes) + start];
  }
  Cell& cell(int width, int start) { return cells_[(width - 1) * length_ + start]; }

  const CoarseGrammar& grammar_;
  SentenceGrammar used_;
  int length_ = 0;

  std::vector<size_t> offsets_;
  Floats inside_, outside_;                                    // Their product is the posterior.
  std::vector<int> exponents_;                                 // Of inside scores, by width and start.
  Floats by_pair_, by_symbol_, right_inside_, right_outside_;  // Lanes for the block in hand.

  std::vector<Kept> kept_;
  std::vector<Cell> cells_;
  std::vector<Candidate> candidates_;
  std::vector<Hypergraph::Edge> edges_;
};

}  // namespace f2s::syntax
