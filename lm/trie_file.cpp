// KenLM's binary trie, straight from and to a model in memory. KenLM's own classes lay it out.
#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "f2s/native/parallel.hpp"
#include "lm/backoff.hpp"
#include "lm/errors.hpp"
#include "lm/model.hh"

namespace f2s {
namespace {

using namespace lm::ngram;
using Middle = trie::BitPackedMiddle<trie::DontBhiksha>;
using Sizes = std::vector<uint64_t>;

// The parts that follow the vocabulary, as in KenLM's TrieSearch, which keeps its own private.
template <class Quant>
struct Layout {
  using Search = trie::TrieSearch<Quant, trie::DontBhiksha>;

  Layout(void* memory, const Sizes& sizes, const Config& config) {
    quant.SetupMemory(memory, sizes.size(), config);
    uint8_t* at = static_cast<uint8_t*>(memory) + Quant::Size(sizes.size(), config);
    unigrams = reinterpret_cast<trie::UnigramValue*>(at);
    at += trie::Unigram::Size(sizes[0]);
    for (size_t n = 2; n < sizes.size(); ++n) {
      starts.push_back(at);
      at += Middle::Size(Quant::MiddleBits(config), sizes[n - 1], sizes[0], sizes[n], config);
    }
    starts.push_back(at);
    longest.Init(at, Quant::LongestBits(config), sizes[0]);
    for (size_t n = sizes.size() - 1; n >= 2; --n)
      middles.emplace_front(starts[n - 2], Quant::MiddleBits(config), sizes[n - 1], sizes[0], sizes[n],
                            middles.empty() ? static_cast<trie::BitPacked&>(longest) : middles.front(),
                            config);
  }

  Quant quant;
  trie::UnigramValue* unigrams;
  std::deque<Middle> middles;  // From the bigrams on.
  trie::BitPackedLongest longest;
  std::vector<uint8_t*> starts;  // Of the middles, and of the longest.
};

// Evenly spaced logarithms. KenLM's own bins are equally full, which is coarse for the likeliest n-grams.
struct Grid {
  Grid(const Column<float>& values, size_t size) : size(size) {
    float least = 1, most = 1;
    for (const float value : values) least = std::min(least, value), most = std::max(most, value);
    low = std::log10(least), step = std::max((std::log10(most) - low) / (size - 1), 1e-9f);
  }
  uint64_t nearest(float logarithm) const {
    return std::min<float>((logarithm - low) / step + 0.5f, size - 1);
  }
  std::vector<float> points() const {
    std::vector<float> all;
    while (all.size() < size) all.push_back(low + step * all.size());
    return all;
  }

  size_t size;
  float low, step;
};

template <class Quant>
class TrieWriter {
 public:
  TrieWriter(const BackoffModel& model, void* memory, const Sizes& sizes, const Config& config)
      : model_(model), config_(config), out_(memory, sizes, config), next_(sizes.size()) {
    for (size_t n = 1; n < model.order(); ++n) {
      std::vector<bool>& own = is_context_.emplace_back(model.size(n));
      for (const uint32_t context : model.ngrams[n].context) own[context] = true;
    }
    for (size_t n = 2; Quant::kTrain && n <= model.order(); ++n) {
      // Given as many values as it has bins, KenLM takes them as they are.
      auto points = probabilities_.emplace_back(model.probability[n - 1], 1 << config.prob_bits).points();
      if (n == model.order()) {
        out_.quant.TrainProb(n, points);
      } else {
        auto more =
            backoffs_.emplace_back(model.backoff[n - 1], (1 << config.backoff_bits) - kZeros).points();
        out_.quant.Train(n, points, more);
      }
    }
    out_.quant.FinishedLoading(config);
  }

  void write() {
    for (uint32_t word = 0; word < model_.size(1); ++word) {
      check_interrupt();
      out_.unigrams[word] = {{log_probability(1, word), log_backoff(1, word)}, next_[1]};
      write_longer(2, word);
    }
    out_.unigrams[model_.size(1)].next = next_[1];
    for (size_t n = 2; n < model_.order(); ++n) out_.middles[n - 2].FinishedLoading(next_[n], config_);
  }

 private:
  static constexpr int kZeros = 2;  // The first codes of a back-off, for 0 with and without an extension.

