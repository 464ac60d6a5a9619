// What every binding file includes. Such a file fills one submodule of f2s._native:
//
//   static const Submodule submodule("align", [](py::module_& module) { module.def(...); });
//
// and f2s/_native/align.pyi gives its types. Submodules are filled in no fixed order.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <vector>

#include "f2s/native/archive.hpp"

namespace f2s {

namespace py = pybind11;
using namespace pybind11::literals;

using ReleaseGil = py::call_guard<py::gil_scoped_release>;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(values.size(), values.data());
}

// Lets Python pickle a class that has `fields`: py::class_<T>(...).def(pickling<T>()).
template <class T>
auto pickling() {
  return py::pickle(
      [](T& value) {
        Archive<false> archive;
        archive(value);
        return py::bytes(archive.bytes);
      },
      [](const py::bytes& bytes) {
        auto value = std::make_unique<T>();
        Archive<true>{bytes}(*value);
        return value;
      });
}

struct Submodule {
  Submodule(const char* name, void (*fill)(py::module_&));
};

}  // namespace f2s
