// The features with no state that every model has.
#include <algorithm>
#include <cmath>

#include "f2s/decode/feature.hpp"

namespace f2s {
namespace {

struct Parse : Feature {
  Parse() { names = {"parse"}; }
  void on_edge(const Place& place, Tally& tally) const override { tally.add(0, place.edge.parse); }
};

struct Glue : Feature {
  Glue() { names = {"unk"}; }
  void on_use(const Use& use, Tally& tally, Notes&) const override { tally.add(0, use.kind == Use::kGlue); }
};

// Those that the rule table holds.
class Stored : public Feature {
 public:
  explicit Stored(const RuleTable& table) : words_(table.names.features.find("w")) {
    for (uint32_t id = 0; id < table.names.features.size(); ++id) names.push_back(table.names.features[id]);
  }

  void on_use(const Use& use, Tally& tally, Notes&) const override {
    std::array<float, kMaxRuleFeatures> values;
    std::fill_n(values.begin(), names.size(), 0);
    if (use.kind == Use::kRule) use.table.features(use.rule, values.data());
    if (use.counted && words_ != Vocabulary::kMissing) values[words_] = use.symbols.size();
    use.table.require(std::isfinite(std::accumulate(values.begin(), values.begin() + names.size(), 0.0)));
    tally.add({values.data(), names.size()});
  }

 private:
  uint32_t words_;
};

const FeatureType parse("parse", [](const RuleTable&, const std::string&) -> Feature* { return new Parse; });
const FeatureType glue("unk", [](const RuleTable&, const std::string&) -> Feature* { return new Glue; });
const FeatureType stored("rules", [](const RuleTable& table, const std::string&) -> Feature* {
  return new Stored(table);
});

}  // namespace
}  // namespace f2s
