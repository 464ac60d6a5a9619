// The best derivations of a chart, found lazily (Huang and Chiang 2005), each with a different string.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "f2s/decode/search.hpp"

namespace f2s {

// One sentence's translations, best first, as f2s.decode.nbest.NBestList holds them.
struct Translations {
  // One rule of a derivation.
  struct Application {
    std::string source, target;  // In Travatar's notation.
    int begin, end;
    std::vector<int> children;  // For each variable, the application that fills it.
    std::vector<std::pair<int, int>>
        links;  // Of its own words, as places in the sentence and the translation.
  };

  Vocabulary words;
  std::vector<int32_t> tokens;
  std::vector<int64_t> offsets{0};
  std::vector<double> features;
  std::vector<double> scores;           // As search added them up.
  std::vector<Application> derivation;  // Of one translation, with its top rule last.
};

// Gives at least one translation and at most `count`. An empty sentence has one, which is empty.
// The derivation is that of the last of them or, unless `explain_last`, of the first.
Translations translate(const RuleGraph& graph, Options& options, Chart& chart, const Beam& beam, size_t count,
                       bool explain_last);

}  // namespace f2s
