#include "tune/line_search.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "f2s/native/parallel.hpp"
#include "f2s/native/vectorise.hpp"

namespace f2s {
namespace {

// A hypothesis's model score, as a function of the step.
struct Line {
  double slope, intercept;
  uint32_t hypothesis;
};

// The step at which `steeper` overtakes `line`.
double crossing(const Line& line, const Line& steeper) {
  return (line.intercept - steeper.intercept) / (steeper.slope - line.slope);
}

// From `step` on, a sentence's best hypothesis has the statistics `after`.
struct Change {
  double step;
  const double *before, *after;
};

F2S_VECTORISED void project(const HypothesisTable& table, size_t features, const double* origin,
                            const double* direction, double* __restrict intercepts,
                            double* __restrict slopes) {
  std::fill_n(intercepts, table.size, 0);
  std::fill_n(slopes, table.size, 0);
  for (size_t k = 0; k < features; ++k) {
    const double* values = table.features + k * table.size;
    for (size_t i = 0; i < table.size; ++i) {
      intercepts[i] += origin[k] * values[i];
      slopes[i] += direction[k] * values[i];
    }
  }
}

// Only a point above the chord from `left` to `top`, or that from `top` to `right`, can be on their hull.
F2S_VECTORISED void mark_above(Line left, Line top, Line right, const double* slopes,
                               const double* intercepts, size_t size, char* __restrict above) {
  for (size_t i = 0; i < size; ++i) {
    const double x = slopes[i] - top.slope, y = intercepts[i] - top.intercept;
    above[i] = (y * (top.slope - left.slope) > x * (top.intercept - left.intercept)) |
               (y * (right.slope - top.slope) > x * (right.intercept - top.intercept));
  }
}

// The upper envelope of a sentence's lines is the upper convex hull of the points (slope, intercept). Few
// points lie near it, so two cheap passes leave only a handful to sort.
class Envelope {
 public:
  // The lines that are best somewhere, from left to right.
  const std::vector<Line>& find(const HypothesisTable& table, size_t features, const double* origin,
                                const double* direction) {
    intercepts_.resize(table.size);
    slopes_.resize(table.size);
    project(table, features, origin, direction, intercepts_.data(), slopes_.data());
    Line left = line(0), top = left, right = left;
    for (uint32_t i = 1; i < table.size; ++i) {
      const Line next = line(i);
      if (next.slope <= left.slope && (next.slope < left.slope || next.intercept > left.intercept))
        left = next;
      if (next.slope >= right.slope && (next.slope > right.slope || next.intercept > right.intercept))
        right = next;
      if (next.intercept > top.intercept) top = next;
    }
    hull_.assign({left, top, right});
    above_.resize(table.size);
    mark_above(left, top, right, slopes_.data(), intercepts_.data(), table.size, above_.data());
    for (size_t i = above_.find(1); i != above_.npos; i = above_.find(1, i + 1)) hull_.push_back(line(i));
    keep_envelope();
    return hull_;
  }

 private:
  Line line(uint32_t i) const { return {slopes_[i], intercepts_[i], i}; }

  void keep_envelope() {
    std::sort(hull_.begin(), hull_.end(), [](const Line& a, const Line& b) {
      if (a.slope != b.slope) return a.slope < b.slope;
      return a.intercept != b.intercept ? a.intercept > b.intercept : a.hypothesis < b.hypothesis;
    });
    size_t kept = 1;
    for (size_t i = 1; i < hull_.size(); ++i) {
      const Line next = hull_[i];
      if (next.slope == hull_[kept - 1].slope) continue;
      while (kept > 1 && crossing(hull_[kept - 1], next) <= crossing(hull_[kept - 2], hull_[kept - 1]))
        --kept;
      hull_[kept++] = next;
    }
    hull_.resize(kept);
  }

  std::vector<double> intercepts_, slopes_;
  std::string above_;
  std::vector<Line> hull_;
};

// What a run of sentences adds to one line's step function.
struct Part {
  std::vector<const double*> leftmost;
  std::vector<Change> changes;
};

StepFunction merge(const std::vector<Part>& parts, size_t statistics) {
  std::vector<double> totals(statistics);
  std::vector<Change> changes;
  for (const Part& part : parts) {
    for (const double* row : part.leftmost)
      for (size_t k = 0; k < statistics; ++k) totals[k] += row[k];
    changes.insert(changes.end(), part.changes.begin(), part.changes.end());
  }
  std::sort(changes.begin(), changes.end(), [](const Change& a, const Change& b) { return a.step < b.step; });
  StepFunction function;
  function.totals.reserve((changes.size() + 1) * statistics);
  for (const Change& change : changes) {
    if (function.boundaries.empty() || change.step > function.boundaries.back()) {
      function.boundaries.push_back(change.step);
      function.totals.insert(function.totals.end(), totals.begin(), totals.end());
    }
    for (size_t k = 0; k < statistics; ++k) totals[k] += change.after[k] - change.before[k];
  }
  function.totals.insert(function.totals.end(), totals.begin(), totals.end());
  return function;
}

}  // namespace

std::vector<StepFunction> search_lines(const TuningSet& set, const double* origins, const double* directions,
                                       size_t lines, int threads) {
  constexpr size_t kRun = 16;
  const size_t runs = (set.sentences.size() + kRun - 1) / kRun;
  std::vector<std::vector<Part>> parts(lines, std::vector<Part>(runs));
  parallel_for(runs, threads, [&](size_t run, int) {
    Envelope envelope;
    for (size_t s = run * kRun; s < std::min((run + 1) * kRun, set.sentences.size()); ++s) {
      const HypothesisTable& table = set.sentences[s];
      const auto statistics = [&](const Line& line) {
        return table.statistics + line.hypothesis * set.statistics;
      };
      for (size_t l = 0; l < lines; ++l) {
        const std::vector<Line>& best =
            envelope.find(table, set.features, origins + l * set.features, directions + l * set.features);
        Part& part = parts[l][run];
        part.leftmost.push_back(statistics(best[0]));
        for (size_t i = 1; i < best.size(); ++i)
          part.changes.push_back(
              {crossing(best[i - 1], best[i]), statistics(best[i - 1]), statistics(best[i])});
      }
    }
  });
  std::vector<StepFunction> functions(lines);
  parallel_for(lines, threads, [&](size_t l, int) { functions[l] = merge(parts[l], set.statistics); });
  return functions;
}

}  // namespace f2s
