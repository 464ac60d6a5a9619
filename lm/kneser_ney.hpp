// Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), with the conventions of KenLM's lmplz.
#pragma once

#include <vector>

#include "lm/ngrams.hpp"

namespace f2s {

// Element n - 1 has a value for each n-gram.
struct KneserNeyModel {
  // The counts must not all be 0. An n-gram whose count is 0 gets the probability that backing off gives it.
  KneserNeyModel(const std::vector<Ngrams>& ngrams, Counts counts);

  std::vector<Column<float>> probability;
  std::vector<Column<float>> backoff;  // None for the highest order.
  // The orders whose discounts could not be estimated, and are 0.5, 1 and 1.5.
  std::vector<int> fallback_orders;

 private:
  void add_order(const Ngrams& ngrams, Column<uint32_t> counts);
};

}  // namespace f2s
