#include "f2s/syntax/parser/selection.hpp"

#include <cmath>
#include <functional>

namespace f2s::syntax {

// A hidden node's expansions multiply, so only its best are kept.
constexpr size_t kMaxExpansions = 8;

void keep_best(Hypergraph& graph, size_t edges) {
  // The score of the best tree below each item and each edge, and then of the best whole tree through it.
  std::vector<double> below(graph.items.size()), through(graph.items.size(), -INFINITY);
  std::vector<double> merits(graph.edges.size());
  std::vector<int> best(graph.items.size());
  for (int head = 1; head <= graph.root(); ++head) {
    best[head] = graph.items[head].first_edge;
    for (int e = best[head]; e < graph.items[head].end_edge; ++e) {
      const Hypergraph::Edge& edge = graph.edges[e];
      merits[e] = std::log(edge.posterior) + (edge.is_lexical() ? 0 : below[edge.left] + below[edge.right]);
      if (merits[e] > merits[best[head]]) best[head] = e;
    }
    below[head] = merits[best[head]];
  }
  through[graph.root()] = below[graph.root()];
  for (int head = graph.root(); head > 0; --head) {
    for (int e = graph.items[head].first_edge; e < graph.items[head].end_edge; ++e) {
      merits[e] += through[head] - below[head];
      if (const Hypergraph::Edge& edge = graph.edges[e]; !edge.is_lexical())
        for (const int tail : {edge.left, edge.right}) through[tail] = std::max(through[tail], merits[e]);
    }
  }
  double bar = edges == 0 ? INFINITY : -INFINITY;
  if (0 < edges && edges < merits.size()) {
    std::vector<double> ranked = merits;
    std::nth_element(ranked.begin(), ranked.begin() + edges, ranked.end(), std::greater());
    bar = ranked[edges];
  }
  std::vector<char> reached(graph.items.size());
  reached[graph.root()] = true;
  for (int head = graph.root(); head > 0; --head) {
    for (int e = graph.items[head].first_edge; e < graph.items[head].end_edge; ++e) {
      Hypergraph::Edge& edge = graph.edges[e];
      if (!reached[head] || (merits[e] <= bar && e != best[head]))
        edge.posterior = 0;
      else if (!edge.is_lexical())
        reached[edge.left] = reached[edge.right] = true;
    }
  }
  graph.compact();
}

Forest to_forest(const Hypergraph& graph, const Grammar& grammar, const std::vector<char>& is_hidden,
                 const std::vector<std::string>& words) {
  Forest forest(words);
  // What stands for each item among its parent's tails: its node or, if it is hidden, each run of children.
  std::vector<std::vector<Forest::Edge>> expansions(graph.items.size());
  expansions[Hypergraph::kUnit] = {{}};
  for (int head = 1; head <= graph.root(); ++head) {
    const Hypergraph::Item& item = graph.items[head];
    float total = 0;
    for (int e = item.first_edge; e < item.end_edge; ++e) total += graph.edges[e].posterior;
    std::vector<Forest::Edge> edges;
    for (int e = item.first_edge; e < item.end_edge; ++e) {
      const Hypergraph::Edge& edge = graph.edges[e];
      const float score = std::log(edge.posterior / total);
      if (edge.is_lexical()) {
        edges.push_back({{edge.left / grammar.symbols()}, score});
        continue;
      }
      for (const Forest::Edge& left : expansions[edge.left]) {
        for (const Forest::Edge& right : expansions[edge.right]) {
          edges.push_back({left.tails, score + left.score + right.score});
          edges.back().tails.insert(edges.back().tails.end(), right.tails.begin(), right.tails.end());
        }
      }
    }
    if (is_hidden[item.symbol] && head != graph.root()) {
      std::stable_sort(edges.begin(), edges.end(), [](auto& a, auto& b) { return a.score > b.score; });
      edges.resize(std::min(edges.size(), kMaxExpansions));
      expansions[head] = std::move(edges);
    } else {
      expansions[head] = {{{forest.add(grammar.labels[item.symbol], std::move(edges))}}};
    }
  }
  forest.trim();
  forest.normalise();
  return forest;
}

Forest join(const std::vector<Forest>& pieces) {
  std::vector<std::string> words;
  for (const Forest& piece : pieces)
    for (std::string& word : piece.words()) words.push_back(std::move(word));
  Forest whole(words);
  Forest::Edge top;
  int first_word = 0;
  for (const Forest& piece : pieces) {
    if (piece.length == 0) continue;
    const int shift = whole.nodes.size() - piece.length;
    for (int node = piece.length; node <= piece.root(); ++node) {
      std::vector<Forest::Edge> edges = piece.nodes[node].edges;
      for (Forest::Edge& edge : edges)
        for (int& tail : edge.tails) tail += piece.is_word(tail) ? first_word : shift;
      whole.add(piece.nodes[node].label, std::move(edges));
    }
    top.tails.push_back(whole.root());
    whole.fallback |= piece.fallback;
    first_word += piece.length;
  }
  if (top.tails.size() > 1) whole.add("ROOT", {top});
  return whole;
}

}  // namespace f2s::syntax
