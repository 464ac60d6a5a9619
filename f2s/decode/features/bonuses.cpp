// The sum of the values of a translation's n-grams: those of a sentence's near matches, or of a model's
// updates.
#include <algorithm>

#include "f2s/decode/feature.hpp"

namespace f2s {
namespace {

constexpr int kContext = Bonuses::kOrder - 1;

// The words at each end that an n-gram could go on from, the outermost first.
struct Ends {
  uint32_t left[kContext], right[kContext];
  uint8_t lefts, rights;
  bool is_whole;  // Whether `left` has all its words.
  uint8_t padding;
};

// A use's notes are how many symbols it has, and then each: a variable's number, or an odd one for a word.
class NgramBonus : public Feature {
 public:
  NgramBonus(const char* name, const std::string* lines) : is_own_(lines), own_(lines ? *lines : "") {
    names = {name};
    state_size = sizeof(Ends);
  }

  void on_use(const Use& use, Tally&, Notes& notes) const override {
    notes.write<uint64_t>(use.symbols.size());
    for (const uint32_t symbol : use.symbols)
      notes.write<uint64_t>(target::is_variable(symbol) ? 2 * target::variable_index(symbol)
                                                        : Bonuses::number(use.word(symbol)));
  }

  float join(const char*& notes, const States& states) const override {
    const uint64_t size = Notes::read<uint64_t>(notes);
    const Span<uint64_t> symbols(reinterpret_cast<const uint64_t*>(notes), size);
    notes += sizeof(uint64_t) * size;
    Ends& ends = states.result<Ends>() = {};
    const Bonuses& bonuses = is_own_ ? own_ : states.graph.bonuses;
    if (bonuses.empty()) return 0;

    float sum = 0;
    ends.is_whole = true;
    // Of the n-grams that end with the word, those of up to `counted` words have been added before.
    const auto append = [&](uint32_t word, int counted) {
      int found = 0;
      for (uint64_t key = 0; found <= ends.rights; ++found) {
        const float* value = bonuses.find(key = Bonuses::longer(key, found ? ends.right[found - 1] : word));
        if (!value) break;
        if (found >= counted) sum += *value;
      }
      ends.is_whole &= found > ends.lefts && ends.lefts < kContext;
      if (ends.is_whole) ends.left[ends.lefts++] = word;
      std::copy_backward(ends.right, ends.right + kContext - 1, ends.right + kContext);
      ends.right[0] = word, ends.rights = std::min(found, kContext);
    };
    for (const uint64_t symbol : symbols) {
      if (symbol & 1) {
        append(symbol, 0), sum += bonuses.each_word;
        continue;
      }
      const Ends& inner = states.of<Ends>(symbol / 2);
      for (int at = 0; at < inner.lefts; ++at) append(inner.left[at], at + 1);
      if (!inner.is_whole)
        std::copy_n(inner.right, kContext, ends.right), ends.rights = inner.rights, ends.is_whole = false;
    }
    std::fill(ends.right + ends.rights, ends.right + kContext, 0);
    return sum;
  }

 private:
  bool is_own_;
  Bonuses own_;
};

const FeatureType memory("memory", [](const RuleTable&, const std::string&) -> Feature* {
  return new NgramBonus("memory", nullptr);
});
const FeatureType updates("update_lm", [](const RuleTable&, const std::string& lines) -> Feature* {
  return new NgramBonus("update_lm", &lines);
});

}  // namespace
}  // namespace f2s
