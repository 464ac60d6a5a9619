#include "lm/ngrams.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "f2s/native/error.hpp"
#include "f2s/native/parallel.hpp"
#include "lm/spelling.hpp"

namespace f2s {

LmText::LmText() {
  for (const char* word : {"<unk>", "<s>", "</s>"}) vocabulary.add(word);
}

bool LmText::add(std::string_view line) {
  const std::vector<std::string_view> words = split_tokens(line);
  if (words.empty()) return false;
  if (tokens.size() + words.size() + 2 > UINT32_MAX)
    throw UserError("the text is over the limit of 4 billion words for one language model");
  tokens.push_back(kBegin);
  for (const std::string_view word : words) tokens.push_back(vocabulary.add(lm_spelling(word)));
  tokens.push_back(kEnd);
  return true;
}

namespace {

// Sorts the text's positions by the words that follow them, one word deeper for each order.
class Counter {
 public:
  // Starts with the unigrams.
  explicit Counter(const LmText& text)
      : tokens_(text.tokens), ngram_at_(text.tokens), counts_(text.vocabulary.size()) {
    for (const uint32_t word : tokens_) ++counts_[word];
    Column<uint32_t> next(counts_.size());
    std::exclusive_scan(counts_.begin(), counts_.end(), next.begin(), 0u);
    sorted_.resize(tokens_.size());
    for (uint32_t position = 0; position < tokens_.size(); ++position)
      sorted_[next[tokens_[position]]++] = position;
  }

  // Moves on from the n-grams of `length` words to those that are one word longer.
  Ngrams extend(int length) {
    const Column<uint32_t> shorter = std::exchange(counts_, {});
    Ngrams result;
    for (auto* column : {&counts_, &result.position, &result.context, &result.suffix})
      column->reserve(sorted_.size());
    std::vector<uint64_t> group;  // The suffix in the high half, and the position in the low half.
    size_t read = 0, written = 0;
    for (uint32_t context = 0; context < shorter.size(); read += shorter[context++]) {
      if (context % 4096 == 0) check_interrupt();
      if (shorter[context] == 0 || tokens_[sorted_[read] + length - 1] == LmText::kEnd) continue;
      group.clear();
      for (size_t i = read; i < read + shorter[context]; ++i)
        group.push_back(uint64_t(ngram_at_[sorted_[i] + 1]) << 32 | sorted_[i]);
      std::sort(group.begin(), group.end());
      for (size_t i = 0; i < group.size(); ++i) {
        const uint32_t suffix = group[i] >> 32, position = uint32_t(group[i]);
        if (i == 0 || suffix != result.suffix.back()) {
          counts_.push_back(0);
          result.position.push_back(position);
          result.context.push_back(context);
          result.suffix.push_back(suffix);
        }
        ++counts_.back();
        sorted_[written++] = position;
      }
    }
    sorted_.resize(written);
    for (auto* column : {&result.position, &result.context, &result.suffix})
      if (column->size() < column->capacity() / 2) column->shrink_to_fit();
    read = 0;
    for (uint32_t ngram = 0; ngram < counts_.size(); ++ngram)
      for (uint32_t i = 0; i < counts_[ngram]; ++i) ngram_at_[sorted_[read++]] = ngram;
    return result;
  }

  // Adds the current n-grams' counts to each corpus's.
  void share_out(const Column<uint32_t>& corpus_ends, std::vector<Counts>& corpora) const {
    for (Counts& counts : corpora) counts.emplace_back(counts_.size());
    size_t read = 0;
    for (uint32_t ngram = 0; ngram < counts_.size(); ++ngram)
      for (uint32_t i = 0; i < counts_[ngram]; ++i) {
        const auto end = std::upper_bound(corpus_ends.begin(), corpus_ends.end() - 1, sorted_[read++]);
        ++corpora[end - corpus_ends.begin()].back()[ngram];
      }
  }

 private:
  const Column<uint32_t>& tokens_;
  Column<uint32_t> ngram_at_;  // The n-gram of the current length that begins at each position.
  Column<uint32_t> sorted_;    // Those positions, in order of their n-grams.
  Column<uint32_t> counts_;    // How many positions each of those n-grams has.
};

}  // namespace

CountedNgrams count_ngrams(const LmText& text, int order) {
  if (text.corpus_ends.empty()) throw std::invalid_argument("the text has no corpus that has ended");
  Counter counter(text);
  CountedNgrams result{{}, std::vector<Counts>(text.corpus_ends.size())};
  for (int length = 0; length < order; ++length) {
    result.ngrams.push_back(length == 0 ? Ngrams() : counter.extend(length));
    counter.share_out(text.corpus_ends, result.corpora);
  }
  return result;
}

}  // namespace f2s
