// Word classes by the exchange algorithm (Kneser and Ney 1993): each word in turn moves to the class that
// makes the text likeliest under a bigram model of classes.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "f2s/native/binding.hpp"
#include "f2s/native/containers.hpp"
#include "f2s/native/parallel.hpp"
#include "f2s/text/vocabulary.hpp"

namespace f2s {
namespace {

constexpr int kPasses = 8;

class Exchange {
 public:
  Exchange(const std::vector<std::string>& lines, uint32_t classes)
      : size_(classes + 1),
        pairs_(2 * size_ * size_),
        steps_(pairs_.size()),
        totals_(size_),
        small_(1 << 16) {
    for (size_t count = 1; count < small_.size(); ++count) small_[count] = count * std::log(count);
    words_.add("");  // The edge of a sentence, which has class 0 to itself.
    KeyIndex bigrams;
    std::vector<int64_t> counts;
    for (const std::string& line : lines) {
      std::vector<std::string_view> tokens = split_tokens(line);
      tokens.push_back("");
      uint32_t before = 0;
      for (const std::string_view token : tokens) {
        const uint32_t word = words_.add(token), id = bigrams.add(pack(std::exchange(before, word), word));
        counts.resize(bigrams.size()), ++counts[id];
      }
    }
    entries_.resize(words_.size());
    for (uint32_t id = 0; id < bigrams.size(); ++id) {
      const uint32_t first = bigrams[id] >> 32, second = uint32_t(bigrams[id]);
      entries_[first].count += counts[id];
      if (first == second)
        entries_[first].repeats = counts[id];
      else
        entries_[first].near[0].push_back({second, counts[id]}),
            entries_[second].near[1].push_back({first, counts[id]});
    }
    order_.resize(words_.size() - 1);
    std::iota(order_.begin(), order_.end(), 1);
    std::stable_sort(order_.begin(), order_.end(),
                     [&](auto a, auto b) { return entries_[a].count > entries_[b].count; });
    for (size_t rank = 0; rank < order_.size(); ++rank) entries_[order_[rank]].own = 1 + rank % classes;
    for (const Entry& entry : entries_) totals_[entry.own] += entry.count;
    for (uint32_t id = 0; id < bigrams.size(); ++id)
      change(0, entries_[bigrams[id] >> 32].own, entries_[uint32_t(bigrams[id])].own, counts[id]);
  }

  // The commonest words first.
  std::vector<std::pair<std::string, uint32_t>> run() {
    for (int pass = 0; pass < kPasses; ++pass)
      for (const uint32_t word : order_) check_interrupt(), improve(entries_[word]);
    std::vector<std::pair<std::string, uint32_t>> result;
    for (const uint32_t word : order_) result.emplace_back(words_[word], entries_[word].own);
    return result;
  }

 private:
  using Counts = std::vector<std::pair<uint32_t, int64_t>>;
  struct Entry {
    Counts near[2];  // The other words after it, and before it.
    int64_t count = 0, repeats = 0;
    uint32_t own = 0;
  };

  double xlogx(int64_t x) const { return size_t(x) < small_.size() ? small_[x] : x * std::log(x); }
  double gain(int64_t count, int64_t more) const { return xlogx(count + more) - xlogx(count); }
  // Pairs are held both ways round, so that those with one other class stand together.
  size_t row(int side, uint32_t other) const { return (side * size_ + other) * size_; }
  void change(int side, uint32_t own, uint32_t other, int64_t more) {
    for (const size_t at : {row(side, other) + own, row(1 - side, own) + other})
      steps_[at] = gain(pairs_[at] += more, 1);
  }

  void improve(Entry& entry) {
    Counts near[2];
    std::vector<int64_t> by_class[2];
    for (const int side : {0, 1}) {
      by_class[side].resize(size_);
      for (const auto& [word, count] : entry.near[side]) by_class[side][entries_[word].own] += count;
      for (uint32_t other = 0; other < size_; ++other)
        if (by_class[side][other]) near[side].push_back({other, by_class[side][other]});
    }
    const auto add = [&](int sign) {
      for (const int side : {0, 1})
        for (const auto& [other, count] : near[side]) change(side, entry.own, other, sign * count);
      change(0, entry.own, entry.own, sign * entry.repeats), totals_[entry.own] += sign * entry.count;
    };
    add(-1);
    std::vector<double> sums(size_);
    for (const int side : {0, 1})
      for (const auto& [other, count] : near[side]) {
        const size_t first = row(side, other);
        const double before = sums[other];  // Within one class, both sides count together, below.
        if (count == 1)
          for (size_t own = 0; own < size_; ++own) sums[own] += steps_[first + own];
        else
          for (size_t own = 0; own < size_; ++own) sums[own] += gain(pairs_[first + own], count);
        sums[other] = before;
      }
    for (uint32_t own = 1; own < size_; ++own)
      sums[own] += gain(pairs_[row(0, own) + own], by_class[0][own] + by_class[1][own] + entry.repeats) -
                   2 * gain(totals_[own], entry.count);
    entry.own = std::max_element(sums.begin() + 1, sums.end()) - sums.begin();
    add(1);
  }

  const uint32_t size_;
  std::vector<int64_t> pairs_, totals_;
  std::vector<double> steps_;  // What one more of each pair would gain. Most words have no more than that.
  std::vector<double> small_;
  Vocabulary words_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> order_;
};

const Submodule submodule("classes", [](py::module_& module) {
  module.def(
      "cluster",
      [](const std::vector<std::string>& lines, uint16_t classes) {
        return Exchange(lines, std::max<int>(classes, 1)).run();
      },
      "lines"_a, "classes"_a, ReleaseGil());
});

}  // namespace
}  // namespace f2s
