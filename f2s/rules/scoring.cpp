#include "f2s/rules/scoring.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "f2s/native/parallel.hpp"
#include "f2s/rules/travatar.hpp"

namespace f2s {
namespace {

constexpr uint32_t kEvidence = 3;  // A count that is not taken for an accident of alignment.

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

bool comes_before(Span<uint32_t> a, Span<uint32_t> b) {
  return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
}

// The first of the occurrences of one rule that have its commonest links.
template <class Iterator>
const Occurrence* typical(Iterator begin, Iterator end) {
  const auto by_links = [](const auto& a, const auto& b) {
    return comes_before(a.occurrence->links(), b.occurrence->links());
  };
  std::sort(begin, end, by_links);
  const Occurrence* best = nullptr;
  for (std::ptrdiff_t most = 0; begin != end;) {
    const Iterator next = std::upper_bound(begin, end, *begin, by_links);
    if (next - begin > most) most = next - begin, best = begin->occurrence;
    begin = next;
  }
  return best;
}

}  // namespace

// Chooses among the rules of one source side at a time, and gives them their features.
class RuleScorer::Selector {
 public:
  using Entry = ScoredRules::Entry;

  Selector(const RuleScorer& scorer, std::vector<Entry>& kept)
      : names_(scorer.table.names),
        lexicon_(scorer.lexicon),
        options_(scorer.options_),
        discounts_(scorer.discounts_),
        kept_(kept) {}

  // Keeps the commonest of `rules`, and empties that.
  void select(size_t limit, bool backoff) {
    if (rules.empty()) return;
    source_words_.clear();
    for (const uint32_t symbol : rules[0].example->source())
      if (source::kind(symbol) == source::kWord) source_words_.push_back(source::index(symbol));
    rules.erase(std::remove_if(rules.begin(), rules.end(),
                               [&](const Entry& rule) { return !is_faithful(*rule.example); }),
                rules.end());
    if (rules.size() > limit) keep_commonest(limit);
    for (Entry& rule : rules) {
      const std::vector<uint32_t>& words = target_words(*rule.example);
      const auto lexical = lexicon_.weights(source_words_, words);
      const float count = discounted(rule.count);
      rule.features = {std::log(count / rule.source_count),
                       std::log(count / rule.target_count),
                       lexical[LinkCounts::kTarget],
                       lexical[LinkCounts::kSource],
                       std::log(count),
                       float(words.size()),
                       1,
                       float(backoff)};
      if (options_.phrases)
        rule.features[names_.features.size() - 1] =
            names_.labels[source::index(rule.example->source()[0])] == kSpanLabel;
      kept_.push_back(rule);
    }
    rules.clear();
  }

  std::vector<Entry> rules;

 private:
  // Between whole numbers, it is what one expects of a count that is one or the other of them.
  float discounted(float count) const {
    const uint32_t whole = count;
    return count - (discounts_(whole) + (count - whole) * (discounts_(whole + 1) - discounts_(whole)));
  }

  // Ties go by the byte order of the rules' text, as in Travatar.
  void keep_commonest(size_t limit) {
    std::vector<std::tuple<float, std::string, size_t>> ranked;
    for (const Entry& rule : rules)
      ranked.emplace_back(-rule.count, write_target(names_.target_words, rule.example->target()) + " |||",
                          ranked.size());
    std::partial_sort(ranked.begin(), ranked.begin() + limit, ranked.end());
    std::vector<Entry> kept;
    for (size_t i = 0; i < limit; ++i) kept.push_back(rules[std::get<2>(ranked[i])]);
    rules = std::move(kept);
  }

  // Whether the rule copies each verbatim word or really translates it, and makes none up.
  bool is_faithful(const Occurrence& rule) {
    const Vocabulary &source_names = names_.source_words, &target_names = names_.target_words;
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
    const Span<uint32_t> links = rule.links();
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
        std::max(lexicon_.total(LinkCounts::kSource, source), lexicon_.total(LinkCounts::kTarget, target));
    return lexicon_.count(source, target) >= std::max<double>(kEvidence * options_.alignments, 0.02 * most);
  }

  const std::vector<uint32_t>& target_words(const Occurrence& rule) {
    target_words_.clear();
    std::remove_copy_if(rule.target().begin(), rule.target().end(), std::back_inserter(target_words_),
                        target::is_variable);
    return target_words_;
  }

