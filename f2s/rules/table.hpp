// The rule table: built in memory, written as one file, and read through a memory map.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "f2s/native/containers.hpp"
#include "f2s/rules/rule.hpp"
#include "f2s/text/vocabulary.hpp"

namespace f2s {

struct TableNames {
  Vocabulary labels, source_words, target_words, features;

  template <class Archive>
  void fields(Archive& archive) {
    archive(labels, source_words, target_words, features);
  }
};

// Collects rules in any order. Rules with one source side keep their order.
class TableBuilder {
 public:
  TableNames names;
  SequenceIndex targets, links;

  Fragment append(Fragment parent, Fragment child) {
    return Fragment::of(Fragment::kBranch, branches_.add(pack(parent.bits, child.bits)));
  }
  Branch branch(Fragment fragment) const {
    const uint64_t key = branches_[fragment.index()];
    return {{uint32_t(key >> 32)}, {uint32_t(key)}};
  }
  uint32_t branch_count() const { return branches_.size(); }

  // `features` follows names.features as it stands. Any that are named later are 0 for this rule.
  void add(Fragment source, const Rule& rule, Span<float> features);
  size_t size() const { return rules_.size(); }
  void write(const std::string& path) const;

 private:
  KeyIndex branches_;
  std::vector<uint32_t> sources_;
  std::vector<StoredRule> rules_;
  SequenceIndex rows_;        // The bits of three counts and then of the features.
  std::vector<int> lexical_;  // For each feature, its place in StoredRule::lexical, or -1.
};

// Every look-up is checked against the file's bounds, so a damaged file gives a UserError and never a crash.
class RuleTable {
 public:
  static constexpr std::string_view kMagic = "f2s rule table\n";

  struct Arc {
    Fragment child, result;
  };
  struct Range {
    uint32_t begin, end;
  };

  explicit RuleTable(const std::string& path);

  // What can be appended to a label or a branch, sorted by child.
  Span<Arc> arcs(Fragment parent) const;
  Branch branch(Fragment fragment) const;
  // The numbers of the rules whose source side is this branch.
  Range rules(Fragment source) const;
  uint32_t branch_count() const { return branches_.size(); }
  size_t size() const { return rules_.size(); }

  // The rule's count, its source side's and its target side's.
  Span<float> counts(uint32_t number) const { return {row(number).begin(), 3}; }
  // A value for each of names.features, and then zeros.
  std::array<float, kMaxRuleFeatures> features(uint32_t number) const;
  // The target side of a rule whose source side has `variables` variables.
  Span<uint32_t> target(uint32_t number, size_t variables) const;
  Span<uint32_t> links(uint32_t number) const;
  const std::string& name(Fragment leaf) const;

  // The source words that a rule translates by themselves, under some tag.
  std::vector<std::string> translatable_words() const;

  void require(bool sound) const;

  TableNames names;

 private:
  Span<float> row(uint32_t number) const;
  Range range(Span<uint32_t> begins, size_t i, size_t limit) const;

  std::string path_;
  std::shared_ptr<const char> map_;
  Span<Branch> branches_;
  Span<Arc> arcs_;
  Span<StoredRule> rules_;
  Span<float> rows_;
  std::array<uint32_t, 2> lexical_;  // The numbers of those features.
  Span<uint32_t> row_begins_, arc_begins_, rule_begins_, targets_, target_begins_, links_, link_begins_;
};

}  // namespace f2s
