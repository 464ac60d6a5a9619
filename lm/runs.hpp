// Runs of words as chart search joins them: each is two numbers, and a join is worked out once.
#pragma once

#include <numeric>
#include <vector>

#include "lm/scorer.hpp"

namespace f2s {

// Numbers the two sides of KenLM's states. One thread uses one, and it only grows.
class Runs {
 public:
  struct Run {
    // A full left side hides from the rest of the run what comes before it.
    bool is_full() const { return left & 1; }
    uint32_t left, right;
  };

  explicit Runs(const LmScorer& lm) : lm_(lm) {}

  Run of(const LmState& state) { return {number(state.left), number(state.right)}; }

  // Sets `run`, and returns the words' score.
  float score(Span<uint32_t> words, Run& run) {
    uint64_t key = 1;
    for (const uint32_t word : words) key = mix(key + word);
    Join& known = joins_[key % kJoins];
    if (known.key != key) {
      LmState state;
      const float score = lm_.score(words, state);
      known = {key, of(state), score};
    }
    run = known.whole;
    return known.score;
  }

  // Puts `next` after `run`, and returns what that adds to the sum of their scores.
  float append(Run& run, Run next) {
    const Run first{run.is_full() ? 1 : run.left, run.right},
        second{next.left, next.is_full() ? 0 : next.right};
    const uint64_t key = mix(pack(first.right, second.left) + mix(pack(first.left + 1, second.right)));
    Join& join = joins_[key % kJoins];
    if (join.key != key) join = work_out(key, run, next);
    run = {run.is_full() ? run.left : join.whole.left, next.is_full() ? next.right : join.whole.right};
    return join.score;
  }

 private:
  static constexpr size_t kJoins = 1 << 15;
  struct Join {
    uint64_t key;
    Run whole;  // Each side counts only if the run on that side is not full.
    float score;
  };

  [[gnu::noinline]] Join work_out(uint64_t key, Run run, Run next) {
    const lm::ngram::Right& before = rights_[run.right];
    const lm::ngram::Left& after = lefts_[next.left / 2];
    if (before.length && after.length && !is_bigram(before.words[0], after.pointers[0]))
      return {key,
              {run.left | 1, next.right},
              std::accumulate(before.backoff, before.backoff + before.length, 0.0f)};
    LmState first{{}, before}, second{after, {}}, whole;
    if (!(first.left.full = run.is_full())) first.left = lefts_[run.left / 2];
    if (!(second.left.full = next.is_full())) second.right = rights_[next.right];
    const float score = lm_.join(first, second, whole);
    return {key, {run.is_full() ? 0 : number(whole.left), next.is_full() ? 0 : number(whole.right)}, score};
  }

  // Most joins make none, and then only back off. There are far fewer pairs of words than of sides.
  bool is_bigram(uint32_t first, uint32_t second) {
    const uint64_t key = pack(first + 1, 2 * second);
    uint64_t& known = bigrams_[mix(key) % kJoins];
    if ((known & ~1ull) != key) known = key + lm_.may_be_bigram(first, second);
    return known & 1;
  }

  uint32_t number(const lm::ngram::Left& left) {
    const uint32_t id = left_keys_.add(mix(left.length ? left.pointers[left.length - 1] : 0) + left.length);
    if (id == lefts_.size()) lefts_.emplace_back(left).full = false;
    return 2 * id + left.full;
  }
  uint32_t number(const lm::ngram::Right& right) {
    uint64_t key = right.length;
    for (const uint32_t word : Span(right.words, right.length)) key = mix(key) + word;
    const uint32_t id = right_keys_.add(key);
    if (id == rights_.size()) rights_.push_back(right);
    return id;
  }

  const LmScorer& lm_;
  KeyIndex left_keys_, right_keys_;
  std::vector<lm::ngram::Left> lefts_;
  std::vector<lm::ngram::Right> rights_;
  std::vector<Join> joins_{kJoins};
  std::vector<uint64_t> bigrams_ = std::vector<uint64_t>(kJoins);
};

}  // namespace f2s
