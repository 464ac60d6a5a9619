#include "f2s/decode/derivation.hpp"

#include "f2s/rules/travatar.hpp"

namespace f2s {

std::vector<Application> StepReader::rules(const Path& path) {
  std::vector<Application> rules;
  const uint32_t* next = path.data() + 1;
  int written = 0;
  describe(chart.steps.at(path.at(0)).items[0], next, written, rules);
  return rules;
}

std::vector<std::string> StepReader::words() const {
  std::vector<std::string> all;
  for (uint32_t word = 0; word < words_.size(); ++word) all.push_back(words_[word]);
  return all;
}

const std::vector<uint32_t>& StepReader::symbols(const Chart::Step& step, uint32_t item) {
  const auto [entry, is_new] = symbols_.try_emplace(&step);
  std::vector<uint32_t>& symbols = entry->second;
  if (!is_new) return symbols;
  const std::optional<Place> place = place_of(step, item);
  const Use use = options_.use(place ? &*place : nullptr, step.option->rule);
  for (uint32_t symbol : use.symbols)
    symbols.push_back(target::is_variable(symbol) ? symbol : words_.add(use.word(symbol)));
  return symbols;
}

const std::vector<float>& StepReader::values(const Chart::Step& step, uint32_t item) {
  const auto [entry, is_new] = values_.try_emplace(&step, width);
  std::vector<float>& values = entry->second;
  if (!is_new) return values;
  const Features& features = options_.features;
  const std::optional<Place> place = place_of(step, item);
  const Use use = options_.use(place ? &*place : nullptr, step.option->rule);
  Tally tally{nullptr, values.data()};
  Notes notes;
  features.each(tally, [&](const Feature& feature) {
    feature.on_use(use, tally, notes);
    if (place) feature.on_edge(*place, tally), feature.in_context(*place, use, tally);
  });
  std::vector<char> state(features.state_size);
  chart.join(features, chart.items[item].node, step, state.data(), tally);
  return values;
}

std::optional<Place> StepReader::place_of(const Chart::Step& step, uint32_t item) const {
  return step.edge
             ? std::optional(Place{*chart.graph, chart.graph->nodes[chart.items[item].node], *step.edge})
             : std::nullopt;
}

// `written` counts the target words to the left.
int StepReader::describe(uint32_t item, const uint32_t*& next, int& written,
                         std::vector<Application>& rules) {
  const Chart::Step& step = chart.steps.at(*next++);
  const auto& nodes = chart.graph->nodes;
  const RuleGraph::Node& node = nodes[chart.items[item].node];
  Application rule{"", write_target(words_, symbols(step, item)), node.begin, node.end,
                   std::vector<int>(step.arity())};
  if (step.edge->kind == RuleGraph::kRules) {
    rule.source = write_source(options_.model.rules(*step.edge), step.edge->source).text;
  } else if (step.edge->kind == RuleGraph::kCopy) {
    for (int at = node.begin; at < node.end; ++at)
      rule.source += (at > node.begin ? " \"" : "\"") + nodes[at].label + '"';
  } else {
    rule.source = node.label + " (";
    for (int i = 0; i < step.arity(); ++i)
      rule.source += " x" + std::to_string(i) + ':' + nodes[step.edge->tails[i]].label;
    rule.source += " )";
  }
  std::vector<int> places;
  for (uint32_t symbol : symbols(step, item)) {
    const uint32_t i = target::variable_index(symbol);
    if (target::is_variable(symbol))
      rule.children[i] = describe(step.items[i], next, written, rules);
    else
      places.push_back(written++);
  }
  rule.links = links(step, chart.items[item].node, places);
  rules.push_back(std::move(rule));
  return rules.size() - 1;
}

// Given the places of the step's own target words.
std::vector<std::pair<int, int>> StepReader::links(const Chart::Step& step, int node,
                                                   const std::vector<int>& places) const {
  const auto& nodes = chart.graph->nodes;
  std::vector<std::pair<int, int>> links;
  if (step.edge->kind != RuleGraph::kRules) {
    for (int at = nodes[node].begin; at < nodes[node].end; ++at)
      for (int place : places) links.emplace_back(at, place);
    return links;
  }
  std::vector<int> words;
  own_words(nodes, node, *step.edge, words);
  RuleTable::Numbers buffer;
  for (uint32_t pair : options_.model.rules(*step.edge).links(step.option->rule, buffer))
    if (link::source(pair) < words.size() && link::target(pair) < places.size())
      links.emplace_back(words[link::source(pair)], places[link::target(pair)]);
  return links;
}

}  // namespace f2s
