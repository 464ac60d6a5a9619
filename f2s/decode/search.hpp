// Cube pruning (Chiang 2007) in two passes.
//
// A narrow first pass finds how far the best derivation through each node falls short of the best overall.
// The second gives each node only what is left of the beam after that, so its work goes where it can matter.
#pragma once

#include <array>
#include <vector>

#include "f2s/decode/model.hpp"

namespace f2s {

struct Beam {
  int pop_limit;  // The most hypotheses that a node tries.
  double width;   // How far a derivation may fall below the best, as a multiple of Options::unit.
};

// The hypotheses that search kept, as a hypergraph.
struct Chart {
  // An option applied to one item for each of its variables.
  struct Step {
    const RuleGraph::Edge* edge;  // Null in the last step, which adds the sentence boundaries.
    const Option* option;
    float score;  // Of the best derivation that ends with this step.
    std::array<uint32_t, kMaxVariables> items;
    uint32_t next;  // Another step that gives the same item, or kNone.

    int arity() const { return edge ? edge->arity : 1; }
  };
  // The translations of a node that no feature can tell apart from outside.
  struct Item {
    size_t state;  // Where its states begin.
    float score;
    int node;
    uint32_t first_step;
  };
  static constexpr uint32_t kNone = UINT32_MAX;

  const RuleGraph* graph;
  std::vector<Step> steps;
  std::vector<Item> items;  // The last is the whole sentence.
  std::vector<char> states;

  // Has each feature with a state join the items of a step at this node.
  void join(const Features& features, int node, const Step& step, char* joined, Tally& tally) const {
    std::optional<Place> place;
    if (step.edge) place.emplace(Place{*graph, graph->nodes[node], *step.edge});
    const char* variables[kMaxVariables];
    for (int i = 0; i < step.arity(); ++i) variables[i] = states.data() + items[step.items[i]].state;
    const char* notes = step.option->notes;
    for (const Features::Part& part : features.stateful) {
      tally.first = part.first;
      tally.add(0, part.feature->join(
                       notes, {variables, joined, part.offset, *graph, place ? &*place : nullptr, tally}));
    }
  }
};

// The chart, whose memory is reused, then points into the graph and the options. A graph with no nodes fills
// none.
void search(const RuleGraph& graph, Options& options, const Beam& beam, Chart& chart);

}  // namespace f2s
