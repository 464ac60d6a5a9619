// The extension's entry point.
#include <chrono>
#include <utility>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "f2s/native/binding.hpp"
#include "f2s/native/error.hpp"
#include "f2s/native/parallel.hpp"

namespace f2s {

static auto& submodules() {
  static std::vector<std::pair<const char*, void (*)(py::module_&)>> all;
  return all;
}

Submodule::Submodule(const char* name, void (*fill)(py::module_&)) { submodules().emplace_back(name, fill); }

static std::atomic<bool> stopping{false};

void check_interrupt() {
  if (stopping) throw std::runtime_error("interrupted");
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point due;
  if (Clock::now() < due) return;
  due = Clock::now() + std::chrono::milliseconds(100);
  py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

PYBIND11_MODULE(_native, module) {
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const UserError& error) {
      // A message may quote a damaged file, so it need not be valid UTF-8.
      py::set_error(py::module_::import("f2s.errors").attr("UserError"),
                    py::bytes(error.what()).attr("decode")("utf-8", "replace"));
    } catch (const std::system_error& error) {
      py::set_error(PyExc_OSError, py::make_tuple(error.code().value(), error.code().message()));
    }
  });
  module.def(
      "stop_threads", [](bool stop) { stopping = stop; }, "stop"_a);
  module.def("release_memory", [] {
#ifdef __GLIBC__  // Its allocator keeps what was freed, if that lies between blocks in use.
    malloc_trim(0);
#endif
  });
  for (const auto& [name, fill] : submodules()) {
    py::module_ submodule = module.def_submodule(name);
    fill(submodule);
  }
}

}  // namespace f2s
