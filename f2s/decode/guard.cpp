#include "f2s/decode/guard.hpp"

#include <algorithm>
#include <stdexcept>

namespace f2s {
namespace {

// A fault is taken for a real translation if the source side has it this often, and in this share of cases.
constexpr float kEvidence = 2, kUsual = 0.6;
constexpr int kNear = 2;  // Words on each side of a mark.

}  // namespace

Guard::Guard(const RuleTable& table, const std::vector<Watched>& words)
    : table_(table), answers_(table.branch_count()) {
  const Vocabulary& vocabulary = table.names.target_words;
  for (uint32_t word = 0; word < vocabulary.size(); ++word) entries_.push_back({word, 0, false});
  for (const Watched& one : words) {
    if (one.topic < 0 || one.topic >= kTopics) throw std::invalid_argument("no such topic");
    if (const uint32_t word = vocabulary.find(one.word); word != Vocabulary::kMissing)
      entries_[word] = {vocabulary.size() + forms_.add(one.form), uint8_t(one.topic), one.loose};
  }
}

uint32_t Guard::form_of(const std::string& word) const {
  if (const uint32_t form = forms_.find(word); form != Vocabulary::kMissing) return entries_.size() + form;
  const uint32_t id = table_.names.target_words.find(word);
  return id == Vocabulary::kMissing ? id : entries_[id].form;
}

bool Guard::watches(Fragment source, int arity) const {
  std::atomic<Answer>& answer = answers_.at(source.index());
  if (answer == kUnasked) {
    bool any = false;
    RuleTable::Numbers buffer;
    for (auto [rule, end] = table_.rules(source); rule < end; ++rule)
      for (const uint32_t symbol : table_.target(rule, arity, buffer))
        any |= !target::is_variable(symbol) && entries_[symbol].topic;
    answer.store(any ? kYes : kNo, std::memory_order_relaxed);
  }
  return answer == kYes;
}

Judge::Judge(const Guard& guard, const Marks& marks, int length)
    : guard_(guard), demand_at_(length, -1), near_(length) {
  for (const auto& [place, mark] : marks) {
    if (mark.topic < 0 || mark.topic >= Guard::kTopics) throw std::invalid_argument("no such topic");
    if (mark.topic == 0 && !mark.guesses.empty()) continue;
    demand_at_.at(place) = demands_.size();
    Demand& demand = demands_.emplace_back(Demand{{}, mark.topic, mark.hold});
    for (const Words& spelling : mark.spellings) {
      std::vector<uint32_t> forms;
      for (const std::string& word : spelling) forms.push_back(guard.form_of(word));
      if (!forms.empty() && !std::count(forms.begin(), forms.end(), Vocabulary::kMissing))
        demand.spellings.push_back(std::move(forms));
    }
    std::stable_sort(demand.spellings.begin(), demand.spellings.end(),
                     [](auto& a, auto& b) { return a.size() > b.size(); });
    if (mark.hold == Mark::kOptional) continue;
    for (int at = std::max(place - kNear, 0); at <= std::min(place + kNear, length - 1); ++at)
      near_[at] |= 1 << mark.topic;
  }
}

const std::vector<bool>& Judge::bans(Fragment source, int arity, const std::vector<int>& places) {
  uint8_t near = places.empty() ? UINT8_MAX : 0;  // A rule with no words has nothing to translate.
  uint64_t key = 0;
  covered_.clear();
  for (const int place : places) {
    near |= near_[place];
    if (demand_at_[place] >= 0) covered_.push_back(demand_at_[place]), key = mix(key + place + 1);
  }
  static const std::vector<bool> none;
  if (covered_.empty() && !guard_.watches(source, arity)) return none;
  const auto [entry, is_new] = verdicts_.try_emplace(key + mix(pack(near, source.bits)));
  std::vector<bool>& banned = entry->second;
  if (!is_new) return banned;

  const RuleTable& table = guard_.table_;
  const RuleTable::Range rules = table.rules(source);
  const uint32_t begin = rules.begin, end = rules.end;
  std::vector<Faults> found;
  RuleTable::Numbers buffer;
  bool any = false;
  for (uint32_t rule = begin; rule < end; ++rule) {
    const Faults& own = found.emplace_back(faults(table.target(rule, arity, buffer), near));
    any |= own.fatal || own.lost || own.invented;
  }
  if (!any) return banned;

  const auto usual = [&](uint8_t Faults::*fault) {
    uint8_t topics = 0;
    for (int topic = 0; topic < Guard::kTopics; ++topic) {
      float all = 0, faulty = 0;
      for (uint32_t rule = begin; rule < end; ++rule) {
        all += table.counts(rule)[0];
        if (found[rule - begin].*fault >> topic & 1) faulty += table.counts(rule)[0];
      }
      topics |= (faulty >= kEvidence && faulty >= kUsual * all) << topic;
    }
    return topics;
  };
  // It takes a second word to make a name or an idiom.
  const uint8_t may_lose = places.size() > 1 ? usual(&Faults::lost) : 0,
                may_invent = usual(&Faults::invented);
  for (const Faults& own : found)
    banned.push_back(own.fatal || (own.lost & ~may_lose) || (own.invented & ~may_invent));
  return banned;
}

Judge::Faults Judge::faults(Span<uint32_t> target, uint8_t near) {
  constexpr Guard::Entry kOther{Vocabulary::kMissing, 0, false};
  words_.clear();
  for (const uint32_t symbol : target)
    words_.push_back(target::is_variable(symbol) ? kOther : guard_.entries_[symbol]);
  // Crosses out one spelling of the demand, if there is one.
  const auto take = [&](const Demand& demand) {
    for (const std::vector<uint32_t>& spelling : demand.spellings) {
      const auto at = std::search(words_.begin(), words_.end(), spelling.begin(), spelling.end(),
                                  [](const Guard::Entry& word, uint32_t form) { return word.form == form; });
      if (at != words_.end()) return std::fill_n(at, spelling.size(), kOther), true;
    }
    return false;
  };
  Faults faults;
  for (const int number : covered_) {
    const Demand& demand = demands_[number];
    if (demand.hold == Mark::kOptional || take(demand)) continue;
    faults.lost |= 1 << demand.topic;
    faults.fatal |= demand.hold == Mark::kFirm;
  }
  for (const int number : covered_)
    while (demands_[number].hold == Mark::kOptional && take(demands_[number])) continue;
  for (const Guard::Entry& word : words_) {
    if (!word.topic) continue;
    faults.fatal |= near >> word.topic & 1;
    faults.invented |= !word.loose << word.topic;
  }
  return faults;
}

}  // namespace f2s
