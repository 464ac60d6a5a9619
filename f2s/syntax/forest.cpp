#include "f2s/syntax/forest.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace f2s {

Forest::Forest(const std::vector<std::string>& words) : length(words.size()) {
  for (int i = 0; i < length; ++i) nodes.push_back({words[i], i, i + 1, {}});
}

std::vector<std::string> Forest::words() const {
  std::vector<std::string> words;
  for (int i = 0; i < length; ++i) words.push_back(nodes[i].label);
  return words;
}

int Forest::add(std::string label, std::vector<Edge> edges) {
  const int begin = nodes[edges[0].tails.front()].begin, end = nodes[edges[0].tails.back()].end;
  nodes.push_back({std::move(label), begin, end, std::move(edges)});
  return root();
}

void Forest::normalise() {
  for (Node& node : nodes) {
    double best = -INFINITY, sum = 0;
    for (const Edge& edge : node.edges) best = std::max<double>(best, edge.score);
    for (const Edge& edge : node.edges) sum += std::exp(edge.score - best);
    for (Edge& edge : node.edges) edge.score = edge.score - best - std::log(sum);
  }
}

void Forest::trim() {
  if (nodes.empty()) return;
  std::vector<bool> reached(nodes.size());
  reached.back() = true;
  for (int node = root(); node >= length; --node)
    for (const Edge& edge : nodes[node].edges)
      for (int tail : edge.tails) reached[tail] = reached[tail] || reached[node];
  std::vector<int> renumbered(nodes.size());
  int kept = 0;
  for (int node = 0; node <= root(); ++node) {
    if (!reached[node]) continue;
    for (Edge& edge : nodes[node].edges)
      for (int& tail : edge.tails) tail = renumbered[tail];
    renumbered[node] = kept;
    std::swap(nodes[kept++], nodes[node]);
  }
  nodes.resize(kept);
}

Forest fallback_tree(const std::vector<std::string>& words) {
  Forest tree(words);
  if (words.empty()) return tree;
  Forest::Edge flat;
  for (int i = 0; i < tree.length; ++i) flat.tails.push_back(tree.add("X", {{{i}}}));
  tree.add("ROOT", {{{tree.add("X", {flat})}}});
  tree.fallback = true;
  return tree;
}

Forest best_tree(const Forest& forest) {
  Forest tree(forest.words());
  tree.fallback = forest.fallback;
  std::vector<double> inside(forest.nodes.size());
  for (int node = forest.length; node <= forest.root(); ++node) {
    const Forest::Edge* best = nullptr;
    for (const Forest::Edge& edge : forest.nodes[node].edges) {
      double score = edge.score;
      for (int tail : edge.tails) score += inside[tail];
      if (!best || score > inside[node]) inside[node] = score, best = &edge;
    }
    tree.add(forest.nodes[node].label, {{best->tails}});
  }
  tree.trim();
  return tree;
}

Forest binarise(Forest forest) {
  Forest result(forest.words());
  result.nodes.reserve(forest.nodes.size() + forest.length);
  result.fallback = forest.fallback;
  std::vector<int> renumbered(forest.nodes.size());
  std::map<std::tuple<std::string, int, int>, int> added;  // By label and tails, so that edges share them.
  for (int node = 0; node < int(forest.nodes.size()); ++node) {
    if (forest.is_word(node)) {
      renumbered[node] = node;
      continue;
    }
    const std::string& label = forest.nodes[node].label;
    std::vector<Forest::Edge> edges = std::move(forest.nodes[node].edges);
    for (Forest::Edge& edge : edges) {
      std::vector<int>& tails = edge.tails;
      for (int& tail : tails) tail = renumbered[tail];
      while (tails.size() > 2) {
        const int left = tails.end()[-2], right = tails.back();
        const auto [entry, is_new] = added.try_emplace({label, left, right});
        if (is_new) entry->second = result.add(label + "'", {{{left, right}}});
        tails.pop_back();
        tails.back() = entry->second;
      }
    }
    renumbered[node] = result.add(label, std::move(edges));
  }
  return result;
}

}  // namespace f2s
