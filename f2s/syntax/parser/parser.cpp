#include "f2s/syntax/parser/parser.hpp"

#include <cmath>
#include <set>
#include <stdexcept>

#include "f2s/native/parallel.hpp"
#include "f2s/syntax/parser/selection.hpp"

namespace f2s::syntax {

// When a sentence has no parse, each word may take any tag, at this fraction of its best tag's score.
constexpr float kAnyTag = 1e-6f;
// When pruning leaves no parse, the threshold is multiplied by this, up to kRetries times.
constexpr float kLoosening = 0.03f;
constexpr int kRetries = 3;

// The buffers that one call reuses from sentence to sentence.
class Parser::Worker {
 public:
  Worker(const Parser& parser, const ParseOptions& options)
      : parser_(parser), grammar_(parser.grammar_), options_(options), chart_(parser.coarse_) {}

  Forest parse(const Sentence& sentence) {
    [[maybe_unused]] const FlushSubnormals flush;
    if (sentence.words.empty() || !first_pass(sentence)) return fallback_tree(sentence.words);
    // A level that finds no parse is passed over. If every judge is, the posteriors before them serve.
    const int levels = grammar_.levels.size();
    int judges = 0;
    bool refined = false;
    for (int level = 1; level < levels; ++level) {
      if (!refine(sentence, grammar_.levels[level])) continue;
      refined = true;
      if (level < levels - grammar_.judges) continue;
      ++judges;
      for (Hypergraph::Edge& edge : graph_.edges) edge.votes += std::log(edge.posterior);
    }
    if (!refined) refine(sentence, grammar_.levels[0]);
    if (judges > 1)
      for (Hypergraph::Edge& edge : graph_.edges) edge.posterior = std::exp(edge.votes / judges);
    keep_best(graph_, std::ceil(options_.edges_per_word * sentence.words.size()));
    return to_forest(graph_, grammar_, options_.is_hidden, sentence.words);
  }

 private:
  bool first_pass(const Sentence& sentence) {
    const size_t length = sentence.words.size(), symbols = grammar_.symbols();
    const Level& level = grammar_.levels[0];
    scores_.assign(length * symbols, 0);
    floors_.assign(length, 0);
    for (size_t word = 0; word < length; ++word)
      for (const auto& [key, weight] : sentence.mixtures[word])
        for (size_t entry = grammar_.first_entry[key]; int(entry) < grammar_.first_entry[key + 1]; ++entry)
          scores_[word * symbols + grammar_.entry_tags[entry]] += weight * level.lexicon[entry * level.width];
    if (!chart_.fill(scores_, sentence.brackets)) {
      for (size_t word = 0; word < length; ++word) {
        float* const scores = &scores_[word * symbols];
        const float best = *std::max_element(scores, scores + symbols);
        floors_[word] = best > 0 ? kAnyTag * best : 1;
        for (const int tag : parser_.tags_) scores[tag] += floors_[word];
      }
      if (!chart_.fill(scores_, sentence.brackets) && !chart_.fill(scores_, {})) return false;
    }
    float threshold = options_.first_threshold;
    for (int attempt = 0; attempt <= kRetries; ++attempt, threshold *= kLoosening)
      if (chart_.harvest(scores_, threshold, graph_)) return true;
    return false;
  }

  bool refine(const Sentence& sentence, const Level& level) {
    const size_t width = level.width;
    grow(words_, scores_.size() * width);
    for (const Hypergraph::Edge& edge : graph_.edges) {
      if (!edge.is_lexical()) continue;
      const int word = edge.left / grammar_.symbols(), tag = edge.left % grammar_.symbols();
      float* const scores = &words_[edge.left * width];
      std::fill_n(scores, width, floors_[word]);
      for (const auto& [key, weight] : sentence.mixtures[word])
        for (int entry = grammar_.first_entry[key]; entry < grammar_.first_entry[key + 1]; ++entry)
          if (grammar_.entry_tags[entry] == tag)
            for (size_t i = 0; i < width; ++i) scores[i] += weight * level.lexicon[entry * width + i];
    }
    if (!std::isfinite(pass_.inside(graph_, level, words_.data()))) return false;
    pass_.outside(graph_, level, options_.threshold);
    graph_.compact();
    return true;
  }

  const Parser& parser_;
  const Grammar& grammar_;
  const ParseOptions& options_;
  Chart chart_;
  Hypergraph graph_;
  InsideOutside pass_;
  std::vector<float> scores_;  // By word and symbol, under the unsplit grammar.
  std::vector<float> floors_;  // What each word scores for any tag.
  Floats words_;               // By word, symbol and substate, for the tags still in play.
};

static Grammar checked(Grammar grammar) {
  grammar.check();
  return grammar;
}

Parser::Parser(Grammar grammar) : grammar_(checked(std::move(grammar))), coarse_(grammar_) {
  const std::set<int> tags(grammar_.entry_tags.begin(), grammar_.entry_tags.end());
  tags_.assign(tags.begin(), tags.end());
}

std::vector<Forest> Parser::parse(const std::vector<Sentence>& sentences, const ParseOptions& options) const {
  if (int(options.is_hidden.size()) != grammar_.symbols())
    throw std::invalid_argument("expected a flag for each symbol");
  for (const Sentence& sentence : sentences) {
    if (sentence.mixtures.size() != sentence.words.size())
      throw std::invalid_argument("expected a mixture for each word");
    for (const auto& mixture : sentence.mixtures)
      for (const auto& [key, weight] : mixture)
        if (size_t(key) >= grammar_.first_entry.size() - 1) throw std::out_of_range("no such key");
  }
  std::vector<Forest> forests;
  Worker worker(*this, options);
  for (const Sentence& sentence : sentences) {
    check_interrupt();
    forests.push_back(worker.parse(sentence));
  }
  return forests;
}

}  // namespace f2s::syntax
