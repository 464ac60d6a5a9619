// A rule table in memory, on its way to a file.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "f2s/rules/table.hpp"

namespace f2s {

// Collects rules in any order. Rules with one source side keep their order.
class TableBuilder {
 public:
  TableBuilder() = default;
  // It has that table's names, and no rules.
  explicit TableBuilder(const RuleTable& under);

  Fragment append(Fragment parent, Fragment child) {
    return Fragment::of(Fragment::kBranch, branches_.add(pack(parent.bits, child.bits)));
  }
  Branch branch(Fragment fragment) const {
    const uint64_t key = branches_[fragment.index()];
    return {{uint32_t(key >> 32)}, {uint32_t(key)}};
  }

  // `features` follows names.features as it stands. Any that are named later are 0 for this rule.
  void add(Fragment source, const Rule& rule, Span<float> features);
  size_t size() const { return rules_.size(); }
  void write(const std::string& path, int threads) const;

  TableNames names;
  SequenceIndex targets, links;
  bool rounds = false;  // Whether log probabilities are rounded as they are added, to take fewer bits.

 private:
  struct Stored {
    uint32_t source, target, links, row;
    uint32_t lexical[2];  // Among lexical_values_.
  };
  struct Kind {
    int lexical;  // Its place in Stored::lexical, or -1.
    float steps;  // In a unit, if it is rounded.
  };
  struct Order;

  bool precedes(Fragment a, Fragment b) const;
  Order sort_branches(int threads) const;

  KeyIndex branches_;
  std::deque<Stored> rules_;
  SequenceIndex rows_;  // The bits of three counts and then of the features.
  KeyIndex lexical_values_;
  std::vector<Kind> kinds_;  // Of each feature.
};

}  // namespace f2s
