#include "f2s/decode/kbest.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "f2s/native/parallel.hpp"
#include "f2s/rules/travatar.hpp"

namespace f2s {
namespace {

// A hash of a string of words that can be worked out from the hashes of its parts.
struct Yield {
  uint64_t hash = 0, shift = 1;

  void append(const Yield& other) { hash = hash * other.shift + other.hash, shift *= other.shift; }
  static Yield of_word(uint32_t word) { return {mix(word + 1ull), mix(~uint64_t(word)) | 1}; }
};

class KBest {
 public:
  KBest(const RuleGraph& graph, Options& options, const Chart& chart)
      : graph_(graph),
        options_(options),
        chart_(chart),
        width_(options.weights.size()),
        lists_(chart.items.size()) {}

  Translations best(size_t count, bool explain_last) {
    const uint32_t goal = chart_.items.size() - 1;
    for (uint32_t rank = 0; rank < count && reach(goal, rank); ++rank) {
      check_interrupt();
      out_.scores.push_back(lists_[goal]->found[rank].score);
      out_.features.resize(out_.features.size() + width_);
      write(goal, rank, &out_.features[rank * width_]);
      out_.offsets.push_back(out_.tokens.size());
    }
    const Derivation& top = lists_[goal]->found[explain_last ? out_.scores.size() - 1 : 0];
    int written = 0;
    describe(top.step->items[0], top.ranks[0], written);
    return std::move(out_);
  }

 private:
  struct Derivation {
    const Chart::Step* step;
    std::array<uint32_t, kMaxVariables> ranks;  // Among the derivations of each of the step's items.
    double score;
    int axis;  // As in search: the last one stepped along.
    Yield yield;

    bool operator<(const Derivation& other) const { return score < other.score; }
  };
  struct List {
    std::vector<Derivation> found, queue;
    std::optional<Derivation> popped;  // Its successors are not in the queue yet.
    KeyIndex yields;
  };

  // Finds the item's derivations up to this rank, and says whether it has so many.
  bool reach(uint32_t item, uint32_t rank) {
    if (!lists_[item]) {
      std::vector<Derivation>& queue = (lists_[item] = std::make_unique<List>())->queue;
      for (uint32_t step = chart_.items[item].first_step; step != Chart::kNone;
           step = chart_.steps[step].next)
        queue.push_back({&chart_.steps[step], {}, chart_.steps[step].score, 0, {}});
      std::make_heap(queue.begin(), queue.end());
    }
    List& list = *lists_[item];
    while (list.found.size() <= rank) {
      if (list.popped) push_successors(*std::exchange(list.popped, std::nullopt), list.queue);
      if (list.queue.empty()) return false;
      std::pop_heap(list.queue.begin(), list.queue.end());
      Derivation& next = list.popped.emplace(list.queue.back());
      list.queue.pop_back();
      next.yield = yield(next, item);
      if (list.yields.insert(next.yield.hash)) list.found.push_back(next);
    }
    return true;
  }

  void push_successors(const Derivation& popped, std::vector<Derivation>& queue) {
    for (int axis = popped.axis; axis < popped.step->arity(); ++axis) {
      const uint32_t item = popped.step->items[axis], rank = popped.ranks[axis] + 1;
      if (!reach(item, rank)) continue;
      Derivation& next = queue.emplace_back(popped);
      next.axis = axis, next.ranks[axis] = rank;
      next.score += lists_[item]->found[rank].score - lists_[item]->found[rank - 1].score;
      std::push_heap(queue.begin(), queue.end());
    }
  }

  Yield yield(const Derivation& derivation, uint32_t item) {
    Yield yield;
    for (uint32_t symbol : symbols(*derivation.step, item)) {
      if (target::is_variable(symbol)) {
        const uint32_t i = target::variable_index(symbol), child = derivation.step->items[i];
        reach(child, derivation.ranks[i]);
        yield.append(lists_[child]->found[derivation.ranks[i]].yield);
      } else {
        yield.append(Yield::of_word(symbol));
      }
    }
    return yield;
  }

  // The step's target side, with words numbered as in the output.
  const std::vector<uint32_t>& symbols(const Chart::Step& step, uint32_t item) {
    const auto [entry, is_new] = symbols_.try_emplace(&step);
    std::vector<uint32_t>& symbols = entry->second;
    if (!is_new) return symbols;
    const std::optional<Place> place = place_of(step, item);
    const Use use = options_.use(place ? &*place : nullptr, step.option->rule);
    for (uint32_t symbol : use.symbols)
      symbols.push_back(target::is_variable(symbol) ? symbol : out_.words.add(use.word(symbol)));
    return symbols;
  }

