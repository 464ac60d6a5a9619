#include "f2s/decode/matching.hpp"

#include <algorithm>
#include <unordered_map>

#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

// A fragment of the table laid over the forest. The edge's source is the fragment.
using Match = RuleGraph::Edge;
using Matches = std::vector<Match>;

// Works up the forest. A node's matches are its label followed by one match of each tail of an edge.
class Matcher {
 public:
  Matcher(const RuleTable& table, uint8_t layer, const Forest& forest, const Marks& marks)
      : table_(table), layer_(layer), forest_(forest), matches_(forest.nodes.size()) {
    for (int node = 0; node <= forest.root(); ++node) {
      check_interrupt();
      if (forest.is_word(node)) {
        if (const uint32_t word = rule_word(table, forest, marks, node); word != Vocabulary::kMissing)
          matches_[node] = {leaf(Fragment::kWord, word)};
      } else {
        matches_[node] = match(node, forest.nodes[node].label);
      }
    }
  }

  const Matches& matches(int node) const { return matches_[node]; }
  Matches backoff(int node) { return match(node, kAnyTag); }

 private:
  Match leaf(Fragment::Kind kind, uint32_t index) const {
    return {RuleGraph::kRules, 0, Fragment::of(kind, index), 0, {}, -1, layer_};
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
    RuleTable::Range arcs = table_.arcs(parent.source);
    for (auto child = children.begin(); child != children.end() && arcs.begin < arcs.end;) {
      const Fragment wanted = table_.child(arcs.begin);
      if (wanted < child->source) {
        arcs.begin = table_.seek({arcs.begin + 1, arcs.end}, child->source);
      } else if (child->source < wanted) {
        child = std::partition_point(child, children.end(), [&](auto& next) { return next.source < wanted; });
      } else {
        table_.require(parent.arity + child->arity <= kMaxVariables);
        Match& match = out.emplace_back(parent);
        match.source = table_.result(arcs.begin);
        match.parse += child->parse;
        for (int i = 0; i < child->arity; ++i) match.tails[match.arity++] = child->tails[i];
        ++child;
      }
    }
  }

  const RuleTable& table_;
  const uint8_t layer_;
  const Forest& forest_;
  std::vector<Matches> matches_;
  std::unordered_map<uint64_t, Matches> starts_;  // By label and first tail, which many edges share.
};

}  // namespace

uint32_t rule_word(const RuleTable& table, const Forest& forest, const Marks& marks, int place) {
  const auto mark = marks.find(place);
  const bool is_fixed = mark != marks.end() && mark->second.spellings.empty() && mark->second.guesses.empty();
  return is_fixed ? Vocabulary::kMissing : table.names.source_words.find(forest.nodes[place].label);
}

bool has_guesses(const Marks& marks, int place) {
  const auto mark = marks.find(place);
  return mark != marks.end() && !mark->second.guesses.empty();
}

std::optional<Match> extended(const RuleTable& table, Match match, Fragment child) {
  const RuleTable::Range arcs = table.arcs(match.source);
  const uint32_t arc = table.seek(arcs, child);
  if (arc == arcs.end || !(table.child(arc) == child)) return {};
  match.source = table.result(arc);
  return match;
}

Sieve::Sieve(const Layers& layers, const Marks& marks, int length) : layers_(layers) {
  for (const Layer& layer : layers) judges_.emplace_back(layer.guard, marks, length);
  for (const auto& [place, mark] : marks)
    if (mark.topic == Guard::kOrder) ordered_.push_back(place);
}

Edges Sieve::with_rules(const std::vector<Forest::Node>& nodes, int head, const Edges& matches) {
  Edges edges;
  std::vector<bool> more;
  for (const Match& match : matches) {
    if (match.source.kind() != Fragment::kBranch) continue;
    const auto [begin, end] = layers_[match.layer].table->rules(match.source);
    if (begin == end) continue;
    own_words(nodes, head, match, places_);
    const std::vector<bool>& shared = judges_[match.layer].bans(match.source, match.arity, places_);
    const bool is_own = ordered_.size() > 1 && keep_order(nodes, match, more = shared);
    const std::vector<bool>& banned = is_own ? more : shared;
    if (std::count(banned.begin(), banned.end(), true) == end - begin) continue;
    edges.push_back(match);
    if (banned.empty()) continue;
    edges.back().ban = is_own ? bans.size() : ban_numbers_.try_emplace(&banned, bans.size()).first->second;
    if (edges.back().ban == int(bans.size())) bans.push_back(banned);
  }
  return edges;
}

