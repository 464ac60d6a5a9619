// Tokens that are parts of words. As in subwords.py.
#pragma once

#include <string_view>

namespace f2s {

constexpr std::string_view kJoiner = "\uffed";

// Takes the mark off a token that goes on from the one before, and says whether it had one.
inline bool strip_joiner(std::string_view& token) {
  const bool joins = token.size() > kJoiner.size() && token.substr(0, kJoiner.size()) == kJoiner;
  if (joins) token.remove_prefix(kJoiner.size());
  return joins;
}

// Calls visit(character) for each.
template <class Visit>
void each_character(std::string_view utf8, Visit visit) {
  for (size_t begin = 0, end; begin < utf8.size(); begin = end) {
    for (end = begin + 1; end < utf8.size() && (utf8[end] & 0xc0) == 0x80;) ++end;
    visit(utf8.substr(begin, end - begin));
  }
}

}  // namespace f2s
