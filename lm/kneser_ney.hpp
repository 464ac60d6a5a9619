// Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), with the conventions of KenLM's lmplz.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "lm/ngrams.hpp"

namespace f2s {

class KneserNeyModel {
 public:
  // The text must not be empty, and must outlive the model.
  KneserNeyModel(const LmText& text, int order);

  // Hands the ARPA file to `write`, a piece at a time.
  void write_arpa(const std::function<void(std::string_view)>& write) const;

  // The orders whose discounts could not be estimated, and are 0.5, 1 and 1.5.
  std::vector<int> fallback_orders;

 private:
  struct Order {
    std::vector<uint32_t> position;  // As in Ngrams.
    std::vector<float> probability;
    std::vector<float> backoff;  // Empty for the highest order.
  };

  void add_order(Ngrams ngrams);

  const LmText& text_;
  std::vector<Order> orders_;
};

}  // namespace f2s
