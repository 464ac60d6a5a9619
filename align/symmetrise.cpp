#include "align/symmetrise.hpp"

#include <algorithm>
#include <cmath>

namespace f2s::align {
namespace {

// A set of links that grows out of a list of candidates.
class Growth {
 public:
  Growth(size_t sources, size_t targets) : covered_{std::vector<bool>(sources), std::vector<bool>(targets)} {
    linked_.reset(sources + 2, targets + 2);
  }

  void add(int i, int j) {
    links.emplace_back(i, j);
    linked_[i + 1][j + 1] = 1;
    covered_[0][i] = covered_[1][j] = true;
  }

  // How many of the two words have no link yet.
  int uncovered(int i, int j) const { return !covered_[0][i] + !covered_[1][j]; }

  // Adds each candidate that touches a link, if only at a corner, and that covers a new word.
  void grow_diagonally(const Links& candidates) {
    for (size_t size = 0; std::exchange(size, links.size()) != links.size();)
      for (const auto& [i, j] : candidates)
        if (uncovered(i, j) > 0 && touches(i, j)) add(i, j);
  }

  Links links;

 private:
  bool touches(int i, int j) const {
    for (int row = i; row < i + 3; ++row)
      if (linked_[row][j] + linked_[row][j + 1] + linked_[row][j + 2] > 0) return true;
    return false;
  }

  Sides<std::vector<bool>> covered_;
  Matrix linked_;  // With an empty border.
};

// Each word's most probable choice, or -1 for NULL.
std::vector<int> best_choices(const Choices& choices) {
  std::vector<int> best;
  for (size_t i = 0; i < choices.null.size(); ++i) {
    const float *row = choices.word[i], *top = std::max_element(row, row + choices.word.columns());
    best.push_back(*top > choices.null[i] ? top - row : -1);
  }
  return best;
}

}  // namespace

Links symmetrise(const Sides<Choices>& posteriors, Symmetrisation method, float threshold) {
  const int sources = posteriors[0].null.size(), targets = posteriors[1].null.size();
  const auto mean = [&](std::pair<int, int> link) {
    return (posteriors[0].word[link.first][link.second] + posteriors[1].word[link.second][link.first]) / 2;
  };
  Links candidates;
  if (method == Symmetrisation::kPosterior) {
    for (int i = 0; i < sources; ++i)
      for (int j = 0; j < targets; ++j)
        if (mean({i, j}) >= threshold) candidates.emplace_back(i, j);
    return candidates;
  }
  const std::vector<int> of_source = best_choices(posteriors[0]), of_target = best_choices(posteriors[1]);
  Growth growth(sources, targets);
  for (int i = 0; i < sources; ++i)
    for (int j = 0; j < targets; ++j) {
      const int votes = (of_source[i] == j) + (of_target[j] == i);
      if (votes == 2 || (votes == 1 && method == Symmetrisation::kUnion))
        growth.add(i, j);
      else if (votes == 1)
        candidates.emplace_back(i, j);
    }
  std::stable_sort(candidates.begin(), candidates.end(), [&](auto a, auto b) { return mean(a) > mean(b); });
  if (method != Symmetrisation::kIntersection) growth.grow_diagonally(candidates);
  if (method == Symmetrisation::kGrowDiagFinalAnd)
    for (const auto& [i, j] : candidates)
      if (growth.uncovered(i, j) == 2) growth.add(i, j);
  std::sort(growth.links.begin(), growth.links.end());
  return growth.links;
}

}  // namespace f2s::align
