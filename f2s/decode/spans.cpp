// Matching for a source with no grammar. The forest has a node X for every short span of words, and a node S
// for every beginning of the sentence, which glues such spans together in their order.
#include <algorithm>

#include "f2s/decode/matching.hpp"
#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

constexpr int kLongestSpan = 12;

struct Table {
  const RuleTable& rules;
  uint32_t label, any_tag;
  std::vector<uint32_t> words;
};

struct Grown {
  std::vector<Forest::Node> nodes;
  std::vector<Edges> edges;
  std::vector<std::vector<bool>> bans;
};

class SpanMatcher {
 public:
  SpanMatcher(const Layers& layers, const Forest& forest, const Marks& marks, const Brackets& brackets)
      : marks_(marks),
        brackets_(brackets),
        length_(forest.length),
        sieve_(layers, marks, length_),
        spans_(length_ * kLongestSpan, -1),
        found_(kLongestSpan + 1) {
    for (const Layer& layer : layers) {
      const Vocabulary& labels = layer.table->names.labels;
      Table& own =
          tables_.emplace_back(Table{*layer.table, labels.find(kSpanLabel), labels.find(kAnyTag), {}});
      for (int i = 0; i < length_; ++i) own.words.push_back(rule_word(own.rules, forest, marks, i));
    }
    for (int i = 0; i < length_; ++i)
      add(forest.nodes[i].label, i, i + 1, {{RuleGraph::kCopy, 0, {}, 0, {}}});
  }

  Grown match() {
    for (int begin = length_ - 1; begin >= 0; --begin) fill(begin);
    std::vector<int> beginnings(length_ + 1);
    for (int end = 1; end <= length_; ++end) {
      Edges edges;
      for (int begin = std::max(end - kLongestSpan, 0); begin < end; ++begin)
        if (const int last = span(begin, end); last >= 0)
          edges.push_back(begin ? RuleGraph::Edge{RuleGraph::kGlue, 2, {}, 0, {beginnings[begin], last}}
                                : glue(last));
      beginnings[end] = add("S", 0, end, std::move(edges));
    }
    return {std::move(nodes_), std::move(edges_), std::move(sieve_.bans)};
  }

 private:
  static RuleGraph::Edge glue(int tail) { return {RuleGraph::kGlue, 1, {}, 0, {tail}}; }

  int& span(int begin, int end) { return spans_[begin * kLongestSpan + end - begin - 1]; }

  int add(std::string label, int begin, int end, Edges edges) {
    nodes_.push_back({std::move(label), begin, end, {}});
    edges_.push_back(std::move(edges));
    return nodes_.size() - 1;
  }

  // Makes the nodes that begin here, the shortest first. All those that begin later are there.
  void fill(int begin) {
    check_interrupt();
    const int longest = std::min(kLongestSpan, length_ - begin);
    for (Edges& own : found_) own.clear();
    for (uint8_t layer = 0; layer < tables_.size(); ++layer)
      start(layer, tables_[layer].label, begin, found_[1]);
    for (int size = 1; size <= longest; ++size) {
      const int end = begin + size, node = nodes_.size();
      nodes_.push_back({std::string(kSpanLabel), begin, end, {}});
      Edges edges = crosses(brackets_, begin, end) ? Edges() : sieve_.with_rules(nodes_, node, found_[size]);
      if (size == 1) complete(node, edges);
      if (edges.empty()) {
        nodes_.pop_back();
      } else {
        edges_.push_back(std::move(edges)), span(begin, end) = node;
        for (uint8_t layer = 0; layer < tables_.size(); ++layer)
          start(layer, tables_[layer].label, node, found_[size]);
      }
      if (size == longest) break;
      for (const RuleGraph::Edge& match : found_[size]) {
        extend(match, end, found_[size + 1]);
        for (int more = 1; size + more <= longest; ++more)
          if (const int tail = span(end, end + more); tail >= 0 && !extend(match, tail, found_[size + more]))
            break;
      }
    }
  }

  // A single word always has a translation.
  void complete(int node, Edges& edges) {
    const int at = nodes_[node].begin;
    if (edges.empty()) {
      Edges backoff;
      for (uint8_t layer = 0; layer < tables_.size(); ++layer)
        start(layer, tables_[layer].any_tag, at, backoff);
      edges = sieve_.with_rules(nodes_, node, backoff);
    }
    if (edges.empty() || has_guesses(marks_, at)) edges.push_back(glue(at));
  }

  void start(uint8_t layer, uint32_t label, int node, Edges& out) const {
    if (label != Vocabulary::kMissing)
      extend({RuleGraph::kRules, 0, Fragment::of(Fragment::kLabel, label), 0, {}, -1, layer}, node, out);
  }

  // Appends the match with one more child, a word or a span, if the table has that.
  bool extend(const RuleGraph::Edge& match, int node, Edges& out) const {
    const Table& own = tables_[match.layer];
    const bool is_span = node >= length_;
    const Fragment child = is_span ? Fragment::of(Fragment::kVariable, own.label)
                                   : Fragment::of(Fragment::kWord, own.words[node]);
    const auto found = extended(own.rules, match, child);
    if (!found) return false;
    own.rules.require(match.arity + is_span <= kMaxVariables);
    RuleGraph::Edge& longer = out.emplace_back(*found);
    if (is_span) longer.tails[longer.arity++] = node;
    return true;
  }

  const Marks& marks_;
  const Brackets& brackets_;
  const int length_;
  Sieve sieve_;
  std::vector<Table> tables_;
  std::vector<int> spans_;    // Each one's node, or -1.
  std::vector<Edges> found_;  // The matches from the place in hand, by their size.
  std::vector<Forest::Node> nodes_;
  std::vector<Edges> edges_;
};

}  // namespace

RuleGraph match_spans(const Layers& layers, const Forest& forest, const Marks& marks,
                      const Brackets& brackets) {
  Grown grown = SpanMatcher(layers, forest, marks, brackets).match();
  RuleGraph graph = gather(*layers.back().table, grown.nodes, marks,
                           [&](int node) { return std::move(grown.edges[node]); });
  graph.bans = std::move(grown.bans);
  return graph;
}

}  // namespace f2s
