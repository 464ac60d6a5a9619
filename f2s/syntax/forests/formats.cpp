#include "f2s/syntax/forests/formats.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <tuple>

#include "f2s/native/error.hpp"
#include "f2s/text/numbers.hpp"
#include "f2s/text/vocabulary.hpp"

namespace f2s {
namespace {

// Whether text[at] is a hyphen before any number of backslashes and then LRB or RRB.
bool names_bracket(std::string_view text, size_t at) {
  if (text[at] != '-') return false;
  const std::string_view name = text.substr(std::min(text.find_first_not_of('\\', at + 1), text.size()), 3);
  return name == "LRB" || name == "RRB";
}

// Whether text[at] is the backslash of \/ or \*, as the Penn Treebank spells a slash and an asterisk.
bool escapes_next(std::string_view text, size_t at) {
  return text[at] == '\\' && at + 1 < text.size() && (text[at + 1] == '/' || text[at + 1] == '*');
}

// Labels stay as the treebank spells them, so only real brackets need hiding.
std::string escape_label(const std::string& label) {
  return label.find_first_of("()") == label.npos ? label : escape_brackets(label);
}

std::vector<std::string_view> penn_tokens(std::string_view line) {
  std::vector<std::string_view> tokens;
  tokens.reserve(line.size() / 2);
  size_t begin = 0;
  for (size_t at = 0; at <= line.size(); ++at) {
    const char next = at < line.size() ? line[at] : ' ';
    if (next != ' ' && next != '\t' && next != '(' && next != ')') continue;
    if (begin < at) tokens.push_back(line.substr(begin, at - begin));
    if (next == '(' || next == ')') tokens.push_back(line.substr(at, 1));
    begin = at + 1;
  }
  return tokens;
}

void write_subtree(const Forest& tree, int node, std::string& out) {
  if (tree.is_word(node)) {
    out += escape_brackets(tree.nodes[node].label);
    return;
  }
  out += '(' + escape_label(tree.nodes[node].label);
  for (int tail : tree.nodes[node].edges[0].tails) write_subtree(tree, tail, out += ' ');
  out += ')';
}

// Reads edges in any order, and adds the nodes that the root reaches to a forest, tails first.
class EgretReader {
 public:
  explicit EgretReader(std::string_view words) : words_(split_tokens(words)) {}

  Forest read(const std::vector<std::string>& lines) {
    std::vector<std::string> words;
    for (std::string_view word : words_) words.push_back(unescape_brackets(word));
    if (lines.empty()) return fallback_tree(words);
    forest_ = Forest(words);
    Node* root = nullptr;
    for (const std::string& line : lines) root = &read_edge(line);
    if (root->begin != 0 || root->end != forest_.length || build(*root, 0) < 0)
      throw UserError("the last edge of a forest must be its root's, and lead to a tree over all the words");
    forest_.normalise();
    forest_.trim();
    return std::move(forest_);
  }

 private:
  struct Node;
  struct Edge {
    std::vector<Node*> tails;  // Null for a word.
    float score;
  };
  struct Node {
    std::string_view label;
    int begin, end;
    std::vector<Edge> edges;
    bool visited = false;
    int number = -1;  // In the forest; -1 until built, and for a node with no tree under it.
  };

  // The node that LABEL[first,last] names, if the text has that form.
  Node* find_node(std::string_view text) {
    const size_t open = text.rfind('[');
    if (open == 0 || open == text.npos || text.back() != ']') return nullptr;
    int first = -1, last = -1;
    const char* comma = std::from_chars(&text[open + 1], &text.back(), first).ptr;
    if (*comma != ',' || std::from_chars(comma + 1, &text.back(), last).ptr != &text.back()) return nullptr;
    if (first < 0 || last < first || last >= forest_.length) return nullptr;
    const std::string_view label = text.substr(0, open);
    return &nodes_.try_emplace({label, first, last}, Node{label, first, last + 1, {}}).first->second;
  }

  Node& read_edge(const std::string& line) {
    const auto malformed = [&] {
      return UserError("expected an edge such as NP[0,2] => DT[0,0] NN[1,2] ||| -0.5, with tails that " +
                       std::string("cover its head's words, but found: ") + line.substr(0, 200));
    };
    const std::vector<std::string_view> fields = split_tokens(line);
    if (fields.size() < 5 || fields[1] != "=>" || fields.end()[-2] != "|||") throw malformed();
    Node* head = find_node(fields[0]);
    Edge edge{};
    if (!head || !parse_number(fields.back(), edge.score)) throw malformed();
    int at = head->begin;
    for (size_t i = 2; i + 2 < fields.size(); ++i) {
      const bool is_word = at < head->end && fields[i] == words_[at];
      Node* tail = is_word ? nullptr : find_node(fields[i]);
      if (!is_word && (!tail || tail->begin != at)) throw malformed();
      at = is_word ? at + 1 : tail->end;
      edge.tails.push_back(tail);
    }
    if (at != head->end) throw malformed();
    head->edges.push_back(std::move(edge));
    return *head;
  }

