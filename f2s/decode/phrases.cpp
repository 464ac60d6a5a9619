// Rules with no labels, laid over a forest. One applies where it and its gaps each cover some constituent's
// words, whatever the forest has between them.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "f2s/decode/matching.hpp"
#include "f2s/native/parallel.hpp"

namespace f2s {

Forest shortest_first(const Forest& forest) {
  std::vector<int> order(forest.nodes.size()), places(order.size());
  std::iota(order.begin(), order.end(), 0);
  const auto size = [&](int node) { return forest.nodes[node].end - forest.nodes[node].begin; };
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return size(a) < size(b); });
  Forest sorted = forest;
  for (size_t at = 0; at < order.size(); ++at) {
    sorted.nodes[places[order[at]] = at] = forest.nodes[order[at]];
    for (Forest::Edge& edge : sorted.nodes[at].edges)
      for (int& tail : edge.tails) tail = places[tail];
  }
  return sorted;
}

PhraseMatcher::PhraseMatcher(const RuleTable& table, const Forest& forest, const Marks& marks)
    : table_(table), forest_(forest), label_(table.names.labels.find(kSpanLabel)), starting_(forest.length) {
  if (label_ == Vocabulary::kMissing || forest.nodes.empty()) return;
  std::vector<double> shares(forest.nodes.size());
  shares.back() = 1;
  for (int node = forest.root(); node >= forest.length; --node) {
    const Forest::Node& head = forest.nodes[node];
    Stretch& stretch = stretches_[{head.begin, head.end}];
    if (stretch.node < 0) starting_[head.begin].push_back(&stretch);
    // Of equals, the highest is taken, since it can be translated as any below it.
    if (stretch.node < 0 || shares[node] > shares[stretch.node] * 1.01) stretch.node = node;
    stretch.share += shares[node];
    for (const Forest::Edge& edge : head.edges) {
      const double share = shares[node] * std::exp(edge.score);
      for (const int tail : edge.tails) shares[tail] += share;
      if (edge.tails.size() == 1 && !forest.is_word(edge.tails[0])) stretch.share -= share;
    }
  }
  for (int i = 0; i < forest.length; ++i) words_.push_back(rule_word(table, forest, marks, i));
  for (int begin = 0; begin < forest.length; ++begin) {
    check_interrupt();
    grow({RuleGraph::kRules, 0, Fragment::of(Fragment::kLabel, label_), 0, {}}, begin, begin);
  }
}

Edges PhraseMatcher::matches(int node) const {
  const auto found = stretches_.find({forest_.nodes[node].begin, forest_.nodes[node].end});
  if (found == stretches_.end()) return {};
  Edges edges = found->second.matches;
  // The parser's say is how much likelier the head's words are to be a constituent than a gap's.
  for (RuleGraph::Edge& edge : edges)
    for (int i = 0; i < edge.arity; ++i) {
      const Forest::Node& tail = forest_.nodes[edge.tails[i]];
      const double share = stretches_.at({tail.begin, tail.end}).share / found->second.share;
      edge.parse += std::log(share > 1e-9 ? std::min(share, 1.0) : 1e-9);
    }
  return edges;
}

void PhraseMatcher::grow(const RuleGraph::Edge& match, int begin, int end) {
  // A gap alone would make a cycle.
  const bool is_gap = match.arity == 1 &&
                      forest_.nodes[match.tails[0]].end - forest_.nodes[match.tails[0]].begin == end - begin;
  if (const auto found = stretches_.find({begin, end}); found != stretches_.end() && !is_gap)
    found->second.matches.push_back(match);
  if (end == forest_.length) return;
  if (auto longer = extended(table_, match, Fragment::of(Fragment::kWord, words_[end])))
    grow(*longer, begin, end + 1);
  if (auto longer = extended(table_, match, Fragment::of(Fragment::kVariable, label_))) {
    table_.require(++longer->arity <= kMaxVariables);
    for (const Stretch* gap : starting_[end])
      longer->tails[match.arity] = gap->node, grow(*longer, begin, forest_.nodes[gap->node].end);
  }
}

}  // namespace f2s
