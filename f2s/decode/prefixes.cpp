#include "f2s/decode/prefixes.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace f2s {
namespace {

template <class Pairs>
void sort_by_first(Pairs begin, Pairs end) {
  std::stable_sort(begin, end, [](const auto& a, const auto& b) { return a.first < b.first; });
}

}  // namespace

PrefixSearch::PrefixSearch(const Hypergraph& graph, size_t size, double width)
    : graph_(graph), size_(size), width_(width) {
  for (uint32_t edge = 0; edge < graph.first_edges[1]; ++edge) {
    const float regret = graph.edges[edge].regret;
    push({graph.edges[edge].first_symbol, edge, 0, 0, regret, regret}, width);
  }
  add_column(0, 0, width);
}

std::vector<int32_t> PrefixSearch::advance(Span<float> gains) {
  if (gains.size() != ways_.size()) throw std::invalid_argument("expected a gain for each way on");
  const std::vector<Way> ways = std::exchange(ways_, {});
  const Keyed reading = std::exchange(reading_, {});
  std::vector<std::pair<double, int32_t>> order;
  for (size_t at = 0; at < ways.size(); ++at) {
    const auto [word, best] = reading[ways[at].first];
    const double cost = states_[best].regret - ways[at].gains - gains[at];
    if (cost != cost) throw std::invalid_argument("a gain is not a number");
    word == kEnd ? void(ended_.emplace_back(cost, best)) : void(order.emplace_back(cost, at));
  }
  std::sort(order.begin(), order.end());
  order.resize(std::min(order.size(), size_));
  prefixes.clear(), words.clear();

  std::vector<int32_t> taken;
  for (const auto& [cost, at] : order) {
    const double slack = width_ - (cost - order[0].first);
    if (slack < 0) break;
    const float limit = states_[reading[ways[at].first].second].regret + slack;
    for (uint32_t i = ways[at].first; i < ways[at].end; ++i) {
      State next = states_[reading[i].second];
      ++next.symbol, next.before = reading[i].second, next.child = kNone;
      push(next, limit);
    }
    add_column(taken.size(), ways[at].gains + gains[at], limit);
    taken.push_back(at);
  }
  return taken;
}

// Follows the queue's states, best first, until each stands before a word.
void PrefixSearch::add_column(int32_t prefix, double gains, float limit) {
  const uint32_t column = waiting_.size(), first = reading_.size();
  Keyed waiting, empty;  // The second has the nodes that have ended with no word.
  KeyIndex seen, predicted;
  while (!queue_.empty()) {
    const uint32_t at = queue_.top().second;
    queue_.pop();
    const State state = states_[at];
    const int32_t symbol = graph_.symbols[state.symbol], node = state.node;
    const bool has_ended = symbol == Hypergraph::kStop;
    if ((has_ended || state.before != kNone) &&
        !seen.insert(pack(has_ended ? ~node : state.symbol, state.origin)))
      continue;
    if (has_ended && node == 0) {
      reading_.emplace_back(kEnd, at);
    } else if (has_ended && state.origin == column) {
      empty.emplace_back(node, at);
      for (const auto& [wanted, parent] : waiting)
        if (wanted == node) complete(parent, at, limit);
    } else if (has_ended) {
      const Keyed& parents = waiting_[state.origin];
      auto parent = std::partition_point(parents.begin(), parents.end(),
                                         [&](const auto& one) { return one.first < node; });
      for (; parent != parents.end() && parent->first == node; ++parent) complete(parent->second, at, limit);
    } else if (symbol >= 0) {
      reading_.emplace_back(symbol, at);
    } else {
      const uint32_t next = ~symbol;
      waiting.emplace_back(next, at);
      for (const auto& [done, end] : empty)
        if (done == ~symbol) complete(at, end, limit);
      if (!predicted.insert(next)) continue;
      for (uint32_t edge = graph_.first_edges[next]; edge < graph_.first_edges[next + 1]; ++edge) {
        const float own = graph_.edges[edge].regret;
        push({graph_.edges[edge].first_symbol, edge, next, column, state.regret + own, own}, limit);
      }
    }
  }
  sort_by_first(waiting.begin(), waiting.end());
  waiting_.push_back(std::move(waiting));
  sort_by_first(reading_.begin() + first, reading_.end());
  for (uint32_t at = first; at < reading_.size(); ways_.back().end = ++at)
    if (at == first || reading_[at].first != words.back())
      prefixes.push_back(prefix), words.push_back(reading_[at].first), ways_.push_back({gains, at});
}

void PrefixSearch::complete(uint32_t waiting, uint32_t end, float limit) {
  State next = states_[waiting];
  ++next.symbol, next.before = waiting, next.child = end;
  next.regret += states_[end].own, next.own += states_[end].own;
  push(next, limit);
}

void PrefixSearch::push(const State& state, float limit) {
  // Sums in another order round otherwise, and a prefix must not lose its best derivation to that.
  if (state.regret > limit * 1.001f) return;
  queue_.emplace(-state.regret, states_.size());
  states_.push_back(state);
}

std::vector<int32_t> PrefixSearch::ranking(size_t count) const {
  std::vector<int32_t> best(ended_.size());
  std::iota(best.begin(), best.end(), 0);
  std::sort(best.begin(), best.end(), [&](int32_t a, int32_t b) { return ended_[a] < ended_[b]; });
  best.resize(std::min(best.size(), count));
  return best;
}

Translations PrefixSearch::found(size_t count) const {
  Translations out{graph_.words};
  for (const int32_t at : ranking(count)) {
    const auto [cost, state] = ended_[at];
    out.scores.push_back(-cost);
    out.paths.emplace_back();
    out.features.resize(out.features.size() + graph_.features);
    write(state, out);
    out.offsets.push_back(out.tokens.size());
  }
  return out;
}

// Adds the derivation that ends with this state to the last translation.
void PrefixSearch::write(uint32_t end, Translations& out) const {
  const Hypergraph::Edge* edge = &graph_.edges[states_[end].edge];
  out.paths.back().push_back(edge->step);
  double* features = out.features.data() + out.features.size() - graph_.features;
  for (uint32_t at = edge->first_value; at < edge[1].first_value; ++at)
    features[graph_.values[at].feature] += graph_.values[at].value;
  std::vector<const State*> chain;
  for (const State* state = &states_[end]; state->before != kNone; state = &states_[state->before])
    chain.push_back(state);
  for (auto state = chain.rbegin(); state != chain.rend(); ++state) {
    if ((*state)->child == kNone)
      out.tokens.push_back(graph_.symbols[(*state)->symbol - 1]);
    else
      write((*state)->child, out);
  }
}

}  // namespace f2s
