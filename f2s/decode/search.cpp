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

class CubePruning {
 public:
  CubePruning(const RuleGraph& graph, Options& options, Chart& chart)
      : chart_(chart),
        graph_(graph),
        options_(options),
        model_(options.model),
        nodes_(graph.nodes.size()),
        edges_(graph.edges.size()) {
    for (const RuleGraph::Node& node : graph.nodes)
      for (uint32_t e = node.first_edge; e < node.end_edge; ++e) {
        const Place place{graph, node, graph.edges[e]};
        Tally tally{options.weights.data()};
        model_.each(tally, [&](const Feature& feature) { feature.on_edge(place, tally); });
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
  // A cell of an edge's cube, whose axes are its variables' items and then its options.
  struct Candidate {
    Chart::Step step;
    uint32_t state;  // Where its states begin.
    int axis;        // The last one stepped along. Going on from there alone reaches each cell once.
  };

  void fill(int node, int pop_limit) {
    check_interrupt();
    Node& head = nodes_[node];
    head.best = -INFINITY;
    corners_.clear(), used_ = 0;
    for (uint32_t e = graph_.nodes[node].first_edge; e < graph_.nodes[node].end_edge; ++e) {
      if (!edges_[e].live) continue;
      const RuleGraph::Edge& edge = graph_.edges[e];
      Candidate& corner = corners_.emplace_back(Candidate{{&edge, edges_[e].options.begin()}});
      for (int i = 0; i < edge.arity; ++i) corner.step.items[i] = nodes_[edge.tails[i]].first_item;
      edges_[e].best = -INFINITY;
      weigh(corner, head);
    }
    const float top = head.best + kHeadroom * options_.unit, scale = 1 / (kResolution * options_.unit);
    const auto is_in_beam = [&](const Candidate& candidate) {
      return !(candidate.step.score < head.best - head.width);
    };
    const auto push = [&](const Candidate& candidate) {
      if (is_in_beam(candidate)) queue_.push((top - candidate.step.score) * scale, candidate);
    };
    queue_.clear();
    // The best goes in last, so that it comes out first even where scores are close.
    for (const Candidate& corner : corners_)
      if (corner.step.score != head.best) push(corner);
    for (const Candidate& corner : corners_)
      if (corner.step.score == head.best) push(corner);

    KeyIndex states;
    for (int pops = 0; pops < pop_limit && !queue_.empty();) {
      const Candidate popped = queue_.pop();
      if (!is_in_beam(popped)) continue;
      if (++pops % 4096 == 0) check_interrupt();
      keep(popped, node, states.add(hash(popped)));

      const RuleGraph::Edge& edge = *popped.step.edge;
      for (int axis = popped.axis; axis <= edge.arity; ++axis) {
        Candidate next;
        next.step = popped.step, next.axis = axis;
        if (axis < edge.arity ? ++next.step.items[axis] < nodes_[edge.tails[axis]].end_item
                              : ++next.step.option < state_of(edge).options.end())
          weigh(next, head), is_in_beam(next) ? push(next) : void(used_ = next.state);
      }
    }
    head.first_item = chart_.items.size();
    publish();
    head.end_item = chart_.items.size();
  }

  void finish() {
    for (uint32_t item = nodes_.back().first_item; item < nodes_.back().end_item; ++item) {
      Candidate whole{{nullptr, &options_.sentence(), 0, {item}}};
      score(whole, nodes_.size() - 1);
      keep(whole, nodes_.size() - 1, 0);
    }
    publish();
  }

  Edge& state_of(const RuleGraph::Edge& edge) { return edges_[&edge - graph_.edges.data()]; }

  void weigh(Candidate& candidate, Node& head) {
    score(candidate, &head - nodes_.data());
    for (float* best : {&head.best, &state_of(*candidate.step.edge).best})
      *best = std::max(*best, candidate.step.score);
  }

  uint64_t hash(const Candidate& candidate) const {
    uint64_t all = 0;
    for (const LinearModel::Part& part : model_.stateful)
      all = mix(all) + part.feature->hash(states_.data() + candidate.state + part.offset);
    return all;
  }

  void score(Candidate& candidate, int node) {
    Chart::Step& step = candidate.step;
    candidate.state = used_;
    if ((used_ += model_.state_size) > states_.size()) states_.resize(2 * used_);
    float score = step.option->score + (step.edge ? state_of(*step.edge).score : 0);
    for (int i = 0; i < step.arity(); ++i) score += chart_.items[step.items[step.option->order[i]]].score;
    Tally tally{options_.weights.data()};
    chart_.join(model_, node, step, states_.data() + candidate.state, tally);
    score += tally.score;
    // An ARPA file may hold -inf, and weights may overflow. Search needs scores that it can subtract.
    step.score = score > -kMostScore ? std::min(score, kMostScore) : -kMostScore;
  }

  // Adds the step to the node's item with this number, which may be the next new one.
  void keep(const Candidate& candidate, int node, uint32_t number) {
    if (number == fresh_.size()) {
      fresh_.push_back({chart_.states.size(), candidate.step.score, node, Chart::kNone});
      const char* state = states_.data() + candidate.state;
      chart_.states.insert(chart_.states.end(), state, state + model_.state_size);
    }
    Chart::Item& item = fresh_[number];
    item.score = std::max(item.score, candidate.step.score);
    chart_.steps.emplace_back(candidate.step).next = item.first_step;
    item.first_step = chart_.steps.size() - 1;
  }

  // Moves the node's items to the chart, best first.
  void publish() {
    order_.clear();
    for (const Chart::Item& item : fresh_) order_.emplace_back(-item.score, order_.size());
    std::sort(order_.begin(), order_.end());
    for (const auto& [cost, number] : order_) chart_.items.push_back(fresh_[number]);
    fresh_.clear();
  }

  Chart& chart_;
  const RuleGraph& graph_;
  Options& options_;
  const LinearModel& model_;
  std::vector<char> states_;  // Of the node's candidates.
  size_t used_ = 0;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<Candidate> corners_;
  BucketQueue<Candidate> queue_;
  std::vector<Chart::Item> fresh_;
  std::vector<std::pair<float, uint32_t>> order_;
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
