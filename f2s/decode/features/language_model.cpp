// An n-gram model. Its argument is the model's file.
#include <algorithm>

#include "f2s/decode/feature.hpp"
#include "lm/runs.hpp"

namespace f2s {
namespace {

using Run = Runs::Run;

// A use's notes are how many pieces it has, and then each: a scored run of words, or kVariable and a number.
constexpr uint32_t kVariable = UINT32_MAX;

// What every search shares.
struct Lookup {
  // With `classes`, which are lines as lm/classes.py writes them, it is a model of those.
  Lookup(const RuleTable& table, const std::string& path, std::string_view classes)
      : lm(LmScorer::load(path)) {
    for (size_t end; (end = classes.find('\n')) != classes.npos; classes.remove_prefix(end + 1)) {
      const auto fields = split_tokens(classes.substr(0, end));
      if (!fields.empty() && members.add(fields.size() > 1 ? fields[1] : "") == own_classes.size())
        own_classes.push_back(lm->index(fields[0]));
    }
    const Vocabulary& words = table.names.target_words;
    for (uint32_t word = 0; word < words.size(); ++word) numbers.push_back(index(words[word]));
  }

  uint32_t index(std::string_view word) const {
    if (own_classes.empty()) return lm->index(word);
    const uint32_t member = members.find(word);
    return own_classes[member == Vocabulary::kMissing ? 0 : member];
  }

  std::unique_ptr<LmScorer> lm;
  Vocabulary members;
  std::vector<uint32_t> own_classes;  // Of each member.
  std::vector<uint32_t> numbers;      // For each of the table's target words.
};

class LanguageModel : public Feature {
 public:
  LanguageModel(const RuleTable& table, const std::string& path, std::string_view classes = {})
      : lookup_(std::make_shared<Lookup>(table, path, classes)), runs_(*lookup_->lm) {
    names = classes.empty() ? Words{"lm", "lmunk"} : Words{"classlm"};
    state_size = sizeof(Run);
  }

  Feature* for_search() const override { return new LanguageModel(*this); }

  void on_use(const Use& use, Tally& tally, Notes& notes) const override {
    const LmScorer& lm = *lookup_->lm;
    const bool is_whole = use.kind == Use::kSentence;
    float score = is_whole ? lm.end_score : 0, unknown = 0;
    pieces_.clear();
    if (is_whole) pieces_.push_back(runs_.of(lm.begin_state));
    for (const uint32_t* at = use.symbols.begin(); at != use.symbols.end();) {
      if (target::is_variable(*at)) {
        pieces_.push_back({kVariable, target::variable_index(*at++)});
        continue;
      }
      for (words_.clear(); at != use.symbols.end() && !target::is_variable(*at); ++at)
        words_.push_back(use.kind == Use::kCopy ? lookup_->index(use.word(*at)) : lookup_->numbers[*at]);
      score += runs_.score(words_, pieces_.emplace_back());
      unknown += std::count(words_.begin(), words_.end(), LmScorer::kUnknown);
    }
    if (is_whole) pieces_.push_back(runs_.of(lm.end_state));
    if (pieces_.empty()) runs_.score({}, pieces_.emplace_back());
    notes.write(pieces_.size());
    for (const Run piece : pieces_) notes.write(piece);
    tally.add(0, score);
    if (names.size() > 1) tally.add(1, unknown);
  }

  float join(const char*& notes, const States& states) const override {
    const auto next = [&] {
      const Run piece = Notes::read<Run>(notes);
      return piece.left == kVariable ? states.of<Run>(piece.right) : piece;
    };
    size_t count = Notes::read<size_t>(notes);
    Run whole = next();
    float score = 0;
    while (--count) score += runs_.append(whole, next());
    states.result<Run>() = whole;
    return score;
  }

 private:
  std::shared_ptr<const Lookup> lookup_;
  mutable Runs runs_;
  mutable std::vector<Run> pieces_;
  mutable std::vector<uint32_t> words_;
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
