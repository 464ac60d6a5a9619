#include "f2s/rules/extractor.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

// The target words from a node's first link to its last.
struct TargetSpan {
  int begin = INT_MAX, end = 0;
  int links = 0;  // How many links the node has.

  int size() const { return end - begin; }
  void include(const TargetSpan& other) {
    begin = std::min(begin, other.begin), end = std::max(end, other.end), links += other.links;
  }
};

// One way to cut the tree below a node.
struct Cut {
  uint64_t hash;
  int size = 0;       // Minimal rules in it.
  int last_size = 0;  // Those of them in its last part that is a rule itself.
  int words = 0;
  int variables = 0;
  std::array<int, kMaxVariables> nodes{};  // The node at each variable.
  int inner_size = 0;                      // Of its largest part that is a rule itself.
  uint64_t inner_hash = 0;
};

// Works up the tree, listing each node's cuts from those of its children. A cut at a frontier node is a rule.
class SentenceExtractor {
 public:
  SentenceExtractor(const Forest& tree, const AlignedPair& pair, const RuleLimits& limits, RuleShard& shard)
      : tree_(tree),
        target_(pair.target),
        links_(pair.links),
        is_first_(pair.is_first),
        limits_(limits),
        shard_(shard),
        spans_(tree.nodes.size()),
        places_(tree.nodes.size()),
        links_before_(target_.size() + 1),
        first_link_(tree.length + 1),
        target_positions_(target_.size()) {
    cuts_.reserve(8 * tree.nodes.size());
    for (const auto& [i, j] : links_) {
      spans_[i].include({j, j + 1, 1});
      ++links_before_[j + 1];
    }
    for (size_t j = 0; j < target_.size(); ++j) links_before_[j + 1] += links_before_[j];
    for (int i = 0; i < tree.length; ++i) {
      first_link_[i + 1] = first_link_[i] + spans_[i].links;
      cuts_.push_back({chained(source::kWord, hash_of(tree.nodes[i].label)), 0, 0, 1});
      places_[i].first_cut = i, places_[i].end_cut = i + 1;
    }
    for (uint32_t word : target_) target_hashes_.push_back(hash_of(shard.names.target_words[word]));
    lay_out(pair.source);
  }

  void extract() {
    for (int node = tree_.length; node <= tree_.root(); ++node) {
      const uint64_t label = hash_of(tree_.nodes[node].label);
      const std::vector<int>& tails = tree_.nodes[node].edges[0].tails;
      TargetSpan& span = spans_[node];
      for (int tail : tails) span.include(spans_[tail]);
      // An unlinked target word belongs to the highest rule that it can.
      if (node == tree_.root()) span.begin = 0, span.end = target_.size();
      const bool frontier =
          span.links > 0 && links_before_[span.end] - links_before_[span.begin] == span.links;

      own_.assign(1, {chained(source::kUnary, label)});
      for (int tail : tails) extend(places_[tail]);
      places_[node].first_cut = cuts_.size();
      if (frontier) cuts_.push_back({chained(source::kVariable, label), 0, 0, 0, 1, {node}});
      for (Cut& cut : own_) {
        if (frontier) {
          int target_words = span.size();
          for (int i = 0; i < cut.variables; ++i) target_words -= spans_[cut.nodes[i]].size();
          if (target_words > limits_.words) continue;
          record(node, cut);
          cut.inner_size = cut.last_size = ++cut.size, cut.inner_hash = cut.hash;
        }
        cuts_.push_back(cut);
      }
      places_[node].end_cut = cuts_.size();
    }
  }

 private:
  // A node's run of preorder_, and its run of cuts_.
  struct Place {
    int begin = 0, size = 1;
    size_t first_cut = 0, end_cut = 0;
  };

  // Writes the tree in preorder, where each subtree is one run.
  void lay_out(Span<uint32_t> words) {
    for (int node = 0; node <= tree_.root(); ++node)
      if (!tree_.is_word(node))
        for (int tail : tree_.nodes[node].edges[0].tails) places_[node].size += places_[tail].size;
    preorder_.resize(places_.back().size);
    for (int node = tree_.root(); node >= tree_.length; --node) {
      const std::vector<int>& tails = tree_.nodes[node].edges[0].tails;
      const uint32_t label = shard_.names.labels.add(tree_.nodes[node].label);
      int at = places_[node].begin;
      preorder_[at++] = source::symbol(tails.size() == 1 ? source::kUnary : source::kBinary, label);
      for (int tail : tails) places_[tail].begin = std::exchange(at, at + places_[tail].size);
    }
    for (int i = 0; i < tree_.length; ++i)
      preorder_[places_[i].begin] = source::symbol(source::kWord, words[i]);
  }

  // Appends each of a child's cuts to each of own_.
  void extend(const Place& tail) {
    parents_.swap(own_), own_.clear();
    for (const Cut& parent : parents_) {
      for (const Cut& child : Span<Cut>(cuts_.data() + tail.first_cut, tail.end_cut - tail.first_cut)) {
        if (parent.variables + child.variables > limits_.variables) continue;
        Cut cut = parent;
        cut.words += child.words;
        cut.size += child.size;
        if (child.size > 0) cut.last_size = child.last_size;
        for (int i = 0; i < child.variables; ++i) cut.nodes[cut.variables++] = child.nodes[i];
        // A rule without variables may pass the limit on size with its last part.
        const int size = cut.size - (cut.variables == 0 ? cut.last_size : 0);
        if (cut.words > limits_.words || size >= limits_.compose) continue;
        if (child.inner_size > cut.inner_size)
          cut.inner_size = child.inner_size, cut.inner_hash = child.inner_hash;
        cut.hash = chained(parent.hash, child.hash);
        own_.push_back(cut);
      }
    }
  }

