// What the network sees of one possible link. A change here needs a new format version, and a new model.
#pragma once

#include <functional>

#include "align/supervised/pair.hpp"

namespace f2s::supervised {

constexpr int kValues = 112, kKeys = 25;

struct Candidate {
  int source, target;
  std::array<float, kValues> values;  // Each between -1 and 1, or nearly.
  std::array<uint64_t, kKeys> keys;   // Hashes of words, tags and labels, alone and in pairs.
};

// Visits the links that are worth scoring, given what is so far believed of each link's probability.
// With `widely`, those near a likely link and those between words that sound alike are among them.
void for_candidates(const Pair& pair, const Grid& belief, bool widely,
                    const std::function<void(const Candidate&)>& visit);

}  // namespace f2s::supervised
