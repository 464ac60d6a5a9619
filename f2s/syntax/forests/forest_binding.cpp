#include "f2s/native/binding.hpp"
#include "f2s/syntax/forests/formats.hpp"

namespace f2s {

static const Submodule submodule("forest", [](py::module_& module) {
  py::class_<Forest>(module, "Forest")
      .def(pickling<Forest>())
      .def_static("from_penn", &read_penn, "line"_a)
      .def_static("from_egret", &read_egret, "words"_a, "edges"_a)
      .def_static(
          "from_tree",
          [](const std::vector<std::string>& words,
             const std::vector<std::pair<std::string, std::vector<int>>>& phrases) {
            Forest tree(words);
            for (const auto& [label, tails] : phrases) {
              const auto is_unknown = [&](int tail) { return tail < 0 || tail > tree.root(); };
              if (tails.empty() || std::any_of(tails.begin(), tails.end(), is_unknown))
                throw std::invalid_argument("a phrase's children must come before it");
              tree.add(label, {{tails}});
            }
            return tree;
          },
          "words"_a, "phrases"_a)
      .def_static("flat", &fallback_tree, "words"_a)
      .def("to_penn", &write_penn)
      .def("to_egret", &write_egret)
      .def("best_tree", &best_tree)
      .def("binarised", &binarise, "raise_punctuation"_a = false)
      .def("respelt", &respell, "words"_a)
      .def_property_readonly("words", &Forest::words)
      .def_readonly("fallback", &Forest::fallback)
      .def_property_readonly("nodes", [](const Forest& forest) {
        py::list nodes;
        for (const Forest::Node& node : forest.nodes) {
          py::list edges;
          for (const Forest::Edge& edge : node.edges) edges.append(py::make_tuple(edge.tails, edge.score));
          nodes.append(py::make_tuple(node.label, node.begin, node.end, edges));
        }
        return nodes;
      });
});

}  // namespace f2s
