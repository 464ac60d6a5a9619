// Travatar's text format: source ||| target ||| features ||| counts ||| links
//
// Source words are spelt as in Penn trees, since that is how Travatar meets them.
#pragma once

#include <string>

#include "f2s/rules/builder.hpp"

namespace f2s {

// Adds the rule on one line. The counts and the links may be missing.
void read_rule(std::string_view line, TableBuilder& builder);

struct SourceText {
  std::string text;
  size_t variables = 0;
};
SourceText write_source(const RuleTable& table, Fragment source);
std::string write_target(const Vocabulary& words, Span<uint32_t> symbols);

// A line for each rule with this source side.
std::vector<std::string> write_rules(const RuleTable& table, Fragment source);

}  // namespace f2s
