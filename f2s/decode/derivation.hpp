// What the steps of a chart write and score, and the translations that are made of them.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "f2s/decode/search.hpp"

namespace f2s {

// A derivation, as the numbers of its steps in the chart: each before those that fill its variables, and
// those in the order of the target.
using Path = std::vector<uint32_t>;

// One sentence's translations, as f2s.decode.nbest.NBestList holds them.
struct Translations {
  std::vector<std::string> words;
  std::vector<int32_t> tokens;
  std::vector<int64_t> offsets{0};
  std::vector<double> features;
  std::vector<double> scores;  // As search added them up.
  std::vector<Path> paths;
};

// One rule of a derivation.
struct Application {
  std::string source, target;  // In Travatar's notation.
  int begin, end;
  std::vector<int> children;               // For each variable, the application that fills it.
  std::vector<std::pair<int, int>> links;  // Of its own words, as places in the sentence and the translation.
};

class StepReader {
 public:
  StepReader(Options& options, const Chart& chart)
      : chart(chart), width(options.weights.size()), options_(options) {}

  // Each step is given with the item that it makes. This is its target side, with words numbered as in
  // `words`.
  const std::vector<uint32_t>& symbols(const Chart::Step& step, uint32_t item);
  // What the step itself adds to each feature.
  const std::vector<float>& values(const Chart::Step& step, uint32_t item);
  // The top rule is last.
  std::vector<Application> rules(const Path& path);
  std::vector<std::string> words() const;

  const Chart& chart;
  const size_t width;

 private:
  int describe(uint32_t item, const uint32_t*& next, int& written, std::vector<Application>& rules);
  std::vector<std::pair<int, int>> links(const Chart::Step& step, int node,
                                         const std::vector<int>& places) const;
  std::optional<Place> place_of(const Chart::Step& step, uint32_t item) const;

  Options& options_;
  Vocabulary words_;
  std::unordered_map<const Chart::Step*, std::vector<uint32_t>> symbols_;
  std::unordered_map<const Chart::Step*, std::vector<float>> values_;
};

}  // namespace f2s
