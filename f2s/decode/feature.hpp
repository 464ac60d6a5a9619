// A feature of the decoder: a class that overrides some of Feature's methods, and one line that names it.
//
//   static const FeatureType type("name", [](const RuleTable&, const std::string&) { return new Mine; });
//
// Search and n-best lists both score through these methods, on many threads at once.
#pragma once

#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include "f2s/decode/matching.hpp"

namespace f2s {

// One way to translate an edge.
struct Use {
  enum Kind { kRule, kGlue, kCopy, kSentence };  // The last puts boundaries around its one variable.

  const std::string& word(uint32_t symbol) const {
    return kind == kCopy ? (*copied)[symbol] : table.names.target_words[symbol];
  }

  const RuleTable& table;
  Kind kind;
  uint32_t rule;                  // For kRule, its number in the table.
  Span<uint32_t> symbols;         // Variables and words, as in f2s/rules/rule.hpp.
  const Words* copied = nullptr;  // For kCopy, what the symbols count in.
  bool counted = false;           // For kCopy, whether the words stand in for a rule's.
  Span<float> guess;              // For kCopy, the values that its mark gives it.
};

struct Place {
  const RuleGraph& graph;
  const RuleGraph::Node& head;
  const RuleGraph::Edge& edge;
};

// Takes a feature's values, which are numbered as its names are. It adds them up, or keeps them apart.
struct Tally {
  void add(size_t number, float value) {
    if (values)
      values[first + number] += value;
    else
      score += weights[first + number] * value;
  }
  void add(Span<float> all) {
    if (values)
      for (size_t i = 0; i < all.size(); ++i) values[first + i] += all[i];
    else
      score += float(std::inner_product(all.begin(), all.end(), weights + first, 0.0));
  }

  const double* weights;
  float* values = nullptr;
  double score = 0;
  size_t first = 0;
};

constexpr size_t padded(size_t bytes) { return (bytes + 7) / 8 * 8; }

// What a feature with a state works out once for a use. `join` must read all that `on_use` wrote, in order.
struct Notes {
  template <class T>
  void write(const T& value) {
    bytes.resize(bytes.size() + padded(sizeof(T)));
    std::memcpy(bytes.data() + bytes.size() - padded(sizeof(T)), &value, sizeof(T));
  }
  template <class T>
  static const T& read(const char*& at) {
    at += padded(sizeof(T));
    return *reinterpret_cast<const T*>(at - padded(sizeof(T)));
  }

  std::vector<char> bytes;
};

// A feature's states for a use's variables, and the place for the new one.
struct States {
  template <class T>
  const T& of(size_t variable) const {
    return *reinterpret_cast<const T*>(variables[variable] + offset);
  }
  template <class T>
  T& result() const {
    return *reinterpret_cast<T*>(joined + offset);
  }

  const char* const* variables;
  char* joined;
  size_t offset;
  const RuleGraph& graph;
  const Place* place;  // None where the sentence's boundaries are added.
  Tally& tally;        // For what joining adds to the values after the first.
};

class Feature {
 public:
  virtual ~Feature() = default;

  // What depends on the use alone. Search keeps it from sentence to sentence.
  virtual void on_use(const Use&, Tally&, Notes&) const {}
  // What depends on the place alone.
  virtual void on_edge(const Place&, Tally&) const {}
  // What depends on both. It is called only if `reads_context`, since every edge must then sort its rules.
  virtual void in_context(const Place&, const Use&, Tally&) const {}

  // With a state: writes the new one, and returns what joining the variables adds to the first value.
  virtual float join(const char*& /*notes*/, const States&) const { return 0; }
  // Translations of a node whose states all have equal hashes are recombined. The default reads every byte.
  virtual uint64_t hash(const char* state) const {
    uint64_t all = 0, next;
    size_t at = 0;
    for (; at + 8 <= state_size; at += 8) std::memcpy(&next, state + at, 8), all = mix(all) + next;
    for (; at < state_size; ++at) all = mix(all) + state[at];
    return all;
  }

  // A feature that remembers its work gives a new copy of itself, which one thread then has to itself.
  virtual Feature* for_search() const { return nullptr; }

  std::vector<std::string> names;
  size_t state_size = 0;
  bool reads_context = false;
};

// Visible, so that a feature can also be built as a library of its own.
struct __attribute__((visibility("default"))) FeatureType {
  using Make = Feature* (*)(const RuleTable&, const std::string& argument);
  FeatureType(const char* name, Make make);
};

}  // namespace f2s
