#include "align/supervised/features.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace f2s::supervised {
namespace {

constexpr float kPossible = 0.02, kLikely = 0.15, kSure = 0.85, kAlike = 0.49;
constexpr int kReach = 3;  // How far from a likely link, along its row and column, candidates lie.

using Cell = std::array<int, 2>;  // A source position and a target position.

struct Range {
  int begin, end;
};

float squash(float mass) { return mass / (1 + mass); }
float log_scale(float probability) { return 1 - std::log(probability + 1e-4f) / std::log(1e-4f); }

// Fills a candidate's arrays in order.
class Writer {
 public:
  explicit Writer(Candidate& candidate) : candidate_(candidate) {}

  void value(float value) { candidate_.values[values_++] = value; }
  void key(uint64_t a, uint64_t b = 0) {
    candidate_.keys[keys_] = a + b * 0x9e3779b97f4a7c15 + keys_ * 0xbf58476d1ce4e5b9;
    ++keys_;
  }
  bool is_full() const { return values_ == kValues && keys_ == kKeys; }

 private:
  Candidate& candidate_;
  int values_ = 0, keys_ = 0;
};

// Features that come in twos are written once, for a `side` whose word is at cell[side].
class Describer {
 public:
  Describer(const Pair& pair, const Grid& belief)
      : pair_(pair), belief_(belief), sums_(belief.rows() + 1, belief.columns() + 1) {
    for (int side : {0, 1}) lines_[side].resize(length(side));
    for (int i = 0; i < length(0); ++i) {
      float row = 0;
      for (int j = 0; j < length(1); ++j) {
        sums_(i + 1, j + 1) = sums_(i, j + 1) + (row += belief(i, j));
        lines_[0][i].add(j, belief(i, j), pair.likeness(i, j));
        lines_[1][j].add(i, belief(i, j), pair.likeness(i, j));
      }
    }
  }

  [[gnu::flatten]] Candidate describe(Cell cell) const {
    Candidate candidate;
    candidate.source = cell[0], candidate.target = cell[1];
    Writer out(candidate);
    neighbourhood(cell, out);
    spelling(cell, out);
    constituents(cell, out);
    for (int side : {0, 1}) {
      rivals(cell, side, out);
      relatives(cell, side, out);
      words(cell, side, out);
    }
    out.key(form(0, cell[0]), form(1, cell[1]));
    out.key(tag(0, cell[0]), tag(1, cell[1]));
    out.key(word(0, cell[0]).shape, word(1, cell[1]).shape);
    if (!out.is_full()) throw std::logic_error("kValues or kKeys is wrong");
    return candidate;
  }

  // 1 for each link beside a likely one. Further off, the word must have no sure link of its own.
  Grid surroundings() const {
    Grid near(length(0), length(1));
    const auto is_free = [&](int side, int at) { return has(side, at) && lines_[side][at].best < kSure; };
    for (int i = 0; i < length(0); ++i)
      for (int j = 0; j < length(1); ++j) {
        if (belief_(i, j) < kLikely) continue;
        for (int step = -kReach; step <= kReach; ++step) {
          if (std::abs(step) <= 1 || is_free(0, i + step)) near(i + step, j) = 1;
          if (std::abs(step) <= 1 || is_free(1, j + step)) near(i, j + step) = 1;
        }
        for (int di : {-1, 1})
          for (int dj : {-1, 1})
            if (is_free(0, i + di) && is_free(1, j + dj)) near(i + di, j + dj) = 1;
      }
    return near;
  }

 private:
  // A word's row or column, in short.
  struct Line {
    void add(int at, float belief, float sound) {
      sum += belief, likeness = std::max(likeness, sound);
      if (belief > best) {
        second = best, second_at = best_at, best = belief, best_at = at;
      } else if (belief > second) {
        second = belief, second_at = at;
      }
    }
    float sum = 0, best = 0, second = 0, likeness = 0;
    int best_at = -1, second_at = -1;
  };

