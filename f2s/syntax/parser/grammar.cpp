#include "f2s/syntax/parser/grammar.hpp"

#include "f2s/native/error.hpp"

namespace f2s::syntax {

void Grammar::check() const {
  const auto require = [](bool holds, const std::string& what) {
    if (!holds) throw UserError("the grammar is damaged: expected " + what);
  };
  const auto is_symbol = [&](int symbol) { return 0 <= symbol && symbol < symbols(); };
  require(0 < symbols() && symbols() <= kMaxSymbols, "1 to " + std::to_string(kMaxSymbols) + " symbols");
  require(labels.back() == "ROOT", "ROOT as the last symbol");
  for (const auto& [parent, left, right] : rules)
    require(is_symbol(parent) && is_symbol(left) && (right == kNone ? left < parent : is_symbol(right)),
            "rules over its own symbols");
  require(std::all_of(entry_tags.begin(), entry_tags.end(), is_symbol), "tags among its own symbols");
  require(!first_entry.empty() && first_entry[0] == 0 && size_t(first_entry.back()) == entry_tags.size() &&
              std::is_sorted(first_entry.begin(), first_entry.end()),
          "lexical entries in order");
  require(0 < judges && size_t(judges) <= levels.size(), "at least one finest level");
  for (const Level& level : levels)
    require(level.first_row.size() == rules.size() + 1 && level.entries() == entry_tags.size(),
            "the same rules and entries at each level");
}

}  // namespace f2s::syntax
