// The features of the context model. docs/context.md defines them. The argument is its target words, a line
// each.
#include <algorithm>

#include "f2s/decode/feature.hpp"
#include "f2s/native/vectorise.hpp"

namespace f2s {
namespace {

constexpr int kHidden = Context::kHidden, kHistory = Context::kHistory;
constexpr uint16_t kEdge = 0, kRare = 1;
constexpr int kFunctionWords = 64;  // The model's words are in order of frequency.
enum Value {
  kJoint,
  kJump,
  kSwap,
  kDropped,
  kUnlinkedSource,
  kUnlinkedTarget,
  kRareWords,
  kInvented,
  kExcess,
  kAsides
};

// The words before the next one, the latest first, and the source place of the latest.
struct History {
  uint16_t words[kHistory], place, size;

  void add(uint16_t word, uint16_t at) {
    std::copy_backward(words, words + kHistory - 1, words + kHistory);
    words[0] = word, place = at, size += size < kHistory;
  }
};

struct State {
  History right;
  uint16_t left[kHistory], places[kHistory];  // The first words, which lacked some of their history.
  uint16_t padding;
  float estimate;  // What those scored without it.
};

F2S_VECTORISED float evaluate(const Context& context, const History& history, uint16_t word, uint16_t place) {
  static const float kNothing[kHidden] = {};
  const Context::Words& words = *context.words;
  const float* rows[kHistory];
  for (int at = 0; at < kHistory; ++at)
    rows[at] = at < history.size ? &words.history[(history.words[at] * kHistory + at) * kHidden] : kNothing;
  const float *own = &context.own[place * kHidden], *output = &words.output[word * kHidden],
              *last = history.size ? &context.last[history.place * kHidden] : kNothing;
  float terms[kHidden];
  for (int i = 0; i < kHidden; ++i) {
    float sum = own[i] + last[i];
    for (const float* row : rows) sum += row[i];
    terms[i] = (sum + std::abs(sum)) * output[i];  // Twice the rectifier.
  }
  // A fixed order of addition, which vectorises.
  static_assert(kHidden == 192);
  for (int i = 0; i < 48; ++i) terms[i] = (terms[i] + terms[i + 48]) + (terms[i + 96] + terms[i + 144]);
  for (int i = 0; i < 16; ++i) terms[i] += terms[i + 16] + terms[i + 32];
  for (int i = 0; i < 4; ++i) terms[i] = (terms[i] + terms[i + 4]) + (terms[i + 8] + terms[i + 12]);
  return ((terms[0] + terms[1]) + (terms[2] + terms[3])) / 2 + words.bias[word];
}

// Search asks for the same few scores again and again.
class Cache {
 public:
  float score(const Context& context, const History& history, uint16_t word, uint16_t place) {
    uint64_t before;
    static_assert(sizeof before == sizeof history.words + sizeof history.place);
    std::memcpy(&before, &history, sizeof before);
    const uint64_t key =
        mix(before * 0x9e3779b97f4a7c15 +
            (context.number << 34 | uint64_t(history.size) << 32 | word << 16 | place) * 0xc2b2ae3d27d4eb4f);
    Entry& entry = entries_[key % kSize];
    if (entry.key != key) entry = {key, evaluate(context, history, word, place)};
    return entry.score;
  }

 private:
  static constexpr size_t kSize = 1 << 15;
  struct Entry {
    uint64_t key;
    float score;
  };
  std::vector<Entry> entries_{kSize};
};

// A use's notes are its Sizes, a Symbol for each of the target side, and a rank for each own source word: the
// symbol that it goes with.
struct Sizes {
  uint16_t symbols, ranks, asides;
  bool is_copy;
};
struct Symbol {
  int32_t word;    // Or the complement of a variable's number.
  int32_t source;  // The own word that it goes with, or the complement of the variable whose first word does.
};
constexpr int32_t kUnlinked = INT32_MAX;

bool opens_aside(std::string_view word) { return word == "(" || word == "（"; }

class ContextModel : public Feature {
 public:
  ContextModel(const RuleTable& table, std::string_view lines) {
    names = {"joint",           "jump", "swap",     "dropped", "unlinked_source",
             "unlinked_target", "rare", "invented", "excess",  "asides"};
    state_size = sizeof(State);
    for (size_t end; (end = lines.find('\n')) != lines.npos; lines.remove_prefix(end + 1))
      words_.add(lines.substr(0, end));
    const Vocabulary& words = table.names.target_words;
    for (uint32_t word = 0; word < words.size(); ++word) numbers_.push_back(number(words[word]));
  }

