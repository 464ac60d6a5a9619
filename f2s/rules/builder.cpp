#include "f2s/rules/builder.hpp"

#include <cmath>

#include "f2s/rules/table_file.hpp"

namespace f2s {
namespace {

// A counting sort: the items in order of their groups, and where each group begins.
struct Grouping {
  template <class GroupOf>
  Grouping(size_t items, size_t groups, GroupOf group_of) : order(items), begins(groups + 2) {
    for (size_t item = 0; item < items; ++item) ++begins[group_of(item) + 2];
    std::partial_sum(begins.begin(), begins.end(), begins.begin());
    for (size_t item = 0; item < items; ++item) order[begins[group_of(item) + 1]++] = item;
    begins.pop_back();
  }
  std::vector<uint32_t> order, begins;
};

template <class Numbers, class Code>
Packed::Builder packed(const Numbers& numbers, Code code) {
  Packed::Builder all;
  for (const auto& number : numbers) all.add(code(number));
  return all;
}

// New numbers for sequences, the commonest first, so that most rules name theirs in few bits.
struct Ranking {
  template <class Rules, class Field>
  Ranking(const SequenceIndex& sequences, const Rules& rules, Field field) : sequences(sequences) {
    std::vector<uint8_t> uses(sequences.size());
    for (const auto& rule : rules) uses[rule.*field] += uses[rule.*field] < UINT8_MAX;
    order = Grouping(uses.size(), 256, [&](size_t id) { return UINT8_MAX - uses[id]; }).order;
    places.resize(order.size());
    for (uint32_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  }

  template <class Code>
  void write(TableWriter& out, Code code) const {
    Packed::Builder begins, items;
    begins.add(0);
    for (const uint32_t id : order) {
      for (const uint32_t item : sequences[id]) items.add(code(item));
      begins.add(items.size);
    }
    out.put(std::move(begins)), out.put(std::move(items));
  }

  const SequenceIndex& sequences;
  std::vector<uint32_t> order, places;
};

// Distinct floats, given by their bits, in order. Close ones then have close codes.
struct Codebook {
  explicit Codebook(const KeyIndex& bits) : codes(bits.size()) {
    std::vector<std::pair<float, uint32_t>> all;
    for (uint32_t id = 0; id < bits.size(); ++id) all.emplace_back(bit_cast<float>(uint32_t(bits[id])), id);
    std::sort(all.begin(), all.end());
    for (const auto& [value, id] : all) codes[id] = values.size(), values.push_back(value);
  }
  std::vector<float> values;
  std::vector<uint32_t> codes;
};

}  // namespace

TableBuilder::TableBuilder(const RuleTable& under) {
  for (const auto part :
       {&TableNames::labels, &TableNames::source_words, &TableNames::target_words, &TableNames::features})
    for (uint32_t id = 0; id < (under.names.*part).size(); ++id) (names.*part).add((under.names.*part)[id]);
}

void TableBuilder::add(Fragment source, const Rule& rule, Span<float> features) {
  while (kinds_.size() < features.size()) {
    const std::string& name = names.features[kinds_.size()];
    const int lexical = name == kLexicalFeatures[0] ? 0 : name == kLexicalFeatures[1] ? 1 : -1;
    kinds_.push_back({lexical, lexical >= 0 ? 4.0f : name == "egfp" || name == "fgep" ? 32.0f : 0});
  }
  float row[3 + kMaxRuleFeatures], lexical[2] = {};
  row[0] = rule.count, row[1] = rule.source_count, row[2] = rule.target_count;
  for (size_t i = 0; i < features.size(); ++i) {
    const auto [place, steps] = kinds_[i];
    row[3 + i] = 0;
    (place < 0 ? row[3 + i] : lexical[place]) =
        rounds && steps ? std::rint(features[i] * steps) / steps + 0 : features[i];
  }
  uint32_t bits[std::size(row)];
  std::memcpy(bits, row, (3 + features.size()) * sizeof(float));
  rules_.push_back({source.index(), rule.target, rule.links, rows_.add({bits, 3 + features.size()})});
  for (const int i : {0, 1}) rules_.back().lexical[i] = lexical_values_.add(bit_cast<uint32_t>(lexical[i]));
}

// Whether one child will come before another in the file, where branches go by parent and then by child.
bool TableBuilder::precedes(Fragment a, Fragment b) const {
  while (a.kind() == Fragment::kBranch && b.kind() == Fragment::kBranch && !(a == b)) {
    const Branch first = branch(a), second = branch(b);
    if (first.parent.kind() != second.parent.kind()) return first.parent.kind() == Fragment::kLabel;
    if (first.parent == second.parent)
      a = first.child, b = second.child;
    else
      a = first.parent, b = second.parent;
  }
  return a < b;
}

// The branches that some rule needs, in the file's order.
struct TableBuilder::Order {
  std::vector<uint32_t> branches, places;  // Each is the other's inverse.
  Packed::Builder arc_begins;
};

TableBuilder::Order TableBuilder::sort_branches(int threads) const {
  std::vector<bool> needed(branches_.size());
  for (const Stored& rule : rules_) needed[rule.source] = true;
  for (uint32_t id = needed.size(); id-- > 0;) {  // A branch was made after its parts.
    const Branch parts = branch({id});
    for (Fragment part : {parts.parent, parts.child})
      if (needed[id] && part.kind() == Fragment::kBranch) needed[part.index()] = true;
  }
  const size_t labels = names.labels.size(), groups = labels + needed.size();
  Grouping by_parent(needed.size(), groups + 1, [&](uint32_t id) {
    return needed[id] ? arc_group(branch({id}).parent, labels) : groups;
  });
  std::vector<uint32_t> crowded;
  for (uint32_t group = 0; group < groups; ++group)
    if (by_parent.begins[group + 1] - by_parent.begins[group] > 1) crowded.push_back(group);
  constexpr size_t kShares = 1024;
  parallel_for(kShares, threads, [&](size_t share, int) {
    std::vector<std::pair<Fragment, uint32_t>> arcs;
    for (size_t i = share; i < crowded.size(); i += kShares) {
      uint32_t* const ids = by_parent.order.data() + by_parent.begins[crowded[i]];
      arcs.resize(by_parent.begins[crowded[i] + 1] - by_parent.begins[crowded[i]]);
      for (size_t k = 0; k < arcs.size(); ++k) arcs[k] = {branch({ids[k]}).child, ids[k]};
      std::sort(arcs.begin(), arcs.end(), [&](auto& a, auto& b) { return precedes(a.first, b.first); });
      for (size_t k = 0; k < arcs.size(); ++k) ids[k] = arcs[k].second;
    }
  });

  Order order{{}, std::vector<uint32_t>(needed.size())};
  order.branches.reserve(by_parent.begins[groups]);
  for (size_t parent = 0; parent < labels + order.branches.size(); ++parent) {
    order.arc_begins.add(order.branches.size());
    const size_t group = parent < labels ? parent : labels + order.branches[parent - labels];
    for (uint32_t at = by_parent.begins[group]; at < by_parent.begins[group + 1]; ++at)
      order.places[by_parent.order[at]] = order.branches.size(),
      order.branches.push_back(by_parent.order[at]);
  }
  order.arc_begins.add(order.branches.size());
  return order;
}

void TableBuilder::write(const std::string& path, int threads) const {
  TableWriter out(path);
  for (const Vocabulary* words : {&names.labels, &names.source_words, &names.target_words, &names.features})
    out.put(*words);

  Order order = sort_branches(threads);
  const auto kinds = first_codes(order.branches.size(), names.labels.size());
  out.put(std::move(order.arc_begins));
  out.put(packed(order.branches, [&](uint32_t id) {
    const Fragment child = branch({id}).child;
    return child.kind() == Fragment::kBranch ? order.places[child.index()]
                                             : kinds[child.kind()] + child.index();
  }));

  const Grouping by_source(size(), order.branches.size(),
                           [&](size_t rule) { return order.places[rules_[rule].source]; });
  order = {};
  out.put(packed(by_source.begins, [](uint32_t begin) { return begin; }));
  const Codebook lexical(lexical_values_);
  const Ranking of_targets(targets, rules_, &Stored::target), of_links(links, rules_, &Stored::links),
      of_rows(rows_, rules_, &Stored::row);
  std::array<Packed::Builder, 5> columns;
  for (size_t i = 0; i < size(); ++i) {
    if (i + 16 < size()) __builtin_prefetch(&rules_[by_source.order[i + 16]]);
    const Stored& rule = rules_[by_source.order[i]];
    columns[0].add(of_targets.places[rule.target]), columns[1].add(of_links.places[rule.links]);
    columns[2].add(of_rows.places[rule.row]);
    for (const int k : {0, 1}) columns[3 + k].add(lexical.codes[rule.lexical[k]]);
  }
  for (Packed::Builder& column : columns) out.put(std::move(column));

  KeyIndex row_bits;
  for (const uint32_t bits : rows_.items) row_bits.add(bits);
  const Codebook shared(row_bits);
  of_rows.write(out, [&](uint32_t bits) { return shared.codes[row_bits.find(bits)]; });
  of_targets.write(out, [](uint32_t symbol) { return symbol + kSymbolShift; });
  of_links.write(out, link::code);
  out.put(lexical.values), out.put(shared.values);
  out.close();
}

}  // namespace f2s
