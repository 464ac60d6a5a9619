#include "f2s/native/binding.hpp"

#include <set>

#include "f2s/decode/kbest.hpp"
#include "f2s/decode/prefixes.hpp"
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

// Calls read(reader) on each graph's chart.
template <class Read>
void search_all(const LinearModel& model, const std::vector<const RuleGraph*>& graphs,
                const std::vector<double>& weights, const Beam& beam, Read read) {
  if (weights.size() != model.features.names.size() || beam.pop_limit < 1 || !(beam.width >= 0))
    throw std::invalid_argument("expected a weight for each feature, and positive limits");
  Options options(model, weights);
  Chart chart;
  for (const RuleGraph* graph : graphs) {
    if (graph->table != model.table.get())
      throw std::invalid_argument("the graph was matched by another model");
    options.start(*graph);
    search(*graph, options, beam, chart);
    StepReader reader(options, chart);
    read(reader);
  }
}

using Decoded = std::tuple<Translations, std::vector<Application>, std::optional<Hypergraph>>;

std::vector<Decoded> translate(const LinearModel& model, const std::vector<const RuleGraph*>& graphs,
                               const std::vector<double>& weights, int pop_limit, double width, size_t count,
                               size_t density) {
  if (count < 1) throw std::invalid_argument("expected to give at least one translation");
  std::vector<Decoded> results;
  search_all(model, graphs, weights, {pop_limit, width}, [&](StepReader& reader) {
    auto& [list, rules, hypergraph] = results.emplace_back();
    const auto& nodes = reader.chart.graph->nodes;
    if (nodes.empty()) {
      list = {{}, {}, {0, 0}, std::vector<double>(weights.size()), {0}, {{}}};
      return;
    }
    list = best_translations(reader, count), rules = reader.rules(list.paths[0]);
    if (density) hypergraph = Hypergraph::of(reader, density * nodes.back().end);
  });
  return results;
}

std::vector<Application> explain(const LinearModel& model, const RuleGraph& graph,
                                 const std::vector<double>& weights, int pop_limit, double width,
                                 const Path& path) {
  std::vector<Application> rules;
  search_all(model, {&graph}, weights, {pop_limit, width},
             [&](StepReader& reader) { rules = reader.rules(path); });
  return rules;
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

const float* checked(const Array<float>& array, size_t size) {
  if (size_t(array.size()) != size) throw UserError("the context model's parts do not fit each other");
  return array.data();
}

std::vector<float> floats(const Array<float>& array, size_t size) {
  return {checked(array, size), array.data() + size};
}

std::shared_ptr<Context::Words> context_words(const Array<float>& history, const Array<float>& output,
                                              const Array<float>& bias, uint16_t words) {
  const size_t width = std::max<size_t>(words, 2) * Context::kHidden;  // The first two are always there.
  const std::shared_ptr<py::tuple> owner(new py::tuple(py::make_tuple(history, output, bias)),
                                         [](py::tuple* arrays) {
                                           py::gil_scoped_acquire held;
                                           delete arrays;
                                         });
  return std::make_shared<Context::Words>(Context::Words{
      checked(history, width * Context::kHistory), checked(output, width), checked(bias, words), owner});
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
      .def_readonly("words", &Translations::words)
      .def_property_readonly("tokens", [](const Translations& self) { return to_array(self.tokens); })
      .def_property_readonly("offsets", [](const Translations& self) { return to_array(self.offsets); })
      .def_property_readonly("features", [](const Translations& self) { return to_array(self.features); })
      .def_property_readonly("scores", [](const Translations& self) { return to_array(self.scores); })
      .def_readonly("paths", &Translations::paths);

  py::class_<Application>(module, "Rule").def_property_readonly("fields", [](const Application& self) {
    return py::make_tuple(self.source, self.target, self.begin, self.end, self.children, self.links);
  });

  py::class_<Hypergraph>(module, "Hypergraph")
      .def(py::init([](const Array<int32_t>& tokens, const Array<int64_t>& offsets) {
             return Hypergraph::of({tokens.data(), size_t(tokens.size())},
                                   {offsets.data(), size_t(offsets.size())});
           }),
           "tokens"_a, "offsets"_a)
      .def_readonly("words", &Hypergraph::words)
      .def(pickling<Hypergraph>());

  py::class_<PrefixSearch>(module, "PrefixSearch")
      .def(py::init<const Hypergraph&, size_t, double>(), "graph"_a, "size"_a, "width"_a,
           py::keep_alive<1, 2>())
      .def_property_readonly("prefixes", [](const PrefixSearch& self) { return to_array(self.prefixes); })
      .def_property_readonly("words", [](const PrefixSearch& self) { return to_array(self.words); })
      .def(
          "advance",
          [](PrefixSearch& self, const Array<float>& gains) {
            std::vector<int32_t> taken;
            {
              py::gil_scoped_release release;
              taken = self.advance({gains.data(), size_t(gains.size())});
            }
            return to_array(taken);
          },
          "gains"_a)
      .def("ranking", &PrefixSearch::ranking, "count"_a)
      .def("found", &PrefixSearch::found, "count"_a);

  py::class_<LinearModel>(module, "LinearModel")
      .def(py::init(&load), "tables"_a, "types"_a, "watched"_a)
      .def_property_readonly("features", [](const LinearModel& self) { return self.features.names; })
      .def("match", &match_all, "forests"_a, "marks"_a, "brackets"_a, "bonuses"_a, "spans"_a, ReleaseGil())
      .def("translate", &translate, "graphs"_a, "weights"_a, "pop_limit"_a, "width"_a, "count"_a, "density"_a,
           ReleaseGil())
      .def("explain", &explain, "graph"_a, "weights"_a, "pop_limit"_a, "width"_a, "path"_a, ReleaseGil());
});

}  // namespace
}  // namespace f2s
