#include "f2s/decode/model.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "f2s/native/error.hpp"

namespace f2s {
namespace {

std::map<std::string, FeatureType::Make>& feature_types() {
  static std::map<std::string, FeatureType::Make> types;
  return types;
}

void best_first(std::vector<Option>& options) {
  std::sort(options.begin(), options.end(),
            [](auto& a, auto& b) { return a.score != b.score ? a.score > b.score : a.rule < b.rule; });
}

}  // namespace

FeatureType::FeatureType(const char* name, Make make) { feature_types()[name] = make; }

void Features::add(std::shared_ptr<const Feature> feature) {
  parts.push_back({feature, names.size(), state_size});
  if (feature->state_size) stateful.push_back(parts.back());
  names.insert(names.end(), feature->names.begin(), feature->names.end());
  state_size += padded(feature->state_size);
  reads_context |= feature->reads_context;
}

Features Features::for_search() const {
  Features own;
  for (const Part& part : parts) {
    const std::shared_ptr<const Feature> copy(part.feature->for_search());
    own.add(copy ? copy : part.feature);
  }
  return own;
}

LinearModel::LinearModel(const std::vector<std::shared_ptr<RuleTable>>& tables,
                         const std::vector<std::pair<std::string, std::string>>& types,
                         const std::vector<Guard::Watched>& watched)
    : table(tables.at(tables.size() - 1)) {
  for (const auto& own : tables) {
    table->require(own->names.target_words.size() <= table->names.target_words.size());
    layers.emplace_back(own, watched);
  }
  for (const auto& [name, argument] : types) {
    if (!feature_types().count(name)) throw UserError("this f2s has no decoder feature " + name);
    features.add(std::shared_ptr<const Feature>(feature_types().at(name)(*table, argument)));
  }
}

Options::Options(const LinearModel& model, std::vector<double> vector)
    : model(model), weights(std::move(vector)) {
  unit = std::abs(weights.at(0));
  if (unit == 0)
    for (const double weight : weights) unit = std::max<float>(unit, std::abs(weight));
  unit = std::min(unit, kMostScore);
  forget();
}

void Options::forget() {
  keys_ = {}, cached_.clear(), pages_.clear(), glue_[0].clear(), glue_[1].clear(), held_ = 0;
  features = model.features.for_search();
  sentence_ = scored(nullptr, 0);
}

void Options::start(const RuleGraph& graph) {
  constexpr size_t kMostHeld = 100'000;
  own_.clear();
  allowed_.assign(graph.bans.size(), {});
  if (held_ > kMostHeld) forget();
}

Span<Option> Options::of(const Place& place) {
  const Span<Option> shared = without_context(place);
  if (!features.reads_context) return shared;
  std::vector<Option>& options = own_.emplace_back(shared.begin(), shared.end());
  for (Option& option : options) {
    Tally tally{weights.data()};
    const Use own = use(&place, option.rule);
    features.each(tally, [&](const Feature& feature) { feature.in_context(place, own, tally); });
    option.score += tally.score;
  }
  best_first(options);
  return options;
}

Span<Option> Options::without_context(const Place& place) {
  const RuleGraph::Edge& edge = place.edge;
  if (edge.kind == RuleGraph::kGlue) {
    std::vector<Option>& options = glue_[edge.arity - 1];
    if (options.empty()) options.push_back(scored(&place, 0));
    return options;
  }
  if (edge.kind == RuleGraph::kCopy) {
    std::vector<Option>& options = own_.emplace_back();
    while (options.size() < place.head.outputs.size()) options.push_back(scored(&place, options.size()));
    best_first(options);
    return options;
  }
  if (edge.ban < 0) return of_rules(place);
  std::vector<Option>& options = allowed_[edge.ban];
  if (options.empty()) {
    const uint32_t first = model.rules(edge).rules(edge.source).begin;
    for (const Option& option : of_rules(place))
      if (!place.graph.bans[edge.ban][option.rule - first]) options.push_back(option);
  }
  return options;
}

Span<Option> Options::of_rules(const Place& place) {
  const uint32_t id = keys_.add(pack(place.edge.layer << 8 | place.edge.arity, place.edge.source.bits));
  if (id < cached_.size()) return cached_[id];

  std::vector<Option>& options = cached_.emplace_back();
  const auto [begin, end] = model.rules(place.edge).rules(place.edge.source);
  options.reserve(end - begin);
  for (uint32_t rule = begin; rule < end; ++rule) options.push_back(scored(&place, rule));
  best_first(options);
  return options;
}

Use Options::use(const Place* place, uint32_t rule) {
  static const uint32_t kVariables[] = {target::variable(0), target::variable(1)};
  const RuleTable& table = place ? model.rules(place->edge) : *model.table;
  if (!place) return {table, Use::kSentence, 0, {kVariables, 1}};
  if (place->edge.kind == RuleGraph::kGlue) return {table, Use::kGlue, 0, {kVariables, place->edge.arity}};
  if (place->edge.kind == RuleGraph::kRules)
    return {table, Use::kRule, rule, table.target(rule, place->edge.arity, symbols_)};
  const Words& words = place->head.outputs[rule];
  symbols_.resize(words.size());
  std::iota(symbols_.begin(), symbols_.end(), 0);
  const auto& guesses = place->head.guesses;
  return {table,
          Use::kCopy,
          0,
          symbols_,
          &words,
          place->head.counted,
          guesses.empty() ? Span<float>() : guesses[rule]};
}

Option Options::scored(const Place* place, uint32_t rule) {
  Tally tally{weights.data()};
  const Use own = use(place, rule);
  notes_.bytes.clear();
  features.each(tally, [&](const Feature& feature) { feature.on_use(own, tally, notes_); });
  const std::vector<char>& notes = notes_.bytes;
  if (pages_.empty() || pages_.back().size() + notes.size() > pages_.back().capacity())
    pages_.emplace_back().reserve(std::max<size_t>(notes.size(), 1 << 16));
  std::vector<char>& page = pages_.back();
  Option option{rule, float(tally.score), {}, page.data() + page.size()};
  page.insert(page.end(), notes.begin(), notes.end());
  ++held_;
  uint8_t* next = option.order.data();
  for (const uint32_t symbol : own.symbols)
    if (target::is_variable(symbol)) *next++ = target::variable_index(symbol);
  return option;
}

}  // namespace f2s
