#include "f2s/native/binding.hpp"

#include "rerank/matrix.hpp"

namespace f2s {
namespace {

template <class T>
Span<T> span(const Array<T>& array) {
  return {array.data(), size_t(array.size())};
}

Span<float> rows_for(const EightBitMatrix& matrix, const Array<float>& states) {
  if (states.ndim() != 2 || size_t(states.shape(1)) != matrix.inputs())
    throw std::invalid_argument("expected a row for each state, as wide as the matrix");
  return span(states);
}

const Submodule submodule("products", [](py::module_& module) {
  module.def("best_level", &EightBitMatrix::best_level);
  py::class_<EightBitMatrix>(module, "EightBitMatrix")
      .def(py::init([](const Array<float>& weights, const Array<float>& bias, int level) {
             return EightBitMatrix(span(weights), span(bias), level);
           }),
           "weights"_a, "bias"_a, "level"_a)
      .def(
          "times",
          [](const EightBitMatrix& self, const Array<float>& states) {
            const Span<float> rows = rows_for(self, states);
            Array<float> out({size_t(states.shape(0)), self.outputs()});
            float* values = out.mutable_data();
            {
              py::gil_scoped_release release;
              self.times(rows, values);
            }
            return out;
          },
          "states"_a)
      .def(
          "log_softmax",
          [](const EightBitMatrix& self, const Array<float>& states, const Array<int64_t>& rows,
             const Array<int64_t>& words, const Array<int64_t>& bounds) {
            std::vector<float> out;
            {
              py::gil_scoped_release release;
              out = self.log_softmax(rows_for(self, states), span(rows), span(words), span(bounds));
            }
            return to_array(out);
          },
          "states"_a, "rows"_a, "words"_a, "bounds"_a);
});

}  // namespace
}  // namespace f2s
