#include <algorithm>

#include "f2s/native/binding.hpp"
#include "f2s/native/error.hpp"
#include "f2s/text/vocabulary.hpp"
#include "tune/statistics.hpp"

namespace f2s {

using Words = std::vector<std::string>;

template <class Statistics>
static Array<double> list_statistics(const Words& words, const Array<int32_t>& tokens,
                                     const Array<int64_t>& offsets, const std::vector<Words>& references) {
  const int32_t* token = tokens.data();
  const int64_t* offset = offsets.data();
  const py::ssize_t size = offsets.size() - 1;
  if (references.empty()) throw UserError("a sentence has no reference");
  if (size < 0 || offset[0] < 0 || offset[size] > tokens.size() || !std::is_sorted(offset, offset + size + 1))
    throw std::invalid_argument("an n-best list's offsets do not fit its tokens");
  Array<double> result({size, py::ssize_t(Statistics::kSize)});
  double* row = result.mutable_data();
  {
    py::gil_scoped_release released;
    Vocabulary vocabulary;
    std::vector<WordNumbers> numbered(references.size());
    for (size_t i = 0; i < references.size(); ++i)
      for (const std::string& word : references[i]) numbered[i].push_back(vocabulary.add(word));
    WordNumbers numbers, hypothesis;
    for (const std::string& word : words) numbers.push_back(int32_t(vocabulary.find(word)));  // Or -1.
    Statistics statistics(numbered, vocabulary.size());
    for (py::ssize_t i = 0; i < size; ++i, row += Statistics::kSize) {
      hypothesis.clear();
      for (int64_t k = offset[i]; k < offset[i + 1]; ++k) hypothesis.push_back(numbers.at(token[k]));
      statistics(hypothesis, row);
    }
  }
  return result;
}

static const Submodule submodule("metrics", [](py::module_& module) {
  module.def("bleu", &list_statistics<BleuStatistics>, "words"_a, "tokens"_a, "offsets"_a, "references"_a);
  module.def("ribes", &list_statistics<RibesStatistics>, "words"_a, "tokens"_a, "offsets"_a, "references"_a);
});

}  // namespace f2s
