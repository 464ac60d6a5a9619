#include "lm/ngrams.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "f2s/native/error.hpp"
#include "f2s/native/parallel.hpp"
#include "lm/spelling.hpp"
#include "lm/vocab.hh"

namespace f2s {
namespace {

uint64_t word_hash(std::string_view word) {
  return lm::ngram::detail::HashForVocab(word.data(), word.size());
}

// Numbers the words as KenLM's trie does, in the tokens too.
std::vector<std::string> sort_words(LmText& text) {
  std::vector<std::string> words{"<unk>", "<s>", "</s>"}, sorted{words[0]};
  for (uint32_t id = 0; id < text.vocabulary.size(); ++id) words.push_back(lm_spelling(text.vocabulary[id]));
  std::vector<std::pair<uint64_t, uint32_t>> hashes;
  for (uint32_t id = 1; id < words.size(); ++id) hashes.emplace_back(word_hash(words[id]), id);
  std::sort(hashes.begin(), hashes.end());
  std::vector<uint32_t> numbers(words.size());
  for (const auto& [hash, id] : hashes) numbers[id] = sorted.size(), sorted.push_back(std::move(words[id]));
  for (uint32_t& token : text.tokens) token = numbers[token];
  return sorted;
}

// Sorts the text's positions by the words that end there, one word further back for each order.
class Counter {
 public:
  // Starts with the unigrams.
  Counter(Column<uint32_t> tokens, const Trie& trie)
      : trie_(trie), places_(tokens.size()), sorted_(tokens.size()), counts_(trie.size(1)) {
    for (const uint32_t word : tokens) ++counts_[word];
    Column<uint32_t> next(counts_.size());
    std::exclusive_scan(counts_.begin(), counts_.end(), next.begin(), 0u);
    for (uint32_t position = 0; position < tokens.size(); ++position)
      places_[position] = {tokens[position], tokens[position]}, sorted_[next[tokens[position]]++] = position;
  }

  // Moves on from the trie's longest n-grams to those that are one word longer.
  Ngrams extend() {
    const size_t length = trie_.order();
    const Column<uint32_t> shorter = std::exchange(counts_, {}), &first_words = trie_.ngrams.back().word;
    const uint32_t begin = trie_.number("<s>");
    Ngrams result;
    for (auto* column : {&counts_, &result.word, &result.suffix, &result.context})
      column->reserve(sorted_.size());
    std::vector<uint64_t> group;  // The context in the high half, and the position in the low half.
    size_t read = 0, written = 0;
    for (uint32_t suffix = 0; suffix < shorter.size(); read += shorter[suffix++]) {
      if (suffix % 4096 == 0) check_interrupt();
      if ((length == 1 ? suffix : first_words[suffix]) == begin) continue;
      group.clear();
      for (size_t i = read; i < read + shorter[suffix]; ++i) {
        if (i + kLookAhead < sorted_.size()) __builtin_prefetch(&places_[sorted_[i + kLookAhead]] - 2);
        group.push_back(pack(places_[sorted_[i] - 1].ngram, sorted_[i]));
      }
      if (group.size() > 1) std::sort(group.begin(), group.end());
      for (size_t i = 0; i < group.size(); ++i) {
        const uint32_t context = group[i] >> 32, position = uint32_t(group[i]);
        if (i == 0 || context != result.context.back()) {
          counts_.push_back(0);
          result.word.push_back(places_[position - length].word);
          result.suffix.push_back(suffix);
          result.context.push_back(context);
        }
        ++counts_.back();
        sorted_[written++] = position;
      }
    }
    sorted_.resize(written);
    for (auto* column : {&result.word, &result.suffix, &result.context})
      if (column->size() < column->capacity() / 2) column->shrink_to_fit();
    return result;
  }

  // Notes at each position which of the current n-grams ends there. The next extend() needs that.
  void mark_places() {
    each_position([&](uint32_t ngram, size_t i) {
      if (i + kLookAhead < sorted_.size()) __builtin_prefetch(&places_[sorted_[i + kLookAhead]], 1);
      places_[sorted_[i]].ngram = ngram;
    });
  }

  // Adds the current n-grams' counts to each corpus's.
  void share_out(const Column<uint32_t>& corpus_ends, std::vector<Counts>& corpora) const {
    if (corpora.size() == 1) return corpora[0].push_back(counts_);
    for (Counts& counts : corpora) counts.emplace_back(counts_.size());
    each_position([&](uint32_t ngram, size_t i) {
      const auto end = std::upper_bound(corpus_ends.begin(), corpus_ends.end() - 1, sorted_[i]);
      ++corpora[end - corpus_ends.begin()].back()[ngram];
    });
  }

 private:
  struct Place {
    uint32_t word, ngram;  // The n-gram has the current length, and ends with the word.
  };

  template <class Visit>
  void each_position(Visit visit) const {
    for (size_t ngram = 0, i = 0; ngram < counts_.size(); ++ngram)
      for (const size_t end = i + counts_[ngram]; i < end; ++i) visit(ngram, i);
  }

  const Trie& trie_;
  Column<Place> places_;
  Column<uint32_t> sorted_;  // The positions, in order of their n-grams.
  Column<uint32_t> counts_;  // How many positions each of those n-grams has.
};

}  // namespace

bool LmText::add(std::string_view line) {
  if (tokens.size() + line.size() + 2 > UINT32_MAX)
    throw UserError("the text is over the limit of 4 billion words for one language model");
  tokens.push_back(kBegin);
  for_each_token(line, [&](std::string_view word) { tokens.push_back(vocabulary.add(word) + kReserved); });
  const bool has_words = tokens.back() != kBegin;
  has_words ? tokens.push_back(kEnd) : tokens.pop_back();
  return has_words;
}

uint32_t Trie::number(std::string_view spelling) const {
  const uint64_t hash = word_hash(spelling);
  const auto found = std::partition_point(words.begin() + 1, words.end(),
                                          [&](const std::string& word) { return word_hash(word) < hash; });
  return found != words.end() && *found == spelling ? found - words.begin() : 0;
}

uint32_t Trie::find(size_t length, uint32_t word, uint32_t suffix) const {
  const Ngrams& own = ngrams[length - 1];
  const auto [first, last] = std::equal_range(own.suffix.begin(), own.suffix.end(), suffix);
  const auto begin = own.word.begin() + (first - own.suffix.begin()), end = begin + (last - first);
  const auto found = std::lower_bound(begin, end, word);
  return found != end && *found == word ? found - own.word.begin() : Vocabulary::kMissing;
}

std::vector<Counts> count_ngrams(LmText text, int order, Trie& trie) {
  if (text.corpus_ends.empty()) throw std::invalid_argument("the text has no corpus that has ended");
  trie = {sort_words(text), {}};
  Counter counter(std::move(text.tokens), trie);
  std::vector<Counts> corpora(text.corpus_ends.size());
  for (int length = 1; length <= order; ++length) {
    if (length > 2) counter.mark_places();
    trie.ngrams.push_back(length == 1 ? Ngrams() : counter.extend());
    counter.share_out(text.corpus_ends, corpora);
  }
  return corpora;
}

}  // namespace f2s
