#include "f2s/native/binding.hpp"
#include "f2s/native/error.hpp"
#include "f2s/text/vocabulary.hpp"
#include "lm/errors.hpp"
#include "lm/mixture.hpp"
#include "lm/model.hh"
#include "lm/scorer.hpp"

namespace f2s {

static void build_binary(const std::string& arpa, const std::string& binary) {
  lm::ngram::Config config;
  config.messages = nullptr;
  config.positive_log_probability = lm::SILENT;
  config.write_mmap = binary.c_str();
  try {
    lm::ngram::ProbingModel(arpa.c_str(), config);
  } catch (const util::Exception& error) {
    rethrow_kenlm(error, "KenLM could not make a binary model");
  }
}

static std::vector<double> score_lines(const LmScorer& lm, const std::vector<std::string>& lines) {
  std::vector<double> scores;
  for (const std::string& line : lines) {
    std::vector<uint32_t> words;
    for (const std::string_view word : split_tokens(line)) words.push_back(lm.index(word));
    LmState run, whole;
    const float inside = lm.score(words, run);
    const LmState* runs[] = {&lm.begin_state, &run, &lm.end_state};
    scores.push_back(inside + lm.end_score + lm.join({runs, 3}, whole));
  }
  return scores;
}

static std::vector<double> score_phrases(const LmScorer& lm,
                                         const std::vector<std::vector<std::string>>& phrases) {
  std::vector<double> scores;
  for (const auto& phrase : phrases) {
    std::vector<uint32_t> words;
    for (const std::string& word : phrase) words.push_back(lm.index(word));
    LmState run;
    scores.push_back(lm.score(words, run));
  }
  return scores;
}

static const Submodule submodule("ngrams", [](py::module_& module) {
  py::class_<LmText>(module, "Text")
      .def(py::init())
      .def(
          "add",
          [](LmText& text, const std::vector<std::string>& lines) {
            size_t sentences = 0;
            for (const std::string& line : lines) sentences += text.add(line);
            return sentences;
          },
          "lines"_a, ReleaseGil())
      .def("end_corpus", &LmText::end_corpus);
  py::class_<Mixture>(module, "Mixture")
      .def(py::init([](const LmText& text, int order, int64_t memory, const std::string& folder) {
             py::gil_scoped_release released;
             const ColumnBudget budget(memory, folder);
             return std::make_unique<Mixture>(text, order);
           }),
           "text"_a, "order"_a, "memory"_a, "folder"_a, py::keep_alive<1, 2>())
      .def_property_readonly("fallback_orders",
                             [](const Mixture& mixture) {
                               std::vector<std::vector<int>> orders;
                               for (const KneserNeyModel& model : mixture.models)
                                 orders.push_back(model.fallback_orders);
                               return orders;
                             })
      .def(
          "probabilities",
          [](const Mixture& mixture, const std::vector<std::string>& lines) {
            std::vector<double> values;
            {
              py::gil_scoped_release released;
              values = mixture.probabilities(lines);
            }
            return to_array(values);
          },
          "lines"_a)
      .def(
          "write_arpa",
          [](const Mixture& mixture, const std::vector<double>& weights, const py::function& write) {
            py::gil_scoped_release released;
            mixture.write_arpa(weights, [&](std::string_view piece) {
              py::gil_scoped_acquire held;
              write(py::bytes(piece));
            });
          },
          "weights"_a, "write"_a);
  py::class_<LmScorer>(module, "Scorer")
      .def(py::init(&LmScorer::load), "path"_a)
      .def("score", &score_lines, "lines"_a, ReleaseGil())
      .def("score_phrases", &score_phrases, "phrases"_a, ReleaseGil());
  module.def(
      "check_model", [](const std::string& path) { LmScorer::load(path); }, "path"_a, ReleaseGil());
  module.def("build_binary", &build_binary, "arpa"_a, "binary"_a, ReleaseGil());
});

}  // namespace f2s
