#include "f2s/syntax/forests/forest.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "f2s/native/error.hpp"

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

Forest respell(const Forest& forest, const std::vector<std::vector<std::string>>& words) {
  std::vector<std::string> all;
  std::vector<std::vector<int>> places(forest.nodes.size());  // The new nodes that stand for each old one.
  for (int word = 0; word < forest.length; ++word)
    for (const std::string& one : words.at(word)) places[word].push_back(all.size()), all.push_back(one);
  Forest result(all);
  result.fallback = forest.fallback;
  for (int node = forest.length; node <= forest.root(); ++node) {
    const std::string& label = forest.nodes[node].label;
    std::vector<Forest::Edge> edges;
    for (const auto& [tails, score] : forest.nodes[node].edges) {
      Forest::Edge edge{{}, score};
      for (const int tail : tails)
        for (const int place : places[tail])
          edge.tails.push_back(places[tail].size() > 1 ? result.add(label, {{{place}}}) : place);
      if (!edge.tails.empty()) edges.push_back(std::move(edge));
    }
    if (edges.empty()) continue;
    const std::vector<int>& only = edges[0].tails;
    const bool repeats = edges.size() == 1 && only.size() == 1 &&
                         forest.nodes[node].edges[0].tails.size() > 1 && !result.is_word(only[0]) &&
                         result.nodes[only[0]].label == label && node != forest.root();
    places[node] = {repeats ? only[0] : result.add(label, std::move(edges))};
  }
  return result;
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

namespace {

constexpr size_t kMaxFlatEdges = 500'000;

// Undoes right binarisation, which the forests of our parser come with.
Forest flatten(Forest forest) {
  size_t total = 0;
  for (Forest::Node& node : forest.nodes) {
    const std::string primed = node.label.back() == '\'' ? node.label : node.label + "'";
    for (Forest::Edge& edge : std::exchange(node.edges, {})) {
      const Forest::Node& last = forest.nodes[edge.tails.back()];
      if (last.edges.empty() || last.label != primed) {
        node.edges.push_back(std::move(edge));
        continue;
      }
      if ((total += last.edges.size()) > kMaxFlatEdges)
        throw UserError("the forest is too large to binarise anew with rightrp: give a smaller one");
      edge.tails.pop_back();
      for (const Forest::Edge& rest : last.edges) {
        Forest::Edge& flat = node.edges.emplace_back(edge);
        flat.tails.insert(flat.tails.end(), rest.tails.begin(), rest.tails.end());
        flat.score += rest.score;
      }
    }
  }
  forest.trim();
  return forest;
}

bool is_punctuation(const std::string& label) {
  return label == "." || label == "," || label == "$." || label == "$,";
}

}  // namespace

Forest binarise(Forest forest, bool raise_punctuation) {
  if (raise_punctuation) forest = flatten(std::move(forest));
  Forest result(forest.words());
  result.nodes.reserve(forest.nodes.size() + forest.length);
  result.fallback = forest.fallback;
  std::vector<int> renumbered(forest.nodes.size());
  std::map<std::tuple<std::string, int, int>, int> added;  // By label and tails, so that edges share them.
  const auto is_raised = [&](int node) {
    return raise_punctuation && is_punctuation(result.nodes[node].label);
  };
  std::vector<bool> from_end;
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
      if (tails.size() <= 2) continue;
      // Take tails off either end until two are left, and then put them back, each under a new node.
      int first = 0, last = tails.size() - 1;
      while (last - first > 1) {
        from_end.push_back(is_raised(tails[last]) && !is_raised(tails[first]));
        from_end.back() ? --last : ++first;
      }
      int left = tails[first], right = tails[last];
      for (; !from_end.empty(); from_end.pop_back()) {
        const auto [entry, is_new] = added.try_emplace({label, left, right});
        if (is_new) entry->second = result.add(label + "'", {{{left, right}}});
        left = from_end.back() ? entry->second : tails[--first];
        right = from_end.back() ? tails[++last] : entry->second;
      }
      tails = {left, right};
    }
    renumbered[node] = result.add(label, std::move(edges));
  }
  return result;
}

}  // namespace f2s
