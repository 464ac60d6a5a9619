#include "f2s/decode/search.hpp"

#include <algorithm>
#include <cmath>

#include "f2s/decode/queue.hpp"
#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

constexpr int kFirstPassPops = 20;

// The queue tells apart scores that differ by this share of a unit, from kHeadroom units above a node's
// first.
constexpr float kResolution = 1.0f / 64, kHeadroom = 4;

// A key that falls as the score rises.
uint32_t falling(float score) {
  const uint32_t bits = bit_cast<uint32_t>(score + 0);
  return bits >> 31 ? bits : ~bits ^ 1u << 31;
}

// Their low halves must be in order already.
void sort_keys(std::vector<uint64_t>& keys, std::vector<uint64_t>& spare) {
  if (keys.size() < 64) return std::sort(keys.begin(), keys.end());
  spare.resize(keys.size());
  for (int shift = 32; shift < 64; shift += 8, keys.swap(spare)) {
    uint32_t places[256] = {};
    for (const uint64_t key : keys) ++places[uint8_t(key >> shift)];
    std::exclusive_scan(places, places + 256, places, 0u);
    for (const uint64_t key : keys) spare[places[uint8_t(key >> shift)]++] = key;
  }
}

// Numbers the hashes of one node's states, as a KeyIndex would. It keeps its room from node to node.
class Recombiner {
 public:
  void clear() { size_ = 0, ++round_; }
  uint32_t add(uint64_t hash) {
    if (4 * size_ >= slots_.size())
      for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size())))
        if (old.round == round_) find(old.hash) = old;
    Slot& slot = find(hash);
    if (slot.round != round_) slot = {hash, size_++, round_};
    return slot.number;
  }

 private:
  struct Slot {
    uint64_t hash;
    uint32_t number, round;
  };
  Slot& find(uint64_t hash) {
    for (size_t at = mix(hash);; ++at)
      if (Slot& slot = slots_[at & (slots_.size() - 1)]; slot.round != round_ || slot.hash == hash)
        return slot;
  }

  std::vector<Slot> slots_{512};
  uint32_t size_ = 0, round_ = 0;
};

class CubePruning {
 public:
  CubePruning(const RuleGraph& graph, Options& options, Chart& chart)
      : chart_(chart),
        graph_(graph),
        options_(options),
        features_(options.features),
        nodes_(graph.nodes.size()),
        edges_(graph.edges.size()) {
    for (const RuleGraph::Node& node : graph.nodes)
      for (uint32_t e = node.first_edge; e < node.end_edge; ++e) {
        const Place place{graph, node, graph.edges[e]};
        Tally tally{options.weights.data()};
        features_.each(tally, [&](const Feature& feature) { feature.on_edge(place, tally); });
        edges_[e].options = options.of(place), edges_[e].score = tally.score;
      }
  }

  void pass(int pop_limit) {
    chart_.steps.clear(), chart_.items.clear(), chart_.states.clear();
    for (size_t node = 0; node < nodes_.size(); ++node)
      if (nodes_[node].width >= 0) fill(node, pop_limit);
    finish();
  }

  // Shares out the beam by the last pass's scores. A node or an edge that it does not reach is left out.
  void narrow(float width) {
    for (Node& node : nodes_) node.width = -1;
    nodes_.back().width = width;
    for (size_t node = nodes_.size(); node-- > 0;) {
      for (uint32_t e = graph_.nodes[node].first_edge; e < graph_.nodes[node].end_edge; ++e) {
        const float left = nodes_[node].width - (nodes_[node].best - edges_[e].best);
        edges_[e].live = left >= 0;
        for (int i = 0; i < graph_.edges[e].arity; ++i) {
          float& tail = nodes_[graph_.edges[e].tails[i]].width;
          tail = std::max(tail, left);
        }
      }
    }
  }

 private:
  struct Node {
    float width = INFINITY, best;
    uint32_t first_item, end_item;  // Best first.
  };
  struct Edge {
    Span<Option> options;
    double score;
    float best;
    bool live = true;
  };

  // A candidate is a cell of an edge's cube, whose axes are its variables' items and then its options. Until
  // it is kept, its `next` is the last axis stepped along. Going on from there alone reaches each cell once.
  using Candidate = Chart::Step;

