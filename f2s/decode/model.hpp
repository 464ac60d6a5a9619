// The linear model: rules, features and weights, and the options that they give each edge.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "f2s/decode/feature.hpp"

namespace f2s {

constexpr float kMostScore = 1e30f;

// Features side by side.
struct Features {
  struct Part {
    std::shared_ptr<const Feature> feature;
    size_t first;   // Its first value, among all.
    size_t offset;  // Its state, among all.
  };

  void add(std::shared_ptr<const Feature> feature);
  // The same, with a copy of each that remembers its work.
  Features for_search() const;

  // Calls visit(feature) for each, with the tally turned to its values.
  template <class Visit>
  void each(Tally& tally, Visit visit) const {
    for (const Part& part : parts) tally.first = part.first, visit(*part.feature);
  }

  std::vector<Part> parts, stateful;
  std::vector<std::string> names;
  size_t state_size = 0;
  bool reads_context = false;
};

struct LinearModel {
  // `types` are features' names, each with its argument. The first one's weight sets the beam's scale.
  LinearModel(const std::vector<std::shared_ptr<RuleTable>>& tables,
              const std::vector<std::pair<std::string, std::string>>& types,
              const std::vector<Guard::Watched>& watched);

  const RuleTable& rules(const RuleGraph::Edge& edge) const { return *layers[edge.layer].table; }

  Layers layers;
  std::shared_ptr<const RuleTable> table;  // The last, which has every name.
  Features features;
};

// A use of an edge, scored as far as it can be without its variables.
struct Option {
  uint32_t rule;  // In the table or, for an edge of kind kCopy, among the word's outputs.
  float score;
  std::array<uint8_t, kMaxVariables> order;  // Of its variables, in the target.
  const char* notes;
};

// Works out options when first asked, and keeps them from sentence to sentence. One thread uses one.
class Options {
 public:
  Options(const LinearModel& model, std::vector<double> weights);

  // Call it before each sentence. It also bounds what is held.
  void start(const RuleGraph& graph);
  // Best first. They stay valid until start().
  Span<Option> of(const Place& place);
  // The option that puts sentence boundaries around one variable.
  const Option& sentence() const { return sentence_; }
  // What an option stands for. With no place, it is the sentence's. It stays valid until the next call.
  Use use(const Place* place, uint32_t rule);

  const LinearModel& model;
  const std::vector<double> weights;
  Features features;  // The model's, for this thread. Notes and states mean something only to these.
  // The score of a power of ten in the language model, so that search follows the scale of the weights.
  float unit;

 private:
  void forget();
  Span<Option> without_context(const Place& place);
  Span<Option> of_rules(const Place& place);
  Option scored(const Place* place, uint32_t rule);

  Option sentence_;
  std::vector<Option> glue_[2];
  std::deque<std::vector<Option>> own_;       // Those that serve one edge of the sentence.
  std::vector<std::vector<Option>> allowed_;  // For each of the sentence's bans.
  KeyIndex keys_;
  std::vector<std::vector<Option>> cached_;
  std::vector<std::vector<char>> pages_;  // Of the options' notes. None grows beyond its first capacity.
  size_t held_ = 0;
  std::vector<uint32_t> symbols_;
  Notes notes_;
};

}  // namespace f2s
