#include "f2s/native/binding.hpp"

#include <set>

#include "f2s/rules/pruning.hpp"
#include "f2s/rules/scoring.hpp"
#include "f2s/rules/travatar.hpp"
#include "f2s/syntax/forests/formats.hpp"

namespace f2s {
namespace {

using Row = std::tuple<size_t, std::string, std::string, std::vector<std::string>>;
using Pieces = std::vector<std::string_view>;

RuleShard extract(const std::vector<Row>& rows, const std::string& trees_name,
                  const std::vector<std::string>& links_names, int compose, int variables, int words,
                  const std::string& binarize, bool phrases) {
  py::gil_scoped_release released;
  const RuleLimits limits{compose, std::min(variables, kMaxVariables), std::min(words, 100),
                          binarize == "spans", phrases};
  RuleShard shard;
  for (const auto& [number, penn, target, pharaoh] : rows) {
    const std::string* at_fault = &trees_name;
    try {
      const Forest tree = binarise(read_penn(penn), binarize == "rightrp");
      for (size_t i = 0; i < pharaoh.size(); ++i) {
        at_fault = &links_names.at(i);
        shard.add(tree, target, parse_links(pharaoh[i]), i == 0, limits);
      }
    } catch (const UserError& error) {
      throw UserError(*at_fault + ", line " + std::to_string(number) + ": " + error.what());
    }
  }
  return shard;
}

template <class T, size_t N>
py::list as_bytes(const std::array<std::vector<T>, N>& parts) {
  py::list result;
  for (const std::vector<T>& part : parts)
    result.append(py::bytes(reinterpret_cast<const char*>(part.data()), part.size() * sizeof(T)));
  return result;
}

template <class T>
std::vector<T> joined(const Pieces& pieces) {
  size_t bytes = 0;
  for (const std::string_view piece : pieces) bytes += piece.size();
  std::vector<T> items((bytes + sizeof(T) - 1) / sizeof(T));
  char* at = reinterpret_cast<char*>(items.data());
  for (const std::string_view piece : pieces) at = std::copy(piece.begin(), piece.end(), at);
  return items;
}

std::vector<bool> flags(const Vocabulary& words, const py::function& test) {
  std::vector<bool> flags;
  for (uint32_t id = 0; id < words.size(); ++id) flags.push_back(test(words[id]).cast<bool>());
  return flags;
}

// The back-off rules of these source words: each word, a target word, and how often they were linked.
auto linked_words(const RuleTable& table, const std::vector<std::string>& words) {
  std::vector<std::tuple<std::string, std::string, float>> found;
  const uint32_t any_tag = table.names.labels.find(kAnyTag);
  if (any_tag == Vocabulary::kMissing) return found;
  const std::set<std::string_view> wanted(words.begin(), words.end());
  RuleTable::Numbers buffer;
  for (auto [arc, last] = table.arcs(Fragment::of(Fragment::kLabel, any_tag)); arc < last; ++arc) {
    const Fragment child = table.child(arc);
    if (child.kind() != Fragment::kWord || !wanted.count(table.name(child))) continue;
    for (auto [rule, end] = table.rules(table.result(arc)); rule < end; ++rule)
      for (const uint32_t word : table.target(rule, 0, buffer))
        found.emplace_back(table.name(child), table.names.target_words[word], table.counts(rule)[0]);
  }
  return found;
}

}  // namespace

static const Submodule submodule("rules", [](py::module_& module) {
  module.attr("MAX_VARIABLES") = kMaxVariables;
  module.attr("PARTS") = kParts;
  module.attr("HASH_PARTS") = kTallies * kParts;

  py::class_<TableBuilder>(module, "TableBuilder")
      .def(py::init())
      .def(py::init<const RuleTable&>(), "under"_a)
      .def(
          "read_rule", [](TableBuilder& self, std::string_view line) { read_rule(line, self); }, "line"_a)
      .def("write", &TableBuilder::write, "path"_a, "threads"_a = 1, ReleaseGil())
      .def("__len__", &TableBuilder::size);

  py::class_<RuleShard>(module, "RuleShard")
      .def(py::init(&extract), "rows"_a, "trees_name"_a, "links_names"_a, "compose"_a, "variables"_a,
           "words"_a, "binarize"_a, "phrases"_a)
      .def(pickling<RuleShard>())
      .def("records", [](const RuleShard& self) { return as_bytes(self.records); })
      .def("hashes", [](const RuleShard& self) { return as_bytes(self.hashes); });

  py::class_<ScoredRules>(module, "ScoredRules");

  py::class_<RuleScorer>(module, "RuleScorer")
      .def(py::init())
      .def(
          "renumber",
          [](RuleScorer& self, RuleShard& shard) { shard.renumber(self.table.names, self.lexicon); },
          "shard"_a, ReleaseGil())
      .def(
          "count",
          [](RuleScorer& self, size_t part, const Pieces& pieces) {
            self.counts.at(part) = HashCounts(joined<uint64_t>(pieces), part / kParts != kPairs);
          },
          "part"_a, "pieces"_a, ReleaseGil())
      .def(
          "start",
          [](RuleScorer& self, uint32_t alignments, size_t targets, size_t word_backoff, size_t prune_above,
             size_t round_above, bool phrases, const py::function& in_source, const py::function& in_target) {
            const TableNames& names = self.table.names;
            self.start({alignments, targets, word_backoff, prune_above, round_above, phrases,
                        flags(names.source_words, in_source), flags(names.target_words, in_target)});
          },
          "alignments"_a, "targets"_a, "word_backoff"_a, "prune_above"_a, "round_above"_a, "phrases"_a,
          "source_verbatim"_a, "target_verbatim"_a)
      .def(
          "score",
          [](const RuleScorer& self, const Pieces& pieces) { return self.score(joined<uint32_t>(pieces)); },
          "pieces"_a, ReleaseGil())
      .def("add", &RuleScorer::add, "rules"_a, ReleaseGil())
      .def("add_backoff", &RuleScorer::add_backoff, ReleaseGil())
      .def_readonly("table", &RuleScorer::table);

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
      .def("target_words",
           [](const RuleTable& self) {
             std::string lines;
             for (uint32_t id = 0; id < self.names.target_words.size(); ++id)
               (lines += self.names.target_words[id]) += '\n';
             return py::bytes(lines);
           })
      .def("pruned", &pruned, "size"_a, ReleaseGil())
      .def("linked_words", &linked_words, "words"_a)
      .def("translatable_words", &RuleTable::translatable_words)
      .def("__len__", &RuleTable::size);
});

}  // namespace f2s
