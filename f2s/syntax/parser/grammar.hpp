// A latent-annotation grammar, laid out for parsing. grammar.py describes the same tables.
#pragma once

#include <string>
#include <vector>

#include "f2s/syntax/parser/simd.hpp"

namespace f2s::syntax {

constexpr int kNone = -1;
constexpr int kMaxSubstates = 64;
constexpr int kMaxSymbols = 500;

// A rule over unsplit symbols. A unary rule has kNone on the right, and a child numbered below its parent.
struct Rule {
  int parent, left, right;
};

// The weights at one level of refinement.
struct Level {
  // A pair of the children's substates. Pairs with no weight have no row. A missing child has substate 0.
  struct Row {
    uint8_t left, right;
  };

  int width;                   // Floats in a vector over substates: 4, 8, 16, 32 or 64, padded with zeros.
  std::vector<int> first_row;  // Of each rule, and then the number of rows.
  std::vector<Row> rows;
  Floats weights;  // For each row, a vector over the parent's substates.
  Floats lexicon;  // For each entry, a vector over its tag's substates.

  size_t entries() const { return lexicon.size() / width; }
};

struct Grammar {
  std::vector<std::string> labels;  // The root is the last symbol.
  std::vector<Rule> rules;
  std::vector<int> first_entry;  // Of each key of the lexicon, and then the number of entries.
  std::vector<int> entry_tags;
  std::vector<Level> levels;  // From the unsplit grammar to the finest.
  int judges;                 // How many levels, at the end, have their posteriors multiplied.

  int symbols() const { return labels.size(); }
  int root() const { return symbols() - 1; }

  // Throws UserError unless the tables fit each other.
  void check() const;
};

}  // namespace f2s::syntax
