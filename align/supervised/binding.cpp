#include "f2s/native/binding.hpp"

#include <set>

#include "align/supervised/network.hpp"
#include "align/supervised/search.hpp"
#include "f2s/native/parallel.hpp"

namespace f2s::supervised {
namespace {

using Pairs = std::vector<const Pair*>;
using Arrays = std::vector<Array<float>>;

// Values too small to matter become 0, since arithmetic on subnormal numbers is slow.
Grid to_grid(const Array<float>& array) {
  const auto values = array.unchecked<2>();
  Grid grid(values.shape(0), values.shape(1));
  for (int i = 0; i < grid.rows(); ++i)
    for (int j = 0; j < grid.columns(); ++j) grid(i, j) = std::abs(values(i, j)) > 1e-7f ? values(i, j) : 0;
  return grid;
}

Array<float> from_grid(const Grid& grid) {
  Array<float> array({grid.rows(), grid.columns()});
  auto values = array.mutable_unchecked<2>();
  for (int i = 0; i < grid.rows(); ++i)
    for (int j = 0; j < grid.columns(); ++j) values(i, j) = grid(i, j);
  return array;
}

// What `work` makes of each pair and its array.
template <class Work>
auto for_pairs(const Pairs& pairs, const Arrays& arrays, Work work) {
  py::gil_scoped_release released;
  std::vector<decltype(work(*pairs[0], Grid()))> results;
  for (size_t n = 0; n < pairs.size(); ++n) {
    check_interrupt();
    results.push_back(work(*pairs[n], to_grid(arrays.at(n))));
  }
  return results;
}

}  // namespace

static const Submodule submodule("supervised", [](py::module_& module) {
  module.attr("SEARCH_FEATURES") = int(kFeatures);
  py::class_<Words>(module, "Words")
      .def(py::init())
      .def("add", &Words::add, "token"_a, "form"_a, "shape"_a, "sound"_a, "consonants"_a, "count"_a);
  py::class_<Sentence>(module, "Sentence")
      .def(py::init<const Words&, std::string_view, const Forest&>(), "words"_a, "line"_a, "tree"_a,
           py::keep_alive<1, 2>());
  py::class_<Pair>(module, "Pair")
      .def(py::init([](const Sentence& source, const Sentence& target, const Array<float>& of_source,
                       const Array<float>& of_target) {
             return Pair(source, target, to_grid(of_source), to_grid(of_target));
           }),
           "source"_a, "target"_a, "of_source"_a, "of_target"_a, py::keep_alive<1, 2>(),
           py::keep_alive<1, 3>());
  py::class_<TrainingSample>(module, "TrainingSample")
      .def(py::init([](const Pair& pair, const Array<float>& belief, bool widely,
                       const std::set<std::pair<int, int>>& gold) {
             TrainingSample sample;
             for_candidates(pair, to_grid(belief), widely, [&](const Candidate& link) {
               sample.candidates.push_back(link);
               sample.gold.push_back(gold.count({link.source, link.target}));
             });
             sample.candidates.shrink_to_fit();
             return sample;
           }),
           "pair"_a, "belief"_a, "widely"_a, "gold"_a);
  py::class_<Network>(module, "Network")
      .def(py::init<const std::vector<uint64_t>&, std::vector<float>>(), "keys"_a, "weights"_a)
      .def_static(
          "train",
          [](const std::vector<const TrainingSample*>& samples, int epochs, float rate, float dropout,
             int min_pairs, uint64_t seed) {
            return Network::train(samples, {epochs, rate, dropout, min_pairs, seed});
          },
          "samples"_a, "epochs"_a, "rate"_a, "dropout"_a, "min_pairs"_a, "seed"_a, ReleaseGil())
      .def_property_readonly("keys", [](const Network& network) { return to_array(network.keys()); })
      .def_property_readonly("weights", [](const Network& network) { return to_array(network.weights()); });
  module.def(
      "predict",
      [](const std::vector<const Network*>& networks, const Pairs& pairs, const Arrays& beliefs,
         bool widely) {
        const auto grids = for_pairs(pairs, beliefs, [&](const Pair& pair, const Grid& belief) {
          Grid grid(belief.rows(), belief.columns());
          for_candidates(pair, belief, widely, [&](const Candidate& link) {
            for (const Network* network : networks)
              grid(link.source, link.target) += network->probability(link) / networks.size();
          });
          return grid;
        });
        Arrays arrays;
        for (const Grid& grid : grids) arrays.push_back(from_grid(grid));
        return arrays;
      },
      "networks"_a, "pairs"_a, "beliefs"_a, "widely"_a);
  module.def(
      "search",
      [](const Pairs& pairs, const Arrays& scores, int side, const Features& weights, int beam) {
        return for_pairs(pairs, scores, [&](const Pair& pair, const Grid& grid) {
          Alignment best = search(pair, side, grid, weights, beam);
          return std::pair(std::move(best.links), best.features);
        });
      },
      "pairs"_a, "scores"_a, "side"_a, "weights"_a, "beam"_a);
});

}  // namespace f2s::supervised
