#include "f2s/decode/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace f2s {
namespace {

void best_first(std::vector<Option>& options) {
  std::stable_sort(options.begin(), options.end(), [](auto& a, auto& b) { return a.score > b.score; });
}

}  // namespace

Model::Model(std::shared_ptr<const RuleTable> rules, const std::string& lm_path,
             const std::vector<Guard::Watched>& watched)
    : table(std::move(rules)),
      guard(*table, watched),
      lm(LmScorer::load(lm_path)),
      features{"lm", "lmunk", "parse", "unk"} {
  const TableNames& names = table->names;
  for (uint32_t word = 0; word < names.target_words.size(); ++word)
    lm_words.push_back(lm->index(names.target_words[word]));
  for (uint32_t id = 0; id < names.features.size(); ++id) features.push_back(names.features[id]);
  if (const uint32_t id = names.features.find("w"); id != Vocabulary::kMissing)
    word_feature = kFirstRuleFeature + id;
}

Options::Options(const Model& model, std::vector<double> vector) : model(model), weights(std::move(vector)) {
  unit = std::abs(weights[kLm]);
  if (unit == 0)
    for (const double weight : weights) unit = std::max<float>(unit, std::abs(weight));
  unit = std::min(unit, kMostScore);
  const LmScorer& lm = *model.lm;
  sentence_ = {0,
               float(weights[kLm] * lm.end_score),
               lm.end_score,
               0,
               {{-1, lm.begin_state}, {0, {}}, {-1, lm.end_state}}};
  const uint32_t variables[] = {target::variable(0), target::variable(1)};
  for (size_t arity : {1, 2}) glue_[arity - 1] = scored(0, {variables, arity}, weights[kGlued]);
}

Span<Option> Options::of(const RuleGraph& graph, const RuleGraph::Edge& edge, const RuleGraph::Node& head) {
  if (edge.kind == RuleGraph::kGlue) return {&glue_[edge.arity - 1], 1};
  if (edge.kind == RuleGraph::kCopy) {
    std::vector<Option>& options = copies_.emplace_back();
    for (const Words& output : head.outputs) {
      std::vector<uint32_t> symbols;
      for (const std::string& word : output) symbols.push_back(model.lm->index(word));
      const double reward = head.counted && model.word_feature >= 0 ? weights[model.word_feature] : 0;
      options.push_back(scored(options.size(), symbols, float(reward * output.size())));
    }
    best_first(options);
    return options;
  }
  if (edge.ban < 0) return of_rules(edge);
  std::vector<Option>& options = allowed_[edge.ban];
  if (options.empty()) {
    const uint32_t first = model.table->rules(edge.source).begin;
    for (const Option& option : of_rules(edge))
      if (!graph.bans[edge.ban][option.rule - first]) options.push_back(option);
  }
  return options;
}

Span<Option> Options::of_rules(const RuleGraph::Edge& edge) {
  const uint32_t id = keys_.add(pack(edge.arity, edge.source.bits));
  if (id < cached_.size()) return cached_[id];

  std::vector<Option>& options = cached_.emplace_back();
  const auto [begin, end] = model.table->rules(edge.source);
  options.reserve(end - begin);
  std::vector<uint32_t> symbols;
  for (uint32_t rule = begin; rule < end; ++rule) {
    symbols.clear();
    for (uint32_t symbol : model.table->target(rule, edge.arity))
      symbols.push_back(target::is_variable(symbol) ? symbol : model.lm_words[symbol]);
    const auto values = model.table->features(rule);
    const float score =
        std::inner_product(weights.begin() + kFirstRuleFeature, weights.end(), values.begin(), 0.0);
    model.table->require(std::isfinite(score));
    options.push_back(scored(rule, symbols, score));
  }
  best_first(options);
  held_ += options.size();
  return options;
}

// `symbols` are variables and the language model's words.
Option Options::scored(uint32_t rule, Span<uint32_t> symbols, double score) const {
  Option option{rule};
  for (const uint32_t* at = symbols.begin(); at != symbols.end();) {
    if (target::is_variable(*at)) {
      option.pieces.push_back({int(target::variable_index(*at++)), {}});
    } else {
      const uint32_t* end = std::find_if(at, symbols.end(), target::is_variable);
      option.lm +=
          model.lm->score({at, size_t(end - at)}, option.pieces.emplace_back(Option::Piece{-1, {}}).run);
      option.lm_unknown += std::count(at, end, LmScorer::kUnknown);
      at = end;
    }
  }
  option.score = score + weights[kLm] * option.lm + weights[kLmUnknown] * option.lm_unknown;
  return option;
}

void Options::start(const RuleGraph& graph) {
  constexpr size_t kMostHeld = 100'000;
  copies_.clear();
  allowed_.assign(graph.bans.size(), {});
  if (held_ > kMostHeld) keys_ = {}, cached_.clear(), held_ = 0;
}

}  // namespace f2s
