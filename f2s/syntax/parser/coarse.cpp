#include "f2s/syntax/parser/coarse.hpp"

namespace f2s::syntax {

CoarseGrammar::CoarseGrammar(const Grammar& grammar)
    : symbols(grammar.symbols()), is_wide(symbols), pair_table(symbols * symbols, kNone) {
  const Level& level = grammar.levels[0];
  for (int rule = 0; rule < int(grammar.rules.size()); ++rule) {
    if (level.first_row[rule] == level.first_row[rule + 1]) continue;
    const auto [parent, left, right] = grammar.rules[rule];
    const float probability = level.weights[size_t(level.first_row[rule]) * level.width];
    if (right == kNone) {
      unaries.push_back({parent, left, rule, probability});
    } else {
      binaries.push_back({parent, left * symbols + right, rule, probability});
      pair_table[binaries.back().below] = 0;
      is_wide[parent] = true;
    }
  }
  for (int children = 0; children < symbols * symbols; ++children) {
    if (pair_table[children] == kNone) continue;
    pair_table[children] = pairs.size();
    pairs.push_back({children / symbols, children % symbols});
  }
  for (auto* productions : {&binaries, &unaries})
    std::stable_sort(productions->begin(), productions->end(),
                     [](auto& a, auto& b) { return a.parent < b.parent; });
  binary_table.resize(symbols * pairs.size());
  for (auto& [parent, pair, rule, probability] : binaries) {
    pair = pair_table[pair];
    binary_table[parent * pairs.size() + pair] = {rule, probability};
  }
  unary_table.resize(symbols * symbols);
  for (const auto& [parent, child, rule, probability] : unaries) {
    is_wide[parent] |= is_wide[child];
    unary_table[parent * symbols + child] = {rule, probability};
  }
}

void SentenceGrammar::select(const CoarseGrammar& grammar, const std::vector<float>& word_scores) {
  std::vector<char> in_use = grammar.is_wide;
  for (size_t word = 0; word < word_scores.size(); word += in_use.size())
    for (size_t symbol = 0; symbol < in_use.size(); ++symbol)
      in_use[symbol] |= word_scores[word + symbol] > 0;
  for (const int wide : {0, 1}) unaries_[wide].clear(), symbols_[wide].clear();
  for (const CoarseGrammar::Production& unary : grammar.unaries) {
    if (in_use[unary.below]) in_use[unary.parent] = true, unaries_[0].push_back(unary);
    if (grammar.is_wide[unary.below]) unaries_[1].push_back(unary);
  }
  for (int symbol = 0; symbol < grammar.symbols; ++symbol) {
    if (in_use[symbol]) symbols_[0].push_back(symbol);
    if (grammar.is_wide[symbol]) symbols_[1].push_back(symbol);
  }

  std::vector<int> renumbered(grammar.pairs.size(), kNone), members[2][2], slots;
  for (size_t pair = 0; pair < grammar.pairs.size(); ++pair)
    if (const auto [left, right] = grammar.pairs[pair]; in_use[left] && in_use[right])
      members[int(grammar.is_wide[left])][int(grammar.is_wide[right])].push_back(pair);
  right_slots.clear();
  for (const int wide_left : {0, 1}) {
    for (const int wide_right : {0, 1}) {
      auto& [lefts, rights] = groups[wide_left][wide_right];
      lefts.clear(), rights.clear(), slots.assign(grammar.symbols, kNone);
      for (const int pair : members[wide_left][wide_right]) {
        const auto [left, right] = grammar.pairs[pair];
        const int number = renumbered[pair] = right_slots.size();
        if (lefts.empty() || lefts.back().symbol != left) lefts.push_back({left, number, number});
        ++lefts.back().end_pair;
        if (slots[right] == kNone) slots[right] = rights.size(), rights.push_back(right);
        right_slots.push_back(slots[right]);
      }
    }
  }

  parents.clear();
  uses.resize(grammar.binaries.size());
  int used = 0;
  for (const CoarseGrammar::Production& binary : grammar.binaries) {
    if (parents.empty() || parents.back().symbol != binary.parent)
      parents.push_back({binary.parent, used, used});
    uses[used] = {renumbered[binary.below], binary.probability};
    parents.back().end_use = used += renumbered[binary.below] != kNone;
  }
}

}  // namespace f2s::syntax
