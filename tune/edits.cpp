#include "tune/edits.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

constexpr int kLongestPhrase = 10, kFurthestMove = 50, kMostTries = 1000, kBand = 25;
constexpr int kFar = 1 << 29;

// Levenshtein distances from each prefix of a hypothesis to each of the reference, near the diagonal.
class Table {
 public:
  Table(int rows, const WordNumbers& reference) : reference_(reference), rows_(rows + 1) {
    const int columns = reference.size() + 1;
    const double slope = rows ? double(reference.size()) / rows : 1;
    const int band = slope > 2 * kBand ? std::ceil(slope / 2 + kBand) : kBand;
    int size = 0;
    for (int i = 0; i <= rows; ++i) {
      const int centre = i * slope, begin = std::max(centre - band, 0);
      const int end = i == 0 || i == rows ? columns : std::min(centre + band, columns);
      rows_[i] = {begin, end, size - begin};
      size += end - begin;
    }
    cells_.resize(size);
    for (int j = 0; j < columns; ++j) cells_[j] = j;
  }

  int at(int i, int j) const {
    return j >= rows_[i].begin && j < rows_[i].end ? cells_[rows_[i].offset + j] : kFar;
  }

  // The distance of the whole. Rows for the words that it shares with the last hypothesis are kept.
  int fill(const WordNumbers& words) {
    const int kept = std::mismatch(last_.begin(), last_.end(), words.begin()).first - last_.begin();
    for (int i = kept + 1; i < int(rows_.size()); ++i) {
      int left = kFar, diagonal = at(i - 1, rows_[i].begin - 1);
      for (int j = rows_[i].begin; j < rows_[i].end; ++j) {
        const int above = at(i - 1, j);
        left = std::min(std::min(left, above) + 1, diagonal + (j == 0 || words[i - 1] != reference_[j - 1]));
        cells_[rows_[i].offset + j] = left, diagonal = above;
      }
    }
    last_ = words;
    return cells_.back();
  }

 private:
  struct Row {
    int begin, end, offset;
  };
  const WordNumbers& reference_;
  std::vector<Row> rows_;
  std::vector<int> cells_;
  WordNumbers last_;
};

// The cheapest path through a table.
struct Path {
  Path(const Table& table, const WordNumbers& words, const WordNumbers& reference)
      : row(reference.size() + 1), word_is_right(words.size()), reference_is_right(reference.size()) {
    for (int i = words.size(), j = reference.size(); j > 0;) {
      const bool same = i > 0 && words[i - 1] == reference[j - 1];
      if (i > 0 && table.at(i, j) == table.at(i - 1, j - 1) + !same) {
        row[j--] = i--;
        word_is_right[i] = reference_is_right[j] = same;
      } else if (i > 0 && table.at(i, j) == table.at(i - 1, j) + 1) {
        --i;
      } else {
        row[j--] = i;
      }
    }
  }

  std::vector<int> row;  // How many words are used up when j words of the reference are.
  std::vector<char> word_is_right, reference_is_right;
};

void move_phrase(WordNumbers& words, int begin, int length, int to) {
  const auto at = [&](int i) { return words.begin() + std::min<size_t>(i, words.size()); };
  if (to < begin)
    std::rotate(at(to), at(begin), at(begin + length));
  else
    std::rotate(at(begin), at(begin + length), at(to > begin + length ? to : to + length));
}

int count_edits(WordNumbers words, const WordNumbers& reference) {
  const int size = words.size(), columns = reference.size();
  Table table(size, reference);
  WordNumbers moved;
  for (int moves = 0, tries = 0;; ++moves) {
    check_interrupt();
    const int distance = table.fill(words);
    const Path path(table, words, reference);
    std::tuple best(distance, -kFar, 0, 0);  // The distance, minus the phrase's length, its start, its goal.
    for (int i = 0; i < size; ++i) {
      for (int j = std::max(i - kFurthestMove, 0); j < std::min(i + kFurthestMove + 1, columns); ++j) {
        // A phrase may move to where the reference has it, if both places hold an error.
        bool right_here = true, right_there = true;
        for (int n = 0;
             n < std::min({kLongestPhrase, size - i, columns - j}) && words[i + n] == reference[j + n]; ++n) {
          right_here &= path.word_is_right[i + n], right_there &= path.reference_is_right[j + n];
          if (right_here || right_there || (i < path.row[j + 1] && path.row[j + 1] <= i + n + 1)) continue;
          for (int k = j; k <= j + n + 1; ++k) {
            if (k > j && path.row[k] == path.row[k - 1]) continue;
            if (++tries == kMostTries) return moves + distance;
            move_phrase(moved = words, i, n + 1, path.row[k]);
            best = std::min(best, std::tuple(table.fill(moved), -n - 1, i, path.row[k]));
          }
        }
      }
    }
    const auto [after, minus_length, begin, to] = best;
    if (after == distance) return moves + distance;
    move_phrase(words, begin, -minus_length, to);
  }
}

}  // namespace

void TerStatistics::operator()(const WordNumbers& hypothesis, double* statistics) const {
  statistics[0] = kFar, statistics[1] = 0;
  for (const WordNumbers& reference : references_) {
    statistics[0] = std::min<double>(statistics[0], count_edits(hypothesis, reference));
    statistics[1] += double(reference.size()) / references_.size();
  }
}

}  // namespace f2s
