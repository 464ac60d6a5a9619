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
  // With `classes`, which are lines as lm/classes.py writes them, it is a model of those.
  LanguageModel(const RuleTable& table, const std::string& path, std::string_view classes = {})
      : lm_(LmScorer::load(path)) {
    names = classes.empty() ? Words{"lm", "lmunk"} : Words{"classlm"};
    state_size = sizeof(LmState);
    for (size_t end; (end = classes.find('\n')) != classes.npos; classes.remove_prefix(end + 1)) {
      const auto fields = split_tokens(classes.substr(0, end));
      if (!fields.empty() && members_.add(fields.size() > 1 ? fields[1] : "") == classes_.size())
        classes_.push_back(lm_->index(fields[0]));
    }
    const Vocabulary& words = table.names.target_words;
    for (uint32_t word = 0; word < words.size(); ++word) numbers_.push_back(index(words[word]));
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
        words.push_back(use.kind == Use::kCopy ? index(use.word(*at)) : numbers_[*at]);
      LmState run{};
      score += lm_->score(words, run);
      unknown += std::count(words.begin(), words.end(), LmScorer::kUnknown);
      write_run(run);
    }
    if (is_whole) write_run(lm_->end_state);
    notes.write(kEnd);
    tally.add(0, score);
    if (names.size() > 1) tally.add(1, unknown);
  }

  float join(const char*& notes, const States& states) const override {
    const LmState* runs[2 * kMaxVariables + 1];
    size_t count = 0;
    for (int64_t piece; (piece = Notes::read<int64_t>(notes)) != kEnd;)
      runs[count++] = piece == kRun ? &Notes::read<LmState>(notes) : &states.of<LmState>(piece);
    return lm_->join({runs, count}, states.result<LmState>());
  }

  uint64_t hash(const char* state) const override {
    return hash_value(*reinterpret_cast<const LmState*>(state));
  }

 private:
  uint32_t index(std::string_view word) const {
    if (classes_.empty()) return lm_->index(word);
    const uint32_t member = members_.find(word);
    return classes_[member == Vocabulary::kMissing ? 0 : member];
  }

  std::unique_ptr<LmScorer> lm_;
  Vocabulary members_;
  std::vector<uint32_t> classes_;  // Of each member.
  std::vector<uint32_t> numbers_;  // For each of the table's target words.
};

const FeatureType type("lm", [](const RuleTable& table, const std::string& path) -> Feature* {
  return new LanguageModel(table, path);
});
// The argument is the file, a NUL, and the classes.
const FeatureType of_classes("classlm", [](const RuleTable& table, const std::string& argument) -> Feature* {
  return new LanguageModel(table, argument.c_str(),
                           std::string_view(argument).substr(argument.find('\0') + 1));
});

}  // namespace
}  // namespace f2s
