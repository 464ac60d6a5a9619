// One sighting of a rule, as a record that stands alone, so that records can wait on disk to be counted.
#pragma once

#include <cstring>
#include <vector>

#include "f2s/native/containers.hpp"

namespace f2s {

// Records are dealt into parts by a hash, so that equal ones meet in a part that is small enough to sort.
constexpr size_t kParts = 256;
inline size_t part_of(uint64_t hash) { return hash >> 56; }

// Hashes are counted apart from the records: those of source sides, of target sides, and of whole rules.
enum Tally { kSources, kTargets, kPairs, kTallies };
inline size_t part_of(Tally tally, uint64_t hash) { return tally * kParts + part_of(hash); }

using Records = std::vector<uint32_t>;

// A source side is its binarised tree in preorder, with one of these for each node. What follows the
// end of the tree are further children of its top.
namespace source {
enum Kind : uint32_t { kUnary, kBinary, kVariable, kWord };
inline uint32_t symbol(Kind kind, uint32_t index) { return kind << 30 | index; }
inline Kind kind(uint32_t symbol) { return Kind(symbol >> 30); }
inline uint32_t index(uint32_t symbol) { return symbol & ~(3u << 30); }
}  // namespace source

// The head of a record. The source side, the target side and the links follow it.
struct __attribute__((packed, aligned(4), may_alias)) Occurrence {
  uint64_t source_hash, target_hash;  // Of the words and labels themselves, and not of their numbers.
  uint64_t inner_hash;  // The source side of the largest rule under its top one, or 0 in a minimal rule.
  uint32_t source_size;
  uint16_t target_size, links_size;

  static constexpr size_t kHead = 8;

  static void append(Records& records, uint64_t source_hash, uint64_t target_hash, uint64_t inner_hash,
                     Span<uint32_t> source, Span<uint32_t> target, Span<uint32_t> links) {
    const Occurrence head{
        source_hash,           target_hash, inner_hash, uint32_t(source.size()), uint16_t(target.size()),
        uint16_t(links.size())};
    records.resize(records.size() + kHead);
    std::memcpy(&records.end()[-kHead], &head, sizeof head);
    for (const Span<uint32_t> items : {source, target, links})
      records.insert(records.end(), items.begin(), items.end());
  }

  template <class Visit>
  static void each(Span<uint32_t> records, Visit visit) {
    for (const uint32_t* at = records.begin(); at != records.end();) {
      const auto& occurrence = *reinterpret_cast<const Occurrence*>(at);
      visit(occurrence);
      at = occurrence.links().end();
    }
  }

  Span<uint32_t> source() const { return {reinterpret_cast<const uint32_t*>(this) + kHead, source_size}; }
  Span<uint32_t> target() const { return {source().end(), target_size}; }
  Span<uint32_t> links() const { return {target().end(), links_size}; }
};
static_assert(sizeof(Occurrence) == 4 * Occurrence::kHead);

}  // namespace f2s
