#include "f2s/rules/pruning.hpp"

#include <algorithm>

#include "f2s/native/parallel.hpp"
#include "f2s/syntax/forests/formats.hpp"

namespace f2s {
namespace {

// Of rules that were seen once, those with a bulkier source side are less use. A variable adds more than a
// word, since smaller rules can mostly do the same. A single word has none, since nothing else translates it.
size_t bulk(size_t words, size_t variables) { return words + variables > 1 ? words + 3 * variables : 0; }

class Pruner {
 public:
  explicit Pruner(const RuleTable& table) : out(table), table_(table), sides_(table.branch_count()) {
    out.rounds = true;
    const auto note_children = [&](Fragment parent) {
      for (auto [arc, end] = table.arcs(parent); arc < end; ++arc)
        sides_[table.result(arc).bits].parts = {parent, table.child(arc)};
    };
    for (uint32_t label = 0; label < table.names.labels.size(); ++label)
      note_children(Fragment::of(Fragment::kLabel, label));
    for (uint32_t id = 0; id < sides_.size(); ++id) note_children({id});
  }

  // Calls visit(source, rule, rank) for each rule. The higher its rank, the sooner it goes. With 0 it stays.
  template <class Visit>
  void each(Visit visit) {
    for (uint32_t id = 0; id < sides_.size(); ++id) {
      if (id % 4096 == 0) check_interrupt();
      const Side side = measured({id}, 0);
      // Among equals, the order is arbitrary but not that of the labels.
      const uint32_t own = std::min<size_t>(bulk(side.words, side.variables), 255),
                     rank = own << 8 | uint8_t(mix(id));
      for (auto [rule, end] = table_.rules({id}); rule < end; ++rule) {
        const float count = table_.counts(rule)[0];  // 0, if the table came without counts.
        visit(Fragment{id}, rule, own && count > 0 && count <= 1 ? rank : 0);
      }
    }
  }

  void copy(Fragment source, uint32_t rule) {
    float features[kMaxRuleFeatures];
    table_.features(rule, features);
    const auto [count, source_count, target_count] = table_.counts(rule);
    const uint32_t target = out.targets.add(table_.target(rule, sides_[source.bits].variables, buffer_));
    out.add(copied(source),
            {target, out.links.add(table_.links(rule, buffer_)), count, source_count, target_count},
            {features, table_.names.features.size()});
  }

  TableBuilder out;

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  struct Side {
    Branch parts;
    uint32_t copy = kNone;
    uint16_t words = 0, variables = 0;  // Both 0 until it is measured.
  };

  Side measured(Fragment fragment, int depth) {
    if (fragment.kind() != Fragment::kBranch)
      return {{}, kNone, fragment.kind() == Fragment::kWord, fragment.kind() == Fragment::kVariable};
    table_.require(fragment.bits < sides_.size() && depth < 4 * kMaxTreeDepth);
    Side& side = sides_[fragment.bits];
    if (!side.words && !side.variables) {
      const Side parent = measured(side.parts.parent, depth + 1),
                 child = measured(side.parts.child, depth + 1);
      side.words = parent.words + child.words, side.variables = parent.variables + child.variables;
      table_.require(side.words || side.variables);
    }
    return side;
  }

  Fragment copied(Fragment fragment) {
    if (fragment.kind() != Fragment::kBranch) return fragment;
    Side& side = sides_[fragment.bits];
    if (side.copy == kNone) side.copy = out.append(copied(side.parts.parent), copied(side.parts.child)).bits;
    return {side.copy};
  }

  const RuleTable& table_;
  std::vector<Side> sides_;
  RuleTable::Numbers buffer_;
};

}  // namespace

TableBuilder pruned(const RuleTable& table, size_t size) {
  Pruner pruner(table);
  std::vector<size_t> ranked(1 << 16);
  pruner.each([&](Fragment, uint32_t, uint32_t rank) { ++ranked[rank]; });
  uint32_t end = 1;
  for (size_t kept = ranked[0]; end < ranked.size() && (kept += ranked[end]) <= size;) ++end;
  pruner.each([&](Fragment source, uint32_t rule, uint32_t rank) {
    if (rank < end) pruner.copy(source, rule);
  });
  return std::move(pruner.out);
}

}  // namespace f2s
