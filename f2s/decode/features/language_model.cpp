// An n-gram model. Its state is KenLM's for a chart, and its argument the model's file.
#include <algorithm>

#include "f2s/decode/feature.hpp"
#include "lm/scorer.hpp"

namespace f2s {
namespace {

// A use's notes are its pieces, in order: each a variable's number, or kRun and a scored run of words.
constexpr int64_t kRun = -1, kEnd = -2;

class LanguageModel : public Feature {
 public:
  LanguageModel(const RuleTable& table, const std::string& path) : lm_(LmScorer::load(path)) {
    names = {"lm", "lmunk"};
    state_size = sizeof(LmState);
    const Vocabulary& words = table.names.target_words;
    for (uint32_t word = 0; word < words.size(); ++word) numbers_.push_back(lm_->index(words[word]));
  }

  void on_use(const Use& use, Tally& tally, Notes& notes) const override {
    const auto write_run = [&](const LmState& run) { notes.write(kRun), notes.write(run); };
    const bool is_whole = use.kind == Use::kSentence;
    float score = is_whole ? lm_->end_score : 0, unknown = 0;
    if (is_whole) write_run(lm_->begin_state);
    thread_local std::vector<uint32_t> words;
    for (const uint32_t* at = use.symbols.begin(); at != use.symbols.end();) {
      if (target::is_variable(*at)) {
        notes.write<int64_t>(target::variable_index(*at++));
        continue;
      }
      for (words.clear(); at != use.symbols.end() && !target::is_variable(*at); ++at)
        words.push_back(use.kind == Use::kCopy ? lm_->index(use.word(*at)) : numbers_[*at]);
      LmState run{};
      score += lm_->score(words, run);
      unknown += std::count(words.begin(), words.end(), LmScorer::kUnknown);
      write_run(run);
    }
    if (is_whole) write_run(lm_->end_state);
    notes.write(kEnd);
    tally.add(0, score), tally.add(1, unknown);
  }

  float join(const char*& notes, const States& states) const override {
    const LmState* runs[2 * kMaxVariables + 1];
    size_t count = 0;
    for (int64_t piece; (piece = Notes::read<int64_t>(notes)) != kEnd;)
      runs[count++] = piece == kRun ? &Notes::read<LmState>(notes) : &states.of<LmState>(piece);
    return lm_->join({runs, count}, states.result<LmState>());
  }

  uint64_t hash(const char* state) const override { return hash_value(*reinterpret_cast<const LmState*>(state)); }

 private:
  std::unique_ptr<LmScorer> lm_;
  std::vector<uint32_t> numbers_;  // For each of the table's target words.
};

const FeatureType type("lm", [](const RuleTable& table, const std::string& path) -> Feature* { return new LanguageModel(table, path); });

}  // namespace
}  // namespace f2s