  int length(int side) const { return pair_.sides[side].size(); }
  bool has(int side, int at) const { return 0 <= at && at < length(side); }
  const Word& word(int side, int at) const { return *pair_.sides[side].words[at]; }
  const Sentence::Node& node(int side, int at) const { return pair_.sides[side].nodes[at]; }
  uint64_t form(int side, int at) const { return has(side, at) ? word(side, at).form : 0; }
  uint64_t tag(int side, int at) const { return has(side, at) ? node(side, at).label : 0; }

  const Sentence::Node& ancestor(int side, int at, int height) const {
    while (height--) at = node(side, at).parent;
    return node(side, at);
  }

  // The belief in links between a range of `side` and one of the other side. Both are cut to fit.
  float mass(int side, Range own, Range other) const {
    if (side) std::swap(own, other);
    const int top = std::clamp(own.begin, 0, length(0)), bottom = std::clamp(own.end, 0, length(0));
    const int left = std::clamp(other.begin, 0, length(1)), right = std::clamp(other.end, 0, length(1));
    return std::max(0.0f, sums_(bottom, right) - sums_(top, right) - sums_(bottom, left) + sums_(top, left));
  }

  void neighbourhood(Cell cell, Writer& out) const {
    const auto [i, j] = cell;
    for (int di = -2; di <= 2; ++di)
      for (int dj = -2; dj <= 2; ++dj) out.value(belief_(i + di, j + dj));
    for (int step : {-3, 3}) out.value(belief_(i + step, j)), out.value(belief_(i, j + step));
    out.value(log_scale(belief_(i, j)));
    for (const Grid& posterior : pair_.posteriors) {
      out.value(posterior(i, j)), out.value(log_scale(posterior(i, j)));
      for (int step : {-1, 1}) out.value(posterior(i + step, j)), out.value(posterior(i, j + step));
    }
    for (Range rows : {Range{i - 5, i}, Range{i + 1, i + 6}})
      for (Range columns : {Range{j - 5, j}, Range{j + 1, j + 6}}) out.value(squash(mass(0, rows, columns)));
    out.value(std::abs((i + 0.5f) / length(0) - (j + 0.5f) / length(1)));
    out.value(float(length(0) - length(1)) / (length(0) + length(1)));
    out.value(4.0f / (2 + length(0) + length(1)));
  }

  void spelling(Cell cell, Writer& out) const {
    const auto [i, j] = cell;
    const Word &a = word(0, i), &b = word(1, j);
    for (int di = -1; di <= 1; ++di)
      for (int dj = -1; dj <= 1; ++dj)
        out.value(pair_.likeness(i + di, j + dj) * pair_.likeness(i + di, j + dj));
    out.value(dice(a.sound, b.sound));
    out.value(dice(a.consonants, b.consonants));
    std::string_view shorter = a.sound.text, longer = b.sound.text;
    if (shorter.size() > longer.size()) std::swap(shorter, longer);
    const float weight = std::min<size_t>(shorter.size(), 4) / 4.0f;
    out.value(weight * (longer.substr(0, shorter.size()) == shorter));
    out.value(weight * (longer.substr(longer.size() - shorter.size()) == shorter));
    out.value(weight * (longer.find(shorter) != longer.npos));
    out.value(!shorter.empty() && shorter[0] == longer[0]);
  }

  // How far the constituents around the two words translate each other, leaving the words themselves out.
  void constituents(Cell cell, Writer& out) const {
    const auto [i, j] = cell;
    for (auto [source_height, target_height] : {Cell{1, 1}, {1, 2}, {2, 1}, {2, 2}, {3, 3}}) {
      const Sentence::Node &a = ancestor(0, i, source_height), &b = ancestor(1, j, target_height);
      const Range rows{a.begin, a.end}, columns{b.begin, b.end};
      const float inside =
          mass(0, rows, columns) - mass(0, {i, i + 1}, columns) - mass(0, rows, {j, j + 1}) + belief_(i, j);
      out.value(inside / (0.5f + std::max(0.0f, mass(0, rows, {0, length(1)}) - lines_[0][i].sum)));
      out.value(inside / (0.5f + std::max(0.0f, mass(1, columns, {0, length(0)}) - lines_[1][j].sum)));
    }
  }

