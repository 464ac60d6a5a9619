// Matching for a source with no grammar. The forest has a node X for every short span of words, and a node S
// for every beginning of the sentence, which glues such spans together in their order.
#include <algorithm>

#include "f2s/decode/matching.hpp"
#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

constexpr int kLongestSpan = 12;

struct Grown {
  std::vector<Forest::Node> nodes;
  std::vector<Edges> edges;
  std::vector<std::vector<bool>> bans;
};

class SpanMatcher {
 public:
  SpanMatcher(const RuleTable& table, const Guard& guard, const Forest& forest, const Marks& marks)
      : table_(table),
        marks_(marks),
        length_(forest.length),
        label_(table.names.labels.find(kSpanLabel)),
        sieve_(table, guard, marks, length_),
        spans_(length_ * kLongestSpan, -1),
        found_(kLongestSpan + 1) {
    for (int i = 0; i < length_; ++i) {
      words_.push_back(rule_word(table, forest, marks, i));
      add(forest.nodes[i].label, i, i + 1, {{RuleGraph::kCopy, 0, {}, 0, {}}});
    }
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
    const RuleGraph::Edge start{RuleGraph::kRules, 0, Fragment::of(Fragment::kLabel, label_), 0, {}};
    if (label_ != Vocabulary::kMissing) extend(start, word(begin), -1, found_[1]);
    for (int size = 1; size <= longest; ++size) {
      const int end = begin + size, node = nodes_.size();
      nodes_.push_back({std::string(kSpanLabel), begin, end, {}});
      Edges edges = sieve_.with_rules(nodes_, node, found_[size]);
      if (size == 1) complete(node, edges);
      if (edges.empty()) {
        nodes_.pop_back();
      } else {
        edges_.push_back(std::move(edges)), span(begin, end) = node;
        if (label_ != Vocabulary::kMissing) extend(start, variable(), node, found_[size]);
      }
      if (size == longest) break;
      for (const RuleGraph::Edge& match : found_[size]) {
        extend(match, word(end), -1, found_[size + 1]);
        for (int more = 1; size + more <= longest; ++more)
          if (const int tail = span(end, end + more);
              tail >= 0 && !extend(match, variable(), tail, found_[size + more]))
            break;
      }
    }
  }

  // A single word always has a translation.
  void complete(int node, Edges& edges) {
    const int at = nodes_[node].begin;
    if (const uint32_t any = table_.names.labels.find(kAnyTag);
        edges.empty() && any != Vocabulary::kMissing) {
      Edges backoff;
      extend({RuleGraph::kRules, 0, Fragment::of(Fragment::kLabel, any), 0, {}}, word(at), -1, backoff);
      edges = sieve_.with_rules(nodes_, node, backoff);
    }
    if (edges.empty() || has_guesses(marks_, at)) edges.push_back(glue(at));
  }

  Fragment word(int at) const { return {Fragment::of(Fragment::kWord, words_[at])}; }
  Fragment variable() const { return Fragment::of(Fragment::kVariable, label_); }

  // Appends the match with one more child, if the table has that.
  bool extend(const RuleGraph::Edge& match, Fragment child, int tail, Edges& out) const {
    const Span<RuleTable::Arc> arcs = table_.arcs(match.source);
    const auto arc =
        std::partition_point(arcs.begin(), arcs.end(), [&](auto& one) { return one.child < child; });
    if (arc == arcs.end() || !(arc->child == child)) return false;
    table_.require(arc->result.kind() == Fragment::kBranch && match.arity + (tail >= 0) <= kMaxVariables);
    RuleGraph::Edge& longer = out.emplace_back(match);
    longer.source = arc->result;
    if (tail >= 0) longer.tails[longer.arity++] = tail;
    return true;
  }

  const RuleTable& table_;
  const Marks& marks_;
  const int length_;
  const uint32_t label_;
  Sieve sieve_;
  std::vector<uint32_t> words_;
  std::vector<int> spans_;    // Each one's node, or -1.
  std::vector<Edges> found_;  // The matches from the place in hand, by their size.
  std::vector<Forest::Node> nodes_;
  std::vector<Edges> edges_;
};

}  // namespace

RuleGraph match_spans(const RuleTable& table, const Guard& guard, const Forest& forest, const Marks& marks) {
  Grown grown = SpanMatcher(table, guard, forest, marks).match();
  RuleGraph graph = gather(table, grown.nodes, marks, [&](int node) { return std::move(grown.edges[node]); });
  graph.bans = std::move(grown.bans);
  return graph;
}

}  // namespace f2s
