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

const Submodule submodule("decode", [](py::module_& module) {
  py::class_<RuleGraph>(module, "RuleGraph").def_property_readonly("sources", [](const RuleGraph& self) {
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
