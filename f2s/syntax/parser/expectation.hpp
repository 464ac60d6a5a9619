// The E step of grammar training: inside-outside over the substates of treebank trees.
#pragma once

#include <vector>

#include "f2s/syntax/parser/hypergraph.hpp"

namespace f2s::syntax {

class TrainingTrees {
 public:
  // Trees are listed one after another, each with children before parents. A step of 0 or more applies that
  // rule to the last subtrees; a step of -1 - e starts a subtree with entry e. `ends` closes each tree.
  TrainingTrees(const std::vector<Rule>& rules, const std::vector<int>& entry_tags,
                const std::vector<int>& steps, const std::vector<int>& ends);

  // Sets the expected count of each of the level's weights, and returns the log likelihood.
  double count(const Level& level, Floats& row_counts, Floats& entry_counts);

  // For each symbol and each pair of substates 2i and 2i + 1, the log likelihood that merging them would
  // lose (Petrov et al. 2006). `shares` holds each substate's part of its pair's count, by symbol.
  std::vector<double> merge_losses(const Level& level, const Floats& shares);

 private:
  // Calls visit(tree) after inside-outside on each tree that the level can derive.
  template <class Visit>
  double for_each_tree(const Level& level, const InsideOutside::Counts* counts, Visit visit);

  size_t rules_, entries_;
  std::vector<Hypergraph> trees_;
  InsideOutside pass_;
};

}  // namespace f2s::syntax
