#include "f2s/rules/scoring.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "f2s/native/parallel.hpp"
#include "f2s/rules/travatar.hpp"
#include "lm/discounts.hpp"

namespace f2s {
namespace {

using Occurrence = RuleCounts::Occurrence;

// Calls visit(begin, end) for each run of items with one key.
template <class Iterator, class Key, class Visit>
void for_each_run(Iterator begin, Iterator end, Key key, Visit visit) {
  while (begin != end) {
    const Iterator run_end =
        std::find_if(begin, end, [&](const auto& item) { return key(item) != key(*begin); });
    visit(begin, run_end);
    begin = run_end;
  }
}

uint64_t pair_key(const Occurrence& item) { return pack(item.source.bits, item.target); }

// The words with a space around each. A run of Latin words is one token in Japanese and Chinese, joined by
// no-break spaces, and several in English: here the two look alike.
std::string spaced(const Vocabulary& names, Span<uint32_t> words) {
  std::string text = " ";
  for (uint32_t word : words) text += names[word] + ' ';
  for (size_t at = 0; (at = text.find("\u00a0", at)) != text.npos;) text.replace(at, 2, " ");
  return text;
}

size_t occurrences(const std::string& part, const std::string& text) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != text.npos; ++at) ++count;
  return count;
}

class Scorer {
 public:
  Scorer(RuleCounts& counts, const ScoringOptions& options)
      : table_(counts.table), lexicon_(counts.lexicon), options_(options) {
    for (const char* name : {"egfp", "fgep", "egfl", "fgel", "lfreq", "w", "p"})
      table_.names.features.add(name);
    if (options.word_backoff > 0) table_.names.features.add("backoff");
  }

  void add_extracted(std::vector<Occurrence> occurrences) {
    std::sort(occurrences.begin(), occurrences.end(), [](const Occurrence& a, const Occurrence& b) {
      return std::pair(pair_key(a), a.links) < std::pair(pair_key(b), b.links);
    });
    std::vector<uint32_t> target_counts(table_.targets.size());
    std::array<uint64_t, 5> counts_of_counts{};
    for_each_run(occurrences.begin(), occurrences.end(), pair_key, [&](auto begin, auto end) {
      target_counts[begin->target] += end - begin;
      if (end - begin < 5) ++counts_of_counts[end - begin];
    });
    discounts_ = Discounts(counts_of_counts);

    const auto source_key = [](const Occurrence& item) { return item.source.bits; };
    const auto links_key = [](const Occurrence& item) { return item.links; };
    for_each_run(occurrences.begin(), occurrences.end(), source_key, [&](auto first, auto last) {
      rules_.clear();
      for_each_run(first, last, pair_key, [&](auto begin, auto end) {
        Rule rule{begin->target, 0, float(end - begin), float(last - first),
                  float(target_counts[begin->target])};
        std::ptrdiff_t most = 0;
        for_each_run(begin, end, links_key, [&](auto from, auto to) {
          if (to - from > most) most = to - from, rule.links = from->links;
        });
        rules_.push_back(rule);
      });
      add_rules(first->source, options_.targets, false);
    });
  }

  // Gives each source word the words that it was linked to and, if it was ever unlinked, the empty string.
  void add_backoff() {
    std::vector<Lexicon::Entry> entries;
    for (uint32_t id = 0; id < lexicon_.size(); ++id)
      if (lexicon_[id].source != Lexicon::kNull) entries.push_back(lexicon_[id]);
    std::stable_sort(entries.begin(), entries.end(), [](auto& a, auto& b) { return a.source < b.source; });
    const Fragment any_tag = Fragment::of(Fragment::kLabel, table_.names.labels.add(kAnyTag));
    const uint32_t only_link = link::of(0, 0);
    const auto source_key = [](const Lexicon::Entry& entry) { return entry.source; };
    for_each_run(entries.begin(), entries.end(), source_key, [&](auto begin, auto end) {
      rules_.clear();
      const float seen =
          lexicon_.total(Lexicon::kSource, begin->source) + lexicon_.count(begin->source, Lexicon::kNull);
      for (auto entry = begin; entry != end; ++entry) {
        const size_t words = entry->target != Lexicon::kNull;
        if (words == 0 && entry->count < kEvidence)
          continue;  // A rare word is not dropped for want of a link.
        rules_.push_back({table_.targets.add({&entry->target, words}), table_.links.add({&only_link, words}),
                          float(entry->count), seen, float(lexicon_.total(Lexicon::kTarget, entry->target))});
      }
      add_rules(table_.append(any_tag, Fragment::of(Fragment::kWord, begin->source)), options_.word_backoff,
                true);
    });
  }

