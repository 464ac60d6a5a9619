// Rules for a source with no grammar: phrases, and phrases with gaps (Chiang 2007). Any short span of words
// is a constituent, whose children are its own words and the spans that are taken out of it.
#include <algorithm>
#include <numeric>

#include "f2s/rules/extractor.hpp"

namespace f2s {
namespace {

constexpr int kLongestSpan = 10, kMostSymbols = 5;  // Source words under a rule, and children in it.
constexpr int kLoose = 1;  // The unlinked target words that a phrase may take on each side.

struct Phrase {
  int begin, end, target_begin, target_end;
  bool tight;  // Whether its first and last words are linked. Only then can it have a gap, or be one.
};

class SpanExtractor {
 public:
  SpanExtractor(const AlignedPair& pair, const RuleLimits& limits, RuleShard& shard)
      : pair_(pair),
        limits_(limits),
        shard_(shard),
        label_(shard.names.labels.add(kSpanLabel)),
        first_link_(pair.source.size() + 1),
        links_before_(pair.target.size() + 1),
        places_(pair.target.size()) {
    for (const auto& [i, j] : pair.links) ++first_link_[i + 1], ++links_before_[j + 1];
    for (auto* sums : {&first_link_, &links_before_})
      std::partial_sum(sums->begin(), sums->end(), sums->begin());
    for (uint32_t word : pair.source) source_hashes_.push_back(hash_of(shard.names.source_words[word]));
    for (uint32_t word : pair.target) target_hashes_.push_back(hash_of(shard.names.target_words[word]));
  }

  void extract() {
    for (int begin = pair_.source.size() - 1; begin >= 0; --begin) {
      int low = pair_.target.size(), high = 0;
      for (int end = begin + 1; end <= std::min<int>(begin + kLongestSpan, pair_.source.size()); ++end) {
        for (int k = first_link_[end - 1]; k < first_link_[end]; ++k)
          low = std::min(low, pair_.links[k].second), high = std::max(high, pair_.links[k].second + 1);
        if (high > 0 && links_before_[high] - links_before_[low] == links(begin, end))
          take({begin, end, low, high, links(begin, begin + 1) && links(end - 1, end)});
      }
    }
  }

 private:
  int links(int begin, int end) const { return first_link_[end] - first_link_[begin]; }
  bool is_unlinked(int j) const {
    return j >= 0 && j < int(places_.size()) && links_before_[j] == links_before_[j + 1];
  }

  // The phrases inside it have all been taken.
  void take(const Phrase& whole) {
    for (int low = whole.target_begin; low >= whole.target_begin - kLoose; --low) {
      for (int high = whole.target_end; high <= whole.target_end + kLoose; ++high) {
        record({whole.begin, whole.end, low, high, false}, {});
        if (!is_unlinked(high)) break;
      }
      if (!is_unlinked(low - 1)) break;
    }
    if (!whole.tight) return;
    inside_.clear();
    for (auto one = tight_.rbegin(); one != tight_.rend() && one->begin < whole.end; ++one)
      if (one->end <= whole.end) inside_.push_back(*one);
    for (const Phrase& first : inside_) {
      record(whole, {&first, 1});
      for (const Phrase& second :
           limits_.spans&& limits_.variables > 1 ? Span<Phrase>(inside_) : Span<Phrase>()) {
        const Phrase both[] = {first, second};
        if (second.begin > first.end) record(whole, {both, 2});
      }
    }
    tight_.push_back(whole);
  }

  void record(const Phrase& whole, Span<Phrase> gaps) {
    int symbols = whole.end - whole.begin, words = whole.target_end - whole.target_begin,
        own_links = links(whole.begin, whole.end);
    for (const Phrase& gap : gaps) {
      symbols -= gap.end - gap.begin - 1, words -= gap.target_end - gap.target_begin;
      own_links -= links(gap.begin, gap.end);
    }
    if (symbols > kMostSymbols || words > limits_.words || own_links == 0) return;

    target_.clear();
    uint64_t target_hash = 2;  // Apart from those of a tree's rules.
    for (int j = whole.target_begin, written = 0; j < whole.target_end;) {
      const Phrase* gap =
          std::find_if(gaps.begin(), gaps.end(), [&](auto& one) { return one.target_begin == j; });
      const bool is_word = gap == gaps.end();
      target_.push_back(is_word ? pair_.target[j] : target::variable(gap - gaps.begin()));
      target_hash = chained(target_hash, is_word ? target_hashes_[j] : gap - gaps.begin());
      if (is_word) places_[j] = written++;
      j = is_word ? j + 1 : gap->target_end;
    }

    source_.assign(1, source::symbol(source::kUnary, label_)), links_.clear();
    uint64_t source_hash = 1;
    const Phrase* gap = gaps.begin();
    for (int i = whole.begin, read = 0; i < whole.end;) {
      if (gap != gaps.end() && gap->begin == i) {
        source_.push_back(source::symbol(source::kVariable, label_));
        source_hash = chained(source_hash, 0), i = gap++->end;
        continue;
      }
      source_.push_back(source::symbol(source::kWord, pair_.source[i]));
      source_hash = chained(source_hash, source_hashes_[i]);
      for (int k = first_link_[i]; k < first_link_[i + 1]; ++k)
        links_.push_back(link::of(read, places_[pair_.links[k].second]));
      ++i, ++read;
    }
    // Pruning takes a rule whose own source side was seen once, if it has gaps or a tree's rules back it up.
    shard_.record(source_hash, target_hash, gaps.empty() && limits_.spans ? 0 : source_hash, source_, target_,
                  links_, pair_.is_first);
  }

  const AlignedPair& pair_;
  const RuleLimits& limits_;
  RuleShard& shard_;
  const uint32_t label_;
  std::vector<int> first_link_, links_before_;  // For each source position, and for each target position.
  std::vector<int> places_;  // Each target word's place among the words of the rule in hand.
  std::vector<uint64_t> source_hashes_, target_hashes_;
  std::vector<Phrase> tight_, inside_;
  std::vector<uint32_t> source_, target_, links_;
};

}  // namespace

void extract_spans(const AlignedPair& pair, const RuleLimits& limits, RuleShard& shard) {
  SpanExtractor(pair, limits, shard).extract();
}

}  // namespace f2s