  // What the step itself adds to each feature.
  const std::vector<float>& values(const Chart::Step& step, uint32_t item) {
    const auto [entry, is_new] = values_.try_emplace(&step, width_);
    std::vector<float>& values = entry->second;
    if (!is_new) return values;
    const LinearModel& model = options_.model;
    const std::optional<Place> place = place_of(step, item);
    const Use use = options_.use(place ? &*place : nullptr, step.option->rule);
    Tally tally{nullptr, values.data()};
    Notes notes;
    model.each(tally, [&](const Feature& feature) {
      feature.on_use(use, tally, notes);
      if (place) feature.on_edge(*place, tally), feature.in_context(*place, use, tally);
    });
    std::vector<char> state(model.state_size);
    chart_.join(model, chart_.items[item].node, step, state.data(), tally);
    return values;
  }

  std::optional<Place> place_of(const Chart::Step& step, uint32_t item) const {
    return step.edge ? std::optional(Place{graph_, node_of(item), *step.edge}) : std::nullopt;
  }

  void write(uint32_t item, uint32_t rank, double* features) {
    const Derivation& derivation = lists_[item]->found[rank];
    const Chart::Step& step = *derivation.step;
    const std::vector<float>& own = values(step, item);
    for (size_t i = 0; i < width_; ++i) features[i] += own[i];
    for (uint32_t symbol : symbols(step, item)) {
      const uint32_t i = target::variable_index(symbol);
      if (target::is_variable(symbol))
        write(step.items[i], derivation.ranks[i], features);
      else
        out_.tokens.push_back(symbol);
    }
  }

  // `written` counts the target words to the left.
  int describe(uint32_t item, uint32_t rank, int& written) {
    const Derivation& derivation = lists_[item]->found[rank];
    const Chart::Step& step = *derivation.step;
    const RuleGraph::Node& node = node_of(item);
    Translations::Application rule{"", write_target(out_.words, symbols(step, item)), node.begin, node.end,
                                   std::vector<int>(step.arity())};
    if (step.edge->kind == RuleGraph::kRules) {
      rule.source = write_source(options_.model.rules(*step.edge), step.edge->source).text;
    } else if (step.edge->kind == RuleGraph::kCopy) {
      for (int at = node.begin; at < node.end; ++at)
        rule.source += (at > node.begin ? " \"" : "\"") + graph_.nodes[at].label + '"';
    } else {
      rule.source = node.label + " (";
      for (int i = 0; i < step.arity(); ++i)
        rule.source += " x" + std::to_string(i) + ':' + graph_.nodes[step.edge->tails[i]].label;
      rule.source += " )";
    }
    std::vector<int> places;
    for (uint32_t symbol : symbols(step, item)) {
      const uint32_t i = target::variable_index(symbol);
      if (target::is_variable(symbol))
        rule.children[i] = describe(step.items[i], derivation.ranks[i], written);
      else
        places.push_back(written++);
    }
    rule.links = links(step, node, places);
    out_.derivation.push_back(std::move(rule));
    return out_.derivation.size() - 1;
  }

  // Given the places of the step's own target words.
  std::vector<std::pair<int, int>> links(const Chart::Step& step, const RuleGraph::Node& node,
                                         const std::vector<int>& places) const {
    std::vector<std::pair<int, int>> links;
    if (step.edge->kind != RuleGraph::kRules) {
      for (int at = node.begin; at < node.end; ++at)
        for (int place : places) links.emplace_back(at, place);
      return links;
    }
    std::vector<int> words;
    own_words(graph_.nodes, &node - graph_.nodes.data(), *step.edge, words);
    for (uint32_t pair : options_.model.rules(*step.edge).links(step.option->rule))
      if (link::source(pair) < words.size() && link::target(pair) < places.size())
        links.emplace_back(words[link::source(pair)], places[link::target(pair)]);
    return links;
  }

  const RuleGraph::Node& node_of(uint32_t item) const { return graph_.nodes[chart_.items[item].node]; }

  const RuleGraph& graph_;
  Options& options_;
  const Chart& chart_;
  const size_t width_;
  std::vector<std::unique_ptr<List>> lists_;
  std::unordered_map<const Chart::Step*, std::vector<uint32_t>> symbols_;
  std::unordered_map<const Chart::Step*, std::vector<float>> values_;
  Translations out_;
};

}  // namespace

Translations translate(const RuleGraph& graph, Options& options, Chart& chart, const Beam& beam, size_t count,
                       bool explain_last) {
  if (graph.nodes.empty()) return {{}, {}, {0, 0}, std::vector<double>(options.weights.size()), {0}, {}};
  options.start(graph);
  search(graph, options, beam, chart);
  return KBest(graph, options, chart).best(count, explain_last);
}

}  // namespace f2s
