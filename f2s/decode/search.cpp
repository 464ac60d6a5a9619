#include "f2s/decode/search.hpp"

#include <algorithm>
#include <cmath>

#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

constexpr int kFirstPassPops = 20;

constexpr auto by_score = [](const auto& a, const auto& b) { return a.first < b.first; };

class Search {
 public:
  Search(const RuleGraph& graph, Options& options)
      : graph_(graph),
        options_(options),
        lm_weight_(options.weights[kLm]),
        nodes_(graph.nodes.size()),
        edges_(graph.edges.size()) {
    for (const RuleGraph::Node& node : graph.nodes)
      for (uint32_t e = node.first_edge; e < node.end_edge; ++e)
        edges_[e].options = options.of(graph.edges[e], node);
  }

  void pass(int pop_limit) {
    chart.steps.clear(), chart.items.clear();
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

  Chart chart;

 private:
  struct Node {
    float width = INFINITY, best;
    uint32_t first_item, end_item;  // Best first.
  };
  struct Edge {
    Span<Option> options;
    float best;
    bool live = true;
  };
  // A cell of an edge's cube, whose axes are its variables' items and then its options.
  struct Candidate {
    Chart::Step step;
    LmState state;
    int axis;  // The last one stepped along. Going on from there alone reaches each cell once.
  };

  void fill(int node, int pop_limit) {
    check_interrupt();
    candidates_.clear(), queue_.clear();
    Node& head = nodes_[node];
    head.best = -INFINITY;
    for (uint32_t e = graph_.nodes[node].first_edge; e < graph_.nodes[node].end_edge; ++e) {
      if (!edges_[e].live) continue;
      const RuleGraph::Edge& edge = graph_.edges[e];
      Chart::Step corner{&edge, edges_[e].options.begin()};
      for (int i = 0; i < edge.arity; ++i) corner.items[i] = nodes_[edge.tails[i]].first_item;
      edges_[e].best = -INFINITY;
      push(corner, 0, head);
    }

    head.first_item = chart.items.size();
    KeyIndex states;
    for (int pops = 0; pops < pop_limit && !queue_.empty() && queue_[0].first >= head.best - head.width;
         ++pops) {
      std::pop_heap(queue_.begin(), queue_.end(), by_score);
      const Candidate popped = candidates_[queue_.back().second];
      queue_.pop_back();
      keep(popped.step, popped.state, node, head.first_item + states.add(hash_value(popped.state)));

      const RuleGraph::Edge& edge = *popped.step.edge;
      for (int axis = popped.axis; axis <= edge.arity; ++axis) {
        Chart::Step next = popped.step;
        if (axis < edge.arity ? ++next.items[axis] < nodes_[edge.tails[axis]].end_item
                              : ++next.option < state_of(edge).options.end())
          push(next, axis, head);
      }
    }
    head.end_item = chart.items.size();
    std::sort(chart.items.begin() + head.first_item, chart.items.end(), [](const auto& a, const auto& b) {
      return a.score != b.score ? a.score > b.score : a.first_step < b.first_step;
    });
  }

  void finish() {
    const uint32_t goal = chart.items.size();
    for (uint32_t item = nodes_.back().first_item; item < nodes_.back().end_item; ++item) {
      Chart::Step step{nullptr, &options_.sentence(), 0, 0, {item}};
      LmState state;
      score(step, state);
      keep(step, state, nodes_.size() - 1, goal);
    }
  }

  Edge& state_of(const RuleGraph::Edge& edge) { return edges_[&edge - graph_.edges.data()]; }

  void push(const Chart::Step& step, int axis, Node& head) {
    Candidate candidate;
    candidate.step = step, candidate.axis = axis;
    score(candidate.step, candidate.state);
    for (float* best : {&head.best, &state_of(*step.edge).best})
      *best = std::max(*best, candidate.step.score);
    if (candidate.step.score < head.best - head.width) return;
    queue_.emplace_back(candidate.step.score, candidates_.size());
    candidates_.push_back(candidate);
    std::push_heap(queue_.begin(), queue_.end(), by_score);
  }

  void score(Chart::Step& step, LmState& state) {
    const LmState* runs[2 * kMaxVariables + 1];
    size_t count = 0;
    float score = step.option->score + (step.edge ? options_.weights[kParse] * step.edge->parse : 0);
    for (const Option::Piece& piece : step.option->pieces) {
      if (piece.variable < 0) {
        runs[count++] = &piece.run;
      } else {
        const Chart::Item& item = chart.items[step.items[piece.variable]];
        runs[count++] = &item.state;
        score += item.score;
      }
    }
    step.lm = options_.model.lm->join({runs, count}, state);
    step.score = score + lm_weight_ * step.lm;
  }

  // Adds the step to the item with this number, which may be the next new one.
  void keep(const Chart::Step& step, const LmState& state, int node, uint32_t number) {
    if (number == chart.items.size()) chart.items.push_back({state, step.score, node, Chart::kNone});
    Chart::Item& item = chart.items[number];
    item.score = std::max(item.score, step.score);
    chart.steps.emplace_back(step).next = item.first_step;
    item.first_step = chart.steps.size() - 1;
  }

  const RuleGraph& graph_;
  Options& options_;
  const float lm_weight_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<Candidate> candidates_;
  std::vector<std::pair<float, uint32_t>> queue_;  // A heap of scores and candidates.
};

}  // namespace

Chart search(const RuleGraph& graph, Options& options, const Beam& beam) {
  Search search(graph, options);
  search.pass(std::min(kFirstPassPops, beam.pop_limit));
  search.narrow(beam.width);
  search.pass(beam.pop_limit);
  return std::move(search.chart);
}

}  // namespace f2s
