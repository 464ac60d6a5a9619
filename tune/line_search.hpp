// The exact line search of minimum error rate training (Och 2003).
#pragma once

#include <cstddef>
#include <vector>

namespace f2s {

// One sentence's hypotheses, of which there is at least one. The arrays belong to the caller.
struct HypothesisTable {
  size_t size;
  const double* features;    // A row for each feature.
  const double* statistics;  // A row for each hypothesis.
};

struct TuningSet {
  size_t features, statistics;
  std::vector<HypothesisTable> sentences;
};

// The summed statistics of the best hypotheses under the weights `origin + step * direction`, for every step.
struct StepFunction {
  std::vector<double> boundaries;  // The steps at which a best hypothesis changes, strictly rising.
  std::vector<double> totals;      // A row for each interval: one more than there are boundaries.
};

// Searches many lines at once, so that a sentence's features come from memory once for all of them. `origins`
// and `directions` have a row for each line. Of hypotheses that tie along a whole line, the first counts.
std::vector<StepFunction> search_lines(const TuningSet& set, const double* origins, const double* directions,
                                       size_t lines, int threads);

}  // namespace f2s
