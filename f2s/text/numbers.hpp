// Numbers in text files, whatever the locale. Most Macs lack the standard conversions for floating point, so
// these use the double-conversion library that comes with KenLM.
#pragma once

#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "util/double-conversion/double-conversion.h"

namespace f2s {

// Says whether all of `text` is one finite number of this type.
template <class T>
bool parse_number(std::string_view text, T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    // Other programs write doubles, which may be too small for a float. Those are 0.
    static const double_conversion::StringToDoubleConverter converter(0, NAN, NAN, nullptr, nullptr);
    int used;
    return std::isfinite(value = converter.StringToDouble(text.data(), text.size(), &used));
  } else {
    const char* const end = text.data() + text.size();
    const auto [rest, error] = std::from_chars(text.data(), end, value);
    return error == std::errc() && rest == end;
  }
}

// Appends the shortest text that reads back as the same number.
inline void append_number(std::string& text, float value) {
  static const double_conversion::DoubleToStringConverter converter(0, "inf", "nan", 'e', -4, 9, 0, 0);
  char digits[32];
  double_conversion::StringBuilder builder(digits, sizeof digits);
  converter.ToShortestSingle(value, &builder);
  text.append(digits, builder.position());
}

inline std::string format_number(float value) {
  std::string text;
  append_number(text, value);
  return text;
}

}  // namespace f2s
