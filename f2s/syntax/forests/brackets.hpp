// Spans of words that must stay together, such as those inside a pair of tags.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace f2s {

using Brackets = std::vector<std::pair<int, int>>;  // Each one's end is excluded.

inline bool crosses(const Brackets& brackets, int begin, int end) {
  return std::any_of(brackets.begin(), brackets.end(), [&](const auto& one) {
    const auto [first, last] = one;
    return (begin < first && first < end && end < last) || (first < begin && begin < last && last < end);
  });
}

}  // namespace f2s
