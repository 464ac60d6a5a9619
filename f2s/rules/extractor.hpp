// GHKM extraction (Galley et al. 2004, 2006): every rule that an aligned tree and string allow.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "align/links.hpp"
#include "f2s/rules/lexicon.hpp"
#include "f2s/rules/occurrence.hpp"
#include "f2s/rules/table.hpp"
#include "f2s/syntax/forests/forest.hpp"

namespace f2s {

struct RuleLimits {
  int compose;    // Minimal rules in a composed one.
  int variables;  // At most kMaxVariables.
  int words;      // On each side. At most 100.
  bool spans;     // Whether any short span is a constituent, whatever the tree has.
  bool phrases;   // Whether there are such rules, with one gap at most, beside those of the tree.
};

struct AlignedPair {
  std::vector<uint32_t> source, target;
  Links links;    // Sorted.
  bool is_first;  // Of a pair's several alignments, only the first counts towards the discounts.
};

inline uint64_t hash_of(std::string_view name) { return std::hash<std::string_view>()(name); }
inline uint64_t chained(uint64_t hash, uint64_t next) { return mix(hash * 0x100000001b3 + mix(next)); }

// What a run of sentence pairs shows, with its own numbers for words and labels.
struct RuleShard {
  // Records the rules of a binarised tree. Throws UserError for a link out of range.
  void add(const Forest& tree, std::string_view target, Links links, bool is_first, const RuleLimits& limits);

  // One sighting of a rule, with the fields of an Occurrence.
  void record(uint64_t source_hash, uint64_t target_hash, uint64_t inner_hash, Span<uint32_t> source,
              Span<uint32_t> target, Span<uint32_t> links, bool is_first);

  // Adds the words and links to those of the whole corpus, and gives the records the corpus's numbers.
  // Everything is numbered in order of first appearance, so it does not matter where shards are cut.
  void renumber(TableNames& all_names, LinkCounts& whole_lexicon);

  template <class Archive>
  void fields(Archive& archive) {
    archive(names, lexicon, records, hashes);
  }

  TableNames names;
  LinkCounts lexicon;
  std::array<Records, kParts> records;
  std::array<std::vector<uint64_t>, kTallies * kParts> hashes;
};

void extract_spans(const AlignedPair& pair, const RuleLimits& limits, RuleShard& shard);

}  // namespace f2s
