// TER (Snover et al. 2006): the edits that turn a hypothesis into a reference, where moving a phrase is one.
//
// The search for moves is greedy. Its limits and its ties are sacreBLEU's, so that the two give one number.
#pragma once

#include "tune/statistics.hpp"

namespace f2s {

class TerStatistics {
 public:
  // The fewest edits to any reference, and the mean length of the references.
  static constexpr int kSize = 2;

  TerStatistics(std::vector<WordNumbers> references, int32_t) : references_(std::move(references)) {}
  void operator()(const WordNumbers& hypothesis, double* statistics) const;

 private:
  std::vector<WordNumbers> references_;
};

}  // namespace f2s
