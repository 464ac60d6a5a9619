#include "align/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "f2s/native/containers.hpp"
#include "f2s/native/parallel.hpp"

namespace f2s::align {
namespace {

constexpr float kPieceSmoothing = 10, kFormSmoothing = 15;
constexpr float kNullOdds = 0.25f;                               // Of NULL against all words, in model 1.
constexpr float kLeastIbm1Link = 0.055f, kLeastHmmLink = 0.02f;  // Weaker links are not kept.

constexpr float kLeastLearned = 0.3f;

// Classes stay as they were `earlier`, since its jumps go by them.
Classes frequency_classes(const Pairs& pairs, const Learned& earlier,
                          const std::vector<std::vector<uint32_t>>& forms, int side) {
  std::vector<size_t> counts(forms.size());
  const std::vector<float>& seen = earlier.counts.seen[side];
  for (size_t word = 0; word < seen.size(); ++word) counts.at(forms.at(word).at(0)) += seen[word];
  if (seen.empty())
    for (const Sides<Sentence>& pair : pairs)
      for (const uint32_t word : pair[side]) ++counts.at(forms.at(word).at(0));
  std::vector<uint32_t> ranked(counts.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::stable_sort(ranked.begin(), ranked.end(),
                   [&](uint32_t a, uint32_t b) { return counts[a] > counts[b]; });
  Classes of_form(counts.size(), kRareClass), of_word;
  for (size_t rank = 0; rank < std::min<size_t>(kRareClass, ranked.size()); ++rank)
    of_form[ranked[rank]] = rank;
  for (const auto& form : forms) of_word.push_back(of_form[form[0]]);
  return of_word;
}

// Turns scores into the posteriors of IBM model 1.
void choose_independently(Choices& choices) {
  const size_t size = choices.word.columns();
  for (size_t i = 0; i < choices.null.size(); ++i) {
    float* row = choices.word[i];
    const float null = choices.null[i] * size * kNullOdds, scale = 1 / std::accumulate(row, row + size, null);
    for (size_t j = 0; j < size; ++j) row[j] *= scale;
    choices.null[i] = null * scale;
  }
}

// Pure agreement, the product of the two posteriors, would starve every link of several words to one, which
// only one direction can hold. So the HMMs take the mean of the product and the average. Model 1's posteriors
// are so diffuse that the product would count next to nothing: it takes the product's root.
SoftLinks agreed_links(const Sides<Choices>& posteriors, bool hmm) {
  thread_local SoftLinks links;
  links.clear();
  for (uint16_t i = 0; i < posteriors[0].word.rows(); ++i)
    for (uint16_t j = 0; j < posteriors[1].word.rows(); ++j) {
      const float a = posteriors[0].word[i][j], b = posteriors[1].word[j][i];
      const float weight = hmm ? a * b / 2 + (a + b) / 4 : a * b;
      if (weight >= (hmm ? kLeastHmmLink : kLeastIbm1Link * kLeastIbm1Link))
        links.push_back({{i, j}, hmm ? weight : std::sqrt(weight)});
    }
  return {links.begin(), links.end()};  // With no spare room.
}

// Raises the lexical scores to the power 3/4, which gives the jumps more say.
void soften(Choices& choices) {
  for (float& score : choices.word) score = std::sqrt(score * std::sqrt(score));
}

}  // namespace

struct AlignmentModel::Worker {
  TranslationTable::Scratch scratch;
  ForwardBackward forward_backward;
  Sides<Classes> classes;
  Sides<Choices> choices;
  Sides<JumpCounts> counts;
};

AlignmentModel::AlignmentModel(Pairs pairs, Learned earlier, const std::vector<std::vector<uint32_t>>& forms,
                               const std::vector<std::vector<uint32_t>>& pieces, int threads)
    : pairs_(std::move(pairs)),
      earlier_(std::move(earlier)),
      classes_{frequency_classes(pairs_, earlier_, forms, 0), frequency_classes(pairs_, earlier_, forms, 1)},
      pieces_(pairs_, earlier_.counts, pieces, kPieceSmoothing),
      forms_(pairs_, earlier_.counts, forms, kFormSmoothing),
      links_(pairs_.size()) {
  pieces_.count(pairs_, earlier_.counts, nullptr, threads);  // At first there are too many links for words.
}

void AlignmentModel::score(size_t n, Worker& worker) const {
  const Sides<Sentence>& pair = pairs_[n];
  for (const int side : {0, 1}) {
    worker.choices[side].word.reset(pair[side].size(), pair[1 - side].size(), 1);
    worker.choices[side].null.assign(pair[side].size(), 1);
    worker.classes[side].clear();
    for (const uint32_t word : pair[side]) worker.classes[side].push_back(classes_[side][word]);
  }
  if (pair[0].empty()) return;
  const SoftLinks* own = trained_ ? &links_[n] : nullptr;
  pieces_.refine(pair, own, worker.choices, worker.scratch);
  if (trained_) forms_.refine(pair, own, worker.choices, worker.scratch);
}

void AlignmentModel::infer(size_t n, Worker& worker) const {
  score(n, worker);
  if (pairs_[n][0].empty()) return;
  for (const int side : {0, 1}) {
    if (hmm_) {
      soften(worker.choices[side]);
      worker.forward_backward.run(jumps_[side], worker.classes[side], worker.classes[1 - side],
                                  worker.choices[side], worker.counts[side]);
    } else {
      choose_independently(worker.choices[side]);
    }
  }
}

Sides<JumpCounts> AlignmentModel::infer(size_t begin, size_t end,
                                        const std::function<void(const Sides<Choices>&)>& use) const {
  Worker worker;
  for (size_t n = begin; n < std::min(end, pairs_.size()); ++n) {
    check_interrupt();
    infer(n, worker);
    use(worker.choices);
  }
  return worker.counts;
}

std::vector<float> AlignmentModel::evidence(size_t begin, size_t end) const {
  Worker worker;
  std::vector<float> found;
  for (size_t n = begin; n < std::min(end, pairs_.size()); ++n) {
    check_interrupt();
    score(n, worker);
    float& total = found.emplace_back();
    for (const Choices& choices : worker.choices) {
      const size_t size = choices.word.columns();
      for (size_t i = 0; i < choices.null.size(); ++i) {
        const float mean = std::accumulate(choices.word[i], choices.word[i] + size, 0.0f) / size;
        total += std::log((mean + kNullOdds * choices.null[i]) / (1 + kNullOdds));
      }
    }
  }
  return found;
}

Expectation AlignmentModel::expect(size_t begin, size_t end) const {
  Expectation found{begin};
  found.jumps = infer(begin, end, [&](const Sides<Choices>& posteriors) {
    found.links.push_back(agreed_links(posteriors, hmm_));
  });
  return found;
}

void AlignmentModel::absorb(const Expectation& found) {
  for (size_t i = 0; i < found.links.size(); ++i) links_.at(found.begin + i) = SoftLinks(found.links[i]);
  for (const int side : {0, 1}) jump_counts_[side] += found.jumps[side];
}

void AlignmentModel::maximise(int threads) {
  trained_ = true;
  for (TranslationTable* lexicon : {&pieces_, &forms_})
    lexicon->count(pairs_, earlier_.counts, links_.data(), threads);
  if (hmm_) jumps_ = {JumpModel(jump_counts_[0]), JumpModel(jump_counts_[1])};
}

Learned AlignmentModel::learned() const {
  Learned found{{}, jump_counts_};
  Counts& counts = found.counts;
  for (auto& seen : counts.seen) seen.resize(classes_[0].size());
  KeyIndex keys;
  for (size_t n = 0; n < pairs_.size(); ++n) {
    if (n % 1024 == 0) check_interrupt();
    for (const int side : {0, 1})
      for (const uint32_t word : pairs_[n][side]) ++counts.seen[side][word];
    for (const auto& [at, weight] : links_[n]) {
      if (weight < kLeastLearned / 3) continue;
      const Sides<uint32_t> words{pairs_[n][0][at[0]], pairs_[n][1][at[1]]};
      const uint32_t id = keys.add(pack(words[0], words[1]));
      if (id == counts.links.size()) counts.links.push_back({words, 0});
      counts.links[id].count += weight;
    }
  }
  const auto is_slight = [](const Counts::Link& link) { return link.count < kLeastLearned; };
  counts.links.erase(std::remove_if(counts.links.begin(), counts.links.end(), is_slight), counts.links.end());
  return found;
}

}  // namespace f2s::align
