// Sentence pairs as numbers, and the shapes that the aligner's parts pass to each other.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "f2s/text/vocabulary.hpp"

namespace f2s::align {

// Something for the source (side 0) and for the target (side 1).
template <class T>
using Sides = std::array<T, 2>;

using Sentence = std::vector<uint32_t>;
using Pairs = std::vector<Sides<Sentence>>;

struct Corpus {
  // A pair with an empty side, or a side longer than `max_length`, is kept as two empty sentences.
  void add(std::string_view source, std::string_view target, size_t max_length) {
    const Sides<std::vector<std::string_view>> tokens{split_tokens(source), split_tokens(target)};
    Sides<Sentence>& pair = pairs.emplace_back();
    for (const auto& words : tokens)
      if (words.empty() || words.size() > max_length) {
        ++skipped;
        return;
      }
    for (const int side : {0, 1}) {
      pair[side].reserve(tokens[side].size());
      for (const std::string_view word : tokens[side]) pair[side].push_back(vocabulary.add(word));
    }
  }

  Vocabulary vocabulary;  // Of both sides.
  Pairs pairs;
  size_t skipped = 0;
};

// The units of one word, such as its stem or its characters.
class Units {
 public:
  Units() = default;
  explicit Units(const std::vector<uint32_t>& units) : size_(units.size()) {
    if (units.empty() || units.size() > units_.size()) throw std::invalid_argument("a word has 1 to 3 units");
    std::copy(units.begin(), units.end(), units_.begin());
  }
  const uint32_t* begin() const { return units_.data(); }
  const uint32_t* end() const { return begin() + size_; }
  uint32_t size() const { return size_; }

 private:
  std::array<uint32_t, 3> units_;
  uint32_t size_;
};

// A position on each side, and the probability that their words are linked.
struct SoftLink {
  Sides<uint16_t> at;
  float weight;
};
using SoftLinks = std::vector<SoftLink>;

// What an earlier corpus showed of the words, which keep their numbers.
struct Counts {
  struct Link {
    Sides<uint32_t> words;
    float count;
  };
  Sides<std::vector<float>> seen;
  std::vector<Link> links;

  template <class Archive>
  void fields(Archive& archive) {
    archive(seen, links);
  }
};

// Rows of floats. Resetting it keeps its memory.
class Matrix {
 public:
  void reset(size_t rows, size_t columns, float value = 0) {
    rows_ = rows, columns_ = columns;
    values_.assign(rows * columns, value);
  }
  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  float* begin() { return values_.data(); }
  float* end() { return begin() + values_.size(); }
  float* operator[](size_t row) { return values_.data() + row * columns_; }
  const float* operator[](size_t row) const { return values_.data() + row * columns_; }

 private:
  size_t rows_ = 0, columns_ = 0;
  std::vector<float> values_;
};

// One direction's view of a pair: each word of one side chooses a word of the other side, or NULL.
// It holds the scores of those choices before inference, and their posteriors after.
struct Choices {
  Matrix word;  // A row for each word that chooses.
  std::vector<float> null;
};

}  // namespace f2s::align
