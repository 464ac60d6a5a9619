// A back-off model, held whole, and what is done with one.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "lm/ngrams.hpp"

namespace f2s {

// Element n - 1 has a value for each n-gram. They are probabilities, and not logarithms.
struct Estimates {
  std::vector<Column<float>> probability;
  std::vector<Column<float>> backoff;  // None for the highest order.
};

struct BackoffModel : Trie, Estimates {};

// Hands the ARPA file to `write`, a piece at a time.
void write_arpa(const BackoffModel& model, const std::function<void(std::string_view)>& write);

// Writes KenLM's trie. Above the unigrams, each value takes `bits` bits, or with 0 is kept whole.
void write_trie(const BackoffModel& model, const std::string& path, int bits);
// Reads a quantised trie, as write_trie gives. Any other file gives nothing.
std::optional<BackoffModel> read_trie(const std::string& path);

// Keeps about `size` n-grams above the unigrams: those whose loss would change the model most (Stolcke 1998).
void prune(BackoffModel& model, size_t size);

}  // namespace f2s
