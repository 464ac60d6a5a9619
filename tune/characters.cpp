#include "tune/characters.hpp"

#include <algorithm>

namespace f2s {
namespace {

constexpr int kOrder = ChrfStatistics::kOrder;

double f_score(const double* statistics) {
  double precision = 0, recall = 0;
  int orders = 0;
  for (int n = 0; n < kOrder && statistics[kOrder + n] > 0; ++n, ++orders) {
    precision += statistics[n] / statistics[kOrder + n];
    recall += statistics[n] / statistics[2 * kOrder + n];
  }
  return precision > 0 ? 5 * precision * recall / (4 * precision + recall) / orders : 0;
}

}  // namespace

ChrfStatistics::ChrfStatistics(const std::vector<std::u32string>& references) {
  for (const std::u32string& text : references) {
    Reference& reference = references_.emplace_back(Reference{text.size()});
    reference.counts.resize(text.size() * kOrder);
    for (size_t begin = 0; begin < text.size(); ++begin) {
      uint32_t ngram = KeyIndex::kMissing;
      for (size_t at = begin; at < std::min(begin + kOrder, text.size()); ++at)
        ++reference.counts[ngram = reference.ngrams.add(pack(ngram, text[at]))];
    }
  }
}

void ChrfStatistics::operator()(const std::u32string& hypothesis, double* statistics) {
  double best = -1;
  for (const Reference& reference : references_) {
    double row[kSize] = {};
    left_ = reference.counts;
    for (size_t begin = 0; begin < hypothesis.size(); ++begin) {
      uint32_t ngram = KeyIndex::kMissing;
      for (size_t n = 0; n < kOrder && begin + n < hypothesis.size(); ++n) {
        ngram = reference.ngrams.find(pack(ngram, hypothesis[begin + n]));
        if (ngram == KeyIndex::kMissing) break;
        row[n] += left_[ngram]-- > 0;
      }
    }
    // An order that the reference is too short for counts for neither side.
    for (size_t n = 0; n < std::min<size_t>(kOrder, reference.length); ++n) {
      row[kOrder + n] = std::max(hypothesis.size(), n) - n;
      row[2 * kOrder + n] = reference.length - n;
    }
    if (const double score = f_score(row); score > best) best = score, std::copy_n(row, kSize, statistics);
  }
}

}  // namespace f2s
