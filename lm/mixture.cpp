#include "lm/mixture.hpp"

#include <algorithm>
#include <stdexcept>

#include "f2s/native/parallel.hpp"
#include "lm/spelling.hpp"

namespace f2s {

Mixture::Mixture(LmText text, int order) {
  for (Counts& counts : count_ngrams(std::move(text), order, trie_))
    models.emplace_back(trie_, std::move(counts));
}

std::vector<double> Mixture::probabilities(const std::vector<std::string>& lines) const {
  std::vector<double> result;
  for (const std::string& line : lines) {
    check_interrupt();
    std::vector<uint32_t> words{trie_.number("<s>")};
    for (const std::string_view word : split_tokens(line)) words.push_back(trie_.number(lm_spelling(word)));
    if (words.size() > 1) words.push_back(trie_.number("</s>"));
    // Element n - 1 is the n-gram that ends at the last word, or at this one.
    std::vector<uint32_t> contexts{words[0]}, matches;
    for (size_t at = 1; at < words.size(); ++at) {
      if (words[at] == LmText::kUnknown) {
        contexts.clear();
        continue;
      }
      matches = {words[at]};
      for (size_t n = 1; n <= contexts.size(); ++n) {
        const uint32_t longer = trie_.find(n + 1, words[at - n], matches.back());
        if (longer == Vocabulary::kMissing) break;
        matches.push_back(longer);
      }
      for (const KneserNeyModel& model : models) {
        result.push_back(model.probability[matches.size() - 1][matches.back()]);
        for (size_t n = matches.size(); n <= contexts.size(); ++n)
          result.back() *= model.backoff[n - 1][contexts[n - 1]];
      }
      if (matches.size() == trie_.order()) matches.pop_back();
      contexts.swap(matches);
    }
  }
  return result;
}

// The words that never follow a context must share what the mixture leaves them. If model k gives them
// rest[k] after the shorter context, it gives them backoff[k] * rest[k] after this one. So the back-off that
// makes the sum 1 is a weighted mean of the models' own, which stays in range however small the rests are.
Column<float> Mixture::mix_backoffs(size_t length, const std::vector<double>& weights) const {
  constexpr double kRoundingError = 1e-9;
  const Ngrams& longer = trie_.ngrams[length];
  const size_t size = trie_.size(length);
  Column<double> here(size), shorter(size), rests;
  for (size_t k = 0; k < models.size(); ++k) {
    check_interrupt();
    rests.assign(size, 1);
    for (size_t i = 0; i < longer.context.size(); ++i)
      rests[longer.context[i]] -= models[k].probability[length - 1][longer.suffix[i]];
    for (size_t context = 0; context < size; ++context) {
      const double share = weights[k] * std::max(rests[context], kRoundingError);
      here[context] += share * models[k].backoff[length - 1][context];
      shorter[context] += share;
    }
  }
  Column<float> result(size);
  std::transform(here.begin(), here.end(), shorter.begin(), result.begin(), std::divides());
  return result;
}

BackoffModel Mixture::mixed(const std::vector<double>& weights) {
  if (weights.size() != models.size()) throw std::invalid_argument("expected one weight for each model");
  Estimates& result = models.at(0);
  for (size_t n = trie_.order(); n > 0 && models.size() > 1; --n) {
    if (n < trie_.order()) result.backoff[n - 1] = mix_backoffs(n, weights);
    for (size_t i = 0; i < trie_.size(n); ++i) {
      double probability = 0;
      for (size_t k = 0; k < models.size(); ++k) probability += weights[k] * models[k].probability[n - 1][i];
      result.probability[n - 1][i] = probability;
    }
  }
  BackoffModel model{std::move(trie_), std::move(result)};
  models.clear();
  return model;
}

}  // namespace f2s
