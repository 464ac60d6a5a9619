// The rule table: one file, which is read through a memory map. table_file.hpp has its layout.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "f2s/native/packed.hpp"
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

class TableReader;

// Every look-up is checked against the file's bounds, so a damaged file gives a UserError and never a crash.
class RuleTable {
 public:
  struct Range {
    uint32_t begin, end;
  };
  using Numbers = std::vector<uint32_t>;

  explicit RuleTable(const std::string& path);

  // An arc appends a child to a label or a branch. A parent's are sorted by child.
  Range arcs(Fragment parent) const;
  Fragment child(uint32_t arc) const {
    const uint32_t code = children_[arc],
                   kind = (code >= kinds_[1]) + (code >= kinds_[2]) + (code >= kinds_[3]);
    return Fragment::of(Fragment::Kind(kind), code - kinds_[kind]);
  }
  Fragment result(uint32_t arc) const;
  // The first of these arcs whose child is not before this one, or their end.
  uint32_t seek(Range arcs, Fragment child) const {
    return children_.lower_bound(arcs.begin, arcs.end, kinds_[child.kind()] + child.index());
  }

  Branch branch(Fragment fragment) const;
  // The numbers of the rules whose source side is this branch.
  Range rules(Fragment source) const;
  uint32_t branch_count() const { return children_.size(); }
  size_t size() const { return row_of_.size(); }

  // The rule's count, its source side's and its target side's.
  std::array<float, 3> counts(uint32_t number) const;
  // Sets a value for each of names.features.
  void features(uint32_t number, float* values) const;
  // These two fill the buffer, and return that. The source side must have so many `variables`.
  Span<uint32_t> target(uint32_t number, size_t variables, Numbers& buffer) const;
  Span<uint32_t> links(uint32_t number, Numbers& buffer) const;
  const std::string& name(Fragment leaf) const;

  // The source words that a rule translates by themselves, under some tag.
  std::vector<std::string> translatable_words() const;

  void require(bool sound) const {
    if (!sound) fail();
  }

  TableNames names;

 private:
  struct Sequences {
    Packed begins, items;
  };

  void read_plain(TableReader& in);
  void read_packed(TableReader& in);
  [[noreturn]] void fail() const;
  Range range(const Packed& begins, size_t i, size_t limit) const;
  Range row(uint32_t number) const;
  float value(Span<float> values, uint32_t code) const;

  std::string path_;
  std::shared_ptr<const char> map_;
  Packed arc_begins_, children_, rule_begins_, target_of_, links_of_, row_of_, lexical_of_[2];
  Sequences rows_, targets_, links_;
  Span<float> row_values_, lexical_values_;
  std::array<uint32_t, 4> kinds_;    // The code of each kind's first child.
  std::array<uint32_t, 2> lexical_;  // The numbers of those features.
  // Version 1 has these, and holds floats and symbols as they are.
  bool is_plain_;
  Packed results_;
  Span<Branch> branches_;
};

}  // namespace f2s
