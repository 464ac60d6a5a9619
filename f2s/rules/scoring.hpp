// From records to rules with features. docs/rules.md defines the features.
#pragma once

#include <array>
#include <vector>

#include "f2s/rules/builder.hpp"
#include "f2s/rules/counting.hpp"
#include "f2s/rules/extractor.hpp"
#include "lm/discounts.hpp"

namespace f2s {

struct ScoringOptions {
  uint32_t alignments;  // Of each pair. A sighting counts for one over this.
  size_t targets;       // The most that a source side keeps.
  size_t word_backoff;  // The most translations that a word keeps under kAnyTag.
  size_t prune_above;   // The most rules that are left unpruned.
  size_t round_above;   // The most whose probabilities are kept whole.
  bool phrases;         // Whether rules with no labels stand beside those from trees.
  // For each word of the two vocabularies, whether it must pass through as typed.
  std::vector<bool> source_verbatim, target_verbatim;
};

// The rules that one part keeps. They point into its records.
struct ScoredRules {
  struct Entry {
    const Occurrence* example;
    float count, source_count, target_count;
    std::array<float, 9> features;
  };

  Records records;
  std::vector<Entry> entries;  // Those with one source side stand together.
};

// A corpus on its way to a table. Each step takes all its shards or parts before the next begins:
//
//   1. Renumber each shard with `table.names` and `lexicon`.
//   2. Fill `counts`, and then call start().
//   3. score() each part, on any thread, and add() the results in order. Then add_backoff().
class RuleScorer {
 public:
  void start(ScoringOptions options);
  ScoredRules score(Records records) const;
  void add(const ScoredRules& rules);
  // Gives each source word the words that it was linked to and, if it was often unlinked, the empty string.
  void add_backoff();

  TableBuilder table;
  LinkCounts lexicon;
  std::array<HashCounts, kTallies * kParts> counts;

 private:
  class Selector;

  uint32_t count(Tally tally, uint64_t hash) const { return counts[part_of(tally, hash)][hash]; }
  Fragment fragment(const uint32_t*& symbols);

  ScoringOptions options_;
  Discounts discounts_;
  bool prunes_ = false;
};

}  // namespace f2s