  void on_use(const Use& use, Tally& tally, Notes& notes) const override {
    thread_local std::vector<Symbol> symbols;
    thread_local std::vector<int> ranks, own, places;  // The last are of target words, among the symbols.
    thread_local RuleTable::Numbers buffer;
    symbols.clear(), ranks.clear(), places.clear();
    const Span<uint32_t> links =
        use.kind == Use::kRule ? use.table.links(use.rule, buffer) : Span<uint32_t>();
    uint16_t asides = 0;
    for (const uint32_t symbol : use.symbols) {
      if (target::is_variable(symbol)) {
        symbols.push_back({int32_t(symbol), int32_t(symbol)});
        continue;
      }
      own.clear();
      for (const uint32_t pair : links)
        if (link::target(pair) == places.size()) own.push_back(link::source(pair));
      places.push_back(symbols.size());
      const bool is_copy = use.kind == Use::kCopy;
      symbols.push_back({is_copy ? number(use.word(symbol)) : numbers_[symbol], is_copy ? 0 : middle(own)});
      const auto [word, source] = symbols.back();
      tally.add(kRareWords, word == kRare);
      tally.add(source == kUnlinked && (word == kRare || word > kFunctionWords) ? kInvented : kUnlinkedTarget,
                source == kUnlinked);
      asides += opens_aside(use.word(symbol));
    }
    for (size_t at = symbols.size(); at-- > 1;)
      if (symbols[at - 1].source == kUnlinked) symbols[at - 1].source = symbols[at].source;
    for (const uint32_t pair : links) ranks.resize(std::max<size_t>(ranks.size(), link::source(pair) + 1));
    for (size_t word = 0; word < ranks.size(); ++word) {
      own.clear();
      for (const uint32_t pair : links)
        if (link::source(pair) == word && link::target(pair) < places.size())
          own.push_back(places[link::target(pair)]);
      ranks[word] = middle(own);
    }
    notes.write(Sizes{uint16_t(symbols.size()), uint16_t(ranks.size()), asides, use.kind == Use::kCopy});
    for (const Symbol& symbol : symbols) notes.write(symbol);
    for (const int rank : ranks) notes.write<int64_t>(rank);
  }

  float join(const char*& notes, const States& states) const override {
    const Sizes sizes = Notes::read<Sizes>(notes);
    const Span<Symbol> symbols(reinterpret_cast<const Symbol*>(notes), sizes.symbols);
    const Span<int64_t> ranks(reinterpret_cast<const int64_t*>(symbols.end()), sizes.ranks);
    notes = reinterpret_cast<const char*>(ranks.end());
    State& state = states.result<State>() = {};
    const Context& context = states.graph.context;
    if (!context.words) return 0;

    thread_local Cache own_cache;
    Cache& cache = own_cache;  // Looks it up only once.
    float joint = 0, jump = 0;
    const auto append = [&](uint16_t word, uint16_t place, bool jumps) {
      History& history = state.right;
      const float score = cache.score(context, history, word, place);
      joint += score;
      if (jumps && history.size) jump += context.jumps[history.place * context.size + place];
      if (history.size < kHistory)
        state.left[history.size] = word, state.places[history.size] = place, state.estimate += score;
      history.add(word, place);
    };
    uint16_t places[kMostUnits];
    const int own = states.place ? on_source(*states.place, symbols, ranks, sizes, places, states.tally) : 0;
    if (!states.place) state.right.size = kHistory;
    for (const Symbol& symbol : symbols) {
      if (symbol.word >= 0) {
        uint16_t place = state.right.size ? state.right.place : states.place->head.begin + 1;
        if (symbol.source < 0 && states.of<State>(~symbol.source).right.size)
          place = states.of<State>(~symbol.source).places[0];
        if (symbol.source >= 0 && symbol.source < own) place = places[symbol.source];
        append(symbol.word, place, true);
      } else if (const State& inner = states.of<State>(~symbol.word); !state.right.size) {
        state = inner;
      } else {
        joint -= inner.estimate;
        for (int at = 0; at < inner.right.size; ++at) append(inner.left[at], inner.places[at], at == 0);
        if (inner.right.size == kHistory) state.right = inner.right;
      }
    }
    if (!states.place) append(kEdge, 0, true);
    states.tally.add(kJump, jump);
    return joint;
  }

