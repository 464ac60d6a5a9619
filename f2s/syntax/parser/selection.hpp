// From edge posteriors to the parser's output.
#pragma once

#include <string>
#include <vector>

#include "f2s/syntax/forests/forest.hpp"
#include "f2s/syntax/parser/hypergraph.hpp"

namespace f2s::syntax {

// Ranks trees by the product of their edges' posteriors (max-rule-product), and keeps the edges of the best
// trees: about `edges` of them, and always the whole of the very best. With 0, only that one is left.
void keep_best(Hypergraph& graph, size_t edges);

// Lexical edges must name their word as Chart::harvest does. A hidden symbol's children replace it.
Forest to_forest(const Hypergraph& graph, const Grammar& grammar, const std::vector<char>& is_hidden,
                 const std::vector<std::string>& words);

// The forests of a sentence's pieces, side by side under a new root.
Forest join(const std::vector<Forest>& pieces);

}  // namespace f2s::syntax
