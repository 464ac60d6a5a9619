#include "f2s/rules/travatar.hpp"

#include <algorithm>

#include "align/links.hpp"
#include "f2s/native/error.hpp"
#include "f2s/syntax/forests/formats.hpp"
#include "f2s/text/numbers.hpp"

namespace f2s {
namespace {

class RuleReader {
 public:
  RuleReader(std::string_view line, TableBuilder& builder) : tokens_(split_tokens(line)), builder_(builder) {}

  void read() {
    expect(peek(1) == "(", "it does not start with a label and a bracket");
    const Fragment source = fragment(0);
    expect(next() == "|||", "the source side is not one tree followed by |||");
    Rule rule{target_side(), 0, 0, 0, 0};
    const std::vector<float> values = features();
    const std::vector<std::string_view> counts = column();
    float* const fields[] = {&rule.count, &rule.source_count, &rule.target_count};
    for (size_t i = 0; i < counts.size(); ++i)
      expect(i < 3 && parse_number(counts[i], *fields[i]), "the counts are not three numbers");
    rule.links = links();
    builder_.add(source, rule, values);
  }

 private:
  static void expect(bool sound, const char* fault) {
    if (!sound)
      throw UserError(
          std::string("expected a rule such as NP ( x0:DT NN ( \"cat\" ) ) ||| x0 \"neko\" ||| p=1, but ") +
          fault);
  }
  static bool is_quoted(std::string_view token) {
    return token.size() > 2 && token.front() == '"' && token.back() == '"';
  }
  static std::string_view unquoted(std::string_view token) { return token.substr(1, token.size() - 2); }
  // The number in x0 or x0:NP, or -1.
  static int variable_number(std::string_view token) {
    int number;
    return token[0] == 'x' && parse_number(token.substr(1, token.find(':') - 1), number) ? number : -1;
  }

  std::string_view peek(size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : "";
  }
  std::string_view next() { return at_ < tokens_.size() ? tokens_[at_++] : ""; }
  std::vector<std::string_view> column() {
    std::vector<std::string_view> tokens;
    for (std::string_view token; !(token = next()).empty() && token != "|||";) tokens.push_back(token);
    return tokens;
  }

  Fragment fragment(int depth) {
    TableNames& names = builder_.names;
    const std::string_view token = next();
    expect(!token.empty() && depth < kMaxTreeDepth, "a bracket is not closed");
    if (peek() == "(") {
      next();
      Fragment tree = Fragment::of(Fragment::kLabel, names.labels.add(token));
      do tree = builder_.append(tree, fragment(depth + 1));
      while (peek() != ")");
      next();
      return tree;
    }
    if (is_quoted(token))
      return Fragment::of(Fragment::kWord, names.source_words.add(unescape_brackets(unquoted(token))));
    const size_t colon = token.find(':');
    expect(variable_number(token) == variables_++ && colon < token.size() - 1,
           "the source side holds something that is neither a quoted word nor the next variable");
    if (variables_ > kMaxVariables)
      throw UserError("the rule has more variables than the limit of " + std::to_string(kMaxVariables));
    return Fragment::of(Fragment::kVariable, names.labels.add(token.substr(colon + 1)));
  }

  uint32_t target_side() {
    std::vector<uint32_t> symbols;
    std::vector<int> uses(variables_);
    for (std::string_view token : column()) {
      if (token == "@") break;  // The target side's own label, which search does not use.
      if (is_quoted(token)) {
        symbols.push_back(builder_.names.target_words.add(unquoted(token)));
      } else {
        const int number = variable_number(token);
        expect(number >= 0 && number < variables_,
               "the target side holds something that is neither a quoted word nor a source variable");
        ++uses[number];
        symbols.push_back(target::variable(number));
      }
    }
    expect(tokens_[at_ - 1] == "|||", "the features are missing");
    expect(std::count(uses.begin(), uses.end(), 1) == variables_,
           "the target side does not use each variable once");
    return builder_.targets.add(symbols);
  }

  std::vector<float> features() {
    Vocabulary& names = builder_.names.features;
    std::vector<float> values(names.size());
    for (std::string_view token : column()) {
      const size_t equals = token.rfind('=');
      float value;
      expect(equals > 0 && equals != token.npos && parse_number(token.substr(equals + 1), value),
             "a feature is not a name, = and a number");
      const uint32_t id = names.add(token.substr(0, equals));
      if (names.size() > kMaxRuleFeatures)
        throw UserError("the rules have more features than the limit of " + std::to_string(kMaxRuleFeatures));
      values.resize(names.size());
      values[id] = value;
    }
    return values;
  }

  uint32_t links() {
    std::vector<uint32_t> links;
    for (std::string_view token : column())
      for (const auto& [source, target] : parse_links(token)) {
        expect(source <= UINT16_MAX && target <= UINT16_MAX, "a link is out of range");
        links.push_back(link::of(source, target));
      }
    return builder_.links.add(links);
  }

  std::vector<std::string_view> tokens_;
  size_t at_ = 0;
  int variables_ = 0;
  TableBuilder& builder_;
};

void write_fragment(const RuleTable& table, Fragment fragment, int depth, SourceText& out) {
  table.require(depth <= kMaxTreeDepth && out.text.size() < 1 << 24);
  if (fragment.kind() == Fragment::kWord) {
    out.text += '"' + escape_brackets(table.name(fragment)) + '"';
  } else if (fragment.kind() == Fragment::kVariable) {
    out.text += 'x' + std::to_string(out.variables++) + ':' + table.name(fragment);
  } else {
    std::vector<Fragment> children;
    while (fragment.kind() == Fragment::kBranch) {
      const Branch parts = table.branch(fragment);
      children.push_back(parts.child), fragment = parts.parent;
    }
    out.text += table.name(fragment) + " (";
    for (; !children.empty(); children.pop_back()) {
      out.text += ' ';
      write_fragment(table, children.back(), depth + 1, out);
    }
    out.text += " )";
  }
}

}  // namespace

void read_rule(std::string_view line, TableBuilder& builder) { RuleReader(line, builder).read(); }

SourceText write_source(const RuleTable& table, Fragment source) {
  SourceText out;
  write_fragment(table, source, 0, out);
  return out;
}

std::string write_target(const Vocabulary& words, Span<uint32_t> symbols) {
  std::string text;
  for (uint32_t symbol : symbols) {
    if (!text.empty()) text += ' ';
    text += target::is_variable(symbol) ? 'x' + std::to_string(target::variable_index(symbol))
                                        : '"' + words[symbol] + '"';
  }
  return text;
}

std::vector<std::string> write_rules(const RuleTable& table, Fragment source) {
  std::vector<std::string> lines;
  const auto [begin, end] = table.rules(source);
  if (begin == end) return lines;
  const SourceText side = write_source(table, source);
  RuleTable::Numbers buffer;
  float features[kMaxRuleFeatures];
  for (uint32_t number = begin; number < end; ++number) {
    std::string& line = lines.emplace_back(side.text + " ||| ");
    line += write_target(table.names.target_words, table.target(number, side.variables, buffer)) + " |||";
    table.features(number, features);
    for (size_t i = 0; i < table.names.features.size(); ++i)
      if (features[i] != 0) line += ' ' + table.names.features[i] + '=' + format_number(features[i]);
    line += " |||";
    for (float count : table.counts(number)) line += ' ' + format_number(count);
    line += " |||";
    for (uint32_t pair : table.links(number, buffer))
      line += ' ' + std::to_string(link::source(pair)) + '-' + std::to_string(link::target(pair));
    if (buffer.empty()) line += ' ';
  }
  return lines;
}

}  // namespace f2s
