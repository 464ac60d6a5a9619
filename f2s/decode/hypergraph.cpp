#include "f2s/decode/hypergraph.hpp"

#include <algorithm>
#include <cmath>

namespace f2s {
namespace {

// For each step, how far the best whole derivation that has it scores below the best of all.
std::vector<float> shortfalls(const Chart& chart) {
  std::vector<float> of_steps(chart.steps.size(), INFINITY), of_items(chart.items.size(), INFINITY);
  of_items.back() = 0;
  for (size_t item = chart.items.size(); item-- > 0;) {
    if (of_items[item] == INFINITY) continue;
    for (uint32_t at = chart.items[item].first_step; at != Chart::kNone; at = chart.steps[at].next) {
      const Chart::Step& step = chart.steps[at];
      of_steps[at] = of_items[item] + (chart.items[item].score - step.score);
      for (int i = 0; i < step.arity(); ++i)
        of_items[step.items[i]] = std::min(of_items[step.items[i]], of_steps[at]);
    }
  }
  return of_steps;
}

}  // namespace

Hypergraph Hypergraph::of(StepReader& reader, size_t size) {
  const Chart& chart = reader.chart;
  const std::vector<float> shortfall = shortfalls(chart);
  std::vector<float> sorted = shortfall;
  const auto last = sorted.begin() + std::min(size, sorted.size() - 1);
  std::nth_element(sorted.begin(), last, sorted.end());

  Hypergraph graph;
  KeyIndex items;
  items.add(chart.items.size() - 1);
  std::vector<std::pair<float, uint32_t>> kept;
  for (uint32_t node = 0; node < items.size(); ++node) {
    const uint32_t item = items[node];
    kept.clear();
    for (uint32_t at = chart.items[item].first_step; at != Chart::kNone; at = chart.steps[at].next)
      if (shortfall[at] <= *last) kept.emplace_back(chart.items[item].score - chart.steps[at].score, at);
    std::sort(kept.begin(), kept.end());
    for (const auto& [regret, at] : kept) {
      const Chart::Step& step = chart.steps[at];
      graph.open(regret, at);
      for (const uint32_t symbol : reader.symbols(step, item))
        graph.symbols.push_back(
            target::is_variable(symbol) ? ~items.add(step.items[target::variable_index(symbol)]) : symbol);
      graph.symbols.push_back(kStop);
      const std::vector<float>& own = reader.values(step, item);
      for (uint32_t feature = 0; feature < own.size(); ++feature)
        if (own[feature]) graph.values.push_back({feature, own[feature]});
    }
    graph.first_edges.push_back(graph.edges.size());
  }
  graph.open(0, 0);
  graph.words = reader.words(), graph.features = reader.width;
  return graph;
}

Hypergraph Hypergraph::of(Span<int32_t> tokens, Span<int64_t> offsets) {
  Hypergraph graph;
  for (uint32_t at = 0; at + 1 < offsets.size(); ++at) {
    graph.open(0, at);
    graph.symbols.insert(graph.symbols.end(), tokens.begin() + offsets[at], tokens.begin() + offsets[at + 1]);
    graph.symbols.push_back(kStop);
  }
  graph.first_edges.push_back(graph.edges.size());
  graph.open(0, 0);
  return graph;
}

}  // namespace f2s
