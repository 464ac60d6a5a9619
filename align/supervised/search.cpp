#include "align/supervised/search.hpp"

#include <algorithm>
#include <queue>
#include <stdexcept>
#include <tuple>

namespace f2s::supervised {
namespace {

constexpr size_t kMaxPartners = 6;
constexpr float kLowest = -3;  // The least score of a link that is tried.
constexpr float kWidth = 4;    // A hypothesis this far behind its node's best is dropped.

using Cover = std::bitset<kMaxLength>;

// The links of one node's words.
struct Hypothesis {
  float score = 0;
  Features features{};
  int first = kMaxLength, last = -1;  // The span.
  Cover cover;                        // The partners.
  int left = -1, right = -1;          // The children's hypotheses.
  int word = -1;                      // For a node that is one.

  bool is_linked() const { return first <= last; }
};

class LinkSearch {
 public:
  LinkSearch(const Pair& pair, int side, const Grid& scores, const Features& weights, int beam)
      : tree_(pair.sides[side]),
        partners_(pair.sides[!side].size()),
        side_(side),
        scores_(scores),
        weights_(weights),
        beam_(beam),
        constituents_(partners_),
        before_(partners_ + 1) {
    for (const Sentence::Node& node : pair.sides[!side].nodes) constituents_[node.begin].set(node.end - 1);
    for (int at = 0; at < partners_; ++at) (before_[at + 1] = before_[at]).set(at);
  }

  Alignment run() {
    if (tree_.nodes.empty()) return {};
    all_.reserve(tree_.nodes.size() * beam_);
    for (const Sentence::Node& node : tree_.nodes)
      beams_.push_back(node.left < 0 ? link_word(node.begin) : join(beams_[node.left], beams_[node.right]));
    const Hypothesis& best = all_[beams_.back()[0]];
    Alignment alignment{{}, best.features};
    collect(best, alignment);
    std::sort(alignment.links.begin(), alignment.links.end());
    return alignment;
  }

 private:
  using Beam = std::vector<int>;  // Hypotheses, the best first.

  void count(Hypothesis& hypothesis, Feature feature, float times) const {
    hypothesis.features[feature] += times;
    hypothesis.score += weights_[feature] * times;
  }

  // Sorts the hypotheses from `begin` on, which nothing refers to yet, and keeps the best.
  Beam prune(size_t begin) {
    Beam beam;
    for (size_t at = begin; at < all_.size(); ++at) beam.push_back(at);
    std::sort(beam.begin(), beam.end(),
              [&](int a, int b) { return std::pair(-all_[a].score, a) < std::pair(-all_[b].score, b); });
    while (beam.size() > beam_ || all_[beam.back()].score < all_[beam[0]].score - kWidth) beam.pop_back();
    return beam;
  }

  // Tries every subset of the word's best links.
  Beam link_word(int word) {
    std::vector<std::pair<float, int>> options;
    for (int partner = 0; partner < partners_; ++partner)
      if (const float score = side_ ? scores_(partner, word) : scores_(word, partner); score > kLowest)
        options.emplace_back(score, partner);
    std::sort(options.rbegin(), options.rend());
    options.resize(std::min(options.size(), kMaxPartners));
    std::sort(options.begin(), options.end(), [](auto a, auto b) { return a.second < b.second; });

    const size_t begin = all_.size();
    for (unsigned subset = 0; subset < 1u << options.size(); ++subset) {
      Hypothesis& made = all_.emplace_back();
      made.word = word;
      for (size_t k = 0; k < options.size(); ++k) {
        if (!(subset >> k & 1)) continue;
        const auto [score, partner] = options[k];
        made.score += score;
        count(made, kLinks, 1), count(made, kLinkedPartners, 1);
        count(made, kWordGaps, made.is_linked() && partner > made.last + 1);
        made.cover.set(partner), made.first = std::min(made.first, partner), made.last = partner;
      }
      count(made, kLinkedWords, made.is_linked());
    }
    return prune(begin);
  }

