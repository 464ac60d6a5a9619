#include "tune/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace f2s {

BleuStatistics::BleuStatistics(const std::vector<WordNumbers>& references, int32_t words) : trie_(words) {
  for (const WordNumbers& reference : references) {
    ++sentence_;
    lengths_.push_back(reference.size());
    for (size_t begin = 0; begin < reference.size(); ++begin) {
      int32_t node = reference[begin];
      for (size_t end = begin + 1;; ++end) {
        trie_[node].limit = std::max(trie_[node].limit, count_again(node));
        if (end == reference.size() || end - begin == kOrder) break;
        if (extend(node, reference[end]) < 0) {
          trie_[node].longer.emplace_back(reference[end], trie_.size());
          trie_.emplace_back();
        }
        node = extend(node, reference[end]);
      }
    }
  }
  std::sort(lengths_.begin(), lengths_.end());  // Of two that are equally close, the shorter counts.
}

int32_t BleuStatistics::extend(int32_t node, int32_t word) const {
  for (const auto& [next, child] : trie_[node].longer)
    if (next == word) return child;
  return -1;
}

int32_t BleuStatistics::count_again(int32_t node) {
  Ngram& ngram = trie_[node];
  if (std::exchange(ngram.sentence, sentence_) != sentence_) ngram.seen = 0;
  return ++ngram.seen;
}

void BleuStatistics::operator()(const WordNumbers& hypothesis, double* statistics) {
  ++sentence_;
  const int64_t length = hypothesis.size();
  int64_t matches[kOrder] = {};
  for (int64_t begin = 0; begin < length; ++begin) {
    for (int32_t node = hypothesis[begin], n = 1; node >= 0; node = extend(node, hypothesis[begin + n++])) {
      matches[n - 1] += count_again(node) <= trie_[node].limit;
      if (n == kOrder || begin + n == length) break;
    }
  }
  for (int n = 0; n < kOrder; ++n) {
    statistics[n] = matches[n];
    statistics[kOrder + n] = std::max<int64_t>(length - n, 0);
  }
  statistics[2 * kOrder] = *std::min_element(lengths_.begin(), lengths_.end(), [&](int64_t a, int64_t b) {
    return std::abs(a - length) < std::abs(b - length);
  });
}

RibesStatistics::RibesStatistics(std::vector<WordNumbers> references, int32_t words)
    : references_(std::move(references)), last_(words, -1) {
  for (const WordNumbers& words : references_)
    reversed_references_.emplace_back(words.rbegin(), words.rend());
}

void RibesStatistics::find_runs(const WordNumbers& hypothesis, const WordNumbers& other,
                                std::vector<Runs>& runs) {
  // Chain each word's positions in `other`, from last to first.
  previous_.resize(other.size());
  for (size_t j = 0; j < other.size(); ++j)
    if (other[j] >= 0) previous_[j] = std::exchange(last_[other[j]], j);
  run_.resize(other.size());
  runs.assign(hypothesis.size(), {});
  for (size_t i = 0; i < hypothesis.size(); ++i) {
    if (hypothesis[i] < 0) continue;
    for (int32_t j = last_[hypothesis[i]]; j >= 0; j = previous_[j]) {
      const bool continues = i > 0 && j > 0 && hypothesis[i - 1] >= 0 && hypothesis[i - 1] == other[j - 1];
      run_[j] = continues ? run_[j - 1] + 1 : 1;
      if (run_[j] > runs[i].longest)
        runs[i] = {run_[j], runs[i].longest, j};
      else
        runs[i].second = std::max(runs[i].second, run_[j]);
    }
  }
  for (const int32_t word : other)
    if (word >= 0) last_[word] = -1;
}

void RibesStatistics::place(const WordNumbers& hypothesis, const WordNumbers& reference,
                            std::vector<Placement>& placements) {
  find_runs(hypothesis, reference, in_reference_);
  find_runs(hypothesis, hypothesis, in_hypothesis_);  // The longest is the word's match with itself.
  placements.assign(hypothesis.size(), {});
  for (size_t i = 0; i < hypothesis.size(); ++i) {
    const int32_t unique = std::max(in_reference_[i].second, in_hypothesis_[i].second) + 1;
    if (unique <= in_reference_[i].longest) placements[i] = {unique, in_reference_[i].position};
  }
}

double RibesStatistics::score(const WordNumbers& hypothesis, size_t reference) {
  const int32_t length = hypothesis.size(), reference_length = references_[reference].size();
  place(hypothesis, references_[reference], left_);
  place(reversed_, reversed_references_[reference], right_);
  order_.clear();
  for (int32_t i = 0; i < length; ++i) {
    const Placement left = left_[i], right = right_[length - 1 - i];
    if (right.length < left.length)
      order_.push_back(reference_length - 1 - right.position);
    else if (left.position >= 0)
      order_.push_back(left.position);
  }
  const double placed = order_.size();
  if (placed < (reference_length == 1 ? 1 : 2)) return 0;
  int64_t rising = 0;
  for (size_t j = 1; j < order_.size(); ++j)
    for (size_t i = 0; i < j; ++i) rising += order_[i] < order_[j];
  const double kendall = placed == 1 ? 1 : rising / (placed * (placed - 1) / 2);
  const double log_brevity = std::min(0.0, 1 - double(reference_length) / length);
  return kendall * std::pow(placed / length, 0.25) * std::exp(0.10 * log_brevity);
}

void RibesStatistics::operator()(const WordNumbers& hypothesis, double* statistics) {
  reversed_.assign(hypothesis.rbegin(), hypothesis.rend());
  statistics[0] = 0;
  for (size_t reference = 0; reference < references_.size(); ++reference)
    statistics[0] = std::max(statistics[0], score(hypothesis, reference));
  statistics[1] = 1;
}

}  // namespace f2s
