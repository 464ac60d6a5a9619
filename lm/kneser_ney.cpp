#include "lm/kneser_ney.hpp"

#include "f2s/native/parallel.hpp"
#include "lm/discounts.hpp"

namespace f2s {
namespace {

Discounts estimate_discounts(const Column<uint32_t>& counts) {
  std::array<uint64_t, 5> seen{};
  for (const uint32_t count : counts)
    if (count < seen.size()) ++seen[count];
  return Discounts(seen, /*may_take_all=*/true);
}

// Below the highest order, an n-gram counts once for each word that precedes it. One that begins a sentence
// has no such word, and keeps its count.
void adjust_counts(const std::vector<Ngrams>& ngrams, Counts& counts) {
  for (size_t n = 1; n < counts.size(); ++n) {
    Column<uint32_t> preceding(counts[n - 1].size());
    for (size_t i = 0; i < counts[n].size(); ++i)
      if (counts[n][i] > 0) ++preceding[ngrams[n].suffix[i]];
    for (size_t i = 0; i < preceding.size(); ++i)
      if (preceding[i] > 0) counts[n - 1][i] = preceding[i];
  }
}

}  // namespace

KneserNeyModel::KneserNeyModel(const Trie& trie, Counts counts) {
  adjust_counts(trie.ngrams, counts);
  const uint32_t begin = trie.number("<s>");
  counts[0][begin] = 0;
  for (size_t n = 0; n < trie.order(); ++n) add_order(trie.ngrams[n], std::move(counts[n]));
  probability[0][begin] = 1;
}

void KneserNeyModel::add_order(const Ngrams& ngrams, Column<uint32_t> counts) {
  check_interrupt();
  const Discounts discount = estimate_discounts(counts);
  if (!discount.estimated) fallback_orders.push_back(probability.size() + 1);

  const Column<float>* lower = probability.empty() ? nullptr : &probability.back();
  const size_t size = counts.size();
  struct Sums {
    double total, reserved;
  };
  Column<Sums> sums(lower ? lower->size() : 1);
  const auto sums_of = [&](size_t i) -> Sums& {
    if (lower && i + kLookAhead < size) __builtin_prefetch(&sums[ngrams.context[i + kLookAhead]]);
    return sums[lower ? ngrams.context[i] : 0];
  };
  for (size_t i = 0; i < size; ++i) {
    Sums& own = sums_of(i);
    own.total += counts[i], own.reserved += discount(counts[i]);
  }
  for (Sums& own : sums)
    if (own.total == 0) own = {1, 1};  // Nothing follows this context, or only in other corpora.
  if (lower) {
    backoff.emplace_back().reserve(sums.size());
    for (const Sums& own : sums) backoff.back().push_back(own.reserved / own.total);
  }
  Column<float> estimates(size);
  for (size_t i = 0; i < size; ++i) {
    const auto [total, reserved] = sums_of(i);
    const double shorter = lower ? (*lower)[ngrams.suffix[i]] : 1.0 / (size - 1);  // Nothing predicts <s>.
    estimates[i] = (counts[i] - discount(counts[i]) + reserved * shorter) / total;
  }
  probability.push_back(std::move(estimates));
}

}  // namespace f2s