  const TableNames& names_;
  const LinkCounts& lexicon_;
  const ScoringOptions& options_;
  const Discounts& discounts_;
  std::vector<Entry>& kept_;
  std::vector<uint32_t> source_words_, target_words_;
};

void RuleScorer::start(ScoringOptions options) {
  options_ = std::move(options);
  for (const char* name : {"egfp", "fgep", "egfl", "fgel", "lfreq", "w", "p"}) table.names.features.add(name);
  if (options_.word_backoff > 0) table.names.features.add("backoff");
  if (options_.phrases) table.names.features.add(kPhraseFeature);
  std::array<uint64_t, 5> rules_seen{};
  size_t rules = 0;
  for (const HashCounts& part : Span<HashCounts>(&counts[kPairs * kParts], kParts)) {
    rules += part.distinct;
    for (size_t k = 0; k < rules_seen.size(); ++k) rules_seen[k] += part.seen[k];
  }
  prunes_ = rules > options_.prune_above, table.rounds = rules > options_.round_above;
  discounts_ = Discounts(rules_seen);
}

ScoredRules RuleScorer::score(Records records) const {
  struct Key {
    uint64_t source, target;
    const Occurrence* occurrence;
  };
  ScoredRules result{std::move(records), {}};
  std::vector<Key> keys;
  Occurrence::each(result.records, [&](const Occurrence& seen) {
    keys.push_back({seen.source_hash, seen.target_hash, &seen});
  });
  std::sort(keys.begin(), keys.end(), [](const Key& a, const Key& b) {
    return a.source != b.source ? a.source < b.source : a.target < b.target;
  });
  check_interrupt();

  const auto source_key = [](const Key& key) { return key.source; };
  const auto target_key = [](const Key& key) { return key.target; };
  const float once = options_.alignments;
  Selector selector(*this, result.entries);
  for_each_run(keys.begin(), keys.end(), source_key, [&](auto first, auto last) {
    // Wherever this would match, so would the rule inside it, which comes from the same sentence.
    const uint64_t inner = first->occurrence->inner_hash;
    if (prunes_ && last - first <= once && inner != 0 && count(kSources, inner) <= once) return;
    for_each_run(first, last, target_key, [&](auto begin, auto end) {
      selector.rules.push_back({typical(begin, end),
                                (end - begin) / once,
                                (last - first) / once,
                                count(kTargets, begin->target) / once,
                                {}});
    });
    selector.select(options_.targets, false);
  });
  return result;
}

void RuleScorer::add(const ScoredRules& rules) {
  const auto source_key = [](const ScoredRules::Entry& rule) { return rule.example->source_hash; };
  for_each_run(rules.entries.begin(), rules.entries.end(), source_key, [&](auto begin, auto end) {
    const uint32_t* symbols = begin->example->source().begin();
    Fragment source = fragment(symbols);
    while (symbols != begin->example->source().end()) source = table.append(source, fragment(symbols));
    for (auto rule = begin; rule != end; ++rule)
      table.add(source,
                {table.targets.add(rule->example->target()), table.links.add(rule->example->links()),
                 rule->count, rule->source_count, rule->target_count},
                {rule->features.data(), table.names.features.size()});
  });
}

Fragment RuleScorer::fragment(const uint32_t*& symbols) {
  const source::Kind kind = source::kind(*symbols);
  const uint32_t index = source::index(*symbols++);
  if (kind == source::kWord) return Fragment::of(Fragment::kWord, index);
  if (kind == source::kVariable) return Fragment::of(Fragment::kVariable, index);
  const Fragment first = table.append(Fragment::of(Fragment::kLabel, index), fragment(symbols));
  return kind == source::kUnary ? first : table.append(first, fragment(symbols));
}

void RuleScorer::add_backoff() {
  if (options_.word_backoff == 0) return;
  const float once = options_.alignments;
  std::vector<LinkCounts::Entry> entries;
  for (uint32_t id = 0; id < lexicon.size(); ++id) {
    const LinkCounts::Entry entry = lexicon[id];
    // A rare word is not dropped for want of a link.
    if (entry.source != LinkCounts::kNull &&
        (entry.target != LinkCounts::kNull || entry.count >= kEvidence * once))
      entries.push_back(entry);
  }
  std::stable_sort(entries.begin(), entries.end(), [](auto& a, auto& b) { return a.source < b.source; });

  const uint32_t any_tag = source::symbol(source::kUnary, table.names.labels.add(kAnyTag)),
                 only_link = link::of(0, 0);
  ScoredRules result;
  for (const auto& [word, target, count] : entries) {
    const uint32_t side[] = {any_tag, source::symbol(source::kWord, word)};
    const size_t words = target != LinkCounts::kNull;
    Occurrence::append(result.records, word, 0, 0, {side, 2}, {&target, words}, {&only_link, words});
  }
  Selector selector(*this, result.entries);
  auto entry = entries.begin();
  Occurrence::each(result.records, [&](const Occurrence& rule) {
    const auto [word, target, count] = *entry++;
    const float seen = lexicon.total(LinkCounts::kSource, word) + lexicon.unlinked(LinkCounts::kSource, word);
    selector.rules.push_back(
        {&rule, count / once, seen / once, float(lexicon.total(LinkCounts::kTarget, target) / once), {}});
    if (entry == entries.end() || entry->source != word) selector.select(options_.word_backoff, true);
  });
  add(result);
}

}  // namespace f2s
