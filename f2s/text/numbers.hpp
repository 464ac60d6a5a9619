// Numbers in text files, whatever the locale.
#pragma once

#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

namespace f2s {

// Says whether all of `text` is one finite number of this type.
template <class T>
bool parse_number(std::string_view text, T& value) {
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && rest == end && std::isfinite(value);
}

// Other programs write doubles, which may be too small for a float. Those are 0.
inline bool parse_number(std::string_view text, float& value) {
  double wide;
  return parse_number(text, wide) && std::isfinite(value = wide);
}

// The shortest text that reads back as the same number.
inline std::string format_number(float value) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

}  // namespace f2s
