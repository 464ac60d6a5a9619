#include "lm/scorer.hpp"

#include "lm/errors.hpp"
#include "lm/left.hh"
#include "lm/model.hh"
#include "lm/spelling.hpp"

namespace f2s {
namespace {

template <class Model>
class KenLmScorer final : public LmScorer {
 public:
  KenLmScorer(const std::string& path, const lm::ngram::Config& config) : model_(path.c_str(), config) {
    lm::ngram::RuleScore<Model> begin(model_, begin_state);
    begin.BeginSentence();
    begin.Finish();
    const uint32_t end = model_.GetVocabulary().EndSentence();
    end_score = score({&end, 1}, end_state);
  }

  uint32_t index(std::string_view word) const override {
    return model_.GetVocabulary().Index(lm_spelling(word));
  }

  float score(Span<uint32_t> words, LmState& state) const override {
    lm::ngram::RuleScore<Model> rule(model_, state);
    for (uint32_t word : words) rule.Terminal(word);
    return rule.Finish();
  }

  float join(const LmState& first, const LmState& second, LmState& whole) const override {
    lm::ngram::RuleScore<Model> rule(model_, whole);
    rule.BeginNonTerminal(first);
    rule.NonTerminal(second);
    return rule.Finish();
  }

  bool may_be_bigram(uint32_t first, uint32_t second) const override {
    lm::ngram::State before{{first}, {}, 1}, after;
    return std::is_same_v<Model, lm::ngram::RestProbingModel> ||  // Joining always replaces its estimates.
           model_.FullScore(before, second, after).ngram_length > 1;
  }

 private:
  Model model_;
};

}  // namespace

std::unique_ptr<LmScorer> LmScorer::load(const std::string& path) try {
  using namespace lm::ngram;
  Config config;
  config.messages = nullptr;
  config.positive_log_probability = lm::SILENT;  // IRSTLM writes some by rounding. They count as 0.
  config.load_method = util::LAZY;
  ModelType type = PROBING;
  RecognizeBinary(path.c_str(), type);
  switch (type) {
    case REST_PROBING:
      return std::make_unique<KenLmScorer<RestProbingModel>>(path, config);
    case TRIE:
      return std::make_unique<KenLmScorer<TrieModel>>(path, config);
    case QUANT_TRIE:
      return std::make_unique<KenLmScorer<QuantTrieModel>>(path, config);
    case ARRAY_TRIE:
      return std::make_unique<KenLmScorer<ArrayTrieModel>>(path, config);
    case QUANT_ARRAY_TRIE:
      return std::make_unique<KenLmScorer<QuantArrayTrieModel>>(path, config);
    default:
      return std::make_unique<KenLmScorer<ProbingModel>>(path, config);
  }
} catch (const util::Exception& error) {
  rethrow_kenlm(error, "unreadable, truncated, or neither an ARPA file nor a KenLM binary");
}

}  // namespace f2s