bool Sieve::keep_order(const std::vector<Forest::Node>& nodes, const Match& match,
                       std::vector<bool>& banned) const {
  std::array<bool, kMaxVariables> holds{};
  for (int i = 0; i < match.arity; ++i)
    for (const int place : ordered_)
      holds[i] |= nodes[match.tails[i]].begin <= place && place < nodes[match.tails[i]].end;
  if (std::count(holds.begin(), holds.end(), true) < 2) return false;
  const RuleTable& table = *layers_[match.layer].table;
  const auto [begin, end] = table.rules(match.source);
  banned.resize(end - begin);
  RuleTable::Numbers buffer;
  for (uint32_t rule = begin, last = 0; rule < end; ++rule, last = 0) {
    for (const uint32_t symbol : table.target(rule, match.arity, buffer)) {
      if (!target::is_variable(symbol) || !holds[target::variable_index(symbol)]) continue;
      if (target::variable_index(symbol) < last) banned[rule - begin] = true;
      last = target::variable_index(symbol);
    }
  }
  return true;
}

RuleGraph gather(const RuleTable& table, const std::vector<Forest::Node>& nodes, const Marks& marks,
                 const std::function<Edges(int)>& edges_of) {
  RuleGraph graph{&table, std::vector<RuleGraph::Node>(nodes.size()), {}};
  std::vector<bool> reached(nodes.size());
  for (int node = nodes.size(); node-- > 0;) {
    const uint32_t first_edge = graph.edges.size();
    if (node + 1 == int(nodes.size()) || reached[node]) {
      for (const RuleGraph::Edge& edge : edges_of(node)) {
        graph.edges.push_back(edge);
        for (int i = 0; i < edge.arity; ++i) reached[edge.tails[i]] = true;
      }
    }
    const Forest::Node& original = nodes[node];
    graph.nodes[node] = {original.label, original.begin, original.end, first_edge,
                         uint32_t(graph.edges.size())};
  }
  for (int word = 0; !nodes.empty() && word < nodes.back().end; ++word)
    graph.nodes[word].outputs = {{nodes[word].label}};
  for (const auto& [word, mark] : marks) {
    if (mark.outputs.empty()) continue;
    graph.nodes[word].outputs = mark.outputs, graph.nodes[word].guesses = mark.guesses;
    graph.nodes[word].counted = !mark.spellings.empty() || !mark.guesses.empty();
  }
  graph.edges.shrink_to_fit();
  return graph;
}

RuleGraph match_rules(const Layers& layers, const Forest& unbinarised, const Marks& marks) {
  const RuleTable& own_rules = *layers[0].table;
  const bool has_phrases = own_rules.names.features.find(kPhraseFeature) != Vocabulary::kMissing;
  const Forest forest = has_phrases ? shortest_first(binarise(unbinarised)) : binarise(unbinarised);
  std::optional<PhraseMatcher> phrases;
  if (has_phrases) phrases.emplace(own_rules, forest, marks);
  Sieve sieve(layers, marks, forest.length);
  std::deque<Matcher> matchers;
  for (const Layer& layer : layers) matchers.emplace_back(*layer.table, matchers.size(), forest, marks);
  RuleGraph graph = gather(*layers.back().table, forest.nodes, marks, [&](int node) -> Edges {
    if (forest.is_word(node)) return {{RuleGraph::kCopy, 0, {}, 0, {}}};
    const Forest::Node& head = forest.nodes[node];
    const bool is_one_word = head.end - head.begin == 1;
    Edges edges;
    for (Matcher& matcher : matchers) {
      Edges own = sieve.with_rules(forest.nodes, node, matcher.matches(node));
      if (own.empty() && is_one_word) own = sieve.with_rules(forest.nodes, node, matcher.backoff(node));
      edges.insert(edges.end(), own.begin(), own.end());
    }
    // An update's rule must not take the place of the glue that the model had over several words.
    const bool has_rules = !edges.empty() && (is_one_word || edges[0].layer == 0);
    if (phrases)
      for (const Match& match : sieve.with_rules(forest.nodes, node, phrases->matches(node)))
        edges.push_back(match);
    if (has_rules && !(is_one_word && has_guesses(marks, head.begin))) return edges;
    for (const auto& [tails, score] : head.edges)
      edges.push_back({RuleGraph::kGlue, uint8_t(tails.size()), {}, score, {tails.front(), tails.back()}});
    return edges;
  });
  graph.bans = std::move(sieve.bans);
  return graph;
}

}  // namespace f2s
