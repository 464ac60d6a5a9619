#include "lm/ngrams.hpp"

#include <algorithm>
#include <numeric>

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
  explicit Counter(const LmText& text) : tokens_(text.tokens), ngram_at_(text.tokens) {}

  Ngrams unigrams(uint32_t words) {
    Ngrams result;
    result.count.resize(words);
    for (const uint32_t word : tokens_) ++result.count[word];
    std::vector<uint32_t> next(words);
    std::exclusive_scan(result.count.begin(), result.count.end(), next.begin(), 0u);
    sorted_.resize(tokens_.size());
    for (uint32_t position = 0; position < tokens_.size(); ++position)
      sorted_[next[tokens_[position]]++] = position;
    return result;
  }

  // Given the last result, whose n-grams have `length` words, returns those that are one word longer.
  Ngrams extend(const Ngrams& shorter, int length) {
    Ngrams result;
    for (auto* column : {&result.count, &result.position, &result.context, &result.suffix})
      column->reserve(sorted_.size());  // Pages that stay untouched cost nothing.
    std::vector<uint64_t> group;        // The suffix in the high half, and the position in the low half.
    size_t read = 0, written = 0;
    for (uint32_t context = 0; context < shorter.count.size(); read += shorter.count[context++]) {
      if (context % 4096 == 0) check_interrupt();
      if (shorter.count[context] == 0 || tokens_[sorted_[read] + length - 1] == LmText::kEnd) continue;
      group.clear();
      for (size_t i = read; i < read + shorter.count[context]; ++i)
        group.push_back(uint64_t(ngram_at_[sorted_[i] + 1]) << 32 | sorted_[i]);
      std::sort(group.begin(), group.end());
      for (size_t i = 0; i < group.size(); ++i) {
        const uint32_t suffix = group[i] >> 32, position = uint32_t(group[i]);
        if (i == 0 || suffix != result.suffix.back()) {
          result.count.push_back(0);
          result.position.push_back(position);
          result.context.push_back(context);
          result.suffix.push_back(suffix);
        }
        ++result.count.back();
        sorted_[written++] = position;
      }
    }
    sorted_.resize(written);
    read = 0;
    for (uint32_t ngram = 0; ngram < result.count.size(); ++ngram)
      for (uint32_t i = 0; i < result.count[ngram]; ++i) ngram_at_[sorted_[read++]] = ngram;
    return result;
  }

 private:
  const std::vector<uint32_t>& tokens_;
  std::vector<uint32_t> ngram_at_;  // The n-gram of the current length that begins at each position.
  std::vector<uint32_t> sorted_;    // Those positions, in order of their n-grams.
};

}  // namespace

std::vector<Ngrams> count_ngrams(const LmText& text, int order) {
  Counter counter(text);
  std::vector<Ngrams> orders;
  orders.push_back(counter.unigrams(text.vocabulary.size()));
  for (int length = 1; length < order; ++length) orders.push_back(counter.extend(orders.back(), length));
  return orders;
}

}  // namespace f2s
