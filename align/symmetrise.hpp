// One set of links from the posteriors of both directions.
#pragma once

#include <utility>
#include <vector>

#include "align/corpus.hpp"
#include "align/links.hpp"

namespace f2s::align {

enum class Symmetrisation { kPosterior, kIntersection, kUnion, kGrowDiag, kGrowDiagFinalAnd };

// Only kPosterior reads `threshold`. The others start from each word's most probable choice.
Links symmetrise(const Sides<Choices>& posteriors, Symmetrisation method, float threshold);

}  // namespace f2s::align
