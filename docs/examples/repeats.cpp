// A feature with a state: how often a word directly follows itself.
#include "f2s/decode/feature.hpp"

namespace f2s {
namespace {

// The hashes of a translation's outer words. An empty one has zeros.
struct Ends {
  uint64_t first, last;
};

struct Repeats : Feature {
  Repeats() { names = {"repeats"}, state_size = sizeof(Ends); }

  void on_use(const Use& use, Tally&, Notes& notes) const override {
    notes.write(use.symbols.size());
    for (uint32_t symbol : use.symbols) {
      notes.write(symbol);
      if (!target::is_variable(symbol)) notes.write<uint64_t>(std::hash<std::string>()(use.word(symbol)));
    }
  }

  float join(const char*& notes, const States& states) const override {
    Ends whole{};
    float repeats = 0;
    for (size_t left = Notes::read<size_t>(notes); left; --left) {
      const uint32_t symbol = Notes::read<uint32_t>(notes);
      Ends next;
      if (target::is_variable(symbol))
        next = states.of<Ends>(target::variable_index(symbol));
      else
        next.first = next.last = Notes::read<uint64_t>(notes);
      if (!next.first) continue;
      repeats += whole.last == next.first;
      whole = {whole.first ? whole.first : next.first, next.last};
    }
    states.result<Ends>() = whole;
    return repeats;
  }
};

const FeatureType type("repeats", [](const RuleTable&, const std::string&) -> Feature* { return new Repeats; });

}  // namespace
}  // namespace f2s
