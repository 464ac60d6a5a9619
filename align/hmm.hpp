// One direction's hidden Markov model (Vogel et al. 1996). The words of one side take turns to choose a
// position on the other side, by a jump from the last position chosen. A word that chooses NULL stays put.
#pragma once

#include <vector>

#include "align/corpus.hpp"

namespace f2s::align {

// Each frequent word has a class of its own. All the others share one, and so do a sentence's ends.
constexpr int kClasses = 256, kRareClass = kClasses - 2, kEdgeClass = kClasses - 1;
using Classes = std::vector<uint8_t>;

// Jump b goes b - kFar places. The first and the last stand for all longer jumps too.
constexpr int kFar = 6, kJumps = 2 * kFar + 1;

// A jump's weight has a factor for the word that it leaves, the word that chose last, and the one choosing.
enum Context { kLeft, kPrevious, kCurrent, kContexts };

template <class T>
using JumpTable = std::array<std::array<std::array<T, kJumps>, kClasses>, kContexts>;

// In fixed point, so that the order of addition does not matter.
struct JumpCounts {
  static constexpr float kOne = 1 << 20;
  void operator+=(const JumpCounts& other);
  JumpTable<int64_t> table{};
};

struct JumpModel {
  JumpModel();  // Favours short jumps.
  explicit JumpModel(const JumpCounts& counts);

  std::array<float, kJumps> base;
  JumpTable<float> factors;  // How much likelier each jump is for one word than for all.
};

// Working space for one thread.
class ForwardBackward {
 public:
  // Turns scores into posteriors, and adds the expected jumps to `counts`.
  void run(const JumpModel& model, const Classes& choosers, const Classes& chosen, Choices& choices,
           JumpCounts& counts);

 private:
  void prepare(const JumpModel& model, const Classes& choosers, const Classes& chosen,
               const Choices& choices);
  void forward();
  void backward(Choices& choices);

  // Position 0 is the start, then come the words, then the end, which one last step must choose.
  int positions_, steps_, width_;
  Matrix leaving_,
      stepping_;     // The weight of jump b from position i at step t is leaving_[b][i] * stepping_[t][b].
  Matrix emission_;  // By step and position.
  std::vector<float> null_, scale_;
  Matrix linked_,
      before_;  // Forward probabilities: of a link at a step, and of the position before the step.
  Matrix work_, leaving_counts_, stepping_counts_;
};

}  // namespace f2s::align
