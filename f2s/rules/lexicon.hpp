// Word translation probabilities: relative frequencies of links.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "f2s/native/containers.hpp"

namespace f2s {

class LinkCounts {
 public:
  enum Side { kSource, kTarget };
  static constexpr uint32_t kNull = UINT32_MAX;

  struct Entry {
    uint32_t source, target, count;
  };

  // An unlinked word links to NULL. As in Travatar, that adds to NULL's total but not to the word's, and
  // NULL's total also grows by one for each sentence.
  void add(Span<uint32_t> source, Span<uint32_t> target, Span<std::pair<int, int>> links) {
    std::vector<bool> source_linked(source.size()), target_linked(target.size());
    for (const auto& [i, j] : links) {
      add(source[i], target[j]);
      source_linked[i] = target_linked[j] = true;
    }
    for (size_t i = 0; i < source.size(); ++i)
      if (!source_linked[i]) add(source[i], kNull);
    for (size_t j = 0; j < target.size(); ++j)
      if (!target_linked[j]) add(kNull, target[j]);
    add(kNull, kNull);
  }

  // Takes the number that each of the other's words has here.
  void merge(const LinkCounts& other, Span<uint32_t> sources, Span<uint32_t> targets) {
    for (uint32_t id = 0; id < other.size(); ++id) {
      const auto [source, target, count] = other[id];
      add(source == kNull ? kNull : sources[source], target == kNull ? kNull : targets[target], count);
    }
  }

  template <class Archive>
  void fields(Archive& archive) {
    archive(pairs_, counts_, totals_, unlinked_);
  }

  uint32_t size() const { return counts_.size(); }
  Entry operator[](uint32_t id) const {
    return {uint32_t(pairs_[id] >> 32), uint32_t(pairs_[id]), counts_[id]};
  }

  double count(uint32_t source, uint32_t target) const {
    const uint32_t id = pairs_.find(pack(source, target));
    return id == KeyIndex::kMissing ? 0 : counts_[id];
  }
  double unlinked(Side side, uint32_t word) const { return unlinked_[side][word + 1]; }
  double total(Side side, uint32_t word) const { return totals_[side][word + 1]; }

  // For each side: the sum over its words of ln of their mean probability given each other word and NULL.
  std::array<float, 2> weights(Span<uint32_t> source, Span<uint32_t> target) const {
    const auto log_mean = [](double sum, size_t others) {
      return sum > 0 ? std::log(float(sum / (others + 1))) : -20;
    };
    thread_local std::vector<double> source_sums;
    source_sums.clear();
    for (uint32_t word : source) source_sums.push_back(unlinked(kSource, word) / total(kTarget, kNull));
    std::array<double, 2> weights{};
    for (uint32_t word : target) {
      double sum = unlinked(kTarget, word) / total(kSource, kNull);
      for (size_t i = 0; i < source.size(); ++i) {
        const double links = count(source[i], word);
        if (links == 0) continue;
        sum += links / total(kSource, source[i]);
        source_sums[i] += links / total(kTarget, word);
      }
      weights[kTarget] += log_mean(sum, source.size());
    }
    for (double sum : source_sums) weights[kSource] += log_mean(sum, target.size());
    return {float(weights[kSource]), float(weights[kTarget])};
  }

 private:
  void add(uint32_t source, uint32_t target, uint32_t count = 1) {
    increment(counts_, pairs_.add(pack(source, target)), count);
    increment(unlinked_[kSource], source + 1, target == kNull ? count : 0);
    increment(unlinked_[kTarget], target + 1, source == kNull ? count : 0);
    increment(totals_[kSource], source + 1, source == kNull || target != kNull ? count : 0);
    increment(totals_[kTarget], target + 1, target == kNull || source != kNull ? count : 0);
  }
  static void increment(std::vector<uint32_t>& counts, uint32_t i, uint32_t by) {
    if (i >= counts.size()) counts.resize(i + 1);
    counts[i] += by;
  }

  KeyIndex pairs_;
  std::vector<uint32_t> counts_;
  std::array<std::vector<uint32_t>, 2> totals_, unlinked_;  // At a word's number plus one, so NULL is first.
};

}  // namespace f2s
