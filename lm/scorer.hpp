// KenLM's queries, as chart search needs them: score a run of words, then join runs end to end.
//
// Scores are log10. A run's first words are scored with what context the run has, and joining corrects them.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "f2s/native/containers.hpp"
#include "lm/state.hh"

namespace f2s {

using LmState = lm::ngram::ChartState;

class LmScorer {
 public:
  static constexpr uint32_t kUnknown = 0;

  // Opens an ARPA file or any kind of KenLM binary.
  static std::unique_ptr<LmScorer> load(const std::string& path);
  virtual ~LmScorer() = default;

  virtual uint32_t index(std::string_view word) const = 0;
  virtual float score(Span<uint32_t> words, LmState& state) const = 0;
  // Returns what joining adds to the sum of the runs' scores.
  virtual float join(const LmState& first, const LmState& second, LmState& whole) const = 0;
  // If not, a run that starts with the second word gains only back-offs after one that ends with the first.
  virtual bool may_be_bigram(uint32_t first, uint32_t second) const = 0;

  // The two runs that stand around a sentence.
  LmState begin_state, end_state;
  float end_score;
};

}  // namespace f2s