 private:
  static constexpr int kMostUnits = 128;

  static int middle(std::vector<int>& places) {
    std::sort(places.begin(), places.end());
    return places.empty() ? kUnlinked : places[(places.size() - 1) / 2];
  }

  // Scores what is dropped, added and swapped. Finds the places of the edge's own words, and counts them.
  static int on_source(const Place& place, Span<Symbol> symbols, Span<int64_t> ranks, Sizes sizes,
                       uint16_t* places, Tally& tally) {
    struct Unit {
      int begin, end, rank;
    } units[kMostUnits];
    const Context& context = place.graph.context;
    int variables[kMaxVariables], size = 0, own = 0, unlinked = 0, last = kUnlinked;
    for (const Symbol& symbol : symbols)
      if (symbol.word < 0) variables[~symbol.word] = &symbol - symbols.begin();
    const int other_rank = sizes.is_copy ? 0 : kUnlinked;
    float dropped = 0, swap = 0;
    for (int at = place.head.begin, i = 0; at < place.head.end && own + i < kMostUnits;) {
      Unit unit{at, at + 1};
      if (i < place.edge.arity && at == place.graph.nodes[place.edge.tails[i]].begin) {
        unit.end = place.graph.nodes[place.edge.tails[i]].end, unit.rank = variables[i++];
      } else {
        unit.rank = own < int(ranks.size()) ? ranks[own] : other_rank;
        places[own++] = at + 1;
        if (unit.rank == kUnlinked) dropped += context.dropped[at + 1], ++unlinked, unit.rank = last;
      }
      if (size && (unit.rank == last || last == kUnlinked))
        units[size - 1].end = unit.end, units[size - 1].rank = unit.rank;
      else
        units[size++] = unit;
      at = unit.end, last = unit.rank;
    }
    const auto sum = [&](int row, int column) { return context.swaps[row * context.size + column]; };
    for (const Unit* b = units; b != units + size; ++b)
      for (const Unit* a = units; a != b; ++a)
        if (a->rank > b->rank)
          swap +=
              sum(a->end, b->end) - sum(a->begin, b->end) - sum(a->end, b->begin) + sum(a->begin, b->begin);
    tally.add(kSwap, swap), tally.add(kDropped, dropped), tally.add(kUnlinkedSource, unlinked);
    tally.add(kExcess, std::max<int>(sizes.symbols - place.edge.arity - 2 * own - 1, 0));
    for (int at = 0; at < own && sizes.asides; ++at)
      sizes.asides -= opens_aside(place.graph.nodes[places[at] - 1].label);
    tally.add(kAsides, sizes.asides);
    return own;
  }

  uint16_t number(std::string_view word) const {
    const uint32_t found = words_.find(word);
    return found == Vocabulary::kMissing ? kRare : found;
  }

  Vocabulary words_;
  std::vector<uint16_t> numbers_;  // For each of the table's target words.
};

const FeatureType type("context", [](const RuleTable& table, const std::string& words) -> Feature* {
  return new ContextModel(table, words);
});

}  // namespace
}  // namespace f2s
