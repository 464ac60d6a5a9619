// The linear model: rules, a language model and weights, and the options that they give each edge.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "f2s/decode/matching.hpp"
#include "lm/scorer.hpp"

namespace f2s {

constexpr float kMostScore = 1e30f;

// A feature vector holds these, and then the rule table's features.
enum Feature { kLm, kLmUnknown, kParse, kGlued, kFirstRuleFeature };

struct Model {
  Model(std::shared_ptr<const RuleTable> table, const std::string& lm_path,
        const std::vector<Guard::Watched>& watched);

  std::shared_ptr<const RuleTable> table;
  Guard guard;
  std::unique_ptr<LmScorer> lm;
  std::vector<uint32_t> lm_words;  // The language model's number for each target word.
  std::vector<std::string> features;
  int word_feature = -1;  // The place of w, if the table has it.
};

// One way to translate an edge: variables, and runs of words that the language model has already scored.
struct Option {
  struct Piece {
    int variable;  // Or -1, for a run.
    LmState run;
  };

  uint32_t rule;  // In the table or, for an edge of kind kCopy, among the word's outputs.
  float score = 0, lm = 0;
  uint32_t lm_unknown = 0;
  std::vector<Piece> pieces;
};

// Works out options when first asked, and keeps them from sentence to sentence. One thread uses one.
class Options {
 public:
  Options(const Model& model, std::vector<double> weights);

  // Best first. They stay valid until start().
  Span<Option> of(const RuleGraph& graph, const RuleGraph::Edge& edge, const RuleGraph::Node& head);
  // The option that puts sentence boundaries around one variable.
  const Option& sentence() const { return sentence_; }
  // Call it before each sentence. It also bounds what is held.
  void start(const RuleGraph& graph);

  const Model& model;
  const std::vector<double> weights;
  // The score of a power of ten in the language model, so that search follows the scale of the weights.
  float unit;

 private:
  Span<Option> of_rules(const RuleGraph::Edge& edge);
  Option scored(uint32_t rule, Span<uint32_t> symbols, double score) const;

  Option sentence_, glue_[2];
  std::deque<std::vector<Option>> copies_;
  std::vector<std::vector<Option>> allowed_;  // For each of the sentence's bans.
  KeyIndex keys_;
  std::vector<std::vector<Option>> cached_;
  size_t held_ = 0;
};

}  // namespace f2s
