#include "lm/kneser_ney.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

// What is taken from a count of 0, 1, 2, and 3 or more.
using Discounts = std::array<double, 4>;
constexpr Discounts kFallback{0, 0.5, 1, 1.5};

std::optional<Discounts> estimate_discounts(const std::vector<uint32_t>& counts) {
  std::array<double, 5> seen{};
  for (const uint32_t count : counts)
    if (count < seen.size()) ++seen[count];
  Discounts discounts{};
  for (int k = 1; k <= 3; ++k) {
    if (seen[k] == 0) return std::nullopt;
    discounts[k] = k - (k + 1) * seen[1] / (seen[1] + 2 * seen[2]) * seen[k + 1] / seen[k];
    if (discounts[k] <= 0) return std::nullopt;
  }
  return discounts;
}

// Below the highest order, an n-gram counts once for each word that precedes it. One that begins a sentence
// has no such word, and keeps its count.
void adjust_counts(std::vector<Ngrams>& orders) {
  for (size_t n = 1; n < orders.size(); ++n) {
    std::vector<uint32_t>& counts = orders[n - 1].count;
    std::vector<uint32_t> preceding(counts.size());
    for (const uint32_t suffix : orders[n].suffix) ++preceding[suffix];
    for (size_t i = 0; i < counts.size(); ++i)
      if (preceding[i] > 0) counts[i] = preceding[i];
  }
  orders[0].count[LmText::kBegin] = 0;
}

void append_log10(std::string& text, float value) {
  char digits[32];
  text.append(digits, std::to_chars(digits, std::end(digits), std::log10(value)).ptr);
}

}  // namespace

KneserNeyModel::KneserNeyModel(const LmText& text, int order) : text_(text) {
  std::vector<Ngrams> counted = count_ngrams(text, order);
  adjust_counts(counted);
  for (Ngrams& ngrams : counted) add_order(std::move(ngrams));
  orders_[0].probability[LmText::kBegin] = 1;
}

void KneserNeyModel::add_order(Ngrams ngrams) {
  check_interrupt();
  const std::optional<Discounts> estimated = estimate_discounts(ngrams.count);
  if (!estimated) fallback_orders.push_back(orders_.size() + 1);
  const Discounts discounts = estimated.value_or(kFallback);
  const auto discount = [&](size_t i) { return discounts[std::min(ngrams.count[i], 3u)]; };

  Order* lower = orders_.empty() ? nullptr : &orders_.back();
  if (lower) lower->backoff.assign(lower->probability.size(), 1);
  const size_t size = ngrams.count.size();
  const double uniform = 1.0 / (text_.vocabulary.size() - 1);  // Nothing predicts <s>.
  std::vector<float> probability(size);
  for (size_t begin = 0, end = 0; begin < size; begin = end) {
    double total = 0, reserved = 0;
    for (; end < size && (!lower || ngrams.context[end] == ngrams.context[begin]); ++end) {
      total += ngrams.count[end];
      reserved += discount(end);
    }
    if (lower) lower->backoff[ngrams.context[begin]] = reserved / total;
    for (size_t i = begin; i < end; ++i) {
      const double shorter = lower ? lower->probability[ngrams.suffix[i]] : uniform;
      probability[i] = (ngrams.count[i] - discount(i) + reserved * shorter) / total;
    }
  }
  orders_.push_back({std::move(ngrams.position), std::move(probability), {}});
}

void KneserNeyModel::write_arpa(const std::function<void(std::string_view)>& write) const {
  constexpr size_t kPiece = 1 << 20, kLookAhead = 8;
  std::string piece = "\\data\\\n";
  for (size_t n = 1; n <= orders_.size(); ++n)
    piece += "ngram " + std::to_string(n) + "=" + std::to_string(orders_[n - 1].probability.size()) + "\n";
  for (size_t n = 1; n <= orders_.size(); ++n) {
    const Order& order = orders_[n - 1];
    piece += "\n\\" + std::to_string(n) + "-grams:\n";
    for (uint32_t i = 0; i < order.probability.size(); ++i) {
      if (i + kLookAhead < order.position.size())
        __builtin_prefetch(&text_.tokens[order.position[i + kLookAhead]]);
      append_log10(piece, order.probability[i]);
      const uint32_t* words = n == 1 ? &i : &text_.tokens[order.position[i]];
      for (size_t k = 0; k < n; ++k) (piece += k == 0 ? '\t' : ' ') += text_.vocabulary[words[k]];
      if (n < orders_.size()) append_log10(piece += '\t', order.backoff[i]);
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
