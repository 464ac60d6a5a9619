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
  counts[0][LmText::kBegin] = 0;
}

}  // namespace

KneserNeyModel::KneserNeyModel(const std::vector<Ngrams>& ngrams, Counts counts) {
  adjust_counts(ngrams, counts);
  for (size_t n = 0; n < ngrams.size(); ++n) add_order(ngrams[n], std::move(counts[n]));
  probability[0][LmText::kBegin] = 1;
}

void KneserNeyModel::add_order(const Ngrams& ngrams, Column<uint32_t> counts) {
  check_interrupt();
  const Discounts discount = estimate_discounts(counts);
  if (!discount.estimated) fallback_orders.push_back(probability.size() + 1);

  const Column<float>* lower = probability.empty() ? nullptr : &probability.back();
  if (lower) backoff.emplace_back(lower->size(), 1);
  const size_t size = counts.size();
  Column<float> estimates(size);
  for (size_t begin = 0, end = 0; begin < size; begin = end) {
    double total = 0, reserved = 0;
    for (; end < size && (!lower || ngrams.context[end] == ngrams.context[begin]); ++end) {
      total += counts[end];
      reserved += discount(counts[end]);
    }
    if (total == 0) total = reserved = 1;  // Only other corpora have this context.
    if (lower) backoff.back()[ngrams.context[begin]] = reserved / total;
    for (size_t i = begin; i < end; ++i) {
      const double shorter = lower ? (*lower)[ngrams.suffix[i]] : 1.0 / (size - 1);  // Nothing predicts <s>.
      estimates[i] = (counts[i] - discount(counts[i]) + reserved * shorter) / total;
    }
  }
  probability.push_back(std::move(estimates));
}

}  // namespace f2s
