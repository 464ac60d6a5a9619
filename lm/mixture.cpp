#include "lm/mixture.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "f2s/native/parallel.hpp"
#include "lm/spelling.hpp"

namespace f2s {
namespace {

void append_log10(std::string& text, float value) {
  char digits[32];
  text.append(digits, std::to_chars(digits, std::end(digits), std::log10(value)).ptr);
}

}  // namespace

Mixture::Mixture(const LmText& text, int order) : text_(text) {
  CountedNgrams counted = count_ngrams(text, order);
  ngrams_ = std::move(counted.ngrams);
  for (Counts& counts : counted.corpora) models.emplace_back(ngrams_, std::move(counts));
}

uint32_t Mixture::extend(size_t length, uint32_t context, uint32_t word) const {
  const Ngrams& longer = ngrams_[length];
  const auto [first, last] = std::equal_range(longer.context.begin(), longer.context.end(), context);
  const auto begin = longer.position.begin() + (first - longer.context.begin()), end = begin + (last - first);
  const auto found =
      std::partition_point(begin, end, [&](uint32_t at) { return text_.tokens[at + length] < word; });
  if (found == end || text_.tokens[*found + length] != word) return Vocabulary::kMissing;
  return found - longer.position.begin();
}

std::vector<double> Mixture::probabilities(const std::vector<std::string>& lines) const {
  std::vector<double> result;
  for (const std::string& line : lines) {
    check_interrupt();
    std::vector<uint32_t> words;
    for (const std::string_view word : split_tokens(line))
      words.push_back(text_.vocabulary.find(lm_spelling(word)));
    if (!words.empty()) words.push_back(LmText::kEnd);
    // Element n - 1 is the n-gram that ends at the last word, or at this one.
    std::vector<uint32_t> contexts{LmText::kBegin}, matches;
    for (const uint32_t word : words) {
      if (word == Vocabulary::kMissing) {
        contexts.clear();
        continue;
      }
      matches = {word};
      for (size_t n = 1; n <= contexts.size(); ++n) {
        const uint32_t longer = extend(n, contexts[n - 1], word);
        if (longer == Vocabulary::kMissing) break;
        matches.push_back(longer);
      }
      for (const KneserNeyModel& model : models) {
        result.push_back(model.probability[matches.size() - 1][matches.back()]);
        for (size_t n = matches.size(); n <= contexts.size(); ++n)
          result.back() *= model.backoff[n - 1][contexts[n - 1]];
      }
      if (matches.size() == ngrams_.size()) matches.pop_back();
      contexts.swap(matches);
    }
  }
  return result;
}

// The words that never follow a context must share what the mixture leaves them. If model k gives them
// rest[k] after the shorter context, it gives them backoff[k] * rest[k] after this one. So the back-off that
// makes the sum 1 is a weighted mean of the models' own, which stays in range however small the rests are.
Column<float> Mixture::mix_backoffs(size_t length, const std::vector<double>& weights) const {
  if (models.size() == 1) return models[0].backoff[length - 1];
  constexpr double kRoundingError = 1e-9;
  const Ngrams& longer = ngrams_[length];
  Column<float> result(models[0].backoff[length - 1].size(), 1);
  for (size_t begin = 0, end = 0; begin < longer.context.size(); begin = end) {
    const uint32_t context = longer.context[begin];
    while (end < longer.context.size() && longer.context[end] == context) ++end;
    double here = 0, shorter = 0;
    for (size_t k = 0; k < models.size(); ++k) {
      double rest = 1;
      for (size_t i = begin; i < end; ++i) rest -= models[k].probability[length - 1][longer.suffix[i]];
      const double share = weights[k] * std::max(rest, kRoundingError);
      here += share * models[k].backoff[length - 1][context];
      shorter += share;
    }
    result[context] = here / shorter;
  }
  return result;
}

void Mixture::write_arpa(const std::vector<double>& weights,
                         const std::function<void(std::string_view)>& write) const {
  if (weights.size() != models.size()) throw std::invalid_argument("expected one weight for each model");
  constexpr size_t kPiece = 1 << 20, kLookAhead = 8;
  const auto size = [&](size_t n) { return models[0].probability[n - 1].size(); };
  std::string piece = "\\data\\\n";
  for (size_t n = 1; n <= ngrams_.size(); ++n)
    piece += "ngram " + std::to_string(n) + "=" + std::to_string(size(n)) + "\n";
  for (size_t n = 1; n <= ngrams_.size(); ++n) {
    const Column<uint32_t>& position = ngrams_[n - 1].position;
    const Column<float> backoff = n < ngrams_.size() ? mix_backoffs(n, weights) : Column<float>();
    piece += "\n\\" + std::to_string(n) + "-grams:\n";
    for (uint32_t i = 0; i < size(n); ++i) {
      if (i + kLookAhead < position.size()) __builtin_prefetch(&text_.tokens[position[i + kLookAhead]]);
      double probability = 0;
      for (size_t k = 0; k < models.size(); ++k) probability += weights[k] * models[k].probability[n - 1][i];
      append_log10(piece, probability);
      const uint32_t* words = n == 1 ? &i : &text_.tokens[position[i]];
      for (size_t k = 0; k < n; ++k) (piece += k == 0 ? '\t' : ' ') += text_.vocabulary[words[k]];
      if (!backoff.empty()) append_log10(piece += '\t', backoff[i]);
      piece += '\n';
      if (piece.size() >= kPiece) {
        check_interrupt();
        write(piece);
        piece.clear();
      }
    }
  }
  write(piece + "\n\\end\\\n");
}

}  // namespace f2s
