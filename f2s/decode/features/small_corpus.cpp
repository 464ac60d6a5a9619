// Features for a corpus that lacks many words, and whose words come in pieces.
#include <algorithm>

#include "f2s/decode/feature.hpp"
#include "f2s/text/subwords.hpp"
#include "f2s/text/vocabulary.hpp"

namespace f2s {
namespace {

// The values that a mark or an offer gives to its outputs. The argument is their names, or - to leave one
// out.
struct Guesses : Feature {
  explicit Guesses(const std::string& argument) {
    const auto all = split_tokens(argument);
    for (size_t at = 0; at < all.size(); ++at)
      if (all[at] != "-") names.emplace_back(all[at]), places.push_back(at);
  }
  void on_use(const Use& use, Tally& tally, Notes&) const override {
    for (size_t at = 0; at < places.size() && places[at] < use.guess.size(); ++at)
      tally.add(at, use.guess[places[at]]);
  }

  std::vector<size_t> places;
};

struct Sizes : Feature {
  Sizes() { names = {"characters", "words"}; }
  void on_use(const Use& use, Tally& tally, Notes&) const override {
    for (const uint32_t symbol : use.symbols) {
      if (target::is_variable(symbol)) continue;
      std::string_view token = use.word(symbol);
      tally.add(1, !strip_joiner(token));
      each_character(token, [&](std::string_view) { tally.add(0, 1); });
    }
  }
};

// Counts each of some target words in rules. The argument is the features' names, such as word:the.
class Counts : public Feature {
 public:
  Counts(const RuleTable& table, const std::string& argument)
      : numbers_(table.names.target_words.size(), -1) {
    for (std::string_view name : split_tokens(argument)) {
      const uint32_t word = table.names.target_words.find(name.substr(name.find(':') + 1));
      if (word != Vocabulary::kMissing) numbers_[word] = names.size();
      names.emplace_back(name);
    }
  }
  void on_use(const Use& use, Tally& tally, Notes&) const override {
    if (use.kind != Use::kRule) return;
    for (const uint32_t symbol : use.symbols)
      if (!target::is_variable(symbol) && numbers_[symbol] >= 0) tally.add(numbers_[symbol], 1);
  }

 private:
  std::vector<int> numbers_;
};

// Counts the target words in rules that the source language has too. Corpora differ in how much they borrow.
class Loans : public Feature {
 public:
  explicit Loans(const RuleTable& table) {
    names = {"loans"};
    const Vocabulary& words = table.names.target_words;
    for (uint32_t id = 0; id < words.size(); ++id)
      is_loan_.push_back(words[id].size() > 3 &&
                         table.names.source_words.find(words[id]) != Vocabulary::kMissing);
  }
  void on_use(const Use& use, Tally& tally, Notes&) const override {
    if (use.kind != Use::kRule) return;
    for (const uint32_t symbol : use.symbols) tally.add(0, !target::is_variable(symbol) && is_loan_[symbol]);
  }

 private:
  std::vector<bool> is_loan_;
};

const FeatureType loans("loans", [](const RuleTable& table, const std::string&) -> Feature* {
  return new Loans(table);
});
const FeatureType counts("counts", [](const RuleTable& table, const std::string& names) -> Feature* {
  return new Counts(table, names);
});
const FeatureType guesses("guesses", [](const RuleTable&, const std::string& names) -> Feature* {
  return new Guesses(names);
});
const FeatureType sizes("sizes", [](const RuleTable&, const std::string&) -> Feature* { return new Sizes; });

}  // namespace
}  // namespace f2s