  // What else the word, and its neighbours, may be linked to.
  void rivals(Cell cell, int side, Writer& out) const {
    const int at = cell[side], other = cell[!side];
    const Line& line = lines_[side][at];
    const bool is_best = line.best_at == other;
    const int rival = is_best ? line.second_at : line.best_at;
    const float strength = is_best ? line.second : line.best;
    out.value(squash(std::max(0.0f, line.sum - belief_(cell[0], cell[1]))));
    out.value(strength);
    out.value(strength * squash(std::abs(rival - other) / 4.0f));
    out.value(line.likeness - pair_.likeness(cell[0], cell[1]));
    for (int step : {-1, 1}) out.value(has(side, at + step) ? squash(lines_[side][at + step].sum) : 0);
    // How near the link is to those of the nearest linked words.
    for (int step : {-1, 1}) {
      int next = at + step;
      while (has(side, next) && lines_[side][next].best < 0.4f) next += step;
      out.value(has(side, next) ? 2.0f / (2 + std::abs(lines_[side][next].best_at - other)) : 0);
    }
    out.key(strength > 0.3f ? tag(!side, rival) + (rival < other) : 0);
  }

  // Whether the other word is linked to this word's relatives: an article's noun, or an inflection's verb.
  void relatives(Cell cell, int side, Writer& out) const {
    const int at = cell[side];
    const Range other{cell[!side], cell[!side] + 1};
    for (int height : {1, 2}) {
      const Sentence::Node& above = ancestor(side, at, height);
      out.value(squash(mass(side, {above.begin, at}, other)));
      out.value(squash(mass(side, {at + 1, above.end}, other)));
    }
    const Sentence::Node& parent = ancestor(side, at, 1);
    const int far_end = parent.begin == at ? parent.end - 1 : parent.begin;
    out.value(mass(side, {far_end, far_end + 1}, other));
    out.value(1.0f / (parent.end - parent.begin));
    out.key(parent.label, parent.begin == at);
    out.key(ancestor(side, at, 2).label);
  }

  void words(Cell cell, int side, Writer& out) const {
    const int at = cell[side];
    const Word& own = word(side, at);
    out.value(own.rarity);
    out.value(std::sqrt(std::sqrt(own.rarity)));
    out.value(squash(own.sound.text.size() / 6.0f));
    out.value(has(side, at + 1) ? word(side, at + 1).rarity : 0);
    out.value(has(side, at - 1) ? word(side, at - 1).rarity : 0);
    for (int step : {-1, 0, 1}) out.key(form(side, at + step)), out.key(tag(side, at + step));
    out.key(own.shape);
    out.key(own.form, tag(!side, cell[!side]));
  }

  const Pair& pair_;
  const Grid& belief_;
  Grid sums_;  // Of the belief in all links before a row and before a column.
  std::array<std::vector<Line>, 2> lines_;
};

}  // namespace

void for_candidates(const Pair& pair, const Grid& belief, bool widely,
                    const std::function<void(const Candidate&)>& visit) {
  if (belief.rows() != pair.likeness.rows() || belief.columns() != pair.likeness.columns())
    throw std::invalid_argument("the belief does not fit");
  const Describer describer(pair, belief);
  const Grid near = widely ? describer.surroundings() : Grid();
  for (int i = 0; i < belief.rows(); ++i)
    for (int j = 0; j < belief.columns(); ++j)
      if (belief(i, j) > kPossible || (widely && (near(i, j) || pair.likeness(i, j) > kAlike)))
        visit(describer.describe({i, j}));
}

}  // namespace f2s::supervised
