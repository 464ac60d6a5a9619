// The best derivations of a chart, found lazily (Huang and Chiang 2005), each with a different string.
#pragma once

#include "f2s/decode/derivation.hpp"

namespace f2s {

// Gives at least one and at most `count`, best first.
Translations best_translations(StepReader& reader, size_t count);

}  // namespace f2s
