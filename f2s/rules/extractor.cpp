#include "f2s/rules/extractor.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "f2s/native/error.hpp"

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
  Fragment fragment;
  int size = 0;       // Minimal rules in it.
  int last_size = 0;  // Those of them in its last part that is a rule itself.
  int words = 0;
  int variables = 0;
  std::array<int, kMaxVariables> nodes{};  // The node at each variable.
};

// Works up the tree, listing each node's cuts from those of its children. A cut at a frontier node is a rule.
class SentenceExtractor {
 public:
  SentenceExtractor(const Forest& tree, Span<uint32_t> source, Span<uint32_t> target, const Links& links,
                    const RuleLimits& limits, RuleCounts& counts)
      : tree_(tree),
        target_(target),
        links_(links),
        limits_(limits),
        counts_(counts),
        spans_(tree.nodes.size()),
        cuts_(tree.nodes.size()),
        links_before_(target.size() + 1),
        first_link_(tree.length + 1),
        target_positions_(target.size()) {
    for (const auto& [i, j] : links) {
      spans_[i].include({j, j + 1, 1});
      ++links_before_[j + 1];
    }
    for (size_t j = 0; j < target.size(); ++j) links_before_[j + 1] += links_before_[j];
    for (int i = 0; i < tree.length; ++i) {
      first_link_[i + 1] = first_link_[i] + spans_[i].links;
      cuts_[i] = {{Fragment::of(Fragment::kWord, source[i]), 0, 0, 1}};
    }
  }

  void extract() {
    for (int node = tree_.length; node <= tree_.root(); ++node) {
      const uint32_t label = counts_.table.names.labels.add(tree_.nodes[node].label);
      const std::vector<int>& tails = tree_.nodes[node].edges[0].tails;
      TargetSpan& span = spans_[node];
      for (int tail : tails) span.include(spans_[tail]);
      // An unlinked target word belongs to the highest rule that it can.
      if (node == tree_.root()) span.begin = 0, span.end = target_.size();
      const bool frontier =
          span.links > 0 && links_before_[span.end] - links_before_[span.begin] == span.links;

      std::vector<Cut> cuts{{Fragment::of(Fragment::kLabel, label)}};
      for (int tail : tails) cuts = extended(cuts, cuts_[tail]);
      if (!frontier) {
        cuts_[node] = std::move(cuts);
        continue;
      }
      cuts_[node] = {{Fragment::of(Fragment::kVariable, label), 0, 0, 0, 1, {node}}};
      for (Cut& cut : cuts) {
        int target_words = span.size();
        for (int i = 0; i < cut.variables; ++i) target_words -= spans_[cut.nodes[i]].size();
        if (target_words > limits_.words) continue;
        count(node, cut);
        cut.last_size = ++cut.size;
        cuts_[node].push_back(cut);
      }
    }
  }

 private:
  std::vector<Cut> extended(const std::vector<Cut>& parents, const std::vector<Cut>& children) {
    std::vector<Cut> cuts;
    for (const Cut& parent : parents) {
      for (const Cut& child : children) {
        if (parent.variables + child.variables > limits_.variables) continue;
        Cut cut = parent;
        cut.words += child.words;
        cut.size += child.size;
        if (child.size > 0) cut.last_size = child.last_size;
        for (int i = 0; i < child.variables; ++i) cut.nodes[cut.variables++] = child.nodes[i];
        // A rule without variables may pass the limit on size with its last part.
        const int size = cut.size - (cut.variables == 0 ? cut.last_size : 0);
        if (cut.words > limits_.words || size >= limits_.compose) continue;
        cut.fragment = counts_.table.append(parent.fragment, child.fragment);
        cuts.push_back(cut);
      }
    }
    return cuts;
  }

  void count(int node, const Cut& cut) {
    const auto variable_at = [&](const auto& spans, int position) {
      int i = 0;
      while (i < cut.variables && spans[cut.nodes[i]].begin != position) ++i;
      return i;
    };
    symbols_.clear();
    for (int j = spans_[node].begin, words = 0; j < spans_[node].end;) {
      if (const int i = variable_at(spans_, j); i < cut.variables) {
        symbols_.push_back(target::variable(i));
        j = spans_[cut.nodes[i]].end;
      } else {
        symbols_.push_back(target_[j]);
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
    counts_.occurrences.push_back(
        {cut.fragment, counts_.table.targets.add(symbols_), counts_.table.links.add(rule_links_)});
  }

  const Forest& tree_;
  Span<uint32_t> target_;
  const Links& links_;
  const RuleLimits& limits_;
  RuleCounts& counts_;
  std::vector<TargetSpan> spans_;
  std::vector<std::vector<Cut>> cuts_;
  std::vector<int> links_before_;      // For each target position.
  std::vector<int> first_link_;        // For each source position.
  std::vector<int> target_positions_;  // Each target word's place among the words of the rule in hand.
  std::vector<uint32_t> symbols_, rule_links_;
};

}  // namespace

void RuleCounts::add(const Forest& forest, std::string_view target_line, Links links,
                     const RuleLimits& limits) {
  const std::vector<std::string_view> target_words = split_tokens(target_line);
  if (links.empty() || forest.length == 0) return;
  for (const auto& [i, j] : links)
    if (i < 0 || i >= forest.length || j < 0 || size_t(j) >= target_words.size())
      throw UserError("the link " + std::to_string(i) + "-" + std::to_string(j) +
                      " is out of range: the pair has " + std::to_string(forest.length) + " source and " +
                      std::to_string(target_words.size()) + " target words, counted from 0");
  std::sort(links.begin(), links.end());
  links.erase(std::unique(links.begin(), links.end()), links.end());

  std::vector<uint32_t> source, target;
  for (int i = 0; i < forest.length; ++i)
    source.push_back(table.names.source_words.add(forest.nodes[i].label));
  for (std::string_view word : target_words) target.push_back(table.names.target_words.add(word));
  lexicon.add(source, target, links);
  SentenceExtractor(binarise(best_tree(forest)), source, target, links, limits, *this).extract();
}

}  // namespace f2s
