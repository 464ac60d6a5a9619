// Word links in Pharaoh format.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "f2s/native/error.hpp"
#include "f2s/text/numbers.hpp"
#include "f2s/text/vocabulary.hpp"

namespace f2s {

// Each is a source position and a target position, from 0.
using Links = std::vector<std::pair<int, int>>;

inline Links parse_links(std::string_view line) {
  Links links;
  for (const std::string_view token : split_tokens(line)) {
    const size_t hyphen = token.find('-');
    auto& [source, target] = links.emplace_back();
    if (hyphen == token.npos || hyphen != token.rfind('-') ||
        !parse_number(token.substr(0, hyphen), source) || !parse_number(token.substr(hyphen + 1), target))
      throw UserError("expected links such as 0-0 2-1, but found '" + std::string(token.substr(0, 40)) + "'");
  }
  return links;
}

inline void check_range(const Links& links, size_t source_words, size_t target_words) {
  for (const auto& [i, j] : links)
    if (size_t(i) >= source_words || size_t(j) >= target_words)
      throw UserError("the link " + std::to_string(i) + "-" + std::to_string(j) +
                      " is out of range: expected source-target from 0, in a pair of " +
                      std::to_string(source_words) + " and " + std::to_string(target_words) + " tokens");
}

}  // namespace f2s
