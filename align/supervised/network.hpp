// The probability of one link: a small network with two hidden layers.
#pragma once

#include "align/supervised/features.hpp"
#include "f2s/native/containers.hpp"

namespace f2s::supervised {

struct Training {
  int epochs;
  float rate;     // Falls to 0 in a straight line.
  float dropout;  // The chance that a key is hidden from one step.
  int min_pairs;  // A key that fewer sentence pairs have gets no weights.
  uint64_t seed;
};

// The candidates of one sentence pair, and whether each is a gold link.
struct TrainingSample {
  std::vector<Candidate> candidates;
  std::vector<bool> gold;
};

class Network {
 public:
  // Refuses weights that do not fit the keys.
  Network(const std::vector<uint64_t>& keys, std::vector<float> weights);

  // Stochastic gradient descent on the log loss, in one thread.
  static Network train(const std::vector<const TrainingSample*>& samples, const Training& training);

  float probability(const Candidate& candidate) const;
  std::vector<uint64_t> keys() const;
  const std::vector<float>& weights() const { return weights_; }

 private:
  KeyIndex keys_;
  std::vector<float> weights_;
};

}  // namespace f2s::supervised
