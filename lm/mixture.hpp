// A Kneser-Ney model of each corpus of a text, and their weighted sum as one back-off model.
//
// All the models are laid over the n-grams of the whole text, so mixing them needs no look-up.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "lm/kneser_ney.hpp"

namespace f2s {

class Mixture {
 public:
  // No corpus may be empty. The text must outlive the mixture.
  Mixture(const LmText& text, int order);

  // For each word and each end of a sentence in turn, its probability under each model. Blank lines, and
  // words outside the vocabulary, are left out.
  std::vector<double> probabilities(const std::vector<std::string>& lines) const;

  // Hands the ARPA file to `write`, a piece at a time. The weights, one for each model, must sum to 1.
  void write_arpa(const std::vector<double>& weights,
                  const std::function<void(std::string_view)>& write) const;

  std::vector<KneserNeyModel> models;

 private:
  // The n-gram made of `context`, which has `length` words, and `word`; or Vocabulary::kMissing.
  uint32_t extend(size_t length, uint32_t context, uint32_t word) const;
  // The back-off of each n-gram of this length.
  Column<float> mix_backoffs(size_t length, const std::vector<double>& weights) const;

  const LmText& text_;
  std::vector<Ngrams> ngrams_;
};

}  // namespace f2s