  void record(int node, const Cut& cut) {
    const auto variable_at = [&](const auto& spans, int position) {
      int i = 0;
      while (i < cut.variables && spans[cut.nodes[i]].begin != position) ++i;
      return i;
    };
    source_.clear();
    auto from = preorder_.begin() + places_[node].begin;
    for (int i = 0; i < cut.variables; ++i) {
      const auto variable = preorder_.begin() + places_[cut.nodes[i]].begin;
      source_.insert(source_.end(), from, variable);
      source_.push_back(source::symbol(source::kVariable, source::index(*variable)));
      from = variable + places_[cut.nodes[i]].size;
    }
    source_.insert(source_.end(), from, preorder_.begin() + places_[node].begin + places_[node].size);

    symbols_.clear();
    uint64_t target_hash = 1;
    for (int j = spans_[node].begin, words = 0; j < spans_[node].end;) {
      if (const int i = variable_at(spans_, j); i < cut.variables) {
        symbols_.push_back(target::variable(i));
        target_hash = chained(target_hash, i);
        j = spans_[cut.nodes[i]].end;
      } else {
        symbols_.push_back(target_[j]);
        target_hash = chained(target_hash, target_hashes_[j]);
        target_positions_[j++] = words++;
      }
    }
    rule_links_.clear();
    for (int at = tree_.nodes[node].begin, words = 0; at < tree_.nodes[node].end;) {
      if (const int i = variable_at(tree_.nodes, at); i < cut.variables) {
        at = tree_.nodes[cut.nodes[i]].end;
      } else {
        for (int k = first_link_[at]; k < first_link_[at + 1]; ++k)
          rule_links_.push_back(link::of(words, target_positions_[links_[k].second]));
        ++at, ++words;
      }
    }
    shard_.record(cut.hash, target_hash, cut.inner_hash, source_, symbols_, rule_links_, is_first_);
  }

  const Forest& tree_;
  Span<uint32_t> target_;
  const Links& links_;
  const bool is_first_;
  const RuleLimits& limits_;
  RuleShard& shard_;
  std::vector<TargetSpan> spans_;
  std::vector<Cut> cuts_, own_, parents_;
  std::vector<Place> places_;
  std::vector<int> links_before_;      // For each target position.
  std::vector<int> first_link_;        // For each source position.
  std::vector<int> target_positions_;  // Each target word's place among the words of the rule in hand.
  std::vector<uint64_t> target_hashes_;
  std::vector<uint32_t> preorder_, source_, symbols_, rule_links_;
};

std::vector<uint32_t> add_words(Vocabulary& all, const Vocabulary& own) {
  std::vector<uint32_t> numbers;
  for (uint32_t id = 0; id < own.size(); ++id) numbers.push_back(all.add(own[id]));
  return numbers;
}

}  // namespace

void RuleShard::add(const Forest& tree, std::string_view target_line, Links links, bool is_first,
                    const RuleLimits& limits) {
  check_interrupt();
  const std::vector<std::string_view> target_words = split_tokens(target_line);
  if (links.empty() || tree.length == 0) return;
  check_range(links, tree.length, target_words.size());
  std::sort(links.begin(), links.end());
  links.erase(std::unique(links.begin(), links.end()), links.end());

  AlignedPair pair{{}, {}, std::move(links), is_first};
  for (int i = 0; i < tree.length; ++i) pair.source.push_back(names.source_words.add(tree.nodes[i].label));
  for (std::string_view word : target_words) pair.target.push_back(names.target_words.add(word));
  lexicon.add(pair.source, pair.target, pair.links);
  if (limits.spans || limits.phrases) extract_spans(pair, limits, *this);
  if (!limits.spans) SentenceExtractor(tree, pair, limits, *this).extract();
}

void RuleShard::record(uint64_t source_hash, uint64_t target_hash, uint64_t inner_hash, Span<uint32_t> source,
                       Span<uint32_t> target, Span<uint32_t> links, bool is_first) {
  Occurrence::append(records[part_of(source_hash)], source_hash, target_hash, inner_hash, source, target,
                     links);
  const uint64_t own[kTallies] = {source_hash, target_hash, chained(source_hash, target_hash)};
  for (const Tally tally : {kSources, kTargets, kPairs})
    if (tally != kPairs || is_first) hashes[part_of(tally, own[tally])].push_back(own[tally]);
}

void RuleShard::renumber(TableNames& all_names, LinkCounts& whole_lexicon) {
  const std::vector<uint32_t> labels = add_words(all_names.labels, names.labels),
                              source_words = add_words(all_names.source_words, names.source_words),
                              target_words = add_words(all_names.target_words, names.target_words);
  whole_lexicon.merge(lexicon, source_words, target_words);
  const uint32_t* const by_kind[] = {labels.data(), labels.data(), labels.data(), source_words.data()};
  for (Records& part : records)
    Occurrence::each(part, [&](const Occurrence& seen) {
      uint32_t* at = &part[seen.source().begin() - part.data()];
      for (const uint32_t old : seen.source())
        *at++ = source::symbol(source::kind(old), by_kind[source::kind(old)][source::index(old)]);
      for (const uint32_t old : seen.target()) *at++ = target::is_variable(old) ? old : target_words[old];
    });
}

}  // namespace f2s
