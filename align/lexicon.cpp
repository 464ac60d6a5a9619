#include "align/lexicon.hpp"

#include <algorithm>

#include "f2s/native/parallel.hpp"

namespace f2s::align {

constexpr float kLeastCount = 0.01f;  // Smaller counts are dropped.
constexpr float kSpeltAlike = 1;      // Added to the count of a unit with itself.
constexpr float kNullSmoothing = 4;   // The weight of the coarser level in a unit's chance of having no link.
constexpr double kLeastUnlinked = 0.05;

// A link is shared equally among the pairs of its words' units.
template <class Visit>
static void for_unit_pairs(const Sides<std::vector<Units>>& words, const SoftLinks& links, Visit visit) {
  for (const auto& [at, weight] : links) {
    const Units &sources = words[0][at[0]], &targets = words[1][at[1]];
    const float share = weight / (sources.size() * targets.size());
    for (const uint32_t source : sources)
      for (const uint32_t target : targets) visit(source, target, share);
  }
}

TranslationTable::TranslationTable(const Pairs& pairs, const Counts& earlier,
                                   const std::vector<std::vector<uint32_t>>& units, float smoothing)
    : units_(units.begin(), units.end()), smoothing_(smoothing) {
  size_t size = 0;
  for (const auto& word : units_)
    size = std::max<size_t>(size, *std::max_element(word.begin(), word.end()) + 1);
  for (const int side : {0, 1}) {
    totals_[side].resize(size);
    const auto see = [&](uint32_t word, double count) {
      words_[side] += count;
      for (const uint32_t unit : units_.at(word)) totals_[side][unit].seen += count / units_[word].size();
    };
    for (size_t word = 0; word < earlier.seen[side].size(); ++word) see(word, earlier.seen[side][word]);
    for (const Sides<Sentence>& pair : pairs)
      for (const uint32_t word : pair[side]) see(word, 1);
  }
}

void TranslationTable::count(const Pairs& pairs, const Counts& earlier,
                             const std::function<SoftLinks(size_t)>& links, int threads) {
  rows_ = std::vector<CountRow>(totals_[0].size());
  for (auto& side : totals_)
    for (Totals& totals : side) totals.linked = 0;
  links_ = 0;
  // Each part reads every link and fills its own rows, so sums are taken in one order for any thread count.
  uint32_t parts = 1;
  while (2 * int(parts) <= std::min(threads, 8)) parts *= 2;
  parallel_for(parts, threads, [&](size_t part, int worker) {
    const auto is_ours = [&](uint32_t source) { return (source & (parts - 1)) == part; };
    Sides<std::vector<Units>> words;
    const auto add = [&](const SoftLinks& own) {
      for_unit_pairs(words, own, [&](uint32_t source, uint32_t target, float) {
        if (is_ours(source)) rows_[source].prefetch(target);
      });
      for_unit_pairs(words, own, [&](uint32_t source, uint32_t target, float share) {
        if (is_ours(source)) rows_[source].add(target, share);
      });
      if (part == 0) add_totals(words, own);
    };
    SoftLinks one(1);
    for (const Counts::Link& link : earlier.links) {
      for (const int side : {0, 1}) words[side].assign(1, units_.at(link.words[side]));
      one[0].weight = link.count, add(one);
    }
    for (size_t n = 0; n < pairs.size(); ++n) {
      if (worker == 0 && n % 1024 == 0) check_interrupt();
      for (const int side : {0, 1}) {
        words[side].clear();
        for (const uint32_t word : pairs[n][side]) words[side].push_back(units_[word]);
      }
      add(links(n));
    }
    for (size_t source = part; source < rows_.size(); source += parts) rows_[source].prune(kLeastCount);
  });
}

void TranslationTable::add_totals(const Sides<std::vector<Units>>& words, const SoftLinks& links) {
  for (const auto& [at, weight] : links) {
    links_ += weight;
    for (const int side : {0, 1})
      for (const uint32_t unit : words[side][at[side]])
        totals_[side][unit].linked += weight / words[side][at[side]].size();
  }
}

void TranslationTable::gather(const Sentence& sentence, int side, Scratch::Side& local) const {
  for (const uint32_t word : sentence) {
    __builtin_prefetch(&totals_[side][*units_[word].begin()]);
    if (side == 0) __builtin_prefetch(&rows_[*units_[word].begin()]);
  }
  local.units.clear(), local.local.clear(), local.seen.clear(), local.linked.clear();
  local.begin.assign(1, 0);
  for (const uint32_t word : sentence) {
    for (const uint32_t unit : units_[word]) {
      const uint32_t index = std::find(local.units.begin(), local.units.end(), unit) - local.units.begin();
      if (index == local.units.size()) {
        local.units.push_back(unit);
        local.seen.push_back(totals_[side][unit].seen);
        local.linked.push_back(totals_[side][unit].linked);
      }
      local.local.push_back(index);
      local.seen[index] -= 1.0f / units_[word].size();
    }
    local.begin.push_back(local.local.size());
  }
}

void TranslationTable::leave_out(const SoftLinks& own, Scratch& scratch) const {
  auto& [source, target] = scratch.sides;
  for (const auto& [at, weight] : own) {
    const float share = weight / (source.size(at[0]) * target.size(at[1]));
    for (uint32_t a = source.begin[at[0]]; a < source.begin[at[0] + 1]; ++a)
      for (uint32_t b = target.begin[at[1]]; b < target.begin[at[1] + 1]; ++b) {
        scratch.counts[source.local[a]][target.local[b]] -= share;
        source.linked[source.local[a]] -= share;
        target.linked[target.local[b]] -= share;
      }
  }
  // A count that was dropped is now below 0.
  for (float& count : scratch.counts) count = count > 0 ? count : 0;
}

void TranslationTable::look_up(Scratch& scratch) const {
  const std::vector<uint32_t>&sources = scratch.sides[0].units, &targets = scratch.sides[1].units;
  for (const uint32_t source : sources)
    for (const uint32_t target : targets) rows_[source].prefetch(target);
  scratch.counts.reset(sources.size(), targets.size());
  for (size_t a = 0; a < sources.size(); ++a) {
    const CountRow& row = rows_[sources[a]];
    for (size_t b = 0; b < targets.size(); ++b)
      scratch.counts[a][b] = row[targets[b]] + (sources[a] == targets[b] ? kSpeltAlike : 0);
  }
}

void TranslationTable::refine_words(int side, Matrix& scores, Scratch& scratch) const {
  const Scratch::Side &chooser = scratch.sides[side], &chosen = scratch.sides[1 - side];
  const size_t choices = scores.columns(), units = chooser.units.size();
  const size_t row = scratch.counts.columns(), chooser_step = side == 0 ? row : 1,
               chosen_step = side == 0 ? 1 : row;
  // The probability of each unit of this side given each word of the other, and what is left for smoothing.
  scratch.by_word.reset(units, choices);
  scratch.rest.assign(choices, 0);
  for (size_t j = 0; j < choices; ++j) {
    for (uint32_t k = chosen.begin[j]; k < chosen.begin[j + 1]; ++k) {
      const float scale = 1 / ((chosen.linked[chosen.local[k]] + smoothing_) * chosen.size(j));
      const float* count = scratch.counts[0] + chosen.local[k] * chosen_step;
      for (size_t a = 0; a < units; ++a) scratch.by_word[a][j] += scale * count[a * chooser_step];
      scratch.rest[j] += scale * smoothing_;
    }
  }
  for (size_t i = 0; i < scores.rows(); ++i) {
    float* score = scores[i];
    for (size_t j = 0; j < choices; ++j) score[j] *= scratch.rest[j];
    for (uint32_t k = chooser.begin[i]; k < chooser.begin[i + 1]; ++k) {
      const uint32_t a = chooser.local[k];
      const float scale = words_[side] / (totals_[side][chooser.units[a]].seen * chooser.size(i));
      for (size_t j = 0; j < choices; ++j) score[j] += scale * scratch.by_word[a][j];
    }
  }
}

void TranslationTable::refine_null(int side, std::vector<float>& scores, const Scratch::Side& local) const {
  const float usually_unlinked = std::max(1 - links_ / words_[side], kLeastUnlinked);
  for (size_t i = 0; i < scores.size(); ++i) {
    float total = 0;
    for (uint32_t k = local.begin[i]; k < local.begin[i + 1]; ++k) {
      const float seen = local.seen[local.local[k]],
                  unlinked = std::max(seen - local.linked[local.local[k]], 0.0f);
      total += (unlinked / usually_unlinked + kNullSmoothing * scores[i]) / (seen + kNullSmoothing);
    }
    scores[i] = total / local.size(i);
  }
}

void TranslationTable::refine(const Sides<Sentence>& pair, const SoftLinks& own, Sides<Choices>& scores,
                              Scratch& scratch) const {
  for (const int side : {0, 1}) gather(pair[side], side, scratch.sides[side]);
  look_up(scratch);
  leave_out(own, scratch);
  for (const int side : {0, 1}) {
    refine_words(side, scores[side].word, scratch);
    refine_null(side, scores[side].null, scratch.sides[side]);
  }
}

}  // namespace f2s::align
