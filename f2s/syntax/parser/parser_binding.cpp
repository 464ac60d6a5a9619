#include <numeric>

#include "f2s/native/binding.hpp"
#include "f2s/native/error.hpp"
#include "f2s/syntax/parser/expectation.hpp"
#include "f2s/syntax/parser/parser.hpp"
#include "f2s/syntax/parser/selection.hpp"

namespace f2s::syntax {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw UserError(std::string("the grammar is damaged: expected ") + what);
}

std::vector<int> to_vector(const Array<int>& values) {
  return {values.data(), values.data() + values.size()};
}

std::vector<Rule> to_rules(const Array<int>& table) {
  require(table.ndim() == 2 && table.shape(1) == 3, "three symbols for each rule");
  std::vector<Rule> rules;
  for (py::ssize_t i = 0; i < table.shape(0); ++i)
    rules.push_back({table.at(i, 0), table.at(i, 1), table.at(i, 2)});
  return rules;
}

Floats padded(const Array<float>& table, int width) {
  require(table.ndim() == 2 && table.shape(1) <= width, "a weight for each of at most 64 substates");
  const size_t rows = table.shape(0), columns = table.shape(1);
  Floats result(rows * width);
  for (size_t row = 0; row < rows; ++row)
    std::copy_n(table.data() + row * columns, columns, &result[row * width]);
  return result;
}

template <class Values>
auto to_table(const Values& values, size_t width) {
  return Array<typename Values::value_type>({values.size() / width, width}, values.data());
}

Level make_level(int rules, const Array<int>& rows, const Array<float>& weights,
                 const Array<float>& lexicon) {
  require(rows.ndim() == 2 && rows.shape(1) == 3 && weights.ndim() == 2 && weights.shape(0) == rows.shape(0),
          "a rule, two substates and weights in each row");
  Level level{4, std::vector<int>(size_t(rules) + 1), {}, {}, {}};
  while (level.width < std::min<int>(weights.shape(1), kMaxSubstates)) level.width *= 2;
  level.weights = padded(weights, level.width);
  level.lexicon = padded(lexicon, level.width);
  const auto row = rows.unchecked<2>();
  for (py::ssize_t i = 0; i < rows.shape(0); ++i) {
    require((i ? row(i - 1, 0) : 0) <= row(i, 0) && row(i, 0) < rules, "rows in order of rule");
    require(unsigned(row(i, 1) | row(i, 2)) < unsigned(level.width), "rows over its own substates");
    ++level.first_row[row(i, 0) + 1];
    level.rows.push_back({uint8_t(row(i, 1)), uint8_t(row(i, 2))});
  }
  std::partial_sum(level.first_row.begin(), level.first_row.end(), level.first_row.begin());
  return level;
}

const Submodule submodule("parser", [](py::module_& module) {
  py::class_<Level>(module, "Level")
      .def(py::init(&make_level), "rules"_a, "rows"_a, "weights"_a, "lexicon"_a);

  using Mixtures = std::vector<std::string_view>;
  py::class_<Parser>(module, "Parser")
      .def(
          py::init([](std::vector<std::string> labels, const Array<int>& rules, const Array<int>& first_entry,
                      const Array<int>& entry_tags, std::vector<Level> levels, int judges) {
            return Parser({std::move(labels), to_rules(rules), to_vector(first_entry), to_vector(entry_tags),
                           std::move(levels), judges});
          }),
          "labels"_a, "rules"_a, "first_entry"_a, "entry_tags"_a, "levels"_a, "judges"_a)
      .def(
          "parse",
          [](const Parser& parser,
             std::vector<std::tuple<std::vector<std::string>, Mixtures, Brackets>> input,
             float first_threshold, float threshold, float edges_per_word,
             const std::vector<bool>& is_hidden) {
            std::vector<Sentence> sentences;
            for (auto& [words, mixtures, brackets] : input) {
              Sentence& sentence =
                  sentences.emplace_back(Sentence{std::move(words), {}, std::move(brackets)});
              for (const std::string_view bytes : mixtures)
                sentence.mixtures.emplace_back(reinterpret_cast<const Share*>(bytes.data()),
                                               bytes.size() / sizeof(Share));
            }
            return parser.parse(
                sentences,
                {first_threshold, threshold, edges_per_word, {is_hidden.begin(), is_hidden.end()}});
          },
          "sentences"_a, "first_threshold"_a, "threshold"_a, "edges_per_word"_a, "is_hidden"_a, ReleaseGil());

  module.def("join", &join, "pieces"_a);
  module.attr("MAX_SUBSTATES") = kMaxSubstates;
  module.attr("MAX_SYMBOLS") = kMaxSymbols;

  py::class_<TrainingTrees>(module, "TrainingTrees")
      .def(py::init([](const Array<int>& rules, const Array<int>& entry_tags, const Array<int>& steps,
                       const Array<int>& ends) {
             return TrainingTrees(to_rules(rules), to_vector(entry_tags), to_vector(steps), to_vector(ends));
           }),
           "rules"_a, "entry_tags"_a, "steps"_a, "ends"_a)
      .def(
          "count",
          [](TrainingTrees& trees, const Level& level) {
            Floats rows, entries;
            double likelihood;
            {
              py::gil_scoped_release release;
              likelihood = trees.count(level, rows, entries);
            }
            return py::make_tuple(likelihood, to_table(rows, level.width), to_table(entries, level.width));
          },
          "level"_a)
      .def(
          "merge_losses",
          [](TrainingTrees& trees, const Level& level, const Array<float>& shares) {
            const Floats table = padded(shares, level.width);
            std::vector<double> losses;
            {
              py::gil_scoped_release release;
              losses = trees.merge_losses(level, table);
            }
            return to_table(losses, level.width / 2);
          },
          "level"_a, "shares"_a);
});

}  // namespace
}  // namespace f2s::syntax