  // Takes pairs of hypotheses in order of their summed scores, and then adds what depends on both.
  Beam join(const Beam& left, const Beam& right) {
    using Corner = std::tuple<float, size_t, size_t>;
    std::priority_queue<Corner> queue;
    const auto push = [&](size_t l, size_t r) {
      if (l < left.size() && r < right.size())
        queue.emplace(all_[left[l]].score + all_[right[r]].score, l, r);
    };
    push(0, 0);
    const size_t begin = all_.size();
    while (!queue.empty() && all_.size() < begin + beam_) {
      const auto [score, l, r] = queue.top();
      queue.pop();
      all_.push_back(combine(left[l], right[r]));
      push(l, r + 1);
      if (r == 0) push(l + 1, 0);
    }
    return prune(begin);
  }

  Hypothesis combine(int left, int right) const {
    const Hypothesis &a = all_[left], &b = all_[right];
    Hypothesis made{a.score + b.score,
                    a.features,
                    std::min(a.first, b.first),
                    std::max(a.last, b.last),
                    a.cover | b.cover,
                    left,
                    right};
    for (int feature = 0; feature < kFeatures; ++feature) made.features[feature] += b.features[feature];
    if (!a.is_linked() || !b.is_linked()) return made;

    count(made, kMatches, constituents_[made.first][made.last]);
    count(made, kAdjacent, a.last + 1 == b.first || b.last + 1 == a.first);
    if (a.last < b.first || b.last < a.first) return made;

    count(made, kCrossings, 1);
    count(made, kBlocked, newly_blocked(a, b.cover, {}) + newly_blocked(b, a.cover, {}));
    if (const Cover both = a.cover & b.cover; both.any()) {
      const int shared = both.count();
      count(made, kLinkedPartners, -shared);
      count(made, kPartnerGaps,
            shared - int((edge(a, &Hypothesis::right) & edge(b, &Hypothesis::left)).count()));
    }
    return made;
  }

  // The partners of a node's first word, or of its last.
  const Cover& edge(const Hypothesis& hypothesis, int Hypothesis::*child) const {
    return hypothesis.*child < 0 ? hypothesis.cover : edge(all_[hypothesis.*child], child);
  }

  // The nodes, from this one down, that `added` blocks, and that neither `known` nor their relatives did.
  int newly_blocked(const Hypothesis& node, const Cover& added, const Cover& known) const {
    if (!node.is_linked()) return 0;
    const Cover span = before_[node.last + 1] ^ before_[node.first];
    if ((added & span).none()) return 0;
    const int own = (known & span).none();
    if (node.left < 0) return own;
    const Hypothesis &a = all_[node.left], &b = all_[node.right];
    return own + newly_blocked(a, added, known | b.cover) + newly_blocked(b, added, known | a.cover);
  }

  void collect(const Hypothesis& node, Alignment& alignment) const {
    if (node.left >= 0) return collect(all_[node.left], alignment), collect(all_[node.right], alignment);
    for (int partner = node.first; partner <= node.last; ++partner)
      if (node.cover[partner])
        alignment.links.push_back(side_ ? std::pair(partner, node.word) : std::pair(node.word, partner));
  }

  const Sentence& tree_;
  const int partners_, side_;
  const Grid& scores_;
  const Features& weights_;
  const size_t beam_;
  std::vector<Cover> constituents_;  // For each partner, the last words of the constituents that it starts.
  std::vector<Cover> before_;        // For each place, the partners before it.
  std::vector<Hypothesis> all_;
  std::vector<Beam> beams_;  // For each node so far.
};

}  // namespace

Alignment search(const Pair& pair, int side, const Grid& scores, const Features& weights, int beam) {
  if (scores.rows() != pair.sides[0].size() || scores.columns() != pair.sides[1].size() || beam < 1)
    throw std::invalid_argument("the scores do not fit, or the beam is empty");
  return LinkSearch(pair, side != 0, scores, weights, beam).run();
}

}  // namespace f2s::supervised
