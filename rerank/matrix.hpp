// A layer of a network in 8 bits, for scoring on x86.
//
// Each output's weights have a scale of their own, and each row of inputs has its own range. So a row's
// result does not depend on the others.
#pragma once

#include <cstdint>
#include <vector>

#include "f2s/native/containers.hpp"

namespace f2s {

class EightBitMatrix {
 public:
  // The widest products that this processor has: 0 for none, 1 for AVX2, 2 for AVX-512 with VNNI.
  static int best_level();

  // `weights` has a row for each of `bias`.
  EightBitMatrix(Span<float> weights, Span<float> bias, int level);

  size_t inputs() const { return inputs_; }
  size_t outputs() const { return outputs_; }
  void times(Span<float> states, float* out) const;
  // For each i, the log softmax of output words[i] for the state in rows[i]. `bounds` cut the outputs into
  // classes, from 0 to their number, and each class sums to 1.
  std::vector<float> log_softmax(Span<float> states, Span<int64_t> rows, Span<int64_t> words,
                                 Span<int64_t> bounds) const;

 private:
  struct Rows;
  template <class Unit>
  void multiply(const Rows& states, Span<uint32_t> rows, size_t first, size_t end, float* out,
                size_t stride) const;
  template <class Unit>
  void within_class(const Rows& states, Span<uint64_t> asked, Span<int64_t> words, size_t first, size_t end,
                    float* out) const;

  int level_;
  size_t inputs_, outputs_, quads_;
  struct alignas(64) Line {
    int8_t bytes[16][4];
  };
  std::vector<Line> panels_;  // For each 64 outputs and each 4 inputs, 4 lines.
  std::vector<float> scales_, sums_, bias_;
};

}  // namespace f2s
