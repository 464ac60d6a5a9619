#include "f2s/native/binding.hpp"
#include "f2s/syntax/formats.hpp"

namespace f2s {

static const Submodule submodule("forest", [](py::module_& module) {
  py::class_<Forest>(module, "Forest")
      .def(pickling<Forest>())
      .def_static("from_penn", &read_penn, "line"_a)
      .def_static("from_egret", &read_egret, "words"_a, "edges"_a)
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