 private:
  static constexpr uint32_t kEvidence = 3;  // A count that is not taken for an accident of alignment.

  // Adds the commonest of rules_.
  void add_rules(Fragment source, size_t limit, bool backoff) {
    check_interrupt();
    source_words_.clear();
    collect_words(source);
    rules_.erase(
        std::remove_if(rules_.begin(), rules_.end(), [&](const Rule& rule) { return !is_faithful(rule); }),
        rules_.end());
    if (rules_.size() > limit) keep_commonest(limit);
    for (const Rule& rule : rules_) {
      const std::vector<uint32_t>& words = target_words(rule);
      const auto lexical = lexicon_.weights(source_words_, words);
      const double count = rule.count - discounts_(rule.count);
      const float features[] = {float(std::log(count / rule.source_count)),
                                float(std::log(count / rule.target_count)),
                                lexical[Lexicon::kTarget],
                                lexical[Lexicon::kSource],
                                float(std::log(count)),
                                float(words.size()),
                                1,
                                float(backoff)};
      table_.add(source, rule, {features, table_.names.features.size()});
    }
  }

  // Ties go by the byte order of the rules' text, as in Travatar.
  void keep_commonest(size_t limit) {
    std::vector<std::tuple<float, std::string, size_t>> ranked;
    for (const Rule& rule : rules_)
      ranked.emplace_back(-rule.count,
                          write_target(table_.names.target_words, table_.targets[rule.target]) + " |||",
                          ranked.size());
    std::partial_sort(ranked.begin(), ranked.begin() + limit, ranked.end());
    std::vector<Rule> kept;
    for (size_t i = 0; i < limit; ++i) kept.push_back(rules_[std::get<2>(ranked[i])]);
    rules_ = std::move(kept);
  }

  // Whether the rule copies each verbatim word or really translates it, and makes none up.
  bool is_faithful(const Rule& rule) {
    const Vocabulary &source_names = table_.names.source_words, &target_names = table_.names.target_words;
    const std::vector<uint32_t>& words = target_words(rule);
    for (uint32_t word : source_words_) {
      if (!options_.source_verbatim[word]) continue;
      const std::string run = spaced(source_names, {&word, 1});
      const size_t wanted = occurrences(run, spaced(source_names, source_words_));
      const size_t copies = occurrences(run, spaced(target_names, words));
      const size_t translations = std::count_if(words.begin(), words.end(), [&](uint32_t other) {
        return is_translation(word, other) && !occurrences(spaced(target_names, {&other, 1}), run);
      });
      if (copies > wanted || copies + translations < wanted) return false;
    }
    const Span<uint32_t> links = table_.links[rule.links];
    for (size_t j = 0; j < words.size(); ++j) {
      const auto accounts_for_it = [&](uint32_t pair) {
        return link::target(pair) == j && is_translation(source_words_[link::source(pair)], words[j]);
      };
      if (options_.target_verbatim[words[j]] && std::none_of(links.begin(), links.end(), accounts_for_it) &&
          !occurrences(spaced(target_names, {&words[j], 1}), spaced(source_names, source_words_)))
        return false;
    }
    return true;
  }

  bool is_translation(uint32_t source, uint32_t target) const {
    const double most =
        std::max(lexicon_.total(Lexicon::kSource, source), lexicon_.total(Lexicon::kTarget, target));
    return lexicon_.count(source, target) >= std::max<double>(kEvidence, 0.02 * most);
  }

  void collect_words(Fragment fragment) {
    if (fragment.kind() == Fragment::kWord) source_words_.push_back(fragment.index());
    if (fragment.kind() != Fragment::kBranch) return;
    const Branch parts = table_.branch(fragment);
    collect_words(parts.parent);
    collect_words(parts.child);
  }

  const std::vector<uint32_t>& target_words(const Rule& rule) {
    const Span<uint32_t> symbols = table_.targets[rule.target];
    target_words_.clear();
    std::remove_copy_if(symbols.begin(), symbols.end(), std::back_inserter(target_words_),
                        target::is_variable);
    return target_words_;
  }

  TableBuilder& table_;
  const Lexicon& lexicon_;
  const ScoringOptions& options_;
  Discounts discounts_;
  std::vector<Rule> rules_;  // Those of the source side in hand.
  std::vector<uint32_t> source_words_, target_words_;
};

}  // namespace

void score_rules(RuleCounts& counts, const ScoringOptions& options) {
  Scorer scorer(counts, options);
  scorer.add_extracted(std::move(counts.occurrences));
  if (options.word_backoff > 0) scorer.add_backoff();
}

}  // namespace f2s
