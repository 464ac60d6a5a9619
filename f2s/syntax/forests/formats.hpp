// Penn trees and Egret forests as text. Readers throw UserError, and Python adds the file and line.
//
// In words and labels, ( and ) are written -LRB- and -RRB-, and a literal -LRB gains a backslash: -\LRB.
// As in the Penn Treebank, \/ and \* are read as / and *. So a literal \/ gains a backslash too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "f2s/syntax/forests/forest.hpp"

namespace f2s {

constexpr int kMaxTreeDepth = 2000;

std::string escape_brackets(std::string_view text);
std::string unescape_brackets(std::string_view text);

// One bracketed tree. A root with no label becomes ROOT. A blank line gives a forest with no words,
// and so does a parser's (()), which is marked as a fallback.
Forest read_penn(std::string_view line);

// The forest's best tree, or nothing for an empty sentence.
std::string write_penn(const Forest& forest);

// A line of words, and a line for each edge. Scores are renormalised at each node, as Travatar does.
// With no edges, the result is the fallback tree.
Forest read_egret(std::string_view words, const std::vector<std::string>& edges);

// The line of words and the lines of edges. The format tells nodes apart by label and span alone.
std::string write_egret(const Forest& forest);

}  // namespace f2s
