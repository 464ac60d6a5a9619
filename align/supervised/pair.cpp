#include "align/supervised/pair.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "f2s/native/containers.hpp"
#include "f2s/native/vectorise.hpp"

namespace f2s::supervised {
namespace {

uint64_t hash(std::string_view text) {
  uint64_t value = 1;
  for (unsigned char byte : text) value = mix(value + byte);
  return value;
}

F2S_VECTORISED int shared(const Spelling& a, const Spelling& b) { return (a.bigrams & b.bigrams).count(); }

float containment(const Spelling& a, const Spelling& b) {
  if (!a.text.empty() && a.text == b.text) return 1;
  // Short words match by chance, so they count for less.
  return shared(a, b) / (std::min(a.size, b.size) + 1.0f);
}

}  // namespace

Grid::Grid(int rows, int columns, float value)
    : rows_(rows), columns_(columns), values_((rows + 2 * kMargin) * (columns + 2 * kMargin)) {
  for (int i = 0; i < rows; ++i) std::fill_n(&(*this)(i, 0), columns, value);
}

Spelling::Spelling(std::string letters) : text(std::move(letters)) {
  for (size_t at = 1; at < text.size(); ++at)
    bigrams.set(hash(std::string_view(text).substr(at - 1, 2)) % bigrams.size());
  size = bigrams.count();
}

float dice(const Spelling& a, const Spelling& b) { return 2 * shared(a, b) / (a.size + b.size + 1.0f); }

void Words::add(std::string_view token, std::string_view form, std::string_view shape, std::string sound,
                std::string consonants, size_t count) {
  if (tokens_.add(token) < words_.size()) return;
  words_.push_back({hash(form), hash(shape), Spelling(std::move(sound)), Spelling(std::move(consonants)),
                    1 / std::sqrt(float(std::max<size_t>(count, 1)))});
}

const Word& Words::operator[](std::string_view token) const { return words_.at(tokens_.find(token)); }

Sentence::Sentence(const Words& lexicon, std::string_view line, const Forest& tree) {
  for (std::string_view token : split_tokens(line)) {
    nodes.push_back({size(), size() + 1, -1, -1, size(), 0});
    words.push_back(&lexicon[token]);
  }
  if (tree.length != size() || size() > kMaxLength) throw std::invalid_argument("the tree does not fit");
  const Forest binary = binarise(best_tree(tree));
  std::vector<int> ours(binary.nodes.size());
  for (int node = 0; node < int(ours.size()); ++node) {
    ours[node] = node;
    if (binary.is_word(node)) continue;
    const Forest::Node& original = binary.nodes[node];
    const std::vector<int>& tails = original.edges[0].tails;
    if (tails.size() == 1) {
      ours[node] = ours[tails[0]];
      if (binary.is_word(tails[0])) nodes[tails[0]].label = hash(original.label);
    } else {
      const int left = ours[tails[0]], right = ours[tails[1]];
      const int parent = nodes[left].parent = nodes[right].parent = ours[node] = nodes.size();
      nodes.push_back({original.begin, original.end, left, right, parent, hash(original.label)});
    }
  }
}

Pair::Pair(Sentence source, Sentence target, Grid of_source, Grid of_target)
    : sides{std::move(source), std::move(target)},
      posteriors{std::move(of_source), std::move(of_target)},
      likeness(sides[0].size(), sides[1].size()) {
  for (const Grid& grid : posteriors)
    if (grid.rows() != likeness.rows() || grid.columns() != likeness.columns())
      throw std::invalid_argument("the posteriors do not fit");
  for (int i = 0; i < likeness.rows(); ++i)
    for (int j = 0; j < likeness.columns(); ++j)
      likeness(i, j) = containment(sides[0].words[i]->sound, sides[1].words[j]->sound);
}

}  // namespace f2s::supervised
