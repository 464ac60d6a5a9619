#include <cmath>

#include "f2s/native/parallel.hpp"
#include "f2s/text/numbers.hpp"
#include "lm/backoff.hpp"

namespace f2s {

void write_arpa(const BackoffModel& model, const std::function<void(std::string_view)>& write) {
  constexpr size_t kPiece = 1 << 20;
  std::string piece = "\\data\\\n";
  for (size_t n = 1; n <= model.order(); ++n)
    piece += "ngram " + std::to_string(n) + "=" + std::to_string(model.size(n)) + "\n";
  for (size_t n = 1; n <= model.order(); ++n) {
    piece += "\n\\" + std::to_string(n) + "-grams:\n";
    for (uint32_t i = 0; i < model.size(n); ++i) {
      append_number(piece, std::log10(model.probability[n - 1][i]));
      piece += '\t';
      uint32_t rest = i;
      for (size_t k = n - 1; k > 0; rest = model.ngrams[k--].suffix[rest])
        (piece += model.words[model.ngrams[k].word[rest]]) += ' ';
      piece += model.words[rest];
      if (n < model.order()) append_number(piece += '\t', std::log10(model.backoff[n - 1][i]));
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
