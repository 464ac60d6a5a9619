// What the context model makes of a sentence. f2s/context/network.py defines each part.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

namespace f2s {

struct Context {
  static constexpr int kHidden = 192, kHistory = 3;

  // For each target word: what it adds to the hidden layer from each place in the history, its output vector,
  // and its bias.
  struct Words {
    const float *history, *output, *bias;
    std::shared_ptr<const void> owner;
  };

  std::shared_ptr<const Words> words;
  int size = 0;  // The sentence's places: its ends, and then its words.
  std::vector<float> own, last, dropped;
  std::vector<float> jumps;  // Log probabilities.
  std::vector<float> swaps;  // Summed over all the rows and columns up to each.
  uint64_t number = next_number();

 private:
  static uint64_t next_number() {
    static std::atomic<uint64_t> count;
    return ++count;
  }
};

}  // namespace f2s
