// A smaller table, from a finished one.
#pragma once

#include "f2s/rules/builder.hpp"

namespace f2s {

// Drops the bulkiest of the rules that were seen once, until at most `size` rules are left or it has no more
// to drop. The rest are rounded.
TableBuilder pruned(const RuleTable& table, size_t size);

}  // namespace f2s
