#include "f2s/decode/matching.hpp"

#include <algorithm>
#include <unordered_map>

#include "f2s/native/error.hpp"
#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

// A fragment of the table laid over the forest. The edge's source is the fragment.
using Match = RuleGraph::Edge;
using Matches = std::vector<Match>;

// Works up the forest. A node's matches are its label followed by one match of each tail of an edge.
class Matcher {
 public:
  Matcher(const RuleTable& table, const Guard& guard, const Forest& forest, const Marks& marks)
      : table_(table), forest_(forest), judge_(guard, marks, forest.length), matches_(forest.nodes.size()) {
    for (int node = 0; node <= forest.root(); ++node) {
      check_interrupt();
      if (forest.is_word(node)) {
        const uint32_t word = table.names.source_words.find(forest.nodes[node].label);
        const auto mark = marks.find(node);
        if (word != Vocabulary::kMissing && (mark == marks.end() || !mark->second.spellings.empty()))
          matches_[node] = {leaf(Fragment::kWord, word)};
      } else {
        matches_[node] = match(node, forest.nodes[node].label);
      }
    }
  }

  Matches edges(int node) {
    if (forest_.is_word(node)) return {{RuleGraph::kCopy, 0, {}, 0, {}}};
    Matches edges = with_rules(node, matches_[node]);
    const Forest::Node& head = forest_.nodes[node];
    if (edges.empty() && head.end - head.begin == 1) edges = with_rules(node, match(node, kAnyTag));
    if (!edges.empty()) return edges;
    for (const auto& [tails, score] : head.edges)
      edges.push_back({RuleGraph::kGlue, uint8_t(tails.size()), {}, score, {tails.front(), tails.back()}});
    return edges;
  }

  std::vector<std::vector<bool>> bans;

 private:
  static Match leaf(Fragment::Kind kind, uint32_t index) {
    return {RuleGraph::kRules, 0, Fragment::of(kind, index), 0, {}};
  }

  // The node's matches if it had this label, sorted by fragment.
  Matches match(int node, std::string_view name) {
    const uint32_t label = table_.names.labels.find(name);
    if (label == Vocabulary::kMissing) return {};
    Matches matches;
    for (const Forest::Edge& edge : forest_.nodes[node].edges) {
      const auto [entry, is_new] = starts_.try_emplace(pack(label, edge.tails[0]));
      if (is_new) extend(leaf(Fragment::kLabel, label), matches_[edge.tails[0]], entry->second);
      for (Match start : entry->second) {
        start.parse += edge.score;
        if (edge.tails.size() == 1)
          matches.push_back(start);
        else
          extend(start, matches_[edge.tails[1]], matches);
      }
    }
    std::stable_sort(matches.begin(), matches.end(), [](auto& a, auto& b) { return a.source < b.source; });
    Match& variable = matches.emplace_back(leaf(Fragment::kVariable, label));
    variable.tails[variable.arity++] = node;
    return matches;
  }

  // Appends to `parent` each child that the table allows there. Both lists are sorted, so each skips ahead.
  void extend(const Match& parent, const Matches& children, Matches& out) const {
    const Span<RuleTable::Arc> arcs = table_.arcs(parent.source);
    const RuleTable::Arc* arc = arcs.begin();
    for (auto child = children.begin(); child != children.end() && arc != arcs.end();) {
      if (arc->child < child->source) {
        arc = std::partition_point(arc, arcs.end(), [&](auto& next) { return next.child < child->source; });
      } else if (child->source < arc->child) {
        child =
            std::partition_point(child, children.end(), [&](auto& next) { return next.source < arc->child; });
      } else {
        table_.require(arc->result.kind() == Fragment::kBranch &&
                       parent.arity + child->arity <= kMaxVariables);
        Match& match = out.emplace_back(parent);
        match.source = arc->result;
        match.parse += child->parse;
        for (int i = 0; i < child->arity; ++i) match.tails[match.arity++] = child->tails[i];
        ++child;
      }
    }
  }

  // Those that have a rule which keeps the meaning.
  Matches with_rules(int node, const Matches& matches) {
    Matches edges;
    for (const Match& match : matches) {
      if (match.source.kind() != Fragment::kBranch) continue;
      const auto [begin, end] = table_.rules(match.source);
      if (begin == end) continue;
      own_words(forest_.nodes, node, match, places_);
      const std::vector<bool>& banned = judge_.bans(match.source, match.arity, places_);
      if (std::count(banned.begin(), banned.end(), true) == end - begin) continue;
      edges.push_back(match);
      if (banned.empty()) continue;
      const auto [entry, is_new] = ban_numbers_.try_emplace(&banned, bans.size());
      if (is_new) bans.push_back(banned);
      edges.back().ban = entry->second;
    }
    return edges;
  }

  const RuleTable& table_;
  const Forest& forest_;
  Judge judge_;
  std::vector<int> places_;
  std::unordered_map<const void*, int> ban_numbers_;
  std::vector<Matches> matches_;
  std::unordered_map<uint64_t, Matches> starts_;  // By label and first tail, which many edges share.
};

}  // namespace

RuleGraph match_rules(const RuleTable& table, const Guard& guard, const Forest& unbinarised,
                      const Marks& marks) {
  if (unbinarised.length > kMaxSentenceWords)
    throw UserError("a sentence has more words than the decoder's limit of " +
                    std::to_string(kMaxSentenceWords));
  const Forest forest = binarise(unbinarised);
  Matcher matcher(table, guard, forest, marks);
  RuleGraph graph{&table, std::vector<RuleGraph::Node>(forest.nodes.size()), {}};
  std::vector<bool> reached(forest.nodes.size());
  for (int node = forest.root(); node >= 0; --node) {
    const uint32_t first_edge = graph.edges.size();
    if (node == forest.root() || reached[node]) {
      for (const RuleGraph::Edge& edge : matcher.edges(node)) {
        graph.edges.push_back(edge);
        for (int i = 0; i < edge.arity; ++i) reached[edge.tails[i]] = true;
      }
    }
    const Forest::Node& original = forest.nodes[node];
    graph.nodes[node] = {original.label, original.begin, original.end, first_edge,
                         uint32_t(graph.edges.size())};
  }
  for (int word = 0; word < forest.length; ++word) graph.nodes[word].outputs = {{forest.nodes[word].label}};
  for (const auto& [word, mark] : marks) {
    if (mark.outputs.empty()) continue;
    graph.nodes[word].outputs = mark.outputs;
    graph.nodes[word].counted = !mark.spellings.empty();
  }
  graph.bans = std::move(matcher.bans);
  graph.edges.shrink_to_fit();
  return graph;
}

}  // namespace f2s
