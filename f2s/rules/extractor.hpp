// GHKM extraction (Galley et al. 2004, 2006): every rule that an aligned tree and string allow.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "f2s/rules/lexicon.hpp"
#include "f2s/rules/table.hpp"
#include "f2s/syntax/forest.hpp"

namespace f2s {

using Links = std::vector<std::pair<int, int>>;

struct RuleLimits {
  int compose;    // Minimal rules in a composed one.
  int variables;  // At most kMaxVariables.
  int words;      // On each side.
};

// What a corpus has shown so far. scoring.hpp turns it into rules.
struct RuleCounts {
  struct Occurrence {
    Fragment source;
    uint32_t target, links;
  };

  // Binarises the forest's best tree, and counts its rules. Throws UserError for a link out of range.
  void add(const Forest& forest, std::string_view target, Links links, const RuleLimits& limits);
  // Gives what adding the other's pairs one by one would.
  void merge(const RuleCounts& other);

  template <class Archive>
  void fields(Archive& archive) {
    archive(table, lexicon, occurrences);
  }

  TableBuilder table;
  Lexicon lexicon;
  std::vector<Occurrence> occurrences;
};

}  // namespace f2s