  float log_probability(size_t n, uint32_t i) const {
    return std::min(std::log10(model_.probability[n - 1][i]), 0.0f);
  }
  float log_backoff(size_t n, uint32_t i) const {
    return is_context_[n - 1][i] ? std::log10(model_.backoff[n - 1][i]) : kNoExtensionBackoff;
  }

  // The n-grams that have this suffix, each followed by those that end with it.
  void write_longer(size_t n, uint32_t suffix) {
    const Ngrams& own = model_.ngrams[n - 1];
    for (uint32_t& i = next_[n - 1]; i < own.word.size() && own.suffix[i] == suffix; ++i) {
      const bool is_longest = n == model_.order();
      const auto address =
          is_longest ? out_.longest.Insert(own.word[i]) : out_.middles[n - 2].Insert(own.word[i]);
      if constexpr (Quant::kTrain) {
        uint64_t code = probabilities_[n - 2].nearest(log_probability(n, i));
        if (!is_longest)
          code = code << config_.backoff_bits |
                 (is_context_[n - 1][i] ? kZeros + backoffs_[n - 2].nearest(log_backoff(n, i))
                                        : kNoExtensionQuant);
        util::WriteInt57(address.base, address.offset, /*needed only by big-endian machines*/ 0, code);
      } else if (is_longest) {
        DontQuantize::LongestPointer(out_.quant, address).Write(log_probability(n, i));
      } else {
        DontQuantize::MiddlePointer(out_.quant, n - 2, address)
            .Write(log_probability(n, i), log_backoff(n, i));
      }
      if (!is_longest) write_longer(n + 1, i);
    }
  }

