#include "f2s/native/binding.hpp"

#include "f2s/rules/scoring.hpp"
#include "f2s/rules/travatar.hpp"

namespace f2s {

static const Submodule submodule("rules", [](py::module_& module) {
  module.attr("MAX_VARIABLES") = kMaxVariables;

  py::class_<TableBuilder>(module, "TableBuilder")
      .def(py::init())
      .def(
          "read_rule", [](TableBuilder& self, std::string_view line) { read_rule(line, self); }, "line"_a)
      .def("write", &TableBuilder::write, "path"_a, ReleaseGil())
      .def("__len__", &TableBuilder::size);

  py::class_<RuleCounts>(module, "RuleCounts")
      .def(py::init())
      .def(pickling<RuleCounts>())
      .def("merge", &RuleCounts::merge, "other"_a, ReleaseGil())
      .def(
          "add",
          [](RuleCounts& self, const Forest& tree, std::string_view target, Links links, int compose,
             int variables, int words) {
            self.add(tree, target, std::move(links), {compose, std::min(variables, kMaxVariables), words});
          },
          "tree"_a, "target"_a, "links"_a, "compose"_a, "variables"_a, "words"_a, ReleaseGil())
      .def(
          "score",
          [](RuleCounts& self, size_t targets, size_t word_backoff, py::function in_source,
             py::function in_target) {
            const auto flags = [](const Vocabulary& words, const py::function& is_verbatim) {
              std::vector<bool> flags;
              for (uint32_t id = 0; id < words.size(); ++id)
                flags.push_back(is_verbatim(words[id]).cast<bool>());
              return flags;
            };
            const TableNames& names = self.table.names;
            const ScoringOptions options{targets, word_backoff, flags(names.source_words, in_source),
                                         flags(names.target_words, in_target)};
            py::gil_scoped_release released;
            score_rules(self, options);
            return &self.table;
          },
          "targets"_a, "word_backoff"_a, "source_verbatim"_a, "target_verbatim"_a,
          py::return_value_policy::reference_internal);

  py::class_<RuleTable, std::shared_ptr<RuleTable>>(module, "RuleTable")
      .def(py::init<std::string>(), "path"_a, ReleaseGil())
      .def_property_readonly("sources", &RuleTable::branch_count)
      .def(
          "lines", [](const RuleTable& self, uint32_t source) { return write_rules(self, {source}); },
          "source"_a)
      .def_property_readonly("features",
                             [](const RuleTable& self) {
                               py::list names;
                               for (uint32_t id = 0; id < self.names.features.size(); ++id)
                                 names.append(self.names.features[id]);
                               return names;
                             })
      .def("translatable_words", &RuleTable::translatable_words)
      .def("__len__", &RuleTable::size);
});

}  // namespace f2s
