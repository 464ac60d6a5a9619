// Which rules keep a sentence's meaning. docs/meaning.md gives the policy, and f2s/meaning/ the words.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "f2s/rules/table.hpp"

namespace f2s {

using Words = std::vector<std::string>;

// What a source word demands of its translation. As f2s.decode.marks.Mark.
struct Mark {
  enum Hold { kOptional, kSoft, kFirm };

  std::vector<Words> outputs;    // What it is written as where no rule translates it.
  std::vector<Words> spellings;  // A rule that covers it must have one of these.
  int topic, hold;
  std::vector<std::vector<float>> guesses;  // With values for each output, those compete with the rules.
};
using Marks = std::map<int, Mark>;

// The target words that no rule may make up. Topics are numbered from 1.
class Guard {
 public:
  static constexpr int kTopics = 4;
  static constexpr int kOrder = 3;  // The words of this topic keep their order.
  struct Watched {
    std::string word, form;  // A spelling that has the form matches the word.
    int topic;
    bool loose;  // It is watched only beside a mark of its topic.
  };

  Guard(const RuleTable& table, const std::vector<Watched>& words);

 private:
  friend class Judge;
  struct Entry {
    uint32_t form;
    uint8_t topic;
    bool loose;
  };

  uint32_t form_of(const std::string& word) const;
  // Whether any rule of this source side writes a watched word. Few do, so the answer is kept.
  bool watches(Fragment source, int arity) const;

  enum Answer : uint8_t { kUnasked, kNo, kYes };
  const RuleTable& table_;
  mutable std::vector<std::atomic<Answer>> answers_;
  Vocabulary forms_;  // Numbered after the table's target words.
  std::vector<Entry> entries_;
};

// A rule table. A later one lies over the earlier, and its names go on from theirs.
struct Layer {
  Layer(std::shared_ptr<const RuleTable> rules, const std::vector<Guard::Watched>& watched)
      : table(std::move(rules)), guard(*table, watched) {}

  std::shared_ptr<const RuleTable> table;
  Guard guard;
};
using Layers = std::deque<Layer>;

// Judges the rules of one sentence.
class Judge {
 public:
  Judge(const Guard& guard, const Marks& marks, int length);

  // For a source side that covers the words at `places` itself: which of its rules are banned. Empty if none.
  const std::vector<bool>& bans(Fragment source, int arity, const std::vector<int>& places);

 private:
  // Bits for topics.
  struct Faults {
    uint8_t lost = 0, invented = 0;
    bool fatal = false;
  };
  struct Demand {
    std::vector<std::vector<uint32_t>> spellings;  // The longest first.
    int topic, hold;
  };

  Faults faults(Span<uint32_t> target, uint8_t near);

  const Guard& guard_;
  std::vector<Demand> demands_;
  std::vector<int> demand_at_;  // For each word, or -1.
  std::vector<uint8_t> near_;   // For each word, the topics of the marks around it.
  std::vector<int> covered_;
  std::vector<Guard::Entry> words_;
  std::unordered_map<uint64_t, std::vector<bool>> verdicts_;
};

}  // namespace f2s
