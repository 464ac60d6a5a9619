// How a word is spelt inside a language model.
#pragma once

#include <string>
#include <string_view>

namespace f2s {

// An ordinary word is spelt as it is. KenLM reserves four words, and its files give a meaning to NUL and to
// ASCII white space: there the offending byte becomes ESC and two hexadecimal digits, as does ESC itself, so
// no two words share a spelling. Apply this to every word, in estimation and in queries alike.
inline std::string lm_spelling(std::string_view word) {
  constexpr char kEscape = '\x1b', kDigits[] = "0123456789abcdef";
  if (word.empty()) return {kEscape};
  const bool reserved = word == "<s>" || word == "</s>" || word == "<unk>" || word == "<UNK>";
  std::string spelling;
  for (const char c : word) {
    if (c == '\0' || (c >= '\t' && c <= '\r') || c == ' ' || c == kEscape || (reserved && c == '<'))
      spelling += {kEscape, kDigits[c >> 4], kDigits[c & 15]};
    else
      spelling += c;
  }
  return spelling;
}

}  // namespace f2s
