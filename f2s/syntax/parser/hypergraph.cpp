#include "f2s/syntax/parser/hypergraph.hpp"

#include <cmath>

namespace f2s::syntax {
namespace {

using Tables = InsideOutside::Tables;
using Counts = InsideOutside::Counts;

template <class V, int W = V::kSize>
F2S_INLINE void apply_rule(const Level& level, int rule, const float* left, const float* right, V& term) {
  const Level::Row* row = level.rows.data() + level.first_row[rule];
  const Level::Row* const end = level.rows.data() + level.first_row[rule + 1];
  const float* weights = level.weights.data() + size_t(level.first_row[rule]) * W;
  V even{}, odd{};  // Two sums, so that one addition need not wait for the last.
  for (; end - row >= 2; row += 2, weights += 2 * W) {
    even.add(left[row[0].left] * right[row[0].right], V::at(weights));
    odd.add(left[row[1].left] * right[row[1].right], V::at(weights + W));
  }
  if (row != end) even.add(left[row->left] * right[row->right], V::at(weights));
  even.add(1, odd);
  term.set(1, even);
}

template <class V, int W = V::kSize>
F2S_INLINE void inside_pass(const Hypergraph& graph, const Level& level, const float* words, Tables& tables) {
  float* const inside = tables.inside.data();
  float* const terms = tables.terms.data();
  int* const exponents = tables.exponents.data();
  const auto exponent = [&](const Hypergraph::Edge& edge) {
    return edge.is_lexical() ? 0 : exponents[edge.left] + exponents[edge.right];
  };
  V::at(inside) = V{};
  inside[0] = 1, exponents[Hypergraph::kUnit] = 0;
  for (size_t head = 1; head < graph.items.size(); ++head) {
    const size_t first = graph.items[head].first_edge, end = graph.items[head].end_edge;
    int top = kZeroExponent / 2;
    for (size_t e = first; e < end; ++e) top = std::max(top, exponent(graph.edges[e]));
    V total{};
    for (size_t e = first; e < end; ++e) {
      const Hypergraph::Edge& edge = graph.edges[e];
      V& term = V::at(terms + e * W);
      if (edge.is_lexical())
        term.set(1, V::at(words + size_t(edge.left) * W));
      else
        apply_rule(level, edge.rule, inside + size_t(edge.left) * W, inside + size_t(edge.right) * W, term);
      total.add(tables.shares[e] = power_of_two(exponent(edge) - top), term);
    }
    const float sum = total.sum();
    const float scale = sum > kTiny ? power_of_two(-exponent_of(sum)) : 0;
    exponents[head] = sum > kTiny ? top + exponent_of(sum) : kZeroExponent;
    V::at(inside + head * W).set(scale, total);
    for (size_t e = first; e < end; ++e) tables.shares[e] *= scale;
  }
}

// Passes `above`, the outside vector of an edge, on to its tails.
template <class V, int W = V::kSize>
F2S_INLINE void pass_down(const Hypergraph::Edge& edge, const V& above, const Level& level, Tables& tables,
                          const Counts* counts) {
  if (edge.is_lexical()) {
    if (counts) V::at(counts->words + size_t(edge.left) * W).add(1, above);
    return;
  }
  tables.reached[edge.left] = tables.reached[edge.right] = true;
  const float *left = &tables.inside[size_t(edge.left) * W], *right = &tables.inside[size_t(edge.right) * W];
  float *to_left = &tables.outside[size_t(edge.left) * W],
        *to_right = &tables.outside[size_t(edge.right) * W];
  const Level::Row* const rows = level.rows.data();
  const float* const weights = level.weights.data();
  float* const row_counts = counts ? counts->rows : nullptr;
  for (size_t row = level.first_row[edge.rule], end = level.first_row[edge.rule + 1]; row < end; ++row) {
    const int b = rows[row].left, c = rows[row].right;
    const float weight = above.dot(V::at(weights + row * W)), on_left = left[b], on_right = right[c];
    to_left[b] += weight * on_right;
    to_right[c] += weight * on_left;
    if (row_counts) V::at(row_counts + row * W).add(on_left * on_right, above);
  }
}

template <class V, int W = V::kSize>
F2S_INLINE void outside_pass(Hypergraph& graph, const Level& level, float threshold, Tables& tables,
                             const Counts* counts) {
  for (size_t head = graph.root(); head > 0; --head) {
    const size_t first = graph.items[head].first_edge, end = graph.items[head].end_edge;
    if (!tables.reached[head]) {
      for (size_t e = first; e < end; ++e) graph.edges[e].posterior = 0;
      continue;
    }
    const V& outside = V::at(&tables.outside[head * W]);
    size_t best = first;
    for (size_t e = first; e < end; ++e) {
      const float posterior = tables.shares[e] * outside.dot(V::at(&tables.terms[e * W]));
      graph.edges[e].posterior = posterior > kTiny ? std::min(posterior, 1.f) : kTiny;
      if (posterior > graph.edges[best].posterior) best = e;
    }
    for (size_t e = first; e < end; ++e) {
      Hypergraph::Edge& edge = graph.edges[e];
      if (edge.posterior < threshold && e != best) {
        edge.posterior = 0;
        continue;
      }
      V above;
      above.set(tables.shares[e], outside);
      pass_down(edge, above, level, tables, counts);
    }
  }
}

// Calls work(vector) with the type of vector that suits the level and the processor.
template <class Work>
void with_vectors(const Level& level, Work work) {
  with_widest_registers([&](auto lanes) {
    if (level.width == 4) work(Vector<4, lanes>());
    if (level.width == 8) work(Vector<8, lanes>());
    if (level.width == 16) work(Vector<16, lanes>());
    if (level.width == 32) work(Vector<32, lanes>());
    if (level.width == 64) work(Vector<64, lanes>());
  });
}

}  // namespace

void Hypergraph::compact() {
  std::vector<int> renumbered(items.size(), kUnit);
  int kept_items = 1, kept_edges = 0;
  for (size_t head = 1; head < items.size(); ++head) {
    const Item item = items[head];
    const int first = kept_edges;
    for (int e = item.first_edge; e < item.end_edge; ++e) {
      Edge edge = edges[e];
      if (edge.posterior == 0) continue;
      if (!edge.is_lexical()) edge.left = renumbered[edge.left], edge.right = renumbered[edge.right];
      edges[kept_edges++] = edge;
    }
    if (kept_edges == first) continue;
    renumbered[head] = kept_items;
    items[kept_items++] = {item.symbol, first, kept_edges};
  }
  items.resize(kept_items);
  edges.resize(kept_edges);
}

double InsideOutside::inside(const Hypergraph& graph, const Level& level, const float* words) {
  width_ = level.width;
  grow(tables_.inside, graph.items.size() * width_);
  grow(tables_.exponents, graph.items.size());
  grow(tables_.terms, graph.edges.size() * width_);
  grow(tables_.shares, graph.edges.size());
  with_vectors(level, [&](auto vector) { inside_pass<decltype(vector)>(graph, level, words, tables_); });
  return std::log(double(inside_of(graph.root())[0])) + tables_.exponents[graph.root()] * std::log(2.0);
}

void InsideOutside::outside(Hypergraph& graph, const Level& level, float threshold, const Counts* counts) {
  tables_.outside.assign(graph.items.size() * width_, 0);
  tables_.reached.assign(graph.items.size(), false);
  tables_.outside[size_t(graph.root()) * width_] = 1 / inside_of(graph.root())[0];
  tables_.reached[graph.root()] = true;
  with_vectors(
      level, [&](auto vector) { outside_pass<decltype(vector)>(graph, level, threshold, tables_, counts); });
}

}  // namespace f2s::syntax
