#include "f2s/native/binding.hpp"
#include "f2s/native/error.hpp"
#include "lm/kneser_ney.hpp"
#include "lm/model.hh"

namespace f2s {

static void build_binary(const std::string& arpa, const std::string& binary) {
  lm::ngram::Config config;
  config.messages = nullptr;
  config.write_mmap = binary.c_str();
  try {
    lm::ngram::ProbingModel(arpa.c_str(), config);
  } catch (const util::Exception& error) {
    throw UserError(std::string("KenLM could not write the binary model: ") + error.what());
  }
}

static const Submodule submodule("ngrams", [](py::module_& module) {
  py::class_<LmText>(module, "Text")
      .def(py::init())
      .def(
          "add",
          [](LmText& text, const std::vector<std::string>& lines) {
            size_t sentences = 0;
            for (const std::string& line : lines) sentences += text.add(line);
            return sentences;
          },
          "lines"_a, ReleaseGil());
  py::class_<KneserNeyModel>(module, "KneserNeyModel")
      .def(py::init<const LmText&, int>(), "text"_a, "order"_a, py::keep_alive<1, 2>(), ReleaseGil())
      .def_readonly("fallback_orders", &KneserNeyModel::fallback_orders)
      .def(
          "write_arpa",
          [](const KneserNeyModel& model, const py::function& write) {
            py::gil_scoped_release released;
            model.write_arpa([&](std::string_view piece) {
              py::gil_scoped_acquire held;
              write(py::bytes(piece));
            });
          },
          "write"_a);
  module.def("build_binary", &build_binary, "arpa"_a, "binary"_a, ReleaseGil());
});

}  // namespace f2s
