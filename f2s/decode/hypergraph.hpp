// The best part of a chart, in a form that outlives it. Its derivations are the chart's, so they keep marked
// spans, quantities and tags as every other translation does.
#pragma once

#include "f2s/decode/derivation.hpp"

namespace f2s {

struct Hypergraph {
  struct Edge {
    float regret;   // How far its best derivation scores below that of its node.
    uint32_t step;  // In the chart.
    uint32_t first_symbol, first_value;
  };
  struct Value {
    uint32_t feature;
    float value;
  };
  static constexpr int32_t kStop = INT32_MAX;

  // Keeps the steps on the best derivations: about `size` of them, and always a whole derivation.
  static Hypergraph of(StepReader& reader, size_t size);
  // One node, whose edges are these sentences. It has no features.
  static Hypergraph of(Span<int32_t> tokens, Span<int64_t> offsets);

  std::vector<std::string> words;
  std::vector<uint32_t> first_edges{0};  // Of each node, and the end of the last. Node 0 is the sentence.
  std::vector<Edge> edges;               // A node's best first. One more, at the end, closes the last.
  std::vector<int32_t> symbols;          // Words, and the complements of nodes. Each edge's end with kStop.
  std::vector<Value> values;
  size_t features = 0;

  template <class Archive>
  void fields(Archive& archive) {
    archive(words, first_edges, edges, symbols, values, features);
  }

 private:
  void open(float regret, uint32_t step) {
    edges.push_back({regret, step, uint32_t(symbols.size()), uint32_t(values.size())});
  }
};

}  // namespace f2s
