// Modified Kneser-Ney discounts (Chen and Goodman 1998), for n-grams and for rules.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace f2s {

class Discounts {
 public:
  Discounts() = default;

  // seen[k] is how many events were seen k times. Where that leaves a discount undefined, or not above 0,
  // all three fall back to 0.5, 1 and 1.5.
  //
  // If nothing was seen 4 times, the third discount is a whole 3. An n-gram can spare its count, since it
  // backs off, and lmplz lets it: that is `may_take_all`. A rule cannot, so its discounts fall back.
  explicit Discounts(const std::array<uint64_t, 5>& seen, bool may_take_all = false) {
    std::array<double, 4> values{};
    for (int k = 1; k <= 3; ++k) {
      if (seen[k] == 0 || (seen[k + 1] == 0 && !may_take_all)) return;
      values[k] = k - (k + 1.0) * seen[1] / (seen[1] + 2.0 * seen[2]) * seen[k + 1] / seen[k];
      if (values[k] <= 0) return;
    }
    values_ = values, estimated = true;
  }

  double operator()(uint32_t count) const { return values_[std::min(count, 3u)]; }

  bool estimated = false;

 private:
  std::array<double, 4> values_{0, 0.5, 1, 1.5};
};

}  // namespace f2s
