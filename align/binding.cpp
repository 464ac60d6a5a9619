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

// As the fields of f2s.align.learned.Learned, after its words.
using Arrays = std::tuple<Array<float>, Array<uint32_t>, Array<float>, Array<int64_t>>;

Learned from_arrays(const Arrays& arrays) {
  const auto& [seen, words, counts, jumps] = arrays;
  Learned learned;
  for (const int side : {0, 1})
    for (py::ssize_t word = 0; word < seen.shape(1); ++word)
      learned.counts.seen[side].push_back(seen.at(side, word));
  for (py::ssize_t n = 0; n < counts.size(); ++n)
    learned.counts.links.push_back({{words.at(n, 0), words.at(n, 1)}, counts.at(n)});
  if (jumps.nbytes() == sizeof learned.jumps)
    std::copy_n(jumps.data(), jumps.size(), reinterpret_cast<int64_t*>(&learned.jumps));
  return learned;
}

Arrays to_arrays(const Learned& learned) {
  const auto& [seen, links] = learned.counts;
  Array<float> both({size_t(2), seen[0].size()}), counts(links.size());
  Array<uint32_t> words({links.size(), size_t(2)});
  std::copy(seen[1].begin(), seen[1].end(), std::copy(seen[0].begin(), seen[0].end(), both.mutable_data()));
  for (size_t n = 0; n < links.size(); ++n)
    words.mutable_at(n, 0) = links[n].words[0], words.mutable_at(n, 1) = links[n].words[1],
                        counts.mutable_at(n) = links[n].count;
  return {both, words, counts,
          Array<int64_t>(sizeof learned.jumps / sizeof(int64_t),
                         reinterpret_cast<const int64_t*>(&learned.jumps))};
}

}  // namespace

static const Submodule submodule("align", [](py::module_& module) {
  using Lines = std::vector<std::string>;
  using Units = std::vector<std::vector<uint32_t>>;
  module.def("parse_links", &parse_links, "line"_a);
  module.def("check_range", &check_range, "links"_a, "source_words"_a, "target_words"_a);
  py::class_<Corpus>(module, "Corpus")
      .def(py::init([](const Lines& words) {
             Corpus corpus;
             for (const std::string& word : words) corpus.vocabulary.add(word);
             return corpus;
           }),
           "words"_a)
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
      .def(py::init([](Corpus& corpus, const Arrays& arrays, const Units& forms, const Units& pieces,
                       int threads) {
             Learned earlier = from_arrays(arrays);
             py::gil_scoped_release released;
             return std::make_unique<AlignmentModel>(std::move(corpus.pairs), std::move(earlier), forms,
                                                     pieces, threads);
           }),
           "corpus"_a, "earlier"_a, "forms"_a, "pieces"_a, "threads"_a)
      .def(pickling<AlignmentModel>())
      .def("learned", [](const AlignmentModel& model) { return to_arrays(model.learned()); })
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
