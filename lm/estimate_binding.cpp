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
    LmState run, begun, whole;
    float score = lm.score(words, run) + lm.end_score;
    score += lm.join(lm.begin_state, run, begun);
    scores.push_back(score + lm.join(begun, lm.end_state, whole));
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
      .def(py::init([](LmText& text, int order, int64_t memory, const std::string& folder) {
             py::gil_scoped_release released;
             const ColumnBudget budget(memory, folder);
             return std::make_unique<Mixture>(std::exchange(text, {}), order);
           }),
           "text"_a, "order"_a, "memory"_a, "folder"_a)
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
      .def("mixed", &Mixture::mixed, "weights"_a, ReleaseGil());
  py::class_<BackoffModel>(module, "BackoffModel")
      .def_static("read_trie", &read_trie, "path"_a, ReleaseGil())
      .def("__len__",
           [](const BackoffModel& model) {
             size_t size = 0;
             for (size_t n = 1; n <= model.order(); ++n) size += model.size(n);
             return size;
           })
      .def("prune", &prune, "size"_a, ReleaseGil())
      .def("write_trie", &write_trie, "path"_a, "bits"_a, ReleaseGil())
      .def(
          "write_arpa",
          [](const BackoffModel& model, const py::function& write) {
            py::gil_scoped_release released;
            write_arpa(model, [&](std::string_view piece) {
              py::gil_scoped_acquire held;
              write(py::bytes(piece));
            });
          },
          "write"_a);
  py::class_<LmScorer>(module, "Scorer")
      .def(py::init(&LmScorer::load), "path"_a)
      .def("score", &score_lines, "lines"_a, ReleaseGil())
      .def("score_phrases", &score_phrases, "phrases"_a, ReleaseGil());
  module.def(
      "check_model", [](const std::string& path) { LmScorer::load(path); }, "path"_a, ReleaseGil());
  module.def("build_binary", &build_binary, "arpa"_a, "binary"_a, ReleaseGil());
});

}  // namespace f2s
