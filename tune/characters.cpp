#include "tune/characters.hpp"

#include <algorithm>

namespace f2s {
namespace {

double f_score(const double* statistics, int size) {
  double precision = 0, recall = 0;
  int orders = 0;
  for (int n = 0; n < size; ++n) {
    if (statistics[size + n] == 0) continue;
    precision += statistics[n] / statistics[size + n];
    recall += statistics[n] / statistics[2 * size + n];
    ++orders;
  }
  return precision > 0 ? 5 * precision * recall / (4 * precision + recall) / orders : 0;
}

}  // namespace

template <int kWordOrder>
void ChrfStatistics<kWordOrder>::split(const std::u32string& text) {
  for (auto& units : units_) units.clear();
  uint32_t word = KeyIndex::kMissing;
  for (const char32_t character : text) {
    if (character != ' ') units_[0].push_back(character);
    if (kWordOrder == 0) continue;
    if (character != ' ')
      word = words_.add(pack(word, character));
    else
      units_[1].push_back(std::exchange(word, KeyIndex::kMissing));
  }
}

template <int kWordOrder>
ChrfStatistics<kWordOrder>::ChrfStatistics(const std::vector<std::u32string>& references) {
  for (const std::u32string& text : references) {
    split(text);
    auto& both = references_.emplace_back();
    for (const int kind : {0, 1}) {
      const std::vector<uint32_t>& units = units_[kind];
      const size_t order = kind ? kWordOrder : kCharacterOrder;
      Ngrams& own = both[kind] = {units.size(), {}, std::vector<int>(units.size() * order)};
      for (size_t begin = 0; begin < units.size(); ++begin) {
        uint32_t ngram = KeyIndex::kMissing;
        for (size_t at = begin; at < std::min(begin + order, units.size()); ++at)
          ++own.counts[ngram = own.index.add(pack(ngram, units[at]))];
      }
    }
  }
}

template <int kWordOrder>
void ChrfStatistics<kWordOrder>::operator()(const std::u32string& hypothesis, double* statistics) {
  split(hypothesis);
  double best = -1;
  for (const auto& both : references_) {
    double all[kSize] = {};
    for (const int kind : {0, 1}) {
      const std::vector<uint32_t>& units = units_[kind];
      const Ngrams& theirs = both[kind];
      const size_t order = kind ? kWordOrder : kCharacterOrder;
      double* row = all + kind * kCharacterOrder;
      left_ = theirs.counts;
      for (size_t begin = 0; begin < units.size(); ++begin) {
        uint32_t ngram = KeyIndex::kMissing;
        for (size_t n = 0; n < order && begin + n < units.size(); ++n) {
          ngram = theirs.index.find(pack(ngram, units[begin + n]));
          if (ngram == KeyIndex::kMissing) break;
          row[n] += left_[ngram]-- > 0;
        }
      }
      // An order that the reference is too short for counts for neither side.
      for (size_t n = 0; n < std::min(order, theirs.length); ++n) {
        row[kOrders + n] = std::max(units.size(), n) - n;
        row[2 * kOrders + n] = theirs.length - n;
      }
    }
    if (const double score = f_score(all, kOrders); score > best)
      best = score, std::copy_n(all, kSize, statistics);
  }
}

template class ChrfStatistics<0>;
template class ChrfStatistics<2>;

}  // namespace f2s
