#include "f2s/native/binding.hpp"

#include <set>

#include "f2s/decode/kbest.hpp"
#include "f2s/native/error.hpp"

namespace f2s {
namespace {

using MarkFields =
    std::tuple<std::vector<Words>, std::vector<Words>, int, int, std::vector<std::vector<float>>>;
using WatchedFields = std::tuple<std::string, std::string, int, bool>;

LinearModel* load(const std::vector<std::shared_ptr<RuleTable>>& tables,
                  const std::vector<std::pair<std::string, std::string>>& types,
                  const std::vector<WatchedFields>& fields) {
  py::gil_scoped_release released;
  std::vector<Guard::Watched> watched;
  for (const auto& [word, form, topic, loose] : fields) watched.push_back({word, form, topic, loose});
  return new LinearModel(tables, types, watched);
}

std::vector<RuleGraph> match_all(const LinearModel& model, const std::vector<const Forest*>& forests,
                                 const std::vector<std::map<int, MarkFields>>& fields,
                                 const std::vector<Brackets>& brackets,
                                 const std::vector<std::string>& bonuses, bool spans) {
  std::vector<RuleGraph> graphs;
  for (size_t i = 0; i < forests.size(); ++i) {
    if (forests[i]->length > kMaxSentenceWords)
      throw UserError("a sentence has more words than the decoder's limit of " +
                      std::to_string(kMaxSentenceWords));
    Marks marks;
    for (const auto& [place, own] : fields.at(i)) {
      const auto& [outputs, spellings, topic, hold, guesses] = own;
      if (place < 0 || place >= forests[i]->length || (!guesses.empty() && guesses.size() != outputs.size()))
        throw std::invalid_argument("a mark does not fit its sentence");
      marks[place] = {outputs, spellings, topic, hold, guesses};
    }
    graphs.push_back(spans ? match_spans(model.layers, *forests[i], marks, brackets.at(i))
                           : match_rules(model.layers, *forests[i], marks));
    graphs.back().bonuses = Bonuses(bonuses.at(i));
  }
  return graphs;
}

std::vector<Translations> translate_all(const LinearModel& model, const std::vector<const RuleGraph*>& graphs,
                                        const std::vector<double>& weights, int pop_limit, double width,
                                        size_t count, bool explain_last) {
  if (weights.size() != model.features.size() || pop_limit < 1 || !(width >= 0) || count < 1)
    throw std::invalid_argument("expected a weight for each feature, and positive limits");
  Options options(model, weights);
  Chart chart;
  std::vector<Translations> results;
  for (const RuleGraph* graph : graphs) {
    if (graph->table != model.table.get())
      throw std::invalid_argument("the graph was matched by another model");
    results.push_back(translate(*graph, options, chart, {pop_limit, width}, count, explain_last));
  }
  return results;
}

void offer(RuleGraph& graph, int begin, int end, const std::vector<Words>& outputs,
           const std::vector<std::vector<float>>& values) {
  if (end - begin < 2 || outputs.empty() || values.size() != outputs.size())
    throw std::invalid_argument("an offer covers several words, and has values for each output");
  for (RuleGraph::Node& node : graph.nodes) {
    if (node.begin != begin || node.end != end || node.first_edge == node.end_edge) continue;
    node.outputs = outputs, node.guesses = values, node.counted = true;
    Edges edges(graph.edges.begin() + node.first_edge, graph.edges.begin() + node.end_edge);
    edges.push_back({RuleGraph::kCopy, 0, {}, 0, {}});
    node.first_edge = graph.edges.size();
    graph.edges.insert(graph.edges.end(), edges.begin(), edges.end());
    node.end_edge = graph.edges.size();
  }
}

std::vector<float> floats(const Array<float>& array, size_t size) {
  if (size_t(array.size()) != size) throw UserError("the context model's parts do not fit each other");
  return {array.data(), array.data() + size};
}

std::shared_ptr<Context::Words> context_words(const Array<float>& history, const Array<float>& output,
                                              const Array<float>& bias, uint16_t words) {
  const size_t width = std::max<size_t>(words, 2) * Context::kHidden;  // The first two are always there.
  return std::make_shared<Context::Words>(
      Context::Words{floats(history, width * Context::kHistory), floats(output, width), floats(bias, words)});
}

void set_context(RuleGraph& graph, std::shared_ptr<Context::Words> words, const Array<float>& own,
                 const Array<float>& last, const Array<float>& dropped, const Array<float>& jumps,
                 const Array<float>& swaps) {
  const int size = graph.nodes.empty() ? 1 : graph.nodes.back().end + 1, width = size * Context::kHidden;
  graph.context = {words,
                   size,
                   floats(own, width),
                   floats(last, width),
                   floats(dropped, size),
                   floats(jumps, size * size),
                   floats(swaps, size * size)};
}

const Submodule submodule("decode", [](py::module_& module) {
  py::class_<Context::Words, std::shared_ptr<Context::Words>>(module, "ContextWords")
      .def(py::init(&context_words), "history"_a, "output"_a, "bias"_a, "words"_a);

  py::class_<RuleGraph>(module, "RuleGraph")
      .def("offer", &offer, "begin"_a, "end"_a, "outputs"_a, "values"_a)
      .def("set_context", &set_context, "words"_a, "own"_a, "last"_a, "dropped"_a, "jumps"_a, "swaps"_a)
      .def_property_readonly("sources", [](const RuleGraph& self) {
        std::set<uint32_t> sources;
        for (const RuleGraph::Edge& edge : self.edges)
          if (edge.kind == RuleGraph::kRules) sources.insert(edge.source.index());
        return sources;
      });

  py::class_<Translations>(module, "Translations")
      .def_property_readonly("words",
                             [](const Translations& self) {
                               py::list words;
                               for (uint32_t id = 0; id < self.words.size(); ++id)
                                 words.append(self.words[id]);
                               return words;
                             })
      .def_property_readonly("tokens", [](const Translations& self) { return to_array(self.tokens); })
      .def_property_readonly("offsets", [](const Translations& self) { return to_array(self.offsets); })
      .def_property_readonly("features", [](const Translations& self) { return to_array(self.features); })
      .def_property_readonly("scores", [](const Translations& self) { return to_array(self.scores); })
      .def_property_readonly("derivation", [](const Translations& self) {
        py::list rules;
        for (const auto& rule : self.derivation)
          rules.append(
              py::make_tuple(rule.source, rule.target, rule.begin, rule.end, rule.children, rule.links));
        return rules;
      });

  py::class_<LinearModel>(module, "LinearModel")
      .def(py::init(&load), "tables"_a, "types"_a, "watched"_a)
      .def_readonly("features", &LinearModel::features)
      .def("match", &match_all, "forests"_a, "marks"_a, "brackets"_a, "bonuses"_a, "spans"_a, ReleaseGil())
      .def("translate", &translate_all, "graphs"_a, "weights"_a, "pop_limit"_a, "width"_a, "count"_a,
           "explain_last"_a, ReleaseGil());
});

}  // namespace
}  // namespace f2s
