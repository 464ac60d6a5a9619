// Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), with the conventions of KenLM's lmplz.
#pragma once

#include <vector>

#include "lm/backoff.hpp"

namespace f2s {

struct KneserNeyModel : Estimates {
  // The counts must not all be 0. An n-gram whose count is 0 gets the probability that backing off gives it.
  KneserNeyModel(const Trie& trie, Counts counts);

  // The orders whose discounts could not be estimated, and are 0.5, 1 and 1.5.
  std::vector<int> fallback_orders;

 private:
  void add_order(const Ngrams& ngrams, Column<uint32_t> counts);
};

}  // namespace f2s
