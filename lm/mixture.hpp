// A Kneser-Ney model of each corpus of a text, and their weighted sum as one back-off model.
//
// All the models are laid over the n-grams of the whole text, so mixing them needs no look-up.
#pragma once

#include <string>
#include <vector>

#include "lm/kneser_ney.hpp"

namespace f2s {

class Mixture {
 public:
  // No corpus may be empty.
  Mixture(LmText text, int order);

  // For each word and each end of a sentence in turn, its probability under each model. Blank lines, and
  // words outside the vocabulary, are left out.
  std::vector<double> probabilities(const std::vector<std::string>& lines) const;

  // It uses up the mixture. The weights, one for each model, must sum to 1.
  BackoffModel mixed(const std::vector<double>& weights);

  std::vector<KneserNeyModel> models;

 private:
  // The back-off of each n-gram of this length.
  Column<float> mix_backoffs(size_t length, const std::vector<double>& weights) const;

  Trie trie_;
};

}  // namespace f2s
