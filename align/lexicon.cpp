#include "align/lexicon.hpp"

#include <algorithm>

#include "f2s/native/parallel.hpp"

namespace f2s::align {

constexpr float kLeastCount = 0.01f;  // Smaller counts are dropped.
constexpr float kSpeltAlike = 1;      // Added to the count of a unit with itself.
constexpr float kNullSmoothing = 4;   // The weight of the coarser level in a unit's chance of having no link.
constexpr double kLeastUnlinked = 0.05;

// Where all links are equally likely, the weight of each.
static float even_weight(size_t sources, size_t targets) { return 1.0f / std::max(sources, targets); }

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

void TranslationTable::count(const Pairs& pairs, const Counts& earlier, const SoftLinks* links, int threads) {
  rows_ = std::vector<CountRow>(totals_[0].size());
  for (auto& side : totals_)
    for (Totals& totals : side) totals.linked = 0;
  links_ = 0;
  // Each part reads every link and fills its own rows, so sums are taken in one order for any thread count.
  uint32_t parts = 1;
  while (2 * int(parts) <= std::min(threads, 8)) parts *= 2;
  parallel_for(parts, threads, [&](size_t part, int worker) {
    struct Share {
      uint32_t source, target;
      float weight;
    };
    std::vector<Share> waiting;  // While their buckets are fetched.
    const auto share = [&](uint32_t source, uint32_t target, float weight) {
      rows_[source].prefetch(target), waiting.push_back({source, target, weight});
    };
    const auto is_ours = [&](uint32_t source) { return (source & (parts - 1)) == part; };
    const auto add_total = [&](int side, uint32_t unit, float weight) {
      if (part == side % parts) totals_[side][unit].linked += weight;
    };
    double total = 0;
    // A link is shared equally among the pairs of its words' units.
    const auto link = [&](const Units& sources, const Units& targets, float weight) {
      total += weight;
      for (const uint32_t source : sources) add_total(0, source, weight / sources.size());
      for (const uint32_t target : targets) add_total(1, target, weight / targets.size());
      for (const uint32_t source : sources)
        if (is_ours(source))
          for (const uint32_t target : targets)
            share(source, target, weight / (sources.size() * targets.size()));
    };
    const auto add_waiting = [&] {
      for (const auto& [source, target, weight] : waiting) rows_[source].add(target, weight);
      waiting.clear();
    };
    for (const Counts::Link& old : earlier.links)
      link(units_.at(old.words[0]), units_.at(old.words[1]), old.count), add_waiting();
    Sides<Scratch::Side> sides;
    for (size_t n = 0; n < pairs.size(); ++n, add_waiting()) {
      if (worker == 0 && n % 1024 == 0) check_interrupt();
      const Sides<Sentence>& pair = pairs[n];
      if (links) {
        for (const auto& [at, weight] : links[n])
          link(units_[pair[0][at[0]]], units_[pair[1][at[1]]], weight);
      } else if (!pair[0].empty()) {
        const float weight = even_weight(pair[0].size(), pair[1].size());
        total += weight * pair[0].size() * pair[1].size();
        for (const int side : {0, 1}) {
          find_units(pair[side], sides[side]);
          for (size_t a = 0; a < sides[side].units.size(); ++a)
            add_total(side, sides[side].units[a], weight * sides[side].own[a] * pair[1 - side].size());
        }
        for (size_t a = 0; a < sides[0].units.size(); ++a)
          for (size_t b = 0; is_ours(sides[0].units[a]) && b < sides[1].units.size(); ++b)
            share(sides[0].units[a], sides[1].units[b], weight * sides[0].own[a] * sides[1].own[b]);
      }
    }
    if (part == 0) links_ = total;
    for (size_t source = part; source < rows_.size(); source += parts) rows_[source].prune(kLeastCount);
  });
}

void TranslationTable::find_units(const Sentence& sentence, Scratch::Side& local) const {
  local.units.clear(), local.local.clear(), local.own.clear();
  local.begin.assign(1, 0);
  uint64_t present[4] = {};  // A filter, which saves most of the searching.
  for (const uint32_t word : sentence) {
    for (const uint32_t unit : units_[word]) {
      const uint64_t bit = uint64_t(1) << unit % 64;
      const auto end = local.units.end();
      const uint32_t index =
          (present[unit / 64 % 4] & bit ? std::find(local.units.begin(), end, unit) : end) -
          local.units.begin();
      present[unit / 64 % 4] |= bit;
      if (index == local.units.size()) local.units.push_back(unit), local.own.push_back(0);
      local.local.push_back(index);
      local.own[index] += 1.0f / units_[word].size();
    }
    local.begin.push_back(local.local.size());
  }
}

void TranslationTable::gather(const Sentence& sentence, int side, Scratch::Side& local) const {
  find_units(sentence, local);
  local.seen.resize(local.units.size()), local.linked.resize(local.units.size());
  for (size_t a = 0; a < local.units.size(); ++a) {
    const Totals& totals = totals_[side][local.units[a]];
    local.seen[a] = float(totals.seen) - local.own[a], local.linked[a] = totals.linked;
    if (side == 0) __builtin_prefetch(&rows_[local.units[a]]);
  }
}

void TranslationTable::leave_out(const SoftLinks* own, Scratch& scratch) const {
  auto& [source, target] = scratch.sides;
  if (own) {
    for (const auto& [at, weight] : *own) {
      const float share = weight / (source.size(at[0]) * target.size(at[1]));
      for (uint32_t a = source.begin[at[0]]; a < source.begin[at[0] + 1]; ++a)
        for (uint32_t b = target.begin[at[1]]; b < target.begin[at[1] + 1]; ++b) {
          scratch.counts[source.local[a]][target.local[b]] -= share;
          source.linked[source.local[a]] -= share;
          target.linked[target.local[b]] -= share;
        }
    }
  } else {
    const Sides<size_t> words{source.begin.size() - 1, target.begin.size() - 1};
    const float weight = even_weight(words[0], words[1]);
    for (size_t a = 0; a < source.units.size(); ++a)
      for (size_t b = 0; b < target.units.size(); ++b)
        scratch.counts[a][b] -= weight * source.own[a] * target.own[b];
    for (const int side : {0, 1})
      for (size_t a = 0; a < scratch.sides[side].units.size(); ++a)
        scratch.sides[side].linked[a] -= weight * scratch.sides[side].own[a] * words[1 - side];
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

void TranslationTable::refine(const Sides<Sentence>& pair, const SoftLinks* own, Sides<Choices>& scores,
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
