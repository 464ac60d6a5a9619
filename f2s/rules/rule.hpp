// The parts of a tree-to-string rule, as integers.
#pragma once

#include <cstdint>
#include <string_view>

namespace f2s {

constexpr int kMaxVariables = 6;

// The label over a word in its back-off rules, which apply under any tag that has no rule for that word.
constexpr std::string_view kAnyTag = "*";

// The one label of a source that has no grammar.
constexpr std::string_view kSpanLabel = "X";
// The feature of the rules with that label, in a table that has rules from trees as well.
constexpr std::string_view kPhraseFeature = "phrase";

// A piece of source tree. Equal pieces have equal numbers, so matching one is a look-up for each child.
//
// NP ( x0:DT NN ( "cat" ) ) is built by starting from kLabel NP, and appending first kVariable DT and then
// the fragment NN ( "cat" ). Each appending gives a kBranch.
struct Fragment {
  enum Kind : uint32_t { kBranch, kLabel, kVariable, kWord };
  static Fragment of(Kind kind, uint32_t index) { return {kind << 30 | index}; }

  Kind kind() const { return Kind(bits >> 30); }
  uint32_t index() const { return bits & ~(3u << 30); }
  bool operator<(Fragment other) const { return bits < other.bits; }
  bool operator==(Fragment other) const { return bits == other.bits; }

  uint32_t bits;
};

struct Branch {
  Fragment parent, child;  // `parent` holds the label and the earlier children.
};

// A target side is a sequence of word numbers and of variables, which are numbered in source order.
namespace target {
inline uint32_t variable(uint32_t index) { return ~index; }
inline bool is_variable(uint32_t symbol) { return symbol >> 31; }
inline uint32_t variable_index(uint32_t symbol) { return ~symbol; }
}  // namespace target

// A link between a rule's source word and its target word, each counted among that side's words alone.
namespace link {
inline uint32_t of(uint32_t source, uint32_t target) { return source << 16 | target; }
inline uint32_t source(uint32_t link) { return link >> 16; }
inline uint32_t target(uint32_t link) { return link & 0xffff; }
// A table holds it with the low four bits of both places first, so that it is nearly always below 256.
inline uint32_t code(uint32_t link) {
  return (link & 0xfff0000f) | (link >> 12 & 0xf0) | (link & 0xfff0) << 4;
}
inline uint32_t of_code(uint32_t code) {
  return (code & 0xfff0000f) | (code & 0xf0) << 12 | (code >> 4 & 0xfff0);
}
}  // namespace link

struct Rule {
  uint32_t target, links;  // Numbers of sequences.
  float count, source_count, target_count;
};

constexpr size_t kMaxRuleFeatures = 64;

// A rule's lexical weights are its own. Its counts and other features are a row that it shares with many.
constexpr std::string_view kLexicalFeatures[] = {"egfl", "fgel"};

}  // namespace f2s