  const BackoffModel& model_;
  const Config& config_;
  Layout<Quant> out_;
  std::vector<uint32_t> next_;  // For each order, the first n-gram that is not written yet.
  std::vector<std::vector<bool>> is_context_;
  std::vector<Grid> probabilities_, backoffs_;  // From the bigrams on.
};

template <class Quant>
void write_file(const BackoffModel& model, const Config& config) {
  using Search = typename Layout<Quant>::Search;
  Sizes sizes;
  for (size_t n = 1; n <= model.order(); ++n) sizes.push_back(model.size(n));
  BinaryFormat file(config);
  const size_t bytes = SortedVocabulary::Size(sizes[0], config);
  void* start = file.SetupJustVocab(bytes, sizes.size());
  SortedVocabulary vocabulary;
  vocabulary.SetupMemory(start, bytes, sizes[0], config);
  std::string words;
  for (const std::string& word : model.words) vocabulary.Insert(word), (words += word) += '\0';
  vocabulary.Populated();
  void* search = file.GrowForSearch(Search::Size(sizes, config), 0, start);
  TrieWriter<Quant>(model, search, sizes, config).write();
  file.WriteVocabWords(words, start, search);
  file.FinishFile(config, Search::kModelType, Search::kVersion, sizes);
}

void require(bool sound) {
  if (!sound) throw UserError("the language model's trie is damaged");
}

// Adds the next longer n-grams. `begins` says where those of each suffix begin, and is moved on likewise.
void read_order(Layout<SeparatelyQuantize>& in, const Sizes& sizes, const Config& config,
                Column<uint64_t>& begins, BackoffModel& model) {
  const size_t n = model.order() + 1, size = sizes[n - 1];
  const bool is_longest = n == sizes.size();
  const auto word = util::BitsMask::ByMax(sizes[0]);
  const size_t width =
      word.bits + config.prob_bits + (is_longest ? 0 : config.backoff_bits + util::RequiredBits(sizes[n]));
  require(begins[0] == 0 && begins.back() == size && std::is_sorted(begins.begin(), begins.end()));
  Ngrams own{Column<uint32_t>(size), Column<uint32_t>(size), Column<uint32_t>(size)};
  Column<float> probability(size), backoff(is_longest ? 0 : size);
  Column<uint64_t> next(backoff.size() + 1);
  for (size_t i = 0, suffix = 0; i < size; ++i) {
    while (begins[suffix + 1] <= i) ++suffix;
    own.word[i] = util::ReadInt57(in.starts[n - 2], i * width, word.bits, word.mask), own.suffix[i] = suffix;
    require(own.word[i] < sizes[0]);
    if (is_longest) {
      const util::BitAddress address(in.starts[n - 2], i * width + word.bits);
      probability[i] = std::exp(M_LN10 * SeparatelyQuantize::LongestPointer(in.quant, address).Prob());
    } else {
      trie::NodeRange longer;
      const SeparatelyQuantize::MiddlePointer values(in.quant, n - 2, in.middles[n - 2].ReadEntry(i, longer));
      probability[i] = std::exp(M_LN10 * values.Prob()), backoff[i] = std::exp(M_LN10 * values.Backoff());
      next[i] = longer.begin, next[i + 1] = longer.end;
    }
  }
  model.ngrams.push_back(std::move(own)), model.probability.push_back(std::move(probability));
  if (!is_longest) model.backoff.push_back(std::move(backoff));
  begins = std::move(next);
}

// The file does not hold them. An n-gram's context is its first word before its suffix's context.
void find_contexts(BackoffModel& model) {
  model.ngrams[1].context = model.ngrams[1].word;
  for (size_t n = 3; n <= model.order(); ++n) {
    Ngrams &own = model.ngrams[n - 1], &shorter = model.ngrams[n - 2];
    Column<uint32_t> begins(model.size(n - 2) + 1);
    for (const uint32_t suffix : shorter.suffix) ++begins[suffix + 1];
    std::partial_sum(begins.begin(), begins.end(), begins.begin());
    for (size_t i = 0; i < own.word.size(); ++i) {
      if (i % 4096 == 0) check_interrupt();
      const uint32_t middle = shorter.context[own.suffix[i]], *words = shorter.word.data();
      own.context[i] =
          std::lower_bound(words + begins[middle], words + begins[middle + 1], own.word[i]) - words;
      require(own.context[i] < begins[middle + 1] && words[own.context[i]] == own.word[i]);
    }
  }
}

}  // namespace

void write_trie(const BackoffModel& model, const std::string& path, int bits) try {
  Config config;
  config.write_mmap = path.c_str();
  config.write_method = Config::WRITE_AFTER;  // Through a map, a full disk would be a crash.
  config.prob_bits = config.backoff_bits = bits;
  bits ? write_file<SeparatelyQuantize>(model, config) : write_file<DontQuantize>(model, config);
} catch (const util::Exception& error) {
  rethrow_kenlm(error, "KenLM could not make a binary model");
}

std::optional<BackoffModel> read_trie(const std::string& path) try {
  using Search = Layout<SeparatelyQuantize>::Search;
  if (ModelType type; !RecognizeBinary(path.c_str(), type) || type != Search::kModelType) return {};
  struct Words : lm::EnumerateVocab {
    void Add(lm::WordIndex, const StringPiece& word) override { all.emplace_back(word.data(), word.size()); }
    std::vector<std::string> all;
  } words;
  Config config;
  config.load_method = util::LAZY, config.enumerate_vocab = &words;
  QuantTrieModel(path.c_str(), config);

  BinaryFormat file(config);
  Parameters header;
  file.InitializeBinary(util::OpenReadOrThrow(path.c_str()), Search::kModelType, Search::kVersion, header);
  const Sizes& sizes = header.counts;
  require(sizes.size() > 1 && sizes[0] == words.all.size());
  const size_t skipped = SortedVocabulary::Size(sizes[0], config);
  Search::UpdateConfigFromBinary(file, sizes, skipped, config);
  char* const memory = static_cast<char*>(file.LoadBinary(skipped + Search::Size(sizes, config)));
  Layout<SeparatelyQuantize> in(memory + skipped, sizes, config);

  BackoffModel model{{std::move(words.all), {Ngrams()}}, {}};
  model.probability.resize(1), model.backoff.resize(1);
  Column<uint64_t> begins;
  for (const trie::UnigramValue& unigram : Span(in.unigrams, sizes[0])) {
    model.probability[0].push_back(std::exp(M_LN10 * unigram.weights.prob));
    model.backoff[0].push_back(std::exp(M_LN10 * unigram.weights.backoff));
    begins.push_back(unigram.next);
  }
  begins.push_back(in.unigrams[sizes[0]].next);
  while (model.order() < sizes.size()) check_interrupt(), read_order(in, sizes, config, begins, model);
  find_contexts(model);
  return model;
} catch (const util::Exception& error) {
  rethrow_kenlm(error, "KenLM could not read the binary model");
}

}  // namespace f2s
