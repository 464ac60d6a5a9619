#include <algorithm>

#include "f2s/native/binding.hpp"
#include "f2s/native/error.hpp"
#include "f2s/text/vocabulary.hpp"
#include "tune/characters.hpp"
#include "tune/edits.hpp"
#include "tune/statistics.hpp"

namespace f2s {

// A row of statistics for each hypothesis of a list. `spellings` says what stands in it for each word.
template <class Statistics, class Sequence>
static Array<double> rows(Statistics statistics, const std::vector<Sequence>& spellings,
                          const Array<int32_t>& tokens, const Array<int64_t>& offsets) {
  const int32_t* token = tokens.data();
  const int64_t* offset = offsets.data();
  const py::ssize_t size = offsets.size() - 1;
  if (size < 0 || offset[0] < 0 || offset[size] > tokens.size() || !std::is_sorted(offset, offset + size + 1))
    throw std::invalid_argument("an n-best list's offsets do not fit its tokens");
  Array<double> result({size, py::ssize_t(Statistics::kSize)});
  double* row = result.mutable_data();
  {
    py::gil_scoped_release released;
    Sequence hypothesis;
    for (py::ssize_t i = 0; i < size; ++i, row += Statistics::kSize) {
      hypothesis.clear();
      for (int64_t k = offset[i]; k < offset[i + 1]; ++k)
        for (const auto symbol : spellings.at(token[k])) hypothesis.push_back(symbol);
      statistics(hypothesis, row);
    }
  }
  return result;
}

using Words = std::vector<std::string>;
using Texts = std::vector<std::u32string>;

template <class Statistics>
static Array<double> by_words(const Words& words, const Array<int32_t>& tokens, const Array<int64_t>& offsets,
                              const std::vector<Words>& references) {
  if (references.empty()) throw UserError("a sentence has no reference");
  Vocabulary vocabulary;
  std::vector<WordNumbers> numbered(references.size()), spellings;
  for (size_t i = 0; i < references.size(); ++i)
    for (const std::string& word : references[i]) numbered[i].push_back(vocabulary.add(word));
  for (const std::string& word : words) spellings.push_back({int32_t(vocabulary.find(word))});  // Or -1.
  return rows(Statistics(numbered, vocabulary.size()), spellings, tokens, offsets);
}

template <int kWordOrder>
static Array<double> by_characters(const Texts& words, const Array<int32_t>& tokens,
                                   const Array<int64_t>& offsets, const Texts& references) {
  if (references.empty()) throw UserError("a sentence has no reference");
  return rows(ChrfStatistics<kWordOrder>(references), words, tokens, offsets);
}

static const Submodule submodule("metrics", [](py::module_& module) {
  const auto define = [&](const char* name, auto function) {
    module.def(name, function, "words"_a, "tokens"_a, "offsets"_a, "references"_a);
  };
  define("bleu", &by_words<BleuStatistics>);
  define("ribes", &by_words<RibesStatistics>);
  define("ter", &by_words<TerStatistics>);
  define("chrf", &by_characters<0>);
  define("chrf_with_words", &by_characters<2>);
});

}  // namespace f2s
