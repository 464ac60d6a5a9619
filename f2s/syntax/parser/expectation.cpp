#include "f2s/syntax/parser/expectation.hpp"

#include <cmath>
#include <stdexcept>

#include "f2s/native/parallel.hpp"

namespace f2s::syntax {

TrainingTrees::TrainingTrees(const std::vector<Rule>& rules, const std::vector<int>& entry_tags,
                             const std::vector<int>& steps, const std::vector<int>& ends)
    : rules_(rules.size()), entries_(entry_tags.size()) {
  int next = 0;
  for (const int end : ends) {
    Hypergraph& tree = trees_.emplace_back();
    tree.clear();
    std::vector<int> stack;
    const auto pop = [&] {
      const int item = stack.at(stack.size() - 1);
      stack.pop_back();
      return item;
    };
    for (; next < end; ++next) {
      const int step = steps.at(next);
      if (step < 0) {
        tree.edges.push_back({kNone, -1 - step, Hypergraph::kUnit, 1});
        stack.push_back(tree.add_item(entry_tags.at(-1 - step)));
      } else {
        const int right = rules.at(step).right == kNone ? Hypergraph::kUnit : pop();
        tree.edges.push_back({step, pop(), right, 1});
        stack.push_back(tree.add_item(rules[step].parent));
      }
    }
    if (stack.size() != 1) throw std::invalid_argument("the steps do not make one tree");
  }
}

template <class Visit>
double TrainingTrees::for_each_tree(const Level& level, const InsideOutside::Counts* counts, Visit visit) {
  if (level.first_row.size() != rules_ + 1 || level.entries() < entries_)
    throw std::invalid_argument("the level does not fit these trees");
  [[maybe_unused]] const FlushSubnormals flush;
  double likelihood = 0;
  for (Hypergraph& tree : trees_) {
    check_interrupt();
    const double score = pass_.inside(tree, level, level.lexicon.data());
    if (!std::isfinite(score)) continue;
    likelihood += score;
    pass_.outside(tree, level, 0, counts);
    visit(tree);
  }
  return likelihood;
}

double TrainingTrees::count(const Level& level, Floats& row_counts, Floats& entry_counts) {
  row_counts.assign(level.weights.size(), 0);
  entry_counts.assign(level.lexicon.size(), 0);
  const InsideOutside::Counts counts{row_counts.data(), entry_counts.data()};
  const double likelihood = for_each_tree(level, &counts, [](const Hypergraph&) {});
  for (size_t i = 0; i < row_counts.size(); ++i) row_counts[i] *= level.weights[i];
  for (size_t i = 0; i < entry_counts.size(); ++i) entry_counts[i] *= level.lexicon[i];
  return likelihood;
}

std::vector<double> TrainingTrees::merge_losses(const Level& level, const Floats& shares) {
  std::vector<double> losses(shares.size() / 2);
  for_each_tree(level, nullptr, [&](const Hypergraph& tree) {
    for (int item = 1; item <= tree.root(); ++item) {
      const float *in = pass_.inside_of(item), *out = pass_.outside_of(item);
      const size_t first = size_t(tree.items[item].symbol) * level.width;
      for (int i = 0; i < level.width; i += 2) {
        const double apart = double(in[i]) * out[i] + double(in[i + 1]) * out[i + 1];
        const double merged = double(shares.at(first + i) * in[i] + shares.at(first + i + 1) * in[i + 1]) *
                              (out[i] + out[i + 1]);
        if (merged != apart) losses[(first + i) / 2] -= std::log(std::max(1 - apart + merged, 1e-7));
      }
    }
  });
  return losses;
}

}  // namespace f2s::syntax
