// Two directional alignment models, trained to agree (after Liang et al. 2006).
#pragma once

#include <vector>

#include "align/hmm.hpp"
#include "align/lexicon.hpp"

namespace f2s::align {

// All that training carries forward is each pair's likely links, and the jump models. An iteration finds the
// posteriors of both directions, joins them into new links, and counts those.
class Model {
 public:
  // `forms` and `pieces` give the units of each word of the corpus, which must outlive the model.
  Model(const Corpus& corpus, const std::vector<std::vector<uint32_t>>& forms,
        const std::vector<std::vector<uint32_t>>& pieces, int threads);

  // One iteration, of the HMMs or else of IBM model 1.
  void train(bool hmm);

  // Calls use(n, posteriors) for each pair n in a range, from several threads, with the last model trained.
  using Use = std::function<void(size_t, const Sides<Choices>&)>;
  void infer(size_t begin, size_t end, const Use& use) const;

  size_t size() const { return corpus_.pairs.size(); }

 private:
  struct Worker;

  SoftLinks links(size_t n) const;
  void infer(size_t n, Worker& worker) const;
  std::vector<Worker> for_pairs(size_t begin, size_t end, const Use& use) const;

  const Corpus& corpus_;
  int threads_;
  Sides<Classes> classes_;  // Of each word.
  Lexicon pieces_, forms_;
  Sides<JumpModel> jumps_;
  std::vector<SoftLinks> links_;
  bool trained_ = false, hmm_ = false;
};

}  // namespace f2s::align
