// Two directional alignment models, trained to agree (after Liang et al. 2006).
#pragma once

#include <functional>
#include <vector>

#include "align/hmm.hpp"
#include "align/lexicon.hpp"

namespace f2s::align {

// What one iteration finds in a run of pairs.
struct Expectation {
  size_t begin = 0;
  std::vector<SoftLinks> links;
  Sides<JumpCounts> jumps;

  template <class Archive>
  void fields(Archive& archive) {
    archive(begin, links, jumps);
  }
};

// What a model has learned, without its pairs.
struct Learned {
  Counts counts;
  Sides<JumpCounts> jumps;
};

// All that training carries forward is each pair's likely links, and the jump models. An iteration finds the
// posteriors of both directions, joins them into new links, and counts those:
//
//   1. start() it.
//   2. For each run of pairs, expect() and then absorb(). Different runs may overlap in time.
//   3. maximise().
class AlignmentModel {
 public:
  // `forms` and `pieces` give the units of each word of the corpus. What was learned `earlier` is added to
  // what these pairs show.
  AlignmentModel(Pairs pairs, Learned earlier, const std::vector<std::vector<uint32_t>>& forms,
                 const std::vector<std::vector<uint32_t>>& pieces, int threads);
  AlignmentModel() = default;

  // An iteration of the HMMs, or else of IBM model 1.
  void start(bool hmm) { hmm_ = hmm, jump_counts_ = earlier_.jumps; }
  Expectation expect(size_t begin, size_t end) const;
  void absorb(const Expectation& found);
  void maximise(int threads);
  Learned learned() const;

  // Calls use(posteriors) for each pair in a range, cut to fit the corpus. Returns the expected jumps.
  Sides<JumpCounts> infer(size_t begin, size_t end,
                          const std::function<void(const Sides<Choices>&)>& use) const;

  // For each pair in a range: the log of how much likelier model 1 finds each side given the other than
  // alone, added up for the two. What the pair itself taught the model is left out.
  std::vector<float> evidence(size_t begin, size_t end) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive(pairs_, earlier_.counts, earlier_.jumps, classes_, pieces_, forms_, jumps_, links_, trained_,
            hmm_);
  }

 private:
  struct Worker;

  void score(size_t n, Worker& worker) const;
  void infer(size_t n, Worker& worker) const;

  Pairs pairs_;
  Learned earlier_;
  Sides<Classes> classes_;  // Of each word.
  TranslationTable pieces_, forms_;
  Sides<JumpModel> jumps_;
  Sides<JumpCounts> jump_counts_;
  std::vector<SoftLinks> links_;
  bool trained_ = false, hmm_ = false;
};

}  // namespace f2s::align