  void fill(int node, int pop_limit) {
    check_interrupt();
    Node& head = nodes_[node];
    head.best = -INFINITY, size_ = 0;
    for (uint32_t e = graph_.nodes[node].first_edge; e < graph_.nodes[node].end_edge; ++e) {
      if (!edges_[e].live) continue;
      const RuleGraph::Edge& edge = graph_.edges[e];
      Candidate& corner = spare() = {&edge, edges_[e].options.begin()};
      for (int i = 0; i < edge.arity; ++i) corner.items[i] = nodes_[edge.tails[i]].first_item;
      head.best = std::max(head.best, edges_[e].best = score(node, edges_[e].score));
      ++size_;
    }
    const float top = head.best + kHeadroom * options_.unit, scale = 1 / (kResolution * options_.unit);
    const auto is_in_beam = [&](float score) { return !(score < head.best - head.width); };
    queue_.clear();
    // The best goes in last, so that it comes out first even where scores are close.
    for (const bool is_best : {false, true})
      for (uint32_t i = 0; i < size_; ++i)
        if (const float score = candidates_[i].score; (score == head.best) == is_best && is_in_beam(score))
          queue_.push((top - score) * scale, i);

    recombined_.clear();
    for (int pops = 0; pops < pop_limit && !queue_.empty();) {
      const uint32_t popped = queue_.pop();
      if (!is_in_beam(candidates_[popped].score)) continue;
      if (++pops % 4096 == 0) check_interrupt();
      keep(popped, node, recombined_.add(hash(popped)));

      const RuleGraph::Edge& edge = *candidates_[popped].edge;
      Edge& own = edges_[&edge - graph_.edges.data()];
      for (int axis = candidates_[popped].next; axis <= edge.arity; ++axis) {
        Candidate& next = spare();
        next = candidates_[popped], next.next = axis;
        if (axis < edge.arity ? ++next.items[axis] == nodes_[edge.tails[axis]].end_item
                              : ++next.option == own.options.end())
          continue;
        const float found = score(node, own.score);
        head.best = std::max(head.best, found), own.best = std::max(own.best, found);
        if (is_in_beam(found)) queue_.push((top - found) * scale, size_++);
      }
    }
    head.first_item = chart_.items.size();
    publish();
    head.end_item = chart_.items.size();
  }

  void finish() {
    size_ = 0;
    for (uint32_t item = nodes_.back().first_item; item < nodes_.back().end_item; ++item) {
      spare() = {nullptr, &options_.sentence(), 0, {item}};
      score(nodes_.size() - 1, 0);
      keep(0, nodes_.size() - 1, 0);
    }
    publish();
  }

  // The place after the node's candidates.
  Candidate& spare() {
    if (size_ == candidates_.size())
      candidates_.resize(2 * size_ + 64), states_.resize(candidates_.size() * features_.state_size);
    return candidates_[size_];
  }
  char* state(uint32_t candidate) { return states_.data() + candidate * features_.state_size; }

  uint64_t hash(uint32_t candidate) {
    uint64_t all = 0;
    for (const Features::Part& part : features_.stateful)
      all = mix(all) + part.feature->hash(state(candidate) + part.offset);
    return all;
  }

  // Gives the spare candidate its states and its score.
  [[gnu::always_inline]] float score(int node, double of_edge) {
    Candidate& step = candidates_[size_];
    float score = step.option->score + of_edge;
    for (int i = 0; i < step.arity(); ++i) score += chart_.items[step.items[step.option->order[i]]].score;
    Tally tally{options_.weights.data()};
    chart_.join(features_, node, step, state(size_), tally);
    score += tally.score;
    // An ARPA file may hold -inf, and weights may overflow. Search needs scores that it can subtract.
    return step.score = score > -kMostScore ? std::min(score, kMostScore) : -kMostScore;
  }

  // Adds the step to the node's item with this number, which may be the next new one.
  void keep(uint32_t candidate, int node, uint32_t number) {
    const Candidate& step = candidates_[candidate];
    if (number == fresh_.size()) fresh_.push_back({candidate, step.score, node, Chart::kNone});
    Chart::Item& item = fresh_[number];
    item.score = std::max(item.score, step.score);
    chart_.steps.emplace_back(step).next = item.first_step;
    item.first_step = chart_.steps.size() - 1;
  }

  // Moves the node's items to the chart, best first, and their states with them.
  void publish() {
    order_.clear();
    for (const Chart::Item& item : fresh_) order_.push_back(pack(falling(item.score), order_.size()));
    sort_keys(order_, sorting_);
    size_t at = chart_.states.size();
    chart_.states.resize(at + fresh_.size() * features_.state_size);
    for (const uint64_t key : order_) {
      Chart::Item& item = chart_.items.emplace_back(fresh_[uint32_t(key)]);
      for (const char *from = state(std::exchange(item.state, at)), *end = from + features_.state_size;
           from < end; from += 8, at += 8)
        std::memcpy(&chart_.states[at], from, 8);
    }
    fresh_.clear();
  }

  Chart& chart_;
  const RuleGraph& graph_;
  Options& options_;
  const Features& features_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  // For the node in hand.
  std::vector<Candidate> candidates_;
  std::vector<char> states_;
  uint32_t size_ = 0;
  BucketQueue queue_;
  Recombiner recombined_;
  std::vector<Chart::Item> fresh_;  // Their `state` is a candidate's number.
  std::vector<uint64_t> order_, sorting_;
};

}  // namespace

void search(const RuleGraph& graph, Options& options, const Beam& beam, Chart& chart) {
  chart.graph = &graph;
  if (graph.nodes.empty()) return;
  CubePruning search(graph, options, chart);
  search.pass(std::min(kFirstPassPops, beam.pop_limit));
  search.narrow(beam.width * options.unit);
  search.pass(beam.pop_limit);
}

}  // namespace f2s
