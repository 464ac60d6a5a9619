// Translation probabilities, estimated from the links of all other sentence pairs.
#pragma once

#include <vector>

#include "align/corpus.hpp"
#include "align/count_row.hpp"

namespace f2s::align {

// One level of the lexical model. It sees each word as one or more units, such as its stem or its characters.
// Both directions share its counts. Units that have the same number on both sides are spelt alike.
//
// A score is the probability of a word given its choice, divided by the word's plain probability, so 1 says
// nothing. A pair's own links are left out of the counts that score it: otherwise a rare word would find
// itself a good translation of everything around it.
class TranslationTable {
 public:
  // Working space for one thread.
  struct Scratch {
    struct Side {
      std::vector<uint32_t> units;         // The pair's distinct units.
      std::vector<uint32_t> local, begin;  // Word i has units[local[k]], for k from begin[i] to begin[i + 1].
      std::vector<float> own;              // How often each unit is in this pair.
      std::vector<float> seen, linked;     // Its totals in the other pairs.
      uint32_t size(size_t word) const { return begin[word + 1] - begin[word]; }
    };
    Sides<Side> sides;
    Matrix counts, by_word;
    std::vector<float> rest;
  };

  // `units` has those of each word. `smoothing` is the weight of the coarser level, as a count.
  TranslationTable(const Pairs& pairs, const Counts& earlier, const std::vector<std::vector<uint32_t>>& units,
                   float smoothing);
  TranslationTable() = default;

  // Counts each pair's links afresh. With none given, any link in a pair is as likely as any other.
  void count(const Pairs& pairs, const Counts& earlier, const SoftLinks* links, int threads);

  // Turns the coarser level's scores into this level's. `own` is what was counted for the pair.
  void refine(const Sides<Sentence>& pair, const SoftLinks* own, Sides<Choices>& scores,
              Scratch& scratch) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive(units_, smoothing_, totals_, words_, links_, rows_);
  }

 private:
  struct Totals {
    double seen = 0, linked = 0;
  };

  void find_units(const Sentence& sentence, Scratch::Side& local) const;
  void gather(const Sentence& sentence, int side, Scratch::Side& local) const;
  void look_up(Scratch& scratch) const;
  void leave_out(const SoftLinks* own, Scratch& scratch) const;
  void refine_words(int side, Matrix& scores, Scratch& scratch) const;
  void refine_null(int side, std::vector<float>& scores, const Scratch::Side& local) const;

  std::vector<Units> units_;
  float smoothing_;
  Sides<std::vector<Totals>> totals_;  // For each unit.
  Sides<double> words_{};
  double links_ = 0;
  std::vector<CountRow> rows_;  // For each source unit.
};

}  // namespace f2s::align
