// Adding one shard's counts to those of the shards before it.
#include <algorithm>

#include "f2s/native/parallel.hpp"
#include "f2s/rules/extractor.hpp"

namespace f2s {
namespace {

std::vector<uint32_t> add_words(Vocabulary& ours, const Vocabulary& theirs) {
  std::vector<uint32_t> numbers;
  for (uint32_t id = 0; id < theirs.size(); ++id) numbers.push_back(ours.add(theirs[id]));
  return numbers;
}

template <class Renumber>
std::vector<uint32_t> add_sequences(SequenceIndex& ours, const SequenceIndex& theirs, Renumber renumber) {
  std::vector<uint32_t> numbers, sequence;
  for (uint32_t id = 0; id < theirs.size(); ++id) {
    sequence.clear();
    for (uint32_t item : theirs[id]) sequence.push_back(renumber(item));
    numbers.push_back(ours.add(sequence));
  }
  return numbers;
}

}  // namespace

// Everything is numbered in order of first appearance, so the result does not depend on where shards are cut.
void RuleCounts::merge(const RuleCounts& other) {
  check_interrupt();
  const TableNames& names = other.table.names;
  const std::vector<uint32_t> labels = add_words(table.names.labels, names.labels),
                              source_words = add_words(table.names.source_words, names.source_words),
                              target_words = add_words(table.names.target_words, names.target_words);
  lexicon.merge(other.lexicon, source_words, target_words);

  std::vector<uint32_t> branches;
  const std::vector<uint32_t>* const by_kind[] = {&branches, &labels, &labels, &source_words};
  const auto renumbered = [&](Fragment part) {
    return Fragment::of(part.kind(), (*by_kind[part.kind()])[part.index()]);
  };
  for (uint32_t id = 0; id < other.table.branch_count(); ++id) {
    const Branch parts = other.table.branch({id});
    branches.push_back(table.append(renumbered(parts.parent), renumbered(parts.child)).index());
  }
  const std::vector<uint32_t> targets = add_sequences(
      table.targets, other.table.targets,
      [&](uint32_t symbol) { return target::is_variable(symbol) ? symbol : target_words[symbol]; });
  const std::vector<uint32_t> links =
      add_sequences(table.links, other.table.links, [](uint32_t link) { return link; });
  for (const Occurrence& seen : other.occurrences)
    occurrences.push_back({renumbered(seen.source), targets[seen.target], links[seen.links]});
}

}  // namespace f2s