  // An edge is left out if a tail has no tree, or is still being built: that would close a unary cycle.
  int build(Node& node, int depth) {
    if (depth > kMaxTreeDepth)
      throw UserError("the forest is deeper than the limit of " + std::to_string(kMaxTreeDepth));
    if (node.visited) return node.number;
    node.visited = true;
    std::vector<Forest::Edge> edges;
    for (const Edge& edge : node.edges) {
      std::vector<int> tails;
      int at = node.begin;
      for (Node* tail : edge.tails) {
        tails.push_back(tail ? build(*tail, depth + 1) : at);
        at = tail ? tail->end : at + 1;
      }
      if (*std::min_element(tails.begin(), tails.end()) >= 0) edges.push_back({std::move(tails), edge.score});
    }
    std::string_view label = node.label;
    if (label.size() > 2 && label.substr(label.size() - 2) == "^g") label.remove_suffix(2);
    if (!edges.empty()) node.number = forest_.add(std::string(label), std::move(edges));
    return node.number;
  }

  std::vector<std::string_view> words_;
  std::map<std::tuple<std::string_view, int, int>, Node> nodes_;
  Forest forest_;
};

}  // namespace

std::string escape_brackets(std::string_view text) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(') {
      escaped += "-LRB-";
    } else if (text[i] == ')') {
      escaped += "-RRB-";
    } else {
      escaped += text[i];
      if (names_bracket(text, i) || escapes_next(text, i)) escaped += '\\';
    }
  }
  return escaped;
}

std::string unescape_brackets(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (const std::string_view five = text.substr(i, 5); five == "-LRB-" || five == "-RRB-") {
      plain += five[1] == 'L' ? '(' : ')';
      i += 4;
    } else if (!escapes_next(text, i)) {
      plain += text[i];
      if (names_bracket(text, i) && text[i + 1] == '\\') ++i;
    }
  }
  return plain;
}

Forest read_penn(std::string_view line) {
  const std::vector<std::string_view> tokens = penn_tokens(line);
  const auto is_text = [&](size_t i) { return i < tokens.size() && tokens[i] != "(" && tokens[i] != ")"; };
  std::vector<std::string> words;
  for (size_t i = 1; i < tokens.size(); ++i)
    if (is_text(i) && tokens[i - 1] != "(") words.push_back(unescape_brackets(tokens[i]));
  Forest tree(words);
  tree.nodes.reserve(words.size() + tokens.size() / 3);
  tree.fallback = tokens == std::vector<std::string_view>{"(", "(", ")", ")"};
  if (tokens.empty() || tree.fallback) return tree;

  const auto malformed = [](const std::string& fault) {
    return UserError("expected one tree such as (ROOT (NP (DT a) (NN cat))), but " + fault);
  };
  if (tokens[0] != "(") throw malformed("the line does not start with a bracket");
  std::vector<std::pair<std::string_view, Forest::Edge>> open;
  int word = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && open.empty()) throw malformed("text follows its last bracket");
    if (tokens[i] == "(") {
      if (!is_text(i + 1) && i > 0) throw malformed("a bracket has no label");
      open.push_back({is_text(i + 1) ? tokens[++i] : "ROOT", {}});
      if (open.size() > kMaxTreeDepth)
        throw UserError("the tree is deeper than the limit of " + std::to_string(kMaxTreeDepth));
    } else if (tokens[i] == ")") {
      if (open.back().second.tails.empty()) throw malformed("a bracket holds no word");
      std::vector<Forest::Edge> edges;
      edges.push_back(std::move(open.back().second));
      const int node = tree.add(std::string(open.back().first), std::move(edges));
      open.pop_back();
      if (!open.empty()) open.back().second.tails.push_back(node);
    } else {
      open.back().second.tails.push_back(word++);
    }
  }
  if (!open.empty()) throw malformed("a bracket is not closed");
  return tree;
}

std::string write_penn(const Forest& forest) {
  std::string out;
  const Forest tree = best_tree(forest);
  if (tree.length > 0) write_subtree(tree, tree.root(), out);
  return out;
}

Forest read_egret(std::string_view words, const std::vector<std::string>& edges) {
  return EgretReader(words).read(edges);
}

std::string write_egret(const Forest& forest) {
  const auto name = [&](int number) {
    const Forest::Node& node = forest.nodes[number];
    if (forest.is_word(number)) return escape_brackets(node.label);
    return escape_label(node.label) + '[' + std::to_string(node.begin) + ',' + std::to_string(node.end - 1) +
           ']';
  };
  std::string out;
  for (int word = 0; word < forest.length; ++word) out += (word ? " " : "") + name(word);
  if (forest.fallback) return out;
  for (int node = forest.length; node <= forest.root(); ++node) {
    for (const Forest::Edge& edge : forest.nodes[node].edges) {
      out += '\n' + name(node) + " =>";
      for (int tail : edge.tails) out += ' ' + name(tail);
      out += " ||| " + format_number(edge.score);
    }
  }
  return out;
}

}  // namespace f2s
