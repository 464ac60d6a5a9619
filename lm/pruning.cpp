#include <algorithm>
#include <cmath>

#include "f2s/native/parallel.hpp"
#include "lm/backoff.hpp"

namespace f2s {
namespace {

using Values = std::vector<Column<float>>;

// For each n-gram, how likely it is, times what its own probability adds to backing off. One that a longer
// one is made from is worth as much as that, so any threshold leaves a whole trie.
Values worths(const BackoffModel& model) {
  Values all(model.order());
  Column<float> joint = model.probability[0];
  joint[model.number("<s>")] = joint[model.number("</s>")];
  all[0].assign(model.size(1), INFINITY);
  for (size_t n = 1; n < model.order(); ++n) {
    check_interrupt();
    const Ngrams& own = model.ngrams[n];
    Column<float> longer(own.word.size());
    for (size_t i = 0; i < longer.size(); ++i) {
      const float probability = model.probability[n][i],
                  without = model.backoff[n - 1][own.context[i]] * model.probability[n - 1][own.suffix[i]];
      longer[i] = joint[own.context[i]] * probability;
      all[n].push_back(longer[i] * std::abs(std::log(probability / without)));
    }
    joint = std::move(longer);
  }
  for (size_t n = model.order() - 1; n > 1; --n)
    for (size_t i = 0; i < all[n].size(); ++i)
      for (const uint32_t part : {model.ngrams[n].context[i], model.ngrams[n].suffix[i]})
        all[n - 1][part] = std::max(all[n - 1][part], all[n][i]);
  return all;
}

// The back-offs of the n-grams of this length take up what is lost. Written as a weighted mean, they stay in
// range however a quantised model's sums stray from 1.
void renormalise(BackoffModel& model, size_t length, const Column<float>& worth, float least) {
  constexpr float kLeastRest = 1e-3;
  struct Sums {
    double shorter, lost, lost_shorter;
    bool keeps_any;
  };
  Column<Sums> sums(model.size(length));
  const Ngrams& longer = model.ngrams[length];
  for (size_t i = 0; i < worth.size(); ++i) {
    Sums& own = sums[longer.context[i]];
    const float shorter = model.probability[length - 1][longer.suffix[i]];
    own.shorter += shorter, own.keeps_any |= worth[i] >= least;
    if (worth[i] < least) own.lost += model.probability[length][i], own.lost_shorter += shorter;
  }
  for (size_t i = 0; i < sums.size(); ++i) {
    const double rest = std::max<double>(1 - sums[i].shorter, kLeastRest);
    float& backoff = model.backoff[length - 1][i];
    backoff = sums[i].keeps_any ? (backoff * rest + sums[i].lost) / (rest + sums[i].lost_shorter) : 1;
  }
}

}  // namespace

void prune(BackoffModel& model, size_t size) {
  const Values worth = worths(model);
  Column<float> all;
  for (size_t n = 1; n < model.order(); ++n) all.insert(all.end(), worth[n].begin(), worth[n].end());
  if (all.size() <= size) return;
  std::nth_element(all.begin(), all.begin() + size, all.end(), std::greater());
  const float least = std::nextafter(all[size], INFINITY);

  for (size_t length = 1; length < model.order(); ++length) renormalise(model, length, worth[length], least);
  Column<uint32_t> shorter;  // The new numbers of the n-grams one word shorter. The unigrams keep theirs.
  for (size_t n = 1; n < model.order(); ++n) {
    check_interrupt();
    Ngrams kept;
    Column<float> probability, backoff;
    Column<uint32_t> numbers(worth[n].size());
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (worth[n][i] < least) continue;
      const Ngrams& own = model.ngrams[n];
      numbers[i] = kept.word.size();
      kept.word.push_back(own.word[i]);
      kept.suffix.push_back(n == 1 ? own.suffix[i] : shorter[own.suffix[i]]);
      kept.context.push_back(n == 1 ? own.context[i] : shorter[own.context[i]]);
      probability.push_back(model.probability[n][i]);
      if (n + 1 < model.order()) backoff.push_back(model.backoff[n][i]);
    }
    model.ngrams[n] = std::move(kept), model.probability[n] = std::move(probability);
    if (n + 1 < model.order()) model.backoff[n] = std::move(backoff);
    shorter = std::move(numbers);
  }
}

}  // namespace f2s
