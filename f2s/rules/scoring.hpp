// From counts to rules with features. docs/rules.md defines the features.
#pragma once

#include <vector>

#include "f2s/rules/extractor.hpp"

namespace f2s {

struct ScoringOptions {
  size_t targets;       // The most that a source side keeps.
  size_t word_backoff;  // The most translations that a word keeps under kAnyTag.
  // For each word of the two vocabularies, whether it must pass through as typed.
  std::vector<bool> source_verbatim, target_verbatim;
};

// Adds the rules to counts.table, using up the occurrences.
void score_rules(RuleCounts& counts, const ScoringOptions& options);

}  // namespace f2s
