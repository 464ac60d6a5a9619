#include "f2s/native/binding.hpp"

#include <map>

#include "align/links.hpp"
#include "align/model.hpp"
#include "align/symmetrise.hpp"

namespace f2s::align {
namespace {

const std::map<std::string, Symmetrisation> kMethods{
    {"posterior", Symmetrisation::kPosterior},
    {"intersection", Symmetrisation::kIntersection},
    {"union", Symmetrisation::kUnion},
    {"grow-diag", Symmetrisation::kGrowDiag},
    {"grow-diag-final-and", Symmetrisation::kGrowDiagFinalAnd}};

// What `convert` makes of the posteriors of each pair in a range.
template <class Convert>
auto infer(const AlignmentModel& model, size_t begin, size_t end, Convert convert) {
  py::gil_scoped_release released;
  std::vector<decltype(convert(Sides<Choices>()))> results;
  model.infer(begin, end, [&](const Sides<Choices>& posteriors) { results.push_back(convert(posteriors)); });
  return results;
}

Array<float> as_array(const Matrix& matrix) {
  return Array<float>({matrix.rows(), matrix.columns()}, matrix[0]);
}

}  // namespace

static const Submodule submodule("align", [](py::module_& module) {
  using Lines = std::vector<std::string>;
  using Units = std::vector<std::vector<uint32_t>>;
  module.def("parse_links", &parse_links, "line"_a);
  module.def("check_range", &check_range, "links"_a, "source_words"_a, "target_words"_a);
  py::class_<Corpus>(module, "Corpus")
      .def(py::init())
      .def(
          "add",
          [](Corpus& corpus, const Lines& source, const Lines& target, uint16_t max_length) {
            for (size_t n = 0; n < source.size(); ++n) corpus.add(source[n], target.at(n), max_length);
          },
          "source"_a, "target"_a, "max_length"_a, ReleaseGil())
      .def_readonly("skipped", &Corpus::skipped)
      .def("words", [](const Corpus& corpus) {
        Lines words;
        for (uint32_t word = 0; word < corpus.vocabulary.size(); ++word)
          words.push_back(corpus.vocabulary[word]);
        return words;
      });
  py::class_<Expectation>(module, "Expectation").def(pickling<Expectation>());
  py::class_<AlignmentModel>(module, "AlignmentModel")
      .def(py::init([](Corpus& corpus, const Units& forms, const Units& pieces, int threads) {
             py::gil_scoped_release released;
             return std::make_unique<AlignmentModel>(std::move(corpus.pairs), forms, pieces, threads);
           }),
           "corpus"_a, "forms"_a, "pieces"_a, "threads"_a)
      .def(pickling<AlignmentModel>())
      .def("start", &AlignmentModel::start, "hmm"_a)
      .def("expect", &AlignmentModel::expect, "begin"_a, "end"_a, ReleaseGil())
      .def("evidence", &AlignmentModel::evidence, "begin"_a, "end"_a, ReleaseGil())
      .def("absorb", &AlignmentModel::absorb, "found"_a, ReleaseGil())
      .def("maximise", &AlignmentModel::maximise, "threads"_a, ReleaseGil())
      .def(
          "links",
          [](const AlignmentModel& model, size_t begin, size_t end, const std::string& method,
             const std::vector<float>& thresholds) {
            return infer(model, begin, end, [&](const Sides<Choices>& posteriors) {
              std::vector<Links> found;
              for (const float threshold : thresholds)
                found.push_back(symmetrise(posteriors, kMethods.at(method), threshold));
              return found;
            });
          },
          "begin"_a, "end"_a, "method"_a, "thresholds"_a)
      .def(
          "posteriors",
          [](const AlignmentModel& model, size_t begin, size_t end) {
            py::list result;
            for (const auto& [source, target] :
                 infer(model, begin, end, [](const auto& both) { return both; }))
              result.append(py::make_tuple(as_array(source.word), as_array(target.word)));
            return result;
          },
          "begin"_a, "end"_a);
});

}  // namespace f2s::align
