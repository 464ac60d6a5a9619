// From lines of text to the lists that metrics take.
#include <algorithm>
#include <array>
#include <unordered_map>

#include "f2s/native/binding.hpp"

namespace f2s {
namespace {

bool is_digit(char byte) { return '0' <= byte && byte <= '9'; }
bool is_stop(char byte) { return byte == '.' || byte == ','; }

// Puts a space between two bytes that `matches`, and one before or after. Pairs do not overlap.
template <bool kBefore, class Matches>
void part_pairs(std::string& text, std::string& spare, Matches matches) {
  spare.clear();
  size_t done = 0;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    if (!matches(text[at], text[at + 1])) continue;
    spare.append(text, done, at - done).append(kBefore, ' ').append({text[at], ' ', text[at + 1]});
    spare.append(!kBefore, ' ');
    done = ++at + 1;
  }
  text.swap(spare.append(text, done));
}

// The spaces of mteval-v13a.
std::string space_13a(std::string_view line) {
  static const auto is_symbol = [] {
    std::array<bool, 256> table{};
    for (const char symbol : std::string_view("!\"#$%&()*+/:;<=>?@[\\]^_`{|}~")) table[symbol] = true;
    return table;
  }();
  thread_local std::string text, spare;
  text.assign(" ");
  for (auto at = line.begin(); at != line.end();) {
    const auto symbol = std::find_if(at, line.end(), [](uint8_t byte) { return is_symbol[byte]; });
    text.append(at, symbol);
    if ((at = symbol) != line.end()) text.append({' ', *at++, ' '});
  }
  text += ' ';
  part_pairs<false>(text, spare, [](char a, char b) { return is_stop(b) && !is_digit(a); });
  part_pairs<true>(text, spare, [](char a, char b) { return is_stop(a) && !is_digit(b); });
  part_pairs<false>(text, spare, [](char a, char b) { return b == '-' && is_digit(a); });
  return text;
}

// The first three fields of an NBestList, whose hypotheses are these lines of tokens.
py::tuple numbered(const std::vector<std::string_view>& lines) {
  std::unordered_map<std::string_view, int32_t> numbers(256);
  std::vector<int32_t> tokens;
  std::vector<int64_t> offsets{0};
  py::list words;
  for (const std::string_view line : lines) {
    for (auto at = line.begin(); at != line.end(); at += at != line.end()) {
      const auto end = std::find_if(at, line.end(), [](char byte) { return byte == ' ' || byte == '\t'; });
      if (const std::string_view word(&*at, end - at); !word.empty()) {
        const auto [entry, is_new] = numbers.try_emplace(word, numbers.size());
        if (is_new) words.append(word);
        tokens.push_back(entry->second);
      }
      at = end;
    }
    offsets.push_back(tokens.size());
  }
  return py::make_tuple(words, to_array(tokens), to_array(offsets));
}

const Submodule submodule("tokens", [](py::module_& module) {
  module.def("space_13a", &space_13a, "line"_a);
  module.def("numbered", &numbered, "lines"_a);
});

}  // namespace
}  // namespace f2s
